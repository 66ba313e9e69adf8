"""A program that prints one sheet of a workbook as JSON lines: what it is, then its rows.

A small workbook can describe a huge sheet, and the library ends the process where memory runs out.
So it has a process of its own, with a cap on memory. It imports no nnsim, to start at once.

Arguments: the file, the cap in bytes, and perhaps a sheet's name.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def _cap_memory(most: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower cap is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _fullest(book: CalamineWorkbook) -> CalamineSheet | None:
    """The visible sheet with the most cells filled."""
    best, most = None, 0.0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            top = sheet.to_python(nrows=100)
            filled = sum(cell != "" for row in top for cell in row) * sheet.height / (len(top) or 1)
            if filled > most:
                best, most = sheet, filled
    return best


def _spelt(value: object) -> str:
    """Errors such as #N/A, dates and times."""
    return value.value if isinstance(value, CellError) else str(value).removesuffix(" 00:00:00")


def _print_sheet(path: Path, wanted: str | None) -> None:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        names, sheet = book.sheet_names, None
        if wanted is None:
            sheet = _fullest(book)
        elif wanted in names:
            sheet = book.get_sheet_by_name(wanted, load_merged_cells=False)
    print(json.dumps({"sheets": names, "sheet": sheet and sheet.name}))
    encode = json.JSONEncoder(default=_spelt, separators=(",", ":")).encode
    if sheet is None or not sheet.height:
        return
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        if row.count("") < len(row):
            print(encode([line, row]))


if __name__ == "__main__":
    _cap_memory(int(sys.argv[2]))
    try:
        _print_sheet(Path(sys.argv[1]), sys.argv[3] if len(sys.argv) > 3 else None)
    except PasswordError:
        sys.exit("password")
    except CalamineError as error:
        sys.exit("memory" if "Cell limit" in str(error) else "damaged")
