"""CSV and its relatives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.data.readers.bulk import BLOCK_BYTES, read_in_bulk
from nnsim.data.readers.grid import SAMPLE_ROWS, Grid, Layout, Row, assemble, decimal_of, texts_of
from nnsim.data.readers.layout import find_layout
from nnsim.data.readers.records import Records
from nnsim.data.readers.separator import guess_separator
from nnsim.data.table import Reading, Table, check_size
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress


def read_delimited(
    text: bytes, reading: Reading, on_progress: OnProgress, names: Sequence[str]
) -> Table:
    separator = reading.separator or guess_separator(text, names)
    if separator == "spaces":
        # NumPy and gnuplot write the header as a comment.
        text = text.removeprefix(b"# ")
    records = Records(text, separator, on_progress)
    grid = Grid(records.row, records.lines)
    layout = find_layout(grid, reading, names)
    check_size(len(layout.body), layout.width)
    sample = grid.sample(layout.body)
    _refuse_ragged(records, layout, sample, on_progress)
    decimal, doubts = (reading.decimal, ()) if reading.decimal else decimal_of(sample, separator)
    # A small file is read sooner than pandas is imported.
    if len(layout.body) <= SAMPLE_ROWS and len(records.data) < BLOCK_BYTES:
        cells = texts_of(grid, layout, on_progress)
    else:
        cells = read_in_bulk(records, layout, sample, decimal, on_progress)
    table = assemble(grid, layout, cells, decimal, names)
    understood = table.understood.changed(separator=separator)
    sheet_rows = records.numbers[layout.body.start : layout.body.stop]
    return replace(
        table, understood=understood, doubts=(*table.doubts, *doubts), sheet_rows=sheet_rows
    )


def _used(row: Row) -> int:
    """A row's length without the empty cells at its end."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


def _refuse_ragged(
    records: Records, layout: Layout, sample: list[Row], on_progress: OnProgress
) -> None:
    """Rows may differ in trailing separators. Any other difference could shift a column."""
    if layout.header is None:
        needed = max((_used(row) for row in sample if len(row) == layout.width), default=0)
        against = f"other rows have {layout.width}"
    else:
        needed = _used(records.row(layout.header))
        against = f"the header on line {records.lines[layout.header]} has {needed} names"
    body = layout.body
    odd = body.start + np.flatnonzero(records.widths[body.start : body.stop] != layout.width)
    for done, index in enumerate(odd.tolist()):
        if done % 10_000 == 0:
            on_progress("Checking the rows", done / len(odd))
        row = records.row(index)
        if len(row) < needed or _used(row) > needed:
            fields = "1 field" if len(row) == 1 else f"{len(row)} fields"
            raise NnsimError(
                f"Line {records.lines[index]} has {fields}, but {against}. "
                "Correct the file, or choose another separator or header row."
            )
