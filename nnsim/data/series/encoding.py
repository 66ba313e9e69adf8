"""From a series to windows, and from the network's outputs to the series' own units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.fingerprint import rounded_bits
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.channels import Channel, changes
from nnsim.data.series.examples import SeriesExamples
from nnsim.data.series.series import Columns, Series, gather
from nnsim.data.split import Parts
from nnsim.data.table import Column, Reading, Table
from nnsim.data.tables.source import new_rows
from nnsim.data.targets import Answer
from nnsim.data.writing import Sheet
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import MAIN_INPUT, Array, DataSpec, Examples, Rows, TensorSpec

MAX_WINDOW = 5000
Count = Annotated[int, Field(ge=1, le=MAX_WINDOW)]


class SeriesEncoding(Encoding):
    """The network sees (window, columns), and answers the next `ahead` steps of every column."""

    kind: Literal["series"] = "series"
    unscored = "they lack a target or enough rows before them, or repeat a time"
    continues = "series"

    columns: Columns
    channels: Annotated[tuple[Channel, ...], Field(min_length=1)]  # the target first
    window: Count
    spacing: Count
    ahead: Count
    calendar: Calendar
    season: Annotated[int, Field(ge=2)] | None
    learnt_until: float  # the last time before the test part
    learnt_points: int  # up to then
    names: tuple[str, ...]  # of all the training table's columns, to match a file with no header
    reading: Reading = Reading()
    fingerprinted = (
        "kind targets columns channels window spacing "
        "ahead calendar season learnt_until learnt_points names reading"
    )

    @property
    def specs(self) -> DataSpec:
        width = len(self.channels)
        return DataSpec(
            {MAIN_INPUT: TensorSpec((self.window, width))}, TensorSpec((self.ahead * width,))
        )

    @property
    def span(self) -> int:
        """The steps from a window's oldest value to its first target."""
        return (self.window - 1) * self.spacing + 1

    @property
    def reach(self) -> int:
        """The steps that must come before a prediction. A change takes one more."""
        return self.span + any(channel.values != "plain" for channel in self.channels)

    def read(self, data: object, on_progress: OnProgress = silent) -> Series:
        return self.series(new_rows(data, self.reading, self.names, on_progress))

    def series(self, table: Table) -> Series:
        """Columns are matched by name or, with no header, by position."""
        table, columns, calendar = table.with_index(), self.columns, self.calendar
        names: Sequence[str] = [column.name for column in table.columns]
        if not table.has_header and len(names) == len(self.names):
            names = self.names
        elif not table.has_header and len(names) == len(columns.names):  # bare values, in order
            names, calendar = [name for name in self.names if name in columns.names], Calendar()
            columns = columns.changed(time=None, group=None)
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
        return replace(series, calendar=calendar)

    def example_keys(self, raw: Series) -> list[Array]:
        return [rounded_bits(raw.times[raw.points])]

    def disclosures(self) -> list[str]:
        return [*super().disclosures(), "the scale of each column"]

    def labelled(self, data: object, answers: Any) -> Series:
        raise NnsimError("A series holds its own answers. Leave y out.")

    def encode(
        self, raw: Series, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        steps, count = self._steps(raw), len(raw.filled)
        # The spare steps give every example something to read, also one that gets no answer.
        values = np.zeros((count + self.span + self.ahead, len(self.channels)), np.float32)
        for channel, levels, out in zip(self.channels, raw.filled.T, values.T, strict=True):
            out[:count] = channel.encode(changes(levels, channel.values))
        ready, levels = self.ready(raw)[steps] & (raw.points >= 0), raw.filled[:, 0]
        firsts = np.maximum(steps - self.span, 0)
        examples = SeriesExamples(self.specs, values, self.spacing, firsts, steps, levels, ready)

        unfamiliar = np.full(len(raw), "", object)
        if self.channels[0].values == "percent":
            unfamiliar[levels[steps - 1] == 0] = "The value before it is zero: it has no percent."
        unfamiliar[_after_gap(raw)[steps]] = "The values just before it are missing."
        unfamiliar[~ready] = f"It has fewer than {self.reach:,} values before it."
        unfamiliar[raw.points < 0] = "This row is not part of the series."
        return Encoded(examples, unfamiliar)

    def decode(self, outputs: Array, examples: Examples, rows: Rows) -> tuple[Answer, ...]:
        assert isinstance(examples, SeriesExamples)
        steps, levels = examples.nexts[rows], examples.levels
        last = levels[steps - 1]
        values = np.where(
            examples.ready[rows], self.channels[0].decode(outputs[:, 0], last), np.nan
        )
        rivals = {"last value": last}
        if self.season:
            then = np.where(steps < self.season, np.nan, levels[np.maximum(steps - self.season, 0)])
            rivals["last season"] = np.where(np.isnan(then), last, then)
        return (Answer(self.targets[0], values, None, rivals=rivals),)

    def truths(self, raw: Series) -> tuple[Array, ...]:
        """Each time counts once, and only if it can be predicted."""
        counts = (raw.points >= 0) & (raw.first_rows[raw.points] == raw.rows)
        counts &= self.ready(raw)[self._steps(raw)]
        if not counts.any():
            raise self.too_short(raw)
        return (np.where(counts, raw.values[raw.points, 0], np.nan),)

    def sheet(
        self, raw: Series, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        return Sheet(raw.table, added, raw.rows if rows is None else raw.rows[rows])

    def ready(self, series: Series) -> Array:
        """For each step, and for the one after the last: whether a whole window comes before."""
        start = np.isnan(series.filled[:, 0]).sum()
        return np.asarray(np.arange(len(series.filled) + 1) >= start + self.reach)

    def too_short(self, series: Series) -> NnsimError:
        return NnsimError(
            f"The model needs {self.reach:,} values before each one that it predicts, and this "
            f"series has {series.length:,} in all. Add rows, or train with a shorter window."
        )

    def parts(self, series: Series, validation_from: int, test_from: int) -> Parts:
        """The points that can be predicted. None is learnt if its targets reach into a later part.

        The bounds are points, too.
        """
        steps, points = series.steps, np.arange(len(series.times))
        usable = self.ready(series)[steps] & ~np.isnan(series.values[:, 0])
        gaps = np.concatenate([[0], np.isnan(series.actual[:, 0]).cumsum()])
        whole = gaps[np.minimum(steps + self.ahead, len(gaps) - 1)] == gaps[steps]
        learnable = usable & whole & ~_after_gap(series)[steps]

        def between(start: int, stop: int) -> Rows:
            end = steps[stop - 1] + 1 if stop else 0
            return np.flatnonzero(learnable & (points >= start) & (steps + self.ahead <= end))

        return Parts(
            between(0, validation_from),
            between(validation_from, test_from),
            np.flatnonzero(usable & (points >= test_from)),
        )

    def _steps(self, raw: Series) -> Rows:
        """Each example's step."""
        return np.asarray(raw.steps[raw.points.clip(0)])


def _after_gap(series: Series) -> Array:
    """For each step: whether the two before it are both missing. One alone, a holiday, is usual."""
    missing = np.concatenate([[False, False], np.isnan(series.actual[:, 0])])
    return np.asarray(missing[:-2] & missing[1:-1])
