"""How good a model's answers are, in the user's units and beside a trivial baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.dataset import Encoded, Prepared, Raw, known_rows
from nnsim.data.targets import Answer, Answers, ClassTarget, NumberTarget, plain_number
from nnsim.errors import NnsimError
from nnsim.examples import Array, Rows
from nnsim.progress import OnProgress, silent
from nnsim.project.model import Model

_IMPORTANCE_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class NumberScore:
    """The baseline always answers the mean of the training examples."""

    target: NumberTarget
    truth: Array
    answer: Answer

    @property
    def misses(self) -> Array:
        """How wrong each example is."""
        return np.asarray(np.abs(self.answer.values - self.truth))

    def figures(self) -> dict[str, float]:
        misses, guessed = self.misses, np.abs(self.target.mean - self.truth)
        spread = self.truth.var()
        figures = {
            "rmse": np.sqrt(np.mean(misses**2)),
            "mae": misses.mean(),
            "baseline_rmse": np.sqrt(np.mean(guessed**2)),
            "baseline_mae": guessed.mean(),
        }
        if spread:
            figures["r2"] = 1 - np.mean(misses**2) / spread
        return {name: float(value) for name, value in figures.items()}

    def headline(self) -> str:
        return f"{self.target.name} off by {plain_number(self.misses.mean(), 3)} on average"

    def baseline(self) -> str:
        mean, miss = (
            plain_number(x, 3) for x in (self.target.mean, self.figures()["baseline_mae"])
        )
        return f"always answering {mean} is off by {miss}"


@dataclass(frozen=True, eq=False)
class ClassScore:
    """The baseline always answers the commonest class of the training examples."""

    target: ClassTarget
    truth: Array  # indexes of classes
    answer: Answer

    @property
    def misses(self) -> Array:
        """For each example, 1 less the chance that was given to its true class."""
        assert self.answer.chances is not None
        return np.asarray(1 - self.answer.chances[np.arange(len(self.truth)), self.truth])

    def confusion(self) -> Array:
        """Counts by (true class, answered class)."""
        count = len(self.target.classes)
        cells = np.bincount(self.truth * count + self.answer.values, minlength=count**2)
        return cells.reshape(count, count)

    def precision_and_recall(self) -> tuple[Array, Array]:
        """For each class; NaN for one that was never answered, or never true."""
        confusion = self.confusion()
        with np.errstate(invalid="ignore"):
            right = confusion.diagonal()
            return right / confusion.sum(axis=0), right / confusion.sum(axis=1)

    def figures(self) -> dict[str, float]:
        right = float(np.mean(self.answer.values == self.truth))
        guessed = float(np.mean(self.truth == self.target.commonest))
        return {"accuracy": right, "error_rate": 1 - right, "baseline_accuracy": guessed}

    def headline(self) -> str:
        return f"{self.target.name} {self.figures()['accuracy']:.1%} right"

    def baseline(self) -> str:
        commonest = self.target.classes[self.target.commonest]
        return f"always answering {commonest} is {self.figures()['baseline_accuracy']:.1%} right"


Score = NumberScore | ClassScore


def score(answer: Answer, truth: Array) -> Score:
    if isinstance(answer.target, ClassTarget):
        return ClassScore(answer.target, truth.astype(np.int64), answer)
    return NumberScore(answer.target, truth, answer)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's answers for some examples, scored for each target."""

    rows: Rows
    answers: Answers
    scores: tuple[Score, ...]

    def headline(self) -> str:
        return "; ".join(each.headline() for each in self.scores)

    def figures(self) -> dict[str, Any]:
        """With several targets, each one's figures stand under its name in `targets`."""
        if len(self.scores) == 1:
            return {"examples": len(self.rows), **self.scores[0].figures()}
        targets = {each.target.name: each.figures() for each in self.scores}
        return {"examples": len(self.rows), "targets": targets}


def evaluate_rows(
    model: Model,
    encoded: Encoded,
    truths: Sequence[Array],
    rows: Rows,
    on_progress: OnProgress = silent,
) -> Evaluation:
    answers = model.answer_encoded(encoded, rows, on_progress)
    return Evaluation(rows, answers, tuple(map(score, answers.each, [t[rows] for t in truths])))


def evaluate(model: Model, raw: Raw, on_progress: OnProgress = silent) -> Evaluation:
    """On new examples. Those with no right answer are left out."""
    encoded, truths = model.encoding.encode(raw), model.encoding.truths(raw)
    rows = known_rows(truths)
    if not len(rows):
        raise NnsimError("No example has a value for the target, so there is nothing to check.")
    return evaluate_rows(model, encoded, truths, rows, on_progress)


def importance(
    model: Model, prepared: Prepared, rows: Rows, on_progress: OnProgress = silent
) -> dict[str, tuple[float, ...]]:
    """For each named input and each target: how much the mean miss grows when it is shuffled.

    For a number that is in the target's units; for a class, the chance that the true one loses.
    """
    rng = np.random.default_rng(0)
    # A small part is repeated, so that the luck of one shuffle does not decide.
    rows = np.resize(rng.permutation(rows), _IMPORTANCE_SAMPLE)
    truths = [truth[rows] for truth in prepared.truths]
    usual = evaluate_rows(model, prepared.encoded, prepared.truths, rows).scores
    growth = {}
    for name, examples in model.encoding.scrambled(prepared.encoded.examples, rows, rng):
        on_progress("Weighing the inputs", None)
        encoded = Encoded(examples, prepared.encoded.unfamiliar[rows])
        scores = evaluate_rows(model, encoded, truths, np.arange(len(rows))).scores
        pairs = zip(scores, usual, strict=True)
        growth[name] = tuple(float(now.misses.mean() - was.misses.mean()) for now, was in pairs)
    return growth
