"""What the user can set about a series: its columns, window, horizon and values."""

from functools import partial
from typing import Annotated

from nnsim.data.options import Option
from nnsim.data.series.channels import Values
from nnsim.data.series.columns import Columns
from nnsim.data.series.origins import SPLIT, TINY
from nnsim.data.series.windowing import MAX_WINDOW, Cycle
from nnsim.data.split import Split
from nnsim.data.tables.source import TableSource
from nnsim.errors import NnsimError
from nnsim.settings import setting

_count = partial(setting, ge=1, le=MAX_WINDOW)


class SeriesSettings(TableSource):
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
        int | None,
        _count(
            "Horizon",
            "How many steps the network predicts at once. A longer forecast feeds them back.",
            unset="Automatic",
        ),
        Option(),
    ] = None
    values: Annotated[
        Values | None,
        setting(
            "Values",
            "A network cannot follow a trend past the values that it has seen, but it can follow "
            "differences or percent change. Relative values put each window on its own scale, so "
            "that one network suits large and small series. Answers are in the original units.",
            unset="Automatic",
        ),
        Option("What the network sees of each value."),
    ] = None
    cycles: tuple[Cycle, ...] | None = None  # of the calendar; None takes those that help
    stepwise: bool = True  # keeps the examples of release 0.1.0, in the projects that it saved

    @property
    def is_stepwise(self) -> bool:
        """Until something is chosen that release 0.1.0 did not have."""
        if (columns := self.columns) is None or self.ahead is None or self.values == "relative":
            return False
        timing = columns.absent == "zero" or columns.hours == "all" or self.cycles
        return self.stepwise and not (timing or columns.keys or columns.known_ahead)

    def bounds(self, length: int) -> tuple[int, int]:
        """The points at which the validation and the test part begin, if it is stepwise."""
        if length < TINY:
            return length, length
        test = int(length * (1 - self.split.test) + 1e-9)
        return test - round(length * self.split.validation), test

    def columns_in_use(self) -> Columns:
        if self.columns is None:
            raise NnsimError("No column is the target. Choose the one to be predicted.")
        if self.columns.time == self.columns.target:
            raise NnsimError(f'"{self.columns.time}" cannot be both the time and the target.')
        others = self.columns.others if self.inputs is None else dict.fromkeys(self.inputs)
        taken = {self.columns.target, *self.columns.planned, *self.columns.keys}
        return self.columns.changed(others=[name for name in others if name not in taken])
