"""What the rules share that came before backpropagation, and train the output neurons alone.

Each moves a weight by -learning rate × delta × input, and they differ only in the delta. That is
descent on neurons whose activation is left out, with the delta in place of the loss's gradient.
"""

from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from typing import ClassVar

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, Name
from nnsim.engine.losses import Loss
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.engine.rule import BatchSizeField, Learner, RateField, Rule, RuleContext
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.shards import Shard
from nnsim.jit.kernels import Call, as_flat, kernel
from nnsim.tensors import Array

Errors = Callable[[Array], list[Call]]
"""Binds calls that write `values - target` as the deltas, divided by the batch's size."""


class SingleLayerRule(Rule):
    activations: ClassVar[tuple[Name, ...]]  # that the output may have

    rate: RateField
    batch_size: BatchSizeField = 1

    @abstractmethod
    def deltas(self, sums: Array, errors: Errors, out: Array, stepped: bool) -> list[Call]:
        """Calls that write the deltas to `out`. `stepped` says that the activation is the step."""

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        output, target = resolved.graph.output, resolved.data.target
        if reason := output.layer.why_not(self.batch_size or example_count):
            return reason
        for node in resolved.order[:-1]:
            params = resolved.parameters[node.id].values()
            if any(param.kind != "fixed" and not param.frozen for param in params):
                return (
                    f"{self.title} trains the output neurons alone, and passes no gradient back "
                    f"to {node.layer.title}."
                )
        if target is None or target.is_sequence or not resolved.parameters[output.id]:
            return f"{self.title} needs output neurons with weights, and one answer an example."
        if (activation := _activation(resolved)) not in self.activations:
            names = " or ".join(ACTIVATIONS[name].title for name in self.activations)
            return f"{self.title} needs the output's activation to be {names}."
        if activation == "step" and sum(b - a for a, b in target.probs) < target.size:
            return "A step answers only yes or no, so the target has to be a class."
        return self._descent().why_not_in_memory(resolved, example_count)

    def _descent(self) -> Sgd:
        return Sgd(rate=self.rate, batch_size=self.batch_size, momentum=0)

    def start(self, ctx: RuleContext) -> Learner:
        network, resolved = ctx.network, ctx.network.resolved
        output = resolved.graph.output
        graph = resolved.graph.with_layer(output.id, output.layer.changed(activation="linear"))
        summing = network.on(resolve(graph, resolved.data))
        deltas = _Deltas(self, ctx.loss, _activation(resolved) == "step")
        learner = self._descent().start(ctx._replace(network=summing, loss=deltas))
        learner.network = network
        return learner


def _activation(resolved: ResolvedGraph) -> Name | None:
    output = resolved.graph.output
    if (function := output.layer.function()) is None:
        return None if resolved.specs[output.id].probs else "linear"
    return next((name for name, each in ACTIVATIONS.items() if each is function[0]), None)


@kernel
def _round(values: Array, out: Array) -> None:
    for i in range(len(values)):
        out[i] = values[i] > 0.5


class _Deltas(Loss):
    """Given the sums, it tallies the loss of the real outputs but writes the rule's deltas."""

    def __init__(self, rule: SingleLayerRule, loss: Loss, stepped: bool) -> None:
        self._rule, self._loss, self._stepped = rule, loss, stepped
        self._squared = copy(loss)
        self._squared.formulas = np.zeros_like(loss.formulas)

    def bind_shard(
        self, y: Array, t: Array, weights: Array | None, d_y: Array, tally: Array, shard: Shard
    ) -> list[Call]:
        sums, outputs, wanted, calls = y, np.zeros_like(y), t, []
        if self._stepped and t.dtype.kind == "f":
            # A step can never reach a smoothed label, and would be corrected when it is right.
            wanted = np.zeros_like(t)
            calls.append(_round.bind(as_flat(t), as_flat(wanted)))

        def errors(values: Array) -> list[Call]:
            return self._squared.bind_shard(values, wanted, weights, d_y, np.zeros(2), shard)

        return [
            *calls,
            ACTIVATIONS["step" if self._stepped else "linear"].forward(sums, outputs, 1.0),
            *self._loss.bind_shard(outputs, t, weights, d_y, tally, shard),
            *self._rule.deltas(sums, errors, d_y, self._stepped),
        ]
