"""Long short-term memory (Hochreiter and Schmidhuber, 1997, with the forget gate of Gers, 2000).

Each unit has four sums. Three go through a sigmoid and are gates; one goes through tanh:

    cell  = forget gate × last cell + input gate × candidate
    state = output gate × tanh(cell)

The error goes back along the cell multiplied by nothing but the forget gate, so it can last.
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
def step(gates: Array, before: Rows, cells: Array, cell: Array, state: Array) -> None:
    """`gates` holds the sums, and is left holding the gates."""
    units = state.shape[1]
    for row in range(len(state)):
        own = gates[row]
        for j in range(0, units, LANES):
            count, at = units - j, row * units + j
            taken = sigmoid(load(own, j, count), ONE)
            kept = sigmoid(load(own, units + j, count), ONE)
            shown = sigmoid(load(own, 2 * units + j, count), ONE)
            candidate = tanh(load(own, 3 * units + j, count), ONE)
            new = kept * load(cells, before[row] * units + j, count) + taken * candidate
            store(own, j, count, taken)
            store(own, units + j, count, kept)
            store(own, 2 * units + j, count, shown)
            store(own, 3 * units + j, count, candidate)
            store(cell, at, count, new)
            store(state, at, count, shown * tanh(new, ONE))


@kernel
def step_back(
    gates: Array,
    before: Rows,
    cells: Array,
    cell: Array,
    of_state: Array,
    of_cell: Array,
    of_cells: Array,
    deltas: Array,
) -> None:
    units = cell.shape[1]
    for row in range(len(cell)):
        own, into = gates[row], deltas[row]
        for j in range(0, units, LANES):
            count, at, earlier = units - j, row * units + j, before[row] * units + j
            taken, kept = load(own, j, count), load(own, units + j, count)
            shown, candidate = load(own, 2 * units + j, count), load(own, 3 * units + j, count)
            squashed, error = tanh(load(cell, at, count), ONE), load(of_state, at, count)
            of_new = load(of_cell, at, count) + error * shown * (ONE - squashed * squashed)
            store(into, j, count, of_new * candidate * taken * (ONE - taken))
            store(
                into, units + j, count, of_new * load(cells, earlier, count) * kept * (ONE - kept)
            )
            store(into, 2 * units + j, count, error * squashed * shown * (ONE - shown))
            store(into, 3 * units + j, count, of_new * taken * (ONE - candidate * candidate))
            store(of_cells, earlier, count, of_new * kept)


class Lstm(Recurrent):
    """Reads a sequence step by step, with gates that learn what to store, keep and give out.

    It can remember across many steps, and is the usual choice for text and long patterns.
    """

    kind: Literal["lstm"] = "lstm"
    title = "LSTM"
    sums_each = 4

    gives: GivesField = "auto"

    @property
    def steps_given(self) -> str:
        return self.gives

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        super().initialise(weights, rng)
        taken, kept = weights["bias"].reshape(4, -1)[:2]
        kept[...] = memory_biases(self.units)
        taken[...] = -kept

    def cell(self, walk: Unrolled, sums: Array, deltas: Array) -> Cell:
        (state, of_state), (cell, of_cell) = walk.state(self.units), walk.state(self.units)
        known = sums, walk.before, cell.whole, cell.new
        back = step_back.bind(*known, of_state.new, of_cell.new, of_cell.whole, deltas)
        gates = named_parts(sums, "input gate", "forget gate", "output gate", "candidate")
        return Cell(
            [walk.at_step(step.bind(*known, state.new))],
            [walk.at_step(back)],
            given=(state, of_state),
            fed_back=(state, of_state),
            shown={"state": state.new, "cell": cell.new, **gates},
        )
