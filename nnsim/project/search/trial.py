"""What a worker does: train one design on each fold, and score its answers for the rest."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project.evaluation.cross_validation import mean_in_words, prepare_fold
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.evaluation.horizon import evaluate_test
from nnsim.project.evaluation.metrics import LetterScore, NumberScore
from nnsim.project.memory_limits import require_memory
from nnsim.project.model import Model
from nnsim.project.search.candidate import Design, Outcome, State
from nnsim.project.search.search_data import SearchData
from nnsim.project.search.time_budget import paced
from nnsim.tensors import Array

_MOST_RESIDUALS = 400_000  # numbers that are sent back for choosing an ensemble
_MOST_HELD = 3 * 10**7  # inputs of the encoded folds that a worker keeps for later trials
_GLANCE = 1 / 3  # of its epochs, after which a trial with one fold may be dropped


@dataclass(frozen=True)
class Task:
    search: str  # the name under which the worker holds the examples
    design: Design
    parts: int  # into which the examples are cut
    folds: int  # those of the parts that it is judged on
    cutoffs: Sequence[float] = ()  # it is dropped at the first check where its error is above
    seconds: float = inf


@dataclass
class _Held:
    data: SearchData
    folds: dict[tuple[str, int], tuple[Prepared, float]] = field(default_factory=dict)

    def fold(self, task: Task, index: int) -> tuple[Prepared, float]:
        """With the seconds that it took to encode."""
        key = repr(task.design.data), index
        if (found := self.folds.pop(key, None)) is None:
            dataset, began = self.data.dataset.changed(**task.design.data), monotonic()
            place = task.parts - 1 - index if self.data.forward else index  # the latest first
            fold = prepare_fold(dataset, self.data.raw, place, task.parts)
            if (parts := fold.parts).recurring:  # new groups alone would not show what each adds
                fold = replace(fold, parts=replace(parts, test=np.union1d(parts.test, parts.known)))
            found = fold, monotonic() - began
        while self.folds and (len(self.folds) > 60 or self._size() > _MOST_HELD):
            del self.folds[next(iter(self.folds))]
        self.folds[key] = found
        return found

    def _size(self) -> int:
        encoded = [prepared.encoded.examples for prepared, _ in self.folds.values()]
        widths = [max(spec.size for spec in each.specs.inputs.values()) for each in encoded]
        return sum(len(e) * min(width, 3000) for e, width in zip(encoded, widths, strict=True))


_HELD: dict[str, _Held] = {}


def hold(search: str, data: bytes) -> None:
    """Each worker does this once, before its first trial."""
    _HELD[search] = _Held(pickle.loads(data))


def release(search: str) -> None:
    """Also ends that search's trials."""
    _HELD.pop(search, None)


def attempt(task: Task) -> Outcome:
    try:
        with np.errstate(all="ignore"):
            outcome, training = _Trial(task).outcome(), task.design.training
            stops_early = not (training.epochs or training.rule.planned)
            if outcome.state != "done" or task.folds == 1 or not stops_early:
                return outcome
            # A small fold that chose the epoch would judge it too kindly. So one is set for all.
            design = replace(task.design, training=training.changed(epochs=outcome.epochs))
            return _Trial(replace(task, design=design)).outcome()
    except NnsimError as error:
        return Outcome("failed", note=str(error))


