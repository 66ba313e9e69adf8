"""A workload as nnsim understood it, in the plain arrays that the peers start from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np

import nnsim
from nnsim.engine.inference import Inference
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.project.create import Options, start
from nnsim.tensors import Examples
from race.workloads import Workload

Epochs = Callable[[int], float]
"""Trains for so many epochs, and gives the seconds that they took."""


class Outcome(NamedTuple):
    """Of one batch, from the task's weights."""

    outputs: np.ndarray  # before any update, as when answering
    loss: float  # in the first update, without dropout
    weights: Weights  # after `UPDATES` updates on that batch, without dropout


UPDATES = 2


@dataclass
class Task:
    work: Workload
    resolved: ResolvedGraph
    weights: Weights  # after an epoch, so that no bias or statistic is still a plain 0 or 1
    examples: Examples
    rows: np.ndarray  # those of the examples that are trained on, and in `x` and `y`
    x: np.ndarray  # channels last; ids for letters
    y: np.ndarray  # class numbers for the loss "classes", else as the outputs
    loss: str  # "classes", "yes or no" or "squared"
    extras: list[str]  # work that nnsim's defaults add to each step, and the peers are spared
    call: Callable[..., nnsim.TrainedModel]
    fixed_seconds: float = np.inf  # the least that a call has taken outside its epochs

    @classmethod
    def of(cls, work: Workload, folder: Path) -> "Task":
        call = work.call(folder)
        data, answers = call.args
        project, prepared = start(data, Options(**call.keywords), answers=answers)
        model, examples = call(epochs=1).project.model, prepared.encoded.examples
        rows = prepared.parts.training
        sweep = Inference(Network(model.resolved, model.weights), examples, rows, True)
        x = sweep.keep("input")
        sweep.run()
        y, target, loss = sweep.targets, examples.specs.target, "squared"
        if target.kind == "ids":
            x, y = (ids.reshape(len(ids), -1).astype(np.int64) for ids in (x, y))
            loss = "classes"
        elif target.probs:
            y, loss = (y.round(), "yes or no") if target.size == 1 else (y.argmax(1), "classes")
        rule = project.training.rule
        extras = {
            "averages the weights": rule.averaging,
            "decays the weights": rule.decay,
            "schedules the rate": rule.planned,
            "clips the gradient": rule.clip or model.resolved.has_feedback,
            "carries the state": examples.specs.stream,
        }
        named = [name for name, on in extras.items() if on]
        return cls(work, model.resolved, model.weights, examples, rows, x, y, loss, named, call)

    @property
    def steps(self) -> int:
        return -(-len(self.x) // self.work.batch)

    @property
    def is_plain(self) -> bool:
        """Whether it is a chain of dense ReLU layers from numbers to classes."""
        hidden = [node.layer for node in self.resolved.order[1:-1]]
        dense = all(layer.kind == "dense" and layer.activation == "relu" for layer in hidden)
        return dense and self.x.ndim == 2 and self.loss != "squared"

    @cached_property
    def checked_rows(self) -> np.ndarray:
        """One batch. No row follows another, so a stream carries no state between them."""
        return np.arange(0, len(self.x), 2)[: self.work.batch]

    def epochs(self, count: int) -> float:
        """nnsim's turn. The seconds are its `train_seconds`; the rest of the call is kept apart."""
        started = perf_counter()
        run = self.call(epochs=count).project.current_run
        self.fixed_seconds = min(self.fixed_seconds, perf_counter() - started - run.seconds)
        if run.epochs != count:
            raise SystemExit(f"{self.work.name}: nnsim stopped early ({run.stop}).")
        return run.seconds

    def operations(self) -> int:
        """Those of one step's products. Letters are looked up, and the input needs no gradient."""
        resolved, total = self.resolved, 0
        for node in resolved.order[1:]:
            parameters, first = resolved.parameters[node.id], resolved.sources[node.id][0]
            source, spec = resolved.specs[first], resolved.specs[node.id]
            places = source.shape[0] if "feedback" in parameters else prod(spec.shape[:-1])
            if "weights" in parameters and source.kind == "dense":
                total += places * prod(parameters["weights"].shape) * (2 + (first != "input"))
            if "feedback" in parameters:
                total += places * prod(parameters["feedback"].shape) * 3
        return 2 * total * self.work.batch
