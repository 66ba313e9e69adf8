"""Which column says when a row was observed, or who or what was measured again and again."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from nnsim.data.split import FEWEST
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.guesses import codes
from nnsim.data.tables.guesses.names import names_a_birth, plain, who_or_what, word_set
from nnsim.data.tables.guesses.person_ids import ID_SHAPE, NAME_PART, holds_people, most_match
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_ID = word_set("id uid uuid guid")
# Before "id", these show a category that is written as a number.
_KINDS = word_set(
    "type category cat class kind status state level group code method mode source channel colour "
    "color size gender sex race country region language currency education occupation job genre "
    "department reason payment weather month day weekday hour season grade tier segment plan"
)
_YEARS = word_set("year yr fy yyyy jahr jaar annee ano anno rok ar год")
_MONTHS = word_set("month mo monat maand mois mes mese quarter qtr quartal trimestre")
_WITHIN_YEAR = word_set("week wk woche kw semaine semana") | _MONTHS
_PERIODS = (
    _YEARS
    | _WITHIN_YEAR
    | word_set("period periode periodo wave welle day date time timestamp epoch datum fecha")
)
_EVENTS = word_set(
    "sold sale sales order purchase transaction survey report reporting fiscal calendar visit "
    "observation observed recorded measured sample event arrival trade created of the no nr num "
    "number id unix"
)
# A date with one of these words describes the thing in the row, and not when it was seen.
_ATTRIBUTES = word_set(
    "death built build founded established manufacture manufactured model renovated baujahr "
    "bouwjaar modelljahr vintage"
)
# So does one with these, unless the file is in its order.
_MILESTONES = word_set(
    "release released hire hired join joined joining since expiry expiration expires due maturity "
    "last first erstzulassung"
)
# Beside one of these columns, a bare "year" is the year in which the thing was made.
_MADE = word_set(
    "make model brand manufacturer mileage odometer km kms mpg horsepower cylinders transmission "
    "title artist director genre winery vintage bedrooms marke modell kilometer"
)
_FEW, _MANY = 5, 20  # groups or times: enough with a telling name, and enough without one
_MOST_COLUMNS = 20  # that a guess from behaviour looks at
_YEAR, _PART = r"(?P<year>(?:19|20)\d\d)", r"(?P<part>\d\d?)"
# Under any name: 2021-Q3, 2021W07, Q1 2000 and 1Q2000. Under that of a period, FY2021 too.
_PERIOD_FORMS = (
    rf"{_YEAR}\W?(?:[QHM]|K?W){_PART}",
    rf"(?:[QHT]|K?W){_PART}\W+{_YEAR}",
    rf"{_PART}[QH]\W?{_YEAR}",
)
_LOOSE_FORMS = r"\D{0,3}(?P<year>\d{4})(?:\D{1,3}(?P<part>\d{1,4}))?", rf"\D*{_PART}\D+{_YEAR}"


def _words(name: str) -> set[str]:
    return set(plain(name).split())


def values_of(settings: ColumnSettings, table: Table) -> Array | None:
    """None for a column that cannot be read as numbers or dates."""
    with suppress(NnsimError):
        return settings.values(table.column(settings.name)) if settings.is_numeric else None
    return None


def _is_whole(values: Array | None) -> bool:
    return values is not None and not (values[:: len(values) // 1000 + 1] % 1 > 0).any()


def _in_order(times: Array) -> bool:
    """Whether the file runs forwards or backwards in time, but for a stray row in a hundred."""
    steps = np.diff(times[~np.isnan(times)])
    up, down = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(up, down) < max(up, down) / 100)


def times_of(settings: ColumnSettings, table: Table) -> Array | None:
    """Numbers that put the rows in order of time, if the column holds dates or periods.

    In a file that is in that order, a row with an empty cell has the time of the row above it.
    """
    times = _written_times(settings, table)
    if times is None or not (empty := np.isnan(times)).any() or not _in_order(times):
        return times
    return times[np.maximum.accumulate(np.where(empty, empty.argmin(), np.arange(len(times))))]


def _written_times(settings: ColumnSettings, table: Table) -> Array | None:
    words, column = _words(settings.name), table.column(settings.name)
    if settings.type == "date":
        return values_of(settings.changed(calendar=False), table)  # in UTC, not local time
    if settings.type in ("text", "tags"):
        return None
    if column.type == "category":
        places, labels = column.categories(settings.spelling)
        for form in _PERIOD_FORMS + _LOOSE_FORMS * bool(words & (_PERIODS | {"season", "saison"})):
            if labels and all(re.fullmatch(form, label) for label in labels):
                found = filter(None, (re.fullmatch(form, label) for label in labels))
                times = [int(each["year"]) * 1e4 + int(each["part"] or 0) for each in found]
                return np.array([*times, np.nan])[places]
        return None
    values = values_of(settings.changed(type="number"), table)
    if values is None or not (words & _PERIODS or _look_like_periods(settings.name, values)):
        return None
    if words & _YEARS:
        for other in table.columns:  # Year and Month together tell the time
            own = _words(other.name) - _EVENTS
            if len(own) == 1 and own <= _WITHIN_YEAR and other.type == "number":
                return values + (0 if other.problem else np.nan_to_num(other.numbers()) / 100)
    return values


def _look_like_periods(name: str, values: Array) -> bool:
    """Under any name: months such as 202107 of several years, or years in the file's order."""
    if (values[:100] < 1800).any() or not _is_whole(values) or _is_named_group(name):
        return False
    distinct = np.unique(values[~np.isnan(values)])
    if not codes.are_periods(distinct) or np.median(np.diff(distinct, prepend=0)) > 3:
        return False
    if distinct[0] > 1e5:
        return bool(np.ptp(distinct) > 12 or _in_order(values))
    return _in_order(values) and not codes.names_an_amount(name)


