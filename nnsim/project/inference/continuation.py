"""`forecast`, for every kind of model that can say what comes next."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol, TextIO

from nnsim.data.dataset import Raw
from nnsim.errors import NnsimError
from nnsim.files import refuse_overwrite
from nnsim.progress import OnProgress, silent
from nnsim.project.project import Project

CONTINUATIONS: dict[str | None, str] = {
    "series": "nnsim.project.forecasting.forecaster:forecast",
    "text": "nnsim.project.inference.text_generation:forecast",
}
"""By `Encoding.continues`: function(project, raw, steps, on_progress, its own options)."""


class Continuation(Protocol):
    @property
    def remarks(self) -> tuple[str, ...]:
        """What the user should know about it."""

    def write(self, file: TextIO) -> None: ...

    def save(self, path: Path) -> str:
        """Returns a sentence if the file is not as the user would expect."""

    def value(self) -> Any:
        """What the Python API returns."""


def check_continues(project: Project) -> None:
    if project.required_model().encoding.continues is None:
        raise NnsimError(
            "Only a model of a time series or a letter stream can forecast. "
            "Use predict, or train again with --as series."
        )


def continued(
    project: Project, raw: Raw, steps: int, on_progress: OnProgress = silent, **options: Any
) -> Continuation:
    """`raw` is from the model's own `encoding.read`. Options that are None are left out."""
    check_continues(project)
    function = resolve_name(CONTINUATIONS[project.required_model().encoding.continues])
    options = {name: value for name, value in options.items() if value is not None}
    if wrong := options.keys() - inspect.signature(function).parameters:
        raise NnsimError(f'The option "{wrong.pop()}" does not apply to this kind of model.')
    continuation: Continuation = function(project, raw, steps, on_progress, **options)
    return continuation


def save_continuation(continuation: Continuation, path: Path, inputs: Iterable[Path | None]) -> str:
    """As `Continuation.save`, but `inputs` are never overwritten."""
    refuse_overwrite(path, *inputs)
    return continuation.save(path)
