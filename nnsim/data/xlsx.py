"""Writes a workbook in which every cell looks as it was written, and none is a formula.

Numbers and dates become real ones, with a format that shows them as they came. A cell that would
change on the way, such as 00123 or a card number, stays text.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import accumulate
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from nnsim.data.columns.cells import (
    DecimalMark,
    NumberCells,
    parse_number,
    spell_number,
    would_spoil,
)
from nnsim.data.columns.dates import moment_of, parse_date
from nnsim.data.table import Column, Table
from nnsim.errors import NnsimError

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_576, 16_384, 32_767  # of the format itself

Typed = tuple[str | float | datetime, str]  # a value and its format, if it needs one

_AROUND_DIGITS = re.compile(r"([^\d.,]*)([\d.,'’\s]*\d)(\D*)")
_DATE_PARTS = {
    "yyyy": "{0.year}",
    "yy": "{0:%y}",
    "mm": "{0:%m}",
    "m": "{0.month}",
    "dd": "{0:%d}",
    "d": "{0.day}",
}
_DAYS = (
    *("yyyy-mm-dd", "yyyy/mm/dd", "yyyy-mm", "dd.mm.yyyy", "d.m.yyyy", "dd.mm.yy", "dd-mm-yyyy"),
    *("dd/mm/yyyy", "d/m/yyyy", "dd/mm/yy", "mm/dd/yyyy", "m/d/yyyy", "mm/dd/yy", "m/d/yy"),
)
_TIMES = {"": "", " hh:mm:ss": " {0:%H:%M:%S}", " hh:mm": " {0:%H:%M}"}
# Each spreadsheet format, and Python's for the same. Unescaped, a slash follows the locale.
_DATE_FORMATS = {
    re.sub(r"([/.])", r"\\\1", day) + time: re.sub(r"\w+", lambda m: _DATE_PARTS[m[0]], day) + own
    for time, own in _TIMES.items()
    for day in _DAYS
}
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree about earlier ones
_SCREEN = 100  # letters across a spreadsheet in a small window
_ADDED_HEADING = {"bold": True, "font_color": "#ffffff", "bg_color": "#1f5fa8"}


def write_xlsx(
    file: BinaryIO,
    names: Sequence[str],
    table: Table,
    added: Mapping[str, Sequence[str]],
    rows: Iterable[int],
) -> None:
    """Those `rows` of the table, each followed by its `added` cells."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    count = len(next(iter(added.values()), table))
    _check_fits(count + 1, MAX_ROWS, "rows")
    _check_fits(len(names), MAX_COLUMNS, "columns")
    typings = [_typing(column) for column in table.columns]
    typings += [_figure if isinstance(cells, NumberCells) else _label for cells in added.values()]
    with TemporaryDirectory(prefix="nnsim-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with Workbook(file, options) as book:
                sheet, bold = book.add_worksheet("Answers"), book.add_format({"bold": True})
                style = cache(lambda form: book.add_format({"num_format": form}) if form else None)
                marked, first_added = book.add_format(_ADDED_HEADING), len(table.columns)
                for place, name in enumerate(names):
                    _write_text(sheet, 0, place, name, bold if place < first_added else marked)
                widths = list(map(len, names))
                for line, (row, *more) in enumerate(zip(rows, *added.values(), strict=True), 1):
                    cells = [column.cell(row) for column in table.columns] + more
                    for place, cell in enumerate(cells):
                        widths[place] = max(widths[place], len(cell))
                        value, form = typings[place](cell)
                        if not isinstance(value, str):
                            sheet.write(line, place, value, style(form))
                        elif value:
                            _write_text(sheet, line, place, value)
                _arrange(sheet, [min(width + 3, 50) for width in widths], first_added)
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


def _arrange(sheet: Any, widths: list[int], first_added: int) -> None:
    """It opens scrolled just far enough to the right for the added columns to be in view."""
    for place, width in enumerate(widths):
        sheet.set_column(place, place, width)
    left = 0
    if first_added < len(widths):
        left = min(sum(room > _SCREEN for room in accumulate(reversed(widths))), first_added)
    sheet.freeze_panes(1, 0, 1, left)
    if left:
        sheet.set_top_left_cell(0, left)
        sheet.set_selection(1, first_added, 1, first_added)


def _check_fits(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise NnsimError(
            f"A workbook holds at most {limit:,} {unit}, and this needs {count:,}. Save it as CSV."
        )


def _write_text(sheet: Any, line: int, place: int, text: str, style: object = None) -> None:
    _check_fits(len(text), MAX_LETTERS, "letters in a cell")
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take it for markup of its own. In pieces, it is escaped.
        sheet.write_rich_string(line, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, place, text, style)


def _typing(column: Column) -> Callable[[str], Typed]:
    if column.type == "number":
        return partial(_number, column.decimal)
    if column.type == "date":
        # Where nothing settles the order of day and month, a real date would be a guess.
        unsettled = column.problem is not None and column.day_first is None
        return _label if unsettled else partial(_date, bool(column.day_first), column.first_year)
    return _word


def _word(cell: str) -> Typed:
    return {"TRUE": True, "FALSE": False}.get(cell, cell), ""


def _figure(cell: str) -> Typed:
    return float(cell) if cell else "", ""


def _label(cell: str) -> Typed:
    """A number only if it would be shown just so, as a class 1 or 2 is."""
    value = parse_number(cell)
    if value is None or spell_number(value) != cell or would_spoil(cell):
        return _word(cell)
    return value, ""


def _number(decimal: DecimalMark, cell: str) -> Typed:
    value = parse_number(cell, decimal)
    if value is None or would_spoil(cell):
        return cell, ""
    parts = _AROUND_DIGITS.fullmatch(cell.strip())
    if parts is None:  # with an exponent
        return value, ""
    before, digits, after = parts.groups()
    whole, _, fraction = digits.partition("," if decimal == "comma" else ".")
    grouped = bool(whole) and not whole.isdigit()
    if before in ("", "-") and not (after or grouped or fraction.endswith("0")):
        return value, ""
    body = ("#,##0" if grouped else "0") + ("." + "0" * min(len(fraction), 30) if fraction else "")
    lead, tail = (re.sub(r"([^%])", r"\\\1", each) for each in (before, after))
    form = lead + body + tail
    # A format's second part is for negative numbers, and shows their sign as it was written.
    return value, f"{body};{form}" if value < 0 else form


def _date(day_first: bool, first_year: int, cell: str) -> Typed:
    days = parse_date(cell, day_first, first_year)
    if days is not None and (moment := moment_of(days)) >= _FIRST_DAY:
        for form, spelling in _DATE_FORMATS.items():
            # On the 1st of January both orders spell the same.
            if spelling.format(moment) == cell and not (form[0] == "d" and not day_first):
                return moment, form
    return _label(cell)
