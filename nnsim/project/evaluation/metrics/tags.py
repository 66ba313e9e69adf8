"""The score of a multi-label target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.data.targets import Answer, TagsTarget
from nnsim.project.evaluation.metrics.baseline import (
    Standing,
    against_baseline,
    at_threshold,
    mean_and_std,
    named,
)
from nnsim.project.evaluation.metrics.classification import auc, defined, mean_of_known
from nnsim.tensors import Array, Rows


class TagFigures(NamedTuple):
    tag: str
    examples: int
    recall: float  # NaN if no example has it
    precision: float  # NaN if it was never given


@dataclass(frozen=True, eq=False)
class TagsScore:
    """The baseline always answers the commonest set of tags of the training examples."""

    target: TagsTarget
    truth: Array  # (examples, tags), of bool
    answer: Answer

    @property
    def residuals(self) -> Array:
        assert self.answer.probs is not None
        return np.asarray(self.answer.probs - self.truth)

    @property
    def example_errors(self) -> Array:
        """For each example, the expected number of tags that are wrongly given or left out."""
        return np.asarray(np.abs(self.residuals).sum(axis=1))

    @property
    def usual_set(self) -> str:
        return self.target.separator.join(self.target.commonest) or "no tags"

    @property
    def _usual(self) -> Array:
        return np.broadcast_to(np.isin(self.target.tags, self.target.commonest), self.truth.shape)

    def each_tag(self) -> list[TagFigures]:
        """The commonest first."""
        right, counts = (self.answer.values & self.truth).sum(axis=0), self.truth.sum(axis=0)
        with np.errstate(invalid="ignore"):
            shares = right / counts, right / self.answer.values.sum(axis=0)
        each = map(TagFigures, self.target.tags, counts.tolist(), *(s.tolist() for s in shares))
        return sorted(each, key=lambda own: -own.examples)

    def _exact(self, given: Array) -> float:
        return float((given == self.truth).all(axis=1).mean())

    def _f1(self, given: Array) -> float:
        """Micro-averaged: 2 × right tags / (given tags + true tags), over all examples."""
        total = given.sum() + self.truth.sum()
        return float(2 * (given & self.truth).sum() / total) if total else 1.0

    def figures(self) -> dict[str, float]:
        given = self.answer.values
        figures = {
            "accuracy": (exact := self._exact(given)),
            "error_rate": 1 - exact,
            "baseline_accuracy": self._exact(self._usual),
            "f1": self._f1(given),
            "baseline_f1": self._f1(self._usual),
        }
        for name, among in (("precision", given), ("recall", self.truth)):
            if among.any():
                figures[name] = float((given & self.truth).sum() / among.sum())
        assert self.answer.probs is not None
        aucs = np.array(list(map(auc, self.answer.probs.T, self.truth.T)))
        return defined(figures | {"auc": mean_of_known(aucs)}, self.target.threshold)

    def errors(self) -> tuple[float, float]:
        """The share of wrong sets of the network, and of the baseline."""
        return 1 - self._exact(self.answer.values), 1 - self._exact(self._usual)

    def worst(self) -> Rows:
        """The places of all the examples, those with the most wrong tags first."""
        return np.lexsort((-self.example_errors, -(self.answer.values != self.truth).sum(axis=1)))

    def headline(self, folds: Sequence[Any] = ()) -> str:
        folds = folds or [self]
        exact = mean_and_std([1 - each.errors()[0] for each in folds], "{:.1%}".format)
        f1 = mean_and_std([each._f1(each.answer.values) for each in folds], "{:.2f}".format)
        at = at_threshold(self.target.threshold)
        return named(self.target, f"exact match {exact}{at}, F1 {f1}")

    def baseline(self) -> str:
        exact, f1 = self._exact(self._usual), self._f1(self._usual)
        return f"always answering {self.usual_set} gives exact match {exact:.1%}, F1 {f1:.2f}"

    def standing(self) -> Standing:
        """By F1, since among many tags even a good model gets few whole sets right."""
        error, baseline = (1 - self._f1(given) for given in (self.answer.values, self._usual))
        beats, sentence = against_baseline(error, baseline, mistakes=not error)
        if beats and error:
            right = np.sum(self.answer.values & self.truth)
            sentence = (
                f"It finds {right:,} of the {self.truth.sum():,} true tags, and gives "
                f"{self.answer.values.sum() - right:,} too many."
            )
        return beats, sentence
