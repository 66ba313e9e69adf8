"""Planned columns, which are known ahead: reading them, and guessing them."""

import re
from collections.abc import Sequence

import numpy as np

from nnsim.data.series.columns import Columns
from nnsim.data.table import Column, Table, label_key
from nnsim.data.tables.guesses.names import word_set, words_in
from nnsim.data.tables.guesses.person_ids import are_people
from nnsim.errors import NnsimError
from nnsim.tensors import Array, Rows

_MOST_LEVELS = 12
_YES, _NO = word_set("yes y true t on ja oui si sí"), word_set("no n false f off none nein non")
_DECIDED = re.compile(
    r"promo|discount|markdown|coupon|campaign|holiday|feiertag|aktion|rabatt|advert|work(ing)?.?day"
    r"|\b(deal|feat|featured?|display|offer|event|on sale|is sale|is open|closed)\b"
)
_OF_A_SHOP = re.compile(r"price|preis|prix|precio|prezzo|^open$")
_CALENDAR = word_set("year quarter month week weekday dow day dayofweek of hour number name")


def planned_values(column: Column, name: str, columns: Columns) -> list[Array]:
    """Its numbers or, for a category, 0 or 1 for each of its levels. An empty cell is no level."""
    if not (levels := columns.levels.get(name)) and column.type == "number":
        return [column.numbers(columns.missing)]
    codes, labels = column.categories()
    keys = np.array([*map(label_key, labels), ""])
    if levels:
        return [(keys == label_key(level))[codes].astype(float) for level in levels]
    if not _is_flag(labels):
        raise NnsimError(f'The planned column "{name}" must hold numbers, or yes and no.')
    return [np.isin(keys, list(_YES))[codes].astype(float)]


def _is_flag(labels: Sequence[str]) -> bool:
    return set(map(label_key, labels)) <= _YES | _NO


def with_planned(columns: Columns, table: Table, names: Sequence[str]) -> Columns:
    """With these as its planned columns. A category gets an input for each common level."""
    levels: dict[str, tuple[str, ...]] = {}
    for name in names:
        if name in (columns.target, columns.time, *columns.keys):
            raise NnsimError(f'"{name}" is the target, the time or a key. It cannot be planned.')
        if (found := _levels(table.column(name))) == ():
            raise NnsimError(f'"{name}" has no value that repeats, so a plan cannot use it.')
        levels |= {name: found} if found else {}
    others = [name for name in columns.others if name not in names]
    return columns.changed(planned=names, levels=levels, others=others)


def _levels(column: Column) -> tuple[str, ...] | None:
    """None for numbers, or yes and no. A label that only one row has stays out of the model."""
    if column.type == "number" and not _holds_marks(column):
        return None
    codes, labels = column.categories()
    if _is_flag(labels):
        return None
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)
    # The commonest needs no input: it is the case where all the others are 0.
    common = np.argsort(-counts, kind="stable")[1:]
    return tuple(labels[i - 1] for i in common if i and counts[i] > 1)[:_MOST_LEVELS]


def _holds_marks(column: Column) -> bool:
    """Whether it holds letters among zeros, or ones among empty cells."""
    if column.problem:
        return not np.nan_to_num(column.numbers(column.strays())).any()
    empty = np.isnan(column.numbers())
    return bool(0.5 < empty.mean() < 1 and (column.numbers()[~empty] == 1).all())


def guess_planned(
    columns: Sequence[Column], rows: Rows, owners: Rows, ahead: Array, sells: bool
) -> list[str]:
    """Those that the plan fills in or, with no plan, those named like something that is decided.

    `rows` run series by series, and `ahead` marks the plan's. Prices are planned only by one who
    `sells`: a share's opening price is no plan for its closing price.
    """
    planned, within = [], np.diff(owners) == 0
    for column in columns:
        name = " ".join(words_in(column.name))
        if column.type == "date" or (name and set(name.split()) <= _CALENDAR):
            continue
        named = bool(_DECIDED.search(name) or (sells and _OF_A_SHOP.search(name)))
        if not (named or ahead.any()) or (column.type == "text" and not named):
            continue
        if column.type == "number" and not _holds_marks(column):
            values = column.numbers(column.strays())[rows]
        else:
            codes, labels = column.categories()
            if _levels(column) == () or are_people(column.name, labels):
                continue
            values = np.where(codes < 0, np.nan, codes)[rows]
        filled = ahead.any() and not np.isnan(values[ahead]).all()
        # What never changes within a series, such as a shop's size, only describes it.
        changes = np.diff(np.nan_to_num(values, nan=-1.5))[within]
        varies = len(changes) > 0 and np.ptp(changes) > 0  # nor does a row number say anything
        marks = named and np.isnan(values).mean() > 0.5  # then an empty cell says "none"
        if varies and (filled or marks or not ahead.any()):
            planned.append(column.name)
    return planned


def plan_rows(times: Array, owners: Rows, targets: Array) -> Array:
    """Which points come after the target's last value, in all series or at least in their own."""
    known = ~np.isnan(targets)
    if not known.any() or (later := times > times[known].max()).any():
        return later if known.any() else known
    last = np.full(owners[-1] + 1, -np.inf)
    np.maximum.at(last, owners[known], times[known])
    later = times > last[owners]
    return np.asarray(later & (len(np.unique(owners[later])) > len(last) / 2))
