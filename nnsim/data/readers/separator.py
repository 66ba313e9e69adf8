"""Guesses what stands between the cells of a text file, from its first lines."""

import re
from collections.abc import Sequence
from itertools import islice

from nnsim.data.columns.cells import is_missing, is_number
from nnsim.data.readers.grid import Row
from nnsim.data.readers.layout import HEAD_ROWS, commonest, count_names, is_value
from nnsim.data.readers.records import split_rows
from nnsim.data.table import Separator

_MARKED: tuple[Separator, ...] = ("tab", "semicolon", "comma", "bar")
_ANY_MARK = re.compile(r"[\t;,|]")
_QUOTED_NAMES = re.compile(r'"[^"]*"(?: +"[^"]*")+\s*')  # with only spaces between them
_FILLED_LINE = re.compile(rb"^[^\S\n]*+\S.*", re.MULTILINE)
_HEAD_BYTES = 300_000


def guess_separator(text: bytes, names: Sequence[str]) -> Separator:
    lines = _first_lines(text)
    if _QUOTED_NAMES.fullmatch("".join(lines[:1])):
        return "spaces"
    if _is_one_column(lines, names):
        return "none"
    splits = {separator: _split(lines, separator) for separator in _MARKED}
    fitting = [separator for separator in _MARKED if _fits(splits[separator], separator)]
    spaced = _split(lines, "spaces")
    if not fitting:
        return "spaces" if _is_spaced(spaced, lines, names) else "none"

    def merit(separator: Separator) -> tuple[float, ...]:
        rows = splits[separator]
        unsplit = sum(
            bool(_ANY_MARK.search(cell)) and not is_number(cell) for cell in rows[-1][:100]
        )
        named = max(count_names(row, names) for row in rows[:10])
        # People type commas and semicolons into a text, but hardly ever a tab.
        return named, round(_evenness(rows), 1), separator == "tab", -unsplit, _width(rows)

    best = max(fitting, key=merit)
    if best == "comma" and len(names) == 1 and not merit(best)[0]:
        # Sentences for a model that takes one text, unless they come with numbers.
        return "comma" if any(map(is_value, splits[best][-1])) else "none"
    if _evenness(spaced) >= _evenness(splits[best]) and any(map(_is_run, splits[best][-1])):
        return "spaces"
    doubtful = best == "comma" or len(splits[best][0]) == 1
    uneven = doubtful and _evenness(splits[best]) < _evenness(spaced) == 1
    return "spaces" if uneven and _stand_apart(spaced) else best


def _first_lines(text: bytes) -> list[str]:
    lines = []
    for match in islice(_FILLED_LINE.finditer(text), HEAD_ROWS):
        lines.append(match[0][:_HEAD_BYTES].decode(errors="ignore") + "\n")
        if match.end() > _HEAD_BYTES and len(lines) >= 10:
            break
    return lines


def _split(lines: list[str], separator: Separator) -> list[Row]:
    """With quotes or without, whichever is more even: a stray quote swallows rows."""
    quoted, plain = (list(split_rows(lines, separator, quotes)) for quotes in (True, False))
    if len(quoted) == len(plain) or _width(plain) == 1:
        return quoted
    return max(quoted, plain, key=lambda rows: _evenness(rows) * len(rows))


def _width(rows: list[Row]) -> int:
    widths = [len(row) for row in rows]
    broad = [width for width in widths if width > 1]
    # Titles and notes may outnumber the rows of a short table.
    enough = len(broad) > max(1, len(rows) // 3) or broad[-2:] == widths[-2:]
    return commonest(broad if enough else widths)


def _evenness(rows: list[Row]) -> float:
    width = _width(rows)
    return sum(len(row) == width for row in rows) / len(rows)


def _is_one_column(lines: list[str], names: Sequence[str]) -> bool:
    """A name alone above cells such as `20,5` or `2024-01-31 10:00`, or an expected name alone."""
    first, *rest = (line.strip() for line in lines)
    if count_names([first], names):
        return True
    if _ANY_MARK.search(first) or not rest or not all(map(is_value, rest)):
        return False
    return len(first.split()) != len(rest[0].split()) or " " not in first


def _fits(rows: list[Row], separator: Separator) -> bool:
    if _width(rows) == 1:
        # A header above one short row is a ragged table, not a column.
        return len(rows) == 2 and len(rows[0]) > 1 and is_value(rows[1][0])
    broad = [row for row in rows if len(row) > 1]
    if separator == "tab" or len(broad) == len(rows):
        return True
    # Punctuation in a column of sentences makes some lines broad, here and there.
    first = rows.index(broad[0])
    block = all(len(row) > 1 for row in rows[first : first + len(broad)])
    valued = sum(any(map(is_value, row[:20])) for row in broad) >= len(broad) / 2
    return valued or _evenness(rows) >= 0.8 or (block and _evenness(broad) == 1 and len(broad) > 2)


def _stand_apart(rows: list[Row]) -> bool:
    """Whether rows split at spaces have values, and commas only in numbers or between quotes."""
    cells = [cell for row in rows for cell in row[:100] if " " not in cell]
    commas = all(is_number(cell) and cell[-1] != "," for cell in cells if "," in cell)
    return len(rows[0]) > 1 and commas and any(map(is_value, cells))


def _is_run(cell: str) -> bool:
    """Whether a cell is several numbers with spaces between them."""
    parts = cell.split()
    return len(parts) > 1 and all(map(is_number, parts)) and not is_number(cell)


def _is_spaced(rows: list[Row], lines: list[str], names: Sequence[str]) -> bool:
    """Whether spaces part columns, as opposed to the words of one column."""
    if _width(rows) == 1:
        return False
    if count_names(rows[0], names) > 1:
        return True
    lower = rows[len(rows) // 2 :]
    if all(2 * sum(map(is_value, row[:20])) > len(row[:20]) for row in lower):
        return True
    aligned = any("  " in line.strip() for line in lines[len(lines) // 2 :])
    # Such as `city` above `New York` and `San Diego`.
    one_name = len(rows[0]) == 1 and not aligned
    if len(names) == 1 or one_name or _evenness(lower) < 0.9:
        return False
    valued = all(any(is_value(cell) or is_missing(cell) for cell in row) for row in lower)
    regular = len(rows) > 4 and _width(rows) > 2 and _evenness(rows) == 1
    return valued or aligned or regular
