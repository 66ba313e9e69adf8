"""What every learning rule is, and the part that all gradient rules share."""

from abc import ABC, abstractmethod
from typing import Annotated, ClassVar, Protocol

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.batches import Feed
from nnsim.engine.layout import Layout
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.examples import Array, Examples, Rows
from nnsim.kernels import Call, Program, aligned, kernel
from nnsim.settings import Settings, setting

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
    tally: Array  # (summed error, examples) since the epoch began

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

    @abstractmethod
    def start(
        self, network: Network, loss: Loss, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Learner: ...


class GradientRule(Rule):
    """A rule that gets each batch's gradient by backpropagation and only decides the update."""

    rate: RateField
    batch_size: BatchSizeField
    decay: DecayField
    averaging: AveragingField

    @abstractmethod
    def update(self, network: Network, gradient: Array, rate: Array) -> Call:
        """The call that changes `network.flat`. `rate` holds one number, which may change."""

    def batch(self, example_count: int) -> int:
        return min(self.batch_size or example_count, example_count)

    def objection(self, layout: Layout, example_count: int) -> str | None:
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
        self, network: Network, loss: Loss, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Learner:
        return _GradientLearner(self, network, loss, Feed(examples, rows), rng)


@kernel
def _average(weights: Array, steps: Array, average: Array) -> None:
    """Step t has the share 9 / (t + 8): the average covers about the last tenth of any run."""
    steps[0] += 1
    share = weights.dtype.type(9 / (steps[0] + 8))
    for i in range(len(weights)):
        average[i] += share * (weights[i] - average[i])


class _GradientLearner:
    def __init__(
        self, rule: GradientRule, network: Network, loss: Loss, feed: Feed, rng: np.random.Generator
    ) -> None:
        self.network = network.twin() if rule.averaging else network
        self.tally = np.zeros(2)
        self._feed, self._rng, self._rate = feed, rng, np.array([rule.rate])
        gradient = aligned(network.flat.shape, network.dtype)
        update = [rule.update(network, gradient, self._rate)]
        if rule.averaging:
            update.append(_average.bind(network.flat, np.zeros(1), self.network.flat))

        def step(size: int) -> Program:
            bound = network.bind(size, gradient, rng)
            batch, fill = feed.bind(bound, True, rng)
            assert batch.target is not None and bound.output.gradient is not None
            compare = loss.bind(bound.output.data, batch.target, bound.output.gradient, self.tally)
            return Program([*fill, *bound.forward, compare, *bound.backward, *update])

        self._size = rule.batch(len(feed.order))
        self._full_steps, left_over = divmod(len(feed.order), self._size)
        self.steps_per_epoch = self._full_steps + bool(left_over)
        self._full, self._last = step(self._size), step(left_over) if left_over else None

    def begin_epoch(self) -> None:
        if self.steps_per_epoch > 1:
            self._rng.shuffle(self._feed.order)
        self._feed.cursor[0] = 0
        self.tally.fill(0)

    def run(self, steps: int) -> None:
        full = min(steps, self._full_steps - int(self._feed.cursor[0]) // self._size)
        if full:
            self._full(full)
        if steps > full and self._last:
            self._last()

    def set_rate(self, rate: float) -> None:
        self._rate[0] = rate
