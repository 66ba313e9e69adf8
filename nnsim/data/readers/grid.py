"""Rows of cells, from text or from a sheet, and their way into a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nnsim.data.cells import DecimalMark
from nnsim.data.column import Lines
from nnsim.data.storage import Cells, Texts
from nnsim.data.table import Column, Reading, Table, unique_names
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


def cell_at(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def texts_of(grid: Grid, layout: Layout, on_progress: OnProgress) -> list[Cells]:
    rows = [grid.row(index) for index in layout.body]
    columns: list[Cells] = []
    for place in range(layout.width):
        on_progress("Reading", place / layout.width)
        columns.append(Texts.of(cell_at(row, place) for row in rows))
    return columns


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
    return Table(tuple(columns), lines, bool(header), understood, skipped=layout.skipped)
