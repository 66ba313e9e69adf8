"""What the mappings of layers share: what flows along a link, and a layer's place."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nnsim.project.export.onnx.builder import Builder, Tensor
from nnsim.tensors import Array, TensorSpec


@dataclass(frozen=True)
class Flow:
    """(batch, *spec.held). Ids are int64, and sparse numbers are spelt out."""

    data: Tensor
    lengths: Tensor | None = None  # (batch,), of ragged sequences
    winners: Tensor | None = None  # (batch,), of competing neurons


@dataclass(frozen=True)
class NodeContext:
    """A layer's place in a network."""

    inputs: list[Flow]
    sources: list[TensorSpec]  # of the inputs
    spec: TensorSpec  # of the output
    weights: Mapping[str, Array]
    stream: bool  # sequences have any number of steps, and none may see a later one

    @property
    def x(self) -> Tensor:
        return self.inputs[0].data

    def giving(self, data: Tensor) -> Flow:
        """The output, with the input's lengths if it still has steps."""
        return replace(self.inputs[0], data=data) if self.spec.ragged else Flow(data)


def rows_of(b: Builder, table: Array, ids: Tensor) -> Tensor:
    """The id -1, for none, finds a row of zeros at the end."""
    return b("Gather", np.pad(table, ((0, 1), (0, 0))), ids)


def weighted(b: Builder, x: Tensor, source: TensorSpec, weights: Array) -> Tensor:
    """x · weights, along the last axis."""
    return rows_of(b, weights, x) if source.kind == "ids" else b("MatMul", x, weights)
