"""The project: an immutable value. Every edit is a function that returns a new one."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import Any, Literal

from nnsim.data.dataset import Dataset, Encoding, Prepared
from nnsim.data.split import Parts
from nnsim.engine.graph import Graph
from nnsim.engine.network import Network, Weights, fixed, missing
from nnsim.engine.overrides import NO_OVERRIDES, WeightOverrides
from nnsim.engine.training_settings import Stop, Training
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress
from nnsim.project.evaluation.diagnosis import Verdict
from nnsim.project.model import Model
from nnsim.project.thresholds import Thresholds, with_thresholds
from nnsim.settings import Settings
from nnsim.tensors import Array

Pace = Literal["full", "fast", "slow"]
"""How fast the window trains. Slower paces are for watching; the weights come out the same."""
BY_HAND = 0  # in place of a run's number


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Weights, and what they were learnt from."""

    model: Model  # as it was trained
    fingerprint: str  # of the prepared data
    run: int  # its number, or BY_HAND
    before_refit: Weights | None = None  # if it was refit with held-out examples
    hashes: Array | None = None  # of its examples: see overlap.py

    def adjusted(self, dataset: Dataset) -> "Checkpoint":
        return self.with_encoding(dataset.adjusted(self.model.encoding))

    def with_encoding(self, encoding: Encoding) -> "Checkpoint":
        if encoding is self.model.encoding:
            return self
        return replace(self, model=replace(self.model, encoding=encoding))


@dataclass(frozen=True, eq=False)
class Run:
    """One training: its settings, loss history and resulting model."""

    dataset: Dataset
    training: Training
    checkpoint: Checkpoint
    history: Array  # (epochs + 1, 3): epoch, training loss, validation loss
    kept_epoch: float  # where the weights are from
    stop: Stop
    seconds: float
    verdict: Verdict
    headline: str  # how good it is on the validation examples, in the user's units
    figures: dict[str, dict[str, Any]]  # by part of the split
    overrides: WeightOverrides = NO_OVERRIDES
    straight: bool = False  # known to have gone from start to end at one learning rate
    known_groups: str = ""  # its headline on other rows of its training groups, if far better
    scored_on: str = ""  # a digest of its validation rows and their right answers

    @property
    def number(self) -> int:
        return self.checkpoint.run

    @property
    def epochs(self) -> int:
        return int(self.history[-1, 0])

    @property
    def duration(self) -> str:
        epochs = f"{self.epochs:,} epoch{'s' * (self.epochs != 1)}"
        return f"{epochs if self.epochs else 'Less than an epoch'} in {self.seconds:.2f} s"

    @property
    def kept_loss(self) -> float:
        """At the kept epoch: the validation loss or, without one, the training loss."""
        _, training, validation = self.history[min(int(self.kept_epoch), len(self.history) - 1)]
        return float(training if isnan(validation) else validation)


class Searched(Settings):
    """A network that a search picked for doing well on the project's examples."""

    graph: Graph
    training: Training

    def is_same(self, graph: Graph, training: Training) -> bool:
        return self.graph.same_network(graph) and self.training == training


