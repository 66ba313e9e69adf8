"""Telling free text from names, IDs and categories."""

from statistics import mean

from nnsim.data.cells import is_missing
from nnsim.data.table import Column
from nnsim.data.text.words import UNSPACED, is_meaningful

_SAMPLE = 300
_LONGEST = 2000  # characters of a cell that are looked at
_NAME_WORDS = 7  # names and addresses are shorter, on average


def sample(column: Column) -> list[str]:
    rows = range(0, len(column), len(column) // _SAMPLE + 1)
    return [column.cell(row)[:_LONGEST] for row in rows]


def _words(cell: str) -> float:
    """What stands between spaces and has a letter or an emoji; or two unspaced characters."""
    if is_missing(cell):
        return 0
    if cell.isascii():
        return sum(any(map(str.isalpha, word)) for word in cell.split())
    import regex

    rest, unspaced = regex.subn(UNSPACED, " ", cell)
    return sum(is_meaningful(word) and not word.isdigit() for word in rest.split()) + unspaced / 2


def word_count(column: Column) -> float:
    """The mean over its rows."""
    return mean(map(_words, sample(column))) if len(column) else 0


def is_prose(column: Column, least_words: float) -> bool:
    """Whether its cells are sentences or phrases, of so many words on average."""
    if column.type in ("number", "date") or (words := word_count(column)) < least_words:
        return False
    cells = [cell for cell in sample(column) if not is_missing(cell)]
    if column.type == "category" and (words < 3 or len(set(cells)) < min(len(cells) / 2, 20)):
        return False
    initials = [word[0] for cell in cells for word in cell.split()[1:] if word[0].isalpha()]
    # A name has capitals throughout or, in a script that has none, is very short.
    if not any(initial.isupper() or initial.islower() for initial in initials):
        return words >= 3
    return words >= _NAME_WORDS or sum(map(str.isupper, initials)) < 0.6 * len(initials)
