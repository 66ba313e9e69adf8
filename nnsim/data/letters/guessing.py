"""Whether a file that nobody has named the kind of holds letters. In doubt it does not."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nnsim.data.images.sources import holds_pictures
from nnsim.data.letters.sources import MAX_BYTES, text_at, words_in
from nnsim.errors import NnsimError

_TABLES = {".csv", ".arff", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".xml", ".html", ".zip"}
_SAMPLE = 30_000  # letters
_MOST_LINES = 0.8


def holds_letters(path: Path) -> bool:
    try:
        if path.suffix.lower() in _TABLES or not path.is_file() or path.stat().st_size > MAX_BYTES:
            return False
        if holds_pictures(path):  # quick to tell, and slow to rule out as text
            return False
        sample = text_at(path)[:_SAMPLE]
    except (NnsimError, OSError):
        return False
    return _is_dictionary(sample) or (path.suffix.lower() != ".tsv" and _is_prose(sample))


def _is_dictionary(text: str) -> bool:
    """Two columns of codes have equal lengths too, but those do not vary as words' do."""
    if (found := words_in(text)) is None:
        return False
    words = found.words
    varied = len(set(map(len, words))) >= 3 and len(set(words)) > len(words) / 2
    return varied and _letter_share("".join(words)) > 0.9


def _is_prose(text: str) -> bool:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if _letter_share(text) < 0.7 or lines[0].startswith(("{", "<")) or "@relation" in text.lower():
        return False
    if sum("\t" in line for line in lines) > len(lines) / 2:
        return False
    if len(text.encode()) < 12 * len(lines):  # one column of labels
        return False
    if len(lines) == 1:
        return True
    readings = [[next(csv.reader([line], delimiter=mark)) for line in lines] for mark in ",;|"]
    sentences = sum(unicodedata.category(line[-1]) == "Po" and line[-1] != '"' for line in lines)
    if sentences < _MOST_LINES * len(lines):
        readings.append([line.split() for line in lines])
    return len(set(lines)) == 1 or not any(map(_is_tabular, readings))


def _is_tabular(rows: Sequence[Sequence[str]]) -> bool:
    """Most rows have as many fields as each other, or start or end with one of a few labels."""
    most, split = _MOST_LINES * len(rows), [row for row in rows if len(row) > 1]
    if len(split) < most:
        return False
    labels = min(len({row[end] for row in split}) for end in (0, -1))
    return max(Counter(map(len, split)).values()) >= most or labels <= min(len(rows) / 4, 20)


def _letter_share(text: str) -> float:
    """Of what is not space. Marks count, as many scripts write their vowels with them."""
    kinds = [unicodedata.category(each)[0] for each in text if not each.isspace()]
    return (kinds.count("L") + kinds.count("M")) / max(len(kinds), 1)
