"""Sorts a table's rows into series, with one point for each time of each."""

import re

import numpy as np

from nnsim.data.columns.cells import Spelling
from nnsim.data.series.columns import Columns, Find, times_of
from nnsim.data.series.keys import series_of
from nnsim.data.series.plan import guess_planned, plan_rows, planned_values
from nnsim.data.series.rhythm import clock_repeats, hour_starts
from nnsim.data.series.series import Series
from nnsim.data.table import Column, Table, label_key
from nnsim.data.tables.summary import counted
from nnsim.errors import NnsimError
from nnsim.tensors import Array, Rows

_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:UTC|GMT)?([-+][01]\d):?([0-5]\d)$")


def gather(table: Table, columns: Columns, find: Find) -> Series:
    """`find` gives the table's column for a name in `columns`. The series has no calendar yet."""
    times, dated = times_of(columns, find)
    if columns.holidays and not dated:
        raise NnsimError("Holidays need dates, and this series has none. Choose its time column.")
    kept, remarks = ~np.isnan(times), []
    if undated := len(kept) - int(kept.sum()):
        remarks.append(f'Left out, with no time in "{columns.time}": {counted(undated, "row")}.')
    if columns.group_by is not None and columns.group is not None:
        kept &= in_group(find(columns.group_by), columns.group)
    for name in columns.keys:  # a few rows with no key are slips, and no series of their own
        blank = kept & _is_blank(find(name))
        if blank.any() and blank.sum() < 0.2 * len(np.unique(times)) and not blank[kept].all():
            remarks.append(f'Left out, with no "{name}": {counted(int(blank.sum()), "row")}.')
            kept &= ~blank
    if not len(rows := np.flatnonzero(kept)):
        raise NnsimError("The series has no rows with a time.")
    owners, keys = series_of([find(name) for name in columns.keys], rows, times[rows])
    order = np.lexsort((times[rows], owners))
    rows, owners = rows[order], owners[order]
    if columns.time is None and columns.keys:  # each series counts its own rows
        times[rows] = np.arange(1.0, len(rows) + 1) - np.searchsorted(owners, owners)
    moments = times[rows]
    backwards = (np.diff(rows) < 0) & (np.diff(owners) == 0)
    repeated = clock_repeats(moments, owners) if dated else np.zeros(len(rows), bool)
    if columns.clock_changes and repeated.any():
        moments = _in_true_order(moments, repeated, newest_first=bool(backwards.mean() > 0.4))
        order = np.lexsort((moments, owners))
        rows, moments = rows[order], moments[order]
        backwards = (np.diff(rows) < 0) & (np.diff(owners) == 0)
    heads = np.concatenate([[True], (np.diff(moments) != 0) | (np.diff(owners) != 0)])
    places, points = heads.cumsum() - 1, np.full(len(table), -1)
    points[rows] = places

    if backwards.any():
        remarks.append("The rows are put in time order for learning.")
    values = _values(columns, find, rows, places)
    if (ahead := plan_rows(moments[heads], owners[heads], values[:, 0])).any():
        spare = _spare(table, columns, find)
        for name in guess_planned(spare, rows[heads], owners[heads], ahead, sells=False):
            remarks.append(
                f'The plan has "{name}", which the model does not use. '
                "To use it, train with it as a planned column."
            )
    latest = find(columns.time).cell(int(rows[moments.argmax()])) if columns.time else ""
    offset = _OFFSET.search(latest.strip()) if columns.clock_changes else None
    return Series(
        table,
        columns,
        (columns.target, *columns.others, *columns.known_ahead),
        dated,
        keys,
        owners[heads],
        times[rows[heads]],
        moments[heads],
        values,
        rows[heads],
        np.ones(places[-1] + 1, bool),
        points,
        np.arange(len(table)),
        tuple(remarks),
        int((np.bincount(places) > 1).sum()),
        len(np.unique(hour_starts(moments[repeated]))),
        f"{offset[1]}:{offset[2]}" if offset else "",
    )


def _is_blank(column: Column) -> Array:
    if column.type == "number" and not column.problem:
        return np.isnan(column.numbers())
    return column.categories(Spelling(keep_na=True))[0] < 0


def in_group(column: Column, group: str) -> Array:
    codes, labels = column.categories()
    keys = list(map(label_key, labels))
    if label_key(group) not in keys:
        some = ", ".join(labels[:10]) + ", …" * (len(labels) > 10)
        raise NnsimError(f'No row has "{group}" as its "{column.name}". There are: {some}.')
    return np.asarray(codes == keys.index(label_key(group)))


def _spare(table: Table, columns: Columns, find: Find) -> list[Column]:
    """The columns that are no part of the time, the keys or the plan."""
    names = [columns.target, columns.time, *columns.parts.values(), *columns.keys, *columns.planned]
    used = [find(name) for name in names if name is not None]
    return [column for column in table.columns if column not in used]


def _in_true_order(times: Array, repeated: Array, newest_first: bool) -> Array:
    """Squeezes each pass of a repeated hour into one half of it."""
    twins, moments = times[repeated], times.copy()
    second = (np.arange(len(twins)) + newest_first) % 2
    moments[repeated] = (twins + hour_starts(twins) + second / 24) / 2
    return moments


def _values(columns: Columns, find: Find, rows: Rows, places: Rows) -> Array:
    """(points, columns). A planned value, such as a price, is never added up."""
    measured = [find(name).numbers(columns.missing) for name in (columns.target, *columns.others)]
    planned = [
        each for name in columns.planned for each in planned_values(find(name), name, columns)
    ]
    # The holidays come last, once there is a calendar.
    values = np.zeros((places[-1] + 1, len(measured) + len(columns.known_ahead)))
    for place, numbers in enumerate([*measured, *planned]):
        sums: Array = np.bincount(places, np.nan_to_num(numbers[rows]))
        counts = np.bincount(places, ~np.isnan(numbers[rows]))
        if columns.repeats == "mean" or place >= len(measured):
            sums = sums / counts.clip(1)
        values[:, place] = np.where(counts > 0, sums, np.nan)
    return values
