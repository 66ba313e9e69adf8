"""What pictures are split by: their near-copies, or a column of their labels file."""

import numpy as np

from nnsim.data.images.near_copies import has_near_copies
from nnsim.data.images.pictures import Pictures
from nnsim.data.labels_file import column_settings
from nnsim.data.split import FEWEST, NEAR_COPIES, TINY, Split
from nnsim.data.tables.guesses.split import groups_of, guess_column, may_name_groups, times_of
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array

_FEW_GROUPS = 200  # a tenth of so few says little, so a fifth is tested


def guessed_split(split: Split, source: Pictures, target: str | None) -> Split:
    """A source that came split stays so. A group wins over near-copies, and those over time."""
    split = split.changed(by=None, guessed=True)
    if source.given or len(source) < TINY:
        return split
    if source.table is not None:
        table = source.table.taking(np.flatnonzero(np.array(source.labels, bool)))
        split = split.changed(by=guess_column(table, column_settings(table, target)))
    groups = split_keys(split, source, target)[1]
    if groups is None and has_near_copies(*source.different()[:2]):
        # Among many pictures, finding them all is left to `prepare`, which shows progress.
        groups = source.near_copies() if len(source) < 10 * _FEW_GROUPS else None
        split = split.changed(by=NEAR_COPIES)
    few = groups is not None and len(np.unique(groups)) < _FEW_GROUPS
    return split.changed(test=0.2) if few and split.test == Split().test else split


def split_columns(source: Pictures, target: str | None) -> dict[str, str]:
    """The columns that they could be split by, each with the window's words for it."""
    if (table := source.table) is None:
        return {}
    choices = {}
    for each in (each for each in column_settings(table, target) if each.name != target):
        if times_of(each, table) is not None:
            choices[each.name] = f"Time: {each.name}"
        elif may_name_groups(each, table):
            choices[each.name] = f"Group: {each.name}"
    return choices


def split_keys(
    split: Split, source: Pictures, target: str | None, on_progress: OnProgress = silent
) -> tuple[Array | None, Array | None]:
    """Each picture's time, or else its group, or neither if they are dealt at random."""
    if split.by is None:
        return None, None
    if split.by == NEAR_COPIES:
        return None, source.near_copies(on_progress)
    table = source.table
    settings = [c for c in column_settings(table, target) if c.name == split.by] if table else []
    if table is None or not settings:
        raise NnsimError(f'There is no column "{split.by}" to split by. Choose another split.')
    times = times_of(settings[0], table)
    if times is not None and len(np.unique(times[~np.isnan(times)])) < FEWEST:
        raise NnsimError(f'"{split.by}" holds too few times to split by. Choose another split.')
    return times, groups_of(settings[0], table) if times is None else None
