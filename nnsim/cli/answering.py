"""`nnsim predict` and `nnsim evaluate`."""

from pathlib import Path

from nnsim.cli.terminal import csv_output, print_json, progress_bar, say, say_how_read
from nnsim.data.dataset import Raw
from nnsim.data.readers import read_table
from nnsim.data.table import Reading
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.targets import plain_number
from nnsim.progress import OnProgress
from nnsim.project import storage
from nnsim.project.answering import save_answers
from nnsim.project.evaluation import Evaluation, evaluate
from nnsim.project.model import Model


def predict(model_path: Path, data: Path, output: Path | None, reading: dict[str, str]) -> None:
    project = storage.load(model_path)
    model = project.required_model()
    with progress_bar() as on_progress:
        raw = _read(model, data, reading, on_progress)
        answers = model.answer(raw, on_progress)
    say_how_read(raw)
    if output is None:
        model.encoding.write(raw, answers.columns(), csv_output())
        return
    inputs = [model_path, data, project.dataset.path if project.dataset else None]
    save_answers(model, raw, answers, output, inputs=inputs)
    say(f"Saved {len(answers):,} answers to {output}")


def check(model_path: Path, data: Path, reading: dict[str, str], as_json: bool) -> None:
    model = storage.load(model_path).required_model()
    with progress_bar() as on_progress:
        raw = _read(model, data, reading, on_progress)
        evaluation = evaluate(model, raw, on_progress)
    say_how_read(raw)
    if left_out := len(raw) - len(evaluation.rows):
        say(f"Left out, as they have no target: {left_out:,} of the examples.")
    if as_json:
        print_json(evaluation.figures())
    else:
        print(summary(evaluation))


def _read(model: Model, data: Path, reading: dict[str, str], on_progress: OnProgress) -> Raw:
    if reading and isinstance(model.encoding, TableEncoding):
        return read_table(data, Reading.checked(**reading), on_progress, names=model.encoding.names)
    return model.encoding.read(data, on_progress)


def summary(evaluation: Evaluation) -> str:
    sentences = []
    for score in evaluation.scores:
        rmse = score.figures().get("rmse")
        detail = "" if rmse is None else f", RMSE {plain_number(rmse, 3)}"
        sentences.append(f"{score.headline()}{detail} ({score.baseline()})")
    return f"{len(evaluation.rows):,} examples: {'; '.join(sentences)}"
