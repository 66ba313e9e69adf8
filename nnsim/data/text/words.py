"""Cutting texts into words, in any script.

A word is a run of letters and digits, with their accents and inner apostrophes. Any other sign
that shows, such as "!" or an emoji, is a word by itself. So is each character of a script that is
written without spaces: there, pairs of neighbours do the work of words.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Rows

if TYPE_CHECKING:
    import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}\p{Tibetan}ーｰ]"
APOSTROPHES = "’‘ʼ´`＇"
UNSEEN = "\ufe0e\ufe0f\u00ad\u200b\u200e\u200f\ufeff"  # hints on drawing and line breaking
PREFIX_LETTERS = 4
SHAPE_DIGITS = range(3, 21)  # the last stands for longer numbers too
_LONG_NUMBER = range(7, 35)  # digits, from a local phone number to an IBAN
_DIGIT_GROUPS = re.compile(r"\d(?:[ ()./-]{0,2}\d){6,}")
_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_PLAIN = str.maketrans(APOSTROPHES, "'" * len(APOSTROPHES), UNSEEN)


@cache
def word_pattern() -> "regex.Pattern[str]":
    import regex

    # ASCII comes first only because it is quicker to check.
    letters = rf"(?:[a-zA-Z0-9]++|[\w--{UNSPACED}--[\x00-\x7f\ufe0e\ufe0f]])++"
    word = rf"{letters}(?:['{APOSTROPHES}\u00ad]{letters})*+"
    return regex.compile(rf"(?=[^\s{UNSEEN}])(?:{word}|\X)", regex.VERSION1)


def plain(word: str) -> str:
    """One spelling for `Don’t` and `don't`, and for an accent that is typed in either way."""
    if word.isascii() and "`" not in word:
        return word.lower()
    folded = unicodedata.normalize("NFKC", word.translate(_PLAIN)).casefold()
    return "".join(unicodedata.normalize("NFKC", folded).split())


def spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each word starts and stops, and its plain spelling."""
    return ((*match.span(), plain(match[0])) for match in word_pattern().finditer(text))


def stem(word: str) -> str:
    """The beginning that `love`, `loved` and `lovely` share, or "" for a short word or a sign."""
    return f"{word[:PREFIX_LETTERS]}…" if len(word) >= PREFIX_LETTERS and word[0].isalnum() else ""


def shape(word: str) -> str:
    """What stands in for an unknown word with digits: `#####` for five of them. Or else ""."""
    digits = 0 if word.isalpha() else sum(map(word.count, "0123456789"))
    return "#" * min(digits, SHAPE_DIGITS[-1]) if digits >= SHAPE_DIGITS[0] else ""


def _personal(text: str) -> list[int]:
    """The places of the words that make up an e-mail address or a long number."""
    found = [
        match.span()
        for match in _DIGIT_GROUPS.finditer(text)
        if match[0].isdecimal() or sum(map(str.isdecimal, match[0])) in _LONG_NUMBER
    ]
    found += [match.span() for match in _EMAIL.finditer(text)] if "@" in text else []
    if not found:
        return []
    inside = bytearray(len(text))
    for start, stop in found:
        inside[start:stop] = b"\1" * (stop - start)
    words = enumerate(word_pattern().finditer(text))
    return [place for place, w in words if w[0][0].isalnum() and any(inside[slice(*w.span())])]


def is_meaningful(word: str) -> bool:
    """Whether it is more than punctuation."""
    return any(sign.isalnum() or unicodedata.category(sign) == "So" for sign in word)


@dataclass(frozen=True, eq=False)
class TokenizedTexts:
    """Many texts, as numbers. Text i is `ids[bounds[i]:bounds[i + 1]]`, places in `spellings`."""

    spellings: Sequence[str]
    ids: Array  # int32
    bounds: Rows
    # The places in `ids` of e-mail addresses and long numbers, such as those of phones and cards.
    personal: Rows = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def blocks(self, rows: Rows, size: int = 500_000) -> Iterator["TokenizedTexts"]:
        """These texts, about `size` words at a time, so that working on them takes no memory."""
        lengths = np.diff(self.bounds)[rows]
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // size)) + 1
        for some, own in zip(np.split(rows, cuts), np.split(lengths, cuts), strict=True):
            bounds = np.append(0, np.cumsum(own))
            places = np.repeat(self.bounds[some] - bounds[:-1], own) + np.arange(bounds[-1])
            yield TokenizedTexts(self.spellings, self.ids[places], bounds)

    def owners(self) -> Rows:
        """For each word, the text that it is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def hashes(self) -> Array:
        """Equal for texts that have the same words in the same order."""
        pairs = zip(self.bounds[:-1].tolist(), self.bounds[1:].tolist(), strict=True)
        return np.array([hash(self.ids[a:b].tobytes()) for a, b in pairs], np.int64).view(np.uint64)


class _Numbering(dict[str, int]):
    """From a word as it was typed to its number, so that each is made plain only once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __missing__(self, typed: str) -> int:
        number = self[typed] = self.numbers.setdefault(plain(typed), len(self.numbers))
        return number


def words_of(texts: Sequence[str], on_progress: OnProgress = silent) -> TokenizedTexts:
    numbering, find = _Numbering(), word_pattern().findall
    ids, bounds, personal = array("i"), [0], array("q")
    for done, text in enumerate(texts):
        if done % 1000 == 0:
            on_progress("Finding the words", done / len(texts))
        personal.extend(len(ids) + place for place in _personal(text))
        ids.extend(map(numbering.__getitem__, find(text)))
        bounds.append(len(ids))
    arrays = np.frombuffer(ids, np.int32), np.array(bounds, np.int64), np.array(personal, np.int64)
    return TokenizedTexts(list(numbering.numbers), *arrays)
