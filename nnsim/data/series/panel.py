"""Many series on one calendar, held end to end. One series is a panel of one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nnsim.tensors import Array, Rows

Clock = Callable[[Rows], Array]
"""Days since 1970 for ticks, the calendar's steps. It must reach before and after the data."""


@dataclass(frozen=True, eq=False)
class Panel:
    """A step is a row of `values`. Each series starts with its first value of the target."""

    values: Array  # (steps, columns), NaN where missing: the target, other inputs, planned inputs
    bounds: Rows  # (series + 1,): series i has the steps from bounds[i] to bounds[i + 1]
    first_ticks: Rows  # (series,)
    planned: int = 0  # how many of the columns, the last ones, are known ahead
    clock: Clock | None = None  # None without dates
    own_steps: bool = False  # each series counts from its own start, as with no time column
    holidays: Callable[[Rows], Array] | None = None  # gives the last column, 0 or 1, for any ticks

    @classmethod
    def of(
        cls,
        series: Sequence[Array],
        first_ticks: Sequence[int] | None = None,
        planned: int = 0,
        clock: Clock | None = None,
    ) -> Self:
        values = np.concatenate([each.reshape(len(each), -1) for each in series], dtype=float)
        firsts = np.zeros(len(series), np.int64) if first_ticks is None else np.array(first_ticks)
        bounds = np.cumsum([0, *map(len, series)])
        return cls(values, bounds, firsts, planned, clock, own_steps=first_ticks is None)

    def __len__(self) -> int:
        return len(self.first_ticks)

    @property
    def starts(self) -> Rows:
        return self.bounds[:-1]

    @cached_property
    def owners(self) -> Rows:
        """(steps,): each step's series."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    @cached_property
    def ends(self) -> Rows:
        """(series,): the step after the target's last value. The plan starts there."""
        after = np.where(np.isnan(self.values[:, 0]), 0, np.arange(1, len(self.values) + 1))
        return np.maximum(np.maximum.reduceat(after, self.starts), self.starts)

    @property
    def lengths(self) -> Rows:
        return self.ends - self.starts

    def ticks(self, steps: Rows, series: Rows) -> Rows:
        return steps - self.starts[series] + self.first_ticks[series]

    @cached_property
    def aligned_at_ends(self) -> bool:
        """Whether so many series end before the latest that they share no present."""
        last = (self.first_ticks + self.lengths)[self.lengths > 0]
        early = np.mean(last.max() - last > max(2, 0.02 * np.median(self.lengths)))
        # Numbers that all start alike may only count each series' own steps.
        counted = self.clock is None and not np.ptp(self.first_ticks)
        return bool(self.own_steps or early > (0.25 if counted else 0.5))

    @cached_property
    def presents(self) -> Rows:
        """(series,): the step that is "now". It lies past the end of a series that has stopped."""
        if self.aligned_at_ends:
            return self.ends
        last = (self.first_ticks + self.lengths)[self.lengths > 0]
        return self.starts - self.first_ticks + int(last.max())

    @cached_property
    def ages(self) -> Rows:
        """(steps,): 1 for the latest step, 2 for the one before. Every split in time goes by it."""
        return self.presents[self.owners] - np.arange(len(self.values))

    @property
    def plan_length(self) -> int:
        """How far past the present any planned value lies."""
        width = self.values.shape[1]
        planned = self.values[:, width - self.planned : width - bool(self.holidays)]
        return int((1 - self.ages[np.isfinite(planned).any(axis=1)]).max(initial=0))

    @cached_property
    def filled(self) -> Array:
        """A missing value is the last one before it in its series, if there is one."""
        missing = np.isnan(self.values)
        missing[self.starts] = False
        latest = np.where(missing, 0, np.arange(len(missing))[:, None])
        return np.take_along_axis(self.values, np.maximum.accumulate(latest), axis=0)

    def before(self, age: int) -> Self:
        """As it was `age` steps ago: every later value is missing."""
        return replace(self, values=np.where((self.ages > age)[:, None], self.values, np.nan))

    def past(self, series: Rows, origins: Rows, count: int) -> Array:
        """(origins, count, columns): the steps before each origin, with gaps filled."""
        steps = origins[:, None] + np.arange(-count, 0)
        cut = self.filled[np.minimum(steps, self.bounds[series + 1, None] - 1).clip(0)]
        cut[steps < self.bounds[series, None]] = np.nan
        return np.asarray(cut)

    def following(self, series: Rows, origins: Rows, count: int) -> Array:
        """(origins, count, columns): the steps from each origin on, NaN where missing."""
        steps = origins[:, None] + np.arange(count)
        cut = self.values[steps.clip(max=len(self.values) - 1)]
        cut[steps >= self.bounds[series + 1, None]] = np.nan
        if self.holidays:
            ticks, places = np.unique(self.ticks(steps, series[:, None]), return_inverse=True)
            cut[..., -1] = self.holidays(ticks)[places.reshape(steps.shape)]
        return np.asarray(cut)
