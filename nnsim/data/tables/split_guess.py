"""Which column says when a row was observed, or who or what was measured again and again."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from nnsim.data.split import FEWEST
from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.names import word_set, words_in
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_PEOPLE = word_set(
    "patient subject subj participant person individual respondent user customer client member "
    "student pupil employee worker speaker author writer reviewer player athlete driver donor "
    "volunteer child household family account animal mouse rat cow"
)
_THINGS = word_set(
    "device machine sensor engine vehicle turbine meter battery shop store branch outlet site "
    "station hospital clinic school farm company firm ticker product item sku session recording "
    "specimen batch"
)
_ID = word_set("id uid uuid guid")
_LABEL = _ID | word_set("no nr nbr num number code key name ref identifier hash")
# Before "id", these show a category that is written as a number.
_KINDS = word_set(
    "type category cat class kind status state level group code method mode source channel colour "
    "color size gender sex race country region language currency education occupation job genre "
    "department reason payment weather month day weekday hour season grade tier segment plan"
)
_YEARS = word_set("year yr fy")
_WITHIN_YEAR = word_set("month mo week wk quarter qtr")
_PERIODS = _YEARS | _WITHIN_YEAR | word_set("period wave day date time timestamp epoch")
_EVENTS = word_set(
    "sold sale sales order purchase transaction survey report reporting fiscal calendar visit "
    "observation observed recorded measured sample event arrival of the no nr num number id unix"
)
# A date with one of these words describes the thing in the row, and not when it was seen.
_ATTRIBUTES = word_set(
    "birth birthday birthdate dateofbirth dob born bday geburtsdatum naissance nacimiento death "
    "built build founded established manufacture manufactured model release released hire hired "
    "join joined joining since expiry expiration expires due maturity renovated last first"
)
# Beside one of these columns, a bare "year" is the year in which the thing was made.
_MADE = word_set(
    "make model brand manufacturer mileage odometer km kms mpg horsepower cylinders transmission "
    "title artist director genre winery vintage bedrooms"
)
_FEW, _MANY = 5, 20  # groups or times: enough with a telling name, and enough without one
_MOST_ROWS, _MOST_COLUMNS = 20_000, 20  # that a guess from behaviour looks at


def _words(name: str) -> list[str]:
    """`PatientID`, `patient_id` and `patientid` all give patient, id."""
    words = words_in(name)
    if words and words[-1].endswith("id") and words[-1][:-2] in _PEOPLE | _THINGS:
        return [*words[:-1], words[-1][:-2], "id"]
    return words


def values_of(settings: ColumnSettings, table: Table) -> Array | None:
    """None for a column that cannot be read as numbers or dates."""
    with suppress(NnsimError):
        return settings.values(table.column(settings.name)) if settings.is_numeric else None
    return None


def _is_whole(values: Array | None) -> bool:
    return values is not None and not (values[:: len(values) // 1000 + 1] % 1 > 0).any()


def times_of(settings: ColumnSettings, table: Table) -> Array | None:
    """Numbers that put the rows in order of time, if the column holds dates or periods."""
    words = set(_words(settings.name))
    if settings.type == "date":
        return values_of(settings, table)
    if not words & _PERIODS or settings.type == "text":
        return None
    column = table.column(settings.name)
    if column.type == "category":  # such as 2021-Q3, 2021W07 or FY2021
        codes, labels = column.categories(settings.spelling)
        found = [re.fullmatch(r"\D{0,3}(\d{4})(?:\D{1,3}(\d{1,4}))?", each) for each in labels]
        times = [int(each[1]) * 1e4 + int(each[2] or 0) for each in found if each]
        return np.array([*times, np.nan])[codes] if len(times) == len(labels) else None
    values = values_of(settings.changed(type="number"), table)
    if values is not None and words & _YEARS:
        for other in table.columns:  # Year and Month together tell the time
            own = set(_words(other.name)) - _EVENTS
            if len(own) == 1 and own <= _WITHIN_YEAR and other.type == "number":
                return values + (0 if other.problem else np.nan_to_num(other.numbers()) / 100)
    return values


def groups_of(settings: ColumnSettings, table: Table) -> Array:
    """A number from 0 for each row's group. A row with an empty cell is a group of its own."""
    if (values := values_of(settings, table)) is None:
        codes = table.column(settings.name).categories(settings.spelling)[0].astype(np.int64)
    else:
        codes = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def may_name_groups(settings: ColumnSettings, table: Table) -> bool:
    """Whether it holds labels, or whole numbers that are named or placed like an ID."""
    if settings.type == "category" or _is_named_group(settings.name):
        return True
    at_an_end = any(c.name == settings.name for c in (*table.columns[:3], *table.columns[-2:]))
    return at_an_end and settings.type == "number" and _is_whole(values_of(settings, table))


def guess_column(table: Table, columns: Sequence[ColumnSettings]) -> str | None:
    """A group wins over time."""
    free = [column for column in columns if column.role != "target"]
    likely = [c for c in free if may_name_groups(c, table) and times_of(c, table) is None]
    likely.sort(key=lambda c: (not _PEOPLE & set(_words(c.name)), not _is_named_group(c.name)))
    group = next((c for c in likely[:_MOST_COLUMNS] if _is_group(c, table, columns)), None)
    if group:
        return group.name
    # A date tells more than a year does.
    free.sort(key=lambda column: column.type != "date")
    return next((c.name for c in free if _is_observed(c, table, columns)), None)


