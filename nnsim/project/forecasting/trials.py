"""The network's forecasts from some origins, beside the naive ones and what really came."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import TINY
from nnsim.data.series.panel import Panel
from nnsim.progress import OnProgress, silent
from nnsim.project.forecasting.rolling import encoding_of, roll
from nnsim.project.model import Model
from nnsim.tensors import Array, Rows

FEW = 4  # values, or errors; fewer say too little
UNBOUNDED = 1e120  # stands for any forecast beyond it, so that its error still counts
_MOST_ORIGINS, _MOST_FORECASTS, _FEWEST_ORIGINS = 300, 5000, 3
MANY = 30  # series


def mean_known(values: Array, axis: int | None = None) -> Array:
    """Like `np.nanmean`, but NaN with no warning where nothing is known."""
    counts = np.isfinite(values).sum(axis)
    sums = np.where(np.isfinite(values), values, 0).sum(axis)
    return np.asarray(sums / np.where(counts, counts, np.nan))


@dataclass(frozen=True, eq=False)
class Candidates:
    """What is known at each origin, and the forecasts made from that."""

    series: Rows  # (origins,)
    origins: Rows
    network: Array  # (origins, steps)
    last: Array  # the naive forecast
    seasonal: Array  # the seasonal naive forecast, or the naive one without a whole season
    others: Array  # (origins, steps, other predicted columns)
    naive_errors: Array  # (origins,): the seasonal naive forecast's past MAE, which MASE divides by
    units: Array  # (origins,): what the band's width is measured in
    floors: Array  # (origins, 1): 0 for a quantity that was never negative, or else -inf

    @classmethod
    def of(
        cls,
        models: Sequence[Model],
        panel: Panel,
        series: Rows,
        origins: Rows,
        steps: int,
        on_progress: OnProgress = silent,
        season: int | None = None,
    ) -> Self:
        """The forecast is the mean of the models', which differ at most in their windows."""
        encoding = encoding_of(models[0])
        rolled = sum(roll(each, panel, series, origins, steps, on_progress) for each in models)
        rolled = np.nan_to_num(rolled, nan=np.inf).clip(-UNBOUNDED, UNBOUNDED * len(models))
        rolled = rolled / len(models)
        season, channel = season or encoding.season or 1, encoding.channels[0]
        past = panel.past(series, origins, max(encoding.span, 4 * season, 24))[..., 0]
        last = np.broadcast_to(past[:, -1:], (len(past), steps))
        seasonal = past[:, np.arange(steps) % season - season]
        seasonal = np.where(np.isnan(past[:, -season, None]), last, seasonal)

        def moves(values: Array, lag: int) -> Array:
            return mean_known(np.abs(values[:, lag:] - values[:, :-lag]), 1)

        floors = _floors(encoding, panel, series, origins)[:, None]
        network = rolled[..., 0] if encoding.stepwise else rolled[..., 0].clip(floors)
        naive_errors = moves(past, season)
        units = np.abs(past[:, -1]) if channel.values == "percent" else np.ones(len(past))
        if encoding.relative:
            seen, known = channel.transform(past), np.isfinite(past).sum(axis=1)
            units = np.where(known > 2 * season, moves(seen, season), moves(seen, 1))
            # With few values or none that differ, the typical spread stands in for its own.
            typical = channel.scale * (np.abs(past[:, -1]) if channel.shift is None else 1)
            units = (np.nan_to_num(units) * (known - 1) + typical) / known.clip(1)
            if len(panel) < MANY:  # gaps are filled with flat values, which show no spread
                given = panel.following(series, (origins - known).clip(0), past.shape[1])[..., 0]
                given = np.isfinite(given) & (np.arange(past.shape[1]) < known[:, None])
                units = np.where(given.sum(axis=1) < known / 2, np.fmax(units, typical), units)
            mean = mean_known(past, 1)[:, None]
            sparse = (past == 0).sum(axis=1) > known / 2
            sparse &= naive_errors > 0.7 * mean_known(np.abs(past - mean), 1)
            # The median of a mostly-zero series is 0, and nobody can plan with that.
            plain = (known < FEW) | (sparse & (not encoding.intermittent))
            network = np.where(plain[:, None], mean, network)
        others = rolled[..., 1:]
        return cls(series, origins, network, last, seasonal, others, naive_errors, units, floors)

    def blended(self, share: float) -> Array:
        """With this share of the seasonal naive forecast."""
        return self.seasonal if share == 1 else (1 - share) * self.network + share * self.seasonal


def _floors(encoding: SeriesEncoding, panel: Panel, series: Rows, origins: Rows) -> Array:
    """Where other series were negative, a few values that are not prove nothing."""
    starts, stops = panel.starts[series], np.minimum(origins, panel.ends[series])
    negatives = np.concatenate([[0], (panel.values[:, 0] < 0).cumsum()])
    enough = (stops - starts >= TINY) | (encoding.floor is not None) | (len(panel) == 1)
    return np.where(enough & (negatives[stops] == negatives[starts]), 0, -np.inf)


class Trials(NamedTuple):
    candidates: Candidates
    truth: Array  # (origins, steps), NaN where missing or past the part's end


def try_between(
    model: Model,
    panel: Panel,
    oldest: int,
    newest: int,
    steps: int,
    on_progress: OnProgress = silent,
) -> Trials | None:
    """From evenly spaced ages, the same for all series. No truth is as late as `newest`."""
    room = oldest - newest
    if room < 1:
        return None
    many = len(panel) >= MANY  # enough that one origin, with a whole horizon, says something
    # Otherwise, further on, the few forecasts that fit overlap so much that they count as one.
    steps = min(steps, room if many else (room + 1) // 2)
    series, origins = _origins_at(
        encoding_of(model), panel, oldest, newest + (steps if many else 1)
    )
    truth = panel.before(newest).following(series, origins, steps)[..., 0]
    if not np.isfinite(truth).any():
        return None
    return Trials(Candidates.of([model], panel, series, origins, steps, on_progress), truth)


def try_learnt(
    model: Model, panel: Panel, steps: int, season: int, on_progress: OnProgress = silent
) -> Trials | None:
    """On every step that has a value one season before it, though the network learnt it.

    That flatters the network, so the seasonal naive forecast wins here only if it is better.
    """
    encoding = encoding_of(model)
    steps, length = min(steps, season), int(panel.lengths.max())
    series, origins = _origins_at(encoding, panel, length, 1)
    earlier = panel.past(series, origins, season)[:, :steps, 0]
    truth = panel.following(series, origins, steps)[..., 0]
    truth[np.isnan(earlier)] = np.nan
    if not (kept := np.isfinite(truth).any(axis=1)).any():
        return None
    tried = Candidates.of([model], panel, series[kept], origins[kept], steps, on_progress, season)
    return Trials(replace(tried, seasonal=earlier[kept]), truth[kept])


def _origins_at(
    encoding: SeriesEncoding, panel: Panel, oldest: int, newest: int
) -> tuple[Rows, Rows]:
    """The series and origins at evenly spaced ages, of those that have a past and a future."""
    count = min(max(_MOST_FORECASTS // len(panel), _FEWEST_ORIGINS), _MOST_ORIGINS)
    ages = np.unique(np.linspace(oldest, newest, count).round())[::-1]
    series = np.repeat(np.arange(len(panel)), len(ages))
    origins = (panel.presents[:, None] - ages.astype(np.int64)).ravel()
    usable = (origins - panel.starts[series] >= encoding.needs) & (origins < panel.ends[series])
    return series[usable], origins[usable]
