"""Cross-validation: each part of the examples in turn is the test of a network trained afresh."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import typical_length
from nnsim.data.series.series import Series
from nnsim.data.split import TINY, Parts, Split
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.evaluation.horizon import evaluate_test
from nnsim.project.evaluation.metrics import mean_headline
from nnsim.project.project import Project
from nnsim.project.training_session import TrainingSession
from nnsim.tensors import Array, Rows

MOST_FOLDS = 100
_TESTED_IN_ORDER = 0.5  # the later share of a series; the rest is what its first fold learns from


class _Fold(Split):
    """A split, so that each kind of dataset keeps copies together and fits its encoding as ever."""

    index: int
    count: int

    def keeping(self, draws: Array, given: Array) -> Array:
        return draws

    def cut(self, rows: Rows, groups: Array, draws: Array) -> Parts:
        """Equal stretches of the groups, in the order of their draws, which every class spans."""
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        total = len(first)
        start, tested = self._stretch(total, "different examples")
        places = (draws[first].argsort(kind="stable").argsort()[group] - start) % total
        tiny = total < TINY
        held = tested + (0 if tiny else int(self.validation * (total - tested)))
        test, training = places < tested, places >= held
        return Parts(rows[training], rows[~training & ~test], rows[test], tiny)

    def _stretch(self, total: int, of: str) -> tuple[int, int]:
        """Its start and length."""
        if total < self.count:
            raise NnsimError(f"{self.count} folds need as many {of}, and there are {total}.")
        start, stop = (total * i // self.count for i in (self.index, self.index + 1))
        return start, stop - start

    def _group_counts(self, total: int) -> tuple[int, int, int]:
        start, tested = self._stretch(total, f'"{self.by}" groups')
        return start, tested, min(tested + ceil(self.validation * (total - tested)), total - 1)

    def _time_shares(self) -> tuple[float, float, float]:
        start, end = (1 - _later(i, self.count) for i in (self.index, self.index + 1))
        return start * (1 - min(self.validation, 0.5)), start, end


def _later(index: int, count: int) -> float:
    """The share of examples in time order from a fold's start on."""
    return _TESTED_IN_ORDER * (count - index) / count


def goes_forward(prepared: Prepared) -> bool:
    """Whether each fold learns only from what came before it."""
    return prepared.dataset.in_order or prepared.parts.in_time


