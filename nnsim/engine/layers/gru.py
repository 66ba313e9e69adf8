"""The gated recurrent unit (Cho and others, 2014). With σ for the sigmoid, each unit has:

reset gate r = σ(sum)    update gate z = σ(sum)
candidate n = tanh(the input's sum + r × the last h's sum)
hidden state h = z × last h + (1 - z) × n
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
def step_forward(gates: Array, fed_sums: Array, before: Rows, states: Array, state: Array) -> None:
    """`gates` holds the input's sums, and is left holding the gates."""
    units = state.shape[1]
    for row in range(len(state)):
        own, fed = gates[row], fed_sums[row]
        for j in range(0, units, LANES):
            count, second, third = units - j, units + j, 2 * units + j
            reset = sigmoid(load(own, j, count) + load(fed, j, count), ONE)
            update = sigmoid(load(own, second, count) + load(fed, second, count), ONE)
            candidate = tanh(load(own, third, count) + reset * load(fed, third, count), ONE)
            last = load(states, before[row] * units + j, count)
            store(own, j, count, reset)
            store(own, second, count, update)
            store(own, third, count, candidate)
            store(state, row * units + j, count, candidate + update * (last - candidate))


@kernel
def step_backward(
    gates: Array,
    fed_sums: Array,
    before: Rows,
    states: Array,
    d_state: Array,
    d_states: Array,
    deltas: Array,
    fed_deltas: Array,
) -> None:
    units = d_state.shape[1]
    for row in range(len(d_state)):
        own = gates[row]
        for j in range(0, units, LANES):
            count, second, third = units - j, units + j, 2 * units + j
            reset, update = load(own, j, count), load(own, second, count)
            candidate, earlier = load(own, third, count), before[row] * units + j
            d_h = load(d_state, row * units + j, count)
            d_candidate = d_h * (ONE - update) * (ONE - candidate * candidate)
            d_reset = d_candidate * load(fed_sums[row], third, count) * reset * (ONE - reset)
            d_update = d_h * (load(states, earlier, count) - candidate) * update * (ONE - update)
            for into in (deltas[row], fed_deltas[row]):
                store(into, j, count, d_reset)
                store(into, second, count, d_update)
            store(deltas[row], third, count, d_candidate)
            store(fed_deltas[row], third, count, d_candidate * reset)
            store(d_states, earlier, count, load(d_states, earlier, count) + d_h * update)


class Gru(Recurrent):
    """Reads a sequence step by step, with gates that learn when to keep or replace its state.

    It is a lighter relative of the LSTM, and often does as well.
    """

    kind: Literal["gru"] = "gru"
    title = "GRU"
    gates = ("reset gate", "update gate", "candidate")

    gives: GivesField = "auto"

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        weights["bias"].reshape(3, -1)[1] = memory_biases(self.units)

    def cell(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell:
        state, d_state = loop.state(self.units)
        fed_sums, fed_deltas = loop.buffer(3 * self.units), loop.buffer(3 * self.units)
        known = sums, fed_sums, loop.before, state.whole
        back = step_backward.bind(*known, d_state.new, d_state.whole, deltas, fed_deltas)
        forward, backward = loop.at_step(step_forward.bind(*known, state.new)), loop.at_step(back)
        shown = {"state": state.new}
        return Cell([forward], [backward], (state, d_state), shown, apart=(fed_sums, fed_deltas))
