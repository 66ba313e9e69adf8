"""Kohonen's rule: the winner, and its neighbours on the map, move towards the example.

    prototype += learning rate × exp(-distance² / (2 radius²)) × (input - prototype)

The distance is measured on the grid, from the winner. Rate and radius shrink by a constant factor
in each step: the map first unfolds as a whole, and then fits the details.
"""

import math
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.losses import mean_of
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import Learner, Rule, RuleContext
from nnsim.engine.shards import Shard
from nnsim.jit.kernels import Program, kernel
from nnsim.settings import setting
from nnsim.tensors import Array, by_last_axis

LAST_RATE = 0.02  # of the first
LONGEST_WAIT = 30  # examples for each neuron, before one that never wins is moved


@kernel
def _pull(
    example: Array,
    winners: Array,
    columns: int,
    first_radius: float,
    last_radius: float,
    rate: Array,
    steps: Array,
    planned: int,
    prototypes: Array,
) -> None:
    done, winner = steps[0] / planned, winners[0]
    steps[0] += 1
    radius = first_radius * (last_radius / first_radius) ** done
    now = rate[0] * LAST_RATE**done
    for unit in range(len(prototypes)):
        down, across = unit // columns - winner // columns, unit % columns - winner % columns
        exponent = (down * down + across * across) / (2 * radius * radius)
        if exponent < 10:
            share, prototype = example.dtype.type(now * math.exp(-exponent)), prototypes[unit]
            for i in range(len(example)):
                prototype[i] += share * (example[i] - prototype[i])


@kernel
def _revive(
    example: Array, winners: Array, steps: Array, planned: int, waits: Array, prototypes: Array
) -> None:
    """With no neighbours to pull it along, a neuron that starts far off would stand for nothing."""
    for unit in range(len(waits)):
        waits[unit] = 0 if unit == winners[0] else waits[unit] + 1
    idlest = waits.argmax()
    if waits[idlest] > LONGEST_WAIT * len(waits) and 2 * steps[0] < planned:
        waits[idlest] = 0
        for i in range(len(example)):
            prototypes[idlest, i] = example[i]


class Kohonen(Rule):
    """Moves the neuron nearest to each example, and its neighbours on the map, towards it.

    For a self-organising map or a competitive layer. It needs no target.
    """

    kind: Literal["kohonen"] = "kohonen"
    title = "Kohonen"
    descends = False

    rate: Annotated[
        float,
        setting(
            "Learning rate",
            "How much of the way the winner moves at first. It falls to a fiftieth by the end.",
            gt=0,
            le=1,
        ),
    ] = 0.5
    radius: Annotated[
        float | None,
        setting(
            "Initial radius",
            "How far across the map neighbours move with the winner at first. Automatic is half "
            "the map. Too small a radius leaves the map tangled.",
            unset="Automatic",
            ge=0.01,
            le=100,
        ),
    ] = None
    last_radius: Annotated[
        float,
        setting(
            "Final radius",
            "Larger gives a smoother map, and smaller a closer fit.",
            more=True,
            ge=0.01,
            le=100,
        ),
    ] = 0.5

    @property
    def planned(self) -> bool:
        return True

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        if "prototypes" not in resolved.parameters[resolved.graph.output.id]:
            return "The Kohonen rule trains only a self-organising map or a competitive layer."
        if len(resolved.order) > 2:
            return "The Kohonen rule trains one layer alone. Remove the layers before it."
        return None

    def start(self, ctx: RuleContext) -> Learner:
        return _Learner(self, ctx)


class _Learner:
    def __init__(self, rule: Kohonen, ctx: RuleContext) -> None:
        network, loss, loader, epochs, rng = ctx
        self.network, self.steps_per_epoch = network, len(loader.order)
        self._loader, self._rng = loader, rng
        self._rate, self._tally = np.array([rule.rate]), np.zeros(2)
        id, one, bound = network.resolved.graph.output.id, Shard.whole(1), network.bind(1)
        batch, calls = loader.forward(bound, one, True, rng)
        assert batch.target is not None  # which is the input itself
        output = bound.output.data
        calls += loss.bind_shard(output, batch.target, None, output.copy(), self._tally, one)

        *grid, _ = network.weights[id]["prototypes"].shape
        prototypes = by_last_axis(network.weights[id]["prototypes"])
        won = batch.target[0], bound.shown[id]["winners"]
        steps, planned = np.zeros(1), epochs * self.steps_per_epoch
        first = rule.radius or max(grid) / 2
        radii = (first, min(first, rule.last_radius)) if len(grid) > 1 else (0.01, 0.01)
        calls.append(_pull.bind(*won, grid[-1], *radii, self._rate, steps, planned, prototypes))
        if len(grid) == 1:
            calls.append(_revive.bind(*won, steps, planned, np.zeros(grid, np.int64), prototypes))
        self._step = Program([*calls, *network.restore_pinned(), loader.advance(1)])

    def mean_loss(self) -> float:
        return mean_of(self._tally)

    def begin_epoch(self) -> None:
        self._rng.shuffle(self._loader.order)
        self._loader.cursor[0] = 0
        self._tally.fill(0)

    def run(self, steps: int) -> None:
        self._step(steps)

    def set_rate(self, rate: float) -> None:
        self._rate[0] = rate
