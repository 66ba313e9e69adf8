"""Scores of classification: accuracy or, where a class is rare, recall and AUC."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnsim.data.targets import Answer, ClassTarget, rare_classes
from nnsim.project.evaluation.metrics.baseline import (
    Standing,
    against_baseline,
    at_threshold,
    mean_and_std,
    named,
)
from nnsim.tensors import Array, Rows

_MOST_NAMED = 2  # rare classes in a headline; more are counted together
_LEAST_AUC = 0.6  # that is of any use


def auc(probs: Array, positive: Array) -> float:
    """The area under the ROC curve: how often a positive example outranks a negative one.

    A tie counts a half. NaN unless there are examples of both kinds.
    """
    ones, others = probs[positive], np.sort(probs[~positive])
    if not len(ones) or not len(others) or np.isnan(probs).any():
        return np.nan
    below = others.searchsorted(ones, "left") + others.searchsorted(ones, "right")
    return float(below.mean() / (2 * len(others)))


def mean_of_known(values: Array) -> float:
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))


def defined(figures: dict[str, float], threshold: float) -> dict[str, float]:
    """Without those that these examples cannot give, such as the AUC of one class."""
    figures = figures | {"threshold": np.nan if threshold == 0.5 else threshold}
    return {name: value for name, value in figures.items() if not np.isnan(value)}


@dataclass(frozen=True, eq=False)
class ClassScore:
    """The baseline always answers the commonest class of the training examples."""

    target: ClassTarget
    truth: Array  # indexes of classes
    answer: Answer

    @property
    def example_errors(self) -> Array:
        """For each example, 1 less the probability of its true class."""
        assert self.answer.probs is not None
        return np.asarray(1 - self.answer.probs[np.arange(len(self.truth)), self.truth])

    @property
    def residuals(self) -> Array:
        """(examples, classes): probability less truth, scaled to a length of 1 if surely wrong."""
        assert self.answer.probs is not None
        right = np.equal.outer(self.truth, np.arange(len(self.target.classes)))
        return np.asarray((self.answer.probs - right) / np.sqrt(2))

    @cached_property
    def counts(self) -> Array:
        """Of the examples of each class."""
        return np.bincount(self.truth, minlength=len(self.target.classes))

    @cached_property
    def found(self) -> Array:
        """Of the examples of each class that were answered rightly."""
        right = self.truth[self.answer.values == self.truth]
        return np.bincount(right, minlength=len(self.target.classes))

    @property
    def rare(self) -> tuple[int, ...]:
        """By the training examples or, for a model that did not count those, by these."""
        return rare_classes(self.counts) if self.target.rare is None else self.target.rare

    @cached_property
    def aucs(self) -> Array:
        """For each class against the rest; NaN for one with no examples here."""
        if (probs := self.answer.probs) is None:
            return np.full(len(self.counts), np.nan)
        if len(self.counts) == 2:  # 1 - p would round small probabilities into ties
            return np.full(2, auc(probs[:, 1], self.truth == 1))
        return np.array([auc(own, self.truth == place) for place, own in enumerate(probs.T)])

    @property
    def leading_auc(self) -> float:
        """The mean of the rare classes' or, with none, of all. NaN where there is no such AUC."""
        return mean_of_known(self.aucs[list(self.rare) or slice(None)])

    def ranks_well(self) -> bool:
        """Whether that AUC is of use, and two standard errors above luck's (Mann-Whitney)."""
        total, counts = len(self.truth), self.counts[list(self.rare) or slice(None)]
        few = counts.sum() if self.rare else total - counts.max()
        luck = np.sqrt((total + 1) / (12 * max(few * (total - few), 1)))
        return bool(self.leading_auc >= max(_LEAST_AUC, 0.5 + 2 * luck))

    def confusion(self) -> Array:
        """Counts by (true class, answered class)."""
        count = len(self.target.classes)
        cells = np.bincount(self.truth * count + self.answer.values, minlength=count**2)
        return cells.reshape(count, count)

    def precision_and_recall(self) -> tuple[Array, Array]:
        """For each class; NaN for one that was never answered, or never true."""
        with np.errstate(invalid="ignore"):
            return self.found / self.confusion().sum(axis=0), self.found / self.counts

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.answer.values == self.truth))

    @property
    def baseline_accuracy(self) -> float:
        return float(np.mean(self.truth == self.target.commonest))

    def _rare_figures(self) -> dict[str, float]:
        """Of the rare classes together."""
        if not (rare := list(self.rare)):
            return {}
        count, found = int(self.counts[rare].sum()), int(self.found[rare].sum())
        given = int(np.isin(self.answer.values, rare).sum())
        shares = {"recall": found / (count or np.nan), "precision": found / (given or np.nan)}
        return {"rare_examples": count, "rare_found": found, **shares, "rare_auc": self.leading_auc}

    def figures(self) -> dict[str, float]:
        right, guessed = self.accuracy, self.baseline_accuracy
        figures = self._rare_figures()
        figures |= {"accuracy": right, "error_rate": 1 - right, "baseline_accuracy": guessed}
        figures["auc"] = mean_of_known(self.aucs)
        if self.answer.fired is not None:
            fired = self.target.classes_named(self.answer.fired)
            figures["none_fired"] = int(np.sum(fired == 0))
            figures["several_fired"] = int(np.sum(fired > 1))
        return defined(figures, self.target.threshold)

    def unclear(self) -> str:
        """How often independent outputs did not name just one class; empty for other outputs."""
        if self.answer.fired is None:
            return ""
        figures = self.figures()
        none, several = figures["none_fired"], figures["several_fired"]
        if self.target.binary:
            return f"The outputs spelt a code that no class has for {none:,} of the examples."
        return f"No output fired for {none:,} of the examples, and several for {several:,}."

    def errors(self) -> tuple[float, float]:
        """The share of wrong answers of the network, and of the baseline."""
        return 1 - self.accuracy, 1 - self.baseline_accuracy

    def worst(self, cell: tuple[int, int] | None = None) -> Rows:
        """The places of the examples: wrong ones first, then by the probability of the true class.

        With `cell`, only those with that true and answered class.
        """
        order = np.lexsort((-self.example_errors, self.answer.values == self.truth))
        if cell is None:
            return order
        inside = (self.truth == cell[0]) & (self.answer.values == cell[1])
        return np.asarray(order[inside[order]])

    def rare_in_words(self) -> str:
        if len(self.rare) > _MOST_NAMED:
            return f"the {len(self.rare)} rare classes"
        return " and ".join(f'"{self.target.classes[place]}"' for place in self.rare)

    def headline(self, folds: Sequence[Any] = ()) -> str:
        """Its own or, given `folds`, their mean. Rare examples are counted over them all."""
        folds, at, rare = folds or [self], at_threshold(self.target.threshold), list(self.rare)
        counts, found = np.sum([(each.counts, each.found) for each in folds], axis=0)
        if not rare:
            accuracy = mean_and_std([each.accuracy for each in folds], "{:.1%}".format)
            return named(self.target, f"accuracy {accuracy}{at}")
        names = self.target.classes
        shares = " and ".join(f'{found[c]:,} of {counts[c]:,} "{names[c]}"' for c in rare)
        if len(rare) > _MOST_NAMED:
            shares = f"{found[rare].sum():,} of {counts[rare].sum():,} in {len(rare)} rare classes"
        known = [own for fold in folds if not np.isnan(own := mean_of_known(fold.aucs[rare]))]
        ranking = f", AUC {mean_and_std(known, '{:.3f}'.format)}" if known else ""
        return named(self.target, f"{shares} found{at}{ranking}")

    def standing(self) -> Standing:
        """By accuracy, unless a class is rare or only the probabilities beat the baseline."""
        beats, sentence = against_baseline(*self.errors(), mistakes=True)
        if self.rare and not self.counts[list(self.rare)].any():
            return beats, f"None of these examples is in {self.rare_in_words()}. {sentence}"
        if beats and (not self.rare or self.accuracy == 1):
            return beats, sentence
        if not self.ranks_well():
            if not self.rare or np.isnan(self.leading_auc):
                return beats, sentence
            return False, f"These examples do not show that it can pick out {self.rare_in_words()}."
        what = f"{self.rare_in_words()} above the rest" if self.rare else "the true class higher"
        sentence = f"It ranks {what} in {int(100 * self.leading_auc)}% of pairs; guessing gets 50%."
        return True, sentence + self._threshold_advice()

    def _threshold_advice(self) -> str:
        """Where most of the smaller of two classes is missed."""
        smaller = 1 - self.target.commonest
        if len(self.counts) != 2 or self.found[smaller] >= self.counts[smaller] / 2:
            return ""
        how, name = ("Raise", "Lower")[smaller], self.target.classes[smaller]
        return f' {how} the threshold to find more "{name}".'

    def baseline(self) -> str:
        commonest = self.target.classes[self.target.commonest]
        return f"always answering {commonest} gives accuracy {self.baseline_accuracy:.1%}"
