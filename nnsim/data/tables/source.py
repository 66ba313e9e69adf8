"""What every kind of dataset that is read from a table has in common."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, TextIO

from nnsim.data.dataset import Dataset
from nnsim.data.options import DataOptions, shared
from nnsim.data.readers import read_table, table_from_cells, table_from_memory
from nnsim.data.readers.memory import is_column
from nnsim.data.table import Reading, Table
from nnsim.data.tables.joining import joined_table
from nnsim.data.writing import write_understood
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings


def new_rows(
    data: object, reading: Reading, names: Sequence[str], on_progress: OnProgress
) -> Table:
    """What a model is asked about: a file, or objects in memory. `names` are those it expects."""
    if isinstance(data, str | PathLike):
        return read_table(Path(data), reading, on_progress, names=names)
    return data if isinstance(data, Table) else table_from_memory(data)


def is_one_row(data: object) -> bool:
    return isinstance(data, Mapping) and not any(map(is_column, data.values()))


class Typed(Settings):
    """Cells that are kept inside the project."""

    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class TableSource(Dataset):
    """A table from a file, typed in the app, or given in memory."""

    source_fields = (*Dataset.source_fields, "typed", "reading")

    options = shared("reading")

    typed: Typed | None = None
    reading: Reading = Reading()

    @classmethod
    def in_memory(cls, data: object, answers: object) -> tuple[Table, Sequence[str]]:
        if answers is not None:
            return joined_table(data, answers)
        return data if isinstance(data, Table) else table_from_memory(data), ()

    def with_reading(self, options: DataOptions) -> Self:
        return self.changed(reading=self.reading.changed(**options.reading))

    def as_options(self) -> dict[str, Any]:
        return super().as_options() | {"reading": self.reading.model_dump(exclude_none=True)}

    def read(self, on_progress: OnProgress = silent) -> Table:
        if self.typed is not None:
            return table_from_cells(self.typed.names, self.typed.rows)
        if self.path is None:
            raise NnsimError(
                "This model was trained from Python, and its data is not kept with it."
            )
        return read_table(self.path, self.reading, on_progress)

    def reads_like(self, other: Dataset) -> bool:
        if not isinstance(other, TableSource):
            return False
        return (self.path, self.reading, self.typed) == (other.path, other.reading, other.typed)

    def describe(self, raw: Table) -> dict[str, Any]:
        reading = raw.understood.model_dump(exclude_none=True)
        return super().describe(raw) | {"reading": reading, "sheets": list(raw.sheets)}

    def write_clean(self, raw: Table, file: TextIO) -> None:
        write_understood(raw, file)
