"""A table as a time series: each value is predicted from a window of those before it."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from threadpoolctl import threadpool_limits

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.options import DataOptions, Option, shared
from nnsim.data.series import guessing
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.channels import Channel, Values
from nnsim.data.series.defaults import choose, cycle
from nnsim.data.series.encoding import MAX_WINDOW, SeriesEncoding
from nnsim.data.series.series import Columns, Series, gather
from nnsim.data.split import Split
from nnsim.data.table import Column, Reading, Table
from nnsim.data.tables.columns import ColumnSettings, find_column, missing_count
from nnsim.data.tables.leakage import stand_in_warning
from nnsim.data.tables.source import TableSource
from nnsim.data.tables.summary import counted
from nnsim.data.targets import NumberTarget
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting

TINY = 20  # with fewer values than this, none can be spared
SPLIT = Split(validation=0.15, test=0.2)
VALUES: dict[str, str] = {
    "plain": "As they are",
    "differences": "Differences",
    "percent": "Percent change",
}
_count = partial(setting, ge=1, le=MAX_WINDOW)


class SeriesDataset(TableSource):
    """The earliest rows train, the next are for early stopping, and the latest are the test."""

    kind: Literal["series"] = "series"
    title = "Time series"
    encodings = (SeriesEncoding,)
    options = shared("target", "ignore", "missing", "reading") | {
        "time": Option("The column that puts it in order.", "COLUMN", str),
        "input": Option("A column that it is predicted from.", "COLUMN", list),
        "group": Option("The one group of rows to keep.", "COLUMN=VALUE", dict),
    }

    split: Split = SPLIT
    softening: float = 0.0  # it has no classes
    columns: Columns | None = None  # until they are guessed
    inputs: tuple[str, ...] | None = None  # beside the target; None takes those that help
    window: Annotated[
        int | None,
        _count("Input window", "How many earlier values the network sees.", unset="Automatic"),
        Option(),
    ] = None
    spacing: Annotated[
        int,
        _count(
            "Step between taps", "With 3, the window holds every third value, so it sees further."
        ),
        Option("Steps between a window's taps."),
    ] = 1
    ahead: Annotated[
        int, _count("Prediction window", "How many steps the network predicts at once."), Option()
    ] = 1
    values: Annotated[
        Values | None,
        setting(
            "Values",
            "A network cannot follow a trend past the values that it has seen, but it can follow "
            "differences or percent change. Answers are always in the original units.",
            unset="Automatic",
        ),
        Option("What the network sees of each value."),
    ] = None

    @classmethod
    def claims(cls, dataset: Dataset, raw: Table, options: DataOptions) -> Self | None:
        series, raw = cls.from_source(dataset), raw.with_index()
        if options.others(dataset.options):  # such as a window
            return series
        if len(raw.columns) == 1:
            return series if guessing.number_columns(raw) and len(raw) >= TINY else None
        if guessing.time_column(raw) is None or len(options.target) > 1:
            return None
        columns, ignored = series._guess(raw, options), _names(raw, options.ignore)
        if columns.time is None or columns.time == columns.target:
            return None
        like = guessing.looks_like_series(raw, series.name, columns, bool(options.target), ignored)
        return series.changed(columns=columns) if like else None

    def guessed(self, raw: Table) -> Self:
        raw = raw.with_index()
        if self.columns is not None:
            needed = {self.columns.time, self.columns.group_by, *self.columns.names} - {None}
            if needed <= {column.name for column in raw.columns}:
                return self
        return self.changed(columns=self._guess(raw, DataOptions()), inputs=None)

    def with_options(self, raw: Table, options: DataOptions) -> Self:
        raw = raw.with_index()
        dataset = self.with_field_options(options)
        if options.given("target", "ignore", "time"):
            dataset = dataset.changed(columns=dataset._guess(raw, options))
        dataset = dataset.guessed(raw)
        assert dataset.columns is not None
        columns = dataset.columns.changed(**options.given("missing"))
        if len(groups := options.get("group", {})) > 1:
            raise NnsimError("A series can keep one group. Give one COLUMN=VALUE.")
        for name, group in groups.items():
            name = find_column(raw, name).name
            others = [other for other in columns.others if other != name]
            columns = columns.changed(group_by=name, group=str(group), others=others)
        inputs = _names(raw, options.get("input", ())) or dataset.inputs
        return dataset.changed(columns=columns, inputs=inputs)

    def as_options(self) -> dict[str, Any]:
        if (columns := self.columns) is None:
            return super().as_options()
        return super().as_options() | {
            "target": [columns.target],
            "time": columns.time,
            "missing": list(columns.missing),
            "input": list(self.inputs or ()),
            "group": {columns.group_by: columns.group} if columns.group else None,
        }

    @property
    def chosen_targets(self) -> list[str]:
        return [self.columns.target] if self.columns else []

    @property
    def in_order(self) -> bool:
        return True

    def without_test(self, raw: Table, prepared: Prepared, side: int) -> tuple[Self, Table]:
        encoding = prepared.encoding
        assert isinstance(encoding, SeriesEncoding)
        series = encoding.series(raw)
        earlier = (series.points >= 0) & (series.points < encoding.learnt_points)
        return self, series.table.taking(np.flatnonzero(earlier))

    def _guess(self, table: Table, options: DataOptions) -> Columns:
        """What the options leave open stays as it was, if it was set."""
        if len(options.target) > 1:
            raise NnsimError("A series has one target. Its other inputs are forecast with it.")
        known = {column.name: column for column in table.columns}
        old, ignored = self.columns, _names(table, options.ignore)
        target = next(iter(_names(table, options.target)), None)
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
        return self._arranged(
            table, None if time and time.name in ignored else time, target, ignored
        )

    def choosing(self, **fields: object) -> Self:
        """With some fields of its `columns` replaced."""
        assert self.columns is not None
        return self.changed(columns=self.columns.changed(**fields))

    def rearranged(self, table: Table, time: Column | None, target: str | None) -> Self:
        return self.changed(columns=self._arranged(table, time, target))

    def _arranged(
        self, table: Table, time: Column | None, target: str | None, ignored: tuple[str, ...] = ()
    ) -> Columns:
        """Its columns with this time and target, keeping the user's other choices that apply."""
        new, old = guessing.guess(table, self.name, time, target, ignored), self.columns
        if old is None:
            return new
        kept = {
            "missing": old.missing,
            "group": old.group if old.group_by == new.group_by else None,
        }
        return new.changed(**kept, day_first=(old if old.time == new.time else new).day_first)

    def guesses(self, options: DataOptions) -> list[str]:
        assert self.columns is not None
        order = f'by "{self.columns.time}"' if self.columns.time else "in the order of its rows"
        sentences = [f"Read as a time series, {order}. For an ordinary table, give --as table."]
        if not options.target:
            sentences += [
                f'Guessed the target "{self.columns.target}". Choose another with --target.'
            ]
        return sentences

    def series(self, table: Table) -> Series:
        """With every column that may be an input, and the calendar of its training part."""
        table, columns = table.with_index(), self._in_use()
        series = gather(table, columns, table.column).in_time_order()
        training = series.times[: max(self.bounds(series.length)[0], 2)]
        return replace(series, calendar=Calendar.of(training, series.dated))

    def bounds(self, length: int) -> tuple[int, int]:
        """The points at which the validation and the test part begin."""
        if length < TINY:
            return length, length
        test = int(length * (1 - self.split.test) + 1e-9)
        return test - round(length * self.split.validation), test

    def prepare(self, raw: Table, on_progress: OnProgress = silent) -> Prepared:
        on_progress("Putting the rows in order", None)
        series = self.series(raw)
        bounds = self.bounds(series.length)
        on_progress("Choosing the window", None)
        series, encoding = self._fit(series, *bounds)
        parts = replace(encoding.parts(series, *bounds), tiny=series.length < TINY)
        if len(parts.training) < 2:
            raise self._too_short(series, encoding.reach)
        truths = (series.values[:, 0],)
        remarks = [_in_words(encoding)]
        if parts.tiny:
            remarks.append(f"With fewer than {TINY} values, none is kept for testing.")
        encoded = encoding.encode(series)
        return Prepared(self, series, parts, encoding, encoded, truths, tuple(remarks))

    def _fit(self, series: Series, end: int, test: int) -> tuple[Series, SeriesEncoding]:
        """Everything here is worked out from the points before `end`."""
        name, known = series.names[0], series.values[:end, 0]
        if len(known := known[~np.isnan(known)]) < 4:
            raise self._too_short(series, 2)
        if np.ptp(known) == 0:
            raise NnsimError(
                f'"{name}" never changes in the training part: there is nothing to learn.'
            )
        if np.nanmax(np.abs(series.values[:end])) > 1e100:
            raise NnsimError("The series has values past the limit of 1e100.")
        if self.values == "percent" and not known.all():
            line = series.table.line(int(series.first_rows[np.argmax(series.values[:, 0] == 0)]))
            raise NnsimError(
                f'"{name}" is zero on line {line:,}, and a change from zero has no percent. '
                "Use differences for the values."
            )
        training = series.filled[: series.steps[end - 1] + 1]
        training = training[np.isnan(training[:, 0]).sum() :]
        season = series.calendar.season or cycle(training[:, 0])
        settings = self.window, self.spacing, self.values, self.inputs is not None
        with threadpool_limits(1):  # on fits this small, more threads only wait for each other
            choice = choose(training, season, *settings)
        series = series.keeping(choice.columns)
        target = NumberTarget(
            name=name, offset=known.mean(), scale=known.std(), mean=float(known.mean())
        )
        return series, SeriesEncoding(
            targets=(target,),
            columns=self._in_use().changed(others=series.names[1:]),
            channels=tuple(
                map(Channel.fit, series.names, choice.values, training.T[choice.columns])
            ),
            window=choice.window,
            spacing=self.spacing,
            ahead=self.ahead,
            calendar=series.calendar,
            season=season if season and season < len(training) else None,
            learnt_until=series.times[test - 1],
            learnt_points=test,
            names=tuple(column.name for column in series.table.columns),
            reading=Reading(decimal=self.reading.decimal),
        )

    def _in_use(self) -> Columns:
        if self.columns is None:
            raise NnsimError("No column is the target. Choose the one to be predicted.")
        if self.columns.time == self.columns.target:
            raise NnsimError(f'"{self.columns.time}" cannot be both the time and the target.')
        others = self.columns.others if self.inputs is None else dict.fromkeys(self.inputs)
        return self.columns.changed(others=[name for name in others if name != self.columns.target])

    def _too_short(self, series: Series, reach: int) -> NnsimError:
        end = self.bounds(series.length)[0]
        has = f'The series has {counted(series.length, "value")} of "{series.names[0]}"'
        has += f", {end:,} of them for training" * (end < series.length)
        most = (end - self.ahead - 3) // self.spacing + 1
        if end < 4:
            return NnsimError(f"{has}, which is too few to learn from. Add more rows.")
        if reach + self.ahead < end:
            return NnsimError(
                f"{has}, with too many gaps between them. Fill some, or add more rows."
            )
        cure = f"Set the window to {most:,} or less" if most > 0 else "Predict fewer steps at once"
        return NnsimError(
            f"{has}. That is too short for its window: one example takes "
            f"{reach + self.ahead:,}. {cure}, or add more rows."
        )

    def stand_ins(self, prepared: Prepared) -> dict[str, str]:
        """By column in use: a value such as -999 that may mean "missing"."""
        series = prepared.raw
        assert isinstance(series, Series) and self.columns is not None
        found = {name: series.table.column(name).stand_in() for name in series.names}
        return {n: cell for n, cell in found.items() if cell and cell not in self.columns.missing}

    def warnings(self, prepared: Prepared) -> dict[str, str]:
        return {
            name: stand_in_warning(name, cell) for name, cell in self.stand_ins(prepared).items()
        }

    def describe(self, raw: Table) -> dict[str, Any]:
        columns = self._in_use()
        roles = dict.fromkeys(columns.others, "input") | {columns.target: "target"}
        reasons = dict.fromkeys([columns.time, *columns.parts.values()], "It orders the rows.")
        reasons[columns.group_by] = "It tells the rows of one time apart."
        if self.inputs is None:
            reasons |= dict.fromkeys(columns.others, "Used if its past helps.")
        return super().describe(raw) | {
            "time": columns.time,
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


def _names(table: Table, wanted: Any) -> tuple[str, ...]:
    return tuple(find_column(table, each).name for each in wanted)


def _in_words(encoding: SeriesEncoding) -> str:
    how = {"plain": "", "differences": " (as differences)", "percent": " (as percent change)"}
    seen = ", ".join(f'"{each.name}"{how[each.values]}' for each in encoding.channels)
    apart = f", {encoding.spacing:,} steps apart" * (encoding.spacing > 1)
    return f"The network sees the last {counted(encoding.window, 'value')} of {seen}{apart}."
