"""What one cell means: nothing, a number or a label."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

DecimalMark = Literal["point", "comma"]

# Case matters, since `Na` is sodium and `Nan` a name. `None` is left out: it is often a label.
MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
NO_VALUE = {word.lower() for word in MISSING} | {"-", "--", "–", "—", ".", "..", "n.a.", "\\n"}

_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
# The form that Python and pandas both read without help.
PLAIN = {
    name: re.compile(rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d{{1,3}})?", re.ASCII)
    for name, (mark, _) in _MARKS.items()
}
_GROUPED = {
    # Groups of two are Indian: 12,34,567.
    name: re.compile(rf"[1-9]\d{{0,2}}([{group} '])(?:(?:\d{{3}}\1)*|(?:\d\d\1)*)\d{{3}}(?!\d)")
    for name, (_, group) in _MARKS.items()
}
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺])"
CURRENCY_SIGN = "[$€£¥₹₩₽₺]"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?) ?{_CURRENCY}? ?(?P<sign>[-(]?)"
    r"(?P<digits>[\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?)"
    rf" ?(?:(?P<percent>%)|{_CURRENCY})?(?P<after>[-)]?)"
)
_TO_ASCII = str.maketrans(
    "−–－＋．，％’\u00a0\u202f\u2009０１２３４５６７８９", "---+.,%'   0123456789"
)
# Full-width letters, a word processor's apostrophes, and marks that do not show.
LOOKALIKES = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "’‘", "''", "\u00ad\u200b\u200e\u200f\u2060\ufeff"
)
_CODE = re.compile(r"0\d+")


@dataclass(frozen=True)
class Spelling:
    """Which cells of a column are one label, and which are none."""

    missing: tuple[str, ...] = ()  # further cells that mean nothing
    match_case: bool = False  # `Aa` is not `aa`
    keep_na: bool = False  # `NA` is a label, as for North America

    def key(self, label: str) -> str:
        return label_key(label, self.match_case)

    def is_blank(self, cell: str) -> bool:
        return is_missing(cell) and not (self.keep_na and cell.strip() == "NA")


class NumberCells(list[str]):
    """Cells that nnsim worked out: numbers with a decimal point, or empty."""


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def holds_no_value(cell: str) -> bool:
    """Whether a cell among numbers or dates is missing. There a dash is no label."""
    return cell.strip().lower() in NO_VALUE


def is_code(cell: str) -> bool:
    """Whether digits would lose their leading zero as a number."""
    return _CODE.fullmatch(cell.strip()) is not None


def would_spoil(cell: str) -> bool:
    """Whether the cell is bare digits that a float would change: 00123, or a card number."""
    cell = cell.strip()
    return cell.isdigit() and (len(cell) > 15 or is_code(cell))


def parse_number(cell: str, decimal: DecimalMark = "point") -> float | None:
    """The finite number in a cell such as `1,234.5`, `12%`, `$12` or `(3.25)`, if there is one."""
    cell = cell.strip()
    if not PLAIN[decimal].fullmatch(cell):
        return _parse_dressed(cell, decimal)
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def _parse_dressed(cell: str, decimal: DecimalMark) -> float | None:
    match = _DRESSED.fullmatch(cell if cell.isascii() else cell.translate(_TO_ASCII))
    if not match:
        return None
    sign = match["before"] + match["sign"] + match["after"]
    digits = match["digits"]
    if grouped := _GROUPED[decimal].match(digits):
        digits = grouped[0].replace(grouped[1], "") + digits[grouped.end() :]
    if sign not in ("", "+", "-", "()") or not PLAIN[decimal].fullmatch(digits):
        return None
    # Decimal keeps 12.3% at the float nearest to 0.123, which a workbook would hold.
    value = float(Decimal(digits.replace(",", ".")).scaleb(-2 if match["percent"] else 0))
    if not math.isfinite(value):
        return None
    return value if sign in ("", "+") else -value


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return parse_number(cell, "point") is not None or parse_number(cell, "comma") is not None


def settle_decimal(cells: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that the cells show. `20,5` shows one; `1,234` and `7` do not."""
    lead = 0
    for cell in cells:
        lead += (parse_number(cell, "comma") is None) - (parse_number(cell, "point") is None)
        if abs(lead) > 200:
            break
    return None if lead == 0 else "point" if lead > 0 else "comma"


def spell_number(value: float) -> str:
    """The shortest spelling that reads back as the same number; empty for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def label_key(label: str, match_case: bool = False) -> str:
    """Equal for spellings of one label: `Yes` and `yes `, `>50K.` and `>50K`, `1` and `1.0`."""
    if not label.isascii():
        label = unicodedata.normalize("NFC", label.translate(LOOKALIKES))
    key = " ".join((label if match_case else label.casefold()).split())
    if PLAIN["point"].fullmatch(key) and not is_code(key):
        # Decimal, because long identifiers that differ may be one float.
        number = Decimal(key)
        digits = f"{number:f}" if number else "0"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return key[:-1] if key.endswith(".") and key[-2:-1].isalnum() else key
