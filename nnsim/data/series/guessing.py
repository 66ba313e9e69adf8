"""Which of a table's columns make a series, and whether it looks like one at all."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.series.columns import Columns
from nnsim.data.series.counts import absent_means_zero, names_a_count, names_a_level
from nnsim.data.series.gathering import gather
from nnsim.data.series.keys import guess_keys, stacked_key
from nnsim.data.series.plan import guess_planned, plan_rows, with_planned
from nnsim.data.series.series import Series
from nnsim.data.series.time_guess import counter_column, time_column, times_or_none, timing
from nnsim.data.table import Column, Table
from nnsim.data.tables.column_guess import guess_columns
from nnsim.data.tables.columns import ColumnSettings
from nnsim.errors import NnsimError

__all__ = ["counter_column", "guess", "looks_like_series", "number_columns", "time_column"]

_USUAL_TARGETS = ("target", "y", "close", "sales", "demand", "value")
_FEWEST = 5  # times, for a table to be taken for a series unasked
_FEWEST_UNDATED = 20  # subjects who were each measured a few times make a table


def number_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.type == "number"]


def guess(
    table: Table,
    name: str,
    time: Column | None,
    target: str | None,
    ignored: Sequence[str] = (),
    keys: Sequence[str] | None = None,
) -> Columns:
    """With `time` as the time, and the `target` and `keys` if they are given.

    With empty `keys`, the series that the table holds are added up.
    """
    columns = timing(table, time, {target, *ignored, *(keys or ())})
    times = times_or_none(table, columns)
    taken = {columns.time, *columns.parts.values(), *ignored}
    free = [column for column in table.columns if column.name not in {*taken, target}]
    found = tuple(keys or ())
    if not found and times is not None:
        found = guess_keys(free, times) if time else stacked_key(free)
    taken |= set(found)

    guesses = _as_table(table, name, taken)
    numbers = [each for each in number_columns(table) if each not in taken]
    useful = [c.name for c in guesses if c.name in numbers and c.role != "ignored"] or numbers
    named = [each for word in _USUAL_TARGETS for each in useful if each.casefold() == word]
    as_table = [c.name for c in guesses if c.name in useful and c.role == "target"]
    target = target or [*named, *as_table, *useful[::-1], table.columns[-1].name][0]
    summed = keys is not None and not keys and bool(found)
    columns = columns.changed(
        target=target, **{"group_by": found[0]} if summed else {"keys": found}
    )
    if (series := _gathered(table, columns)) is not None and not summed:
        idle = {c.name for c in guesses if c.role == "ignored" and c.name in numbers} - {*useful}
        free = [column for column in free if column.name not in {*taken, *idle, target}]
        columns = _with_habits(series, free)
    others = [
        each for each in useful if each not in columns.names and not table.column(each).problem
    ]
    return columns.changed(others=() if columns.keys else others)


def _with_habits(series: Series, free: Sequence[Column]) -> Columns:
    """Its columns, with what is planned and what absent and repeated rows mean."""
    columns, values = series.columns, series.values[:, 0]
    ahead = plan_rows(series.times, series.owners, values)
    level = names_a_level(columns.target)
    planned = guess_planned(free, series.first_rows, series.owners, ahead, not level)
    # Readings that were entered twice must not be added up, as a day's sales must.
    repeated = np.count_nonzero(series.points >= 0) - len(values)
    slips = repeated <= 0.02 * len(values) and not names_a_count(columns.target)
    return with_planned(columns, series.table, planned).changed(
        repeats="mean" if level or (repeated and slips) else "sum",
        absent="zero" if absent_means_zero(series) else "missing",
    )


def _gathered(table: Table, columns: Columns) -> Series | None:
    """The target alone, however sparse, if it can be read."""
    try:
        bare = columns.changed(others=(), planned=(), absent="missing", holidays=None)
        series = gather(table, bare, table.column)
        series = series.on(
            series.own_calendar(sparse=columns.absent == "zero" or _may_be_sparse(series))
        )
        return series if len(series.steps) else None
    except NnsimError:
        return None


def _may_be_sparse(series: Series) -> bool:
    values = series.values[:, 0]
    return not ((values < 1) | (values % 1 > 0)).any() and not names_a_level(series.names[0])


def looks_like_series(
    table: Table, name: str, columns: Columns, target_given: bool, ignored: Sequence[str]
) -> bool:
    """Whether each series has one row a time, evenly and in order, and there is no class."""
    if table.column(columns.target).type != "number":
        return False
    taken = {columns.time, *columns.parts.values(), *columns.keys, columns.group_by, *ignored}
    for column in _as_table(table, name, taken, columns.target if target_given else None):
        if column.role == "target" and column.type != "number":
            return False
    if (series := _gathered(table, columns)) is None:
        # A word among the target's numbers is for the series to report, and to offer to mend.
        stray = table.column(columns.target).strays()
        if not stray or (series := _gathered(table, columns.changed(missing=stray))) is None:
            return False
    used, lengths = np.count_nonzero(series.points >= 0), np.bincount(series.owners)
    if used < 0.9 * len(table) or len(series.times) < 0.9 * used:
        return False
    if np.quantile(lengths, 0.75) < _FEWEST:
        return False
    within = np.diff(series.owners) == 0
    moves = np.diff(series.first_rows)[within]
    # Among many series, rows in any order would hardly have one time each by chance.
    ordered = min((moves < 0).mean(), (moves > 0).mean()) <= 0.02
    rest = [c for c in table.columns if c.name not in {*taken, *columns.names} - {*columns.others}]
    if not rest:  # dated numbers with nothing beside them can only be a series, however uneven
        ordered |= bool(columns.keys)
    if not series.dated and columns.keys and series.times.max() < 1000:
        measured = [column for column in rest if column.type == "number"]
        if np.median(lengths) < _FEWEST_UNDATED or len(measured) > 2:
            return False
    even = series.calendar.regular and np.mean(np.diff(series.steps)[within] == 1) >= 0.7
    sold = columns.absent == "zero" and names_a_count(columns.target) and len(rest) <= 2
    return bool(ordered and (not rest or even or sold))


def _as_table(
    table: Table, name: str, taken: set[str | None], target: str | None = None
) -> tuple[ColumnSettings, ...]:
    """The guesses for an ordinary table, among the columns that are not `taken`."""
    known = [ColumnSettings(name=each, role="ignored", chosen=True) for each in taken if each]
    known += [ColumnSettings(name=target, role="target")] if target else []
    return guess_columns(table, name, known, "standard", growing=False)
