"""What there is to draw of a table, even of one that cannot be learnt from yet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.data.table import Table
from nnsim.data.tables import points
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.features import in_order, match_labels
from nnsim.data.tables.targets import target_truth
from nnsim.data.targets import MAX_CLASSES, NO_AND_YES, has_tag
from nnsim.errors import NnsimError
from nnsim.gui.document import Loaded
from nnsim.project.teaching.decision_plane import Axis
from nnsim.tensors import Array


@dataclass(frozen=True, eq=False)
class Scene:
    dataset: TableDataset
    paintable: bool
    inputs: tuple[str, ...]  # those that can be an axis
    targets: tuple[str, ...]
    target: str  # the one that is shown; empty if the data has none
    axes: tuple[Axis, Axis]
    curve: bool  # the upright axis is the target
    flat: bool  # one input and a class: the upright axis means nothing
    classes: tuple[str, ...]  # with those that could still be painted; none for a number
    places: Array  # (rows, 2), NaN where missing
    truth: Array  # an index into `classes`, or the number; NaN where missing
    tested: Array  # for each row, whether it is in the test part

    @property
    def input_axes(self) -> tuple[Axis, ...]:
        return self.axes[: 1 if self.curve or self.flat else 2]

    @property
    def held(self) -> list[str]:
        shown = {axis.name for axis in self.input_axes}
        return [c.name for c in self.dataset.with_role("input") if c.name not in shown]


def table_of(loaded: Loaded) -> tuple[TableDataset, bool] | None:
    """The dataset, if it is a table with a number among its inputs, and whether it is paintable."""
    dataset = loaded.dataset
    if not isinstance(dataset, TableDataset) or dataset.kind != "table" or loaded.raw is None:
        return None
    if painted := points.ready_to_paint(dataset):
        return painted, True
    return (dataset, False) if _numbers(dataset) else None


def scene_of(
    loaded: Loaded, wanted: Sequence[str], target_wanted: str, before: Scene | None
) -> Scene | None:
    """The axes stay as they were `before` while they hold every point, so that painting is calm."""
    found, table = table_of(loaded), loaded.raw
    if found is None or not isinstance(table, Table):
        return None
    dataset, paintable = found
    inputs, targets = _numbers(dataset), _targets(dataset, table)
    names = list(dict.fromkeys(name for name in (*wanted, *inputs) if name in inputs))[:2]
    shown = target_wanted if target_wanted in targets else next(iter(targets), "")
    target, tag = targets.get(shown, (None, None))
    try:
        columns = [dataset.column(name).values(table.column(name)) for name in names]
        classes, truth = _truth(target, tag, table, paintable)
    except NnsimError:  # the Data tab shows what is wrong
        return None
    curve = len(names) == 1 and target is not None and not classes
    flat = len(names) == 1 and not curve
    if len(names) == 1:
        names.append(shown)
        columns.append(truth if curve else np.zeros(len(table)))
    across, up = (
        _steady(Axis.around(name, values), values, before, dataset)
        for name, values in zip(names, columns, strict=True)
    )
    tested = np.zeros(len(table), bool)
    if loaded.prepared:
        tested[loaded.prepared.parts.test] = True
    return Scene(
        dataset,
        paintable,
        inputs,
        tuple(targets),
        shown,
        (across, up),
        curve,
        flat,
        classes,
        np.column_stack(columns),
        truth,
        tested,
    )


def _numbers(dataset: TableDataset) -> tuple[str, ...]:
    return tuple(c.name for c in dataset.with_role("input") if c.type == "number")


def _targets(dataset: TableDataset, table: Table) -> dict[str, tuple[ColumnSettings, str | None]]:
    """Each tag of a multi-label target is shown as a yes or no of its own."""
    found: dict[str, tuple[ColumnSettings, str | None]] = {}
    for target in dataset.with_role("target"):
        if target.type == "tags":
            tags = in_order(target.tags(table.column(target.name)).labels[:MAX_CLASSES])
            found |= {has_tag(target.name, tag): (target, tag) for tag in tags}
        else:
            found[target.name] = target, None
    return found


def _truth(
    target: ColumnSettings | None, tag: str | None, table: Table, paintable: bool
) -> tuple[tuple[str, ...], Array]:
    if target is None:
        return (), np.full(len(table), np.nan)
    if tag is not None:
        tags, truth = target_truth(target, table)
        return NO_AND_YES, truth[:, tags.index(tag)]
    column = table.column(target.name)
    if target.is_numeric:
        return (), target.values(column)
    classes = in_order(target.categories(column)[1])
    if paintable and set(classes) <= set(points.CLASSES):
        classes = points.CLASSES
    elif paintable and len(classes) == 1:
        classes += points.CLASSES[:1]
    indexes = match_labels(classes, column, target)
    return classes, np.where(indexes < 0, np.nan, indexes)


def _steady(axis: Axis, values: Array, before: Scene | None, dataset: TableDataset) -> Axis:
    if before is None or not before.paintable or before.dataset.name != dataset.name:
        return axis
    old = next((each for each in before.axes if each.name == axis.name), axis)
    return axis if ((values < old.low) | (values > old.high)).any() else old