def groups_of(settings: ColumnSettings, table: Table) -> Array:
    """A number from 0 for each row's group. A row with an empty cell is a group of its own."""
    if (values := values_of(settings, table)) is None:
        keys = table.column(settings.name).categories(settings.spelling)[0].astype(np.int64)
    else:
        keys = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])
    return np.where(keys < 0, keys.max() + np.cumsum(keys < 0), keys)


def may_name_groups(settings: ColumnSettings, table: Table) -> bool:
    """Whether it holds labels, or whole numbers that are named or placed like an ID."""
    column = table.column(settings.name)
    if settings.unit or settings.type in ("date", "tags"):
        return False
    if settings.type == "category" or _is_named_group(settings.name):
        return True
    if settings.type == "text":
        return settings.role == "ignored" and column.repeats(1.5)
    if not _is_whole(values_of(settings, table)):
        return False
    narrow = len(table.columns) <= _MOST_COLUMNS
    return column in (*table.columns[:3], *table.columns[-2:]) or (narrow and _is_id(column, table))


def _is_id(column: Column, table: Table) -> bool:
    """Whether its values are shaped like IDs."""
    if column.type != "number":
        return most_match(f"{ID_SHAPE}|.", column.categories()[1])
    long = not (column.numbers()[:1000] < 10_000).any() and not codes.names_an_amount(column.name)
    return long or codes.are_numbered(column, table)


def guess_column(table: Table, columns: Sequence[ColumnSettings]) -> str | None:
    """People win over other groups, and a group over time."""
    free = [column for column in columns if column.role != "target"]
    likely = [c for c in free if may_name_groups(c, table) and times_of(c, table) is None]
    likely.sort(key=lambda column: not _is_named_group(column.name))
    del likely[_MOST_COLUMNS:]
    # Those who share a surname are not one person.
    people = [c for c in likely if holds_people(table.column(c.name), table)]
    people = [c for c in people if not NAME_PART.search(plain(c.name))]
    for settings in people + [c for c in likely if c not in people]:
        if _is_group(settings, table, columns, settings in people):
            return settings.name
    # A date tells more than a year does, and most if the file is in its order.
    observed = [
        (c.type != "date", not _in_order(times), place)
        for place, c in enumerate(free)
        if (times := _written_times(c, table)) is not None and _is_observed(c, table, times)
    ]
    return free[min(observed)[2]].name if observed else None


def _is_named_group(name: str) -> bool:
    """`patient`, `Store No` and `Clothing ID` are, unlike `patient_age` and `payment_type_id`."""
    words = plain(name).split()
    if words[:1] == ["id"]:
        words = [*words[1:], "id"]
    labelled = bool(_ID & set(words[-1:])) and not _KINDS & set(words[-2:-1])
    return labelled or who_or_what(name) is not None


