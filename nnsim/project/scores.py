"""How good some answers are, in the user's units and beside a trivial baseline."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from nnsim.data.targets import (
    Answer,
    ClassTarget,
    LetterTarget,
    NumberTarget,
    Target,
    plain_number,
)
from nnsim.engine.network import Network
from nnsim.examples import Array, Examples, Rows
from nnsim.progress import OnProgress, silent
from nnsim.project.rebuilding import rebuild, stretches

CLEAR_GAIN = 0.05  # a smaller share of the baseline's error is easily luck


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

    def baselines(self) -> dict[str, Array]:
        """How wrong each baseline is on each example, by its name."""
        return {
            f"always {plain_number(self.target.mean, 3)}": np.abs(self.target.mean - self.truth)
        }

    def figures(self) -> dict[str, float]:
        misses, guessed = self.misses, min(self.baselines().values(), key=lambda each: each.mean())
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

    def errors(self) -> tuple[float, float]:
        """The mean miss of the network, and of the baseline."""
        figures = self.figures()
        return figures["mae"], figures["baseline_mae"]

    def worst(self) -> Rows:
        """The places of all the examples, furthest off first."""
        return np.argsort(-self.misses, kind="stable")

    def headline(self) -> str:
        return f"{self.target.name} off by {plain_number(self.misses.mean(), 3)} on average"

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
        for name, misses in zip(self.answer.rivals, self.baselines().values(), strict=True):
            figures[f"{name.replace(' ', '_')}_rmse"] = float(np.sqrt(np.mean(misses**2)))
        return figures

    def baseline(self) -> str:
        misses = self.baselines().items()
        return ", ".join(f"{name}: off by {plain_number(each.mean(), 3)}" for name, each in misses)

    def standing(self) -> tuple[bool, str]:
        name, rival = min(self.baselines().items(), key=lambda pair: pair[1].mean())
        error, baseline = self.misses.mean(), rival.mean()
        if error < (1 - CLEAR_GAIN) * baseline:
            percent = int(round(100 * (1 - error / baseline), 6))
            return True, f'The network\'s error is {percent}% smaller than that of "{name}".'
        clearly = f" by as much as {CLEAR_GAIN:.0%}" * bool(error < baseline)
        return False, f'The network does not beat "{name}"{clearly}.'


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
        figures = {"accuracy": right, "error_rate": 1 - right, "baseline_accuracy": guessed}
        if self.answer.fired is not None:
            named = self.target.classes_named(self.answer.fired)
            figures["none_fired"] = int(np.sum(named == 0))
            figures["several_fired"] = int(np.sum(named > 1))
        return figures

    def unclear(self) -> str:
        """How often independent outputs did not name just one class; empty for other outputs."""
        if "none_fired" not in (figures := self.figures()):
            return ""
        none, several = figures["none_fired"], figures["several_fired"]
        if self.target.binary:
            return f"The outputs spelt a code that no class has for {none:,} of the examples."
        return f"No output fired for {none:,} of the examples, and several for {several:,}."

    def errors(self) -> tuple[float, float]:
        """The share of wrong answers of the network, and of the baseline."""
        figures = self.figures()
        return figures["error_rate"], 1 - figures["baseline_accuracy"]

    def worst(self, cell: tuple[int, int] | None = None) -> Rows:
        """The places of the examples: wrong ones first, then by the chance of the true class.

        With `cell`, only those with that true and answered class.
        """
        order = np.lexsort((-self.misses, self.answer.values == self.truth))
        if cell is None:
            return order
        inside = (self.truth == cell[0]) & (self.answer.values == cell[1])
        return np.asarray(order[inside[order]])

    def headline(self) -> str:
        return self.target.right(f"{self.figures()['accuracy']:.1%}")

    def baseline(self) -> str:
        commonest = self.target.classes[self.target.commonest]
        return f"always answering {commonest} is {self.figures()['baseline_accuracy']:.1%} right"


@dataclass(frozen=True)
class _Guesses(Answer):
    """A long text's chances are too many to keep, so only those of the answers are."""

    sureness: Array

    @property
    def confidence(self) -> Array:
        return self.sureness


