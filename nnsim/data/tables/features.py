"""How one column becomes inputs of the network. Each feature is fitted on the training rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from nnsim.data.split import TINY
from nnsim.data.table import Column, label_key
from nnsim.data.tables.calendar import STEPS, WAVES, Cycle, cycles_in, seconds_of
from nnsim.data.tables.columns import ColumnSettings
from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

# The commonest get an input each; rarer ones share "none of these".
MAX_CATEGORIES = 50_000
FEW_CATEGORIES = 500  # the same for projects of 0.1.0, and with no target, where inputs stay dense
MOST_BINS = 16
ROWS_PER_BIN = 40
_FAMILIAR_DAYS = 3650  # so far from the training rows, a date is no surprise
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


class Inputs(NamedTuple):
    """What a feature makes of a column."""

    plain: list[Array]  # (rows,) for each of its `plain_names`
    hot: list[Array]  # (rows,) each: an index among its `hot_names` that is 1, or negative for none
    strange: Array  # (rows,): whether the cell is unlike those of the training rows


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
    cycles: tuple[Cycle, ...] = ()  # of a date
    fingerprinted = "kind column offset scale typical lowest highest marks_missing edges fitted"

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
            cycles=cycles_in(settings.values(column)) if settings.has_calendar else (),
        )

    @property
    def waves(self) -> list[tuple[int, str]]:
        return [wave for cycle in self.cycles for wave in WAVES.get(cycle, ())]

    @property
    def steps(self) -> list[tuple[int, list[str]]]:
        return [STEPS[cycle] for cycle in self.cycles if cycle in STEPS]

    @property
    def plain_names(self) -> list[str]:
        name = self.column.name
        waves = [
            f"{name}: {of} of the {wave}" for _, wave in self.waves for of in ("sine", "cosine")
        ]
        return [name, *[f"{name} is missing"] * self.marks_missing, *waves]

    @property
    def hot_names(self) -> list[str]:
        return [f"{self.column.name}: {step}" for _, names in self.steps for step in names]

    def inputs(self, column: Column) -> Inputs:
        values = self.column.values(column)
        absent, margin = np.isnan(values), (self.highest - self.lowest) / 2
        filled = np.where(absent, self.typical, values)
        if self.column.has_calendar:
            filled, margin = filled.clip(self.lowest, self.highest), max(margin, _FAMILIAR_DAYS)
        far = (values < self.lowest - margin) | (values > self.highest + margin)
        with np.errstate(over="ignore"):
            scaled = np.minimum(np.maximum((filled - self.offset) / self.scale, -1e18), 1e18)
        plain, hot, start = [scaled, *[absent] * self.marks_missing], [], 0
        seconds = seconds_of(values) if self.cycles else values
        for period, _ in self.waves:
            angle = seconds % period * (2 * np.pi / period)
            plain += [np.sin(angle) * ~absent, np.cos(angle) * ~absent]
        for length, names in self.steps:
            hot.append(np.where(absent, -1, start + seconds // length % len(names)))
            start += len(names)
        return Inputs(plain, hot, far & self.fitted)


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

    @property
    def plain_names(self) -> list[str]:
        return []

    @property
    def hot_names(self) -> list[str]:
        return []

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
    fingerprinted = "column labels typical kind"

    @property
    def plain_names(self) -> list[str]:
        return [self.column.name]

    def inputs(self, column: Column) -> Inputs:
        indexes = self.indexes(column)
        return Inputs([np.where(indexes < 0, 0.5, indexes)], [], indexes == UNKNOWN)


class CategoryFeature(_Labelled):
    """One-hot: one input for each category, of which the row's own is 1."""

    kind: Literal["category"] = "category"
    marks_missing: bool = False
    fingerprinted = "column labels typical kind marks_missing"

    @property
    def hot_names(self) -> list[str]:
        labels = [*self.labels, *["missing"] * self.marks_missing]
        return [f"{self.column.name} is {label}" for label in labels]

    def inputs(self, column: Column) -> Inputs:
        indexes = self.indexes(column)
        new = indexes == UNKNOWN
        if self.marks_missing:
            indexes[indexes == MISSING] = len(self.labels)
        return Inputs([], [indexes], new)


class TagsFeature(_Labelled):
    """One input for each tag, of which the row's own are 1 (multi-hot)."""

    kind: Literal["tags"] = "tags"

    @property
    def hot_names(self) -> list[str]:
        return [f"{self.column.name} has {label}" for label in self.labels]

    def inputs(self, column: Column) -> Inputs:
        """A row is strange if it has tags, but none that is known."""
        tags = self.column.tags(column)
        rows, counts = tags.rows, np.diff(tags.starts)
        hot = np.full((counts.max(initial=0), len(column)), -1, np.int32)
        places = places_among(self.labels, tags.labels, self.column)[tags.codes]
        hot[np.arange(len(rows)) - tags.starts[rows], rows] = places
        return Inputs([], list(hot), (counts > 0) & (hot < 0).all(axis=0))


Feature = Annotated[
    NumberFeature | FlagFeature | CategoryFeature | TagsFeature, Field(discriminator="kind")
]


def fit_feature(
    settings: ColumnSettings,
    column: Column,
    rows: Rows,
    bins: int = MOST_BINS,
    most: int = MAX_CATEGORIES,
    tiny: bool = False,
) -> Feature:
    """A label that only one row has teaches nothing and may be private, so it gets no input."""
    if settings.is_numeric:
        return NumberFeature.fit(settings, column, rows, bins)
    if settings.type == "tags":
        settings = settings.changed(separator=settings.separator or column.separator)
        tags = settings.tags(column)
        codes, labels = tags.codes[np.isin(tags.rows, rows)], tags.labels
    else:
        codes, labels = settings.categories(column)
        codes = codes[rows]
    absent, *counts = np.bincount(codes + 1, minlength=len(labels) + 1).tolist()
    by_count = sorted(range(len(labels)), key=lambda code: (-counts[code], label_key(labels[code])))
    seen = [labels[code] for code in by_count if counts[code]]
    pair = in_order(seen) if len(seen) == 2 and settings.type != "tags" else ()
    if tuple(map(label_key, pair)) in _YES_AND_NO:
        return FlagFeature(column=settings, labels=pair, typical=seen[0])
    if settings.edition == 1:
        most = FEW_CATEGORIES
    elif not tiny and len(column) >= TINY:
        most = min(most, sum(count > 1 for count in counts))
    kept = seen[:most]
    typical, ordered = kept[0] if kept else "", in_order(kept)
    if settings.type == "tags":
        return TagsFeature(column=settings, labels=ordered, typical=typical)
    return CategoryFeature(
        column=settings, labels=ordered, typical=typical, marks_missing=absent > 0
    )


def in_order(labels: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Numbers by size, other labels by the alphabet. No comes before yes, and false before true."""
    try:
        return tuple(sorted(labels, key=lambda label: float(label_key(label))))
    except ValueError:
        return tuple(sorted(labels, key=lambda label: (label_key(label), label)))
