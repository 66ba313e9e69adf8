"""Filling a memory. With the patterns as the rows of X, and what they should recall as Y:

    Hebbian          weights = Xᵀ · Y / (the number of inputs)
    pseudo-inverse   weights = X⁺ · Y

No gradient is followed: one step stores one more pattern, and one epoch stores them all. No neuron
feeds itself.
"""

from abc import abstractmethod
from typing import Literal

import numpy as np

from nnsim.engine.batch_loader import ForwardRunner
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import Learner, Rule, RuleContext
from nnsim.tensors import Array

MOST_PATTERNS = 1000


class _Storage(Rule):
    @abstractmethod
    def connect(self, cues: Array, recalled: Array) -> Array:
        """The weights (cue, recalled) that lead from each row of one to that of the other."""

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        if not {"mutual", "backward"} & set(resolved.parameters[resolved.graph.output.id]):
            return f"{self.title} fills only a Hopfield network or a bidirectional memory."
        if len(resolved.order) > 2:
            return f"{self.title} fills one layer alone. Remove the layers before it."
        if example_count > MOST_PATTERNS:
            return f"A memory can be given at most {MOST_PATTERNS:,} patterns."
        return None

    def start(self, ctx: RuleContext) -> Learner:
        return _Learner(self, ctx)


class Hebbian(_Storage):
    """Strengthens the connection between neurons that agree in a pattern, and weakens the rest.

    For memories. It is simple, but patterns that look alike disturb each other.
    """

    kind: Literal["hebbian"] = "hebbian"
    title = "Hebbian storage"

    def connect(self, cues: Array, recalled: Array) -> Array:
        return np.asarray(cues.T @ recalled / cues.shape[1])


class PseudoInverse(_Storage):
    """Solves for the weights that recall every pattern exactly, even those that look alike.

    For memories. It holds far more than Hebbian storage does.
    """

    kind: Literal["pseudo-inverse"] = "pseudo-inverse"
    title = "Pseudo-inverse"

    def connect(self, cues: Array, recalled: Array) -> Array:
        return np.linalg.lstsq(cues, recalled, rcond=1e-9)[0]


class _Learner:
    def __init__(self, rule: _Storage, ctx: RuleContext) -> None:
        network, loss, loader, *_ = ctx
        self.network, self.steps_per_epoch = network, len(loader.order)
        self._rule, self._loss, self._stored = rule, loss, 0
        self._restoring = network.restore_pinned()
        self._recall = ForwardRunner(network, loader.examples, loader.order, True)
        self._recall.run()

    def mean_loss(self) -> float:
        return self._loss(self._recall.outputs, self._recall.targets, None)

    def begin_epoch(self) -> None:
        self._stored = 0

    def run(self, steps: int) -> None:
        self._stored += steps
        patterns = np.sign(self._recall.targets[: self._stored], dtype=np.float64)
        weights = self.network.weights[self.network.resolved.graph.output.id]
        # A layer holds a row of weights for each neuron, so they go in transposed.
        if "mutual" in weights:
            weights["mutual"][...] = self._rule.connect(patterns, patterns).T
            np.fill_diagonal(weights["mutual"], 0)
        else:
            left, right = np.hsplit(patterns, [len(weights["backward"])])
            weights["forward"][...] = self._rule.connect(left, right).T
            weights["backward"][...] = self._rule.connect(right, left).T
        for restore in self._restoring:
            restore()
        self._recall.run()

    def set_rate(self, rate: float) -> None:
        """Storage has none."""
