"""Tables that are typed or pasted in, and their edits. Each edit leaves the guessing to be done."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence
from itertools import count, islice

from nnsim.data.columns.cells import parse_number, spell_number
from nnsim.data.readers import table_from_text
from nnsim.data.table import Column, Table
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.source import Typed
from nnsim.errors import NnsimError

MAX_TYPED_CELLS = 200_000  # each edit reads them all again, and each undo step holds them

Block = Sequence[Sequence[str]]


def typed_dataset(text: str | None) -> TableDataset:
    """The table in `text`, or an empty one with two inputs and a target, with its guesses made."""
    dataset = TableDataset(name="Typed table", typed=Typed(names=("x1", "x2", "y"), rows=()))
    if text is not None:
        dataset = _holding(dataset, table_from_text(text))
    return dataset.guessed(dataset.read())


def cells_of(dataset: TableDataset) -> Typed:
    assert dataset.typed is not None
    return dataset.typed


def with_block(dataset: TableDataset, top: int, left: int, block: Block) -> TableDataset:
    """Write cells from a corner on. The table grows to hold them."""
    typed = cells_of(dataset)
    extra = max(0, left + max(map(len, block), default=0) - len(typed.names))
    names = [*typed.names, *_free_names(typed.names, extra)]
    _check_size(max(len(typed.rows), top + len(block)), len(names))
    rows = [[*row, *[""] * extra] for row in typed.rows]
    rows += [[""] * len(names) for _ in range(top + len(block) - len(rows))]
    for row, cells in zip(rows[top:], block, strict=False):
        row[left : left + len(cells)] = [cell.strip() for cell in cells]
    while len(rows) > len(typed.rows) and not any(rows[-1]):
        rows.pop()
    return _with_cells(dataset, names, rows)


def with_pasted(dataset: TableDataset, top: int, left: int, text: str) -> TableDataset:
    """Paste at a cell. Into an empty table, a row of names is pasted as its header."""
    typed, text = cells_of(dataset), text.rstrip("\r\n")
    several_lines = "\n" in text or "\r" in text
    if several_lines and not typed.rows and (table := table_from_text(text)).has_header:
        return _holding(dataset, table)
    block: Block = [[text]]
    if several_lines or "\t" in text:
        block = _block(text)
    if not top and not left and [cell.strip() for cell in block[0]] == list(typed.names):
        block = block[1:]
    return with_block(dataset, top, left, block)


def _block(text: str) -> Block:
    """Spreadsheets copy with tabs. Lines from a CSV file are split as the file would be."""
    if "\t" not in text:
        table = table_from_text(text)
        if len(table.columns) > 1:
            header = [[column.name for column in table.columns]] if table.has_header else []
            return [*header, *_rows(table)]
    try:
        return [row or [""] for row in csv.reader(io.StringIO(text, newline=""), csv.excel_tab)]
    except csv.Error as error:
        raise NnsimError(f"The clipboard does not hold a table ({error}).") from None


def as_clipboard_text(block: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(block)
    return text.getvalue().removesuffix("\n")


def with_new_row(dataset: TableDataset, before: int) -> TableDataset:
    typed = cells_of(dataset)
    rows = [*typed.rows[:before], ("",) * len(typed.names), *typed.rows[before:]]
    return _with_cells(dataset, typed.names, rows)


def without_rows(dataset: TableDataset, gone: Collection[int]) -> TableDataset:
    typed = cells_of(dataset)
    return _with_cells(dataset, typed.names, [r for i, r in enumerate(typed.rows) if i not in gone])


def place_for_new_column(dataset: TableDataset) -> int:
    """Ahead of the targets that end the table."""
    others = [i for i, column in enumerate(dataset.columns, 1) if column.role != "target"]
    return max(others, default=0)


def with_new_column(dataset: TableDataset, before: int) -> TableDataset:
    typed = cells_of(dataset)
    names = [*typed.names[:before], *_free_names(typed.names, 1), *typed.names[before:]]
    return _with_cells(dataset, names, [(*r[:before], "", *r[before:]) for r in typed.rows])


def without_columns(dataset: TableDataset, gone: Collection[int]) -> TableDataset:
    typed = cells_of(dataset)
    kept = [i for i in range(len(typed.names)) if i not in gone]
    if not kept:
        raise NnsimError("A table needs at least one column.")
    rows = [[row[i] for i in kept] for row in typed.rows]
    return _with_cells(dataset, [typed.names[i] for i in kept], rows)


def renamed(dataset: TableDataset, old: str, new: str) -> TableDataset:
    """The column keeps its settings."""
    typed, new = cells_of(dataset), " ".join(new.split())
    if not new:
        raise NnsimError("A column needs a name.")
    if new != old and new in typed.names:
        raise NnsimError(f'There is already a column "{new}".')
    columns = [c.changed(name=new) if c.name == old else c for c in dataset.columns]
    names = [new if name == old else name for name in typed.names]
    return _with_cells(dataset.changed(columns=columns), names, typed.rows)


def _with_cells(dataset: TableDataset, names: Sequence[str], rows: Block) -> TableDataset:
    return dataset.changed(typed=Typed.checked(names=names, rows=rows))


def _holding(dataset: TableDataset, table: Table) -> TableDataset:
    _check_size(len(table), len(table.columns))
    return dataset.changed(columns=(), typed=typed_cells(table))


def typed_cells(table: Table) -> Typed:
    return Typed.checked(names=[column.name for column in table.columns], rows=_rows(table))


def _rows(table: Table) -> Block:
    comma = table.understood.decimal == "comma"
    return list(zip(*(_cells(column, comma) for column in table.columns), strict=True))


def _cells(column: Column, comma: bool) -> list[str]:
    """A typed table has no setting for the decimal mark, so 1,250 must not stay in doubt."""
    cells = [column.cell(row).strip() for row in range(len(column))]
    if comma and column.type == "number" and any("," in cell for cell in cells):
        values = [parse_number(cell, "comma") for cell in cells]
        return [c if v is None else spell_number(v) for c, v in zip(cells, values, strict=True)]
    return cells


def _free_names(taken: Collection[str], how_many: int) -> list[str]:
    return list(islice((name for i in count(1) if (name := f"x{i}") not in taken), how_many))


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_TYPED_CELLS:
        raise NnsimError(
            f"A typed table holds at most {MAX_TYPED_CELLS:,} cells. "
            "Save this one as a file and open that."
        )
