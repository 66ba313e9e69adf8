"""A table's rows as a series: in time order, with one point for each time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field

from nnsim.data.cell_storage import Texts
from nnsim.data.dates import parse_date
from nnsim.data.series.calendar import MEAN_MONTH, Calendar, month_starts
from nnsim.data.table import MAX_ROWS, Column, Table, label_key
from nnsim.data.tables.summary import counted
from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

TimePart = Literal["quarter", "month", "day", "hour", "time"]
Find = Callable[[str], Column]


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
    fingerprinted = "target others time parts day_first group_by group missing"

    @property
    def names(self) -> tuple[str, ...]:
        return self.target, *self.others


def times_of(columns: Columns, find: Find) -> tuple[Array, bool]:
    """Each row's time, NaN where it has none, and whether those are dates."""
    if columns.time is None:
        return np.arange(1.0, len(find(columns.target)) + 1), False
    column = find(columns.time)
    parts = {part: _part(part, find(name)) for part, name in columns.parts.items()}
    if column.type != "number":
        times = column.days(columns.day_first if column.day_first is None else None)
    elif parts:
        months = 12 * (column.numbers() - 1970) + parts.get("month", 0) + parts.get("quarter", 0)
        times = month_starts(np.nan_to_num(months).astype(np.int64)) + 0 * months
    else:
        return column.numbers(), False
    return times + parts.get("day", 0) + parts.get("hour", 0) + parts.get("time", 0), True


def _part(part: TimePart, column: Column) -> Array:
    """Months into the year, or days into the month or day."""
    if column.type == "number":
        first, size = {"quarter": (1, 3), "month": (1, 1), "day": (1, 1)}.get(part, (0, 1 / 24))
        return (column.numbers() - first) * size
    codes, labels = column.categories()
    form = {"quarter": "1970 {}", "month": "{} 1970"}.get(part, "1970-01-01 {}")
    days = np.array([*(parse_date(form.format(label), False) for label in labels), None], float)
    return np.asarray((days / MEAN_MONTH).round() if part in ("quarter", "month") else days)[codes]


@dataclass(frozen=True, eq=False)
class Series:
    """Its examples are the table's rows as they stand or, once `in_time_order`, its points.

    A step is a place on the calendar. Where times are absent, there are more steps than points.
    """

    table: Table
    names: tuple[str, ...]  # the target first
    time_name: str
    dated: bool
    times: Array  # (points,), ascending
    values: Array  # (points, columns), NaN where missing
    first_rows: Rows  # (points,): where each is in the table
    points: Rows  # (examples,): -1 for a row that is no part of the series
    rows: Rows  # (examples,): where each is in the table
    remarks: tuple[str, ...]
    calendar: Calendar = Calendar()  # noqa: RUF009  it is immutable

    def __len__(self) -> int:
        return len(self.points)

    @property
    def fingerprint(self) -> str:
        return self.table.fingerprint

    @property
    def skipped(self) -> tuple[str, ...]:
        return self.table.skipped

    @property
    def doubts(self) -> tuple[str, ...]:
        return *self.table.doubts, *self.remarks, *self._holes()

    def table_of(self, times: Array) -> Table:
        """These times as the one column of a table, to be saved like the series' own file."""
        own = self.table.understood.decimal or "point"
        cells = [self.spell(time) for time in times.tolist()]
        if own == "comma" and not self.dated:
            cells = [cell.replace(".", ",") for cell in cells]
        lines = range(1, len(cells) + 1)
        column = Column(self.time_name, Texts.of(cells), lines, own)
        return replace(self.table, columns=(column,), lines=lines)

    @cached_property
    def length(self) -> int:
        """The points up to the target's last value. Later ones only wait for a forecast."""
        return int(np.flatnonzero(~np.isnan(self.values[:, 0])).max(initial=-1)) + 1

    @cached_property
    def steps(self) -> Rows:
        """(points,)"""
        steps = self.calendar.steps(self.times)
        if steps[-1] >= MAX_ROWS:
            raise NnsimError(f"With its gaps, the series has more than {MAX_ROWS:,} steps.")
        return steps

    @cached_property
    def actual(self) -> Array:
        """(steps, columns), NaN where missing."""
        if self.steps[-1] + 1 == len(self.values):
            return self.values
        actual = np.full((self.steps[-1] + 1, len(self.names)), np.nan)
        actual[self.steps] = self.values
        return actual

    @cached_property
    def filled(self) -> Array:
        """(steps, columns): a missing value is the last one before it, if there is one."""
        missing = np.isnan(self.actual)
        if not missing.any():
            return self.actual
        latest = np.where(missing, 0, np.arange(len(missing))[:, None])
        return np.take_along_axis(self.actual, np.maximum.accumulate(latest), axis=0)

    def spell(self, time: float) -> str:
        """Months that the table gives without a day stay so."""
        text = self.calendar.spell(time)
        return text[:7] if self._by_month else text

    @cached_property
    def _by_month(self) -> bool:
        if self.calendar.unit != "month" or self.calendar.day != 1:
            return False
        cells = (c.cell(int(self.first_rows[-1])) for c in self.table.columns if c.type == "date")
        return len(next(cells, "").strip()) < 8

    def in_time_order(self) -> Self:
        return replace(self, points=np.arange(len(self.times)), rows=self.first_rows)

    def keeping(self, places: list[int]) -> Self:
        """With only some of its columns."""
        names = tuple(self.names[place] for place in places)
        return replace(self, names=names, values=self.values[:, places])

    def _holes(self) -> list[str]:
        if self.dated and not self.calendar.regular:
            return ["The times are unevenly spaced. Each row counts as one step."]
        empty = int(np.isnan(self.values[: self.length]).sum())
        absent = int(self.steps[-1]) + 1 - len(self.times)
        holes = [counted(empty, "empty value")] * bool(empty)
        holes += [f"{counted(absent, self.calendar.step_name)} with no row"] * bool(absent)
        filling = "Each gap is filled with the last value before it, and is not learnt as a target."
        return [f"The series has {' and '.join(holes)}. {filling}"] if holes else []


