"""Which of a table's columns make a series, and whether it looks like one at all."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.series.columns import Columns
from nnsim.data.series.gathering import gather
from nnsim.data.series.guesses.counts import (
    absent_means_zero,
    may_lack_zeros,
    names_a_count,
    names_a_level,
)
from nnsim.data.series.guesses.time import counter_column, time_column, times_or_none, timing
from nnsim.data.series.keys import guess_keys, staggered_key
from nnsim.data.series.plan import guess_planned, plan_rows, with_planned
from nnsim.data.series.series import Series
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.guesses.columns import guess_columns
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
        found = guess_keys(free, times) or staggered_key(free, times)
    taken |= set(found)

    guesses = _as_table(table, name, taken)
    numbers = [each for each in number_columns(table) if each not in taken]
    useful = [c.name for c in guesses if c.name in numbers and c.role != "ignored"] or numbers
    named = [each for word in _USUAL_TARGETS for each in useful if each.casefold() == word]
    as_table = [c.name for c in guesses if c.name in useful and c.role == "target"]
    target = target or [*named, *as_table, *useful[::-1], table.columns[-1].name][0]
    if summed := keys is not None and not keys and bool(found):
        columns = columns.changed(target=target, group_by=found[0])
    else:
        columns = columns.changed(target=target, keys=found)
    if (series := _gathered(table, columns)) is not None:
        # Such as row numbers. Ones among empty cells count as constant too, but may be a plan.
        idle = [table.column(name) for name in numbers if name not in useful]
        taken |= {c.name for c in idle if not (c.problem or np.isnan(c.numbers()).any())}
        columns = _with_habits(series, [c for c in free if c.name not in {*taken, target}])
    others = [name for name in useful if not (name in columns.names or table.column(name).problem)]
    columns = columns.changed(others=() if columns.keys else others)
    return columns.changed(repeats="sum") if summed else columns


def _with_habits(series: Series, free: Sequence[Column]) -> Columns:
    """Its columns, with what is planned and what absent and repeated rows mean."""
    columns, values = series.columns, series.values[:, 0]
    ahead = plan_rows(series.times, series.owners, values)
    level = names_a_level(columns.target)
    planned = guess_planned(free, series.first_rows, series.owners, ahead, not level)
    if (zero := absent_means_zero(series)) and not ahead.any():
        planned = []  # a price that is recorded only with a sale would give the sale away
    # Readings that were entered twice must not be added up, as a day's sales must.
    repeated = np.count_nonzero(series.points >= 0) - len(values)
    slips = repeated <= 0.02 * len(values) and not names_a_count(columns.target)
    return with_planned(columns, series.table, planned).changed(
        repeats="mean" if level or (repeated and slips) else "sum",
        absent="zero" if zero else "missing",
    )


def _gathered(table: Table, columns: Columns) -> Series | None:
    """The target alone, if it can be read. Counts get a regular calendar however few they are."""
    try:
        bare = columns.changed(others=(), planned=(), absent="missing", holidays=None)
        series = gather(table, bare, table.column)
        series = series.on(series.own_calendar(sparse=may_lack_zeros(series)))
        return series if len(series.steps) else None  # it may be too long, with its gaps
    except NnsimError:
        return None


def looks_like_series(
    table: Table, name: str, columns: Columns, target_given: bool, ignored: Sequence[str]
) -> bool:
    """Whether each series has one row a time, evenly and in order, and there is no class."""
    if table.column(columns.target).type != "number":
        return False
    taken = {columns.time, *columns.parts.values(), *columns.keys, columns.group_by, *ignored}
    spare = {*taken, columns.target, *columns.planned}
    rest = [column for column in table.columns if column.name not in spare]
    # A few different whole numbers look like classes, but are also what a slow seller has.
    amounts = not rest or names_a_count(columns.target)
    no_class = {*columns.planned, *[columns.target] * amounts}
    for column in _as_table(table, name, taken, columns.target if target_given else None):
        if column.role == "target" and column.type != "number" and column.name not in no_class:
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
    ordered = min((moves < 0).mean(), (moves > 0).mean()) <= 0.02
    ordered |= bool(columns.keys) and not rest  # one row a key and time is no chance
    if not series.dated and columns.keys and series.times.max() < 1000:
        measured = [column for column in rest if column.type == "number"]
        if np.median(lengths) < _FEWEST_UNDATED or len(measured) > 2:
            return False
    even = series.calendar.regular and np.mean(np.diff(series.steps)[within] == 1) >= 0.7
    sold = columns.absent == "zero" and names_a_count(columns.target) and len(rest) <= 4
    # Dated numbers with nothing beside them can only be a series, however uneven.
    return bool(ordered and (not rest or even or sold))


def _as_table(
    table: Table, name: str, taken: set[str | None], target: str | None = None
) -> tuple[ColumnSettings, ...]:
    """The guesses for an ordinary table, among the columns that are not `taken`."""
    known = [ColumnSettings(name=each, role="ignored", chosen=True) for each in taken if each]
    known += [ColumnSettings(name=target, role="target")] if target else []
    return guess_columns(table, name, known, "standard", growing=False)
