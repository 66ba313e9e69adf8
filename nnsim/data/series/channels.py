"""What the network sees of one column: its values, their changes, or their logarithms."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

Values = Literal["plain", "differences", "percent", "relative"]


def change(before: Array, now: Array, values: Values) -> Array:
    """From 45 to 47 is 47 plain, 2 as a difference, and 0.044 as percent change."""
    if values == "differences":
        return np.asarray(now - before)
    if values == "percent":
        return np.asarray((now - before) / np.where(before == 0, np.nan, before))
    return now


def changes(levels: Array, values: Values, starts: Rows | int = 0) -> Array:
    """One for each step. NaN where there is none, as where a series `starts`."""
    before = np.roll(levels, 1)
    before[starts] = np.nan
    return change(before, levels, values)


class Channel(Settings):
    """The network sees (change - offset) / scale, unless each window has a scale of its own."""

    name: str
    values: Values
    offset: float = 0.0
    scale: Annotated[float, Field(gt=0)] = 1.0
    limit: float = 0.0  # the largest change in training or, with `shift`, the least that has a log
    shift: float | None = None  # if set, the network sees log(value + shift)
    planned: bool = False  # known ahead, so it is not predicted
    fingerprinted = "name values offset scale limit"

    @classmethod
    def fit(cls, name: str, values: Values, training: Array, starts: Rows | int = 0) -> Self:
        known = changes(training, values, starts)
        known = known[~np.isnan(known)] if not np.isnan(known).all() else np.zeros(1)
        offset, limit = float(known.mean()), float(np.abs(known).max())
        std = float(known.std())
        # The differences of a straight line vary by rounding alone.
        scale = std if std > 1e-9 * limit else limit or 1.0
        return cls(name=name, values=values, offset=offset, scale=scale, limit=limit)

    def transform(self, values: Array) -> Array:
        if self.shift is None:
            return values
        return np.asarray(np.log(np.maximum(values + self.shift, self.limit)))

    def invert(self, values: Array) -> Array:
        return values if self.shift is None else np.exp(values.clip(max=700)) - self.shift

    def seen(self, filled: Array, starts: Rows) -> Array:
        """What a window holds, before it is centred and scaled."""
        changed = changes(self.transform(filled), self.values, starts)
        if self.values == "percent":  # a value near zero must not throw a whole window off
            return changed.clip(-2 * self.limit, 2 * self.limit)
        return changed
