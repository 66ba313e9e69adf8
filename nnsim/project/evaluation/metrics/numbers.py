"""Scores of numbers, in a table or in a series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.targets import Answer, NumberTarget, plain_number
from nnsim.project.evaluation.metrics.baseline import (
    CLEAR_GAIN,
    Standing,
    against_baseline,
    mean_and_spread,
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
        """How wrong each example is."""
        return np.asarray(np.abs(self.answer.values - self.truth))

    @property
    def residuals(self) -> Array:
        """(examples, 1): answer less truth, in the units that the target is learnt in."""
        answers, truth = map(self.target.transformed, (self.answer.values, self.truth))
        return np.asarray(answers - truth)[:, None]

    def baselines(self) -> dict[str, Array]:
        """How wrong each baseline is on each example, by its name."""
        return {
            f"always {plain_number(self.target.mean, 3)}": np.abs(self.target.mean - self.truth)
        }

    def figures(self) -> dict[str, float]:
        example_errors, guessed = (
            self.example_errors,
            min(self.baselines().values(), key=lambda each: each.mean()),
        )
        spread = self.truth.var()
        figures = {
            "rmse": np.sqrt(np.mean(example_errors**2)),
            "mae": example_errors.mean(),
            "baseline_rmse": np.sqrt(np.mean(guessed**2)),
            "baseline_mae": guessed.mean(),
        }
        if spread:
            figures["r2"] = 1 - np.mean(example_errors**2) / spread
        if self.target.shift is not None and (positive := self.truth > 0).any():
            figures["median_relative_error"] = np.median(
                example_errors[positive] / self.truth[positive]
            )
        return {name: float(value) for name, value in figures.items()}

    def errors(self) -> tuple[float, float]:
        """The mean miss of the network, and of the baseline."""
        figures = self.figures()
        return figures["mae"], figures["baseline_mae"]

    def worst(self) -> Rows:
        """The places of all the examples, furthest off first."""
        return np.argsort(-self.example_errors, kind="stable")

    def headline(self) -> str:
        return f"{self.target.name} off by {plain_number(self.example_errors.mean(), 3)} on average"

    def mean_headline(self, folds: Sequence[Any]) -> str:
        return f"{self.target.name} off by {self._mean_error(folds)} on average"

    def _mean_error(self, folds: Sequence[Any]) -> str:
        errors = [each.errors()[0] for each in folds]
        return mean_and_spread(errors, lambda x: plain_number(x, 3), lambda x: plain_number(x, 2))

    def standing(self) -> Standing:
        return against_baseline(*self.errors())

    def baseline(self) -> str:
        mean, miss = (
            plain_number(x, 3) for x in (self.target.mean, self.figures()["baseline_mae"])
        )
        return f"always answering {mean} is off by {miss}"


class SeriesScore(NumberScore):
    """The baselines repeat an earlier value. The network is judged against the best of them."""

    def baselines(self) -> dict[str, Array]:
        rivals = self.answer.rivals.items()
        return {f"same as {name}": np.abs(values - self.truth) for name, values in rivals}

    def figures(self) -> dict[str, float]:
        figures = super().figures()
        for name, example_errors in zip(self.answer.rivals, self.baselines().values(), strict=True):
            figures[f"{name.replace(' ', '_')}_rmse"] = float(np.sqrt(np.mean(example_errors**2)))
        return figures

    def baseline(self) -> str:
        example_errors = self.baselines().items()
        return ", ".join(
            f"{name}: off by {plain_number(each.mean(), 3)}" for name, each in example_errors
        )

    def standing(self) -> Standing:
        name, rival = min(self.baselines().items(), key=lambda pair: pair[1].mean())
        error, baseline = self.example_errors.mean(), rival.mean()
        if error < (1 - CLEAR_GAIN) * baseline:
            percent = int(round(100 * (1 - error / baseline), 6))
            return True, f'The network\'s error is {percent}% smaller than that of "{name}".'
        clearly = f" by as much as {CLEAR_GAIN:.0%}" * bool(error < baseline)
        return False, f'The network does not beat "{name}"{clearly}.'