def prepare_fold(dataset: Dataset, raw: Raw, index: int, count: int) -> Prepared:
    """Its test part is the fold. Its validation part is the dataset's share of the rest."""
    share, seed = dataset.split.validation, dataset.split.seed
    if not dataset.in_order:
        fold = _Fold(validation=share, test=0, seed=seed, index=index, count=count)
        return dataset.changed(split=fold.changed(by=dataset.split.by, refit=False)).prepare(raw)
    if isinstance(dataset, SeriesDataset) and not dataset.is_stepwise:
        prepared, test = _series_fold(dataset, raw, index, count)
    else:
        later = _later(index, count)
        split = Split(validation=min(share, 0.5) * (1 - later), test=later)
        prepared = dataset.changed(split=split).prepare(raw)
        test = prepared.parts.test[: len(prepared.parts.test) // (count - index)]
    if not len(test):
        raise NnsimError(f"The data is too short for {count} folds.")
    return replace(prepared, parts=replace(prepared.parts, test=test))


def _settled(dataset: SeriesDataset, raw: Any, on_progress: OnProgress) -> SeriesDataset:
    """With the horizon and calendar inputs that its network was made for, in every fold."""
    encoding = dataset.prepare(raw, on_progress).encoding
    assert isinstance(encoding, SeriesEncoding)
    return dataset.changed(ahead=encoding.ahead, cycles=encoding.cycles)


def _series_fold(dataset: SeriesDataset, raw: Any, index: int, count: int) -> tuple[Prepared, Rows]:
    """A stretch of ages, the same in every series. The last leaves room for a whole horizon."""
    panel, ahead = dataset.series(raw).panel, dataset.ahead or 1
    length = max(typical_length(panel), 1)
    tested = int(length * _TESTED_IN_ORDER)
    room = min(ahead - 1, tested // 2)
    oldest, newest = (room + (tested - room) * (count - i) // count for i in (index, index + 1))
    later = max(oldest - 0.5, 0) / length  # which is rounded up
    validation = min(dataset.split.validation, 0.5) * (1 - later)
    if len(panel) > 1:  # one horizon, as in their usual split
        validation = min(validation, ahead / length)
    split = Split(validation=validation, test=later, refit=False)
    prepared = dataset.changed(split=split).prepare(raw)
    series, test = prepared.raw, prepared.parts.test
    assert isinstance(series, Series)
    return prepared, test[series.panel.ages[series.steps[test]] > newest]


def mean_in_words(evaluations: Sequence[Evaluation]) -> str:
    """How good some folds are on average and, of several, their standard deviation."""
    by_target = zip(*(each.scores for each in evaluations), strict=True)
    return "; ".join(map(mean_headline, by_target))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    evaluations: tuple[Evaluation, ...]  # one for each fold
    in_order: bool  # each fold learnt only from what came before it
    held_out: str = ""  # as in `Parts`

    def headline(self) -> str:
        return mean_in_words(self.evaluations)

    def sentence(self) -> str:
        how = ", forward in time" if self.in_order else self.held_out and f", on {self.held_out}"
        return f"{len(self.evaluations)} folds{how}: {self.headline()}"

    def figures(self) -> dict[str, Any]:
        """`spread` is the standard deviation among the folds."""
        each = [evaluation.figures() for evaluation in self.evaluations]
        mean, spread = _across(each, np.mean), _across(each, lambda v: np.std(v, ddof=1))
        return {"folds": len(each), "mean": mean, "spread": spread, "each": each}


def _across(figures: Sequence[dict[str, Any]], summary: Any) -> dict[str, Any]:
    """For the figures that every fold has."""
    shared = [name for name in figures[0] if all(name in each for each in figures)]
    values = {name: [each[name] for each in figures] for name in shared}
    return {
        name: _across(own, summary) if isinstance(own[0], dict) else float(summary(own))
        for name, own in values.items()
    }


def check_folds(folds: object) -> None:
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= MOST_FOLDS:
        raise NnsimError(f"Folds must be a whole number from 2 to {MOST_FOLDS}, unlike {folds!r}.")


def cross_validate(
    project: Project,
    raw: Raw,
    folds: int,
    on_progress: OnProgress = silent,
    on_fold: Callable[[Evaluation], object] = lambda evaluation: None,
) -> CrossValidation:
    """Of the project's network and training. `raw` is what its dataset's `read` gave."""
    check_folds(folds)
    dataset, evaluations = project.dataset, []
    assert dataset is not None
    if dataset.no_folds:
        raise NnsimError(dataset.no_folds)
    if isinstance(dataset, SeriesDataset):
        dataset = _settled(dataset, raw, on_progress)
    for index in range(folds):

        def report(*_: object, done: int = index) -> None:
            on_progress(f"Fold {done + 1} of {folds}", done / folds)

        report()
        prepared = prepare_fold(dataset, raw, index, folds)
        session = TrainingSession(project, prepared)
        for _ in session:
            report()
        run = session.finish(report)
        if run.stop == "diverged":
            raise NnsimError(f"Fold {index + 1} failed. {run.verdict.text}")
        evaluation = session.evaluations["test"]
        if isinstance(dataset, SeriesDataset):
            evaluation = evaluate_test(run.checkpoint.model, prepared)
        evaluations.append(evaluation)
        on_fold(evaluations[-1])
    return CrossValidation(tuple(evaluations), goes_forward(prepared), prepared.parts.held_out)
