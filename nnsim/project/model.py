"""Encoding plus network: the one road from raw input to an answer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnsim.data.dataset import Encoded, Encoding, Raw
from nnsim.data.targets import Answer, Answers, ClassTarget
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.graph import Graph
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.inference.novelty import NOVEL, ActivationRecorder, Activations, NoveltyDetector
from nnsim.project.inference.reconstruction import findings
from nnsim.tensors import Array, Rows


@dataclass(frozen=True, eq=False)
class Model:
    encoding: Encoding
    graph: Graph
    weights: Weights
    novelty: NoveltyDetector | None = None

    def with_graph(self, graph: Graph) -> "Model":
        """What was familiar to one network says nothing of another."""
        same = graph.same_network(self.graph)
        return replace(self, graph=graph, novelty=self.novelty if same else None)

    @cached_property
    def resolved(self) -> ResolvedGraph:
        return resolve(self.graph, self.encoding.specs)

    @cached_property
    def network(self) -> Network:
        return Network(self.resolved, self.weights)

    @cached_property
    def _recorder(self) -> ActivationRecorder:
        return ActivationRecorder(self.network)

    def answer(self, raw: Raw, on_progress: OnProgress = silent) -> Answers:
        """For examples from `self.encoding.read`."""
        if self.encoding.no_answers:
            raise NnsimError(self.encoding.no_answers)
        if not len(raw):
            raise NnsimError("There is nothing to answer: the data has no examples.")
        encoded = self.encoding.encode(raw, (), on_progress)
        if not len(encoded.unfamiliar):
            raise NnsimError("There is nothing to answer: every example is empty.")
        answers = self.answer_encoded(encoded, np.arange(len(encoded.unfamiliar)), on_progress)
        return self.encoding.gathered(raw, answers)

    def answer_encoded(
        self, encoded: Encoded, rows: Rows, on_progress: OnProgress = silent
    ) -> Answers:
        """For some of the examples that this model's encoding has already encoded."""
        outputs, reasons, done = np.empty(0), encoded.unfamiliar[rows], 0
        for activations in self._recorder(encoded.examples, rows, on_progress):
            if not done:  # filled in place: a long horizon for each of many rows is large
                first = activations.outputs
                outputs = np.empty((len(rows), *first.shape[1:]), first.dtype)
            stretch = slice(done, done := done + len(activations.outputs))
            reasons[stretch] = self.reasons(activations, reasons[stretch])
            outputs[stretch] = activations.outputs
        each = self.encoding.decode(outputs, encoded.examples, rows)
        each = each or findings(self.network, encoded.examples, rows)
        return Answers(tuple(map(self._with_firing, each)), reasons)

    def _with_firing(self, answer: Answer) -> Answer:
        """Outputs that compete, or give any number, cannot be said to fire or not."""
        function, target = self.graph.output.layer.function(), answer.target
        if function and function[0] in (ACTIVATIONS["step"], ACTIVATIONS["sigmoid"]):
            return answer
        binary = isinstance(target, ClassTarget) and target.binary
        return answer if binary else replace(answer, fired=None)

    def reasons(self, activations: Activations, known: Array) -> Array:
        """Why each example is unfamiliar, or "". What the encoding has `known` goes first."""
        if self.novelty is None:
            return known
        return np.where(self.novelty.is_novel(activations) & (known == ""), NOVEL, known)