def gather(table: Table, columns: Columns, find: Find) -> Series:
    """`find` gives the table's column for a name in `columns`."""
    times, dated = times_of(columns, find)
    kept, remarks = ~np.isnan(times), []
    if undated := len(kept) - int(kept.sum()):
        remarks.append(f'Left out, with no time in "{columns.time}": {counted(undated, "row")}.')
    if columns.group_by is not None and columns.group is not None:
        kept &= _in_group(find(columns.group_by), columns.group)
    if not len(rows := np.flatnonzero(kept)):
        raise NnsimError("The series has no rows with a time.")
    distinct, firsts, places = np.unique(times[rows], return_index=True, return_inverse=True)

    values = np.empty((len(distinct), len(columns.names)))
    for name, out in zip(columns.names, values.T, strict=True):
        numbers = find(name).numbers(columns.missing)[rows]
        out[:] = np.bincount(places, np.nan_to_num(numbers))
        out[np.bincount(places, ~np.isnan(numbers)) == 0] = np.nan
    if len(distinct) < len(rows):
        repeats = counted(int((np.bincount(places) > 1).sum()), "time has", "times have")
        other = f' Choose one "{columns.group_by}" to keep them apart.' * bool(columns.group_by)
        remarks.append(f"{repeats} several rows, whose values are added up.{other}")
    if (np.diff(times[rows]) < 0).any():
        remarks.append("The rows are put in time order for learning.")
    points = np.full(len(table), -1)
    points[rows] = places
    return Series(
        table,
        columns.names,
        "date" if columns.parts else columns.time or "step",
        dated,
        distinct,
        values,
        rows[firsts],
        points,
        np.arange(len(table)),
        tuple(remarks),
    )


def _in_group(column: Column, group: str) -> Array:
    codes, labels = column.categories()
    keys = list(map(label_key, labels))
    if label_key(group) not in keys:
        some = ", ".join(labels[:10]) + ", …" * (len(labels) > 10)
        raise NnsimError(f'No row has "{group}" as its "{column.name}". There are: {some}.')
    return np.asarray(codes == keys.index(label_key(group)))
