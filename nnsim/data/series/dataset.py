"""A table as time series: the next values are predicted from a window of those before them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.options import DataOptions, shared
from nnsim.data.series import preparing
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.columns import Columns
from nnsim.data.series.encoding import SeriesEncoding, carried_in
from nnsim.data.series.gathering import gather, in_group
from nnsim.data.series.guesses import columns as guessing
from nnsim.data.series.guesses.sentences import guess_sentences
from nnsim.data.series.options import (
    OPTIONS,
    applied,
    column_names,
    groups,
    is_summed,
    spelt,
    without_none,
)
from nnsim.data.series.origins import TINY
from nnsim.data.series.series import Series
from nnsim.data.series.settings import SeriesSettings
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings, find_column, missing_count
from nnsim.data.tables.leakage import stand_in_warning
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent

VALUES: dict[str, str] = {
    "plain": "As they are",
    "differences": "Differences",
    "percent": "Percent change",
    "relative": "Relative to each window",
}


class SeriesDataset(SeriesSettings):
    """The earliest rows train, the next are for early stopping, and the latest are the test."""

    kind: Literal["series"] = "series"
    title = "Time series"
    encodings = (SeriesEncoding,)
    options = shared("target", "ignore", "missing", "reading") | OPTIONS

    @classmethod
    def claims(cls, dataset: Dataset, raw: Table, options: DataOptions) -> Self | None:
        series, raw = cls.from_source(dataset), raw.with_index()
        if options.others(dataset.options):  # such as a window
            return series
        if len(raw.columns) == 1:
            return series if guessing.number_columns(raw) and len(raw) >= TINY else None
        if guessing.time_column(raw) is None or len(options.target) > 1:
            return None
        columns, ignored = series._guess(raw, options), column_names(raw, options.ignore)
        if columns.time is None or columns.time == columns.target:
            return None
        like = guessing.looks_like_series(raw, series.name, columns, bool(options.target), ignored)
        return series._with(columns) if like else None

    def guessed(self, raw: Table) -> Self:
        raw = raw.with_index()
        if self.columns is not None:
            needed = {self.columns.time, self.columns.group_by, *self.columns.names} - {None}
            if needed | set(self.columns.keys) <= {column.name for column in raw.columns}:
                return self
        return self._with(self._guess(raw, DataOptions())).changed(inputs=None)

    def with_options(self, raw: Table, options: DataOptions) -> Self:
        raw = raw.with_index()
        dataset = self.with_field_options(options)
        if options.given("target", "ignore", "time", "group", "sum"):
            dataset = dataset._with(dataset._guess(raw, options))
        dataset = dataset.guessed(raw)
        columns = dataset.columns
        assert columns is not None
        if (cycles := options.get("calendar")) is not None:
            dataset = dataset.changed(cycles=tuple(dict.fromkeys(without_none(cycles))))
        inputs = column_names(raw, options.get("input", ())) or dataset.inputs
        return dataset.changed(columns=applied(columns, raw, options), inputs=inputs)

    def _with(self, columns: Columns) -> Self:
        """Columns are first guessed when data is opened, so that is no project of 0.1.0."""
        if self.columns is None:
            return self.changed(columns=columns, stepwise=False)
        cycles = self.cycles if columns.time == self.columns.time else None
        return self.changed(columns=columns, cycles=cycles)

    def as_options(self) -> dict[str, Any]:
        if self.columns is None:
            return super().as_options()
        cycles = None if self.cycles is None else list[str](self.cycles) or ["none"]
        own = {"input": list(self.inputs or ()), "calendar": cycles}
        return super().as_options() | spelt(self.columns) | own

    @property
    def chosen_targets(self) -> list[str]:
        return [self.columns.target] if self.columns else []

    @property
    def in_order(self) -> bool:
        return True

    def without_test(self, raw: Table, prepared: Prepared, side: int) -> tuple[Self, Table]:
        encoding = prepared.encoding
        assert isinstance(encoding, SeriesEncoding)
        series, dataset = encoding.series(raw), self
        earlier = series.points < encoding.learnt_points
        if not encoding.stepwise:  # a shorter series must not get an easier horizon
            earlier = preparing.series_ages(series)[series.points] > encoding.cuts.test
            dataset = self.changed(ahead=encoding.ahead, cycles=encoding.cycles)
        return dataset, series.table.taking(np.flatnonzero(earlier & (series.points >= 0)))

    def _guess(self, table: Table, options: DataOptions) -> Columns:
        """What the options leave open stays as it was, if it was set."""
        if len(options.target) > 1:
            raise NnsimError("A series has one target. Its other inputs are forecast with it.")
        known = {column.name: column for column in table.columns}
        old, ignored = self.columns, column_names(table, options.ignore)
        target = next(iter(column_names(table, options.target)), None)
        if target in ignored:
            raise NnsimError(f'"{target}" cannot be both the target and ignored.')
        if old and old.target in known and old.target not in ignored:
            target = target or old.target
        time: Column | None
        if (wanted := options.get("time")) is not None:
            time = find_column(table, wanted)
        elif old and (old.time is None or old.time in known):
            time = known.get(old.time or "")
        else:
            time = guessing.time_column(table) or guessing.counter_column(table)
        time = None if time and time.name in ignored else time
        keys, kept = groups(table, options.get("group", ()))
        for role, name in ("target", target), ("time", time and time.name):
            if name in [*keys, *kept]:
                raise NnsimError(f'"{name}" cannot be both the {role} and a group.')
        chosen = keys if keys or options.get("sum") else None
        return self._arranged(table, time, target, ignored, chosen, kept)

    def choosing(self, **fields: object) -> Self:
        """With some fields of its `columns` replaced."""
        assert self.columns is not None
        return self.changed(columns=self.columns.changed(**fields))

    def rearranged(self, table: Table, time: Column | None, target: str | None) -> Self:
        return self._with(self._arranged(table, time, target))

    def grouped(self, table: Table, keys: Sequence[str]) -> Self:
        """With these key columns, and a new guess for the rest. With none, series are added up."""
        old, table = self.columns_in_use(), table.with_index()
        time = table.column(old.time) if old.time else None
        return self.changed(columns=self._arranged(table, time, old.target, keys=keys))

    def _arranged(
        self,
        table: Table,
        time: Column | None,
        target: str | None,
        ignored: tuple[str, ...] = (),
        keys: Sequence[str] | None = None,
        kept: Mapping[str, str] = {},
    ) -> Columns:
        """Its columns with this time and target, keeping the user's other choices that apply."""
        old, names = self.columns, {column.name for column in table.columns}
        if old and old.time == (time and time.name) and not kept:
            if old.group is not None and old.group_by in names - {target, *(keys or ())}:
                kept = {str(old.group_by): old.group}
            elif keys is None and is_summed(old):
                keys = ()
            if keys is None and old.keys and set(old.keys) <= names - {target, *ignored}:
                keys = old.keys
        for name, group in kept.items():  # the other columns are guessed from its rows alone
            table = table.taking(np.flatnonzero(in_group(table.column(name), group)))
        new = guessing.guess(table, self.name, time, target, (*ignored, *kept), keys)
        for name, group in kept.items():
            new = new.changed(group_by=name, group=group)
        if old is None:
            return new
        stay = {"missing"}
        if old.time == new.time:
            stay |= {"day_first", "holidays", "hours", "clock_changes", "first_year"}
        identity = {"time", "target", "keys", "group"}
        if old.model_dump(include=identity) == new.model_dump(include=identity):
            stay |= {"absent", "repeats"}
        return new.changed(**old.model_dump(include=stay))

    def guesses(self, options: DataOptions) -> list[str]:
        assert self.columns is not None
        order = f'by "{self.columns.time}"' if self.columns.time else "in the order of its rows"
        sentences = [f"Read as a time series, {order}. For an ordinary table, give --as table."]
        if self.columns.keys and not options.given("group"):
            keys = " and ".join(f'"{key}"' for key in self.columns.keys)
            sentences += [f"Each {keys} is a series. Choose with --group, or add up with --sum."]
        if not options.target:
            sentences += [
                f'Guessed the target "{self.columns.target}". Choose another with --target.'
            ]
        return sentences

    def all_guesses(self, prepared: Prepared, options: DataOptions) -> list[str]:
        assert isinstance(prepared.raw, Series)
        return self.guesses(options) + guess_sentences(prepared.raw, options)

    def series(self, table: Table) -> Series:
        """With every column that may be an input."""
        table, columns = table.with_index(), self.columns_in_use()
        series = gather(table, columns, table.column)
        if not self.is_stepwise:
            return carried_in(series.with_own_calendar())
        training = series.times[: max(self.bounds(series.length)[0], 2)]
        return carried_in(series.on(Calendar.of(training, series.dated))).in_time_order()

    def prepare(self, raw: Table, on_progress: OnProgress = silent) -> Prepared:
        on_progress("Putting the rows in order", None)
        series = self.series(raw)
        on_progress("Choosing the window", None)
        return preparing.prepare(self, series)

    def stand_ins(self, prepared: Prepared) -> dict[str, str]:
        """By column in use: a value such as -999 that may mean "missing"."""
        series = prepared.raw
        assert isinstance(series, Series) and self.columns is not None
        names = [name for name in self.columns_in_use().names if name in series.names]
        found = {name: series.table.column(name).stand_in() for name in names}
        return {n: cell for n, cell in found.items() if cell and cell not in self.columns.missing}

    def warnings(self, prepared: Prepared) -> dict[str, str]:
        return {
            name: stand_in_warning(name, cell) for name, cell in self.stand_ins(prepared).items()
        }

    def describe(self, raw: Table) -> dict[str, Any]:
        columns = self.columns_in_use()
        roles = dict.fromkeys(columns.names, "input") | {columns.target: "target"}
        reasons = dict.fromkeys([columns.time, *columns.parts.values()], "It orders the rows.")
        reasons[columns.group_by] = "It tells the rows of one time apart."
        reasons |= dict.fromkeys(columns.keys, "It tells the series apart.")
        reasons |= dict.fromkeys(columns.planned, "It is known ahead.")
        if self.inputs is None:
            reasons |= dict.fromkeys(columns.others, "Used if its past helps.")
        return super().describe(raw) | {
            "time": columns.time,
            "keys": list(columns.keys),
            "planned": list(columns.planned),
            "columns": [
                {
                    "name": column.name,
                    "type": column.type,
                    "role": roles.get(column.name, "ignored"),
                    "reason": reasons.get(column.name, ""),
                    "missing": missing_count(
                        ColumnSettings(name=column.name, missing=columns.missing), column
                    ),
                    "problem": column.problem,
                }
                for column in raw.columns
            ],
        }
