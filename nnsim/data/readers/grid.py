"""Rows of cells, from text or from a sheet, and their way into a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nnsim.data.columns.cell_storage import Cells, Texts
from nnsim.data.columns.cells import DecimalMark, parse_number, settle_decimal
from nnsim.data.columns.column import Lines, shown
from nnsim.data.table import Column, Doubt, Reading, Separator, Table, unique_names
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

Row = list[str]

SAMPLE_ROWS = 1000


@dataclass
class Grid:
    """The rows that are not empty, and the line on which each starts."""

    row: Callable[[int], Row]
    lines: Lines

    def __len__(self) -> int:
        return len(self.lines)

    def follows_gap(self, index: int) -> bool:
        return index > 0 and bool(self.lines[index] - self.lines[index - 1] > 1)

    def sample(self, body: range) -> list[Row]:
        """Rows from all over the body, fewer where they are long."""
        wanted = max(20, min(SAMPLE_ROWS, 20 * SAMPLE_ROWS // len(self.row(body[0]))))
        return [self.row(index) for index in body[:: (len(body) - 1) // wanted + 1]]


@dataclass
class Layout:
    """Where in a grid the table is. `header` and `body` are places in the grid."""

    header: int | None
    body: range
    width: int
    skipped: tuple[str, ...]
    doubts: tuple[str, ...]


def cell_at(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def texts_of(grid: Grid, layout: Layout, on_progress: OnProgress) -> list[Cells]:
    rows = [grid.row(index) for index in layout.body]
    columns: list[Cells] = []
    for place in range(layout.width):
        on_progress("Reading", place / layout.width)
        columns.append(Texts.of(cell_at(row, place) for row in rows))
    return columns


def decimal_of(
    sample: list[Row], separator: Separator | None
) -> tuple[DecimalMark, tuple[str, ...]]:
    """The decimal mark, and a doubt if the numbers could be read with the other one."""
    cells = [cell for row in sample for cell in row if "," in cell or "." in cell]
    if settled := settle_decimal(cells):
        return settled, ()
    for cell in cells:
        point, comma = parse_number(cell, "point"), parse_number(cell, "comma")
        if point is None or comma is None or point == comma:
            continue
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        mark: DecimalMark = "comma" if separator == "semicolon" and "," in cell else "point"
        if separator in ("semicolon", None) or "," in cell:
            read, other = (comma, point) if mark == "comma" else (point, comma)
            doubt = Doubt(
                f"{shown(cell)} was read as {read:.15g}. "
                f"If it means {other:.15g}, choose the other decimal mark."
            )
            instead = "point" if mark == "comma" else "comma"
            return mark, (doubt.offering(f"Read it as {other:.15g}", decimal=instead),)
    return "point", ()


def assemble(
    grid: Grid, layout: Layout, cells: list[Cells], decimal: DecimalMark, expected: Sequence[str]
) -> Table:
    """The table, without the columns that have neither a name nor a value."""
    header = [] if layout.header is None else grid.row(layout.header)
    kept = [i for i, c in enumerate(cells) if cell_at(header, i).strip() or not c.is_empty()]
    if expected and not header and (len(kept) < len(expected) or len(layout.body) < 10):
        # Only its place says which column is which, so one without values must hold its place.
        kept = list(range(min(len(cells), max(len(expected), max(kept, default=0) + 1))))
    if not kept:
        raise NnsimError("It is empty.")
    lines = grid.lines[layout.body.start : layout.body.stop]
    names = unique_names(cell_at(header, i) for i in kept)
    columns = (Column(name, cells[i], lines, decimal) for name, i in zip(names, kept, strict=True))
    header_row = 0 if layout.header is None else int(grid.lines[layout.header])
    understood = Reading(header_row=header_row, decimal=decimal)
    return Table(
        tuple(columns),
        lines,
        bool(header),
        understood,
        skipped=layout.skipped,
        doubts=layout.doubts,
    )
