"""The encoding of a memory's words and drawings. See `nnsim.data.patterns.codes`."""

import numpy as np

from nnsim.data.patterns.codes import UNKNOWN, DrawingCode, WordCode, written
from nnsim.data.patterns.encoding import PatternEncoding
from nnsim.project.export.onnx.builder import Builder, Tensor
from nnsim.project.export.onnx.context import Flow, rows_of
from nnsim.project.export.onnx.targets import AnswerTensors, give, outputs_of
from nnsim.project.export.onnx.tokens import (
    CUT_INTO_LETTERS,
    either_case,
    exactly,
    glued,
    is_real,
    pieces_input,
)
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT, Array

_MARKS = list(written(np.array([[-1, 0, 1]])))


def patterns(b: Builder, encoding: PatternEncoding, model: Model) -> None:
    code = encoding.code
    b.outside.append(CUT_INTO_LETTERS)
    b.remarks.append("A memory's weights hold its patterns, so the file can recall them.")
    holds = f"The letters of each pattern, with {UNKNOWN} for one that is not known"
    given = [pieces_input(b, side, "letter", holds) for side in encoding.sides]
    sides = [
        _word(b, code, x) if isinstance(code, WordCode) else _drawing(b, code, x) for x in given
    ]
    state = b("Flatten", b.join(sides, axis=1))
    recalled = b("Reshape", outputs_of(b, model, {MAIN_INPUT: Flow(state)}), [-1, *encoding.shape])
    each = []
    for place, side in enumerate(encoding.sides):
        signs = b("Gather", recalled, place, axis=1)
        letters = _spelt(b, code, signs) if isinstance(code, WordCode) else _drawn(b, code, signs)
        each.append(AnswerTensors(side, glued(b, letters), str))
    give(b, each)


def _codes(code: WordCode) -> Array:
    return np.array([code.encode(letter)[0] for letter in code.alphabet], np.float32)


def _word(b: Builder, code: WordCode, letters: Tensor) -> Tensor:
    """A short word ends in spaces, but an empty one is not known at all."""
    ids = b.look_up(exactly(b, letters, code.length), either_case(code.alphabet) | {"": 0})
    return rows_of(b, _codes(code), b("Where", is_real(b, b.cut(letters, 0, 1)), ids, -1))


def _spelt(b: Builder, code: WordCode, signs: Tensor) -> Tensor:
    exact = b("Equal", b("MatMul", signs, _codes(code).T), float(code.shape[1]))
    # At most one letter is exact. The sum counts from 1, and is 0 where none is.
    numbers = b.total(b("Where", exact, np.arange(len(code.alphabet)) + 1, 0))
    inked = b.cast(b("Not", b("Equal", numbers, 1)), np.int64)
    within = b.cast(b("CumSum", inked, 1, reverse=1), np.bool_)  # not among the spaces at the end
    return b("Where", within, b("Gather", b.text([UNKNOWN, *code.alphabet]), numbers), b.text(""))


def _drawing(b: Builder, code: DrawingCode, letters: Tensor) -> Tensor:
    height, width = code.shape
    signs = {mark: sign for sign, mark in enumerate(_MARKS, -1)}
    lines = b.look_up(exactly(b, letters, height * (width + 1)), signs, other=0)
    return b.cut(b("Reshape", b.cast(lines, np.float32), [-1, height, width + 1]), 0, width)


def _drawn(b: Builder, code: DrawingCode, signs: Tensor) -> Tensor:
    marks = b("Gather", b.text(_MARKS), b("Add", b.cast(b("Sign", signs), np.int64), 1))
    lines = b.join([marks, b.filled(signs, b.text("/"), code.shape[0], 1)])
    return b.cut(b("Flatten", lines), 0, -1)
