"""Long short-term memory (Hochreiter and Schmidhuber, 1997, with the forget gate of Gers, 2000).

Each unit has four sums of the input and the last hidden state. With σ for the sigmoid:

    input gate i = σ(sum)    forget gate f = σ(sum)    output gate o = σ(sum)
    candidate g = tanh(sum)  cell state c = f × last c + i × g    hidden state h = o × tanh(c)

The gradient goes back along the cell state times nothing but f, so it need not vanish.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from nnsim.engine.activations import ONE, sigmoid, tanh
from nnsim.engine.ops.recurrence import Cell, GivesField, Recurrent, Unrolled, memory_biases
from nnsim.jit.kernels import kernel
from nnsim.jit.simd import LANES, load, store
from nnsim.tensors import Array, Rows


@kernel
def step_forward(gates: Array, before: Rows, cells: Array, cell: Array, state: Array) -> None:
    """`gates` holds the sums, and is left holding the gates."""
    units = state.shape[1]
    for row in range(len(state)):
        own = gates[row]
        for j in range(0, units, LANES):
            count, at = units - j, row * units + j
            input_gate = sigmoid(load(own, j, count), ONE)
            forget_gate = sigmoid(load(own, units + j, count), ONE)
            output_gate = sigmoid(load(own, 2 * units + j, count), ONE)
            candidate = tanh(load(own, 3 * units + j, count), ONE)
            c = forget_gate * load(cells, before[row] * units + j, count) + input_gate * candidate
            store(own, j, count, input_gate)
            store(own, units + j, count, forget_gate)
            store(own, 2 * units + j, count, output_gate)
            store(own, 3 * units + j, count, candidate)
            store(cell, at, count, c)
            store(state, at, count, output_gate * tanh(c, ONE))


@kernel
def step_backward(
    gates: Array,
    before: Rows,
    cells: Array,
    cell: Array,
    d_state: Array,
    d_cell: Array,
    d_cells: Array,
    deltas: Array,
) -> None:
    units = cell.shape[1]
    for row in range(len(cell)):
        own, into = gates[row], deltas[row]
        for j in range(0, units, LANES):
            count, at, earlier = units - j, row * units + j, before[row] * units + j
            input_gate, forget_gate = load(own, j, count), load(own, units + j, count)
            output_gate = load(own, 2 * units + j, count)
            candidate = load(own, 3 * units + j, count)
            tanh_c, d_h = tanh(load(cell, at, count), ONE), load(d_state, at, count)
            d_c = load(d_cell, at, count) + d_h * output_gate * (ONE - tanh_c * tanh_c)
            store(into, j, count, d_c * candidate * input_gate * (ONE - input_gate))
            d_forget = d_c * load(cells, earlier, count)
            store(into, units + j, count, d_forget * forget_gate * (ONE - forget_gate))
            store(into, 2 * units + j, count, d_h * tanh_c * output_gate * (ONE - output_gate))
            store(into, 3 * units + j, count, d_c * input_gate * (ONE - candidate * candidate))
            store(d_cells, earlier, count, d_c * forget_gate)


class Lstm(Recurrent):
    """Reads a sequence step by step, with gates that learn what to store, keep and give out.

    It can remember across many steps, and is the usual choice for text and long patterns.
    """

    kind: Literal["lstm"] = "lstm"
    title = "LSTM"
    gates = ("input gate", "forget gate", "output gate", "candidate")

    gives: GivesField = "auto"

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        input_bias, forget_bias = weights["bias"].reshape(4, -1)[:2]
        forget_bias[...] = memory_biases(self.units)
        input_bias[...] = -forget_bias

    def cell(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell:
        (state, d_state), (cell, d_cell) = loop.state(self.units), loop.state(self.units)
        known = sums, loop.before, cell.whole, cell.new
        back = step_backward.bind(*known, d_state.new, d_cell.new, d_cell.whole, deltas)
        forward, backward = loop.at_step(step_forward.bind(*known, state.new)), loop.at_step(back)
        return Cell([forward], [backward], (state, d_state), {"state": state.new, "cell": cell.new})
