"""What layers share about sequences, which are (batch, steps, channels) and may be ragged."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from nnsim.engine.layer import Layer, Tensor
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call, kernel
from nnsim.tensors import Array, Rows, TensorSpec


class SequenceLayer(Layer):
    group = "Sequences"
    wants: ClassVar[Mapping[str, object]] = {"encoding": "sequence"}  # of a text: no bag of words


def steps_of(title: str, spec: TensorSpec) -> int:
    if not spec.is_sequence:
        gets = "a picture" if spec.is_picture else f"a list of {spec} numbers"
        raise NnsimError(
            f"{title} works on sequences, such as a series or a text, but gets {gets}."
        )
    return spec.shape[0]


def flat_size(title: str, spec: TensorSpec) -> int:
    if spec.ragged:
        raise NnsimError(
            f"{title} needs the same number of inputs every time, but the sequences differ in "
            "length. Put Pooling over time or a recurrent layer before it."
        )
    return spec.size


def with_channels(spec: TensorSpec, channels: int) -> TensorSpec:
    """A sequence of the same steps."""
    return TensorSpec((spec.shape[0], channels), ragged=spec.ragged)


def lengths_of(value: Tensor) -> Rows:
    batch, steps = value.data.shape[:2]
    return np.full(batch, steps, np.int64) if value.lengths is None else value.lengths


@kernel
def mark_spans(lengths: Rows, steps: int, extra: int, bounds: Rows) -> None:
    """The rows of each sequence, and `extra` more as far as there is room."""
    for i in range(len(lengths)):
        bounds[i, 0], bounds[i, 1] = i * steps, i * steps + min(lengths[i] + extra, steps)


def spans_of(value: Tensor) -> list[Call]:
    """Calls that bring a ragged value's `real` into line with its lengths."""
    if value.lengths is None or value.real is None:
        return []
    return [mark_spans.bind(value.lengths, value.data.shape[1], 0, value.real.bounds)]


@kernel
def scatter(values: Array, rows: Rows, out: Array) -> None:
    for i in range(len(rows)):
        row, into = values[i], out[rows[i]]
        for j in range(len(row)):
            into[j] = row[j]
