"""Telling runs apart, and saying which forecasts better and why."""

from collections.abc import Sequence
from typing import NamedTuple

from nnsim.data.targets import plain_number
from nnsim.engine.graph import Node
from nnsim.project.evaluation.best_run import best_run, reference_run, scored_alike
from nnsim.project.evaluation.metrics.baseline import CLEAR_GAIN
from nnsim.project.forecasting.forecast import Forecast
from nnsim.project.project import Project, Run

_RIVALS = 2


def network_name(run: Run) -> str:
    """By the hidden layer that does most work: "LSTM", or among several "Dense, 4 layers"."""
    resolved = run.checkpoint.model.resolved
    hidden = [node for node in resolved.order if node.layer.place == "hidden"]
    if not hidden:
        return "No hidden layer"

    def work(node: Node) -> int:
        inputs = [resolved.specs[id] for id in resolved.sources[node.id]]
        return node.layer.work(inputs, resolved.specs[node.id])

    return max(hidden, key=work).layer.title + f", {len(hidden)} layers" * (len(hidden) > 1)


def rivals(project: Project, current: int | None) -> list[Run]:
    """The runs to hold the one numbered `current` against: the best, and the latest.

    Their losses mean the same as its own: the data, the held-out rows and the loss are the same.
    """
    best, reference = best_run(project), reference_run(project)
    others = [
        run
        for run in project.runs
        if run.number != current
        and (run.dataset, run.training.loss) == (project.dataset, project.training.loss)
        and (reference is None or scored_alike(run, reference))
    ]
    return sorted(others, key=lambda run: (run is not best, -run.number))[:_RIVALS]


class ComparedRun(NamedTuple):
    """A run and its forecast. Errors are mean absolute ones, in the target's units."""

    run: Run
    forecast: Forecast

    @property
    def error(self) -> float:
        """On held-out values, over every number of steps ahead that they can measure."""
        return float(self.forecast.example_errors.mean())

    @property
    def next_error(self) -> float:
        return float(self.forecast.example_errors[0])

    @property
    def learnt_error(self) -> float:
        """One step ahead, on the training examples."""
        return float(self.run.figures["training"]["mae"])


def explain(current: ComparedRun, others: Sequence[ComparedRun]) -> str:
    """Which is better, the current run or the best of the others, and where the other loses."""
    rival = min(others, key=lambda each: each.error)
    better, worse = sorted((current, rival), key=lambda each: each.error)
    winner, loser = better.run.number, worse.run.number
    if not _clearly_less(better.error, worse.error):
        return f"Runs {winner} and {loser} forecast about equally well."

    def against(own: float, other: float) -> str:
        return f"(MAE {plain_number(own, 3)} against {plain_number(other, 3)})"

    learnt = against(worse.learnt_error, better.learnt_error)
    if not _clearly_less(better.next_error, worse.next_error):
        why = (
            f"keeps up one step ahead {against(worse.next_error, better.next_error)}, but its "
            "errors pile up as each prediction feeds the next."
        )
    elif _clearly_less(better.learnt_error, worse.learnt_error):
        why = f"is worse even on what it learnt {learnt}: it missed some of the pattern."
    else:
        why = (
            f"does well on what it learnt {learnt}, but that does not carry over to later "
            "values: it overfits."
        )
    return f"Run {winner} is better. Run {loser} {why}"


def _clearly_less(error: float, other: float) -> bool:
    return error < (1 - CLEAR_GAIN) * other
