"""Associative memories. Neurons are +1 or -1, and take turns to follow the sign of their sum:

    sum = the other neurons' states · weights        state = sign(sum)

A state of 0 means "not known", and a turn in which no source is known is skipped. The state
runs downhill until it rests, with luck on a pattern that was stored.
"""

from abc import abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Param
from nnsim.engine.layers.competitive import Reconstructing
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call, kernel
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec, as_rows

MOST_NEURONS = 4096
TIE = 1e-5  # a sum that is 0 but for rounding
_TURNS = 8  # in which a Hopfield network's neurons are gone through once


@kernel
def _begin(inputs: Array, states: Array) -> None:
    for example in range(len(inputs)):
        for i in range(inputs.shape[1]):
            states[example, i] = np.sign(inputs[example, i])


@kernel
def _respond(weights: Array, first_source: int, first: int, sums: Array, states: Array) -> None:
    """One neuron after another, from `first` on. `weights` has a row for each of them."""
    for example in range(len(states)):
        sources = states[example, first_source : first_source + weights.shape[1]]
        if not sources.any():
            continue
        for unit in range(len(weights)):
            row, total = weights[unit], weights.dtype.type(0)
            for i in range(len(row)):
                total += row[i] * sources[i]
            sums[example, first + unit] = total
            states[example, first + unit] = np.sign(total) if abs(total) > TIE else 0


class Memory(Reconstructing):
    rounds: Annotated[
        int,
        setting("Rounds", "How often every neuron may change, at most.", more=True, ge=1, le=100),
    ] = 12

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if not data.signs:
            raise NnsimError(
                f"{self.title} stores words or drawn patterns. On the Data tab, read the data as "
                "Patterns, or open one of the memory samples."
            )
        if inputs[0].size > MOST_NEURONS:
            raise NnsimError(f"{self.title} can have at most {MOST_NEURONS:,} neurons.")
        return super().output(inputs, data)

    @abstractmethod
    def turns(self, weights: Mapping[str, Array], sums: Array, states: Array) -> list[Call]:
        """One round, in steps that are worth watching."""

    def bind(self, ctx: BindContext) -> Calls:
        states, sums = ctx.output.data, ctx.buffer(*ctx.output.data.shape)
        calls = self.passing_nothing_back(ctx)
        calls.shown = {"sums": sums}
        calls.forward = [_begin.bind(as_rows(ctx.inputs[0].data), states)]
        calls.forward += self.turns(ctx.weights, sums, states) * self.rounds
        return calls

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return next(iter(weights.values()))

    def why_not(self, batch_size: int) -> str | None:
        return f"The neurons of {self.title} are steps, so no gradient can flow back through them."


class Hopfield(Memory):
    """A memory in which every neuron feeds all the others. It mends a damaged pattern.

    It takes the place of the output layer, and is filled by Hebbian or pseudo-inverse storage.
    """

    kind: Literal["hopfield"] = "hopfield"
    title = "Hopfield"

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return {"mutual": Param((output.size, output.size))}

    def turns(self, weights: Mapping[str, Array], sums: Array, states: Array) -> list[Call]:
        mutual = weights["mutual"]
        ends = sorted({len(mutual) * turn // _TURNS for turn in range(_TURNS + 1)})
        return [_respond.bind(mutual[a:b], 0, a, sums, states) for a, b in pairwise(ends)]


class Bidirectional(Memory):
    """A bidirectional associative memory: two sides feed each other, so each recalls the other.

    It takes the place of the output layer, and is filled by Hebbian or pseudo-inverse storage.
    """

    kind: Literal["bam"] = "bam"
    title = "Pair memory"

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        left = output.size // 2
        right = output.size - left
        return {"forward": Param((right, left)), "backward": Param((left, right))}

    def turns(self, weights: Mapping[str, Array], sums: Array, states: Array) -> list[Call]:
        left = len(weights["backward"])
        return [
            _respond.bind(weights["forward"], 0, left, sums, states),
            _respond.bind(weights["backward"], left, 0, sums, states),
        ]
