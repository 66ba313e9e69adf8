"""CSV and its relatives."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnsim.data.cells import (
    MISSING,
    PLAIN,
    DecimalMark,
    is_code,
    is_missing,
    parse_number,
    settle_decimal,
)
from nnsim.data.column import shown
from nnsim.data.readers.grid import SAMPLE_ROWS, Grid, Layout, Row, assemble, cell_at, texts_of
from nnsim.data.readers.layout import find_layout
from nnsim.data.readers.records import CHARACTERS, Records
from nnsim.data.readers.separator import guess_separator
from nnsim.data.storage import Cells, Numbers, Texts
from nnsim.data.table import Reading, Separator, Table, check_size
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

_BLOCK_BYTES = 4_000_000


def read_delimited(
    text: str, reading: Reading, on_progress: OnProgress, names: Sequence[str]
) -> Table:
    separator = reading.separator or guess_separator(text, names)
    records = Records(text, separator, on_progress)
    check_size(0, int(records.widths.max(initial=0)))
    grid = Grid(records.row, records.lines)
    layout = find_layout(grid, reading.header_row, names)
    check_size(len(layout.body), layout.width)
    sample = grid.sample(layout.body)
    _refuse_ragged(records, layout, sample, on_progress)
    decimal, doubts = (reading.decimal, ()) if reading.decimal else _decimal(sample, separator)
    # A small file is read sooner than pandas is imported.
    if len(layout.body) <= SAMPLE_ROWS and len(records.data) < _BLOCK_BYTES:
        cells = texts_of(grid, layout, on_progress)
    else:
        cells = _read_in_bulk(records, layout, sample, decimal, on_progress)
    table = assemble(grid, layout, cells, decimal, names)
    return replace(table, understood=table.understood.changed(separator=separator), doubts=doubts)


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


def _decimal(sample: list[Row], separator: Separator) -> tuple[DecimalMark, tuple[str, ...]]:
    """The decimal mark, and a doubt if the numbers could be read with the other one."""
    cells = [cell for row in sample for cell in row]
    if settled := settle_decimal(cells):
        return settled, ()
    for cell in cells:
        point, comma = parse_number(cell, "point"), parse_number(cell, "comma")
        if point is None or comma is None or point == comma:
            continue
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        mark: DecimalMark = "comma" if separator == "semicolon" and "," in cell else "point"
        if separator == "semicolon" or "," in cell:
            read, other = (comma, point) if mark == "comma" else (point, comma)
            doubt = (
                f"{shown(cell)} was read as {read:.15g}. "
                f"If it means {other:.15g}, choose the other decimal mark."
            )
            return mark, (doubt,)
    return "point", ()


def _is_plain(cell: str, decimal: DecimalMark) -> bool:
    """Whether pandas reads a cell as the typing step would."""
    cell = cell.strip()
    long = len(cell) > 15 and cell.isdigit()
    return is_missing(cell) or bool(PLAIN[decimal].fullmatch(cell) and not (is_code(cell) or long))


def _read_in_bulk(
    records: Records, layout: Layout, sample: list[Row], decimal: DecimalMark, report: OnProgress
) -> list[Cells]:
    """Read with pandas. Columns of plain numbers never become Python strings."""
    import pandas as pd

    places = range(layout.width)
    plain = {i for i in places if all(_is_plain(cell_at(row, i), decimal) for row in sample)}
    while True:
        blocks = list(_parse_blocks(records, layout, plain, decimal, report))
        spoilt = {i for i in plain if not all(_are_finite(block[i]) for block in blocks)}
        if not spoilt:
            break
        # The sample missed a word among the numbers, so those columns are read again as text.
        plain -= spoilt

    def spelling(place: int, row: int) -> str:
        return cell_at(records.row(layout.body[row]), place)

    columns: list[Cells] = []
    for place in places:
        report("Reading", 0.9 + 0.1 * place / len(places))
        parts = [block.pop(place) for block in blocks]
        if place in plain:
            columns.append(Numbers(np.concatenate(parts, dtype=float), partial(spelling, place)))
        else:
            codes, distinct = pd.factorize(np.concatenate(parts))
            columns.append(Texts(codes, distinct.tolist()))
    return columns


def _are_finite(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iuf" and not np.isinf(values).any()


def _parse_blocks(
    records: Records, layout: Layout, plain: set[int], decimal: DecimalMark, report: OnProgress
) -> Iterator[dict[int, NDArray[Any]]]:
    import pandas as pd

    body = layout.body
    missing: dict[Any, list[str]] = {place: list(MISSING) for place in plain}
    # Each block costs pandas some time per column, so a wide table takes larger ones.
    step = max(len(body) * _BLOCK_BYTES // len(records.data), min(layout.width * 4, 4000), 1)
    for start in range(0, len(body), step):
        report("Reading", 0.2 + 0.7 * start / len(body))
        rows = body[start : start + step]
        width = max(layout.width, int(records.widths[rows.start : rows.stop].max()))
        frame = pd.read_csv(
            io.BytesIO(records.text_of(rows)),
            sep=r"\s+" if records.separator == "spaces" else CHARACTERS[records.separator],
            header=None,
            names=range(width),
            index_col=False,
            dtype={place: object for place in range(width) if place not in plain},
            na_values=missing,
            keep_default_na=False,
            decimal="," if decimal == "comma" and records.separator != "comma" else ".",
            quoting=csv.QUOTE_MINIMAL if records.quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
        yield {place: values.to_numpy() for place, (_, values) in enumerate(frame.items())}