def _is_named_group(name: str) -> bool:
    """`patient`, `Store No` and `Clothing ID` are, unlike `patient_age` and `payment_type_id`."""
    words = _words(name)
    if words[:1] == ["id"]:
        words = [*words[1:], "id"]
    stem = words[:-1] if words and words[-1] in _LABEL else words
    if stem and stem[-1] in _PEOPLE | _THINGS:
        return len(stem) == 1 or stem != words
    return bool(words) and words[-1] in _ID and not _KINDS & set(stem[-1:])


def _is_group(settings: ColumnSettings, table: Table, columns: Sequence[ColumnSettings]) -> bool:
    column, named = table.column(settings.name), _is_named_group(settings.name)
    numbered = column.type == "number"
    if numbered and not _is_whole(values_of(settings.changed(type="number"), table)):
        return False
    groups = groups_of(settings, table)
    sizes = np.bincount(groups)
    repeated = sizes[sizes > 1]
    words = set(_words(settings.name))
    if len(repeated) < (FEWEST if words & _PEOPLE else _FEW) or sizes.max() > len(table) / 2:
        return False
    if repeated.sum() < (0.2 if named else 0.8) * len(table):
        return False
    fixed = False  # whether the group settles the class
    for target in (c for c in columns if c.role == "target" and c.type == "category"):
        classes = table.column(target.name).categories(target.spelling)[0] + 1
        fixed = len(np.unique(groups * (classes.max() + 1) + classes)) == len(sizes)
        if fixed and len(sizes) < 2 * classes.max():
            return False  # it is the class by another name, so no group can be spared
    # A few plain words are categories, such as the devices phone and tablet.
    coded = numbered or all(re.search(r"\d|^.$", column.cell(row)) for row in _firsts(groups))
    if named and (len(repeated) >= _MANY or (coded and words & (_PEOPLE | _THINGS))):
        return True
    if not named and (len(repeated) < (2 * _FEW if coded else _MANY) or repeated.mean() < 3):
        return False
    if fixed and coded and not numbered:
        return True
    others = [c for c in columns if c.role != "target" and c.type == "number" and c is not settings]
    return _are_alike(groups, others, table, numbered and not named)


def _firsts(groups: Array) -> list[int]:
    """A row each of some of the groups that have several."""
    _, first, sizes = np.unique(groups[:_MOST_ROWS], return_index=True, return_counts=True)
    return list(map(int, first[sizes > 1][:_MANY]))


def _are_alike(
    groups: Array, others: Sequence[ColumnSettings], table: Table, numbered: bool
) -> bool:
    """Whether the group explains most of the variance in most of the other columns."""
    rows = np.flatnonzero(groups % (len(groups) // _MOST_ROWS + 1) == 0)
    explained = []
    for settings in others[:: len(others) // _MOST_COLUMNS + 1]:
        if (values := values_of(settings, table)) is None:
            continue
        present = rows[~np.isnan(values[rows])]
        _, group, sizes = np.unique(groups[present], return_inverse=True, return_counts=True)
        if len(sizes) in (0, 1, len(present)) or not (total := values[present].var()):
            continue
        means = np.bincount(group, values[present]) / sizes
        within = np.square(values[present] - means[group]).sum() / (len(present) - len(sizes))
        # A measurement explains others too, but there neighbouring values are alike as well:
        # for IDs, the mean squared step from one to the next is twice the variance.
        smooth = numbered and np.square(np.diff(means)).mean() < 1.2 * means.var()
        explained.append(0 if smooth else 1 - within / total)
    return len(explained) > 1 and bool(np.median(explained) > 0.6)


def _is_observed(settings: ColumnSettings, table: Table, columns: Sequence[ColumnSettings]) -> bool:
    """Whether the column says when each row was observed."""
    words = set(_words(settings.name))
    if words & _ATTRIBUTES or (times := times_of(settings, table)) is None:
        return False
    dated = times[~np.isnan(times)]
    if len(dated) < 0.8 * len(times) or len(np.unique(dated)) < _FEW:
        return False
    if settings.type == "date" or table.column(settings.name).type != "number":
        return True
    if words - _PERIODS - _EVENTS:
        return False
    if words & _YEARS:
        made = any(_MADE & set(_words(column.name)) for column in columns)
        return bool(dated.min() >= 1800 and dated.max() < 2200 and (words & _EVENTS or not made))
    steps = np.diff(dated)
    if words & {"time", "day", "date", "epoch"}:  # unless in seconds since 1970, perhaps a duration
        return bool(dated.min() > 1e8 or ("time" not in words and (steps >= 0).all()))
    # Months 1 to 12 in no order may be of any year.
    cyclic = words & {"month", "mo", "quarter", "qtr"} and dated.max() <= 12
    return _is_whole(dated) and (not cyclic or bool((steps >= 0).all()))
