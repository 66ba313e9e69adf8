"""Scores of networks that reconstruct their inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.targets import Answer, NumberTarget
from nnsim.engine.network import Network
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.metrics.regression import NumberScore
from nnsim.project.inference.reconstruction import reconstruct, stretches
from nnsim.tensors import Examples, Rows


@dataclass(frozen=True, eq=False)
class ReconstructionScore(NumberScore):
    """For unsupervised data. The baseline answers the mean of these examples for each."""

    variance: float  # of the scaled inputs, on average

    def figures(self) -> dict[str, float]:
        squared = float(np.mean(self.example_errors**2))
        kept = {"variation_kept": 1 - squared / self.variance} if self.variance > 1e-12 else {}
        return {"error": squared**0.5, "baseline_error": self.variance**0.5, **kept}

    def errors(self) -> tuple[float, float]:
        return self.figures()["error"], self.variance**0.5

    def headline(self, folds: Sequence[Any] = ()) -> str:
        if folds or (kept := self.figures().get("variation_kept")) is None:
            return f"reconstruction error {self._mean_error(folds)}"
        return f"keeps {max(kept, 0):.1%} of the variance"

    def baseline(self) -> str:
        return "always answering the mean keeps none"


class MemoryScore(ReconstructionScore):
    def figures(self) -> dict[str, float]:
        return {"stable": float(np.mean(self.example_errors == 0))}

    def errors(self) -> tuple[float, float]:
        return 1 - self.figures()["stable"], 1.0

    def headline(self, folds: Sequence[Any] = ()) -> str:
        errors = np.concatenate([each.example_errors for each in folds or [self]])
        return f"{np.sum(errors == 0):,} of {len(errors):,} patterns stable"

    def baseline(self) -> str:
        return "a stable one stays as it is when it is given"


def reconstruction_score(
    network: Network, examples: Examples, rows: Rows, on_progress: OnProgress = silent
) -> ReconstructionScore:
    example_errors, sums, squares = [], np.zeros(1), np.zeros(1)
    for some in stretches(network.resolved, rows):
        batch = reconstruct(network, examples, some, on_progress)
        example_errors.append(batch.example_errors)
        sums = sums + batch.inputs.sum(axis=0, dtype=float)
        squares = squares + np.square(batch.inputs, dtype=float).sum(axis=0)
    variance = max(float(np.mean(squares / len(rows) - (sums / len(rows)) ** 2)), 0)
    answer = Answer(target := NumberTarget.plain("error"), np.concatenate(example_errors), None)
    kind = MemoryScore if examples.specs.signs else ReconstructionScore
    return kind(target, np.zeros(len(rows)), answer, variance)
