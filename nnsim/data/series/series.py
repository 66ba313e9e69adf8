"""A table's rows as one or many series: each in time order, with one point for each time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nnsim.data.columns.cell_storage import Texts
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.columns import Columns
from nnsim.data.series.holidays import holidays_between
from nnsim.data.series.panel import Panel
from nnsim.data.series.rhythm import find_calendar
from nnsim.data.table import MAX_ROWS, Column, Table
from nnsim.data.tables.summary import counted
from nnsim.errors import NnsimError
from nnsim.tensors import Array, Rows

__all__ = ["Columns", "Series"]


class _Layout(NamedTuple):
    """Where the points lie in the panel. A tick is a step of the calendar that all series share."""

    steps: Rows  # (points,)
    bounds: Rows  # (series + 1,)
    first_ticks: Rows  # (series,)
    ticks: Rows  # (distinct times,), ascending
    times: Array  # (distinct times,)


@dataclass(frozen=True, eq=False)
class Series:
    """Its examples are the table's rows as they stand or, once `in_time_order`, its points.

    A point is a time of one series, and they run series by series. A step is a row of the `panel`.
    Where times are absent, there are more steps than points.
    """

    table: Table
    columns: Columns
    names: tuple[str, ...]  # the target, the other inputs, and those known ahead
    dated: bool
    keys: tuple[tuple[str, ...], ...]  # for each series, its label in each key column
    owners: Rows  # (points,): each one's series
    times: Array  # (points,)
    moments: Array  # (points,): as the times, but ascending even while the clock repeats an hour
    values: Array  # (points, columns), NaN where missing
    first_rows: Rows  # (points,): where each is in the table, or else the point before it
    recorded: Array  # (points,): whether it has a row
    points: Rows  # (examples,): -1 for a row that is no part of the series
    rows: Rows  # (examples,): where each is in the table
    remarks: tuple[str, ...] = ()
    repeated_times: int = 0  # how many points have several rows
    clock_changes: int = 0  # how many hours the clock seems to have repeated
    offset: str = ""  # from UTC, as the latest time is written: +01:00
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
        # Where the rows are the examples, several of them get one answer.
        shared = self.repeated_times and len(self.rows) == len(self.table) != len(self.times)
        return *self.table.doubts, *self.remarks, *[self.merging] * bool(shared), *self._holes()

    @property
    def merging(self) -> str:
        times = counted(self.repeated_times, "time has", "times have")
        how = "added up" if self.columns.repeats == "sum" else "averaged"
        return f"{times} several rows, whose values are {how}."

    @property
    def time_name(self) -> str:
        return "date" if self.columns.parts else self.columns.time or "step"

    @property
    def key_names(self) -> tuple[str, ...]:
        return self.columns.keys

    def label(self, series: int) -> str:
        """`North`, or `store 2, brand 1` where numbers alone would not tell."""
        pairs = zip(self.key_names, self.keys[series], strict=True)
        labels = (f"{name} {key}" if key.isdigit() else key or f"no {name}" for name, key in pairs)
        return ", ".join(labels) or self.names[0]

    def check_step(self) -> None:
        """Refuse a file whose rows keep another step than the calendar, such as weeks for days."""
        gaps = np.diff(self.calendar.counts(self.times))[np.diff(self.owners) == 0]
        even = self.calendar.regular and len(gaps) >= 5 and gaps.std() < 0.15 * gaps.mean()
        if even and gaps.mean() > 1.5:
            step = self.calendar.step_name
            raise NnsimError(
                f"The model learnt from one row each {step}, but these rows are {gaps.mean():.0f} "
                f"{step}s apart. Give it rows like those, or train a model on this file."
            )

    def table_of(self, series: Rows, times: Array) -> Table:
        """The keys of these series and these times, to be saved like the series' own file."""
        own, lines = self.table.understood.decimal or "point", range(1, len(times) + 1)
        distinct, codes = np.unique(times, return_inverse=True)
        cells = [self.spell(time) for time in distinct.tolist()]
        if own == "comma" and not self.dated:
            cells = [cell.replace(".", ",") for cell in cells]
        columns = []
        for place, name in enumerate(self.key_names):
            labels = Texts.of(keys[place] for keys in self.keys)
            columns.append(Column(name, Texts(labels.codes[series], labels.distinct), lines, own))
        columns.append(Column(self.time_name, Texts(codes, cells), lines, own))
        return replace(self.table, columns=tuple(columns), lines=lines, sheet_rows=None)

    @cached_property
    def length(self) -> int:
        """The points up to the target's last value. Later ones only wait for a forecast."""
        return int(np.flatnonzero(~np.isnan(self.values[:, 0])).max(initial=-1)) + 1

    @property
    def steps(self) -> Rows:
        """(points,): -1 before the first value of a series' target."""
        return self._layout.steps

    @cached_property
    def panel(self) -> Panel:
        steps, bounds, first_ticks = self._layout[:3]
        values = self.values
        if not bounds[-1] == len(steps) == np.count_nonzero(steps >= 0):
            values = np.full((bounds[-1], len(self.names)), np.nan)
            values[steps[steps >= 0]] = self.values[steps >= 0]
        own_steps = self.columns.time is None or not self.calendar.regular
        planned, clock = len(self.columns.known_ahead), self._clock if self.dated else None
        panel = Panel(np.ascontiguousarray(values), bounds, first_ticks, planned, clock, own_steps)
        if not self.columns.holidays:
            return panel
        ticks = panel.ticks(np.arange(len(values)), panel.owners)
        distinct, places = np.unique(ticks, return_inverse=True)
        values = np.column_stack([values[:, :-1], self._holidays(distinct)[places]])
        return replace(panel, values=values, holidays=self._holidays)

    @property
    def actual(self) -> Array:
        """(steps, columns), NaN where missing."""
        return self.panel.values

    @property
    def filled(self) -> Array:
        """(steps, columns): a missing value is the last one before it, if there is one."""
        return self.panel.filled

    @cached_property
    def absent_steps(self) -> int:
        """How many steps have no row, between a series' first value and its last."""
        panel, steps = self.panel, self.steps
        within = (steps >= 0) & (steps < panel.ends[self.owners])
        return int(panel.lengths.sum()) - int(np.count_nonzero(within & self.recorded))

    def times_at(self, series: Rows, steps: Rows) -> Array:
        """The times of the panel's steps, which may run past the end of their series."""
        placed = np.flatnonzero(self.steps >= 0)
        known, bounds = self.steps[placed], self.panel.bounds
        within = np.clip(steps, bounds[series], bounds[series + 1] - 1)
        latest = np.searchsorted(known, within, "right") - 1
        # A series that has only a plan may start before its first row.
        latest += (latest < 0) | (self.owners[placed[latest]] != series)
        return self.calendar.shifted(self.times[placed[latest]], steps - known[latest])

    def spell(self, time: float) -> str:
        """Months that the table gives without a day stay so."""
        text = self.calendar.spell(time)
        if self.offset or (self.dated and self.calendar.step < 1):  # midnight like the other hours
            return (text if ":" in text else f"{text} 00:00:00") + self.offset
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
        """With only some of its columns, among which are all that are known ahead."""
        names = tuple(self.names[place] for place in places)
        return replace(self, names=names, values=self.values[:, places])

    def with_own_calendar(self) -> Self:
        """On the calendar that its times follow, with its points as its examples."""
        return self.on(self.own_calendar(self.columns.absent == "zero")).in_time_order()

    def own_calendar(self, sparse: bool) -> Calendar:
        how = self.dated, self.columns.hours == "open", sparse
        calendar = find_calendar(np.unique(self.times), *how)
        if len(self.keys) == 1 or sparse:
            return calendar
        # Series may each keep their own weekday or minute, which together look like a finer step.
        longest = np.unique(self.times[self.owners == np.bincount(self.owners).argmax()])
        own = find_calendar(longest, *how)
        apart = not calendar.regular or calendar.fill(longest) < 0.6 * own.fill(longest)
        return own if own.regular and len(longest) > 2 and apart else calendar

    def on(self, calendar: Calendar) -> Self:
        """On this calendar. If absent rows mean zero, its steps up to the present become points."""
        series = replace(self, calendar=calendar)
        if self.columns.absent != "zero" or not calendar.regular:
            return series
        panel = series.panel
        if not panel.lengths.any():
            return series
        present = (panel.first_ticks + panel.lengths)[panel.lengths > 0].max()
        spans = np.where(panel.lengths > 0, present - panel.first_ticks, 0)
        _check_size(spans.sum())
        owners = np.repeat(np.arange(len(panel)), spans)
        steps = np.arange(len(owners)) + (panel.starts - (spans.cumsum() - spans))[owners]
        absent = (steps >= panel.bounds[owners + 1]) | ~np.isin(steps, series.steps, kind="table")
        return series._with_points(owners[absent], steps[absent], 0.0)

    def with_plan(self, series: int, step: int, column: str, value: float) -> Self:
        """With a planned value changed, at a step that may lie past the series' last row."""
        panel, edited = self.panel, self
        offset = step - panel.starts[series]
        if step >= panel.bounds[series + 1] or step not in self.steps:
            steps = np.arange(min(panel.bounds[series + 1], step), step + 1)
            edited = self._with_points(np.full(len(steps), series), steps, np.nan)
        values, point = edited.values.copy(), edited.steps == edited.panel.starts[series] + offset
        values[point, self.names.index(column)] = value
        changed = replace(edited, values=values)
        vars(changed)["_layout"] = edited._layout  # the same, and slow to work out
        return changed

    def _with_points(self, series: Rows, steps: Rows, target: float) -> Self:
        """With further points, which have no row."""
        if not len(steps):
            return self
        times = self.times_at(series, steps)
        # A time that other series have must be the same to the last bit, to be on their tick.
        shared = np.unique(self.times)
        nearest = shared[np.searchsorted(shared, times - 1e-7).clip(max=len(shared) - 1)]
        times = np.where(np.abs(nearest - times) < 1e-7, nearest, times.round(9))
        values = np.full((len(steps), len(self.names)), np.nan)
        values[:, 0] = target
        owners, moments = np.append(self.owners, series), np.append(self.moments, times)
        order = np.lexsort((moments, owners))
        places = np.empty(len(order), np.int64)
        places[order] = np.arange(len(order))
        before = np.maximum.accumulate(np.where(order < len(self.times), order, 0))
        return replace(
            self,
            owners=owners[order],
            times=np.append(self.times, times)[order],
            moments=moments[order],
            values=np.concatenate([self.values, values])[order],
            first_rows=self.first_rows[before],
            recorded=np.append(self.recorded, np.zeros(len(steps), bool))[order],
            points=np.where(self.points < 0, -1, places[self.points]),
        )

    @cached_property
    def _layout(self) -> _Layout:
        calendar, owners, count = self.calendar, self.owners, len(self.keys)
        _, firsts, places = np.unique(self.moments, return_index=True, return_inverse=True)
        times = self.times[firsts]
        in_step = count == 1 or np.mean(np.abs(np.diff(calendar.counts(times))) < 0.5) <= 0.05
        shared = calendar.steps(times, apart=bool(in_step))
        ticks, heads = shared[places], np.searchsorted(owners, np.arange(count + 1))
        gaps = np.diff(ticks, prepend=0).clip(1, None if calendar.regular else 1)
        known = ~np.isnan(self.values[:, 0])
        starts = np.minimum.reduceat(np.where(known, np.arange(len(known)), len(known)), heads[:-1])
        starts = np.where(new := starts == len(known), heads[:-1], starts)
        first_ticks = ticks[starts]
        if known.any() and calendar.regular:  # a series with no value yet starts at the present
            first_ticks = np.where(new, first_ticks.clip(max=ticks[known].max() + 1), first_ticks)
        run = gaps.cumsum()
        offsets = run - (run[starts] - ticks[starts] + first_ticks)[owners]
        bounds = np.concatenate([[0], (offsets[heads[1:] - 1] + 1).cumsum()])
        _check_size(bounds[-1])
        steps = np.where(offsets < 0, -1, bounds[owners] + offsets)
        return _Layout(steps, bounds, first_ticks, shared, times)

    def _clock(self, ticks: Rows) -> Array:
        layout = self._layout
        latest = (np.searchsorted(layout.ticks, ticks, "right") - 1).clip(0)
        return self.calendar.shifted(layout.times[latest], ticks - layout.ticks[latest])

    def _holidays(self, ticks: Rows) -> Array:
        """1 on a holiday. A step of several days has the number of holidays in it."""
        assert self.columns.holidays is not None
        starts, calendar = self._clock(ticks), self.calendar
        long = calendar.regular and (calendar.unit == "month" or calendar.step > 1)
        if long and calendar.day == 31:  # such a date ends its step
            return holidays_between(self.columns.holidays, self._clock(ticks - 1) + 1, starts + 1)
        ends = self._clock(ticks + 1) if long else starts
        return holidays_between(self.columns.holidays, starts, ends)

    def _holes(self) -> list[str]:
        if self.dated and not self.calendar.regular:
            return ["The times are unevenly spaced. Each row counts as one step."]
        past = self.recorded & (self.steps < self.panel.ends[self.owners])
        width = len(self.names) - len(self.columns.known_ahead)
        empty = int(np.isnan(self.values[past, :width]).sum())
        absent = self.absent_steps * (self.columns.absent == "missing")
        holes = [counted(empty, "empty value")] * bool(empty)
        holes += [f"{counted(absent, self.calendar.step_name)} with no row"] * bool(absent)
        has = "has" if len(self.keys) == 1 else "have"
        filling = "Each gap is filled with the last value before it, and is not learnt as a target."
        return [f"The series {has} {' and '.join(holes)}. {filling}"] if holes else []


def _check_size(steps: int) -> None:
    if steps > MAX_ROWS:
        raise NnsimError(f"With its gaps, the series has more than {MAX_ROWS:,} steps.")
