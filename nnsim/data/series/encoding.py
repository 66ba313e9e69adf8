"""From a table's rows to the series that they make, and to an answer for each row."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.fingerprint import rounded_bits
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.columns import Columns
from nnsim.data.series.examples import SeriesExamples
from nnsim.data.series.gathering import gather
from nnsim.data.series.origins import after_gap
from nnsim.data.series.series import Series
from nnsim.data.series.windowing import Windowing
from nnsim.data.table import Column, Reading, Table
from nnsim.data.tables.source import new_rows
from nnsim.data.tables.summary import counted
from nnsim.data.targets import Answer
from nnsim.data.writing import Sheet
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Examples, Rows

_FEW = 4  # values before a row; with fewer, a window says little


class SeriesEncoding(Windowing, Encoding):
    kind: Literal["series"] = "series"
    unscored = "they lack a target or enough rows before them, or repeat a time"
    continues = "series"

    columns: Columns
    calendar: Calendar
    learnt_until: float  # the last time before the test part
    learnt_points: int  # up to then
    names: tuple[str, ...]  # of all the training table's columns, to match a file with no header
    reading: Reading = Reading()
    fingerprinted = (
        "kind targets columns channels window spacing "
        "ahead calendar season learnt_until learnt_points names reading"
    )

    @property
    def judges_strangeness(self) -> bool:  # type: ignore[override]
        """Among many series, an odd one is to be expected."""
        return not self.relative

    @property
    def needs(self) -> int:
        """Among many series, a short one's window is padded."""
        return 1 if self.columns.keys else super().needs

    def read(self, data: object, on_progress: OnProgress = silent) -> Series:
        return self.series(new_rows(data, self.reading, self.names, on_progress))

    def series(self, table: Table) -> Series:
        """Columns are matched by name or, with no header, by position."""
        table, columns, calendar = table.with_index(), self.columns, self.calendar
        names: Sequence[str] = [column.name for column in table.columns]
        if not table.has_header and len(names) == len(self.names):
            names = self.names
        elif not table.has_header and len(names) == len(columns.names):  # bare values, in order
            if self.cycles:
                raise NnsimError(
                    f'The model has learnt the calendar, so it needs the column "{columns.time}". '
                    "For values alone, train with --calendar none."
                )
            names, calendar = [name for name in self.names if name in columns.names], Calendar()
            columns = columns.changed(time=None, parts={}, group=None, keys=())
        by_name = dict(zip(names, table.columns, strict=True))
        by_name = {name.casefold(): column for name, column in by_name.items()} | by_name

        def find(name: str) -> Column:
            if (column := by_name.get(name, by_name.get(name.casefold()))) is None:
                raise NnsimError(f'The model needs the column "{name}", which is not there.')
            return column

        series = gather(table, columns, find)
        if len(series.times) > 1 and series.dated != calendar.dated:
            held = "dates" if calendar.dated else "numbers"
            raise NnsimError(f'The model expects {held} in the column "{columns.time}".')
        series = series.on(calendar)
        if not self.stepwise:
            series.check_step()
        return carried_in(series)

    def example_keys(self, raw: Series) -> list[Array]:
        times = rounded_bits(raw.times[raw.points])
        if not self.columns.keys:
            return [times]
        labels = np.array([zlib.crc32(repr(each).encode()) for each in raw.keys], np.uint64)
        return [times, labels[raw.owners[raw.points]]]

    def disclosures(self) -> list[str]:
        return [*super().disclosures(), "the scale of each column"]

    def labelled(self, data: object, answers: Any) -> Series:
        raise NnsimError("A series holds its own answers. Leave y out.")

    def encode(
        self,
        raw: Series,
        truths: Sequence[Array] = (),
        on_progress: OnProgress = silent,
        cuts: Sequence[int] = (),
    ) -> Encoded:
        """A row is predicted one step ahead or, after its series' last value, from that value."""
        panel, (series, steps, earlier) = raw.panel, _places(raw)
        ready = earlier >= self.needs
        leads = (steps - panel.ends[series]).clip(0, 0 if self.stepwise else self.ahead - 1)
        ready &= earlier - leads >= self.needs
        origins = steps - leads
        windows = self.windows(panel, series, origins, cuts)
        last, season = windows.lasts[:, 0], self.season or 1
        then = np.where(earlier < season, last, panel.filled[(steps - season).clip(0), 0])
        examples = SeriesExamples(
            **vars(windows), leads=np.where(ready, leads, -1), season_before=then
        )

        unfamiliar = np.full(len(raw), "", object)
        if self.channels[0].values == "percent":
            unfamiliar[last == 0] = "The value before it is zero: it has no percent."
        if self.channels[0].shift is not None:
            unfamiliar[last < 0] = "The value before it is negative, unlike any in training."
        unfamiliar[after_gap(panel)[origins]] = "The values just before it are missing."
        if self.needs < self.reach:
            unfamiliar[earlier - leads < _FEW] = f"Its series has fewer than {_FEW} earlier values."
        few = f"fewer than {self.needs:,} values" if self.needs > 1 else "no value"
        unfamiliar[~ready] = f"It has {few} before it."
        unfamiliar[raw.points < 0] = "This row is not part of the series."
        return Encoded(examples, unfamiliar)

    def decode(self, outputs: Array, examples: Examples, rows: Rows) -> tuple[Answer, ...]:
        assert isinstance(examples, SeriesExamples)
        leads = examples.leads[rows]
        own = outputs.reshape(len(rows), self.ahead, self.predicted)[np.arange(len(rows)), leads]
        values = self.values(own, examples, rows)[:, 0, 0]
        values[leads < 0] = np.nan
        rivals = {"last value": examples.lasts[rows, 0]}
        if self.season:
            rivals["last season"] = examples.season_before[rows]
        return (Answer(self.targets[0], values, None, rivals=rivals),)

    def truths(self, raw: Series) -> tuple[Array, ...]:
        """Each time of a series counts once, and only if it can be predicted."""
        counts = (raw.first_rows[raw.points] == raw.rows) & (_places(raw)[2] >= self.needs)
        if not counts.any():
            raise self.too_short(raw)
        return (np.where(counts, raw.values[raw.points, 0], np.nan),)

    def sheet(
        self, raw: Series, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        return Sheet(raw.table, added, raw.rows if rows is None else raw.rows[rows])

    def too_short(self, series: Series) -> NnsimError:
        which = "the longest" if len(series.panel) > 1 else "this"
        has = int(series.panel.lengths.max()) if len(series.panel) > 1 else series.length
        cure = "Add rows" + ", or train with a shorter window" * (self.needs > 1)
        return NnsimError(
            f"The model needs {counted(self.needs, 'value')} before each one that it predicts, "
            f"and {which} series has {has:,} in all. {cure}."
        )


def carried_in(series: Series) -> Series:
    """Where one series' target starts late, a gap in another column is filled from before that."""
    first = int(np.argmax(series.steps >= 0))
    if not first or len(series.keys) > 1:
        return series
    values = series.values.copy()
    for column in values[: first + 1, 1:].T:
        column[first] = np.append(np.nan, column[~np.isnan(column)])[-1]
    return replace(series, values=values)


def _places(raw: Series) -> tuple[Rows, Rows, Rows]:
    """Each example's series, its step, and how many steps of its series come before it."""
    panel, steps = raw.panel, np.where(raw.points < 0, -1, raw.steps[raw.points])
    if not len(panel.values):
        raise NnsimError(f'The data has no values of "{raw.names[0]}".')
    series = panel.owners[steps.clip(0)]
    earlier = np.where(panel.lengths[series] > 0, steps - panel.starts[series], -1)
    return series, steps.clip(0), earlier
