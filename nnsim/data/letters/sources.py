"""The two things that a file of letters may hold: prose, or words with their symbols."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nnsim.data.readers import read_text
from nnsim.errors import NnsimError
from nnsim.tensors import Rows

MAX_BYTES = 20_000_000
_FILE_NAME = re.compile(r"\S*(?:[/\\]\S*|\w\.\w{2,})")
_QUOTED = re.compile(r'^"([^"\t]*)"\t"([^"\t]*)"')  # as a spreadsheet may save a word's line

Symbols = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Prose:
    text: str
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Words:
    words: Sequence[str]
    symbols: Sequence[Symbols]  # one for each letter of a word, or none at all
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii((self.words, self.symbols)).encode()).hexdigest()[:32]

    @cached_property
    def bounds(self) -> Rows:
        """Word i has the letters from bounds[i] to bounds[i + 1], counted through all words."""
        return np.cumsum([0, *map(len, self.words)], dtype=np.int64)


@dataclass(frozen=True, eq=False)
class WordLetters:
    """Words as the examples that they give: one for each letter."""

    words: Words
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def __len__(self) -> int:
        return int(self.words.bounds[-1])

    @property
    def fingerprint(self) -> str:
        return self.words.fingerprint

    def locate(self, row: int) -> tuple[int, int]:
        """An example's word, and its place in that word."""
        word = int(self.words.bounds.searchsorted(row, "right")) - 1
        return word, row - int(self.words.bounds[word])


def composed(text: str) -> str:
    """An accented letter is one letter, however it was typed."""
    return unicodedata.normalize("NFC", text)


def text_at(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise NnsimError(
            f"{path.name} is larger than the limit of {MAX_BYTES / 1e6:g} MB for letters. "
            "Use a part of it."
        )
    return composed(read_text(path))


def names_a_file(data: object) -> bool:
    """A string is text, unless it is spelt like a file's name: "cat" is never a file."""
    if isinstance(data, str):
        exists = not data.isalpha() and os.path.isfile(data)  # noqa: PTH113  of any length
        return exists or bool(_FILE_NAME.fullmatch(data))
    return isinstance(data, os.PathLike)


def strings(data: object) -> list[str]:
    given = list(data) if isinstance(data, Iterable) and not isinstance(data, str) else [data]
    if not all(isinstance(each, str) for each in given):
        raise NnsimError("Letters come as a path, a string or a list of strings.")
    return [composed(str(each)) for each in given]


def aligned(word: str, spelt: str) -> Symbols:
    """A character for each letter, or longer symbols with spaces between. Else none."""
    symbols = tuple(spelt.split() if " " in spelt.strip() or len(word) == 1 else spelt.strip())
    return symbols if len(symbols) == len(word) else ()


def paired(words: object, symbols: object) -> Words:
    given, spelt = strings(words), strings(symbols)
    if len(given) != len(spelt):
        raise NnsimError(f"There are {len(given):,} words but {len(spelt):,} of y.")
    return _noting_misfits(given, list(map(aligned, given, spelt)), [])


def words_in(text: str) -> Words | None:
    """If most lines, after any notice, start with a word, a tab and its symbols."""
    lines = (_QUOTED.sub(r"\1\t\2", line) for line in text.split("\n") if line.strip())
    rows = [[*line.split("\t", 2), ""] for line in lines]
    words = [row[0].strip() for row in rows]
    symbols = [aligned(word, row[1]) for word, row in zip(words, rows, strict=True)]
    first = next((place for place, found in enumerate(symbols) if found), len(rows))
    count = sum(map(bool, symbols))
    if not count or count < 0.8 * (len(rows) - first) or first > 10 * count:
        return None
    notice = [f"Skipped the notice above the words ({first:,} lines)."] if first else []
    kept = [place for place in range(first, len(rows)) if words[place]]
    return _noting_misfits([words[i] for i in kept], [symbols[i] for i in kept], notice)


def _noting_misfits(words: list[str], symbols: list[Symbols], skipped: list[str]) -> Words:
    if misfits := [word for word, found in zip(words, symbols, strict=True) if not found]:
        skipped.append(
            f"Neither learnt from nor scored, as they lack one symbol for each letter: "
            f'{len(misfits):,} of the words, such as "{misfits[0][:40]}".'
        )
    return Words(words, symbols, tuple(skipped))


def bare_words(words: Sequence[str]) -> Words:
    return Words(words, [()] * len(words))
