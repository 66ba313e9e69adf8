"""Which columns make a series, and how those that hold its time are read."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from nnsim.data.columns.dates import FIRST_YEAR, parse_date
from nnsim.data.series.calendar import MEAN_MONTH, month_starts, weekday
from nnsim.data.table import Column
from nnsim.settings import Settings
from nnsim.tensors import Array

TimePart = Literal["quarter", "month", "week", "day", "hour", "minute", "time", "clock"]
Find = Callable[[str], Column]

# 8:30, 08.30.00, 0830, 8h30, 8 AM, H08, or the start of 08:00-09:00
# How each month's name starts in English, German, Dutch, French, Spanish, Portuguese and Italian.
_MONTHS = ["jan|ene|gen", "fe[bv]", "mar|mrz|maa|mrt", "a[pbv]r", "ma[yig]|mei", "jun|juin|giu"]
_MONTHS += ["jul|juil|lug", "aug|aou|ago", "se[pt]", "o[cktu]t", "nov", "de[cz]|dic"]
_CLOCK = re.compile(
    r"h?(\d\d??)(?:[:.h]?(\d\d)(?:[:.](\d\d))?)? ?(?:([ap])\.?m\.?|h|uhr)?(?: ?[-–] ?\d.*)?", re.I
)
# The first value, and the size in months (quarter, month) or days.
_SCALES: dict[str, tuple[int, float]] = {"quarter": (1, 3), "month": (1, 1), "week": (1, 7)}
_SCALES |= {"day": (1, 1), "minute": (0, 1 / 1440)}


class Columns(Settings):
    """Which columns make the series."""

    target: str
    others: tuple[str, ...] = ()  # further number columns
    time: str | None = None  # None takes the rows in their order
    parts: dict[TimePart, str] = Field(default_factory=dict)  # such as a Month beside a Year
    day_first: bool | None = None  # for dates that do not settle it
    group_by: str | None = None  # tells the rows of one time apart, as a shop does
    group: str | None = None  # the one to keep; None adds them all up
    missing: tuple[str, ...] = ()  # cell values that stand for "missing"
    keys: tuple[str, ...] = ()  # tell series apart; with none, there is one series
    planned: tuple[str, ...] = ()  # known ahead
    levels: dict[str, tuple[str, ...]] = Field(default={})  # of planned categories, for one-hot
    holidays: str | None = None  # a country's code
    absent: Literal["missing", "zero"] = "missing"  # what a step with no row means
    hours: Literal["open", "all"] = "open"  # "open" skips hours and weekdays that never have rows
    repeats: Literal["sum", "mean"] = "sum"  # for a series' rows of one time
    clock_changes: bool = False  # times are local, and an hour that the clock repeats is two
    coded_dates: bool = False  # the time's numbers are dates: 202401, or seconds since 1970
    first_year: int = Field(default=FIRST_YEAR, ge=1, le=9900)  # for years of two digits
    fingerprinted = "target others time parts day_first group_by group missing"

    @property
    def names(self) -> tuple[str, ...]:
        """The table's columns that hold its values."""
        return self.target, *self.others, *self.planned

    @property
    def known_ahead(self) -> tuple[str, ...]:
        """The names of the planned inputs: one for each level of a category, and the holidays."""
        names = []
        for name in self.planned:
            names += [f"{name}={level}" for level in self.levels.get(name, ())] or [name]
        return *names, *[f"holiday in {self.holidays}"] * bool(self.holidays)


def times_of(columns: Columns, find: Find) -> tuple[Array, bool]:
    """Each row's time, NaN where it has none, and whether those are dates."""
    if columns.time is None:
        return np.arange(1.0, len(find(columns.target)) + 1), False
    column = find(columns.time)
    parts = {part: _part(part, find(name)) for part, name in columns.parts.items()}
    if column.type != "number" or columns.coded_dates:
        times = days_of(columns, column, columns.clock_changes)
    elif parts:
        months = 12 * (column.numbers() - 1970) + parts.get("month", 0) + parts.get("quarter", 0)
        times = month_starts(np.nan_to_num(months).astype(np.int64)) + 0 * months
        if "week" in parts:  # ISO 8601: week 1 starts on the Monday on or before 4 January
            times = times + 3 - weekday(np.nan_to_num(times) + 3)
    else:
        return column.numbers(), False
    for part in ("week", "day", "hour", "time", "clock", "minute"):
        times = times + parts.get(part, 0)
    return times, True


def days_of(columns: Columns, column: Column, local: bool) -> Array:
    day_first = columns.day_first if column.day_first is None else None
    return column.days(day_first, first_year=columns.first_year, local=local)


def _part(part: TimePart, column: Column) -> Array:
    """Months into the year, or days into the year, month or day."""
    if column.type == "number" and part != "clock":
        first, size = _SCALES.get(part, (0, 1 / 24))
        return (column.numbers() - first) * size
    codes, labels = column.categories()
    if part == "clock":
        if column.type == "number":  # 30 is half past midnight, beside 930
            labels = tuple(label.zfill(4) for label in labels)
        return np.asarray(np.array([*map(_time_of_day, labels), None], float)[codes])
    if part == "month":
        return np.asarray(np.array([*map(_month, labels), None], float)[codes])
    form = "1970 {}" if part == "quarter" else "1970-01-01 {}"
    days = np.array([*(parse_date(form.format(label), False) for label in labels), None], float)
    return np.asarray((days / MEAN_MONTH).round() if part == "quarter" else days)[codes]


def _month(name: str) -> int | None:
    """From 0 for January."""
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return next((i for i, starts in enumerate(_MONTHS) if re.match(starts, plain.strip())), None)


def _time_of_day(cell: str) -> float | None:
    """As a share of the day."""
    if not (match := _CLOCK.fullmatch(cell)):
        return None
    hour, minute, second = (int(each or 0) for each in match.groups()[:3])
    if match[4]:
        hour = hour % 12 + 12 * (match[4].lower() == "p")
    seconds = (hour * 60 + minute) * 60 + second
    return seconds / 86_400 if seconds <= 86_400 and max(minute, second) < 60 else None
