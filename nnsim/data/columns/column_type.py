"""Guesses whether a column holds numbers, dates, categories or free text."""

import re
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns import dates
from nnsim.data.columns.cell_parser import GLANCE, CellParser, within
from nnsim.data.columns.cell_storage import Numbers
from nnsim.data.columns.cells import (
    holds_no_value,
    is_missing,
    is_number,
    label_key,
    parse_number,
    would_spoil,
)

ColumnType = Literal["number", "category", "text", "date", "tags"]

_NAMES_A_DATE = re.compile(
    r"(?<![a-z])(date|datum|fecha|dob|birthday)(?![a-z])|(?-i:[a-z]Date\b)|_(at|on)$"
    r"|^(day|week|month|quarter|period|when|jour|día)$",
    re.IGNORECASE,
)


def guess_type(name: str, parser: CellParser) -> ColumnType:
    if isinstance(parser.cells, Numbers) and not _may_be_dates(name, parser.cells.values):
        return "number"
    glance = [cell for cell in parser.glance(GLANCE) if not holds_no_value(cell)]
    if not glance:
        return "number"
    if _are_dates(name, parser, glance):
        return "date"
    numeric = any(map(is_number, glance)) and parser.mostly(parser.as_numbers)
    if numeric and not _are_codes(parser):
        return "number"
    return "text" if _is_free_text(parser) else "category"


def _may_be_dates(name: str, values: NDArray[np.float64]) -> bool:
    return within(values, dates.COMPACT) or _count_days(name, values)


def _count_days(name: str, values: NDArray[np.float64]) -> bool:
    """Whether its name or its steps show numbers to be a spreadsheet's dates."""
    if not within(values, dates.SERIALS):
        return False
    return _NAMES_A_DATE.search(name) is not None or dates.follow_a_calendar(values)


def are_months(name: str, values: NDArray[np.float64]) -> bool:
    """Whether numbers such as 202401 are months: by the name, or as they run over a new year."""
    if not within(values, dates.MONTHS) or (days := dates.parse_months(values)) is None:
        return False
    steps = np.diff(np.unique(days[~np.isnan(days)]))
    named = _NAMES_A_DATE.search(name) or re.search("month|period|yyyymm", name, re.IGNORECASE)
    return bool(named) or (len(steps) > 12 and steps.max() <= 92)


def _are_dates(name: str, parser: CellParser, glance: list[str]) -> bool:
    serial = all(dates.SERIALS[0] <= (parse_number(c, parser.decimal) or 0) for c in glance)
    if serial and parser.are_serials() and _count_days(name, parser.as_numbers.values):
        return True
    style = dates.DateStyle()
    if not any(dates.is_date(c) or dates.parse_rewritten(c, style) is not None for c in glance):
        return False
    if dates.may_lack_years(parser.texts.distinct[:400]):
        return False
    parsed = parser.as_dates(bool(parser.day_first))
    # Among large numbers, some look like 19580329 by chance.
    chance = any(is_number(parser.texts.distinct[i]) for i in parsed.strays)
    return parser.mostly(parsed) and not (chance and not parser.as_numbers.strays)


def _are_codes(parser: CellParser) -> bool:
    """Whether the cells are bare digits that a float would spoil: 00123, or a card number."""
    cells = parser.texts.distinct
    return all(cell.strip().isdigit() or holds_no_value(cell) for cell in cells) and any(
        map(would_spoil, cells)
    )


def _is_free_text(parser: CellParser) -> bool:
    cells = parser.texts.distinct
    present = [i for i, cell in enumerate(cells) if not is_missing(cell)]
    rows = parser.counts[present].sum()
    glance = present[:: len(present) // GLANCE + 1]
    words = sum(len(cells[i].split()) for i in glance) / len(glance)
    # Spellings of one label count once, which matters only where there are few.
    kinds = len({label_key(cells[i]) for i in present}) if len(present) < GLANCE else len(present)
    if kinds > rows / 2:
        return bool(kinds > 20 or words >= 3 or kinds == rows >= 8)
    return kinds > 50 and words >= 4
