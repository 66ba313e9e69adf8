"""Workbooks: xlsx, xls and ods."""

import json
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nnsim.data.columns.cells import spell_number
from nnsim.data.columns.column import shown
from nnsim.data.folders import open_zip
from nnsim.data.readers.grid import Grid, assemble, decimal_of, texts_of
from nnsim.data.readers.layout import find_layout
from nnsim.data.table import Reading, Table, check_size
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

MAX_UNPACKED_BYTES = 1_000_000_000
# The memory that opening may take: so much, and so many times the unpacked size.
BASE_MEMORY, MEMORY_PER_BYTE = 1_000_000_000, 10

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = "It is an archive or a document that is not a workbook, or it is damaged."


def is_workbook(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in (_ZIP, _OLD_EXCEL)


def read_workbook(
    path: Path, reading: Reading, on_progress: OnProgress, names: Sequence[str]
) -> Table:
    memory = BASE_MEMORY + MEMORY_PER_BYTE * _unpacked_size(path, on_progress)
    first, *rows = _printed(path, memory, reading.sheet, on_progress).splitlines()
    about = json.loads(first)
    if about["sheet"] is None and reading.sheet is not None:
        choices = ", ".join(map(shown, about["sheets"]))
        raise NnsimError(f"It has no sheet {shown(reading.sheet)}. Its sheets are {choices}.")

    decimal = reading.decimal
    doubts: tuple[str, ...] = ()
    if decimal is None and rows:
        # Only numbers that are kept as text have a decimal mark.
        some = (json.loads(row)[1] for row in rows[:: len(rows) // 200 + 1])
        texts = [[cell for cell in row if isinstance(cell, str)] for row in some]
        decimal, doubts = decimal_of(texts, None)
    grid = _grid(rows, "," if decimal == "comma" else ".", on_progress)
    layout = find_layout(grid, reading, names)
    table = assemble(grid, layout, texts_of(grid, layout, on_progress), decimal or "point", names)
    return replace(
        table,
        sheets=tuple(about["sheets"]),
        understood=table.understood.changed(sheet=about["sheet"]),
        doubts=(*table.doubts, *doubts),
    )


def _unpacked_size(path: Path, on_progress: OnProgress) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    try:
        with open_zip(path, MAX_UNPACKED_BYTES) as archive:
            # Python stops at a member's stated size and checks it. The library would read on.
            for member in archive.infolist():
                with archive.open(member) as file:
                    while file.read(1 << 20):
                        on_progress("Opening the workbook", None)
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise NnsimError(_DAMAGED) from None


def _printed(path: Path, memory: int, sheet: str | None, on_progress: OnProgress) -> bytes:
    """What calamine.py prints."""
    program = Path(__file__).with_name("calamine.py")
    command = [sys.executable, "-P", str(program), str(path), str(memory), *filter(None, [sheet])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as child:
        try:
            while True:
                try:
                    printed, complaint = child.communicate(timeout=0.1)
                    break
                except subprocess.TimeoutExpired:
                    on_progress("Opening the workbook", None)
        finally:
            child.kill()
    if not child.returncode:
        return printed
    if complaint.startswith(b"password"):
        raise NnsimError("It is protected by a password. Save a copy without one.")
    if b"memory" in complaint.lower():
        raise NnsimError(
            f"A sheet would take more than the limit of {memory / 1e9:.1f} GB of memory. Delete "
            "any cells far from the table, or save it as CSV."
        )
    raise NnsimError(_DAMAGED)


def _grid(printed: list[bytes], mark: str, on_progress: OnProgress) -> Grid:
    rows, lines = [], []
    for done, text in enumerate(printed):
        line, values = json.loads(text)
        if done % 500 == 0:
            check_size(len(printed), len(values))
            on_progress("Reading", done / len(printed))
        row = [value if type(value) is str else _cell(value, mark) for value in values]
        if any(map(str.strip, row)):
            rows.append(row)
            lines.append(line)
    return Grid(rows.__getitem__, lines)


def _cell(value: float, mark: str) -> str:
    if isinstance(value, float):
        return spell_number(value).replace(".", mark)
    return str(value).upper()  # a whole number, TRUE or FALSE
