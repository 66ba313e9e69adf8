"""Typed tables of points on a plane: generated patterns, and painting."""

from collections.abc import Callable, Collection, Mapping, Sequence
from string import ascii_uppercase

import numpy as np

from nnsim.data.columns.cells import spell_number
from nnsim.data.tables import typed_table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.source import Typed
from nnsim.tensors import Array

REACH = 6.5  # of every pattern, from its centre
CLASSES = tuple(ascii_uppercase[:4])

Pattern = Callable[[int, np.random.Generator], tuple[Array, Array]]
"""Gives so many places (count, 2), and the index of each one's class."""


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blobs(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    classes = np.arange(count) % 3
    centres = _polar(np.full(count, 0.55 * REACH), np.pi / 2 + classes * 2 * np.pi / 3)
    return centres + rng.normal(0, 0.12 * REACH, (count, 2)), classes


def _circles(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    inner = np.arange(count) % 2
    radius = np.where(inner, 0.45 * np.sqrt(rng.random(count)), rng.uniform(0.7, 0.95, count))
    return _polar(REACH * radius, rng.uniform(0, 2 * np.pi, count)), inner


def _xor(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    signs = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])[np.arange(count) % 4]
    return signs * rng.uniform(0.06, 0.92, (count, 2)) * REACH, np.arange(count) % 2


def _spirals(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """With 194 points, these are Lang and Witbrock's: i runs from 0 to 96."""
    classes, pairs = np.arange(count) % 2, np.arange(count) // 2
    i = pairs * 96 / max(pairs[-1], 1)
    return _polar(REACH * (104 - i) / 104 * (1 - 2 * classes), i * np.pi / 16), classes


PATTERNS: dict[str, Pattern] = {
    "Blobs": _blobs,
    "Circles": _circles,
    "XOR": _xor,
    "Spirals": _spirals,
}


def generated(pattern: str, count: int, noise: float = 0.0, seed: int = 0) -> TableDataset:
    """`noise`, from 0 to 1, moves each point at random: at 1, by about half the pattern's reach."""
    rng = np.random.default_rng(seed)
    places, classes = PATTERNS[pattern](count, rng)
    places = (places + rng.normal(0, noise * REACH / 2, places.shape)).round(3) + 0.0
    rows = [
        (spell_number(x), spell_number(y), CLASSES[index])
        for (x, y), index in zip(places.tolist(), classes.tolist(), strict=True)
    ]
    columns = [ColumnSettings(name=name) for name in ("x1", "x2")]
    columns.append(ColumnSettings(name="class", role="target", type="category"))
    cells = Typed.checked(names=[column.name for column in columns], rows=rows)
    return _plain(TableDataset.checked(name=pattern, typed=cells, columns=columns))


def ready_to_paint(dataset: TableDataset) -> TableDataset | None:
    """The table as painting takes it, or None if a point would not be a whole example of it.

    That takes two numbers with a class, or one number with another. A file is never painted on.
    """
    if dataset.typed is None:
        return None
    if not dataset.typed.rows and len(dataset.columns) == 3:  # nothing to guess from yet
        *inputs, target = dataset.columns
        inputs = [column.choose(role="input", type="number") for column in inputs]
        dataset = dataset.with_columns(*inputs, target.choose(role="target", type="category"))
    types = [column.type for role in ("input", "target") for column in dataset.with_role(role)]
    fits = types in (["number", "number", "category"], ["number", "number"])
    return dataset if fits and len(dataset.with_role("target")) == 1 else None


def with_points(dataset: TableDataset, points: Sequence[Mapping[str, str]]) -> TableDataset:
    """Each point has its cells by column."""
    cells = typed_table.cells_of(dataset)
    block = [[point.get(name, "") for name in cells.names] for point in points]
    return _plain(typed_table.with_block(dataset, len(cells.rows), 0, block))


def without_points(dataset: TableDataset, rows: Collection[int]) -> TableDataset:
    return _plain(typed_table.without_rows(dataset, rows))


def _plain(dataset: TableDataset) -> TableDataset:
    """One input for each number and classes of 0 and 1, however many points there come to be."""
    columns = [
        column.choose(scaling="standard" if column.scaling == "bins" else column.scaling)
        for column in dataset.columns
    ]
    return dataset.changed(columns=columns, softening=0.0)
