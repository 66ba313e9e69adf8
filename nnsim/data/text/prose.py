"""Telling free text from names, IDs and categories."""

from statistics import mean

import numpy as np

from nnsim.data.columns.cells import is_missing
from nnsim.data.table import Column
from nnsim.data.text.words import UNSPACED, is_meaningful

_SAMPLE = 300
_LONGEST = 2000  # characters of a cell that are looked at
_NAME_WORDS = 7  # names and addresses are shorter, on average
_SENTENCE_WORDS = 12  # and names of categories shorter than this
_REPEATS, _MANY_REPEATS = 5, 50  # rows for each phrase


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


def has_structure(column: Column) -> bool:
    """Whether its cells are numbers, with or without a unit, or dates, or lists of tags."""
    return column.type in ("number", "date") or bool(column.unit) or column.holds_tags


def _are_stock_phrases(column: Column, words: float) -> bool:
    """Whether it picks from a list, such as of trades, so that new rows bring no new wording."""
    if not column.repeats(_REPEATS):
        return False
    codes, labels = column.categories()
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    if (counts == 1).sum() > counts.sum() / 20:  # much is said only once
        return False
    if counts.mean() >= _MANY_REPEATS:
        return True
    sentences = words >= _SENTENCE_WORDS or mean(each[-1:] in ".?!" for each in labels) > 0.5
    # Names in a list have words of their own. Messages combine the same few in many ways.
    vocabulary = {word for label in labels for word in label.casefold().split()}
    return not sentences and len(vocabulary) >= len(labels)


def is_prose(column: Column, least_words: float) -> bool:
    """Whether its cells are sentences or phrases, of so many words on average."""
    if has_structure(column) or (words := word_count(column)) < least_words:
        return False
    if _are_stock_phrases(column, words):
        return False
    cells = [cell for cell in sample(column) if not is_missing(cell)]
    if column.type == "category" and (words < 3 or len(set(cells)) < min(len(cells) / 2, 20)):
        return False
    initials = [word[0] for cell in cells for word in cell.split()[1:] if word[0].isalpha()]
    # A name has capitals throughout or, in a script that has none, is very short.
    if not any(initial.isupper() or initial.islower() for initial in initials):
        return words >= 3
    return words >= _NAME_WORDS or sum(map(str.isupper, initials)) < 0.6 * len(initials)
