"""Columns that mislead: the target again in another currency, or -999 for "not measured"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.guesses.spellings import judge_case, judge_na
from nnsim.data.targets import ClassTarget
from nnsim.tensors import Array

_SAMPLE = 5000
_UNEXPLAINED = 0.01  # of the error of guessing


def stand_ins(columns: Sequence[ColumnSettings], table: Table) -> dict[str, str]:
    """By column in use: a cell that may stand for "missing" and does not count as such yet."""
    numbers = [c for c in columns if c.role != "ignored" and c.type == "number"]
    found = ((c, table.column(c.name).stand_in()) for c in numbers)
    return {c.name: cell for c, cell in found if cell and not c.counts_as_missing(cell)}


def stand_in_warning(name: str, cell: str) -> str:
    return f'{cell} in "{name}" may stand for "missing".'


class Question(NamedTuple):
    column: str
    text: str
    other: str  # the other reading, as a button says it
    setting: str  # what is switched on for that


def open_questions(columns: Sequence[ColumnSettings], table: Table) -> list[Question]:
    """Where a slip cannot be told from a meaning, and was taken for a slip."""
    found = []
    for settings in columns:
        if settings.role == "ignored" or settings.type != "category" or settings.edition == 1:
            continue
        name, column = settings.name, table.column(settings.name)
        case, twins = judge_case(column)
        if case == "unclear" and not settings.match_case:
            text = f'{" and ".join(twins)} in "{name}" are read as one value.'
            found.append(Question(name, text, "Tell them apart", "match_case"))
        if judge_na(column) == "unclear" and not settings.keep_na:
            text = f'NA in "{name}" is read as missing.'
            found.append(Question(name, text, "NA is a value", "keep_na"))
    return found


def giveaways(inputs: Sequence[ColumnSettings], table: Table, prepared: Prepared) -> dict[str, str]:
    """Inputs that predict a target almost perfectly on their own, each with a sentence."""
    if len(inputs) < 2 or prepared.parts.tiny:
        return {}
    # Shuffled, because in a file sorted by target, neighbours agree whatever the column holds.
    rows = np.random.default_rng(0).permutation(prepared.parts.training)[:_SAMPLE]
    found = {}
    for settings in inputs:
        column = table.column(settings.name)
        if settings.is_numeric:
            values = settings.values(column)[rows]
        else:
            values = settings.categories(column)[0][rows]
        order = rows[np.argsort(values, kind="stable")]
        for target, truth in zip(prepared.encoding.targets, prepared.truths, strict=True):
            groups = len(np.unique(values)) if not settings.is_numeric else 0
            if truth.ndim == 1 and _follows(truth[order], isinstance(target, ClassTarget), groups):
                found[settings.name] = (
                    f'"{settings.name}" alone gives "{target.name}" away, which may be data '
                    "leakage. If it will not be known when you need an answer, ignore it."
                )
    return found


def _follows(truth: Array, classes: bool, groups: int) -> bool:
    """Whether, with the rows sorted by the column, each row's neighbour tells its target.

    Even a perfect column has to step from one class, or one of its own `groups`, to the next, so
    that many of the largest steps are forgiven.
    """
    if classes:
        shares = np.unique(truth, return_counts=True)[1] / len(truth)
        steps, by_chance = (np.diff(truth) != 0).astype(float), 1 - (shares**2).sum()
        groups = max(groups, len(shares))
    else:
        steps, by_chance = np.diff(truth) ** 2, 2 * truth.var()
    forgiven = max(groups - 1, 0)
    if (forgiven > by_chance * len(steps) / 5 and classes) or forgiven > len(steps) / 5:
        return False  # too few rows to tell
    return bool(np.sort(steps)[: len(steps) - forgiven].mean() < _UNEXPLAINED * by_chance)
