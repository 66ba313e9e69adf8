"""`nnsim predict` and `nnsim evaluate`."""

from dataclasses import replace
from pathlib import Path

from nnsim.cli.backtesting import print_backtest
from nnsim.cli.terminal import csv_output, print_json, progress_bar, say, say_how_read
from nnsim.data.dataset import Prepared
from nnsim.data.kinds import DATASETS
from nnsim.data.options import DataOptions
from nnsim.data.targets import NumberTarget, plain_number
from nnsim.data.transforms import target_note
from nnsim.project.evaluation.evaluate import Evaluation, evaluate, held_out_part
from nnsim.project.evaluation.metrics import ClassScore, SeriesScore
from nnsim.project.evaluation.overlap import overlap
from nnsim.project.forecasting.backtest import backtest, backtest_facts
from nnsim.project.inference.save_answers import save_answers
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.project.storage import project_file


def predict(model_path: Path, data: Path, output: Path | None, options: DataOptions) -> None:
    project = project_file.load(model_path)
    model = model_with_options(project, options)
    with progress_bar() as on_progress:
        raw = model.encoding.read(data, on_progress)
        answers = model.answer(raw, on_progress)
    say_how_read(raw)
    if output is None:
        model.encoding.sheet(raw, answers.columns()).write(csv_output())
        return
    inputs = [model_path, data, *project.sources]
    with progress_bar() as on_progress:
        remark = save_answers(model, raw, answers, output, None, inputs, on_progress)
    say(f"Saved {len(answers):,} answers to {output}", remark)


def check(model_path: Path, data: Path, options: DataOptions, as_json: bool) -> None:
    project = project_file.load(model_path)
    model = model_with_options(project, options)
    with progress_bar() as on_progress:
        raw = model.encoding.read(data, on_progress)
        evaluation = evaluate(model, raw, on_progress)
        tested = backtest(project, raw, None, on_progress)
    say_how_read(raw)
    if part := held_out_part(model, raw):
        say(f"The examples came split into parts, so only the {part} part is scored.")
    elif (left_out := len(raw) - len(evaluation.rows)) > 0 and not model.encoding.no_answers:
        say(f"Left out, as {model.encoding.unscored}: {left_out:,} of the examples.")
    learnt = overlap(project, raw, evaluation.rows)
    if learnt.count:
        say(learnt.sentence)
    say_standing(evaluation)
    if as_json:
        print_json(evaluation.figures() | learnt.figures() | backtest_facts(tested))
    else:
        print_backtest(tested)
        print(summary(evaluation))


def model_with_options(project: Project, options: DataOptions) -> Model:
    model = project.required_model()
    DATASETS[model.encoding.dataset_kind].check_options(options)
    return replace(model, encoding=model.encoding.with_options(options))


def say_target_notes(prepared: Prepared) -> None:
    for target in prepared.encoding.targets:
        if note := target_note(target):
            say(note + " Change that with --transform." * isinstance(target, NumberTarget))


def say_standing(evaluation: Evaluation) -> None:
    """A good figure proves little for a series or a rare class, whose baselines have one too."""
    for score in evaluation.scores:
        if isinstance(score, SeriesScore):
            say("One step ahead, t" + score.standing()[1][1:])
        elif isinstance(score, ClassScore) and score.rare:
            say(score.standing()[1])


def summary(evaluation: Evaluation) -> str:
    sentences = []
    for score in evaluation.scores:
        figures, detail = score.figures(), ""
        if "rmse" in figures:
            detail = f", RMSE {plain_number(figures['rmse'], 3)}"
        if "median_relative_error" in figures:
            detail += f", median relative error {figures['median_relative_error']:.1%}"
        if "rare_examples" in figures:
            detail = f", accuracy {figures['accuracy']:.1%}"
        sentences.append(f"{score.headline()}{detail} (baseline: {score.baseline()})")
        if isinstance(score, ClassScore) and (unclear := score.unclear()):
            sentences[-1] += f". {unclear.removesuffix('.')}"
    return f"{len(evaluation.rows):,} examples, {'; '.join(sentences)}"
