"""What every learning rule is, and the part that all gradient rules share."""

from abc import ABC, abstractmethod
from typing import Annotated, ClassVar, Literal, Protocol

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.feed import Feed
from nnsim.engine.layout import Layout
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.engine.shards import add_to, together
from nnsim.examples import Array
from nnsim.kernels import Call, Program, aligned, kernel
from nnsim.settings import Settings, setting

MOST_BYTES = 4_000_000_000  # of one batch's buffers

RateField = Annotated[
    float,
    setting(
        "Rate",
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
DecayField = Annotated[
    float,
    setting(
        "Weight decay",
        "Shrinks every connection a little in each step, which works against overfitting.",
        more=True,
        ge=0,
        le=10,
    ),
]
ScheduleField = Annotated[
    Literal["constant", "one-cycle"],
    setting(
        "Rate schedule",
        "One-cycle climbs to the rate and then falls to nothing by the last epoch, which gets the "
        "most from a set number of epochs.",
        more=True,
    ),
]
AveragingField = Annotated[
    bool,
    setting(
        "Average weights",
        "Answer with a running average of recent weights, which smooths out the noise of single "
        "batches.",
        more=True,
    ),
]


class Learner(Protocol):
    """A rule at work on one network."""

    network: Network  # holds the weights that are judged and kept
    steps_per_epoch: int
    sharded: bool  # whether it runs threads of its own

    def error(self) -> float:
        """The mean since the epoch began."""

    def begin_epoch(self) -> None: ...

    def run(self, steps: int) -> None:
        """Make some of the epoch's remaining updates."""

    def set_rate(self, rate: float) -> None:
        """May be called from any thread."""


class Rule(Settings, ABC):
    """A kind of learning rule. Its docstring is what users read about it."""

    kind: str
    title: ClassVar[str]

    @abstractmethod
    def objection(self, layout: Layout, example_count: int) -> str | None:
        """Why this rule cannot train the graph, if it cannot."""

    @property
    def planned(self) -> bool:
        """Whether it has to know the number of epochs, and needs them all."""
        return False

    @abstractmethod
    def start(
        self, network: Network, loss: Loss, feed: Feed, epochs: int, rng: np.random.Generator
    ) -> Learner:
        """`epochs` is the most that will be asked of it."""


class GradientRule(Rule):
    """A rule that gets each batch's gradient by backpropagation and only decides the update."""

    rate: RateField
    batch_size: BatchSizeField
    decay: DecayField
    averaging: AveragingField
    schedule: ScheduleField

    @property
    def planned(self) -> bool:
        return self.schedule != "constant"

    @abstractmethod
    def update(self, network: Network, gradient: Array, rate: Array) -> Call:
        """The call that changes `network.flat`. `rate` holds one number, which may change."""

    def batch(self, example_count: int) -> int:
        return min(self.batch_size or example_count, example_count)

    def objection(self, layout: Layout, example_count: int) -> str | None:
        # Each number has an output, a sum, and a gradient of both, at 4 bytes each.
        tail = layout.tail()
        fitting = MOST_BYTES // (16 * sum(tail.forms[node.id].size for node in tail.order))
        if self.batch(example_count) > fitting:
            mend = f"a batch size of {fitting:,} or less" if fitting else "a smaller network"
            return f"One batch would take over {MOST_BYTES / 1e9:.0f} GB of memory. Use {mend}."
        for node in layout.order:
            function = node.layer.function()
            if function and function[0] is ACTIVATIONS["step"]:
                return (
                    f"The step activation in {node.layer.title} is flat, so no error can flow back "
                    "through it. Train with a sigmoid; a low slope makes it nearly a step."
                )
            if objection := node.layer.objection(self.batch(example_count)):
                return objection
        return None

    def start(
        self, network: Network, loss: Loss, feed: Feed, epochs: int, rng: np.random.Generator
    ) -> Learner:
        return _GradientLearner(self, network, loss, feed, epochs, rng)


MEASURED_BATCHES = 20  # after each epoch, for the statistics of averaged weights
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


class _GradientLearner:
    def __init__(
        self,
        rule: GradientRule,
        network: Network,
        loss: Loss,
        feed: Feed,
        epochs: int,
        rng: np.random.Generator,
    ) -> None:
        self.network = network.twin() if rule.averaging else network
        self._feed, self._rng, self._rate = feed, rng, np.array([rule.rate])
        self._size = rule.batch(len(feed.order))
        self._full_steps, left_over = divmod(len(feed.order), self._size)
        self.steps_per_epoch = self._full_steps + bool(left_over)

        tail = network.tail()
        count = len(tail.layout.shards(self._size))
        self.sharded = count > 1
        gradients = [aligned(network.flat.shape, network.dtype) for _ in range(count)]
        self._tallies = aligned((count, 8), np.float64)  # a cache line for each shard
        rate, update = self._rate, []
        if rule.planned:
            rate, steps = np.zeros(1), epochs * self.steps_per_epoch
            update.append(_one_cycle.bind(self._rate, np.zeros(1), steps, rate))
        update.append(rule.update(network, gradients[0], rate))
        if rule.averaging:
            update.append(_average.bind(network.flat, np.zeros(1), self.network.flat))

        def step(size: int) -> Program:
            shards = []
            for i, shard in enumerate(tail.layout.shards(size)):
                own_rng = rng.spawn(1)[0] if self.sharded else rng
                bound = tail.bind(shard, gradients[i], own_rng)
                batch, fill = feed.bind(bound, shard, True, own_rng)
                output, tally = bound.output, self._tallies[i]
                assert batch.target is not None and output.gradient is not None
                compare = loss.bind(output.data, batch.target, output.gradient, tally, shard.share)
                shards.append([*fill, *bound.forward, compare, *bound.backward])
            joining = add_to(gradients[0], gradients[1 : len(shards)])
            return Program([*together(shards), *joining, *update, feed.advance(size)])

        self._full, self._last = step(self._size), step(left_over) if left_over else None
        self._statistics = self.network.statistics() if rule.averaging else []
        self._measure = self._measuring() if self._statistics else None

    def _measuring(self) -> Program:
        """A forward pass of the averaged weights, which statistics of the raw ones do not fit."""
        tail, shards = self.network.tail(), []
        for shard in tail.layout.shards(self._size):
            rng = self._rng.spawn(1)[0]
            bound = tail.bind(shard, rng=rng)
            shards.append([*self._feed.bind(bound, shard, False, rng)[1], *bound.forward])
        return Program([*together(shards), self._feed.advance(self._size)])

    def error(self) -> float:
        error, examples = self._tallies[:, :2].sum(axis=0)
        return float(error / examples)

    def begin_epoch(self) -> None:
        if self.steps_per_epoch > 1:
            self._rng.shuffle(self._feed.order)
        self._feed.cursor[0] = 0
        self._tallies.fill(0)

    def run(self, steps: int) -> None:
        full = min(steps, self._full_steps - int(self._feed.cursor[0]) // self._size)
        if full:
            self._full(full)
        if steps > full and self._last:
            self._last()
        if self._measure and self._feed.cursor[0] == len(self._feed.order):
            for statistic in self._statistics:
                statistic.fill(0)
            self._feed.cursor[0] = 0
            self._measure(min(self._full_steps, MEASURED_BATCHES))

    def set_rate(self, rate: float) -> None:
        self._rate[0] = rate
