"""What every learning rule is, and the part that all gradient rules share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import prod
from typing import Annotated, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.batch_loader import BatchLoader, interleaved
from nnsim.engine.losses import Loss, mean_of
from nnsim.engine.network import BoundNetwork, Network
from nnsim.engine.ops.arrays import add_to
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.shards import together
from nnsim.jit.kernels import Call, Program, aligned, as_flat, kernel, side_by_side
from nnsim.jit.threads import parts, stretches
from nnsim.settings import Settings, setting
from nnsim.tensors import Array

MOST_BYTES = 4_000_000_000  # of one batch's buffers
USUAL_CLIP = 1.0  # for networks with feedback

RateField = Annotated[
    float,
    setting(
        "Learning rate",
        "How far each step moves the weights. Too low is slow; too high jumps about or blows up.",
        gt=0,
        le=1000,
    ),
]
BatchSizeField = Annotated[
    int | None,
    setting(
        "Batch size",
        "Examples for each update of the weights: 1, a mini-batch, or all of them.",
        unset="All",
        ge=1,
        le=1_000_000,
    ),
]
RowUpdate = Callable[[], tuple[Call, list[Array]]]
"""Binds a kernel that updates one row, and names the arrays that it wants that row of."""


class RuleContext(NamedTuple):
    """What a rule is given to start on."""

    network: Network
    loss: Loss
    loader: BatchLoader
    epochs: int  # the most that will be asked of it
    rng: np.random.Generator


class Learner(Protocol):
    """A rule at work on one network."""

    network: Network  # holds the weights that are judged and kept
    steps_per_epoch: int

    def mean_loss(self) -> float:
        """Since the epoch began."""

    def begin_epoch(self) -> None: ...

    def run(self, steps: int) -> None:
        """Make some of the epoch's remaining updates."""

    def set_rate(self, rate: float) -> None:
        """May be called from any thread."""


class Rule(Settings, ABC):
    """A kind of learning rule. Its docstring is what users read about it."""

    kind: str
    title: ClassVar[str]
    stride: ClassVar[int] = 1  # the plain steps that one update is worth, when waiting for a gain
    descends: ClassVar[bool] = True  # its loss should fall smoothly, so jumps are a bad sign
    is_optimiser: ClassVar[bool] = False  # it descends the gradient that backpropagation finds

    @property
    def has_rate(self) -> bool:
        return "rate" in type(self).model_fields

    @abstractmethod
    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        """Why this rule cannot train the graph, if it cannot."""

    @property
    def planned(self) -> bool:
        """Whether it has to know the number of epochs, and needs them all."""
        return False

    @abstractmethod
    def start(self, ctx: RuleContext) -> Learner: ...


def why_not_backward(resolved: ResolvedGraph, batch_size: int) -> str | None:
    """Why backpropagation cannot find this graph's gradient, if it cannot."""
    for node in resolved.order:
        function = node.layer.function()
        if function and function[0] is ACTIVATIONS["step"]:
            return (
                f"The step activation in {node.layer.title} is flat, so no gradient flows back "
                "through it. The perceptron rule trains one layer of steps; with more, use a "
                "sigmoid, which a low slope makes nearly a step."
            )
        if why_not := node.layer.why_not(batch_size):
            return why_not
    return None


