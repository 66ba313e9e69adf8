"""How good some answers are, in the user's units and beside a trivial baseline."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.data.targets import Answer, ClassTarget, LetterTarget, NumberTarget, TagsTarget, Target
from nnsim.project.evaluation.metrics.baseline import short_headline
from nnsim.project.evaluation.metrics.classification import ClassScore
from nnsim.project.evaluation.metrics.letters import LetterScore
from nnsim.project.evaluation.metrics.regression import NumberScore, SeriesScore
from nnsim.project.evaluation.metrics.tags import TagsScore
from nnsim.project.evaluation.metrics.unsupervised import (
    MemoryScore,
    ReconstructionScore,
    reconstruction_score,
)
from nnsim.tensors import Array

__all__ = [
    "ClassScore",
    "LetterScore",
    "MemoryScore",
    "NumberScore",
    "ReconstructionScore",
    "Score",
    "SeriesScore",
    "TagsScore",
    "mean_headline",
    "reconstruction_score",
    "rescored",
    "score",
    "short_headline",
]

Score = NumberScore | ClassScore | TagsScore


def score(answer: Answer, truth: Array) -> Score:
    if isinstance(answer.target, LetterTarget) and answer.probs is not None:
        return LetterScore.of(answer.target, [(answer.probs, truth)])
    if isinstance(answer.target, ClassTarget):
        return ClassScore(answer.target, truth.astype(np.int64), answer)
    if isinstance(answer.target, TagsTarget):
        return TagsScore(answer.target, truth == 1, answer)
    return (SeriesScore if answer.rivals else NumberScore)(answer.target, truth, answer)


def rescored(old: Score, target: Target) -> Score:
    """For the same target with another threshold, without running the network again."""
    if target == old.target or isinstance(target, NumberTarget) or old.answer.probs is None:
        return old
    return score(replace(target.decide(old.answer.probs), fired=old.answer.fired), old.truth)


def mean_headline(folds: Sequence[Score]) -> str:
    """How good one target's folds are on average and, of several, their standard deviation."""
    return folds[0].headline(folds)
