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
from nnsim.engine.training import Training
from nnsim.errors import NnsimError
from nnsim.project.evaluation.cross_validation import mean_in_words, prepare_fold
from nnsim.project.evaluation.evaluate import Evaluation, evaluate_rows
from nnsim.project.evaluation.metrics import LetterScore, NumberScore
from nnsim.project.memory_limits import require_memory
from nnsim.project.model import Model
from nnsim.project.search.candidate import Design, Outcome, State
from nnsim.project.search.search_data import SearchData
from nnsim.project.search.time_budget import paced
from nnsim.tensors import Array

_MOST_MISSES = 400_000  # numbers that are sent back for averaging
_MOST_HELD = 3 * 10**7  # inputs of the encoded folds that a worker keeps for later trials
_GLANCE = 1 / 3  # of its epochs, after which a trial with one fold may be dropped


@dataclass(frozen=True)
class Task:
    search: str  # the name under which the worker holds the examples
    design: Design
    parts: int  # into which the examples are cut
    folds: int  # those of the parts that it is judged on
    bars: Sequence[float] = ()  # it is dropped at the first check where its error is above these
    seconds: float = inf


@dataclass
class _Held:
    pool: SearchData
    folds: dict[tuple[str, int], tuple[Prepared, float]] = field(default_factory=dict)

    def fold(self, task: Task, index: int) -> tuple[Prepared, float]:
        """With the seconds that it took to encode."""
        key = repr(task.design.data), index
        if (found := self.folds.pop(key, None)) is None:
            dataset, began = self.pool.dataset.changed(**task.design.data), monotonic()
            place = task.parts - 1 - index if self.pool.forward else index  # the latest first
            fold = prepare_fold(dataset, self.pool.raw, place, task.parts)
            if (parts := fold.parts).recurring:  # new groups alone would not show what each adds
                fold = replace(fold, parts=replace(parts, test=np.union1d(parts.test, parts.known)))
            found = fold, monotonic() - began
        while self.folds and (len(self.folds) > 60 or self._size() > _MOST_HELD):
            del self.folds[next(iter(self.folds))]
        self.folds[key] = found
        return found

    def _size(self) -> int:
        encoded = [prepared.encoded.examples for prepared, _ in self.folds.values()]
        return sum(
            len(e) * min(max(f.size for f in e.specs.inputs.values()), 3000) for e in encoded
        )


_HELD: dict[str, _Held] = {}


def hold(search: str, pool: bytes) -> None:
    """Each worker does this once, before its first trial."""
    _HELD[search] = _Held(pickle.loads(pool))


def release(search: str) -> None:
    """Also ends that search's trials."""
    _HELD.pop(search, None)


def attempt(task: Task) -> Outcome:
    try:
        with np.errstate(all="ignore"):
            outcome, training = _Trial(task).outcome(), task.design.training
            if (
                outcome.state != "done"
                or task.folds == 1
                or training.epochs
                or training.rule.planned
            ):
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
            example_errors = np.concatenate([self._misses(each) for each in evaluations])
            letters = isinstance(evaluations[0].scores[0], LetterScore)
            checks.append(float(example_errors.mean()) if letters else error_of(example_errors))
            if not np.isfinite(checks[-1]):
                raise NnsimError("Its answers are not numbers.")
            bars = self._task.bars[len(checks) - 1 :]
            if not self._trainer.stop and monotonic() > self._fold_until:
                state = "cut"
            elif bars and checks[-1] > bars[0] and not last:
                state = "dropped"
            if state != "done":
                break
        planned = _planned(self._task.design.training)
        mixable = state == "done" and not letters and example_errors.size <= _MOST_MISSES
        return Outcome(
            state,
            checks[-1],
            tuple(checks),
            mean_in_words(evaluations),
            example_errors if mixable else None,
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
            self._epochs.append(
                trainer.best_epoch if trainer.keeps_best() else int(progress.epochs)
            )
            self._evaluations.append(self._evaluate())
            self._seconds = self._seconds * (task.folds > 1) + progress.seconds
            yield self._evaluations, index == task.folds - 1

    def _end(self) -> float:
        if self._task.search not in _HELD:
            raise NnsimError("The search is over.")
        return self._fold_until

    def _start(self, training: Training) -> Trainer:
        prepared = self._prepared
        parts = prepared.parts
        resolved = resolve(self._task.design.graph, prepared.encoding.specs).checked()
        require_memory(resolved, training, prepared)
        network = Network(resolved, self._held.pool.given, training.seed)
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
        prepared = self._prepared
        model = Model(
            prepared.encoding, self._task.design.graph, self._trainer.weights_before_refit()
        )
        return evaluate_rows(model, prepared.encoded, prepared.truths, prepared.parts.test)

    def _misses(self, evaluation: Evaluation) -> Array:
        """Of several targets, each number counts in units of its spread."""
        blocks = []
        for score, truth in zip(evaluation.scores, self._prepared.truths, strict=True):
            if isinstance(score, LetterScore):
                blocks.append(score.example_errors[:, None])
            elif isinstance(score, NumberScore) and len(evaluation.scores) > 1:
                blocks.append(score.residuals / (np.nanstd(score.target.transformed(truth)) or 1))
            else:
                blocks.append(score.residuals)
        return np.concatenate(blocks, axis=1)


def error_of(example_errors: Array) -> float:
    """The root mean square: RMSE for a number, and the root of the Brier score for classes."""
    return float(np.sqrt(np.square(example_errors).sum() / len(example_errors)))


def _planned(training: Training) -> int:
    return training.epochs or training.most_epochs or 1
