"""What recurrent layers share: the loop through time, and backpropagation through it.

At each step a layer's sums come from the input and from what it fed back one step before:

    sums = input · weights + bias + fed back · feedback

Backward, the steps are taken from last to first, and each passes a gradient to the one before.
The weights' gradients are the sum over all steps. In a stream, the state goes on from the last
batch, but no gradient goes back into that batch (truncated backpropagation through time).

Inner buffers hold one row for each real step of each example, a step's rows together and the
longest example first, so that padding costs nothing. A state has the batch's first states on top.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import log, prod
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from nnsim.engine.initialisation import init_weights
from nnsim.engine.layer import BindContext, Calls, Param, Tensor
from nnsim.engine.ops.arrays import clear
from nnsim.engine.ops.projection import Projection, connections
from nnsim.engine.ops.sequences import SequenceLayer, lengths_of, scatter, steps_of, with_channels
from nnsim.jit.kernels import Call, Spans, kernel, repeated
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, Rows, TensorSpec, by_last_axis, copy_rows

GivesField = Annotated[
    Literal["auto", "last", "every"],
    setting(
        "Steps given",
        "The last step alone, or every step. Auto gives every step where a later layer or the "
        "target needs them.",
        more=True,
    ),
    Field(examples=["every"]),
]


@kernel
def _schedule(
    lengths: Rows,
    steps: int,
    order: Rows,
    places: Rows,
    before: Rows,
    lasts: Rows,
    edges: Rows,
    longest: Rows,
    bounds: Rows,
) -> None:
    batch = len(lengths)
    for example in range(batch):  # an insertion sort, longest first
        at = example
        while at and lengths[order[at - 1]] < lengths[example]:
            order[at] = order[at - 1]
            at -= 1
        order[at], lasts[example] = example, example
    longest[0], row = lengths[order[0]], 0
    for step in range(longest[0]):
        for at in range(batch):
            example = order[at]
            if lengths[example] <= step:
                break
            places[row], before[row] = example * steps + step, lasts[example]
            lasts[example] = batch + row
            row += 1
        edges[step + 1] = row
    bounds[0, 1] = row


@kernel
def _set_clock(clock: Rows, longest: Rows, backward: int) -> None:
    clock[0] = longest[0] if backward else -1


@kernel
def _tick(clock: Rows, direction: int, edges: Rows, bounds: Rows) -> None:
    clock[0] += direction
    bounds[0, 0], bounds[0, 1] = edges[clock[0]], edges[clock[0] + 1]


@kernel
def _carry(carried: Rows, lasts: Rows, state: Array) -> None:
    for example in range(len(carried)):
        for j in range(state.shape[1]):
            state[example, j] = state[lasts[example], j] if carried[example] else 0


class State(NamedTuple):
    """Values that the next step reads."""

    whole: Array  # (batch + rows, width): row `before[i]` is what row i reads
    new: Array  # (rows, width): the same without the first states


class Unrolled:
    """The tables and buffers of one recurrent layer at one batch size."""

    def __init__(self, ctx: BindContext) -> None:
        self.ctx, self.source = ctx, ctx.inputs[0]
        self.batch, self.steps = self.source.data.shape[:2]
        self.count = self.batch * self.steps
        self.places = np.zeros(self.count, np.int64)  # of each row, in (batch × steps)
        self.before = np.zeros(self.count, np.int64)  # the row of a state that each row reads
        self.lasts = np.zeros(self.batch, np.int64)  # the row of each example's last state
        self.all, self.now = Spans.room_for(1), Spans.room_for(1)  # rows: all, and this step's
        self._edges, self._longest = np.zeros(self.steps + 1, np.int64), np.zeros(1, np.int64)
        self._by_row = [self.before]
        self.carrying: list[Call] = []
        self.clearing: list[Call] = []
        tables = self.places, self.before, self.lasts, self._edges, self._longest, self.all.bounds
        order = np.zeros(self.batch, np.int64)
        self.tables = [_schedule.bind(lengths_of(self.source), self.steps, order, *tables)]

    def buffer(self, width: int) -> Array:
        self._by_row.append(self.ctx.buffer(self.count, width))
        return self._by_row[-1]

    def _state(self, width: int) -> State:
        whole = self.ctx.buffer(self.batch + self.count, width)
        self._by_row.append(whole[self.batch :])
        return State(whole, self._by_row[-1])

    def state(self, width: int) -> tuple[State, State]:
        """A state, and its gradient, which is 0 when the loop back begins."""
        state, gradient = self._state(width), self._state(width)
        if self.ctx.carried is not None:
            self.carrying.append(_carry.bind(self.ctx.carried, self.lasts, state.whole))
        self.clearing += [
            clear(gradient.whole[: self.batch]),
            self.all.only(clear(gradient.new), gradient.new),
        ]
        return state, gradient

    def product(self, source: Tensor, channels: int, name: str, corners: Rows | None) -> Projection:
        """With the weights of that name. Without `corners`, each row reads its own."""
        own, weights = np.arange(self.count, dtype=np.int64), self.ctx.weights[name]
        corners = own.copy() if corners is None else corners
        projection = Projection(source, channels, weights, corners, own, self.all)
        self.tables += projection.tables
        return projection

    def at_step(self, call: Call) -> Call:
        """A kernel that sees only the present step's rows of `before`, buffers and new states."""
        return self.now.only(call, *self._by_row)

    def through_time(self, calls: list[Call], backward: bool) -> list[Call]:
        clock = np.zeros(1, np.int64)
        tick = _tick.bind(clock, -1 if backward else 1, self._edges, self.now.bounds)
        start = _set_clock.bind(clock, self._longest, backward)
        return [start, repeated([tick, *calls], self._longest)]