@dataclass(frozen=True, eq=False)
class Project:
    dataset: Dataset | None
    graph: Graph
    training: Training
    notes: str = ""
    pace: Pace = "full"
    runs: tuple[Run, ...] = ()
    checkpoint: Checkpoint | None = None  # the current weights
    overrides: WeightOverrides = NO_OVERRIDES  # single weights that runs start from, or pin
    searched: tuple[Searched, ...] = ()
    thresholds: Thresholds = field(default_factory=dict)  # chosen ones, which every run takes

    @property
    def by_hand(self) -> bool:
        """Whether the current weights were last changed by hand, and so are no run's."""
        return self.checkpoint is not None and self.checkpoint.run == BY_HAND

    @property
    def weights(self) -> Weights:
        """By node. A layer that was changed since may no longer fit its weights."""
        return self.checkpoint.model.weights if self.checkpoint else {}

    @cached_property
    def model(self) -> Model | None:
        """The graph as it is now with the current weights, if every layer has some.

        Among weights set by hand, a new layer's initial weights will do.
        """
        if self.checkpoint is None:
            return None
        model = self.checkpoint.model
        if not self.graph.same_network(model.graph):
            model = model.with_graph(self.graph)
        resolved = model.resolved
        if resolved.fault or len(fixed(resolved, model.weights)) < len(resolved.precomputed()):
            return None
        if not missing(resolved, model.weights):
            return model
        if not self.by_hand:
            return None
        network = Network(resolved, model.weights, self.training.seed, overrides=self.overrides)
        return replace(model, weights=network.snapshot())

    @cached_property
    def model_before_refit(self) -> Model | None:
        """The model as it was before any refit with held-out examples."""
        if self.model is None or self.checkpoint is None or self.checkpoint.before_refit is None:
            return self.model
        return replace(self.model, weights=self.checkpoint.before_refit, novelty=None)

    def model_for(self, parts: Parts, part: str) -> Model | None:
        """The model to score on a part: never one that has learnt it as held-out examples."""
        return self.model_before_refit if parts.is_refit(part) else self.model

    def required_model(self) -> Model:
        if self.model is not None:
            return self.model
        if self.checkpoint is None:
            raise NnsimError("The network is not trained yet. Train it first.")
        replace(self.checkpoint.model, graph=self.graph).resolved.checked()  # a fault says more
        raise NnsimError("The network was changed after it was trained. Train it again.")

    @property
    def current_run(self) -> Run | None:
        """The run that the current weights came from."""
        number = self.checkpoint and self.checkpoint.run
        return next((run for run in self.runs if run.number == number), None)

    @property
    def model_run(self) -> Run | None:
        """The current run, unless the network was changed since: its figures are then another's."""
        run = self.current_run
        return run if run and run.checkpoint.model.graph.same_network(self.graph) else None

    def learnt_from(self, prepared: Prepared) -> bool:
        """Whether the weights came from just this data and split, so that its test is fair."""
        return self.checkpoint is not None and self.checkpoint.fingerprint == prepared.fingerprint

    def training_data(
        self, prepared: Prepared | None, on_progress: OnProgress
    ) -> tuple[Prepared | None, bool]:
        """What it was `learnt_from`, if that is still to be had; and whether any data was read."""
        if prepared is None and self.dataset is not None:
            with suppress(NnsimError):
                prepared = self.dataset.prepare(self.dataset.read(on_progress), on_progress)
        return prepared if prepared and self.learnt_from(prepared) else None, prepared is not None

    def with_graph(self, graph: Graph) -> "Project":
        """Layers keep their weights for as long as the shapes fit.

        A new layer that asks something of the dataset, such as a picture size, gets it.
        """
        checkpoint, ids = self.checkpoint, {node.id for node in graph.nodes}

        def kept(weights: Weights) -> Weights:
            """A later layer may get a deleted one's id, and must not inherit its weights."""
            return {id: arrays for id, arrays in weights.items() if id in ids}

        if checkpoint and not ids >= set(self.weights):
            before_refit = checkpoint.before_refit and kept(checkpoint.before_refit)
            model = replace(checkpoint.model.with_graph(graph), weights=kept(self.weights))
            checkpoint = replace(checkpoint, model=model, before_refit=before_refit)
        overrides = self.overrides
        if not ids >= {*overrides.initial, *overrides.pinned}:
            overrides = overrides.mapped(kept)
        project = replace(self, graph=graph, checkpoint=checkpoint, overrides=overrides)
        if self.dataset is None or graph.wants() == self.graph.wants():
            return project
        return project.with_dataset(self.dataset.suited(graph.wants()))

    def with_dataset(self, dataset: Dataset) -> "Project":
        """Other data or another split resets the weights: no test example is ever a learnt one.

        Where only examples were edited the model may stay in use, but `learnt_from` is false.
        """
        if dataset == self.dataset:
            return self
        keeps = self.dataset is not None and dataset.keeps_model_of(self.dataset)
        checkpoint = self.checkpoint.adjusted(dataset) if keeps and self.checkpoint else None
        return replace(self, dataset=dataset, checkpoint=checkpoint)

    def with_data_moved(self, dataset: Dataset) -> "Project":
        """The same data in another place: the weights stay, and earlier runs follow it."""
        old = self.dataset and self.dataset.path
        runs = tuple(
            replace(run, dataset=run.dataset.changed(path=dataset.path))
            if run.dataset.path == old
            else run
            for run in self.runs
        )
        return replace(self, dataset=dataset, runs=runs)

    @property
    def sources(self) -> list[Path]:
        """The user's files and folders that it, or any of its runs, reads."""
        datasets = [self.dataset, *(run.dataset for run in self.runs)]
        return [dataset.path for dataset in datasets if dataset and dataset.path]

    def with_training(self, training: Training) -> "Project":
        return replace(self, training=training)

    def with_notes(self, notes: str) -> "Project":
        return replace(self, notes=notes)

    def with_pace(self, pace: Pace) -> "Project":
        return replace(self, pace=pace)

    def with_threshold(self, target_name: str, threshold: float) -> "Project":
        """Set the probability from which a target answers its second class, or a tag."""
        return self.with_thresholds({target_name: threshold})

    def with_thresholds(self, changed: Thresholds) -> "Project":
        """With these beside its others, and all of them in force for the current weights."""
        thresholds, checkpoint = {**self.thresholds, **changed}, self.checkpoint
        if checkpoint is not None:
            encoding = with_thresholds(checkpoint.model.encoding, thresholds)
            checkpoint = checkpoint.with_encoding(encoding)
        return replace(self, checkpoint=checkpoint, thresholds=thresholds)

    def model_alone(self) -> "Project":
        """For sharing: no examples, recordings, paths or runs."""
        model = self.required_model()
        # A forecast's band is measured with the weights that had not learnt the held-out values.
        earlier = self.checkpoint and model.encoding.continues and self.checkpoint.before_refit
        checkpoint = Checkpoint(model, "", BY_HAND if self.by_hand else 1, earlier or None)
        bare = Project(None, self.graph, self.training, self.notes)
        return replace(bare, checkpoint=checkpoint, overrides=self.overrides)

    @property
    def is_searched(self) -> bool:
        """Whether a search picked its network, as it does any ensemble."""
        picked = any(each.is_same(self.graph, self.training) for each in self.searched)
        return picked or bool(self.training.branches)

    def with_searched(self, graph: Graph, training: Training) -> "Project":
        others = (each for each in self.searched if not each.is_same(graph, training))
        return replace(self, searched=(*others, Searched(graph=graph, training=training)))

    def reset(self) -> "Project":
        return replace(self, checkpoint=None)

    def with_run(self, run: Run) -> "Project":
        """Keep a run. Its weights become the current ones if the data is still the same."""
        runs = (*(old for old in self.runs if old.number != run.number), run)
        if self.dataset is None or not self.dataset.keeps_model_of(run.dataset):
            return replace(self, runs=runs)
        project = replace(self, runs=runs, checkpoint=run.checkpoint.adjusted(self.dataset))
        return project.with_graph(self.graph).with_thresholds({})

    def brought_back(self, run: Run) -> "Project":
        """With the data settings, graph, training settings and weights of an earlier run."""
        graph, checkpoint = run.checkpoint.model.graph, run.checkpoint
        settings = replace(self, dataset=run.dataset, graph=graph, training=run.training)
        return replace(settings, checkpoint=checkpoint, overrides=run.overrides).with_thresholds({})

    def without_run(self, run: Run) -> "Project":
        return replace(self, runs=tuple(old for old in self.runs if old is not run))

    @property
    def next_run_number(self) -> int:
        current = self.checkpoint.run if self.checkpoint else 0
        return max([current, *(run.number for run in self.runs)]) + 1
