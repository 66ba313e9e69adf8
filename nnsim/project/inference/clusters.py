"""The groups that a map or a competitive layer has found, in the user's units."""

from math import prod
from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Encoding, Raw
from nnsim.data.images.pictures import Pictures
from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import CategoryFeature, FlagFeature, NumberFeature, in_order
from nnsim.data.targets import UNNAMED, plain_number
from nnsim.errors import NnsimError
from nnsim.project.inference.reconstruction import group_grid
from nnsim.project.model import Model
from nnsim.tensors import Array


class Trait(NamedTuple):
    """One column of the data: numbers, or indexes of `labels`. What is missing is NaN."""

    name: str
    values: Array
    labels: tuple[str, ...] | None = None
    seen: bool = True  # by the network

    def typical(self, members: Array) -> tuple[float, str]:
        """The median of some rows, or their commonest label with its share."""
        values = self.values[members]
        values = values[~np.isnan(values)]
        if not len(values):
            return np.nan, ""
        if self.labels is None:
            return float(np.median(values)), plain_number(float(np.median(values)))
        counts = np.bincount(values.astype(np.int64))
        commonest = int(counts.argmax())
        return commonest, f"{self.labels[commonest]} ({counts.max() / len(values):.0%})"


def traits(encoding: Encoding, raw: Raw) -> list[Trait]:
    """The categories that the network never saw, and then its inputs."""
    if isinstance(raw, Pictures):
        codes = np.full(len(raw), np.nan)
        classes = [name for name in raw.by_class if name]
        for code, name in enumerate(classes):
            codes[raw.by_class[name]] = code
        return [Trait(UNNAMED, codes, tuple(classes), False)] if classes else []
    if not (isinstance(raw, Table) and isinstance(encoding, TableEncoding)):
        return []
    inputs, found = {column.name: column for column in encoding.input_columns}, []
    for column in raw.columns:
        seen = column.name in inputs
        settings = inputs.get(column.name) or ColumnSettings(name=column.name, type=column.type)
        if settings.type == "number" and seen:
            found.append(Trait(column.name, settings.values(column)))
        elif settings.type in ("category", "number"):
            codes, labels = settings.categories(column)
            if settings.type == "category" or len(labels) <= 12:  # few numbers may be classes
                ordered = in_order(labels)  # as classes are, so that they have the same colours
                places = {label: place for place, label in enumerate(ordered)}
                values = np.array([*map(places.get, labels), np.nan])[codes]
                found.append(Trait(column.name, values, ordered, seen))
    return sorted(found, key=lambda trait: trait.seen)


class Groups(NamedTuple):
    sizes: Array  # (groups,)
    values: Array  # (traits, groups): the median, or the commonest label's index
    texts: list[list[str]]  # the same, in words


def describe(columns: list[Trait], winners: Array, count: int) -> Groups:
    """`winners` has the group of each row, from 0."""
    sizes = np.bincount(winners, minlength=count)
    members = np.split(np.argsort(winners, kind="stable"), np.cumsum(sizes)[:-1])
    typical = [[trait.typical(rows) for rows in members] for trait in columns]
    values = np.array([[value for value, _ in row] for row in typical]).reshape(-1, count)
    return Groups(sizes, values, [[text for _, text in row] for row in typical])


def listing(columns: list[Trait], groups: Groups) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row of cells for each group."""
    headings = [trait.name + " (not an input)" * (not trait.seen) for trait in columns]
    rows = enumerate(zip(groups.sizes.tolist(), *groups.texts, strict=True), 1)
    return ["Group", "Size", *headings], [[str(n), str(size), *rest] for n, (size, *rest) in rows]


def list_groups(model: Model, raw: Raw) -> tuple[list[str], list[list[str]]]:
    if not (grid := group_grid(model.resolved)):
        raise NnsimError("Only a self-organising map or a competitive layer has groups.")
    columns, winners = traits(model.encoding, raw), model.answer(raw).each[0].values
    return listing(columns, describe(columns, winners, prod(grid)))


def distance_map(prototypes: Array) -> Array:
    """How far each neuron of (rows, columns, inputs) lies from its neighbours, on average."""
    edged = np.pad(prototypes, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    around = edged[:-2, 1:-1], edged[2:, 1:-1], edged[1:-1, :-2], edged[1:-1, 2:]
    return np.asarray(np.nanmean([np.linalg.norm(n - prototypes, axis=2) for n in around], axis=0))


def cells(encoding: TableEncoding, inputs: Array) -> list[list[str]]:
    """Rows of a network's inputs, or its reconstruction, as values of the input columns."""
    owners, columns = np.array([name for name, _ in encoding.input_names]), []
    for feature in encoding.features:
        own = inputs[:, owners == feature.column.name].astype(np.float64)
        if isinstance(feature, NumberFeature):
            columns.append([plain_number(x * feature.scale + feature.offset, 4) for x in own[:, 0]])
        elif isinstance(feature, FlagFeature):
            columns.append([feature.labels[int(x > 0.5)] for x in own[:, 0]])
        elif isinstance(feature, CategoryFeature):
            labels = [*feature.labels, "missing"]
            columns.append([labels[row.argmax() if row.any() else -1] for row in own])
        else:
            names, mark = np.array(feature.labels, object), feature.column.separator or ","
            columns.append([mark.join(names[row > 0.5]) for row in own])
    return [list(row) for row in zip(*columns, strict=True)]
