"""Elman's network (1990): context units keep a copy of the neurons' values for the next step.

state   = f(input · weights + context · feedback + bias)
context = state + memory depth × context
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.activations import ACTIVATION, ACTIVATIONS, Function
from nnsim.engine.ops.recurrence import Cell, GivesField, Recurrent, Unrolled
from nnsim.jit.kernels import kernel
from nnsim.settings import setting
from nnsim.tensors import Array, Rows


@kernel
def add_context(
    values: Array, before: Rows, memory: float, contexts: Array, context: Array
) -> None:
    depth = values.dtype.type(memory)
    for row in range(len(values)):
        for j in range(values.shape[1]):
            context[row, j] = values[row, j] + depth * contexts[before[row], j]


@kernel
def add_context_backward(
    d_context: Array, before: Rows, memory: float, d_contexts: Array, d_values: Array
) -> None:
    depth = d_values.dtype.type(memory)
    for row in range(len(d_values)):
        for j in range(d_values.shape[1]):
            d_values[row, j] += d_context[row, j]
            d_contexts[before[row], j] += depth * d_context[row, j]


class WithContext(Recurrent):
    """What Elman and Jordan share: plain neurons, and context units that remember some values."""

    memory: Annotated[
        float,
        setting(
            "Memory depth",
            "The share of its last value that a context unit keeps. At 0 it is a plain copy; "
            "nearer 1 it reaches further back.",
            ge=0,
            le=1,
        ),
        Field(examples=[0.5]),
    ] = 0.0
    activation: Annotated[Literal["tanh", "sigmoid", "softsign", "relu"], ACTIVATION] = "tanh"

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        # A context grows to about 1 / (1 - depth) times what it copies.
        weights["feedback"][...] *= max(1 - self.memory, 0.05)

    def neurons(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell:
        """A cell that feeds its state back as it is."""
        (state, d_state), function = loop.state(self.units), ACTIVATIONS[self.activation]
        forward = loop.at_step(function.forward(sums, state.new, 1.0))
        backward = loop.at_step(function.backward(sums, state.new, 1.0, d_state.new, deltas))
        return Cell([forward], [backward], (state, d_state), {"state": state.new})

    def with_context(self, loop: Unrolled, cell: Cell) -> Cell:
        """The cell, with what it gives fed back through context units."""
        values = cell.given[0]
        context, d_context = cell.fed_back = loop.state(values.new.shape[1])
        link = loop.before, self.memory
        back = add_context_backward.bind(d_context.new, *link, d_context.whole, cell.given[1].new)
        cell.forward.append(loop.at_step(add_context.bind(values.new, *link, *context)))
        cell.backward.insert(0, loop.at_step(back))
        cell.shown["context"] = context.new
        return cell

    def summary(self) -> str:
        memory = f", memory {self.memory:g}" if self.memory else ""
        return f"{self.units} × {ACTIVATIONS[self.activation].title}{memory}"

    def function(self) -> tuple[Function, float]:
        return ACTIVATIONS[self.activation], 1.0


class Elman(WithContext):
    """Neurons that see the input and, through context units, their own values of the step before.

    The simplest recurrent layer. It suits short patterns; for long ones, use an LSTM.
    """

    kind: Literal["elman"] = "elman"
    title = "Elman"

    gives: GivesField = "auto"

    def cell(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell:
        return self.with_context(loop, self.neurons(loop, sums, deltas))
