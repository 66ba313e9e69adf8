"""Raw cells as numbers and labels, by the rules of `nnsim.data.columns.cells`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from nnsim.data.columns.cells import (
    LOOKALIKES,
    MISSING,
    NO_VALUE,
    PLAIN,
    is_code,
    label_key,
    parse_number,
)
from nnsim.project.export.onnx.builder import BATCH, Builder, Tensor

_SPACE = "[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"  # as `str.split`
_UNSEEN = f"[{''.join(chr(code) for code, plain in LOOKALIKES.items() if plain is None)}]"
_TWINS = {
    chr(plain): [chr(code) for code in LOOKALIKES if LOOKALIKES[code] == plain]
    for plain in LOOKALIKES.values()
    if plain is not None
}
_AT_ONCE = 20_000  # characters in one pattern, roughly, since a runtime limits its size
_COARSEST = 2e-5  # standard deviations: the most that rounding to float32 may move a value


def fits_float32(largest: float, std: float) -> bool:
    """Whether numbers up to this size keep the digits that tell them apart."""
    size = abs(largest)
    return size < 1e38 and bool(np.spacing(np.float32(size)) / 2 <= _COARSEST * std)


def _literal(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def _loosely(text: str) -> str:
    """With each character's lookalikes, and any spaces for a space."""
    forms = ([each, *_TWINS.get(each, ())] for each in " ".join(text.split()))
    return "".join(
        f"{_SPACE}+" if own[0] == " " else f"(?:{'|'.join(map(_literal, own))})" for own in forms
    )


def _spellings(label: str, match_case: bool = False) -> str:
    """A pattern for the cells that have this label's `label_key`."""
    key, own = label_key(label, match_case), label.strip()
    stop = r"\.?" * (label_key(f"{key}.", match_case) == key)
    if PLAIN["point"].fullmatch(key) and not is_code(key):
        size = key.removeprefix("-")
        whole, _, fraction = size.partition(".")
        sign = "-" if key != size else "[-+]?" if key == "0" else r"\+?"
        start = "0*" if whole == "0" and fraction else f"0*{whole}"
        pattern = rf"{sign}(?:{start}\.{fraction}0*|{_loosely(size)}{stop})|{_literal(own)}"
    else:
        own = own if key.endswith(".") else own.removesuffix(".")
        own = key if own.isascii() else own  # then it adds nothing
        forms = {unicodedata.normalize(f, each) for f in ("NFC", "NFD") for each in (key, own)}
        pattern = f"(?:{'|'.join(map(_loosely, sorted(forms)))}){stop}"
    return f"{_UNSEEN}*(?{'' if match_case else 'i'}:{pattern}){_UNSEEN}*"


def _matches(b: Builder, cells: Tensor, patterns: Sequence[str]) -> Tensor:
    count = max(_AT_ONCE // max(map(len, patterns)), 1)
    groups = ("|".join(patterns[i : i + count]) for i in range(0, len(patterns), count))
    found = [b("RegexFullMatch", cells, pattern=f"{_SPACE}*(?:{g}){_SPACE}*") for g in groups]
    return b.chained("Or", found)


def is_absent(
    b: Builder, cells: Tensor, stand_ins: Iterable[str], among_numbers: bool, keep_na: bool = False
) -> Tensor:
    blanks = MISSING - {"NA"} if keep_na else MISSING
    patterns = [*map(_literal, sorted(blanks)), *map(_spellings, stand_ins)]
    if among_numbers:
        patterns += [f"(?i:{_literal(word)})" for word in sorted(NO_VALUE)]
    return _matches(b, cells, patterns)


def label_places(
    b: Builder, cells: Tensor, labels: Sequence[str], match_case: bool = False
) -> Tensor:
    """Each cell's place among the labels, or -1.

    ONNX cannot trim a text, but it can match one. A pattern for each bit of the place finds the
    labels that have that bit, so 500 labels take 9 answers of yes or no.
    """
    numbers = {label_key(label, match_case): n for n, label in enumerate(labels, 1)}.values()
    patterns = {n: _spellings(labels[n - 1], match_case) for n in numbers}  # none overlap
    places = b.filled(cells, -1)
    for bit in (1 << shift for shift in range(len(labels).bit_length())):
        having = [pattern for number, pattern in patterns.items() if number & bit]
        if having:
            places = b("Add", places, b("Where", _matches(b, cells, having), bit, 0))
    return places


def has_tag(b: Builder, cells: Tensor, tag: str, separator: str, match_case: bool) -> Tensor:
    """Whether each cell lists the tag, between separators or in brackets."""
    own, mark = f"{_SPACE}*{_spellings(tag, match_case)}{_SPACE}*", _literal(separator)
    bare = f"(?s:.*{mark})?{own}(?s:{mark}.*)?"
    listed = rf"""[\[{{](?s:.*,)?{_SPACE}*["']?{own}["']?{_SPACE}*(?s:,.*)?[\]}}]"""
    return _matches(b, cells, [bare, listed])


def number_input(
    b: Builder, name: str, what: str, stand_ins: Sequence[str], narrow: bool, **details: Any
) -> Tensor:
    """A new input, as float64 with NaN where missing. Unless it is `narrow`, it is fed as text."""
    type = np.float32 if narrow else np.float64
    if narrow:
        values = b.input(name, type, (BATCH,), f"{what}, or NaN where missing.", **details)
    else:
        holds = f'{what}, written out as in "1700000000.25", or "" where missing.'
        cells = b.input(name, str, (BATCH,), holds, **details)
        b.remarks.append(f'"{name}" is fed as text, because float32 would lose digits that matter.')
        # A cast would read "1,234" as 1. This way, what is no plain number stops the run.
        cells = b("Where", is_absent(b, cells, stand_ins, True), b.text("NaN"), cells)
        plain = _matches(b, cells, [PLAIN["point"].pattern, "NaN"])
        values = b.cast(b("Where", plain, cells, b.text("not a number")), type)
    for cell in stand_ins:
        number = parse_number(cell)
        number = parse_number(cell, "comma") if number is None else number
        if number is not None and abs(number) <= float(np.finfo(type).max):
            values = b("Where", b("Equal", values, type(number)), type(np.nan), values)
    return b.cast(values, np.float64)
