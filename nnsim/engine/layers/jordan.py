"""Jordan's network (1986): context units keep a copy of the outputs for the next step.

state   = f(input · weights + context · feedback + bias)
readout = state · readout weights + readout bias
context = readout + memory depth × context
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.initialisation import init_weights
from nnsim.engine.layer import Param, Tensor
from nnsim.engine.layers.elman import WithContext
from nnsim.engine.ops.recurrence import Cell, GivesField, Unrolled
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec


class Jordan(WithContext):
    """Neurons that see the input and, through context units, the outputs of the step before.

    The outputs are a linear readout of the neurons, so the layer remembers what it has answered.
    """

    kind: Literal["jordan"] = "jordan"
    title = "Jordan"

    outputs: Annotated[
        int | None,
        setting(
            "Outputs",
            "How many values are read out and fed back.",
            unset="As the target",
            ge=1,
            le=4096,
        ),
        Field(examples=[3]),
    ] = None
    gives: GivesField = "auto"

    def width(self, data: DataSpec) -> int:
        return self.outputs or (data.target.shape[-1] if data.target else 1)

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return super().parameters(inputs, output) | {
            "readout": Param((self.units, output.shape[-1]), decays=True),
            "readout_bias": Param(output.shape[-1:]),
        }

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        readout = {"weights": weights["readout"], "bias": weights["readout_bias"]}
        init_weights(readout, "suited", 0, 1, rng)

    def cell(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell:
        cell, bias = self.neurons(loop, sums, deltas), loop.ctx.weights["readout_bias"]
        state, d_state = cell.given
        product = loop.product(Tensor(state.new, d_state.new), self.units, "readout", None)
        readout, d_readout = cell.given = loop.state(len(bias))
        cell.forward.append(product.forward(bias, readout.new, loop.now))
        cell.shown["readout"] = readout.new
        if gradients := loop.ctx.gradients:
            transposing, passing_back = product.input_gradients(d_readout.new, rows=loop.now)
            cell.first, cell.backward = [transposing], [passing_back, *cell.backward]
            d_weights = gradients["readout"], gradients["readout_bias"]
            cell.last = product.weight_gradients(d_readout.new, *d_weights)
        return self.with_context(loop, cell)
