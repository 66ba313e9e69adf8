"""Parses each distinct cell of a column once, as a number, a measure or a date."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns import dates, units
from nnsim.data.columns.cell_storage import Cells, Numbers, Texts
from nnsim.data.columns.cells import DecimalMark, holds_no_value, is_number, label_key, parse_number
from nnsim.data.columns.dates import FIRST_YEAR, DateStyle

GLANCE = 200  # a guess looks at this many distinct cells before it parses them all


@dataclass
class Parsed:
    """A value for each distinct cell, and the places of those that are neither one nor missing."""

    values: NDArray[np.float64]
    strays: list[int]
    decimal: DecimalMark = "point"
    rewritten: bool = False  # some are dates of the forms that `dates.parse_rewritten` reads


def _parse_all(cells: Sequence[str], parse: Callable[[str], float | None]) -> Parsed:
    values = [parse(cell) for cell in cells]
    strays = [i for i, value in enumerate(values) if value is None and not holds_no_value(cells[i])]
    return Parsed(np.array(values, np.float64), strays)


def _parse_numbers(cells: Sequence[str], decimal: DecimalMark) -> Parsed:
    return replace(_parse_all(cells, lambda cell: parse_number(cell, decimal)), decimal=decimal)


def _parse_dates(cells: Sequence[str], style: DateStyle) -> Parsed:
    many = len(cells) > GLANCE
    values = dates.parse_alike(cells, style.day_first) if many else np.full(len(cells), np.nan)
    left = np.flatnonzero(np.isnan(values))
    rest = _parse_all([cells[i] for i in left.tolist()], lambda c: dates.parse_date(c, *style))
    values[left], left = rest.values, left[rest.strays]
    rest = _parse_all([cells[i] for i in left.tolist()], lambda c: dates.parse_rewritten(c, style))
    values[left] = rest.values
    return Parsed(values, left[rest.strays].tolist(), rewritten=len(rest.strays) < len(left))


def within(values: NDArray[np.float64], bounds: tuple[float, float]) -> bool:
    low, high = bounds
    if not len(values) or values[0] < low or values[0] > high:
        return False
    return bool(low <= np.fmin.reduce(values) and np.fmax.reduce(values) <= high)


class CellParser:
    def __init__(self, cells: Cells, decimal: DecimalMark) -> None:
        self.cells, self.decimal = cells, decimal
        self._dates: dict[DateStyle, Parsed] = {}

    @cached_property
    def texts(self) -> Texts:
        return self.cells.as_texts()

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.texts.codes, minlength=len(self.texts.distinct))

    def glance(self, most: int) -> Sequence[str]:
        """Distinct cells from all over the column."""
        cells = self.texts.distinct
        return cells[:: len(cells) // most + 1]

    @cached_property
    def as_numbers(self) -> Parsed:
        return self.parsed_numbers(self.texts.distinct)

    def parsed_numbers(self, cells: Sequence[str]) -> Parsed:
        parsed = _parse_numbers(cells, self.decimal)
        if any(is_number(cells[i]) for i in parsed.strays):
            # A column pasted in from elsewhere has the other decimal mark throughout.
            mark: DecimalMark = "comma" if self.decimal == "point" else "point"
            other = _parse_numbers(cells, mark)
            if set(other.strays) < set(parsed.strays):
                return other
        return parsed

    @cached_property
    def measures(self) -> tuple[Parsed, Texts]:
        """The number and the unit in each distinct cell."""
        split = list(map(units.split_unit, self.texts.distinct))
        parsed = self.parsed_numbers([number for number, _ in split])
        return parsed, Texts.of(name for _, name in split)

    @cached_property
    def order_matters(self) -> bool:
        return dates.depend_on_order(self.texts.distinct)

    @cached_property
    def has_offsets(self) -> bool:
        return dates.have_offsets(self.texts.distinct)

    def as_dates(
        self, day_first: bool, first_year: int = FIRST_YEAR, local: bool = False
    ) -> Parsed:
        style = DateStyle(day_first and self.order_matters, first_year, local and self.has_offsets)
        if style not in self._dates:
            parsed = _parse_dates(self.texts.distinct, style)
            if parsed.strays and self.are_serials():
                parsed = Parsed(self.as_numbers.values - dates.SERIAL_OF_EPOCH, [])
            self._dates[style] = parsed
        return self._dates[style]

    def are_serials(self) -> bool:
        return not self.as_numbers.strays and within(self.as_numbers.values, dates.SERIALS)

    def mostly(self, parsed: Parsed) -> bool:
        """Whether the strays are slips among values, as opposed to labels like `2, 4, more`."""
        known = ~np.isnan(parsed.values)
        good, bad = self.counts[known].sum(), self.counts[parsed.strays].sum()
        few = bad <= good / 4 or (bad <= 2 and bad <= good)
        # Such as `below limit` among measurements, however often.
        notes = len(parsed.strays) <= 5 and known.sum() > 10
        return bool(few or notes)

    def stand_ins(self, missing: tuple[str, ...]) -> list[float]:
        values = [parse_number(cell, self.decimal) for cell in missing]
        others = [parse_number(cell) for cell in missing]
        return [a if a is not None else b or math.nan for a, b in zip(values, others, strict=True)]

    def absent(self, missing: tuple[str, ...]) -> set[int]:
        """The places of the distinct cells that the user declared missing."""
        if not missing:
            return set()
        keys = set(map(label_key, missing))
        return {i for i, cell in enumerate(self.texts.distinct) if label_key(cell) in keys}

    @cached_property
    def day_first(self) -> bool | None:
        """Whether the day comes before the month, if the cells settle it."""
        if isinstance(self.cells, Numbers) or not self.order_matters:
            return None
        lead = len(self.as_dates(False).strays) - len(self.as_dates(True).strays)
        return lead > 0 if lead else None
