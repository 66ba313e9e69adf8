"""Scores of regression: numbers, in a table or in a series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.targets import Answer, NumberTarget, plain_number
from nnsim.project.evaluation.metrics.baseline import (
    CLEAR_GAIN,
    Standing,
    against_baseline,
    mean_and_std,
    named,
)
from nnsim.tensors import Array, Rows


@dataclass(frozen=True, eq=False)
class NumberScore:
    """The baseline always answers the mean of the training examples."""

    target: NumberTarget
    truth: Array
    answer: Answer

    @property
    def example_errors(self) -> Array:
        """The absolute error of each example."""
        return np.asarray(np.abs(self.answer.values - self.truth))

    @property
    def residuals(self) -> Array:
        """(examples, 1): answer less truth, in the units that the target is learnt in."""
        answers, truth = map(self.target.transformed, (self.answer.values, self.truth))
        return np.asarray(answers - truth)[:, None]

    def baselines(self) -> dict[str, Array]:
        """How wrong each baseline is on each example, by its name."""
        mean = self.target.mean
        return {f"always {plain_number(mean, 3)}": np.abs(mean - self.truth)}

    def _best_baseline(self) -> tuple[str, Array]:
        return min(self.baselines().items(), key=lambda pair: pair[1].mean())

    def figures(self) -> dict[str, float]:
        errors, guessed = self.example_errors, self._best_baseline()[1]
        variance = self.truth.var()
        figures = {
            "rmse": np.sqrt(np.mean(errors**2)),
            "mae": errors.mean(),
            "baseline_rmse": np.sqrt(np.mean(guessed**2)),
            "baseline_mae": guessed.mean(),
        }
        if variance:
            figures["r2"] = 1 - np.mean(errors**2) / variance
        if self.target.shift is not None and (positive := self.truth > 0).any():
            figures["median_relative_error"] = np.median(errors[positive] / self.truth[positive])
        return {name: float(value) for name, value in figures.items()}

    def errors(self) -> tuple[float, float]:
        """The mean absolute error of the network, and of the baseline."""
        return float(self.example_errors.mean()), float(self._best_baseline()[1].mean())

    def worst(self) -> Rows:
        """The places of all the examples, furthest off first."""
        return np.argsort(-self.example_errors, kind="stable")

    def headline(self, folds: Sequence[Any] = ()) -> str:
        return named(self.target, f"mean absolute error {self._mean_error(folds)}")

    def _mean_error(self, folds: Sequence[Any]) -> str:
        errors = [each.errors()[0] for each in folds or [self]]
        return mean_and_std(errors, lambda x: plain_number(x, 3), lambda x: plain_number(x, 2))

    def standing(self) -> Standing:
        return against_baseline(*self.errors())

    def baseline(self) -> str:
        mean, error = (plain_number(x, 3) for x in (self.target.mean, self.errors()[1]))
        return f"always answering {mean} gives MAE {error}"


class SeriesScore(NumberScore):
    """The baselines repeat an earlier value. The network is judged against the best of them."""

    def baselines(self) -> dict[str, Array]:
        rivals = self.answer.rivals.items()
        return {f"same as {name}": np.abs(values - self.truth) for name, values in rivals}

    def figures(self) -> dict[str, float]:
        figures = super().figures()
        for name, errors in zip(self.answer.rivals, self.baselines().values(), strict=True):
            figures[f"{name.replace(' ', '_')}_rmse"] = float(np.sqrt(np.mean(errors**2)))
        return figures

    def baseline(self) -> str:
        errors = self.baselines().items()
        return ", ".join(f"{name} gives MAE {plain_number(e.mean(), 3)}" for name, e in errors)

    def standing(self) -> Standing:
        name, (error, baseline) = self._best_baseline()[0], self.errors()
        if (usual := super().standing())[0]:
            return True, usual[1].replace("the baseline's", f'that of "{name}"')
        clearly = f" by as much as {CLEAR_GAIN:.0%}" * bool(error < baseline)
        return False, f'The network does not beat "{name}"{clearly}.'
