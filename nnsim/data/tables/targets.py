"""How a column becomes a target: its right answers, and the encoding that is fitted to them."""

import numpy as np

from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.features import UNKNOWN, fit_scaling, in_order, match_labels
from nnsim.data.targets import MAX_CLASSES, ClassTarget, Coding, NumberTarget, Target
from nnsim.errors import NnsimError
from nnsim.examples import Array


def target_truth(settings: ColumnSettings, table: Table) -> tuple[tuple[str, ...], Array]:
    """A target's classes (none for a number) and its truth."""
    column, name = table.column(settings.name), settings.name
    classes: tuple[str, ...] = ()
    if settings.type == "date":
        raise NnsimError(f'The target "{name}" holds dates. Choose a number or a category.')
    if settings.type == "number":
        truth = settings.values(column)
    else:
        classes = in_order(settings.categories(column)[1])
        if len(classes) > MAX_CLASSES:
            raise NnsimError(
                f'The target "{name}" has {len(classes):,} classes; the limit is {MAX_CLASSES:,}.'
            )
        truth = class_truth(classes, settings, column, table)
    known = np.flatnonzero(~np.isnan(truth))
    if not len(known):
        raise NnsimError(f'The target "{name}" is empty, so there is nothing to learn.')
    if np.ptp(truth[known]) == 0:
        raise NnsimError(
            f'The target "{name}" has only one value, "{column.cell(int(known[0])).strip()}", '
            "so there is nothing to learn. Choose another target or add other examples."
        )
    return classes, truth


def fit_target(
    settings: ColumnSettings,
    classes: tuple[str, ...],
    truth: Array,
    softening: float,
    coding: Coding,
) -> Target:
    if classes:
        return ClassTarget.fit(settings.name, classes, truth, softening, coding)
    offset, scale = fit_scaling(settings, truth)
    return NumberTarget(name=settings.name, offset=offset, scale=scale, mean=float(truth.mean()))


def new_truth(target: Target, settings: ColumnSettings, column: Column, table: Table) -> Array:
    """The truth in a table that the target was not fitted on."""
    if isinstance(target, ClassTarget):
        return class_truth(target.classes, settings, column, table)
    return settings.values(column)


def class_truth(
    classes: tuple[str, ...], settings: ColumnSettings, column: Column, table: Table
) -> Array:
    indexes = match_labels(classes, column, settings)
    if (unknown := np.flatnonzero(indexes == UNKNOWN)).size:
        row = int(unknown[0])
        raise NnsimError(
            f'"{column.cell(row)}" in column "{column.name}", line {table.line(row)}, is none of '
            f"the model's classes ({', '.join(classes[:10])}{', …' if len(classes) > 10 else ''})."
        )
    return np.where(indexes < 0, np.nan, indexes)
