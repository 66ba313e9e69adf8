"""Which of a table's columns make a series, and whether it looks like one at all."""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np

from nnsim.data.series.calendar import Calendar
from nnsim.data.series.series import Columns, TimePart, times_of
from nnsim.data.table import Column, Table
from nnsim.data.tables.column_guess import guess_columns
from nnsim.data.tables.columns import ColumnSettings
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_YEAR = re.compile(r"(?<![a-z])(years?|yr|jahr|ann[eé]e|a[nñ]o|date)(?![a-z])|^column 1$", re.I)
_COUNTER = re.compile(r"t|time(stamp|step)?|step|seconds?|period|day|week|month", re.I)
_USUAL_TARGETS = ("target", "y", "close", "sales", "demand", "value")
_FEWEST = 5  # times, for a table to be taken for a series unasked


def number_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.type == "number"]


def time_column(table: Table) -> Column | None:
    """The first with dates or years."""
    dated = (column for column in table.columns if column.type == "date")
    return next(dated, None) or next(filter(_holds_years, table.columns), None)


def guess(
    table: Table, name: str, time: Column | None, target: str | None, ignored: Sequence[str] = ()
) -> Columns:
    """With `time` as the time, and `target` as the target if it is given."""
    parts = _parts(table, time, {target, *ignored}) if time else {}
    timing = Columns(target=table.columns[0].name, time=time.name if time else None, parts=parts)
    if time is not None and time.type == "date":
        timing = timing.changed(day_first=_day_first(time))
    times = _times(table, timing)
    taken = {timing.time, *parts.values(), *ignored}
    free = [column for column in table.columns if column.name not in {*taken, target}]
    group = None if times is None else _group(free, times)
    taken.add(group)

    guesses = _as_table(table, name, taken)
    numbers = [each for each in number_columns(table) if each not in taken]
    useful = [c.name for c in guesses if c.name in numbers and c.role != "ignored"] or numbers
    named = [each for word in _USUAL_TARGETS for each in useful if each.casefold() == word]
    as_table = [c.name for c in guesses if c.name in useful and c.role == "target"]
    target = target or [*named, *as_table, *useful[::-1], table.columns[-1].name][0]
    others = [each for each in useful if each != target and not table.column(each).problem]
    return timing.changed(target=target, others=others, group_by=group)


def counter_column(table: Table) -> Column | None:
    """One that is named like a time and counts up or down, for a series with no dates."""
    for column in table.columns:
        plain = column.type == "number" and not column.problem and len(table.columns) > 1
        if plain and _COUNTER.fullmatch(column.name) and _is_ordered(column.numbers(), True):
            return column
    return None


def looks_like_series(
    table: Table, name: str, columns: Columns, target_given: bool, ignored: Sequence[str]
) -> bool:
    """Whether it has one row a time, or a time and group, evenly and in order, and no class."""
    times = _times(table, columns)
    if times is None or table.column(columns.target).type != "number":
        return False
    taken = {columns.time, *columns.parts.values(), columns.group_by, *ignored}
    for column in _as_table(table, name, taken, columns.target if target_given else None):
        if column.role == "target" and column.type != "number":
            return False
    known = ~np.isnan(times)
    distinct, times = np.unique(times[known]), times[known]
    if len(distinct) < _FEWEST or known.mean() < 0.9:
        return False
    if columns.group_by is None:
        ordered = _is_ordered(times) and len(distinct) >= 0.9 * len(times)
    else:
        codes = table.column(columns.group_by).categories()[0][known]
        ordered = all(_is_ordered(times[codes == code]) for code in np.unique(codes)[:20])
    calendar = Calendar.of(distinct, times_of(columns, table.column)[1])
    # Dated numbers with nothing beside them can only be a series, however uneven.
    alone = all(column.name in {*taken, columns.target} for column in table.columns)
    return ordered and (alone or calendar.is_even(distinct))


def _as_table(
    table: Table, name: str, taken: set[str | None], target: str | None = None
) -> tuple[ColumnSettings, ...]:
    """The guesses for an ordinary table, among the columns that are not `taken`."""
    known = [ColumnSettings(name=each, role="ignored", chosen=True) for each in taken if each]
    known += [ColumnSettings(name=target, role="target")] if target else []
    return guess_columns(table, name, known, "standard", growing=False)


def _times(table: Table, columns: Columns) -> Array | None:
    try:
        return times_of(columns, table.column)[0]
    except NnsimError:
        return None


def _holds_years(column: Column) -> bool:
    if column.type != "number" or column.problem or not _YEAR.search(column.name):
        return False
    years = column.numbers()
    years = years[~np.isnan(years)]
    return len(years) > 0 and bool(years.min() >= 1000 and years.max() <= 2200)


def _parts(table: Table, time: Column, spoken_for: set[str | None]) -> dict[TimePart, str]:
    """Columns such as Month beside Year, as far as they are needed to tell times apart."""
    by_name = {c.name.casefold(): c.name for c in table.columns if c.name not in spoken_for}
    wanted = ("hour", "time") if time.type == "date" else get_args(TimePart)
    timing = Columns(target=time.name, time=time.name, day_first=True)
    times = _times(table, timing) if time.type == "date" or _holds_years(time) else None
    for part in wanted:
        if times is None or part not in by_name or (part == "quarter" and "month" in by_name):
            continue
        tried = timing.changed(parts={**timing.parts, part: by_name[part]})
        finer = _times(table, tried)
        if finer is not None and len(np.unique(finer)) > 1.5 * len(np.unique(times)):
            timing, times = tried, finer
    return timing.parts


def _day_first(column: Column) -> bool | None:
    """01/02/2020 follows 01/01/2020 by a month, if the other reading would jump at year's end."""
    if column.day_first is not None or column.problem is None or column.strays():
        return column.day_first
    jumps = {}
    for first in (True, False):
        days = column.days(first)
        gaps = np.diff(np.unique(days[~np.isnan(days)]))
        jumps[first] = gaps.max() / np.median(gaps) if len(gaps) else 1
    if max(jumps.values()) < 5 * min(jumps.values()):
        return None
    return bool(jumps[True] < jumps[False])


def _group(columns: Sequence[Column], times: Array) -> str | None:
    """A column that has each of its values once for nearly every time."""
    distinct, places = np.unique(times, return_inverse=True)
    if len(distinct) > 0.75 * len(times):
        return None
    for column in sorted(columns, key=lambda column: column.type == "number"):
        if column.type == "date" or column.problem:
            continue
        if column.type == "number" and len(np.unique(column.numbers())) > len(times) / 4:
            continue
        codes, labels = column.categories()
        pairs = len(np.unique(places * (len(labels) + 1) + codes))
        if pairs >= 0.99 * len(times) and pairs >= 0.7 * len(distinct) * len(labels):
            return column.name
    return None


def _is_ordered(times: Array, strictly: bool = False) -> bool:
    """Unless `strictly`, a few rows may be out of place."""
    gaps = np.diff(times)
    if strictly:
        return bool((gaps > 0).all() or (gaps < 0).all())
    return bool(min((gaps < 0).sum(), (gaps > 0).sum()) <= 0.02 * len(gaps))
