"""The encodings of letters: a stream that is to be continued, and words with a symbol a letter."""

import numpy as np

from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.letters.words import WordEncoding
from nnsim.project.export.onnx.builder import END, Builder
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.sequence_layers import last_step
from nnsim.project.export.onnx.targets import AnswerTensors, chosen, decide, give, outputs_of
from nnsim.project.export.onnx.tokens import (
    CUT_INTO_LETTERS,
    either_case,
    glued,
    is_real,
    lengths_of,
    pieces_input,
)
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT


def stream(b: Builder, encoding: StreamEncoding, model: Model) -> None:
    """The letter that follows each opening. See `TextGenerator`."""
    alphabet, target = encoding.alphabet, encoding.targets[0]
    b.outside.append(CUT_INTO_LETTERS)
    letters = pieces_input(b, "letters", "letter", "The letters of each opening")
    ids = b.look_up(letters, {letter: i for i, letter in enumerate(alphabet)}, len(alphabet) - 1)
    start = alphabet.index("\n") if "\n" in alphabet else target.commonest
    outputs = outputs_of(b, model, {MAIN_INPUT: Flow(b("Pad", ids, [0, 1, 0, 0], start))})
    probs = last_step(b, outputs, b("Add", lengths_of(b, letters), 1))
    best = b("ArgMax", b.cut(probs, 0, -1), axis=1, keepdims=0)  # the last is no letter
    give(b, [chosen(b, target.name, list(alphabet), best, probs)])


def words(b: Builder, encoding: WordEncoding, model: Model) -> None:
    """Every letter of every word is one example for the network."""
    target, window = encoding.targets[0], encoding.window
    b.outside.append(CUT_INTO_LETTERS)
    letters = pieces_input(b, "letters", "letter", "The letters of each word")
    shape, real = b("Shape", letters), is_real(b, letters)
    ids = b.look_up(letters, either_case(encoding.alphabet) | {"": 0})  # 0 is the gap
    line = b("Pad", ids, [0, encoding.middle, 0, window - 1 - encoding.middle])
    places = b("Add", b.column(b("Range", 0, b("Gather", shape, 1), 1)), np.arange(window))
    windows = b("Reshape", b("Gather", line, places, axis=1), [-1, window])

    outputs = outputs_of(b, model, {MAIN_INPUT: Flow(windows)})
    each = chosen(b, target.name, target.classes, *decide(b, target, outputs))
    assert each.confidence
    symbols = b("Reshape", each.values, shape, allowzero=1)
    later = b("StringConcat", b.text(encoding.joined(["", ""])), b.cut(symbols, 1, END))
    spelt = glued(b, b("Where", real, b.join([b.cut(symbols, 0, 1), later]), b.text("")))
    sure = b("Where", real, b("Reshape", each.confidence, shape, allowzero=1), 1.0)
    give(b, [AnswerTensors(target.name, spelt, str, b("ReduceProd", sure, [1], keepdims=0))])
