"""Key columns, which tell a table's series apart: reading them, and guessing them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from nnsim.data.columns.cells import Spelling
from nnsim.data.table import Column
from nnsim.data.tables.guesses.names import word_set, words_in
from nnsim.tensors import Array, Rows

_MOST_KEYS, _MOST_CANDIDATES = 4, 8
_SAMPLE, _FEWEST_TIMES = 50_000, 12  # the rows that the search looks at, and their times
_NAMES_A_SERIES = word_set(
    "series id key item sku product store shop sensor station ticker symbol device meter site city"
)


def series_of(
    keys: Sequence[Column], rows: Rows, times: Array
) -> tuple[Rows, tuple[tuple[str, ...], ...]]:
    """Each row's series, in the order in which they first come, and the labels of each series."""
    if not keys:
        return np.zeros(len(rows), np.int64), ((),)
    read = [_labels(column, rows, Spelling(keep_na=True)) for column in keys]
    exact = [_labels(column, rows, Spelling(match_case=True, keep_na=True)) for column in keys]
    if [len(each[1]) for each in exact] != [len(each[1]) for each in read]:
        # `ab` and `AB` are one series, unless they have rows at the same times.
        places = _ranks(times)
        loose, strict = (_joined([places, *(codes for codes, _ in way)]) for way in (read, exact))
        read = exact if strict.max() > loose.max() else read
    _, firsts, owners = np.unique(_joined([codes for codes, _ in read]), True, True)
    order = np.argsort(firsts)
    labels = ([names[code] for code in codes[firsts[order]].tolist()] for codes, names in read)
    return np.argsort(order)[owners], tuple(zip(*labels, strict=True))


def _labels(column: Column, rows: Rows, spelling: Spelling) -> tuple[Rows, tuple[str, ...]]:
    """Rows with no label get an empty one."""
    if column.type == "number" and not column.problem:
        _, firsts, ranks = np.unique(column.numbers()[rows], True, True)
        return ranks, tuple(column.cell(row).strip() for row in rows[firsts].tolist())
    codes, labels = column.categories(spelling)
    return codes[rows].astype(np.int64) + 1, ("", *labels)


def _codes(column: Column, rows: Rows, spelling: Spelling) -> Rows:
    """As `_labels`, without the cost of spelling out every row number."""
    numeric = column.type == "number" and not column.problem
    return _ranks((column.numbers() if numeric else column.categories(spelling)[0])[rows])


def _ranks(values: Array) -> Rows:
    return np.unique(values, return_inverse=True)[1]


def _joined(codes: Sequence[Rows]) -> Rows:
    """A number from 0 for each combination."""
    joined = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        joined = _ranks(joined * (int(each.max()) + 1) + each)
    return joined


def guess_keys(columns: Sequence[Column], times: Array) -> tuple[str, ...]:
    """The columns that give each series one row a time, with as few series as can be."""
    rows = np.flatnonzero(~np.isnan(times))
    places = _ranks(times[rows])
    if not len(rows) or places.max() + 1 >= 0.99 * len(rows):
        return ()
    stride = max(min(len(rows) // _SAMPLE, (places.max() + 1) // _FEWEST_TIMES), 1)
    rows, places = rows[places % stride == 0], places[places % stride == 0] // stride
    exactly, busiest = Spelling(match_case=True, keep_na=True), np.bincount(places).max()
    codes = {
        column.name: _codes(column, rows, exactly)
        for column in sorted(columns, key=lambda column: column.type == "number")
        if _may_be_key(column, rows)
    }
    names = [name for name, each in codes.items() if 0 < each.max() < len(rows) / 2]
    sizes = {name: int(codes[name].max()) + 1 for name in names}
    # A measurement in whole numbers has more values than there are series.
    names = sorted(names, key=lambda name: sizes[name] > 2 * busiest)[:_MOST_CANDIDATES]

    best, least, complete = set[str](), np.inf, list[set[str]]()
    for size in range(1, _MOST_KEYS + 1):
        for tried in combinations(names, size):
            enough = np.prod([float(sizes[name]) for name in tried]) >= busiest / 2
            if not enough or any(each <= set(tried) for each in complete):
                continue
            owners = _joined([codes[name] for name in tried])
            if owners.max() + 1 >= least:
                continue
            repeats = len(rows) - 1 - int(_joined([owners, places]).max())
            complete += [set(tried)] * (not repeats)
            cost = (owners.max() + 1) * (1 + 50 * repeats / len(rows))
            if cost < least and _are_series(owners, places, repeats):
                best, least = set(tried), cost
        if least <= busiest:
            break
    return tuple(column.name for column in columns if column.name in best)


def _may_be_key(column: Column, rows: Rows) -> bool:
    if column.type != "number" or column.problem:
        return column.type != "date"
    return not np.nan_to_num(column.numbers()[rows] % 1).any()


def _are_series(owners: Rows, places: Rows, repeats: int) -> bool:
    """Whether so few rows share a series and a time that it is no chance."""
    lengths, crowds = np.bincount(owners), np.bincount(places).astype(float)
    if repeats > 0.05 * len(owners) or lengths.mean() < 3:
        return False
    # The pairs of rows at one time that would be in one series, if the labels were shuffled.
    by_chance = (crowds * (crowds - 1) / 2).sum() * (lengths * (lengths - 1.0)).sum()
    by_chance /= len(owners) * (len(owners) - 1)
    full = len(owners) >= 0.7 * len(lengths) * len(crowds)
    return bool(full or by_chance >= 8 + 10 * repeats)


def staggered_key(columns: Sequence[Column], times: Array) -> tuple[str, ...]:
    """Where no times are shared: a column named like a key, whose labels each keep one even pace.

    Sensors each report at their own second. With no time, series follow each other in the rows.
    """
    rows = np.flatnonzero(~np.isnan(times))
    for column in columns:
        if not (_NAMES_A_SERIES & set(words_in(column.name)) and _may_be_key(column, rows)):
            continue
        codes = _codes(column, rows, Spelling(keep_na=True))
        if 1 < len(np.unique(codes)) <= len(rows) / 5:
            order = np.lexsort((times[rows], codes))
            gaps = np.diff(times[rows[order]])[np.diff(codes[order]) == 0]
            if np.mean(np.abs(gaps - np.median(gaps)) < 0.15 * np.median(gaps)) >= 0.9:
                return (column.name,)
    return ()
