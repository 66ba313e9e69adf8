"""A project's model as one web page, with no scripts and nothing to fetch.

Unless examples are asked for, the page gets names, counts, averages and settings, and no single
example's value. Sentences from reading the data stay out too, since they quote cells and paths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from typing import Any, NamedTuple

import jinja2
import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.kinds import DATASETS
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.targets import ClassTarget, plain_number, threshold_in_words
from nnsim.data.transforms import target_note
from nnsim.files import shipped
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.evaluate import Evaluation, evaluate_rows, importance
from nnsim.project.evaluation.metrics import (
    ClassScore,
    LetterScore,
    MemoryScore,
    ReconstructionScore,
    Score,
    TagsScore,
)
from nnsim.project.evaluation.metrics.tags import TagFigures
from nnsim.project.export.report import charts, network
from nnsim.project.export.report.backtest import backtest_section
from nnsim.project.export.report.examples import examples_of
from nnsim.project.export.report.facts import figure_rows, settings_of
from nnsim.project.forecasting.backtest import backtest
from nnsim.project.inference.reconstruction import group_grid
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.project.training_session import KNOWN

_MOST_BARS, _MOST_TAGS = 12, 30
_ERRORS = "Distribution of the errors"
_NO_DATA = "This file holds the model alone, so there are no results to show."
_AWAY = "The data could not be read, so the figures are those saved with the run."
_CHANGED = "The data has changed since training, so the figures are those saved with the run."
_OTHER_THRESHOLD = " They are from before the threshold was changed."
_UNSCORED = "The data that it learnt from is not at hand, so there are no results to show."


class Report(NamedTuple):
    html: str
    remarks: list[str]  # for the user: what it holds, or lacks


@dataclass
class _Result:
    """For one target, or for the inputs where there is none."""

    name: str
    figures: dict[str, list[str]]
    headline: str = ""
    standing: str = ""
    plots: list[charts.Chart] = field(default_factory=list)
    matrix: charts.Matrix | None = None
    tags: list[TagFigures] = field(default_factory=list)
    by_auc: bool = False  # the inputs are weighed by it
    inputs: list[tuple[str, float]] = field(default_factory=list)  # feature importance


def make_report(
    project: Project,
    prepared: Prepared | None = None,
    examples: bool = False,
    on_progress: OnProgress = silent,
) -> Report:
    model, run = project.required_model(), project.model_run
    prepared, was_read = project.training_data(prepared, on_progress)
    lack = "" if prepared else _CHANGED if was_read else _AWAY
    if lack and not (project.dataset and run):
        lack = _UNSCORED if project.dataset else _NO_DATA
    figures = run.figures if run else {}
    scored = run.checkpoint.model if run else model  # whose thresholds the figures are for
    if prepared:
        part, rows = prepared.parts.fairest
        judged = project.model_for(prepared.parts, part) or model
        fairest = evaluate_rows(judged, prepared.encoded, prepared.truths, rows, on_progress)
        if not run or scored.encoding != model.encoding:  # as with a new threshold
            figures = {part: fairest.figures()}
    elif figures and scored.encoding != model.encoding:
        lack += _OTHER_THRESHOLD
    names = [target.name for target in model.encoding.targets] or [""]
    results = [_Result(name, figure_rows(figures, name)) for name in names if figures]
    page: dict[str, Any] = {"parts": list(figures), "results": results, "lack": lack}
    page["fairest"] = next((part for part in reversed(figures) if part != KNOWN), "")
    page["known_groups"] = run.known_groups if run and KNOWN in figures else ""
    if prepared:
        _illustrate(results, judged, prepared, fairest, examples, on_progress)
        page |= _about_data(model, prepared, fairest)
        page["shown"] = examples_of(model, prepared, fairest) if examples else None
        if tested := backtest(project, prepared.raw, on_progress=on_progress):
            page["backtest"] = backtest_section(tested, examples)
    dataset, training = project.dataset, run.training if run else project.training
    split = dataset and dataset.split
    if examples:
        page |= {"notes": project.notes, "path": dataset and dataset.path}
    html = _template().render(
        page,
        name=dataset.name if dataset else "Model",
        kind=DATASETS[model.encoding.dataset_kind].title,
        targets=model.encoding.targets,
        thresholds={t.name: threshold_in_words(t) for t in model.encoding.targets},
        target_notes=filter(None, map(target_note, model.encoding.targets)),
        columns=_columns(project, model),
        series=model.encoding if isinstance(model.encoding, SeriesEncoding) else None,
        resolved=model.resolved,
        picture=network.picture(model.resolved),
        run=run,
        by_hand=project.by_hand or bool(project.overrides),
        refitted=project.checkpoint is not None and project.checkpoint.before_refit is not None,
        refit=prepared.parts.refit if prepared else split and split.by and split.refit,
        curves=run and charts.curves(run.history, run.kept_epoch),
        training=training,
        data_settings=dataset and settings_of(dataset) | settings_of(dataset.split),
        made=f"nnsim {version('nnsim')} on {date.today().isoformat()}",
    )
    held = "It holds none of your rows, pictures, texts or paths."
    if examples:
        held = "It holds your notes, the data's path and some examples, so share it with care."
    return Report(html, [held, *filter(None, [lack])])


def _illustrate(
    results: list[_Result],
    model: Model,
    prepared: Prepared,
    evaluation: Evaluation,
    examples: bool,
    on_progress: OnProgress,
) -> None:
    growth = {}
    if model.encoding.targets and _has_named_inputs(model, prepared):
        growth = importance(model, prepared, evaluation.rows, on_progress)
    for place, (result, score) in enumerate(zip(results, evaluation.scores, strict=True)):
        result.headline = score.headline()
        if not isinstance(score, ReconstructionScore):
            result.standing = f"{score.standing()[1]} Baseline: {score.baseline()}."
        if isinstance(score, ClassScore) and not isinstance(score, LetterScore):
            result.matrix, result.by_auc = charts.matrix(score), bool(score.target.rare)
        if isinstance(score, TagsScore):
            result.tags = score.each_tag()[:_MOST_TAGS]
        result.plots = _plots(score, examples, _is_one_series(model))
        ranked = sorted(((name, each[place]) for name, each in growth.items()), key=lambda p: -p[1])
        result.inputs = ranked[:_MOST_BARS] if len(ranked) > 1 and ranked[0][1] > 0 else []


def _has_named_inputs(model: Model, prepared: Prepared) -> bool:
    examples, rows = prepared.encoded.examples, prepared.parts.training[:2]
    return any(model.encoding.scrambled(examples, rows, np.random.default_rng(0)))


def _is_one_series(model: Model) -> bool:
    return isinstance(model.encoding, SeriesEncoding) and not model.encoding.columns.keys


def _plots(score: Score, examples: bool, in_time: bool) -> list[charts.Chart]:
    if isinstance(score, ClassScore | TagsScore | MemoryScore):
        return []
    if isinstance(score, ReconstructionScore):
        caption = "Between each example's scaled inputs and the network's reconstruction."
        return [charts.histogram(_ERRORS, caption, "Error", score.example_errors)]
    errors, caption = score.answer.values - score.truth, "To the right of 0 it answers too high."
    plots = [charts.histogram(_ERRORS, caption, "Predicted less actual", errors)]
    if examples:  # each dot is an example's own value
        chart = charts.over_time if in_time else charts.scatter
        plots.append(chart(score))
    return plots


def _about_data(model: Model, prepared: Prepared, evaluation: Evaluation) -> dict[str, Any]:
    about: dict[str, Any] = {"split": {part: len(rows) for part, rows in prepared.parts}}
    about["held_out"] = prepared.parts.held_out
    about["how_split"] = prepared.dataset.split.explained(prepared.parts)
    for target, truth in zip(model.encoding.targets[:1], prepared.truths, strict=False):
        if type(target) is ClassTarget:
            known = truth[~np.isnan(truth)].astype(np.int64)
            counts = zip(target.classes, np.bincount(known).tolist(), strict=False)
            about["classes"] = sorted(counts, key=lambda pair: -pair[1])[:_MOST_BARS]
    if grid := group_grid(model.resolved):
        winners = evaluation.answers.each[0].values
        about["groups"] = np.bincount(winners, minlength=np.prod(grid)).reshape(-1, grid[-1])
    return about


def _columns(project: Project, model: Model) -> Sequence[object]:
    """A table's, from its settings or, for a model alone, from its encoding."""
    own = [getattr(model.encoding, name, ()) for name in ("input_columns", "target_columns")]
    columns = getattr(project.dataset, "columns", None)
    return columns if isinstance(columns, tuple) else [*own[0], *own[1]]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("resources") / "report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"settings": settings_of, "plain": plain_number, "count": "{:,}".format}
    environment.globals |= {"area": charts, "box": network}
    return environment.get_template("report.html")
