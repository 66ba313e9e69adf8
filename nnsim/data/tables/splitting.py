"""Splitting a table by one of its columns: the latest rows or whole groups are held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.split import FEWEST, TINY, Parts, Split
from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings, find_column
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import CategoryFeature, Feature, NumberFeature, TagsFeature
from nnsim.data.tables.guesses.split import (
    groups_of,
    guess_column,
    may_name_groups,
    times_of,
    values_of,
)
from nnsim.errors import NnsimError
from nnsim.tensors import Array, Rows

Columns = Sequence[ColumnSettings]
_TEST_GROUPS, _MOST_TESTED = 30, 0.3  # the groups that a test should have, up to this share


def guessed_split(split: Split, columns: Columns, table: Table) -> Split:
    by = guess_column(table, columns) if _targets(columns) and len(table) >= TINY else None
    return _split_by(split, columns, table, by).changed(guessed=True)


def chosen_split(split: Split, columns: Columns, table: Table, wanted: str | int | None) -> Split:
    by = None if wanted is None else find_column(table, wanted).name
    if by in _targets(columns):
        raise NnsimError(f'"{by}" cannot be both the target and what the rows are split by.')
    return _split_by(split, columns, table, by).changed(guessed=False)


def _targets(columns: Columns) -> list[str]:
    return [column.name for column in columns if column.role == "target"]


def _split_by(split: Split, columns: Columns, table: Table, by: str | None) -> Split:
    """A test fraction that the user left alone follows the choice."""

    def usual(name: str | None) -> float:
        """A tenth of a few groups would give a figure that is mostly luck."""
        # The column that was split by may since have become the target.
        inputs = [column.changed(role="input") for column in columns if column.name == name]
        settings = _settings(inputs, table, name)
        if settings is None or _order(settings, table) is not None:
            return Split().test
        count = int(groups_of(settings, table).max()) + 1
        share = max(round(min(_TEST_GROUPS / count, _MOST_TESTED), 1), Split().test)
        return share if count >= FEWEST and share + split.validation < 0.9 else Split().test

    if by == split.by or split.test != usual(split.by):
        return split.changed(by=by)
    return split.changed(by=by, test=usual(by))


def _settings(columns: Columns, table: Table, name: str | None) -> ColumnSettings | None:
    present = any(column.name == name for column in table.columns)
    return next((c for c in columns if present and c.name == name and c.role != "target"), None)


def column_choices(split: Split, columns: Columns, table: Table) -> dict[str, str]:
    """The columns that are worth offering. The option takes any."""
    choices = {}
    for settings in columns:
        if settings.role == "target" or _settings([settings], table, settings.name) is None:
            continue
        chosen = settings.name == split.by
        if (_order if chosen else times_of)(settings, table) is not None:
            choices[settings.name] = f"Time: {settings.name}"
        elif chosen or may_name_groups(settings, table):
            choices[settings.name] = f"Group: {settings.name}"
    return choices


def cut_table(
    split: Split,
    columns: Columns,
    table: Table,
    rows: Rows,
    copies: Array,
    classes: Array,
    names: Sequence[str],
) -> Parts:
    """As `Split.deal`, but by the split's column where it has enough times or groups."""
    parts, supervised = None, bool(_targets(columns))
    settings = _settings(columns, table, split.by)
    if settings and (times := _order(settings, table)) is not None:
        if len(np.unique(times[rows][~np.isnan(times[rows])])) >= FEWEST:
            parts = split.cut_in_time(rows, times[rows])
    elif settings and len(np.unique(groups := groups_of(settings, table)[rows])) >= FEWEST:
        groups = _joined(groups, copies)
        parts = split.cut_groups(rows, groups, split.group_draws(groups, classes, names))
        if len(parts.training) < len(rows) and supervised:
            training = rows.searchsorted(parts.training)
            parts = split.holding_known(parts, groups[training], copies[training])
        parts = replace(parts, recurring=settings.role == "input")
    if parts is None:
        return split.deal(rows, copies, classes, names)
    held = len(parts.training) < len(rows)
    return replace(parts, refit=split.refit and held and supervised)


def _order(settings: ColumnSettings, table: Table) -> Array | None:
    """Its times. Numbers that never repeat form no groups, so they are taken as an order too."""
    if (times := times_of(settings, table)) is not None:
        return times
    values = values_of(settings, table)
    return values if values is not None and len(np.unique(values)) == len(values) else None


def _joined(groups: Array, copies: Array) -> Array:
    """Groups that share a copy become one, unless copies are so common that most would."""
    copy, joined = np.unique(copies, return_inverse=True)[1], groups
    if copy.max() + 1 == len(copies):
        return groups
    limit = max(np.bincount(groups).max(), len(groups) / 20)
    while np.bincount(joined).max() <= limit:
        before = joined
        for key in copy, groups:
            lowest = np.full(key.max() + 1, groups.max())
            np.minimum.at(lowest, key, joined)
            joined = lowest[key]
        if np.array_equal(joined, before):
            return joined
    return groups


def with_new_categories_hidden(prepared: Prepared) -> Prepared:
    """Before the refit, a category, tag or date that only held-out rows have must be unknown.

    The encoding has inputs for it, which the refit needs, but whose weights are still random.
    """
    encoding, table = prepared.encoding, prepared.raw
    assert isinstance(encoding, TableEncoding) and isinstance(table, Table)
    if not prepared.parts.refit:
        return prepared
    features = [_hiding(feature, table, prepared.parts.training) for feature in encoding.features]
    if tuple(features) == encoding.features:
        return prepared
    hidden = encoding.changed(features=features).encode(table, prepared.truths)
    return replace(prepared, encoded=hidden, unhidden=prepared.encoded)


def _hiding(feature: Feature, table: Table, training: Rows) -> Feature:
    """With the same inputs, of which those that no training row uses stay 0."""
    column = table.column(feature.column.name)
    if isinstance(feature, NumberFeature) and feature.column.type == "date":
        seen = NumberFeature.fit(feature.column, column, training)
        return feature.changed(lowest=seen.lowest, highest=seen.highest)  # dates are clipped
    if isinstance(feature, CategoryFeature | TagsFeature):
        used = set(np.unique([each[training] for each in feature.inputs(column).hot]).tolist())
        # No cell matches such a label.
        labels = [each if i in used else f"\0{i}" for i, each in enumerate(feature.labels)]
        return feature.changed(labels=labels)
    return feature
