"""Embedding: each symbol has a row of weights, and the output at each step is that row."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.layer import BindContext, Calls, Param
from nnsim.engine.ops.projection import bind_windows, connections
from nnsim.engine.ops.sequences import SequenceLayer, steps_of, with_channels
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec

FIRST_RANGE = 0.1  # small, so that a word seen once says little more than it has learnt


class Embedding(SequenceLayer):
    """Turns each word or letter into a short list of numbers that it learns.

    Words that are used alike come to have similar numbers. It goes straight after the input.
    """

    kind: Literal["embedding"] = "embedding"
    title = "Embedding"
    family = "sequence"
    takes = ("ids",)

    size: Annotated[int, setting("Size", "Numbers for each word or letter.", ge=1, le=4096)] = 32

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        steps_of(self.title, inputs[0])
        return with_channels(inputs[0], self.size)

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return {"weights": connections(inputs[0], inputs[0].shape[-1], self.size)}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        weights["weights"][...] = rng.uniform(-FIRST_RANGE, FIRST_RANGE, weights["weights"].shape)

    def bind(self, ctx: BindContext) -> Calls:
        return bind_windows(ctx, ctx.inputs[0], 1, ACTIVATIONS["linear"], 1.0)

    def summary(self) -> str:
        return f"{self.size} numbers each"
