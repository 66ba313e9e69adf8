"""How one column becomes inputs of the network. Each feature is fitted on the training rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from nnsim.data.table import Column, label_key
from nnsim.data.tables.columns import ColumnSettings
from nnsim.examples import Array, Rows
from nnsim.settings import Settings

MAX_CATEGORIES = 500  # the commonest get an input each; rarer ones share "none of these"
MOST_BINS = 16
ROWS_PER_BIN = 40
_YES_AND_NO = [("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("off", "on"), ("0", "1")]


def fit_scaling(settings: ColumnSettings, values: Array) -> tuple[float, float]:
    """The offset and scale in (value - offset) / scale, from values that are all present."""
    low, high = values.min(), values.max()
    offset, scale = {
        "0..1": (low, high - low),
        "-1..1": ((low + high) / 2, (high - low) / 2),
        "range": (settings.low, settings.high - settings.low),
        "none": (0, 1),
    }.get(settings.scaling) or (values.mean(), values.std() if high > low else 0)
    return float(offset), float(scale or 1)


class NumberFeature(Settings):
    """A number or a date: one scaled input, perhaps with bins and a mark for "missing".

    Bin i rises from 0 to 1 as the scaled value goes from edge i to edge i + 1.
    """

    kind: Literal["number"] = "number"
    column: ColumnSettings
    offset: float
    scale: float
    typical: float  # the median, which also fills in for missing values
    lowest: float
    highest: float
    marks_missing: bool = False
    edges: tuple[float, ...] = ()
    fitted: bool = True  # if not, there was no training data for a value to be far from

    @classmethod
    def fit(
        cls, settings: ColumnSettings, column: Column, rows: Rows, bins: int = MOST_BINS
    ) -> Self:
        if settings.type == "date" and settings.day_first is None:
            settings = settings.changed(day_first=column.day_first)
        values = settings.values(column)[rows]
        present = values[~np.isnan(values)]
        if not len(present):
            present = np.zeros(1)
        offset, scale = fit_scaling(settings, present)
        sample = present[:: len(present) // 50_000 + 1]
        binned = settings.scaling == "bins"
        return cls(
            column=settings,
            offset=offset,
            scale=scale,
            typical=float(np.quantile(sample, 0.5, method="lower")),
            lowest=float(present.min()),
            highest=float(present.max()),
            marks_missing=binned and len(present) < len(values),
            edges=_edges((sample - offset) / scale, bins) if binned else (),
        )

    @property
    def plain_names(self) -> list[str]:
        return [self.column.name, *[f"{self.column.name} is missing"] * self.marks_missing]

    def plain(self, column: Column) -> tuple[list[Array], Array]:
        """The values of its plain inputs, and which rows lie far outside the training range."""
        values = self.column.values(column)
        absent, margin = np.isnan(values), (self.highest - self.lowest) / 2
        scaled = (np.where(absent, self.typical, values) - self.offset) / self.scale
        far = (values < self.lowest - margin) | (values > self.highest + margin)
        scaled = np.minimum(np.maximum(scaled, -1e18), 1e18)
        return [scaled, *[absent] * self.marks_missing], far & self.fitted


def _edges(scaled: Array, most: int) -> tuple[float, ...]:
    """Quantiles of the values other than the commonest, which may be most of the column."""
    distinct, counts = np.unique(scaled.astype(np.float32), return_counts=True)
    rest = np.repeat(distinct, np.minimum(counts, len(scaled) // most + 1))
    bins = min(most, len(rest) * most // (MOST_BINS * ROWS_PER_BIN))
    edges = np.unique(np.quantile(rest, np.linspace(0, 1, bins + 1), method="lower"))
    return tuple(edges.tolist()) if len(edges) > 2 else ()


class _Labelled(Settings):
    column: ColumnSettings
    labels: tuple[str, ...]
    typical: str

    def indexes(self, column: Column) -> Array:
        return match_labels(self.labels, column, self.column)


MISSING, UNKNOWN = -1, -2


@lru_cache(maxsize=256)
def _places(labels: tuple[str, ...], match_case: bool) -> dict[str, int]:
    return {label_key(label, match_case): index for index, label in enumerate(labels)}


def places_among(labels: tuple[str, ...], found: Sequence[str], settings: ColumnSettings) -> Array:
    """The index among `labels` of each of those `found`, or UNKNOWN."""
    places, key = _places(labels, settings.match_case), settings.spelling.key
    return np.array([places.get(key(label), UNKNOWN) for label in found], np.int64)


def match_labels(labels: tuple[str, ...], column: Column, settings: ColumnSettings) -> Array:
    """Each row's index among `labels`, or MISSING, or UNKNOWN."""
    codes, found = settings.categories(column)
    return np.append(places_among(labels, found, settings), MISSING)[codes]


class FlagFeature(_Labelled):
    """True or false: one input that is 1 or 0, and halfway where it is missing."""

    kind: Literal["flag"] = "flag"

    @property
    def plain_names(self) -> list[str]:
        return [self.column.name]

    def plain(self, column: Column) -> tuple[list[Array], Array]:
        indexes = self.indexes(column)
        return [np.where(indexes < 0, 0.5, indexes)], indexes == UNKNOWN


class CategoryFeature(_Labelled):
    """One input for each category, of which the row's own is 1."""

    kind: Literal["category"] = "category"
    marks_missing: bool = False

    @property
    def hot_names(self) -> list[str]:
        labels = [*self.labels, *["missing"] * self.marks_missing]
        return [f"{self.column.name} is {label}" for label in labels]

    def hot(self, column: Column) -> tuple[Array, Array]:
        """Which of its inputs is 1 in each row (negative for none), and which rows are new."""
        indexes = self.indexes(column)
        new = indexes == UNKNOWN
        if self.marks_missing:
            indexes[indexes == MISSING] = len(self.labels)
        return indexes, new


Feature = Annotated[NumberFeature | FlagFeature | CategoryFeature, Field(discriminator="kind")]


def fit_feature(
    settings: ColumnSettings, column: Column, rows: Rows, bins: int = MOST_BINS
) -> Feature:
    if settings.is_numeric:
        return NumberFeature.fit(settings, column, rows, bins)
    codes, labels = settings.categories(column)
    absent, *counts = np.bincount(codes[rows] + 1, minlength=len(labels) + 1).tolist()
    by_count = sorted(range(len(labels)), key=lambda code: (-counts[code], label_key(labels[code])))
    seen = [labels[code] for code in by_count[:MAX_CATEGORIES] if counts[code]]
    typical, ordered = seen[0] if seen else "", in_order(seen)
    if tuple(map(label_key, ordered)) in _YES_AND_NO:
        return FlagFeature(column=settings, labels=ordered, typical=typical)
    return CategoryFeature(
        column=settings, labels=ordered, typical=typical, marks_missing=absent > 0
    )


def in_order(labels: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Numbers by size, other labels by the alphabet. No comes before yes, and false before true."""
    try:
        return tuple(sorted(labels, key=lambda label: float(label_key(label))))
    except ValueError:
        return tuple(sorted(labels, key=lambda label: (label_key(label), label)))
