"""Dates as people write them, as days since 1970-01-01."""

import re
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1)
_DAY = timedelta(days=1)
# Spreadsheets count days from 1899-12-30. The range is 1927 to 2119.
SERIALS = (10_000, 80_000)
SERIAL_OF_EPOCH = 25_569
COMPACT = (1600_01_01, 2199_12_31)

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
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)")
_EITHER_ORDER = re.compile(r"\s*\d\d?[-/.] ?\d\d?[-/.]")


def depends_on_order(cell: str) -> bool:
    """Whether a cell starts with a day and a month, both in digits."""
    return _EITHER_ORDER.match(cell) is not None


def parse_date(cell: str, day_first: bool) -> float | None:
    """The date in a cell, if there is one. A time with an offset is moved to UTC."""
    cell = cell.strip()
    try:
        if _ISO.match(cell) and cell[-1] not in "MmCT":
            moment = datetime.fromisoformat(cell)
            if moment.tzinfo:
                moment = moment.astimezone(UTC).replace(tzinfo=None)
            return (moment - _EPOCH) / _DAY
        for form in _FORMS:
            if match := form.fullmatch(cell):
                return (_moment(match.groupdict(), day_first) - _EPOCH) / _DAY
    except (ValueError, OverflowError):
        pass
    return None


def is_date(cell: str) -> bool:
    return parse_date(cell, True) is not None or parse_date(cell, False) is not None


def spell_date(days: float) -> str:
    """ISO 8601, with a time only where it is not midnight."""
    moment = _EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def _moment(parts: dict[str, str], day_first: bool) -> datetime:
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if day_first else -1]
    elif "quarter" in parts:
        day, month = "1", str(3 * int(parts["quarter"]) - 2)
    else:
        day, month = parts.get("day", "1"), parts["month"]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    minute = datetime(
        year, _MONTHS.get(month.lower()) or int(month), int(day), hour, int(parts["minute"] or 0)
    )
    return minute + timedelta(seconds=float(parts["second"] or 0))