def _is_group(
    settings: ColumnSettings, table: Table, columns: Sequence[ColumnSettings], people: bool
) -> bool:
    column, noun = table.column(settings.name), who_or_what(settings.name)
    numbered = column.type == "number"
    if numbered and not _is_whole(values_of(settings.changed(type="number"), table)):
        return False
    # A few plain words are categories, such as the devices phone and tablet.
    coded = numbered or _is_id(column, table)
    named = _is_named_group(settings.name) and not codes.are_counts_or_sizes(column, table)
    named = people or (named and (coded or not (noun and noun.person)))
    groups = groups_of(settings, table)
    sizes = np.bincount(groups)
    repeated = sizes[sizes > 1]
    if len(repeated) < (FEWEST if people else _FEW) or sizes.max() > len(table) / 2:
        return False
    if repeated.sum() < (0.2 if named else 0.8) * len(table):
        return False
    targets = [c for c in columns if c.role == "target" and c.type != "tags"]
    for target in (c for c in targets if c.type == "category"):
        classes = table.column(target.name).categories(target.spelling)[0] + 1
        pairs = len(np.unique(groups * (classes.max() + 1) + classes))
        if pairs == len(sizes) < 2 * classes.max():
            return False  # it is the class by another name, so no group can be spared
    if people or (named and (len(repeated) >= _MANY or (coded and noun))):
        return True
    if not (named or noun) and len(repeated) < (2 * _FEW if coded else _MANY):
        return False

    rows = codes.repeated_rows(groups)
    keys = codes.keys_in_order(column)[rows]
    measured = not named and (numbered or len(sizes) < _MANY)  # or bands such as "20 to 29"

    def explained(among: Sequence[ColumnSettings]) -> Array:
        """A measurement explains others too, but there neighbouring values are alike as well."""
        found = codes.dependences(keys, rows, [table.column(each.name) for each in among])
        return np.array([0 if measured and d.roughness < 0.6 else d.explained for d in found])

    others = [c for c in columns if c.role != "target" and c is not settings]
    measures = explained([c for c in others if c.type == "number"])
    if len(measures) > 1 and np.median(measures) > 0.6 and repeated.mean() >= (2 if coded else 3):
        return True
    rest = explained([c for c in others if c.type != "number"] + targets)
    constant = (measures > 0.85).sum() + (rest > 0.85).sum()
    if coded and not numbered:
        return bool(constant > 1 or (explained(targets) > 0.85).any())
    small = len(repeated) >= _MANY and repeated.mean() <= max(len(repeated), 30)
    return bool(constant > 1 and small and (not numbered or _is_id(column, table)))


def _is_observed(settings: ColumnSettings, table: Table, times: Array) -> bool:
    """Whether the column says when each row was observed."""
    words, dated, in_order = _words(settings.name), times[~np.isnan(times)], _in_order(times)
    if (
        names_a_birth(settings.name)
        or words & _ATTRIBUTES
        or (words & _MILESTONES and not in_order)
    ):
        return False
    if len(dated) < (0.3 if in_order else 0.6) * len(times) or len(np.unique(dated)) < _FEW:
        return False
    if settings.type == "date":
        return in_order or bool(words & _EVENTS) or words <= _PERIODS or not _are_births(dated)
    if table.column(settings.name).type != "number":
        return True
    if not words & _YEARS and _look_like_periods(settings.name, times):
        return True
    if words - _PERIODS - _EVENTS:
        return False
    if words & _YEARS:
        made = any(_MADE & _words(column.name) for column in table.columns)
        return bool(dated.min() >= 1800 and dated.max() < 2200 and (words & _EVENTS or not made))
    if words & {"time", "day", "date", "epoch"}:  # unless in seconds since 1970, perhaps a duration
        return bool(dated.min() > 1e8 or ("time" not in words and in_order))
    # Months 1 to 12 in no order may be of any year, and weeks 24 to 41 are a duration.
    cyclic = words & _MONTHS and dated.max() <= 12
    counted = dated.min() <= 1 or len(np.unique(dated)) > 52
    return _is_whole(dated) and bool(in_order or (counted and not cyclic))


def _are_births(days: Array) -> bool:
    """Whole days that are spread over a generation, end long ago and fall on weekends too."""
    weekends = np.isin(days % 7, (2, 3)).mean()  # day 0 was a Thursday
    first, last = 1970 + np.percentile(days, (1, 99)) / 365.25
    return bool(_is_whole(days) and weekends > 0.15 and last - first > 25 and last < 2012)
