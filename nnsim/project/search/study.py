"""One starting point, and the Optuna study that learns which of its variations do well."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import optuna

from nnsim.errors import NnsimError
from nnsim.project.search.candidate import Design
from nnsim.project.search.space import SearchSpace
from nnsim.tensors import Array

_NEARBY = 12  # first variations, which keep some of the start's settings, before Optuna takes over
_ATTEMPTS = 10
_MOST_STUDIED, _BEST_KEPT, _LATEST_KEPT = 2000, 50, 450  # trials
_FEWEST_WEIGHED = 12  # trials, to say which hyperparameters matter


class _Nearby:
    """Leaves about half of the settings as they are."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.made: dict[str, Any] = {}

    def leaning(self, name: str) -> float:
        drawn = self._rng.uniform(-1, 1) if self._rng.random() < 0.5 else 0.0
        return float(self.made.setdefault(name, drawn))

    def choice(self, name: str, choices: Sequence[Any], usual: Any) -> Any:
        stays = usual in choices and self._rng.random() < 0.5
        drawn = usual if stays else choices[int(self._rng.integers(len(choices)))]
        return self.made.setdefault(name, drawn)


class _Suggested:
    def __init__(self, trial: optuna.Trial) -> None:
        self._trial = trial

    def leaning(self, name: str) -> float:
        return self._trial.suggest_float(name, -1, 1)

    def choice(self, name: str, choices: Sequence[Any], usual: Any) -> Any:
        return self._trial.suggest_categorical(name, choices)


def _new_study(seed: int) -> optuna.Study:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=_NEARBY // 2, seed=seed, multivariate=True, group=True
        )
    return optuna.create_study(sampler=sampler)


class FamilyStudy:
    def __init__(self, space: SearchSpace, error: float, seed: int) -> None:
        """`error` is that of the start itself."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._space, self._rng = space, np.random.default_rng(seed)
        self.best = self._worst = error
        self._study, self._asked = _new_study(seed), 0
        self._open: dict[int, tuple[optuna.Study, int]] = {}  # by ticket, with the trial's number

    def ask(self, most_cost: float) -> tuple[int, Design] | None:
        """A ticket and a variation that costs at most so many times the start, if one is found."""
        for _ in range(_ATTEMPTS):
            if self._asked < _NEARBY:
                if self._affordable(nearby := _Nearby(self._rng), most_cost) is None:
                    continue
                self._study.enqueue_trial(nearby.made)
            trial, self._asked = self._study.ask(), self._asked + 1
            self._open[self._asked] = self._study, trial.number
            design = self._affordable(_Suggested(trial), most_cost)
            if trial.number >= _MOST_STUDIED:
                self._thin()
            if design:
                return self._asked, design
            self.tell(self._asked, np.nan)
        return None

    def _thin(self) -> None:
        """Each suggestion reads the whole study, so a large one keeps its best and latest."""
        done = self._study.get_trials(False, [optuna.trial.TrialState.COMPLETE])
        best = sorted(done[:-_LATEST_KEPT], key=lambda trial: trial.values)[:_BEST_KEPT]
        self._study = _new_study(int(self._rng.integers(2**31)))
        self._study.add_trials([*best, *done[-_LATEST_KEPT:]])

    def _affordable(self, chooser: _Nearby | _Suggested, most_cost: float) -> Design | None:
        try:
            design = self._space.varied(chooser)
            return design if self._space.relative_cost(design) <= most_cost else None
        except NnsimError:
            return None

    def tell(self, ticket: int, error: float, whole: bool = False) -> None:
        """NaN counts as the worst so far, so that Optuna keeps away. `whole` is no estimate."""
        self._worst = float(np.fmax(self._worst, error))
        self.best = min(self.best, error) if whole else self.best
        study, number = self._open.pop(ticket)
        told = study.tell(number, float(np.fmin(error, 1.01 * self._worst)))
        if study is not self._study:
            self._study.add_trial(told)

    def forget(self, ticket: int) -> None:
        study, number = self._open.pop(ticket)
        study.tell(number, state=optuna.trial.TrialState.FAIL)

    def importance(self) -> dict[str, float]:
        done = self._study.get_trials(False, [optuna.trial.TrialState.COMPLETE])
        if len(done) < _FEWEST_WEIGHED or len({trial.value for trial in done}) < 2:
            return {}
        # A hyperparameter that only a few trials had would stand out by chance.
        shared = [name for name in done[0].params if all(name in t.params for t in done)]
        ranks = np.array([trial.value for trial in done]).argsort().argsort()
        shares = {name: _explained([t.params[name] for t in done], ranks) for name in shared}
        ordered, total = sorted(shares, key=shares.__getitem__, reverse=True), sum(shares.values())
        return {name: shares[name] / total for name in ordered} if total else {}


def _explained(values: Sequence[Any], ranks: Array) -> float:
    """The share of the ranks' variance that lies between a setting's levels, less that of chance.

    A leaning has up to four levels. Optuna's own evaluators would load scikit-learn, where it is
    installed, which takes a second of the budget.
    """
    if isinstance(values[0], float):
        values = np.digitize(values, np.quantile(values, [0.25, 0.5, 0.75])).tolist()
    levels = np.unique(list(map(str, values)), return_inverse=True)[1]
    means = np.bincount(levels, ranks) / np.bincount(levels)
    chance = (len(means) - 1) / (len(ranks) - 1)
    return max(float(means[levels].var() / ranks.var()) - chance, 0)
