"""The blend with the seasonal naive forecast, and the prediction interval, from held-out errors."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from nnsim.data.series.encoding import SeriesEncoding
from nnsim.project.forecasting.trials import FEW, MANY, Candidates, Trials, mean_known
from nnsim.tensors import Array, Rows

COVERAGE = 0.9  # the share of values that the band is meant to hold
_PLENTY = 100  # errors, to read the band off as their quantile
_ODD = 4  # times the typical series' error
_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
_WORTH_BLENDING = 0.02  # the share of the error that more of the naive forecast must save


class Prediction(NamedTuple):
    values: Array  # (origins, steps)
    lower: Array  # NaN without a band
    upper: Array


def naive_name(season: int | None) -> str:
    return "same as last season" if season else "same as last value"


@dataclass(frozen=True)
class Calibration:
    naive_share: float = 0.0  # of the seasonal naive forecast in the blend
    widths: tuple[float, ...] = ()  # half the band, 1, 2... steps ahead, in each origin's unit
    judged_on: str = "held-out values"

    @classmethod
    def fit(cls, encoding: SeriesEncoding, trials: Trials | None, fewest: int = FEW) -> Self:
        if trials is None or np.isfinite(trials.truth).sum(axis=0).max() < fewest:
            return cls()
        tried, truth = trials
        transform, power = encoding.channels[0].transform, 1 + encoding.intermittent

        def errors(share: float) -> Array:
            return np.asarray(np.abs(transform(truth) - transform(tried.blended(share))))

        # Large series must not decide for all. Errors of logarithms are relative already.
        sized = encoding.relative and encoding.channels[0].shift is None
        sizes = tried.units[:, None] if sized else 1
        shares = _SHARES[:1] if encoding.stepwise else _SHARES  # 0.1.0's models keep their values
        with np.errstate(all="ignore"):
            losses = np.array([mean_known((errors(s) / sizes) ** power) for s in shares])
            share = shares[np.argmax(losses <= losses.min() * (1 + _WORTH_BLENDING))]
        return cls(share, band_widths(encoding, trials, share))

    def pooled(self, encoding: SeriesEncoding, trials: Trials | None) -> Self:
        """With a band from the errors of another stretch too, as one may have been calm by luck."""
        if trials is None or np.isfinite(trials.truth[:, 0]).sum() < FEW:
            return self
        other = _extended(band_widths(encoding, trials, self.naive_share), len(self.widths))
        widths = np.sqrt(mean_known(np.stack([np.array(self.widths), other]) ** 2, 0))
        return replace(self, widths=tuple(widths.tolist()))

    def apply(self, encoding: SeriesEncoding, candidates: Candidates) -> Prediction:
        values, channel = candidates.blended(self.naive_share), encoding.channels[0]
        widths = _extended(self.widths, values.shape[1])
        margins, middle = candidates.units[:, None] * widths, channel.transform(values)
        lower, upper = channel.invert(middle - margins), channel.invert(middle + margins)
        lower = np.minimum(lower.clip(candidates.floors), values)
        return Prediction(values, lower, np.maximum(upper, values))

    def blend_in_words(self, season: int | None) -> list[str]:
        naive, share = naive_name(season), self.naive_share
        if share == 1:
            return [f'The forecast is "{naive}", as that beat the network on {self.judged_on}.']
        blend = f'The forecast is {1 - share:.0%} the network\'s and {share:.0%} "{naive}"'
        return [f"{blend}, as that blend did best on {self.judged_on}."] * bool(share)


def _extended(widths: tuple[float, ...], count: int) -> Array:
    """For `count` steps. Further on, the band grows as a random walk's would."""
    if not (known := len(widths)):
        return np.full(count, np.nan)
    steps = np.arange(1, count + 1)
    return np.asarray(np.array(widths)[steps.clip(max=known) - 1] * np.sqrt(steps / known).clip(1))


def _odd(series: Rows, errors: Array) -> Array:
    """For each forecast: whether its series erred far more than most, as after a flat past."""
    squares = mean_known(errors**2, 1)
    known = np.isfinite(squares)
    sums = np.bincount(series, np.where(known, squares, 0))
    sizes = np.sqrt(sums / np.bincount(series, known).clip(1))[series]
    usual = sizes[known & (sizes > 0)]
    typical = np.quantile(usual, 0.5, method="lower") if len(usual) else np.inf
    return np.asarray(sizes > _ODD * typical)


def band_widths(encoding: SeriesEncoding, trials: Trials, share: float) -> tuple[float, ...]:
    """For each step ahead: the size that `COVERAGE` of this blend's errors should stay within."""
    from scipy.optimize import isotonic_regression  # slow to import
    from scipy.special import stdtrit

    (tried, truth), transform = trials, encoding.channels[0].transform
    with np.errstate(all="ignore"):
        errors = np.abs(transform(truth) - transform(tried.blended(share))) / tried.units[:, None]
    # One odd series must not set the band of all. Among many, the quantile sees to that.
    if len(np.unique(tried.series)) < MANY or len(errors) < _PLENTY:
        errors[_odd(tried.series, errors)] = np.nan
    known = np.ma.masked_invalid(errors)
    if not known.count():
        return ()
    counts, series = known.count(axis=0), len(np.unique(tried.series))
    room = np.ptp(tried.origins[tried.series == np.bincount(tried.series).argmax()]) + 1
    # Forecasts that overlap count as one. Where few are left, Student's t widens the band.
    apart = np.minimum(counts, series * np.maximum(room / np.arange(1, len(counts) + 1), 1))
    widths = np.sqrt((known**2).mean(axis=0)).filled(0)
    widths *= stdtrit(apart.clip(FEW), (1 + COVERAGE) / 2)
    if series * room >= _PLENTY and series > 1:
        for step in np.flatnonzero(counts >= _PLENTY):
            widths[step] = np.quantile(known[:, step].compressed(), COVERAGE)
    # The nearest curve that never falls. A step with no errors takes its neighbour's width.
    return tuple(isotonic_regression(widths, weights=np.where(counts, 1, 1e-9)).x.tolist())
