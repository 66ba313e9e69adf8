"""Defaults for a series. These functions are given its training part and nothing else.

Each choice is tried as a least-squares fit to the window, and judged by AIC: n log(mean squared
error) + 2 weights, with the correction for short series.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.series.channels import Values, changes
from nnsim.tensors import Array

_LATEST = 6000  # steps; more would hardly change a choice
_LONGEST, _LONGEST_SEASON = 40, 170
_MOST_TRIED, _MOST_COLUMNS = 30, 8
_TREND = 0.3  # the share of its variation that a straight line explains, in a series with a trend
_RANDOM_WALK = 14  # steps × (1 - correlation of neighbours): 1 in 20 exceed it (Dickey and Fuller)
_CLEAR_GAIN = 6.0  # for another column to join, or for percent change to replace differences
_WILDEST = 0.6  # a series that moves by a larger share of itself may well reach zero


class Choice(NamedTuple):
    window: int
    columns: list[int]  # the target first
    values: list[Values]  # for each of those


def choose(
    levels: Array,
    season: int | None,
    window: int | None,
    spacing: int,
    values: Values | None,
    all_columns: bool,
) -> Choice:
    """`levels` is (steps, columns), the target first. What is given is kept."""
    levels = levels[-_LATEST:]
    longest = window or _longest(len(levels) // spacing, season)
    fit = _Fit(len(levels), longest, spacing, fixed=window is not None)

    def values_of(column: int) -> Values:
        if values == "percent" and column and not levels[:, column].all():
            return "differences"
        return values or _best_values(levels[:, column], fit)

    columns, chosen = [0], [values_of(0)]
    seen = [changes(levels[:, 0], chosen[0])]
    best = fit.scores(seen)
    for column in range(1, levels.shape[1])[: None if all_columns else _MOST_TRIED]:
        if not all_columns and len(columns) == _MOST_COLUMNS:
            break
        own = values_of(column)
        tried = [*seen, changes(levels[:, column], own)]
        if not all_columns and any(_are_twins(tried[-1], other) for other in seen):
            continue
        scores = best if all_columns else fit.scores(tried)
        if all_columns or scores.min() < best.min() - _CLEAR_GAIN:
            columns, chosen, seen, best = (
                [*columns, column],
                [*chosen, own],
                tried,
                scores,
            )
    if all_columns:
        best = fit.scores(seen)
    if (
        season
        and season <= len(best)
        and np.isfinite(best[season - 1])
        and _repeats(seen[0], season)
    ):
        best[: season - 1] = np.inf  # AIC alone is too sparing where there are only a few seasons
    return Choice(window or int(best.argmin()) + 1, columns, chosen)


def cycle(levels: Array) -> int | None:
    """The number of steps after which a series is most like itself again, if it clearly is."""
    levels = levels[~np.isnan(levels)][-_LATEST:]
    if len(levels) < 12:
        return None
    rest = _detrended(levels)
    power = np.abs(np.fft.rfft(rest, 2 * len(rest))) ** 2
    alike = np.fft.irfft(power)[: len(rest) // 3] / (rest @ rest or 1)
    # A peak counts only after a clear dip: a smooth series is like itself at every short lag.
    peaks = np.where(alike - np.minimum.accumulate(alike) > 0.3, alike, 0)
    return int(peaks.argmax()) if peaks.max() > 0.3 else None


def _are_twins(one: Array, other: Array) -> bool:
    one, other = _centred(one), _centred(other)
    return bool(abs(one @ other) >= 0.999 * np.linalg.norm(one) * np.linalg.norm(other))


def _repeats(changed: Array, season: int) -> bool:
    """Whether each change is clearly like the one a season before."""
    rest = _detrended(changed)
    return bool(rest[season:] @ rest[:-season] > 0.3 * (rest @ rest))


def _longest(steps: int, season: int | None) -> int:
    longest = max(min(_LONGEST, steps // 5), 1)
    if season and season <= _LONGEST_SEASON and steps >= 2 * season + 8:
        return max(longest, season + 1)
    return longest


class _Fit:
    """Every window is judged on the same steps: those with room for the longest."""

    def __init__(self, steps: int, longest: int, spacing: int, fixed: bool) -> None:
        if fixed:  # other choices are made with a window that is quick to fit
            longest = min(longest, _LONGEST_SEASON + 1)
        self._lags, self._fixed = 1 + spacing * np.arange(longest), fixed
        self.steps = np.arange(self._lags[-1] + 1, steps)

    def scores(self, columns: Sequence[Array]) -> Array:
        """AIC for each window from 1, in predicting the first column."""
        count, lags = len(self.steps), self._lags
        weights = 1 + len(columns) * np.arange(1, len(lags) + 1)
        scores = np.full(len(lags), np.inf)
        if not len(weights := weights[weights < count - 2]):
            return scores
        data = np.stack([_centred(column) for column in columns], axis=1)
        past = data[self.steps[:, None] - lags[: len(weights)]].reshape(count, -1)
        wanted = data[self.steps, 0]
        # The last column of R holds what each further weight explains, so one QR fits all windows.
        r = np.asarray(np.linalg.qr(np.column_stack([np.ones(count), past, wanted]), "r"))
        explained = r[:, -1] ** 2
        left = explained[::-1].cumsum()[::-1][weights] + 1e-10 * (wanted @ wanted) + 1e-300
        scores[: len(weights)] = count * (
            np.log(left / count) + 2 * weights / (count - weights - 1)
        )
        if self._fixed:
            scores[: len(weights) - 1] = np.inf
        return scores


def _centred(column: Array) -> Array:
    known = column[~np.isnan(column)]
    return np.asarray(np.nan_to_num(column - (known.mean() if len(known) else 0)))


def _detrended(levels: Array) -> Array:
    centred, steps = _centred(levels), np.linspace(-1, 1, len(levels))
    return np.asarray(centred - steps * (steps @ centred) / (steps @ steps))


def _best_values(levels: Array, fit: _Fit) -> Values:
    scores: dict[Values, float] = {
        "differences": fit.scores([changes(levels, "differences")]).min()
    }
    # A trend or a random walk would lead a network to values that it has never seen.
    centred = _centred(levels)
    wanders = (np.diff(centred) ** 2).sum() < 2 * _RANDOM_WALK * centred.var()
    if not wanders and _detrended(levels).var() > (1 - _TREND) * centred.var():
        scores["plain"] = fit.scores([levels]).min()
    percent = changes(levels, "percent")
    if (levels > 0).all() and (np.abs(percent[1:]) < _WILDEST).all():
        # An error in percent is that share of the value before, in the column's own units.
        units = 2 * np.log(levels[fit.steps - 1]).sum()
        scores["percent"] = fit.scores([percent]).min() + units + _CLEAR_GAIN
    return min(scores, key=scores.__getitem__)
