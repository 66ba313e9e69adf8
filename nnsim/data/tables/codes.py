"""Whether whole numbers are codes, like postcodes, or amounts, like counts and ratings."""

import numpy as np

from nnsim.data.table import Column, Table
from nnsim.data.tables.names import word_set, words_in
from nnsim.data.targets import MAX_CLASSES
from nnsim.tensors import Array

_CODES = word_set("code cd id zip zipcode postcode postalcode pincode plz sku fips ean upc isbn")
_CODED = word_set(
    "region district county country state province city zone ward shop store branch outlet "
    "site station depot warehouse product item article brand supplier vendor department dept "
    "category type route machine device school hospital"
)
_NUMBERED = word_set("no nr nbr num number key")
_CLASSES = word_set("class label category type kind cluster group diagnosis species digit")
_AMOUNTS = word_set(
    "count n num total sum qty quantity amount rating score quality satisfaction rank year yr age "
    "price cost fee rent salary wage income value size length width height weight area volume "
    "capacity power speed distance duration time day hour minute month week temperature temp dose "
    "percent pct rate per mean avg max min children people stars"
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


def _names_a_code(name: str) -> bool:
    """`postcode`, `region` and `Store No` do."""
    words = words_in(name)
    stem = words[:-1] if words and words[-1] in _NUMBERED else words
    return bool(stem) and (
        stem[-1] in _CODES or (stem[-1] in _CODED and (len(stem) == 1 or stem != words))
    )


def _whole_numbers(column: Column) -> tuple[Array, Array]:
    """Its distinct values and how often each comes, or none unless all are whole."""
    values = column.numbers() if column.type == "number" and not column.problem else np.zeros(0)
    if (values[:100] % 1 > 0).any():
        values = values[:0]
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return (codes[:0], counts[:0]) if (codes % 1).any() else (codes, counts)


def are_few_classes(column: Column, by_name: bool = True) -> bool:
    """Two values, or a few that count up from 0 or 1 and are not named as an amount."""
    codes, counts = _whole_numbers(column)
    if not 2 < len(codes) <= FEW_CLASSES:
        return len(codes) == 2
    counted = codes[0] in (-1, 0, 1) and codes[-1] - codes[0] == len(codes) - 1
    return bool(counted and counts.mean() >= 3) and not (by_name and names_an_amount(column.name))


def are_codes(column: Column, table: Table, target: bool = False) -> bool:
    """By its name, or else by the look of its values and how the other columns go with them."""
    if names_an_amount(column.name):
        return False
    codes, counts = _whole_numbers(column)
    if len(codes) < 3 or counts.mean() < 2 or (target and len(codes) > MAX_CLASSES):
        return False
    if _names_a_code(column.name):
        return True
    if len(codes) < 4 or counts.mean() < 5 or codes[0] < 0:
        return False
    low, high = int(codes[0]), int(codes[-1])
    filled = len(codes) / (high - low + 1)
    years, rounded = low >= 1800 and high <= 2100, np.isin(codes % 10, (0, 5, 9)).mean() > 0.8
    if years or rounded:
        return False
    # Such as 101, 102, 205, 410. A measurement's values thin out towards its ends instead.
    scattered = low >= 100 and len(str(low)) == len(str(high)) and filled < 0.5
    numbered = low <= 1 and filled > 0.8 and counts.max() < 3 * np.median(counts)
    if not target:
        likely = len(codes) > 5 if scattered else numbered and len(codes) > FEW_CLASSES
        likely = likely and len(table.columns) <= _WIDE
        return likely and (_roughness(column, table) or 0) > (0.4 if scattered else 0.7)
    named = bool(_CLASSES & set(words_in(column.name)[-1:]))
    if named and len(codes) <= FEW_CLASSES:
        return True
    if not (named or scattered or numbered):
        return False
    roughness = _roughness(column, table)
    if roughness is None:
        return named or (scattered and counts.mean() >= 20)
    return roughness > (0.4 if named or scattered else 0.7)


def _roughness(column: Column, table: Table) -> float | None:
    """How much the other columns' means jump from one of its values to the next.

    This is half of von Neumann's ratio: near 0 where they follow the values smoothly, and near 1
    where the order of the values means nothing. None if no column depends on it.
    """
    rows = slice(None, None, len(table) // _SAMPLE + 1)
    own, ratios = column.numbers()[rows], []
    groups = np.unique(own, return_inverse=True)[1]
    others = [c for c in table.columns if c is not column and c.type in ("number", "category")]
    for other in others[:: -(len(others) // _MOST_COLUMNS + 1)]:
        if other.problem:
            continue
        if other.type == "number":
            values = np.clip(other.numbers()[rows], -1e100, 1e100)
        else:
            labels = other.categories()[0][rows] + 1
            values = (labels == np.bincount(labels).argmax()).astype(float)
        known = ~np.isnan(own + values)
        sizes = np.bincount(groups[known])
        group, sizes = (np.cumsum(sizes > 0) - 1)[groups[known]], sizes[sizes > 0]
        if not 4 <= len(sizes) < known.sum():
            continue
        values = values[known] - values[known].mean()
        means = np.bincount(group, values) / sizes
        between = sizes @ means**2 / (len(sizes) - 1)
        within = np.square(values - means[group]).sum() / (len(values) - len(sizes))
        if between > 6 * within:  # the F statistic: far more than chance
            # Weighted, because the mean of a rare value jumps by chance.
            steps = np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])
            ratios.append(steps.mean() / between)
    return float(np.median(ratios)) if ratios else None
