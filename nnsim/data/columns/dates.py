"""Dates as people write them, as days since 1970-01-01."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_EPOCH = datetime(1970, 1, 1)
_DAY = timedelta(days=1)
# Spreadsheets count days from 1899-12-30. The range is 1927 to 2119.
SERIALS = (10_000, 80_000)
SERIAL_OF_EPOCH = 25_569
UNIX_SECONDS = (3e8, 4e9)  # since 1970: 1979 to 2096
COMPACT = (1600_01_01, 2199_12_31)
MONTHS = (1900_01, 2099_12)
FIRST_YEAR = 1969  # of the hundred that a year of two digits can be, as in POSIX

# Not from the `calendar` module, whose names follow the locale.
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_TIME = (
    r"(?:(?:,? +|T)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<first>\d\d?)([-/.]) ?(?P<next>\d\d?)\2 ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<next>\d\d?)/(?P<year>\d\d)",
        # Two digits each, or the version 1.2.10 would be a date.
        r"(?P<first>\d\d)([-.])(?P<next>\d\d)\2(?P<year>\d\d)",
        r"(?P<year>(?:1[6-9]|2[01])\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>[12]\d{3})[-/M](?P<month>\d\d)",
        r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
        r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])",
        rf"{_WEEKDAY}{_ORDINAL}[-/ ]?{_NAME},?[-/ ]?(?P<year>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_NAME}[- ]{_ORDINAL},?[- ](?P<year>\d{{4}})",
        rf"{_NAME}[- ](?P<year>\d{{4}})",
    )
]
_MONTH_AND_YEAR = r"([A-Za-z]{3})-(\d\d)"  # as Excel shows a month: Jan-19
_WEEK = re.compile(r"\d{4}-?W\d\d")
_REWRITES = [
    (re.compile(form, re.IGNORECASE), plainly)
    for form, plainly in (
        (r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?", r"\1-\2-\3 "),
        (r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월]$", r"\1-\2-1"),
        (r"^(?:Q([1-4])|([1-4])Q)[-/ ]?(\d{4})$", r"\3-Q\1\2"),
        (f"^{_MONTH_AND_YEAR}$", r"1-\1-\2"),
    )
]
_OFFSET = re.compile(r"(?<=:\d\d) ?(?:UTC|GMT)?([-+])([01]\d):?([0-5]\d)$")
_AT_ONCE, _WIDTH, _MOST_SHAPES = 20_000, 24, 12
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)")
_EITHER_ORDER = re.compile(r"\0\s*+\d\d?+[-/.] ?\d\d?[-/.]")


class DateStyle(NamedTuple):
    """What a cell leaves open."""

    day_first: bool = False
    first_year: int = FIRST_YEAR
    local: bool = False  # a time with an offset stays as the clock showed it, rather than in UTC


def depend_on_order(cells: Sequence[str]) -> bool:
    """Whether any cell starts with a day and a month, both in digits."""
    return _EITHER_ORDER.search("\0" + "\0".join(cells)) is not None


def may_lack_years(cells: Sequence[str]) -> bool:
    """Whether cells such as Jan-19 may be days, as most years would have most of their months."""
    ends = [
        int(found[2]) for cell in cells if (found := re.fullmatch(_MONTH_AND_YEAR, cell.strip()))
    ]
    days = bool(ends) and min(ends) >= 1 and max(ends) <= 31
    return days and (len(set(ends)) >= 28 or len(ends) < 5 * len(set(ends)))


def have_offsets(cells: Sequence[str]) -> bool:
    """Whether any cell may end in an offset from UTC, such as +01:00."""
    return re.search(r":[\d.: UTCGM]++[-+]", "\0".join(cells)) is not None


def parse_date(
    cell: str, day_first: bool, first_year: int = FIRST_YEAR, local: bool = False
) -> float | None:
    """The date in a cell, if it has one of the usual forms."""
    cell = cell.strip()
    try:
        if _ISO.match(cell) and cell[-1] not in "MmCT":
            moment = datetime.fromisoformat(cell)
            if moment.tzinfo:
                moment = (moment if local else moment.astimezone(UTC)).replace(tzinfo=None)
            return (moment - _EPOCH) / _DAY
        for form in _FORMS:
            if match := form.fullmatch(cell):
                return (_moment(match.groupdict(), day_first, first_year) - _EPOCH) / _DAY
    except (ValueError, OverflowError):
        pass
    return None


def parse_rewritten(cell: str, style: DateStyle) -> float | None:
    """The date in `2000年1月4日`, `Q1 2000`, `Jan-19`, `2019-W02` or `4 Jan 2000 08:00 +0100`.

    These forms are kept apart, as they may name columns, and as 0.1.0 took them for labels.
    """
    cell, ahead = cell.strip(), 0.0
    if offset := _OFFSET.search(cell):
        minutes = int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3]))
        cell, ahead = cell[: offset.start()], 0 if style.local else minutes / 1440
    if _WEEK.fullmatch(cell):  # its Monday
        with suppress(ValueError):
            cell = datetime.fromisoformat(cell).isoformat()
    for form, plainly in _REWRITES:
        cell = form.sub(plainly, cell)
    days = parse_date(cell, *style)
    return None if days is None else days - ahead


def parse_months(numbers: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The first days of months such as 202401, if all the numbers within MONTHS are such."""
    years, months = np.divmod(np.nan_to_num(numbers, nan=MONTHS[0]), 100)
    if not np.isin(months, range(1, 13)).all():
        return None
    starts = ((years - 1970) * 12 + months - 1).astype(np.int64).astype("M8[M]").astype("M8[D]")
    return np.where(np.isnan(numbers), np.nan, starts.astype(np.int64))


