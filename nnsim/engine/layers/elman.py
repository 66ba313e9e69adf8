"""Elman's network (1990): context units keep a copy of the neurons' values for the next step.

state   = f(input · weights + context · feedback + bias)
context = state + memory depth × context
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.activations import ACTIVATIONS, Function
from nnsim.engine.ops.recurrence import Cell, GivesField, Recurrent, Unrolled
from nnsim.jit.kernels import kernel
from nnsim.settings import setting
from nnsim.tensors import Array, Rows


@kernel
def remember(values: Array, before: Rows, memory: float, contexts: Array, context: Array) -> None:
    depth = values.dtype.type(memory)
    for row in range(len(values)):
        for j in range(values.shape[1]):
            context[row, j] = values[row, j] + depth * contexts[before[row], j]


@kernel
def remember_back(
    of_context: Array, before: Rows, memory: float, of_contexts: Array, of_values: Array
) -> None:
    depth = of_values.dtype.type(memory)
    for row in range(len(of_values)):
        for j in range(of_values.shape[1]):
            of_values[row, j] += of_context[row, j]
            of_contexts[before[row], j] += depth * of_context[row, j]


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
    activation: Annotated[
        Literal["tanh", "sigmoid", "softsign", "relu"],
        setting("Activation", "The function that turns each neuron's sum into its output."),
    ] = "tanh"

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        # A context grows to about 1 / (1 - depth) times what it copies.
        weights["feedback"][...] *= max(1 - self.memory, 0.05)

    def neurons(self, walk: Unrolled, sums: Array, deltas: Array) -> Cell:
        """A cell that feeds its state back as it is."""
        (state, of_state), function = walk.state(self.units), ACTIVATIONS[self.activation]
        return Cell(
            [walk.at_step(function.forward(sums, state.new, 1.0))],
            [walk.at_step(function.backward(sums, state.new, 1.0, of_state.new, deltas))],
            given=(state, of_state),
            fed_back=(state, of_state),
            shown={"state": state.new},
        )

    def with_context(self, walk: Unrolled, cell: Cell) -> Cell:
        """The cell, with what it gives fed back through context units."""
        values = cell.given[0]
        context, of_context = cell.fed_back = walk.state(values.new.shape[1])
        link = walk.before, self.memory
        back = remember_back.bind(of_context.new, *link, of_context.whole, cell.given[1].new)
        cell.forward.append(walk.at_step(remember.bind(values.new, *link, *context)))
        cell.backward.insert(0, walk.at_step(back))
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

    @property
    def steps_given(self) -> str:
        return self.gives

    def cell(self, walk: Unrolled, sums: Array, deltas: Array) -> Cell:
        return self.with_context(walk, self.neurons(walk, sums, deltas))
