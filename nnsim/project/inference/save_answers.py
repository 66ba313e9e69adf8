"""Saving answers beside the examples that they are for."""

from collections.abc import Iterable
from pathlib import Path

from nnsim.data.dataset import Raw
from nnsim.data.targets import Answers
from nnsim.files import refuse_overwrite
from nnsim.progress import OnProgress, silent
from nnsim.project.model import Model
from nnsim.tensors import Rows


def save_answers(
    model: Model,
    raw: Raw,
    answers: Answers,
    path: Path,
    rows: Rows | None = None,
    inputs: Iterable[Path | None] = (),
    on_progress: OnProgress = silent,
) -> str:
    """As `Sheet.save`. `answers` are for `rows`, or all of `raw`. No input is overwritten."""
    refuse_overwrite(path, *inputs, *getattr(raw, "beside", ()))
    return model.encoding.sheet(raw, answers.columns(), rows).save(path, on_progress)
