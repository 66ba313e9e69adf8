"""The score of a stream of letters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.targets import Answer, LetterTarget
from nnsim.project.evaluation.metrics.baseline import Standing, against_baseline, mean_and_std
from nnsim.project.evaluation.metrics.classification import ClassScore
from nnsim.tensors import Array


@dataclass(frozen=True)
class _Guesses(Answer):
    """A long text's probabilities are too many to keep, so only those of the answers are."""

    highest: Array

    @property
    def confidence(self) -> Array:
        return self.highest


@dataclass(frozen=True, eq=False)
class LetterScore(ClassScore):
    """A letter costs -log2 of its probability, in bits. The baseline goes by frequencies."""

    target: LetterTarget
    given: Array  # the probability of each true letter

    @classmethod
    def of(cls, target: LetterTarget, pieces: Iterable[tuple[Array, Array]]) -> "LetterScore":
        """Each piece is outputs (examples, steps, letters) and their truth (examples, steps)."""
        kept = []
        for outputs, truth in pieces:
            letters = truth[~np.isnan(truth)].astype(np.int64)  # NaN only ends a text
            probs = outputs.reshape(-1, outputs.shape[-1])[: len(letters)].clip(1e-12, 1)
            probs /= probs.sum(axis=1, keepdims=True)  # not every activation's add up to 1
            guesses, places = probs.argmax(axis=1), np.arange(len(letters))
            kept.append((letters, guesses, probs[places, guesses], probs[places, letters]))
        letters, guesses, highest, given = map(np.concatenate, zip(*kept, strict=True))
        return cls(target, letters, _Guesses(target, guesses, None, highest), given)

    @property
    def rare(self) -> tuple[int, ...]:
        return ()

    @property
    def example_errors(self) -> Array:
        return -np.log2(self.given, dtype=np.float64)

    def errors(self) -> tuple[float, float]:
        """The bits per letter of the network, and of the baseline."""
        usual = -np.log2(self.target.usual_probs())
        return float(self.example_errors.mean()), float(usual[self.truth].mean())

    def figures(self) -> dict[str, float]:
        bits, usual = self.errors()
        return {"bits_per_letter": bits, "baseline_bits_per_letter": usual, **super().figures()}

    def headline(self, folds: Sequence[Any] = ()) -> str:
        bits = mean_and_std([each.errors()[0] for each in folds or [self]], "{:.2f}".format)
        return f"{bits} bits per letter"

    def standing(self) -> Standing:
        return against_baseline(*self.errors())

    def baseline(self) -> str:
        return f"letter frequencies alone need {self.errors()[1]:.2f} bits"
