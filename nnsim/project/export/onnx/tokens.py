"""Texts that come cut into words or letters: (batch, pieces), with "" after each one's end."""

import numpy as np

from nnsim.project.export.onnx.builder import BATCH, Builder, Tensor

CUT_INTO_LETTERS = (
    'Cut each text into its letters (Unicode code points), and fill up the shorter ones with "".'
)


def pieces_input(b: Builder, name: str, piece: str, holds: str) -> Tensor:
    """With one more "" at the end, so that there is a step even if every text is empty."""
    holds += ', and then "" to fill the row.'
    given = b.input(name, str, (BATCH, f"{name}_{piece}s"), holds)
    return b.join([given, b.filled(given, b.text(""), 1)])


def is_real(b: Builder, pieces: Tensor) -> Tensor:
    return b.cast(b.look_up(pieces, {"": 0}, other=1), np.bool_)


def lengths_of(b: Builder, pieces: Tensor) -> Tensor:
    return b.total(b.look_up(pieces, {"": 0}, other=1))


def exactly(b: Builder, pieces: Tensor, count: int) -> Tensor:
    """Cut off or filled up to so many."""
    return b.cut(b.join([pieces, b.filled(pieces, b.text(""), count)]), 0, count)


def glued(b: Builder, pieces: Tensor) -> Tensor:
    """(batch,): each row as one text."""

    def step(text: Tensor, piece: Tensor) -> tuple[Tensor, Tensor]:
        # onnxruntime's StringConcat appends to what its buffer held, and a loop reuses the buffer
        # of its state. Where keeps the two apart.
        return b("Where", is_real(b, piece), b("StringConcat", text, piece), text), piece

    return b.scan(step, b.filled(pieces, b.text("")), b("Transpose", pieces), str, str)[0]


def either_case(alphabet: str) -> dict[str, int]:
    """Each letter's place. One that is only there in the other case is read in that one."""
    swapped = {letter.swapcase(): place for place, letter in enumerate(alphabet)}
    single = {letter: place for letter, place in swapped.items() if len(letter) == 1}
    return single | {letter: place for place, letter in enumerate(alphabet)}
