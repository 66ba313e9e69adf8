"""Which of a table's columns hold the time."""

import re
from collections.abc import Collection

import numpy as np

from nnsim.data.columns.dates import have_offsets
from nnsim.data.series.columns import Columns, TimePart, days_of, times_of
from nnsim.data.series.keys import guess_keys
from nnsim.data.table import Column, Table
from nnsim.data.tables.guesses.names import word_set, words_in
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_YEAR = re.compile(r"(?<![a-z])(years?|yr|jahr|ann[eé]e|a[nñ]o|date)(?![a-z])|^column 1$", re.I)
_COUNTER = re.compile(
    r"(t|time(stamp|step)?|step|seconds?|period|day|week|month|hour|ds)"
    r"([ _]?(no|nr|num|idx|index))?",
    re.I,
)
_PARTS: dict[TimePart, frozenset[str]] = {
    "month": word_set("month mnth mon mo mm monat mois mes mese"),
    "quarter": word_set("quarter qtr quartal trimestre"),
    "day": word_set("day dy dd tag jour dia día giorno"),
    "week": word_set("week wk woche kw semaine semana weekofyear"),
    "hour": word_set(
        "hour hours hr hrs hh h he hod hourofday time tod clock stunde uhrzeit zeit heure hora "
        "ora uur tijd tid godzina час время 时间 時刻 時間"
    ),
    "minute": word_set("minute min minuto"),
}
_CLOCK_TIME = re.compile(r"\d\d?:\d\d")


def time_column(table: Table) -> Column | None:
    """The first with dates or years or, where those fail, one that counts each series' steps."""
    dated = [c for c in table.columns if c.type == "date" or _holds_coded_dates(c)]
    found = next(iter(dated), None) or next(filter(_holds_years, table.columns), None)
    if found is None or (found.problem and found.strays()):
        return next((c for c in _counters(table) if _counts_within_keys(table, c)), found)
    return found


def counter_column(table: Table) -> Column | None:
    """One that is named like a time and counts up or down, for a series with no dates."""
    for column in _counters(table):
        gaps = np.diff(column.numbers())
        if (gaps > 0).all() or (gaps < 0).all():
            return column
    return None


def _counters(table: Table) -> list[Column]:
    named = (c for c in table.columns if _COUNTER.fullmatch(c.name) and len(table.columns) > 1)
    return [column for column in named if column.type == "number" and not column.problem]


def _counts_within_keys(table: Table, counter: Column) -> bool:
    others = [column for column in table.columns if column is not counter]
    return bool(guess_keys(others, counter.numbers()))


def timing(table: Table, time: Column | None, spoken_for: Collection[str | None]) -> Columns:
    """How the time is read, in columns whose target is yet to be chosen."""
    columns = Columns(target=table.columns[0].name, time=time.name if time else None)
    if time is None:
        return columns
    columns = columns.changed(coded_dates=_holds_coded_dates(time))
    if time.type == "date":
        columns = columns.changed(day_first=_day_first(time), first_year=time.first_year)
    elif not (columns.coded_dates or _holds_years(time)):
        return columns
    columns = columns.changed(parts=_parts(table, columns, spoken_for))
    times = times_or_none(table, columns)
    if times is None or not (time.type == "date" or columns.coded_dates or columns.parts):
        return columns
    if have_offsets(time.distinct_texts[:100]):  # local times, unless they are of several zones
        offsets = days_of(columns, time, True) - days_of(columns, time, False)
        return columns.changed(clock_changes=np.nanmax(offsets) - np.nanmin(offsets) < 1.5 / 24)
    return columns.changed(clock_changes=bool(np.nan_to_num(times % 1).any()))


def times_or_none(table: Table, columns: Columns) -> Array | None:
    try:
        return times_of(columns, table.column)[0]
    except NnsimError:
        return None


def _holds_coded_dates(column: Column) -> bool:
    return column.type == "number" and (column.holds_unix_time or column.holds_months)


def _holds_years(column: Column) -> bool:
    if not _YEAR.search(column.name) or column.type != "number" or column.problem:
        return False
    years = column.numbers()
    years = years[~np.isnan(years)]
    return len(years) > 0 and bool(years.min() >= 1000 and years.max() <= 2200)


def _parts(table: Table, start: Columns, spoken_for: Collection[str | None]) -> dict[TimePart, str]:
    """Columns such as Month beside Year, as far as they are needed to tell times apart."""
    dated = start.coded_dates or table.column(start.time or "").type == "date"
    free = [column for column in table.columns if column.name not in {*spoken_for, start.time}]
    start, count = start.changed(day_first=True), 0
    for wanted in ("hour", "minute") if dated else _PARTS:
        for column in free:
            if (part := _as_part(column, wanted, start.parts, dated)) is None:
                continue
            count = count or _distinct(times_or_none(table, start))
            tried = start.changed(parts={**start.parts, part: column.name})
            if wanted == "week":  # weeks run over the ends of months
                tried = start.changed(parts={part: column.name})
            finer = times_or_none(table, tried)
            if not count or finer is None or np.isnan(finer).mean() > 0.1:
                continue
            # Most days have most of the hours of a day, but few of the hours that people worked.
            unsure = part == "hour" and column.name.casefold() not in ("hour", "hr", "time")
            least = max(_distinct(column.numbers()) / 2, 1.5) if unsure else 1.5
            if _distinct(finer) > least * count:
                start, count = tried, _distinct(finer)
                break
    return start.parts


def _as_part(
    column: Column, wanted: TimePart, found: dict[TimePart, str], dated: bool
) -> TimePart | None:
    """How the column would be read, if its name and its values suit that part of a time."""
    words, numeric = words_in(column.name), column.type == "number"
    named = bool(_PARTS[wanted] & set(words))
    if wanted == "hour" and not numeric and column.type != "date":
        named |= all(_CLOCK_TIME.match(cell.strip()) for cell in column.distinct_texts[:20])
    follows = {
        "quarter": "month" not in found,
        "day": "month" in found and not {"week", "year"} & set(words),
        "week": "day" not in found and numeric,
        "hour": dated or "day" in found,
        "minute": bool({"hour", "clock"} & found.keys()) and numeric,
    }
    if (
        not named
        or column.problem
        or column.name in found.values()
        or not follows.get(wanted, True)
    ):
        return None
    if not numeric:
        return "clock" if wanted == "hour" else wanted
    values = np.unique(column.numbers()[~np.isnan(column.numbers())])
    most = {"quarter": 4, "month": 12, "week": 53, "day": 31, "hour": 2400, "minute": 59}[wanted]
    if not 0 < len(values) <= len(column) / 1.5 or values[0] < 0 or values[-1] > most:
        return None
    if wanted == "hour" and values[-1] > 24:
        return "clock" if values[-1] >= 100 else None
    return None if (values * 4 % 1).any() else wanted  # a duration is off the quarter hour


def _distinct(times: Array | None) -> int:
    return 0 if times is None else len(np.unique(times))


def _day_first(column: Column) -> bool | None:
    """01/02/2020 follows 01/01/2020 by a month, if the other reading would jump at year's end."""
    if column.day_first is not None or column.problem is None or column.strays():
        return column.day_first
    jumps = {}
    for first in (True, False):
        days = column.days(first, first_year=column.first_year)
        gaps = np.diff(np.unique(days[~np.isnan(days)]))
        jumps[first] = gaps.max() / np.median(gaps) if len(gaps) else 1
    if max(jumps.values()) < 5 * min(jumps.values()):
        return None
    return bool(jumps[True] < jumps[False])
