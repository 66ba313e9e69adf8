"""Running a model over examples to score it, and to find its feature importance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.dataset import Encoded, Prepared, Raw, known_rows
from nnsim.data.targets import Answers, LetterTarget
from nnsim.engine.inference import Inference
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.metrics import (
    ClassScore,
    LetterScore,
    Score,
    reconstruction_score,
    score,
)
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.tensors import Array, Rows


def same_outputs(one: Model | None, other: Model | None) -> bool:
    """Whether two models differ at most in where their nodes are drawn, and in thresholds."""
    if one is None or other is None:
        return one is other
    return one.weights is other.weights and one.graph.same_network(other.graph)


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
    if not model.encoding.targets:
        scored = reconstruction_score(model.network, encoded.examples, rows, on_progress)
        return Evaluation(rows, model.answer_encoded(encoded, rows, on_progress), (scored,))
    if isinstance(target := model.encoding.targets[0], LetterTarget):
        return _evaluate_stream(model, target, encoded, truths[0], rows, on_progress)
    answers = model.answer_encoded(encoded, rows, on_progress)
    return Evaluation(rows, answers, tuple(map(score, answers.each, [t[rows] for t in truths])))


def _evaluate_stream(
    model: Model,
    target: LetterTarget,
    encoded: Encoded,
    truth: Array,
    rows: Rows,
    on_progress: OnProgress,
) -> Evaluation:
    """`rows` are passages, taken in stretches to save memory. The evaluation's rows are letters."""
    steps = truth.shape[1]
    rows = rows[0] + np.arange(len(rows))  # a thinned sample would tear the stream
    pieces = np.array_split(rows, len(rows) * steps * target.width // 2**24 + 1)
    passes = (Inference(model.network, encoded.examples, some, False) for some in pieces)
    found = LetterScore.of(target, ((each.run(on_progress), truth[each.rows]) for each in passes))
    letters = np.add.outer(rows * steps, np.arange(steps)).ravel()[: len(found.truth)]
    answers = Answers((found.answer,), np.full(len(letters), "", object))
    return Evaluation(letters, answers, (found,))


def evaluate(model: Model, raw: Raw, on_progress: OnProgress = silent) -> Evaluation:
    """On new examples. Those with no right answer are left out.

    Of a source that came split, such as train/ and test/, only the held-out part counts.
    """
    truths, encoded = model.encoding.truths(raw), model.encoding.encode(raw, (), on_progress)
    rows = known_rows(truths) if truths else np.arange(len(raw))
    if not len(rows):
        raise NnsimError("No example has a value for the target, so there is nothing to check.")
    if part := held_out_part(model, raw):
        rows = rows[_given_parts(raw)[rows] == part]
    return evaluate_rows(model, encoded, truths, rows, on_progress)


def held_out_part(model: Model, raw: Raw) -> str | None:
    """The part that `evaluate` keeps to, if the examples with answers came in several."""
    given = _given_parts(raw)
    if len(given) and (truths := model.encoding.truths(raw)):
        given = given[known_rows(truths)]
    parts = set(given)
    return next((p for p in ("test", "validation") if p in parts and len(parts) > 1), None)


def _given_parts(raw: Raw) -> Array:
    return np.array(getattr(raw, "given", ()), object)  # only sources of many files have them


def usual_errors(project: Project) -> dict[str, float]:
    """By number target: the current model's mean absolute error on the test part, if any."""
    run = project.model_run
    if run is None or not (targets := run.checkpoint.model.encoding.targets):
        return {}
    figures = run.figures.get("test", {})
    by_target = figures.get("targets", {targets[0].name: figures})
    return {name: each["mae"] for name, each in by_target.items() if "mae" in each}


def unanswered_rows(prepared: Prepared) -> Rows:
    """The examples that lack a target, and so are in no part of the split."""
    if not prepared.truths:
        return prepared.parts.training[:0]
    return np.setdiff1d(np.arange(len(prepared.truths[0])), known_rows(prepared.truths), True)


def _error(of: Score) -> float:
    """The mean error or, for a rare class, 1 - AUC."""
    if isinstance(of, ClassScore) and of.target.rare:
        return float(np.nan_to_num(1 - of.leading_auc))
    return float(of.example_errors.mean())


def importance(
    model: Model, prepared: Prepared, rows: Rows, on_progress: OnProgress = silent
) -> dict[str, tuple[float, ...]]:
    """Permutation importance: for each input and target, how much `_error` grows if it is shuffled.

    For a number that is in the target's units; for a class, the fall in the true probability.
    """
    rng = np.random.default_rng(0)
    # Fewer examples for a wide table: both the shuffles and each one's cost grow with it.
    width = sum(spec.size for spec in model.encoding.specs.inputs.values())
    # A small part is repeated, so that the luck of one shuffle does not decide.
    rows = np.resize(rng.permutation(rows), min(max(200_000 // width, 200), 2000))
    truths = [truth[rows] for truth in prepared.truths]
    usual = evaluate_rows(model, prepared.encoded, prepared.truths, rows).scores
    growth = {}
    for name, examples in model.encoding.scrambled(prepared.encoded.examples, rows, rng):
        on_progress("Measuring feature importance", None)
        encoded = Encoded(examples, prepared.encoded.unfamiliar[rows])
        scores = evaluate_rows(model, encoded, truths, np.arange(len(rows))).scores
        pairs = zip(scores, usual, strict=True)
        growth[name] = tuple(_error(now) - _error(was) for now, was in pairs)
    return growth
