"""Tables with answers beside them, as CSV or xlsx that is safe to open in a spreadsheet."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import TextIOWrapper
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO, TextIO

from nnsim.data.columns.cell_storage import Texts
from nnsim.data.columns.cells import NumberCells, is_number, spell_number
from nnsim.data.columns.dates import spell_date
from nnsim.data.readers.records import CHARACTERS
from nnsim.data.table import Column, Table, unique_names
from nnsim.data.xlsx import write_xlsx
from nnsim.errors import NnsimError
from nnsim.files import replacing
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Rows

_UNWRITTEN = (".xls", ".xlsm", ".xlsb", ".ods", ".nnsim", ".onnx")
# Signs alone, such as "+" or "+/-", have nothing to work on. "@" starts only a call: @SUM(A1).
_FORMULA = re.compile(r"""\s*(?:[-=+].*[\w"']|@.*[(|])""", re.DOTALL)
# A number, a space and more, as in "-5 °C" or "+44 20 7946", lacks the operator of a formula.
_QUANTITY = re.compile(r"[-+]\d[\d.,]*(?: +°?\w+)+")
_REPORT_EVERY = 20_000  # cells


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table's cells as they were, with added columns after them.

    `rows` picks and orders the table's rows; each added column has one cell per row written.
    """

    table: Table
    added: Mapping[str, Sequence[str]] = field(default_factory=dict)
    rows: Rows | None = None

    def write(self, file: TextIO) -> None:
        """For other programs: with commas and plain line ends, however the table came in."""
        self._write_csv(file, ",", "\n", ".", silent)

    def save(self, path: Path, on_progress: OnProgress = silent) -> str:
        """As xlsx if it is so named, or else as CSV like the table's own file.

        Returns a sentence if the file had to differ from that.
        """
        refuse_other_formats(path)
        with replacing(path) as file:
            if path.suffix.lower() != ".xlsx":
                return self._save_csv(file, on_progress)
            write_xlsx(file, self._names, self.table, self.added, self._order(on_progress))
            return ""

    @property
    def _names(self) -> list[str]:
        own = unique_names((column.name for column in self.table.columns), taken=self.added)
        return [*own, *self.added]

    def _order(self, on_progress: OnProgress) -> Iterator[int]:
        rows = range(len(self.table)) if self.rows is None else self.rows.tolist()
        step = _REPORT_EVERY // len(self.table.columns) + 1
        for done, row in enumerate(rows):
            if done % step == 0:
                on_progress("Saving", done / len(rows))
            yield row

    def _save_csv(self, file: BinaryIO, on_progress: OnProgress) -> str:
        understood = self.table.understood
        mark = "," if understood.decimal == "comma" else "."
        # Runs of spaces cannot hold an empty cell, and one column shows no separator.
        marked = understood.separator not in (None, "spaces", "none")
        separator = understood.separator if marked else "semicolon" if mark == "," else "comma"
        assert separator is not None

        def write_as(encoding: str) -> None:
            file.seek(0)
            file.truncate()
            text = TextIOWrapper(file, encoding, newline="")
            try:
                self._write_csv(text, CHARACTERS[separator], self.table.newline, mark, on_progress)
            finally:
                text.detach()

        # Spreadsheets know UTF-8 only by its byte order mark, which plain ASCII can do without.
        own = understood.encoding or ("ascii" if self.table.sheets else "utf-8")
        try:
            write_as(own)
        except UnicodeEncodeError as error:
            write_as("utf-8-sig")
            if understood.encoding:
                return f'It is in UTF-8, because {own} has no "{error.object[error.start]}".'
        return ""

    def _write_csv(
        self, file: TextIO, separator: str, newline: str, mark: str, on_progress: OnProgress
    ) -> None:
        sources = [column.cell for column in self.table.columns]
        added = [
            [cell.replace(".", mark) for cell in cells] if isinstance(cells, NumberCells) else cells
            for cells in self.added.values()
        ]
        # csv quotes only the line breaks that it ends rows with, so it keeps its own "\r\n".
        ending = SimpleNamespace(write=lambda line: file.write(line[:-2] + newline))
        writer = csv.writer(ending, delimiter=separator)
        writer.writerow(map(harmless, self._names))
        for row, *cells in zip(self._order(on_progress), *added, strict=True):
            writer.writerow(map(harmless, [source(row) for source in sources] + cells))


def refuse_other_formats(path: Path) -> None:
    """Text under such a name would not open, and might take the place of a model."""
    if (suffix := path.suffix.lower()) in _UNWRITTEN:
        raise NnsimError(f"Answers cannot be saved as {suffix}. Name it .xlsx or .csv.")


def listed(columns: Mapping[str, Sequence[str]]) -> Table:
    """Names or words as a table, which stay text whatever they look like."""
    lines = range(1, len(next(iter(columns.values()))) + 1)
    made = (Column(name, Texts.of(own), lines, declared="text") for name, own in columns.items())
    return Table(tuple(made), lines)


def write_understood(table: Table, file: TextIO) -> None:
    """As CSV with plain numbers, ISO dates, one spelling per label and nothing for no value.

    A column with a problem is written as it was.
    """
    cells = {c.name: list(map(_understood(c), range(len(table)))) for c in table.columns}
    Sheet(listed(cells)).write(file)


def harmless(cell: str) -> str:
    """The cell, with an apostrophe first if a spreadsheet would run it as a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _is_quantity(cell) else cell


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or _QUANTITY.fullmatch(cell.strip()) is not None


def _understood(column: Column) -> Callable[[int], str]:
    if column.unit:
        with suppress(NnsimError):  # as for units that cannot be converted
            amounts = column.amounts(column.unit)
            return lambda row: spell_number(amounts[row])
    if column.problem or column.unit:
        return column.cell
    if column.type == "number":
        numbers = column.numbers()
        return lambda row: spell_number(numbers[row])
    if column.type == "date":
        days = column.days(first_year=column.first_year, local=True)
        return lambda row: "" if math.isnan(days[row]) else spell_date(days[row])
    codes, labels = column.categories()
    return lambda row: labels[codes[row]] if codes[row] >= 0 else ""
