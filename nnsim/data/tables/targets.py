"""How a column becomes a target: its right answers, and the encoding that is fitted to them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from nnsim.data.dataset import known_rows
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.features import UNKNOWN, fit_scaling, in_order, match_labels, places_among
from nnsim.data.targets import MAX_CLASSES, ClassTarget, Coding, TagsTarget, Target, rare_classes
from nnsim.data.transforms import transformed_target
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_SAMPLE = 200  # cells that show how the tags are spaced


def target_truth(settings: ColumnSettings, table: Table) -> tuple[tuple[str, ...], Array]:
    """A target's classes or tags (none for a number) and its truth."""
    column, name = table.column(settings.name), settings.name
    classes: tuple[str, ...] = ()
    if settings.type == "date":
        raise NnsimError(f'The target "{name}" holds dates. Choose a number or a category.')
    if settings.type == "number":
        truth = settings.values(column)
    elif settings.type == "tags":
        classes = _limited(name, settings.tags(column).labels, "tags")
        truth = _tags_truth(classes, settings, column, table, _unlabelled_from(settings, column))
    else:
        classes = _limited(name, settings.categories(column)[1], "classes")
        truth = class_truth(classes, settings, column, table)
    known = known_rows([truth])
    if not len(known):
        raise NnsimError(f'The target "{name}" is empty, so there is nothing to learn.')
    if not np.ptp(truth[known], axis=0).any():
        raise NnsimError(
            f'The target "{name}" has only one value, "{column.cell(int(known[0])).strip()}", '
            "so there is nothing to learn. Choose another target or add other examples."
        )
    return classes, truth


def _limited(name: str, labels: tuple[str, ...], what: str) -> tuple[str, ...]:
    if len(labels) > MAX_CLASSES:
        raise NnsimError(
            f'The target "{name}" has {len(labels):,} {what}; the limit is {MAX_CLASSES:,}.'
        )
    return in_order(labels)


def fit_target(
    settings: ColumnSettings,
    column: Column,
    classes: tuple[str, ...],
    truth: Array,
    counted: Array,
    softening: float,
    coding: Coding,
) -> Target:
    """`truth` is that of the training rows, and `counted` that of the rows that say what is rare.

    A class that is common among later rows or other groups is not rare.
    """
    if settings.type == "tags":
        return _fit_tags(settings, column, classes, truth)
    if classes:
        rare = rare_classes(np.bincount(counted.astype(np.int64)))
        return ClassTarget.fit(settings.name, classes, truth, softening, coding).changed(rare=rare)
    # To ask for no scaling, or for a range, is to say what the output should be.
    as_asked = settings.transform == "auto" and settings.scaling in ("none", "range")
    target = transformed_target(settings.name, truth, "none" if as_asked else settings.transform)
    if target.shift is not None and settings.scaling == "range":
        low, high = target.transformed(np.array([settings.low, settings.high])).tolist()
        settings = settings.changed(low=low, high=high)
    offset, scale = fit_scaling(settings, target.transformed(truth))
    return target.changed(offset=offset, scale=scale)


def _fit_tags(
    settings: ColumnSettings, column: Column, tags: tuple[str, ...], truth: Array
) -> TagsTarget:
    sets, counts = np.unique(np.packbits(truth == 1, axis=1), axis=0, return_counts=True)
    mark = settings.separator or column.separator
    lists = np.flatnonzero(np.diff(settings.tags(column).starts) > 1)[:_SAMPLE]
    cells = [column.cell(row) for row in lists.tolist()]
    spacings = Counter(re.findall(f" ?{re.escape(mark)} ?", "\n".join(cells)))
    return TagsTarget(
        name=settings.name,
        tags=tags,
        separator=max(spacings, key=spacings.__getitem__, default=mark),
        commonest=tuple(compress(tags, np.unpackbits(sets[counts.argmax()]))),
        optional=not truth.any(axis=1).all(),
    )


def new_truth(target: Target, settings: ColumnSettings, column: Column, table: Table) -> Array:
    """The truth in a table that the target was not fitted on."""
    if isinstance(target, ClassTarget):
        return class_truth(target.classes, settings, column, table)
    if isinstance(target, TagsTarget):
        unlabelled = len(column) if target.optional else 0
        return _tags_truth(target.tags, settings, column, table, unlabelled)
    return settings.values(column)


def class_truth(
    classes: tuple[str, ...], settings: ColumnSettings, column: Column, table: Table
) -> Array:
    indexes = match_labels(classes, column, settings)
    if (unknown := np.flatnonzero(indexes == UNKNOWN)).size:
        row = int(unknown[0])
        raise _unknown(column.cell(row), column, table.line(row), "classes", classes)
    return np.where(indexes < 0, np.nan, indexes)


def _unknown(label: str, column: Column, line: int, what: str, known: Sequence[str]) -> NnsimError:
    return NnsimError(
        f'"{label}" in column "{column.name}", line {line}, is none of '
        f"the model's {what} ({', '.join(known[:10])}{', …' if len(known) > 10 else ''})."
    )


def _tags_truth(
    tags: tuple[str, ...], settings: ColumnSettings, column: Column, table: Table, unlabelled: int
) -> Array:
    """An empty cell has no tags, but from the row `unlabelled` on it is unknown, as `?` is."""
    found = settings.tags(column)
    places = places_among(tags, found.labels, settings)[found.codes]
    if (unknown := np.flatnonzero(places == UNKNOWN)).size:
        label, row = found.labels[found.codes[unknown[0]]], int(found.rows[unknown[0]])
        raise _unknown(label, column, table.line(row), "tags", tags)
    truth = np.zeros((len(column), len(tags)), np.float32)
    truth[found.rows, places] = 1
    blank = np.flatnonzero(found.missing).tolist()
    truth[[row for row in blank if row >= unlabelled or column.cell(row).strip()]] = np.nan
    return truth


def _unlabelled_from(settings: ColumnSettings, column: Column) -> int:
    """Empty cells at the foot of a table are still to be answered, if no others are empty."""
    missing = settings.tags(column).missing
    if settings.empty_is_no_tags is not None:
        return len(missing) * settings.empty_is_no_tags
    end = int(np.flatnonzero(~missing).max(initial=-1)) + 1
    scattered = missing[:end].sum()
    # By luck, a few of the last rows may have no tags either.
    return len(missing) if (scattered / max(end, 1)) ** (len(missing) - end) > 1e-3 else end