class GradientRule(Rule):
    """An optimiser: backpropagation finds each batch's gradient, and it decides the update."""

    is_optimiser = True

    rate: RateField
    batch_size: BatchSizeField = 32
    decay: Annotated[
        float,
        setting(
            "Weight decay",
            "Regularisation: shrinks every weight a little in each step, against overfitting.",
            more=True,
            ge=0,
            le=10,
        ),
    ] = 0.0
    averaging: Annotated[
        bool,
        setting(
            "Average weights",
            "Answer with a running average of recent weights, which smooths out the noise of "
            "single batches.",
            more=True,
        ),
    ] = False
    schedule: Annotated[
        Literal["constant", "one-cycle"],
        setting(
            "Learning rate schedule",
            "One-cycle climbs to the learning rate and then falls to 0 by the last epoch, which "
            "gets the most from a set number of epochs.",
            more=True,
        ),
    ] = "constant"
    clip: Annotated[
        float | None,
        setting(
            "Clip gradient",
            "A gradient longer than this is shortened to it, so that one steep batch cannot undo "
            f"what was learnt. Automatic is {USUAL_CLIP:g} with a recurrent layer, and otherwise "
            "no limit.",
            unset="Automatic",
            more=True,
            gt=0,
            le=1_000_000,
        ),
    ] = None

    @property
    def planned(self) -> bool:
        return self.schedule != "constant"

    @abstractmethod
    def update(self, weights: Array, gradient: Array, rate: Array, decaying: int) -> Call:
        """The call that changes a stretch of weights, of which the first `decaying` decay.

        `rate` holds one number, which may change.
        """

    @abstractmethod
    def row_update(self, weights: Array, gradient: Array, rate: Array, step: Array) -> RowUpdate:
        """For weights whose rows are updated only when a batch uses them. `step` counts from 1."""

    def batch(self, example_count: int) -> int:
        return min(self.batch_size or example_count, example_count)

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        too_large = self.why_not_in_memory(resolved, example_count)
        return too_large or why_not_backward(resolved, self.batch(example_count))

    def why_not_in_memory(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        # Each number has an output, a sum, and a gradient of both, at 4 bytes each.
        tail = resolved.tail()
        fitting = MOST_BYTES // (16 * sum(prod(tail.specs[node.id].held) for node in tail.order))
        if self.batch(example_count) > fitting:
            mend = f"a batch size of {fitting:,} or less" if fitting else "a smaller network"
            return f"One batch would take over {MOST_BYTES / 1e9:.0f} GB of memory. Use {mend}."
        return None

    def start(self, ctx: RuleContext) -> Learner:
        return _GradientLearner(self, ctx)


MEASURED_BATCHES = 20  # after each epoch, for the statistics of averaged weights
LEAST_STRETCH = 10_000  # weights whose update repays handing it to another core
WARM_UP = 0.15  # the share of one cycle in which the rate climbs


@kernel
def _one_cycle(peak: Array, steps: Array, planned: int, rate: Array) -> None:
    """Straight up to the peak and straight down, taken at the middle of each step."""
    done = (steps[0] + 0.5) / planned
    steps[0] += 1
    rate[0] = peak[0] * max(min(done / WARM_UP, (1 - done) / (1 - WARM_UP)), 0)


@kernel
def _average(weights: Array, steps: Array, average: Array) -> None:
    """Step t has the share 9 / (t + 8): the average covers about the last tenth of any run."""
    steps[0] += 1
    share = weights.dtype.type(9 / (steps[0] + 8))
    for i in range(len(weights)):
        average[i] += share * (weights[i] - average[i])


@kernel
def _begin_update(step: Array, squared: Array) -> None:
    step[0] += 1
    squared[0] = 0


@kernel
def _add_squares(gradient: Array, squared: Array) -> None:
    total = gradient.dtype.type(0)
    for i in range(len(gradient)):
        total += gradient[i] * gradient[i]
    squared[0] += total


@kernel
def _clip_norm(gradient: Array, squared: Array, limit: float) -> None:
    if squared[0] > limit * limit:
        factor = gradient.dtype.type(limit / np.sqrt(squared[0]))
        for i in range(len(gradient)):
            gradient[i] *= factor


def _in_parts(network: Network, length: int, calls: Callable[[slice], list[Call]]) -> list[Call]:
    """`calls` for stretches that cover the start of the flat weights, shared out among cores.

    A large array is cut as `table_product` cuts it, so that its rows stay with one core. The cuts
    follow from the shapes alone, as rounding has to.
    """
    jobs: list[list[slice]] = [[] for _ in stretches(length, length // LEAST_STRETCH)]
    for place in network.places().values():
        size = min(place.stop, length) - place.start
        own = parts(size, len(jobs) if size >= LEAST_STRETCH else 1, 16) if size > 0 else []
        for job, part in zip(jobs, own, strict=False):
            start, stop = place.start + part.start, place.start + part.stop
            if job and job[-1].stop == start:
                start = job.pop().start
            job.append(slice(start, stop))
    return side_by_side([[call for part in job for call in calls(part)] for job in jobs])


class _Update:
    """All that follows backpropagation in a step: clipping, the rule's update and averaging."""

    def __init__(
        self, rule: GradientRule, network: Network, averaged: Network, gradient: Array, rate: Array
    ) -> None:
        self._limit = rule.clip or (USUAL_CLIP if network.resolved.has_feedback else None)
        self._gradient, self._step = gradient[: len(network.moving)], np.zeros(1)

        def stretch_update(part: slice) -> list[Call]:
            weights, decaying = network.moving[part], network.decaying - part.start
            calls = [rule.update(weights, gradient[part], rate, decaying)]
            if rule.averaging:
                calls.append(_average.bind(weights, np.zeros(1), averaged.moving[part]))
            return calls

        self._shared = _in_parts(network, len(network.moving), stretch_update)
        self._shared += averaged.restore_pinned() if rule.averaging else []
        self._shared += network.restore_pinned()

        def row_average(weights: Array, average: Array) -> RowUpdate:
            arrays = [weights, np.zeros(len(weights)), average]  # each row counts its own steps
            return lambda: (_average.bind(*map(as_flat, arrays)), arrays)

        self._by_row: dict[tuple[str, str], tuple[Array, list[RowUpdate]]] = {}
        for id, name in network.by_row():
            weights, d_weights = network.weights[id][name], network.views(gradient)[id][name]
            updates = [rule.row_update(weights, d_weights, rate, self._step)]
            if rule.averaging:
                updates.append(row_average(weights, averaged.weights[id][name]))
            self._by_row[id, name] = d_weights, updates

    def after(self, bound: BoundNetwork) -> list[Call]:
        squared = np.zeros(1)
        calls = [_begin_update.bind(self._step, squared)] if self._limit or self._by_row else []

        def on_gradient(bind: Callable[[Array], Call]) -> list[Call]:
            return [bind(self._gradient)] + [
                bound.touched[key].only(bind(as_flat(gradient)), gradient)
                for key, (gradient, _) in self._by_row.items()
            ]

        if limit := self._limit:
            calls += on_gradient(lambda part: _add_squares.bind(part, squared))
            calls += on_gradient(lambda part: _clip_norm.bind(part, squared, limit))
        for key, (_, updates) in self._by_row.items():
            for update in updates:
                call, arrays = update()
                calls.append(bound.touched[key].only(call, *arrays))
        return calls + self._shared


class _GradientLearner:
    def __init__(self, rule: GradientRule, ctx: RuleContext) -> None:
        network, loss, loader, epochs, rng = ctx
        self.network = network.twin() if rule.averaging else network
        self._loader, self._rng, self._rate = loader, rng, np.array([rule.rate])
        self._size = rule.batch(len(loader.order))
        self._stream = loader.order if network.resolved.data.stream else None
        if self._stream is not None:
            loader.order = interleaved(self._stream, self._size)
        self._full_steps, left_over = divmod(len(loader.order), self._size)
        self.steps_per_epoch = self._full_steps + bool(left_over)

        tail = network.tail()
        count = len(tail.resolved.shards(self._size))
        gradients = [aligned(network.flat.shape, network.dtype) for _ in range(count)]
        self._tallies = aligned((count, 8), np.float64)  # a cache line for each shard
        rate, schedule = self._rate, []
        if rule.planned:
            rate, steps = np.zeros(1), epochs * self.steps_per_epoch
            schedule.append(_one_cycle.bind(self._rate, np.zeros(1), steps, rate))
        update = _Update(rule, network, self.network, gradients[0], rate)

        def step(size: int) -> Program:
            shards = []
            for i, shard in enumerate(tail.resolved.shards(size)):
                own_rng = rng.spawn(1)[0] if count > 1 else rng
                bound = tail.bind(shard, gradients[i], own_rng)
                forward = loader.forward_with_loss(bound, shard, loss, self._tallies[i], own_rng)
                shards.append([*forward, *bound.backward])
            first, *others = gradients[: len(shards)]
            joining = _in_parts(
                network, len(first), lambda part: add_to(first[part], [g[part] for g in others])
            )
            updating = [*schedule, *update.after(bound), loader.advance(size)]
            return Program([*together(shards), *joining, *updating])

        self._full, self._last = step(self._size), step(left_over) if left_over else None
        self._statistics = self.network.statistics() if rule.averaging else []
        self._measure = self._measuring() if self._statistics else None

    def _measuring(self) -> Program:
        """A forward pass of the averaged weights, which statistics of the raw ones do not fit."""
        tail, shards = self.network.tail(), []
        for shard in tail.resolved.shards(self._size):
            rng = self._rng.spawn(1)[0]
            bound = tail.bind(shard, rng=rng)
            shards.append(self._loader.forward(bound, shard, False, rng)[1])
        return Program([*together(shards), self._loader.advance(self._size)])

    def mean_loss(self) -> float:
        return mean_of(self._tallies.sum(axis=0))

    def begin_epoch(self) -> None:
        if self._stream is not None:  # the stretches start somewhere else in each epoch
            rows = np.roll(self._stream, self._rng.integers(len(self._stream)))
            self._loader.order[:] = interleaved(rows, self._size)
        elif self.steps_per_epoch > 1:
            self._rng.shuffle(self._loader.order)
        self._loader.cursor[0] = 0
        self._tallies.fill(0)

    def run(self, steps: int) -> None:
        full = min(steps, self._full_steps - int(self._loader.cursor[0]) // self._size)
        if full:
            self._full(full)
        if steps > full and self._last:
            self._last()
        if self._measure and self._loader.cursor[0] == len(self._loader.order):
            for statistic in self._statistics:
                statistic.fill(0)
            self._loader.cursor[0] = 0
            self._measure(min(self._full_steps, MEASURED_BATCHES))

    def set_rate(self, rate: float) -> None:
        self._rate[0] = rate
