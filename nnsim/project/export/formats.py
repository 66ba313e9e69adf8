"""A project's model for use elsewhere. The file's suffix picks the format."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import TextIOWrapper
from itertools import chain
from math import isnan
from pathlib import Path

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.errors import NnsimError
from nnsim.files import refuse_overwrite, replacing
from nnsim.progress import OnProgress, silent
from nnsim.project.export.privacy import contents, for_sharing
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.project.storage import backups, project_file

SUFFIXES = (".onnx", ".html", project_file.SUFFIX, ".csv")
_MODELS = (".onnx", project_file.SUFFIX)
_ROWS_AT_ONCE = 20_000


def export(
    project: Project,
    path: Path,
    on_progress: OnProgress = silent,
    *,
    source: Path | None = None,
    weights: bool = False,
    examples: bool = False,
    keep_rare: bool = False,
    prepared: Prepared | None = None,
) -> list[str]:
    """Write the file, and give sentences for the user on what it holds.

    `source` is the project's own file. A CSV holds the loss history, or else the `weights`.
    A report shows `examples` only if asked, and need not read the data if it is `prepared`.
    A model holds words and categories of single examples only if asked to `keep_rare` ones.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        endings = f"{', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}"
        raise NnsimError(f"The output's name must end in {endings}, unlike {path.name}.")
    if weights and suffix != ".csv":
        raise NnsimError(f"The weights go in a .csv file, unlike {path.name}.")
    if examples and suffix != ".html":
        raise NnsimError(f"Examples go only in a report, which is .html, unlike {path.name}.")
    if keep_rare and suffix not in _MODELS:
        raise NnsimError(f"Rare words and categories go only in a model, unlike {path.name}.")
    protect_inputs(project, path, source)
    on_progress("Exporting", None)

    if suffix in _MODELS:
        alone, dropped = for_sharing(project, prepared, keep_rare, on_progress)
        model = alone.required_model()
        if suffix == ".onnx":
            from nnsim.project.export.onnx.saving import save  # the onnx library is slow to load

            guide = save(model, path)
            return [f"Saved the model as ONNX to {path}.", contents(model), *dropped, *guide]
        remarks = filter(None, [*dropped, backups.save(alone, path).remark])
        return [f"Saved the model alone to {path}.", contents(model, alone.notes), *remarks]
    if suffix == ".html":
        from nnsim.project.export.report import make_report

        report = make_report(project, prepared, examples, on_progress)
        with replacing(path) as file:
            file.write(report.html.encode(errors="replace"))
        return [f"Saved the report to {path}.", *report.remarks]
    if weights:
        rows = _weight_rows(project.required_model(), on_progress)
        _write_csv(path, ("layer", "array", "index", "value"), rows)
        return [f"Saved the weights to {path}."]
    _write_csv(path, ("epoch", "training_error", "validation_error"), _history_rows(project))
    return [f"Saved the loss history to {path}."]


def protect_inputs(project: Project, path: Path, source: Path | None = None) -> None:
    """Refuse to write over the project's file, or over the data of any of its runs."""
    refuse_overwrite(path, source, *project.sources)
    # A file in a folder of data is an example, or becomes one when the folder is next read.
    for folder in project.sources:
        inside = folder.is_dir() and path.resolve().is_relative_to(folder.resolve())
        beside_classes = path.resolve().parent == folder.resolve() and path.suffix in SUFFIXES[:3]
        if inside and not beside_classes:
            raise NnsimError(f"{path} would be among the examples. Choose another folder.")


def _write_csv(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """No cell is the user's text: a layer's id begins with a letter, so none is a formula."""
    with replacing(path) as file:
        text = TextIOWrapper(file, "utf-8", newline="")
        csv.writer(text, lineterminator="\n").writerows(chain([headings], rows))
        text.detach()


def _history_rows(project: Project) -> list[Sequence[object]]:
    if (run := project.current_run) is None:
        raise NnsimError("There is no loss history: the weights are from no run in this project.")
    return [
        (int(epoch), *("" if isnan(loss) else loss for loss in losses))
        for epoch, *losses in run.history.tolist()
    ]


def _weight_rows(model: Model, on_progress: OnProgress) -> Iterator[Sequence[object]]:
    """One row a number, in the fewest digits that read back as the same float32."""
    arrays = [
        (node.id, name, model.weights[node.id][name])
        for node in model.resolved.order
        for name in model.resolved.parameters[node.id]
    ]
    total, done = sum(array.size for *_, array in arrays), 0
    for layer, name, array in arrays:
        for index, value in np.ndenumerate(array):
            if done % _ROWS_AT_ONCE == 0:
                on_progress("Writing the weights", done / total)
            done += 1
            # In brackets, which no spreadsheet takes for a date or a number.
            yield layer, name, str(list(index)), str(value) if np.isfinite(value) else ""
