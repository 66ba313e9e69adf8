"""Neurons that compete for each example. The one whose weights lie nearest to it wins:

    sums = -|input - prototype|²            output = the winner's prototype

The output is thus the example as the layer remembers it, and the loss is how far off that is.
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Layer, Param
from nnsim.engine.ops.arrays import clear
from nnsim.errors import NnsimError
from nnsim.jit.kernels import kernel
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec, as_rows, by_last_axis


@kernel
def _compete(inputs: Array, prototypes: Array, sums: Array, winners: Array, out: Array) -> None:
    for example in range(len(inputs)):
        row, winner = inputs[example], 0
        for unit in range(len(prototypes)):
            prototype, total = prototypes[unit], inputs.dtype.type(0)
            for i in range(len(row)):
                total -= (row[i] - prototype[i]) * (row[i] - prototype[i])
            sums[example, unit] = total
            if total > sums[example, winner]:
                winner = unit
        winners[example] = winner
        for i in range(len(row)):
            out[example, i] = prototypes[winner, i]


@kernel
def _winner_gradients(gradient: Array, winners: Array, d_prototypes: Array) -> None:
    d_prototypes.fill(0)
    for example in range(len(gradient)):
        for i in range(gradient.shape[1]):
            d_prototypes[winners[example], i] += gradient[example, i]


class Reconstructing(Layer):
    """A last layer that gives back its version of the input, and so is a network by itself."""

    group = "Maps and memories"
    place = "last"

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if not (data.mirrored and data.target):
            raise NnsimError(f"{self.title} needs a table or images with no target.")
        if inputs[0].size != data.target.size or inputs[0].ragged:
            raise NnsimError(f"{self.title} must come straight after the input.")
        return data.target

    def passing_nothing_back(self, ctx: BindContext) -> Calls:
        """The output is flat wherever it does not jump, so every gradient starts as 0."""
        gradients = [*ctx.gradients.values(), ctx.inputs[0].gradient]
        return Calls(backward=[clear(each) for each in gradients if each is not None])


class _Competing(Reconstructing):
    @property
    def grid(self) -> tuple[int, ...]:
        raise NotImplementedError

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return {"prototypes": Param((*self.grid, output.size))}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        weights["prototypes"][...] = rng.uniform(-0.1, 0.1, weights["prototypes"].shape)

    def bind(self, ctx: BindContext) -> Calls:
        inputs, prototypes = as_rows(ctx.inputs[0].data), by_last_axis(ctx.weights["prototypes"])
        sums, winners = ctx.buffer(len(inputs), len(prototypes)), np.zeros(len(inputs), np.int64)
        calls = self.passing_nothing_back(ctx)
        calls.shown = {"sums": sums, "winners": winners}
        calls.forward = [_compete.bind(inputs, prototypes, sums, winners, ctx.output.data)]
        if ctx.output.gradient is not None and ctx.gradients:
            d_out, d_prototypes = ctx.output.gradient, by_last_axis(ctx.gradients["prototypes"])
            calls.backward.append(_winner_gradients.bind(d_out, winners, d_prototypes))
        return calls

    def why_not(self, batch_size: int) -> str | None:
        return "Among competing neurons only the winner gets a gradient, so most would never learn."


class Competitive(_Competing):
    """Clustering: sorts examples into groups with no target, one group for each neuron.

    It takes the place of the output layer, and learns by the Kohonen rule.
    """

    kind: Literal["competitive"] = "competitive"
    title = "Competitive"

    units: Annotated[int, setting("Groups", "How many neurons compete.", ge=2, le=1000)] = 4

    @property
    def grid(self) -> tuple[int, ...]:
        return (self.units,)

    def summary(self) -> str:
        return f"{self.units} groups"

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return weights["prototypes"]


class SelfOrganisingMap(_Competing):
    """A self-organising map: a grid of competing neurons on which like examples land together.

    It takes the place of the output layer, needs no target, and learns by the Kohonen rule.
    """

    kind: Literal["som"] = "som"
    title = "Kohonen map"
    tiled = True

    rows: Annotated[int, setting("Rows", "Neurons down the map. 1 is a chain.", ge=1, le=30)] = 8
    columns: Annotated[int, setting("Columns", "Neurons across the map.", ge=2, le=30)] = 8

    @property
    def grid(self) -> tuple[int, ...]:
        return self.rows, self.columns

    def summary(self) -> str:
        return f"{self.rows} × {self.columns}"

    def picture(self, weights: Mapping[str, Array]) -> Array:
        """The map of each of the first few inputs, side by side."""
        maps = weights["prototypes"][..., :3].transpose(0, 2, 1)  # (rows, inputs, columns)
        spaced = np.pad(maps, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
        return as_rows(spaced)[:, :-1]
