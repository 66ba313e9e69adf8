"""A project with its table inside, so that one file can be handed out."""

from dataclasses import replace

import numpy as np

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.table import Table
from nnsim.data.tables.source import TableSource
from nnsim.data.tables.typed_table import MAX_TYPED_CELLS, typed_cells
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.project import Checkpoint, Project


def refers_to_table(project: Project) -> bool:
    return isinstance(project.dataset, TableSource) and project.dataset.path is not None


def with_data_inside(project: Project, on_progress: OnProgress = silent) -> Project:
    """The same examples, split and weights. Runs on other files are left out."""
    dataset = project.dataset
    if not isinstance(dataset, TableSource) or dataset.path is None:
        return project
    table: Table = dataset.read(on_progress)
    if (size := len(table) * len(table.columns)) > MAX_TYPED_CELLS:
        raise NnsimError(
            f"{dataset.path.name} has {size:,} cells, and a project holds at most "
            f"{MAX_TYPED_CELLS:,}. Save the project beside it, and hand out the two together."
        )
    cells = typed_cells(table)

    def inside(each: Dataset) -> Dataset:
        return each.changed(path=None, typed=cells)

    held = inside(dataset)
    before, after = dataset.prepare(table, on_progress), held.prepare(held.read(), on_progress)
    if not _alike(before, after):
        raise NnsimError(
            f"The cells of {dataset.path.name} would read differently inside a project. "
            "Save it as CSV and open that."
        )

    def carried(checkpoint: Checkpoint) -> Checkpoint:
        same = checkpoint.fingerprint == before.fingerprint
        return replace(checkpoint, fingerprint=after.fingerprint) if same else checkpoint

    runs = tuple(
        replace(run, dataset=inside(run.dataset), checkpoint=carried(run.checkpoint))
        for run in project.runs
        if dataset.reads_like(run.dataset)
    )
    checkpoint = project.checkpoint and carried(project.checkpoint)
    return replace(project, dataset=held, runs=runs, checkpoint=checkpoint)


def _alike(one: Prepared, other: Prepared) -> bool:
    """A table inside a project always has names, even if its file had none."""
    encodings = [each.encoding.model_dump(exclude={"had_header"}) for each in (one, other)]
    parts = zip(one.parts, other.parts, strict=True)
    return encodings[0] == encodings[1] and all(np.array_equal(a, b) for (_, a), (_, b) in parts)
