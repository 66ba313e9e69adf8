"""Whether whole numbers are codes, like postcodes, or amounts, like counts and ratings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.table import Column, Table
from nnsim.data.tables.guesses.names import plain, who_or_what, word_set, words_in
from nnsim.data.targets import MAX_CLASSES
from nnsim.tensors import Array, Rows

_CODES = word_set("code cd id zip zipcode postcode postalcode pincode plz sku fips ean upc isbn")
_CODED = word_set(
    "region district county country state province city zone ward shop store branch outlet "
    "site station depot warehouse product item article brand supplier vendor department dept "
    "category type route machine device school hospital"
)
_NUMBERED = word_set("no nr nbr num number key")
_CLASSES = word_set("class label category type kind cluster group diagnosis species digit")
# Under these names, or none, a few numbers are meant as classes even if they have an order.
_LEVELS = _CLASSES | word_set(
    "y target outcome output result column level stage grade range klasse"
)
_AMOUNTS = word_set(
    "count n num total sum qty quantity amount rating score quality satisfaction rank year yr age "
    "price cost fee rent salary wage income value size length width height weight area volume "
    "capacity power speed distance duration time day hour minute month week temperature temp dose "
    "percent pct rate per mean avg max min children people stars anzahl menge bewertung zimmer "
    "preis alter prix precio cantidad"
)
_NO_PLURALS = ("ss", "us", "is", "species", "labels", "classes", "series", "diabetes")
FEW_CLASSES = 12
_WIDE = 100  # columns; so many are measurements, such as pixels
_SAMPLE, _MOST_COLUMNS = 20_000, 20


def names_an_amount(name: str) -> bool:
    """`rating`, `number of rooms` and `visits` do."""
    words = words_in(name)
    if not words or (words[-1] in _CODES | _CLASSES and "of" not in words):
        return False
    plural = len(words[-1]) > 3 and words[-1][-1] == "s" and not words[-1].endswith(_NO_PLURALS)
    counted = words[0] in _NUMBERED or (
        "of" in words and bool(_NUMBERED & set(words) or "code" in words)
    )
    return (
        plural or counted or bool(_AMOUNTS & set(words[:-1] if words[-1] in _NUMBERED else words))
    )


def names_a_code(name: str) -> bool:
    """`postcode`, `region` and `Store No` do."""
    words = words_in(name)
    if re.search(r"\w{3}[ck]ode$|^(code|codigo|codice|cod) ", plain(name)):  # as in Fehlercode
        return True
    stem = words[:-1] if words and words[-1] in _NUMBERED else words
    return bool(stem) and (
        stem[-1] in _CODES or (stem[-1] in _CODED and (len(stem) == 1 or stem != words))
    )


def whole_numbers(column: Column) -> tuple[Array, Array]:
    """Its distinct values and how often each comes, or none unless all are whole."""
    values = column.numbers() if column.type == "number" and not column.problem else np.zeros(0)
    if (values[:100] % 1 > 0).any():
        values = values[:0]
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return (codes[:0], counts[:0]) if (codes % 1).any() else (codes, counts)


def are_few_classes(column: Column, by_name: bool = True) -> bool:
    """Two values, or a few that count up from 0 or 1 and are not named as an amount."""
    codes, counts = whole_numbers(column)
    if not 2 < len(codes) <= FEW_CLASSES:
        return len(codes) == 2
    counted = codes[0] in (-1, 0, 1) and codes[-1] - codes[0] == len(codes) - 1
    return bool(counted and counts.mean() >= 3) and not (by_name and names_an_amount(column.name))


def are_ordered(column: Column, table: Table) -> bool:
    """Whether the other columns rise or fall with it, as they do with a count or a rating."""
    if _LEVELS & set(words_in(column.name)) or names_a_code(column.name):
        return False
    return (found := roughness(column, table)) is not None and found < 0.3


def are_periods(codes: Array) -> bool:
    """Whether sorted whole numbers are years, or years and months such as 202107."""
    if not len(codes):
        return False
    months = codes[0] > 1e5 and np.isin(codes % 100, range(1, 13)).all()
    years = codes // 100 if months else codes
    return bool(years[0] >= 1800 and years[-1] <= 2100)


def are_numbered(column: Column, table: Table) -> bool:
    """Whether whole numbers are named, placed or counted off as IDs are."""
    codes, words = whole_numbers(column)[0], words_in(column.name)
    if len(codes) < 3 or codes[0] < 0 or are_periods(codes) or names_an_amount(column.name):
        return False
    named = bool(set(words[-1:]) & (_NUMBERED | {"id", "nummer"}))
    return named or column is table.columns[0] or len(codes) > 0.9 * (codes[-1] - codes[0])


def are_counts_or_sizes(column: Column, table: Table) -> bool:
    """Whether numbers under a name such as `passenger` or `engine` say how many or how large."""
    named, (codes, counts) = who_or_what(column.name), whole_numbers(column)
    if column.unit or (column.type == "number" and not len(codes)):
        return True
    if column.type != "number" or not (named and named.countable) or names_a_code(column.name):
        return False
    if named.label and codes[-1] > FEW_CLASSES:
        return False
    if len(codes) <= FEW_CLASSES or counts.mean() < 2:
        return True
    counted_off = len(codes) > 0.9 * (codes[-1] - codes[0])
    if counted_off and np.count_nonzero(np.diff(column.numbers())) < len(codes) < len(column) / 2:
        return False  # each one's rows stand together
    if codes[0] < 100 and counts[: len(counts) // 2].sum() > 0.75 * counts.sum():
        return True  # they thin out as they grow
    if (found := roughness(column, table)) is not None:
        return found < 0.5
    return not (codes[0] >= 10_000 or (counted_off and (codes[0] >= 100 or len(counts) > 50)))


def are_codes(column: Column, table: Table, target: bool = False) -> bool:
    """By its name, or else by the look of its values and how the other columns go with them."""
    if names_an_amount(column.name):
        return False
    codes, counts = whole_numbers(column)
    if len(codes) < 3 or counts.mean() < 2 or (target and len(codes) > MAX_CLASSES):
        return False
    if names_a_code(column.name):
        return True
    if len(codes) < 4 or counts.mean() < 5 or codes[0] < 0:
        return False
    low, high = int(codes[0]), int(codes[-1])
    filled = len(codes) / (high - low + 1)
    if are_periods(codes):
        return False
    rounded = np.isin(codes % 10, (0, 5, 9)).mean() > 0.8  # as sizes and prices are
    # Such as 101, 102, 205, 410. A measurement's values thin out towards its ends instead.
    scattered = low >= 100 and len(str(low)) == len(str(high)) and filled < 0.5
    numbered = low <= 1 and filled > 0.8 and counts.max() < 3 * np.median(counts)
    if not target:
        likely = len(codes) > 5 if scattered else numbered and len(codes) > FEW_CLASSES
        likely = likely and not rounded and len(table.columns) <= _WIDE
        return likely and (roughness(column, table) or 0) > (0.4 if scattered else 0.7)
    named = bool(_CLASSES & set(words_in(column.name)[-1:]))
    few = len(codes) <= FEW_CLASSES
    if named and few:
        return True
    if not (few or (not rounded and (named or scattered or numbered))):
        return False
    if (found := roughness(column, table)) is None:
        return not rounded and (named or (scattered and counts.mean() >= 20))
    return found > (0.4 if named or scattered else 0.5 if few else 0.7)


class Dependence(NamedTuple):
    """How a column goes with groups of rows, by a one-way analysis of variance."""

    explained: float  # the share of its variance that the groups explain: 1 if constant in each
    significant: bool  # far more than chance would give
    # Half of von Neumann's ratio of the groups' means: near 0 where they follow the groups' order
    # smoothly, and near 1 where that order means nothing.
    roughness: float


def roughness(column: Column, table: Table) -> float | None:
    """How much the other columns jump from one of its values to the next, if any depends on it."""
    rows = np.arange(0, len(table), len(table) // _SAMPLE + 1)
    others = [c for c in table.columns if c is not column and c.type in ("number", "category")]
    found = dependences(column.numbers()[rows], rows, others)
    ratios = [each.roughness for each in found if each.significant]
    return float(np.median(ratios)) if ratios else None


def dependences(keys: Array, rows: Rows, others: Sequence[Column]) -> Iterator[Dependence]:
    """Of some of the `others` on the groups of `rows` that have equal `keys`."""
    distinct, groups = np.unique(keys, return_inverse=True)
    for other in others[:: -(len(others) // _MOST_COLUMNS + 1)]:
        if other.problem or other.type == "text":
            continue
        if other.type == "category":
            labels = other.categories()[0][rows] + 1
            values = (labels == np.bincount(labels, minlength=1).argmax()).astype(float)
        else:
            values = other.days() if other.type == "date" else other.numbers()
            values = np.clip(values[rows], -1e100, 1e100)
        known = ~np.isnan(keys + values)
        sizes = np.bincount(groups[known], minlength=len(distinct))
        group, places = (np.cumsum(sizes > 0) - 1)[groups[known]], distinct[sizes > 0]
        sizes = sizes[sizes > 0]
        if not 4 <= len(sizes) < known.sum() or not np.ptp(values[known]):
            continue
        values = values[known] - values[known].mean()
        means = np.bincount(group, values) / sizes
        between = sizes @ means**2 / (len(sizes) - 1)
        within = np.square(values - means[group]).sum() / (len(values) - len(sizes))
        # Weighted, because the mean of a rare value jumps by chance.
        steps = np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])
        # On a straight line, a wide gap between two keys is no jump.
        (of_keys, shared), (_, of_means) = np.cov(places, means, fweights=sizes)
        straight = shared**2 >= 0.9 * of_keys * of_means
        ratio = 0 if straight else steps.mean() / between
        yield Dependence(1 - within / values.var(), between > 6 * within, ratio)


def keys_in_order(column: Column) -> Array:
    """Its numbers, or the places of its labels when sorted with 9 before 10. NaN where missing."""
    if column.type == "number":
        return column.numbers()
    found, labels = column.categories()
    return np.append(np.argsort(np.lexsort((labels, list(map(len, labels))))), np.nan)[found]


def repeated_rows(keys: Array) -> Rows:
    """The rows whose key is in another row too. Of a large table, those of some of the keys."""
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True, equal_nan=False)
    step = min(len(keys) // _SAMPLE, len(sizes) // 100) + 1
    rows = np.flatnonzero((sizes[groups] > 1) & (groups % step == 0))
    return rows[:: len(rows) // (2 * _SAMPLE) + 1]