@dataclass(frozen=True, eq=False)
class LetterScore(ClassScore):
    """A letter costs -log2 of the chance that it was given. The baseline goes by frequencies."""

    target: LetterTarget
    given: Array  # the chance of each true letter

    @classmethod
    def of(cls, target: LetterTarget, pieces: Iterable[tuple[Array, Array]]) -> "LetterScore":
        """Each piece is outputs (examples, steps, letters) and their truth (examples, steps)."""
        kept = []
        for outputs, truth in pieces:
            letters = truth[~np.isnan(truth)].astype(np.int64)  # NaN only ends a text
            chances = outputs.reshape(-1, outputs.shape[-1])[: len(letters)].clip(1e-12, 1)
            chances /= chances.sum(axis=1, keepdims=True)  # not every activation's add up to 1
            guesses, places = chances.argmax(axis=1), np.arange(len(letters))
            kept.append((letters, guesses, chances[places, guesses], chances[places, letters]))
        letters, guesses, sureness, given = map(np.concatenate, zip(*kept, strict=True))
        return cls(target, letters, _Guesses(target, guesses, None, sureness), given)

    @property
    def misses(self) -> Array:
        return -np.log2(self.given, dtype=np.float64)

    def errors(self) -> tuple[float, float]:
        """The bits a letter of the network, and of the baseline."""
        usual = -np.log2(self.target.usual_chances())
        return float(self.misses.mean()), float(usual[self.truth].mean())

    def figures(self) -> dict[str, float]:
        bits, usual = self.errors()
        return {"bits_per_letter": bits, "baseline_bits_per_letter": usual, **super().figures()}

    def headline(self) -> str:
        return f"{self.errors()[0]:.2f} bits a letter"

    def baseline(self) -> str:
        return f"letter frequencies alone need {self.errors()[1]:.2f}"


@dataclass(frozen=True, eq=False)
class RebuildScore(NumberScore):
    """For data with no target. The baseline answers the mean of these examples for each."""

    variance: float  # of the scaled inputs, on average

    def figures(self) -> dict[str, float]:
        squared = float(np.mean(self.misses**2))
        kept = {"variation_kept": 1 - squared / self.variance} if self.variance > 1e-12 else {}
        return {"error": squared**0.5, "baseline_error": self.variance**0.5, **kept}

    def errors(self) -> tuple[float, float]:
        return self.figures()["error"], self.variance**0.5

    def headline(self) -> str:
        if (kept := self.figures().get("variation_kept")) is None:
            return f"rebuilds the inputs to within {plain_number(self.errors()[0], 3)}"
        return f"keeps {max(kept, 0):.1%} of the variation"

    def baseline(self) -> str:
        return "one average for all would keep none"


class MemoryScore(RebuildScore):
    def figures(self) -> dict[str, float]:
        return {"stable": float(np.mean(self.misses == 0))}

    def errors(self) -> tuple[float, float]:
        return 1 - self.figures()["stable"], 1.0

    def headline(self) -> str:
        return f"{np.sum(self.misses == 0):,} of {len(self.misses):,} patterns stable"

    def baseline(self) -> str:
        return "a stable one stays as it is when it is given"


def rebuild_score(
    network: Network, examples: Examples, rows: Rows, on_progress: OnProgress = silent
) -> RebuildScore:
    misses, sums, squares = [], np.zeros(1), np.zeros(1)
    for some in stretches(network.layout, rows):
        rebuilt = rebuild(network, examples, some, on_progress)
        misses.append(rebuilt.misses)
        sums = sums + rebuilt.inputs.sum(axis=0, dtype=float)
        squares = squares + np.square(rebuilt.inputs, dtype=float).sum(axis=0)
    variance = max(float(np.mean(squares / len(rows) - (sums / len(rows)) ** 2)), 0)
    answer = Answer(target := NumberTarget.plain("error"), np.concatenate(misses), None)
    kind = MemoryScore if examples.forms.signs else RebuildScore
    return kind(target, np.zeros(len(rows)), answer, variance)


Score = NumberScore | ClassScore


def score(answer: Answer, truth: Array) -> Score:
    if isinstance(answer.target, LetterTarget) and answer.chances is not None:
        return LetterScore.of(answer.target, [(answer.chances, truth)])
    if isinstance(answer.target, ClassTarget):
        return ClassScore(answer.target, truth.astype(np.int64), answer)
    return (SeriesScore if answer.rivals else NumberScore)(answer.target, truth, answer)


def rescored(old: Score, target: Target) -> Score:
    """For the same target with another threshold, without running the network again."""
    if target == old.target or not isinstance(target, ClassTarget) or old.answer.chances is None:
        return old
    return score(replace(target.decide(old.answer.chances), fired=old.answer.fired), old.truth)


def standing(of: Score) -> tuple[bool, str]:
    """Whether the network clearly beats the baseline, and a sentence that says how they compare."""
    if isinstance(of, SeriesScore):
        return of.standing()
    error, baseline = of.errors()
    if not error < baseline:
        return False, "The network does not beat the baseline."
    gain = 1 - error / baseline
    if gain < CLEAR_GAIN:
        return False, "The network is barely better than the baseline."
    # Rounded down, so that 100% is said only where no error is left.
    percent = int(round(100 * gain, 6))
    if isinstance(of, NumberScore | LetterScore):
        return True, f"The network's error is {percent}% smaller than the baseline's."
    if not error:
        return True, "The network makes no mistakes on these examples."
    return True, f"The network makes {percent}% fewer mistakes than the baseline."