class _Trial:
    def __init__(self, task: Task) -> None:
        self._task, self._held, self._training = task, _HELD[task.search], task.design.training
        self._until = self._fold_until = monotonic() + task.seconds
        self._evaluations: list[Evaluation] = []
        self._epochs: list[int] = []
        self._seconds = self._setup = 0.0

    def outcome(self) -> Outcome:
        checks: list[float] = []
        state: State = "done"
        for evaluations, last in self._checks():
            residuals = np.concatenate([self._residuals(each) for each in evaluations])
            letters = isinstance(evaluations[0].scores[0], LetterScore)
            checks.append(float(residuals.mean()) if letters else error_of(residuals))
            if not np.isfinite(checks[-1]):
                raise NnsimError("Its answers are not numbers.")
            cutoffs = self._task.cutoffs[len(checks) - 1 :]
            if not self._trainer.stop and monotonic() > self._fold_until:
                state = "cut"
            elif cutoffs and checks[-1] > cutoffs[0] and not last:
                state = "dropped"
            if state != "done":
                break
        planned = _planned(self._task.design.training)
        joinable = state == "done" and not letters and residuals.size <= _MOST_RESIDUALS
        return Outcome(
            state,
            checks[-1],
            tuple(checks),
            mean_in_words(evaluations),
            residuals if joinable else None,
            max(round(np.median(self._epochs or [1])), 1),
            _planned(self._training) / planned,
            self._seconds,
            self._setup,
            self._prepared.encoded.examples.specs,
            self._trainer.network.resolved.weight_count(),
        )

    def _checks(self) -> Iterator[tuple[list[Evaluation], bool]]:
        """The folds so far, and whether that is all of them."""
        task = self._task
        for index in range(task.folds):
            began = monotonic()
            self._prepared, setup = self._held.fold(task, index)
            self._excuse(began)
            self._setup, self._fold_until = max(self._setup, setup), self._until
            if self._training.rule.planned:  # it can be shortened to its share of the time
                now = monotonic()
                self._fold_until = now + (self._until - now) / (task.folds - index)
            glances, began = task.folds == 1, monotonic()
            for self._trainer, progress in paced(self._start, self._training, self._end):  # noqa: B020
                self._training, epochs = self._trainer.training, self._trainer.training.epochs
                if progress.preparing is not None:
                    self._setup = max(self._setup, setup + progress.seconds)
                if glances and epochs and progress.point and progress.epochs >= _GLANCE * epochs:
                    glances, self._seconds = False, monotonic() - began
                    yield [self._evaluate()], False
            trainer = self._trainer
            if trainer.stop == "diverged":
                raise NnsimError("Its loss blew up.")
            kept = trainer.best_epoch if trainer.keeps_best() else int(progress.epochs)
            self._epochs.append(kept)
            self._evaluations.append(self._evaluate())
            self._seconds = self._seconds * (task.folds > 1) + progress.seconds
            yield self._evaluations, index == task.folds - 1

    def _end(self) -> float:
        if self._task.search not in _HELD:
            raise NnsimError("The search is over.")
        return self._fold_until

    def _start(self, training: Training) -> Trainer:
        prepared, parts = self._prepared, self._prepared.parts
        resolved = resolve(self._task.design.graph, prepared.encoding.specs).checked()
        require_memory(resolved, training, prepared)
        network = Network(resolved, self._held.data.given, training.seed)
        # With set epochs, measuring the fold after each would decide nothing.
        watched = parts.test[:1] if training.epochs else parts.test
        training = training.changed(relearn=False)
        began = monotonic()
        trainer = Trainer(network, training, prepared.encoded.examples, parts.training, watched)
        self._excuse(began)
        return trainer

    def _excuse(self, since: float) -> None:
        """A worker encodes a fold and loads kernels once, which no one trial should pay for."""
        spent = monotonic() - since
        self._until, self._fold_until = self._until + spent, self._fold_until + spent

    def _evaluate(self) -> Evaluation:
        prepared, weights = self._prepared, self._trainer.weights_before_refit()
        model = Model(prepared.encoding, self._task.design.graph, weights)
        return evaluate_test(model, prepared)

    def _residuals(self, evaluation: Evaluation) -> Array:
        """Of several targets, each number counts in units of its standard deviation."""
        blocks = []
        for score, truth in zip(evaluation.scores, self._prepared.truths, strict=True):
            if isinstance(score, LetterScore):
                blocks.append(score.example_errors[:, None])
            elif isinstance(score, NumberScore) and len(evaluation.scores) > 1:
                blocks.append(score.residuals / (np.nanstd(score.target.transformed(truth)) or 1))
            else:
                blocks.append(score.residuals)
        return np.concatenate(blocks, axis=1)


def error_of(residuals: Array) -> float:
    """The root mean square: RMSE for a number, and the root of the Brier score for classes."""
    return float(np.sqrt(np.square(residuals).sum() / len(residuals)))


def _planned(training: Training) -> int:
    return training.epochs or training.most_epochs or 1
