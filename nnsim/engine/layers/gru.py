"""The gated recurrent unit (Cho and others, 2014). Each unit has two gates and a candidate:

candidate = tanh(the input's sum + reset gate × the last state's sum)
state     = update gate × last state + (1 - update gate) × candidate
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from nnsim.engine.activations import ONE, sigmoid, tanh
from nnsim.engine.ops.recurrence import (
    Cell,
    GivesField,
    Recurrent,
    Unrolled,
    memory_biases,
    named_parts,
)
from nnsim.jit.kernels import kernel
from nnsim.jit.simd import LANES, load, store
from nnsim.tensors import Array, Rows


@kernel
def step(gates: Array, fed_sums: Array, before: Rows, states: Array, state: Array) -> None:
    """`gates` holds the input's sums, and is left holding the gates."""
    units = state.shape[1]
    for row in range(len(state)):
        own, fed = gates[row], fed_sums[row]
        for j in range(0, units, LANES):
            count, second, third = units - j, units + j, 2 * units + j
            reset = sigmoid(load(own, j, count) + load(fed, j, count), ONE)
            kept = sigmoid(load(own, second, count) + load(fed, second, count), ONE)
            candidate = tanh(load(own, third, count) + reset * load(fed, third, count), ONE)
            last = load(states, before[row] * units + j, count)
            store(own, j, count, reset)
            store(own, second, count, kept)
            store(own, third, count, candidate)
            store(state, row * units + j, count, candidate + kept * (last - candidate))


@kernel
def step_back(
    gates: Array,
    fed_sums: Array,
    before: Rows,
    states: Array,
    of_state: Array,
    of_states: Array,
    deltas: Array,
    fed_deltas: Array,
) -> None:
    units = of_state.shape[1]
    for row in range(len(of_state)):
        own = gates[row]
        for j in range(0, units, LANES):
            count, second, third = units - j, units + j, 2 * units + j
            reset, kept = load(own, j, count), load(own, second, count)
            candidate, earlier = load(own, third, count), before[row] * units + j
            error = load(of_state, row * units + j, count)
            of_candidate = error * (ONE - kept) * (ONE - candidate * candidate)
            of_reset = of_candidate * load(fed_sums[row], third, count) * reset * (ONE - reset)
            of_kept = error * (load(states, earlier, count) - candidate) * kept * (ONE - kept)
            for into in (deltas[row], fed_deltas[row]):
                store(into, j, count, of_reset)
                store(into, second, count, of_kept)
            store(deltas[row], third, count, of_candidate)
            store(fed_deltas[row], third, count, of_candidate * reset)
            store(of_states, earlier, count, load(of_states, earlier, count) + error * kept)


class Gru(Recurrent):
    """Reads a sequence step by step, with gates that learn when to keep or replace its state.

    It is a lighter relative of the LSTM, and often does as well.
    """

    kind: Literal["gru"] = "gru"
    title = "GRU"
    sums_each = 3

    gives: GivesField = "auto"

    @property
    def steps_given(self) -> str:
        return self.gives

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        weights["bias"].reshape(3, -1)[1] = memory_biases(self.units)

    def cell(self, walk: Unrolled, sums: Array, deltas: Array) -> Cell:
        state, of_state = walk.state(self.units)
        fed_sums, fed_deltas = walk.buffer(3 * self.units), walk.buffer(3 * self.units)
        known = sums, fed_sums, walk.before, state.whole
        back = step_back.bind(*known, of_state.new, of_state.whole, deltas, fed_deltas)
        gates = named_parts(sums, "reset gate", "update gate", "candidate")
        return Cell(
            [walk.at_step(step.bind(*known, state.new))],
            [walk.at_step(back)],
            given=(state, of_state),
            fed_back=(state, of_state),
            shown={"state": state.new, **gates},
            apart=(fed_sums, fed_deltas),
        )
