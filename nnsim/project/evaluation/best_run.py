"""Which run is the best: by the figure in its headline, among runs scored on the same rows."""

import hashlib
from math import isnan

from nnsim.data.dataset import Prepared
from nnsim.project.project import Project, Run

# A headline shows the first of these that its figures have. The sign makes higher better.
_SIGNS = {
    "bits_per_letter": -1,
    "mae": -1,
    "variation_kept": 1,
    "error": -1,
    "rare_auc": 1,
    "f1": 1,
    "accuracy": 1,
}


def validation_digest(prepared: Prepared) -> str:
    """Equal for the same validation rows and right answers, whatever the inputs and the network."""
    if not prepared.encoding.targets:  # the inputs are the answers
        return prepared.fingerprint
    rows = prepared.parts.validation
    digest = hashlib.sha256(prepared.raw.fingerprint.encode() + rows.tobytes())
    for truth in prepared.truths:
        digest.update(truth[rows].tobytes())
    return digest.hexdigest()[:32]


def scored_alike(one: Run, other: Run) -> bool:
    """Runs from before `scored_on` was saved go by the fingerprint, which covers the split too."""
    if one.scored_on and other.scored_on:
        return one.scored_on == other.scored_on
    return one.checkpoint.fingerprint == other.checkpoint.fingerprint


def reference_run(project: Project) -> Run | None:
    """The run whose rows the others are held against: the current one, or else the latest."""
    return project.current_run or max(project.runs, key=lambda run: run.number, default=None)


def best_run(project: Project) -> Run | None:
    """Among two or more. With several targets, only a run that no other beats on any of them.

    The test examples have no say in it.
    """
    reference = reference_run(project)
    if reference is None or not (shown := _headline_figures(reference).keys()):
        return None
    alike = {run: _headline_figures(run) for run in project.runs if scored_alike(run, reference)}
    alike = {run: figures for run, figures in alike.items() if figures.keys() == shown}
    tops = {name: max(figures[name] for figures in alike.values()) for name in shown}
    best = [run for run, figures in alike.items() if figures == tops]
    return min(best, key=lambda run: run.kept_loss) if best and len(alike) > 1 else None


def _headline_figures(run: Run) -> dict[tuple[str, str], float]:
    """By target and measure. There are none where nothing was held out."""
    figures, found = run.figures.get("validation", {}), {}
    for target, own in figures.get("targets", {"": figures}).items():
        name = next((name for name in _SIGNS if name in own), "")
        if isinstance(value := own.get(name), int | float) and not isnan(value):
            found[target, name] = _SIGNS[name] * value
    return found
