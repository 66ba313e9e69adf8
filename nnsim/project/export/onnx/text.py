"""The encoding of texts: words in. The vocabulary, its pairs and its weighting are inside."""

import numpy as np

from nnsim.data.text.encoding import TextEncoding
from nnsim.data.text.examples import COLUMNS_INPUT
from nnsim.data.text.words import (
    APOSTROPHES,
    PREFIX_LETTERS,
    SHAPE_DIGITS,
    UNSEEN,
    stem,
    word_pattern,
)
from nnsim.project.export.onnx.builder import END, Builder, Tensor
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.tables import columns
from nnsim.project.export.onnx.targets import answer
from nnsim.project.export.onnx.tokens import exactly, lengths_of, pieces_input
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT


def text(b: Builder, encoding: TextEncoding, model: Model) -> None:
    names = [column.name for column in encoding.text_columns]
    sources = " and then ".join(f'"{name}"' for name in names)
    b.outside.append(f'Cut {sources} into words in lower case, and fill up shorter texts with "".')
    b.settings |= {
        "text_columns": names,
        "word_pattern": f"(?V1){word_pattern().pattern}",
        "replace": dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(UNSEEN, ""),
        "spelling": "Join the text columns with a line break. Each match of word_pattern (for "
        "Python's regex package) is a word. In it, replace those characters, apply NFKC, fold the "
        "case, apply NFKC again, and drop any spaces.",
    }
    others = columns(b, encoding)
    words = pieces_input(b, "words", "word", "Each text's words in lower case")
    terms = {term: i for i, term in enumerate(encoding.dictionary.terms) if all(term.split(" "))}
    words = _with_shapes(b, words, terms)
    if encoding.encoding == "bag":
        fed = {MAIN_INPUT: Flow(b.join([_bag(b, encoding, words, terms), *others]))}
    else:
        read = exactly(b, words, encoding.length)
        fed = {MAIN_INPUT: Flow(b.look_up(read, terms), lengths_of(b, read))}
        fed |= {COLUMNS_INPUT: Flow(b.join(others))} if others else {}
    answer(b, model, fed)


def _with_shapes(b: Builder, words: Tensor, terms: dict[str, int]) -> Tensor:
    """An unknown number becomes its shape. See `nnsim.data.text.words.shape`."""
    known = dict.fromkeys((word for term in terms for word in term.split(" ")), 0)
    if not (lengths := [digits for digits in SHAPE_DIGITS if "#" * digits in known]):
        return words
    shapes = words
    for digits in lengths:
        times = f"{digits}," if digits == SHAPE_DIGITS[-1] else digits
        fits = b("RegexFullMatch", words, pattern=f"[^0-9]*(?:[0-9][^0-9]*){{{times}}}")
        shapes = b("Where", fits, b.text("#" * digits), shapes)
    return b("Where", b.cast(b.look_up(words, known, other=1), np.bool_), shapes, words)


def _bag(b: Builder, encoding: TextEncoding, words: Tensor, terms: dict[str, int]) -> Tensor:
    """(batch, terms). See `Vocabulary.bags`."""
    pairs = {term: i for term, i in terms.items() if " " in term}
    single = {term: i for term, i in terms.items() if term not in pairs}
    prefixes = {term[:PREFIX_LETTERS]: i for term, i in single.items() if stem(term) == term}
    found = [b.look_up(words, single)]
    if pairs:
        firsts = b("StringConcat", b.cut(words, 0, -1), b.text(" "))
        found.append(b.look_up(b("StringConcat", firsts, b.cut(words, 1, END)), pairs))
    if prefixes:  # ONNX cannot take the beginning of a text
        b.outside.append(f'Give the first {PREFIX_LETTERS} letters of each word as "stems".')
        given = pieces_input(b, "stems", "word", f"The first {PREFIX_LETTERS} letters of each word")
        found.append(b.look_up(given, prefixes))
    places, count = b.join(found), len(encoding.dictionary)
    ones = b("Expand", 1.0, b("Shape", places))
    # What is unknown has the place -1, and is counted in a spare last column.
    zeros = b.filled(words, 0.0, count + 1)
    counts = b.cut(b("ScatterElements", zeros, places, ones, axis=1, reduction="add"), 0, count)
    if encoding.weighting == "counts":
        return counts
    present = b("Min", counts, 1.0)
    if encoding.weighting == "presence":
        return present
    often = b("Add", present, b("Log", b("Max", counts, 1.0)))
    values = b("Mul", often, encoding.dictionary.scales().astype(np.float32))
    return b("Div", values, b("Max", b("ReduceL2", values, [1]), 1e-12))