@dataclass
class Cell:
    """One step of a recurrent layer, between its sums and its states."""

    forward: list[Call]
    backward: list[Call]  # from the gradients of the states to the deltas
    given: tuple[State, State]  # the state that is the layer's output, and its gradient
    shown: dict[str, Array]
    fed_back: tuple[State, State] | None = None  # where it is not what is given
    apart: tuple[Array, Array] | None = None  # own sums and deltas for what is fed back
    first: list[Call] = field(default_factory=list)  # before the loop back
    last: list[Call] = field(default_factory=list)  # and after it


class Recurrent(SequenceLayer):
    family = "sequence"
    takes = ("dense", "ids")
    feedback = reads_steps = True
    gates: ClassVar[tuple[str, ...]] = ()  # with the candidate: a unit has a sum for each, or one

    units: Annotated[
        int,
        setting("Units", "How many neurons, each with a state.", ge=1, le=4096),
        Field(examples=[19]),
    ] = 32
    if TYPE_CHECKING:  # each layer declares it last, as `--net` takes fields in order
        gives: GivesField

    @abstractmethod
    def cell(self, loop: Unrolled, sums: Array, deltas: Array) -> Cell: ...

    def width(self, data: DataSpec) -> int:
        """Of what it gives and feeds back."""
        return self.units

    def _spec(self, source: TensorSpec, data: DataSpec, every: bool) -> TensorSpec:
        steps_of(self.title, source)
        return with_channels(source, self.width(data)) if every else TensorSpec((self.width(data),))

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return self._spec(inputs[0], data, self.gives == "every")

    def output_by_step(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return self._spec(inputs[0], data, self.gives != "last")

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        sums = (len(self.gates) or 1) * self.units
        return {
            "weights": connections(inputs[0], inputs[0].shape[-1], sums),
            "feedback": Param((output.shape[-1], sums), decays=True),
            "bias": Param((sums,)),
        }

    def work(self, inputs: list[TensorSpec], output: TensorSpec) -> int:
        return super().work(inputs, output) * inputs[0].shape[0] // prod(output.shape[:-1])

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        init_weights(weights, "suited", 0, 1, rng)
        limit = len(weights["feedback"]) ** -0.5  # small enough that echoes die away
        weights["feedback"][...] = rng.uniform(-limit, limit, weights["feedback"].shape)

    def bind(self, ctx: BindContext) -> Calls:
        loop, output, gradients = Unrolled(ctx), ctx.output, ctx.gradients
        sums, deltas = (loop.buffer((len(self.gates) or 1) * self.units) for _ in range(2))
        cell = self.cell(loop, sums, deltas)
        (given, d_given), (fed, d_fed) = cell.given, cell.fed_back or cell.given
        inward = loop.product(loop.source, ctx.sources[0].shape[-1], "weights", loop.places)
        last_state = Tensor(fed.whole, d_fed.whole)
        around = loop.product(last_state, fed.whole.shape[1], "feedback", loop.before)
        fed_sums, fed_deltas = cell.apart or (sums, deltas)
        step = [
            inward.forward(ctx.weights["bias"], sums, loop.now),
            around.forward(ctx.buffer(sums.shape[1]) if cell.apart else None, fed_sums, loop.now),
            *cell.forward,
        ]
        calls = Calls([*loop.carrying, *loop.tables, *loop.through_time(step, backward=False)])
        if ctx.spec.is_sequence:
            giving = scatter.bind(given.new, loop.places, by_last_axis(output.data))
            calls.forward.append(loop.all.only(giving, given.new, loop.places))
        else:
            calls.forward.append(copy_rows.bind(given.whole, loop.lasts, output.data))
        if loop.batch == 1:  # only then are the rows in the order of the steps
            gates = zip(self.gates, np.hsplit(sums, len(self.gates) or 1), strict=False)
            calls.shown = {name: rows[None] for name, rows in (*cell.shown.items(), *gates)}
        if output.gradient is None:
            return calls

        if ctx.spec.is_sequence:
            taking = copy_rows.bind(by_last_axis(output.gradient), loop.places, d_given.new)
            taking = loop.all.only(taking, loop.places, d_given.new)
        else:
            taking = scatter.bind(output.gradient, loop.lasts, d_given.whole)
        transposing, passing_back = around.input_gradients(fed_deltas, adding=True, rows=loop.now)
        calls.backward = [
            *loop.clearing,
            taking,
            transposing,
            *cell.first,
            *loop.through_time([*cell.backward, passing_back], backward=True),
            *cell.last,
            *around.weight_gradients(fed_deltas, gradients["feedback"], None),
            *inward.weight_gradients(deltas, gradients["weights"], gradients["bias"]),
            *inward.input_gradients(deltas),
        ]
        calls.touched = {"weights": inward.touched} if inward.touched else {}
        return calls

    def summary(self) -> str:
        return f"{self.units} units"

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return weights["feedback"]


def memory_biases(units: int) -> Array:
    """Initial biases for gates that keep a state: most units hold on for 2 steps, a few for 100.

    A gate with the bias b keeps a value for about 1 + exp(b) steps (Tallec and Ollivier, 2018).
    """
    return log(100) * np.linspace(0, 1, units) ** 4
