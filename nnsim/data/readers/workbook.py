"""Workbooks: xlsx, xls and ods."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nnsim.data.column import shown
from nnsim.data.readers.grid import Grid, assemble, texts_of
from nnsim.data.readers.layout import find_layout
from nnsim.data.readers.memory import spell
from nnsim.data.table import Reading, Table, check_size
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_UNPACKED_BYTES = 1_000_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(
    data: bytes, reading: Reading, on_progress: OnProgress, names: Sequence[str]
) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        _check_unpacked_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheets = tuple(book.sheet_names)
            sheet = _choose_sheet(book, reading.sheet, on_progress)
    except PasswordError:
        raise NnsimError("It is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise NnsimError(
                "A sheet spans more than 100 million cells. Delete any far from the table."
            ) from None
        raise NnsimError(
            "It is an archive or a document that is not a workbook, or it is damaged."
        ) from None
    decimal = reading.decimal or "point"
    grid = _grid(sheet, "," if decimal == "comma" else ".", on_progress)
    layout = find_layout(grid, reading.header_row, names)
    table = assemble(grid, layout, texts_of(grid, layout, on_progress), decimal, names)
    return replace(table, sheets=sheets, understood=table.understood.changed(sheet=sheet.name))


def _check_unpacked_size(data: bytes) -> None:
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES / 1e9
                raise NnsimError(f"Unpacked, it is larger than the limit of {limit:g} GB.")


def _choose_sheet(
    book: "CalamineWorkbook", wanted: str | None, on_progress: OnProgress
) -> "CalamineSheet":
    """The sheet asked for, or else the visible one with the most cells filled."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if wanted is not None:
        if wanted not in book.sheet_names:
            choices = ", ".join(map(shown, book.sheet_names))
            raise NnsimError(f"It has no sheet {shown(wanted)}. Its sheets are {choices}.")
        return book.get_sheet_by_name(wanted, load_merged_cells=False)
    best, most = None, 0.0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            on_progress("Reading", None)
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            top = sheet.to_python(nrows=100)
            filled = sum(cell != "" for row in top for cell in row) * sheet.height / (len(top) or 1)
            if filled > most:
                best, most = sheet, filled
    if best is None:
        raise NnsimError("It is empty.")
    return best


def _grid(sheet: "CalamineSheet", mark: str, on_progress: OnProgress) -> Grid:
    check_size(sheet.height, sheet.width)
    rows, lines = [], []
    for line, values in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
        if line % 2000 == 0:
            on_progress("Reading", line / (sheet.total_height + 1))
        if values.count("") == len(values):
            continue
        row = [_cell(value, mark) for value in values]
        if any(map(str.strip, row)):
            rows.append(row)
            lines.append(line)
    return Grid(rows.__getitem__, lines)


def _cell(value: object, mark: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return spell(value).replace(".", mark) if isinstance(value, float) else spell(value)
