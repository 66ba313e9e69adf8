"""`nnsim predict` and `nnsim evaluate`."""

from pathlib import Path

from nnsim.cli.terminal import csv_output, print_json, progress_bar, say, say_how_read
from nnsim.data.targets import plain_number
from nnsim.project import storage
from nnsim.project.answering import save_answers
from nnsim.project.evaluation import Evaluation, evaluate


def predict(model_path: Path, data: Path, output: Path | None) -> None:
    project = storage.load(model_path)
    model = project.required_model()
    with progress_bar() as on_progress:
        raw = model.encoding.read(data, on_progress)
        answers = model.answer(raw, on_progress)
    say_how_read(raw)
    if output is None:
        model.encoding.write(raw, answers.columns(), csv_output())
        return
    inputs = [model_path, data, project.dataset.path if project.dataset else None]
    save_answers(model, raw, answers, output, inputs=inputs)
    say(f"Saved {len(answers):,} answers to {output}")


def check(model_path: Path, data: Path, as_json: bool) -> None:
    model = storage.load(model_path).required_model()
    with progress_bar() as on_progress:
        raw = model.encoding.read(data, on_progress)
        evaluation = evaluate(model, raw, on_progress)
    say_how_read(raw)
    if left_out := len(raw) - len(evaluation.rows):
        say(f"Left out, as they have no target: {left_out:,} of the examples.")
    if as_json:
        print_json(evaluation.figures())
    else:
        print(summary(evaluation))


def summary(evaluation: Evaluation) -> str:
    sentences = []
    for score in evaluation.scores:
        rmse = score.figures().get("rmse")
        detail = "" if rmse is None else f", RMSE {plain_number(rmse, 3)}"
        sentences.append(f"{score.headline()}{detail} ({score.baseline()})")
    return f"{len(evaluation.rows):,} examples: {'; '.join(sentences)}"
