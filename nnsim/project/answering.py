"""Saving answers beside the examples that they are for."""

from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path

from nnsim.data.dataset import Raw
from nnsim.data.targets import Answers
from nnsim.examples import Rows
from nnsim.files import refuse_overwrite, replacing
from nnsim.project.model import Model


def save_answers(
    model: Model,
    raw: Raw,
    answers: Answers,
    path: Path,
    rows: Rows | None = None,
    inputs: Iterable[Path | None] = (),
) -> None:
    """Write CSV. `answers` are for `rows`, or for all of `raw`. `inputs` are never overwritten."""
    refuse_overwrite(path, *inputs)
    with replacing(path) as file:
        text = TextIOWrapper(file, encoding="utf-8", newline="")
        model.encoding.write(raw, answers.columns(), text, rows)
        text.detach()
