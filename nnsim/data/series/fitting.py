"""Fits the windows to a panel. Sizes come from the lengths, and all else from the training part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.series.channels import Channel, Values
from nnsim.data.series.defaults import choose, cycle
from nnsim.data.series.origins import MOST_AHEAD, training_origins, typical_length
from nnsim.data.series.panel import Panel
from nnsim.data.series.windowing import Cycle, Windowing
from nnsim.tensors import Array, Batch, Rows, as_rows

# By season: the horizon that is usual in the M competitions, and a window of several seasons.
_SIZES = {None: (12, 96), 4: (8, 16), 5: (20, 80), 7: (28, 112), 12: (18, 48), 24: (48, 336)}
_SIZES |= {52: (13, 104)}
_CYCLE_DAYS: dict[Cycle, float] = {"hour": 1, "weekday": 7, "day": 30.44, "year": 365.25}
_LONGEST_SEASON, _MOST_SERIES, _MOST_TRIED = 400, 300, 6000
INTERMITTENT = 0.3  # the share of zeros


class Wanted(NamedTuple):
    """What the user set. None is left to be chosen."""

    window: int | None
    spacing: int
    values: Values | None
    all_columns: bool  # rather than those whose past helps


def find_season(panel: Panel, cut: int) -> int | None:
    """The first clear peak in the autocorrelation of the differences, averaged over series."""
    if len(panel) == 1:
        return cycle(panel.filled[: panel.presents[0] - cut, 0])
    panel = panel.before(cut)
    lags = min(typical_length(panel) // 2, _LONGEST_SEASON) + 2
    curves = []
    for i in range(0, len(panel), len(panel) // _MOST_SERIES + 1):
        moves = np.diff(panel.filled[panel.starts[i] : panel.ends[i], 0][-4000:])
        if len(moves) >= lags and (moves := moves - moves.mean()).any():
            alike = np.fft.irfft(np.abs(np.fft.rfft(moves, 2 * len(moves))) ** 2)[:lags]
            curves.append(alike / alike[0])
    if not curves or lags < 5:
        return None
    alike = np.mean(curves, axis=0)
    peaks = np.where((alike[2:-1] > alike[1:-2]) & (alike[2:-1] > alike[3:]), alike[2:-1], 0)
    luck = 3 / np.sqrt(len(curves) * typical_length(panel))
    return int((peaks > 0.8 * peaks.max()).argmax()) + 2 if peaks.max() > max(0.1, luck) else None


def _sizes(season: int | None) -> tuple[int, int]:
    """The horizon and the window, for series that are long enough."""
    other = season or 0
    return _SIZES.get(season, (min(max(2 * other, 12), 96), min(max(7 * other, 36), 672)))


def usual_ahead(panel: Panel, season: int | None) -> int:
    """A plan says how far the user looks."""
    wanted = panel.plan_length or _sizes(season)[0]
    return max(min(wanted, typical_length(panel) // 4, MOST_AHEAD), 1)


def fit_windowing(
    panel: Panel, cut: int, names: Sequence[str], season: int | None, ahead: int, wanted: Wanted
) -> tuple[Windowing, list[int]]:
    """From the steps older than `cut`. Also gives the panel's columns that it uses."""
    training = panel.before(cut)
    predicted, length = len(names) - panel.planned, typical_length(panel)
    planned = list(range(predicted, len(names)))
    target = training.values[:, 0][~np.isnan(training.values[:, 0])]
    intermittent = bool(np.mean(target == 0) > INTERMITTENT)
    values = wanted.values or ("relative" if len(panel) > 1 else None)
    if len(panel) == 1 and values != "relative":
        levels = panel.filled[: panel.presents[0] - cut]
        window, columns, seen = choose(levels[:, :predicted], season, *wanted)
        channels = list(map(Channel.fit, [names[c] for c in columns], seen, levels.T[columns]))
        channels += [Channel.fit(names[c], "plain", levels[:, c]) for c in planned]
    else:
        assert values is not None
        usual = max(min(_sizes(season)[1], length * 2 // 3), min(2 * ahead, length // 2), 2)
        window = wanted.window or max(usual // wanted.spacing, 1)
        columns = list(range(predicted if wanted.all_columns else 1))
        channels = [
            _relative(training, c, names[c], not intermittent)
            if values == "relative"
            else Channel.fit(
                names[c], "plain" if c in planned else values, training.values[:, c], panel.starts
            )
            for c in [*columns, *planned]
        ]
    channels[len(columns) :] = [each.changed(planned=True) for each in channels[len(columns) :]]
    return Windowing(
        channels=tuple(channels),
        window=window,
        spacing=wanted.spacing,
        ahead=ahead,
        season=season if season and season < (panel.presents - panel.starts).max() - cut else None,
        stepwise=False,
        floor=0.0 if target.min() >= 0 else None,
        intermittent=intermittent,
    ), [*columns, *planned]


def _relative(training: Panel, column: int, name: str, may_log: bool) -> Channel:
    """Logarithms suit what is never negative. The scale is the typical spread within a series."""
    values = training.values[:, column]
    known, channel = values[~np.isnan(values)], Channel(name=name, values="relative")
    if not len(known):
        return channel
    positive = known[known > 0]
    # Only the target may hold zeros: in another column, they say that there was no promotion.
    if may_log and len(positive) and (known.min() > 0 or known.min() == column == 0):
        shift = 0.0 if known.min() > 0 else float(np.quantile(positive, 0.1))
        channel = channel.changed(shift=shift, limit=shift or float(positive.min()) / 2)
    if column == 0 and channel.shift is None:
        return channel.changed(scale=0.15)  # of the level
    seen, owners = channel.transform(known), training.owners[~np.isnan(values)]
    means = np.bincount(owners, seen) / np.bincount(owners).clip(1)
    deviation = float(np.abs(seen - means[owners]).mean())
    varies = deviation > 1e-9 * np.abs(seen).max()  # by more than rounding
    return channel.changed(offset=float(seen.mean()), scale=deviation if varies else 1.0)


def helpful_cycles(windowing: Windowing, training: Panel) -> tuple[Cycle, ...]:
    """A cycle joins if it helps a linear fit on the latest quarter of the training part."""
    if training.clock is None:
        return ()
    length = typical_length(training)
    first, last = training.clock(training.first_ticks.max() + np.array([0, length]))
    step, cut = (last - first) / max(length, 1), length // 4
    possible = [
        name for name, days in _CYCLE_DAYS.items() if 3 * step < days < (last - first) / 1.5
    ]
    origins = training_origins(training, windowing, 0)
    if len(origins) > _MOST_TRIED:
        origins = np.random.default_rng(0).choice(origins, _MOST_TRIED, replace=False)
    held = training.ages[origins] <= cut
    if not possible or min(held.sum(), (~held).sum()) < 10:
        return ()
    best = _linear_error(windowing, training, origins, held, cut)
    for name in possible:
        tried = windowing.changed(cycles=(*windowing.cycles, name))
        if (error := _linear_error(tried, training, origins, held, cut)) < 0.99 * best:
            windowing, best = tried, error
    return windowing.cycles


def _linear_error(
    windowing: Windowing, panel: Panel, origins: Rows, held: Array, cut: int
) -> float:
    """Of ridge regression, on the origins that are `held` out."""
    windows, count = windowing.windows(panel, panel.owners[origins], origins, [cut]), len(origins)
    assert windows.specs.target is not None
    inputs = {name: spec.buffer(count, np.float32) for name, spec in windows.specs.inputs.items()}
    targets = windows.specs.target.buffer(count, np.float32)
    for call in windows.fill(Batch(np.arange(count), inputs, targets)):
        call()
    x = np.column_stack([*map(as_rows, inputs.values()), np.ones(count)])
    y = targets[:, :: windowing.predicted].clip(-20, 20)
    learnt = ~held & (np.isnan(y).mean(axis=1) < 0.2)
    squares = x[learnt].T @ x[learnt] + 0.1 * np.eye(x.shape[1])
    weights = np.linalg.solve(squares, x[learnt].T @ np.nan_to_num(y[learnt]))
    return float(np.nanmean(np.abs(x[held] @ weights - y[held]) * windows.weights[held]))
