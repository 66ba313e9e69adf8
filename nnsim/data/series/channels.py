"""What the network sees of one column: its values, their differences or their percent change."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from nnsim.settings import Settings
from nnsim.tensors import Array

Values = Literal["plain", "differences", "percent"]


def change(before: Array, now: Array, values: Values) -> Array:
    """From 45 to 47 is 47 plain, 2 as a difference, and 0.044 as percent change."""
    if values == "plain":
        return now
    if values == "differences":
        return np.asarray(now - before)
    return np.asarray((now - before) / np.where(before == 0, np.nan, before))


def changes(levels: Array, values: Values) -> Array:
    """One for each step. NaN where there is none, as at the first."""
    return change(np.concatenate([[np.nan], levels[:-1]]), levels, values)


class Channel(Settings):
    """The network sees (change - offset) / scale."""

    name: str
    values: Values
    offset: float
    scale: Annotated[float, Field(gt=0)]
    limit: float  # the largest change in training, either way
    fingerprinted = "name values offset scale limit"

    @classmethod
    def fit(cls, name: str, values: Values, training: Array) -> Self:
        known = changes(training, values)
        known = known[~np.isnan(known)] if not np.isnan(known).all() else np.zeros(1)
        offset, limit = float(known.mean()), float(np.abs(known).max())
        std = float(known.std())
        # The differences of a straight line vary by rounding alone.
        scale = std if std > 1e-9 * limit else limit or 1.0
        return cls(name=name, values=values, offset=offset, scale=scale, limit=limit)

    def encode(self, changed: Array) -> Array:
        """What is unknown becomes the training average."""
        if self.values == "percent":  # a value near zero must not throw a whole window off
            changed = changed.clip(-2 * self.limit, 2 * self.limit)
        return np.nan_to_num((changed - self.offset) / self.scale).clip(-1e15, 1e15)

    def decode(self, outputs: Array, before: Array) -> Array:
        """The values that follow those `before`, in the column's own units."""
        changed = outputs.astype(np.float64) * self.scale + self.offset
        if self.values == "plain":
            return changed
        return np.asarray(before + changed * (before if self.values == "percent" else 1))
