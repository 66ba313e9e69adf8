"""What the rules share that look at every training example before they move a weight."""

from abc import ABC, abstractmethod
from math import prod

import numpy as np

from nnsim.engine.losses import mean_of
from nnsim.engine.ops.arrays import clear
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import RuleContext, why_not_backward
from nnsim.engine.shards import Shard
from nnsim.jit.kernels import Program, aligned, kernel
from nnsim.tensors import Array

MOST_AT_ONCE = 256  # examples: the set is added up in pieces whose buffers stay in the cache


def _piece_size(resolved: ResolvedGraph, example_count: int) -> int:
    tail = resolved.tail()
    widest = max(prod(tail.specs[node.id].held) for node in tail.order)
    return min(max(2**17 // widest, 1), MOST_AT_ONCE, example_count)


def why_not_full_batch(title: str, resolved: ResolvedGraph, example_count: int) -> str | None:
    """These rules compare one epoch with the next, so the same weights must give the same loss."""
    if resolved.data.stream:
        return f"{title} needs separate examples, and this is one running text."
    for node in resolved.order:
        if any(param.kind == "statistic" for param in resolved.parameters[node.id].values()):
            return f"{title} uses no batches, which {node.layer.title} has to measure."
    return why_not_backward(resolved, _piece_size(resolved, example_count))


@kernel
def _add_piece(gradient: Array, tally: Array, summed: Array, totals: Array) -> None:
    """A piece's gradient is a mean over the `tally[1]` examples that counted."""
    for i in range(len(gradient)):
        summed[i] += tally[1] * gradient[i]
    for i in range(2):
        totals[i], tally[i] = totals[i] + tally[i], 0


class FullBatchLearner(ABC):
    """One update an epoch. Layers run as when answering: nothing is dropped or varied."""

    steps_per_epoch = 1

    def __init__(self, ctx: RuleContext) -> None:
        network, loss, loader, *_ = ctx
        self.network, self.loader = network, loader
        self.gradient = np.zeros(len(network.flat))  # summed over the examples
        self._totals, self._loss = np.zeros(2), 0.0
        size = _piece_size(network.resolved, len(loader.order))
        self._full_pieces, left_over = divmod(len(loader.order), size)
        tail, tally = network.tail(), np.zeros(2)
        gradient = aligned(network.flat.shape, network.dtype)

        def piece(size: int) -> Program:
            bound = tail.bind(size, gradient)
            calls = loader.forward_with_loss(bound, Shard.whole(size), loss, tally, None)
            # Backward leaves alone the rows of words that these examples do not use.
            calls += [clear(gradient), *bound.backward]
            adding = _add_piece.bind(gradient, tally, self.gradient, self._totals)
            return Program([*calls, adding, loader.advance(size)])

        self._full, self._last = piece(size), piece(left_over) if left_over else Program([])

    def measure(self) -> float:
        """The mean loss of the weights as they are now. It also fills `gradient`."""
        self.loader.cursor[0] = 0
        self.gradient.fill(0)
        self._totals.fill(0)
        self._full(self._full_pieces)
        self._last()
        return mean_of(self._totals)

    @abstractmethod
    def update(self, loss: float) -> None:
        """Move the weights, which have this loss and `self.gradient`."""

    def run(self, steps: int) -> None:
        self._loss = self.measure()
        self.update(self._loss)

    def mean_loss(self) -> float:
        return self._loss

    def begin_epoch(self) -> None:
        self._loss = 0.0

    def set_rate(self, rate: float) -> None:
        raise TypeError("this rule has no learning rate")