def parse_alike(cells: Sequence[str], day_first: bool) -> NDArray[np.float64]:
    """As `parse_date`, but at once for cells that have their digits in the same places.

    It gives NaN for whatever it leaves to `parse_date`.
    """
    days = np.full(len(cells), np.nan)
    for start in range(0, len(cells), _AT_ONCE):
        some = cells[start : start + _AT_ONCE]
        signs = np.array(some, f"U{_WIDTH}").view(np.uint32).reshape(-1, _WIDTH)
        digits = np.minimum(signs, 255).astype(np.uint8) - np.uint8(ord("0"))
        shapes = (digits * (digits > 9)).view(np.uint64)  # (cells, 3): the signs between the digits
        left = np.ones(len(some), bool)
        for _ in range(_MOST_SHAPES):
            first = int(left.argmax())
            if not left[first]:
                break
            same = shapes == shapes[first]
            rows = np.flatnonzero(same[:, 0] & same[:, 1] & same[:, 2])
            left[rows] = False
            match = _FORMS[0].fullmatch(some[first]) or _FORMS[1].fullmatch(some[first])
            whole_seconds = match and not match["half"] and len(match["second"] or "") < 3
            if match and whole_seconds and len(some[first]) < _WIDTH:
                days[start + rows] = _days_of(digits[rows], match, day_first)
    return days


def _days_of(
    digits: NDArray[np.uint8], like: re.Match[str], day_first: bool
) -> NDArray[np.float64]:
    """NaN where the digits make no date."""

    def part(name: str) -> NDArray[np.int64]:
        value = np.zeros(len(digits), np.int64)
        for place in range(*like.span(name)):
            value = value * 10 + digits[:, place]
        return value

    either = ("first", "next") if day_first else ("next", "first")
    day, month = map(part, either if like.re is _FORMS[1] else ("day", "month"))
    year, hour, minute, second = map(part, ("year", "hour", "minute", "second"))
    months = (year - 1970) * 12 + month - 1
    low = months.min()
    starts = np.arange(low, months.max() + 2).astype("M8[M]").astype("M8[D]").astype(np.int64)
    whole = starts[months - low] + day - 1
    real = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1)
    real &= (whole < starts[months - low + 1]) & (hour < 24) & (minute < 60) & (second < 60)
    return np.where(real, (((whole * 24 + hour) * 60 + minute) * 60 + second) / 86_400, np.nan)


def is_date(cell: str) -> bool:
    return parse_date(cell, True) is not None or parse_date(cell, False) is not None


def follow_a_calendar(serials: NDArray[np.float64]) -> bool:
    """Whether they go by weeks, months or working days, as no measurement or ID does."""
    days = np.unique(serials[~np.isnan(serials)])
    if len(days) < 12 or (days % 1).any():
        return False
    steps = np.diff(days)
    if (steps == 7).all() or {30, 31} <= set(steps.tolist()) <= {28, 29, 30, 31}:
        return True
    # Serial 0 was a Saturday.
    return bool((days % 7 > 1).all() and np.median(steps) == 1)


def moment_of(days: float) -> datetime:
    return _EPOCH + timedelta(milliseconds=round(days * 86_400_000))


def spell_date(days: float) -> str:
    """ISO 8601, with a time only where it is not midnight."""
    return moment_of(days).isoformat(" ").removesuffix(" 00:00:00")


def _moment(parts: dict[str, str], day_first: bool, first_year: int) -> datetime:
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if day_first else -1]
    elif "quarter" in parts:
        day, month = "1", str(3 * int(parts["quarter"]) - 2)
    else:
        day, month = parts.get("day", "1"), parts["month"]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = first_year + (year - first_year) % 100
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    minute = datetime(
        year, _MONTHS.get(month.lower()) or int(month), int(day), hour, int(parts["minute"] or 0)
    )
    return minute + timedelta(seconds=float(parts["second"] or 0))
