"""Puts the file together, writes it, and says how to use it."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import onnx

from nnsim.errors import NnsimError
from nnsim.files import is_there, replacing
from nnsim.project.export.onnx import images, letters, patterns, series, tables, text
from nnsim.project.export.onnx.builder import BATCH, Builder, Port
from nnsim.project.model import Model

ENCODINGS: dict[str, Callable[[Builder, Any, Model], None]] = {
    "table": tables.table,
    "series": series.series,
    "images": images.images,
    "text": text.text,
    "letters": letters.stream,
    "word-letters": letters.words,
    "patterns": patterns.patterns,
}
"""By kind of encoding. Each declares the inputs, runs the network and declares the outputs.

A kind that is not here is refused.
"""
_FORMAT = "nnsim-onnx-guide"
_MOST_NAMED = 12


def save(model: Model, path: Path) -> list[str]:
    """For `formats.export`, which has checked the path and screened the model."""
    b = Builder()
    if model.encoding.kind not in ENCODINGS:
        raise NnsimError(
            f"A model of {model.encoding.kind} cannot be exported to ONNX. Export the model alone "
            "as a .nnsim file."
        )
    ENCODINGS[model.encoding.kind](b, model.encoding, model)
    made, guide = b.finish(), _guide(b)
    onnx.helper.set_model_props(made, {"nnsim": guide})
    content = made.SerializeToString()
    onnx.checker.check_model(content)

    beside = path.with_name(f"{path.name}.json")
    files = {path: content}
    if b.outside or _is_guide(beside):  # an earlier model's guide must not stay beside this one
        if is_there(beside) and not _is_guide(beside):
            raise NnsimError(
                f"The model needs a guide beside it, which would overwrite {beside}. "
                "Choose another name."
            )
        files[beside] = guide.encode()
    with ExitStack() as stack:  # both are written out before either takes its place
        for each, held in reversed(files.items()):
            stack.enter_context(replacing(each)).write(held)

    said = [f"Inputs: {_listed(b.inputs)}.", f"Outputs: {_listed(b.outputs)}.", *b.remarks]
    if b.outside:
        said.append(f"Left to the program that feeds it: {' '.join(b.outside)}")
    if beside in files:
        said.append(f"{beside.name}, beside it, has the details.")
    return said


def _guide(b: Builder) -> str:
    guide = {
        "format": _FORMAT,
        "inputs": [port.described() for port in b.inputs],
        "outputs": [port.described() for port in b.outputs],
        "outside": b.outside,
        "settings": b.settings,
    }
    return json.dumps(guide, ensure_ascii=False, indent=2) + "\n"


def _is_guide(path: Path) -> bool:
    """Whether an export wrote it."""
    try:
        with path.open("rb") as file:
            return f'"format": "{_FORMAT}"'.encode() in file.read(64)
    except OSError:
        return False


def _listed(ports: Sequence[Port]) -> str:
    def named(port: Port) -> str:
        sizes = " × ".join(str(size) if isinstance(size, int) else "any" for size in port.shape[1:])
        each = f", {sizes} each" if port.shape[0] == BATCH and sizes else ""
        return f'"{port.name}" ({port.described()["type"]}{each})'

    more = f" and {len(ports) - _MOST_NAMED:,} more" * (len(ports) > _MOST_NAMED)
    return ", ".join(map(named, ports[:_MOST_NAMED])) + more
