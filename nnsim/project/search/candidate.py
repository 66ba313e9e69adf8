"""One network that a search has tried, or is trying."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Any, Literal

from nnsim.data.dataset import Dataset
from nnsim.engine.graph import Graph
from nnsim.engine.overrides import NO_OVERRIDES
from nnsim.engine.training_settings import Training
from nnsim.project.project import Project
from nnsim.settings import Settings
from nnsim.tensors import Array, DataSpec

YOURS = "Your network"
State = Literal["running", "done", "dropped", "cut", "failed"]
"""Dropped: it was clearly behind the others. Cut: it ran out of time."""


@dataclass(frozen=True, eq=False)
class Design:
    """What a trial is asked to try."""

    data: Mapping[str, Any]  # the settings of the dataset that differ from the user's
    graph: Graph
    training: Training


@dataclass(frozen=True, eq=False)
class Outcome:
    state: State
    error: float = nan  # over the folds that it got through
    checks: tuple[float, ...] = ()  # the error at each point where it could have been dropped
    headline: str = ""
    residuals: Array | None = None  # (examples, numbers): answer less truth
    epochs: int = 1  # that its weights had learnt for
    shortened: float = 1.0  # the share of its planned epochs that there was time for
    seconds: float = 0.0  # of training, in all folds
    setup: float = 0.0  # seconds that one fold took to encode
    specs: DataSpec | None = None
    weight_count: int = 0
    note: str = ""


@dataclass(frozen=True, eq=False)
class Candidate:
    number: int
    origin: str  # the network that it is, or is a variation of
    varied: bool
    design: Design
    dataset: Dataset
    outcome: Outcome = Outcome("running")

    @property
    def is_yours(self) -> bool:
        return self.origin == YOURS and not self.varied

    @property
    def graph(self) -> Graph:
        return self.design.graph

    @property
    def training(self) -> Training:
        return self.design.training

    @property
    def state(self) -> State:
        return self.outcome.state

    @property
    def error(self) -> float:
        """What candidates are ranked by. Having been chosen on, it flatters the best of them."""
        return self.outcome.error

    @property
    def headline(self) -> str:
        return self.outcome.headline

    @property
    def weight_count(self) -> int:
        return self.outcome.weight_count

    @property
    def seconds(self) -> float:
        return self.outcome.seconds

    @property
    def note(self) -> str:
        return self.outcome.note

    @cached_property
    def layers(self) -> str:
        nodes = sorted(self.graph.nodes, key=lambda node: node.position)
        hidden = [node.layer for node in nodes if node.layer.place == "hidden"]
        words = [f"{layer.title} {layer.summary()}".strip() for layer in hidden]
        return ", ".join(words) or "No hidden layer"

    @property
    def settings(self) -> str:
        """Its optimiser, and those of the dataset's settings that differ from the user's."""
        rule, epochs = self.training.rule, self.training.epochs
        words = [rule.title]
        words += [_in_words(rule, name) for name in ("rate", "decay") if getattr(rule, name, 0)]
        words += [f"{epochs:,} epoch{'s' * (epochs != 1)}"] if epochs else []
        fields = type(self.dataset).model_fields
        words += [_in_words(self.dataset, name) for name in self.design.data if fields[name].title]
        return ", ".join(words + ["no bins"] * ("columns" in self.design.data))

    def into(self, project: Project) -> Project:
        """The project with this network, untrained."""
        designed = replace(project, dataset=self.dataset, graph=self.graph, training=self.training)
        if not self.is_yours:
            designed = designed.with_searched(self.graph, self.training)
        return replace(designed, checkpoint=None, overrides=NO_OVERRIDES)


def _in_words(settings: Settings, name: str) -> str:
    title, value = str(type(settings).model_fields[name].title).lower(), getattr(settings, name)
    if isinstance(value, bool):
        return title if value else f"no {title}"
    if isinstance(value, int | float):
        return f"{title} {value:g}"
    return f"{title}: {value or 'automatic'}"
