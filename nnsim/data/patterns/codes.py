"""Words and drawings as rows of +1 and -1. What is not known is 0.

A drawing is written as its lines with / between them, x for ink and . for paper: `x.x/.x./x.x`.
"""

import re
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import Array

UNKNOWN = "?"
_MARKS = f".{UNKNOWN}x"  # for -1, 0 and +1
Size = Annotated[int, Field(ge=1, le=4096)]


def is_drawing(cell: str) -> bool:
    lines = cell.split("/")
    return bool(re.fullmatch(r"[x.?]+(/[x.?]+)+", cell)) and len(set(map(len, lines))) == 1


def dots(drawing: str) -> Array:
    return np.array([[_MARKS.index(mark) - 1 for mark in line] for line in drawing.split("/")])


def written(signs: Array) -> str:
    return "/".join("".join(_MARKS[int(sign) + 1] for sign in line) for line in np.sign(signs))


class DrawingCode(Settings):
    """One neuron for each dot."""

    kind: Literal["drawings"] = "drawings"
    shape: tuple[Size, Size]
    fingerprinted = "kind shape"

    def encode(self, cell: str) -> Array:
        if not cell:
            return np.zeros(self.shape)
        if not is_drawing(cell) or dots(cell).shape != self.shape:
            raise NnsimError(
                f'"{cell[:40]}" is not a drawing of {self.shape[0]} lines with {self.shape[1]} '
                "dots each. Write x for ink, . for paper and / between lines."
            )
        return dots(cell)

    def decode(self, signs: Array) -> str:
        return written(signs)


class WordCode(Settings):
    """A row of neurons for each letter. Any two letters differ in exactly half of them.

    So the closest word is the one with the most letters in the right place.
    """

    kind: Literal["words"] = "words"
    alphabet: Annotated[str, Field(min_length=1, max_length=256)]  # begins with the space
    length: Size
    fingerprinted = "kind alphabet length"

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.length, max(1 << (len(self.alphabet) - 1).bit_length(), 8)

    def _codes(self) -> Array:
        from scipy.linalg import hadamard

        return np.asarray(hadamard(self.shape[1])[: len(self.alphabet)])

    def encode(self, cell: str) -> Array:
        signs, codes = np.zeros(self.shape), self._codes()
        for place, letter in enumerate(cell.ljust(self.length)[: self.length] if cell else ""):
            known = letter if letter in self.alphabet else letter.swapcase()
            if known in self.alphabet:
                signs[place] = codes[self.alphabet.index(known)]
        return signs

    def decode(self, signs: Array) -> str:
        """A row that is not exactly one letter's is shown as unknown."""
        exact = signs @ self._codes().T == self.shape[1]
        return "".join(self.alphabet[r.argmax()] if r.any() else UNKNOWN for r in exact).rstrip()


Code = Annotated[WordCode | DrawingCode, Field(discriminator="kind")]


def fit_code(cells: list[str]) -> WordCode | DrawingCode:
    if unknown := next((cell for cell in cells if UNKNOWN in cell), None):
        raise NnsimError(f'"{unknown[:40]}" cannot be stored, as {UNKNOWN} stands for "not known".')
    if is_drawing(cells[0]):
        return DrawingCode.checked(shape=dots(cells[0]).shape)
    alphabet = " " + "".join(sorted(set("".join(cells)) - {" "}))
    if len(alphabet) > 256:
        raise NnsimError("The words have more than 256 different letters, which is the limit.")
    return WordCode.checked(alphabet=alphabet, length=max(map(len, cells)))
