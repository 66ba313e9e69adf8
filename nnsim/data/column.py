"""The one typing step: a column of cells, from any source, as numbers, dates or labels."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnsim.data import dates, units
from nnsim.data.cell_storage import Cells, Numbers, Texts
from nnsim.data.cells import (
    CURRENCY_SIGN,
    DecimalMark,
    Spelling,
    holds_no_value,
    is_missing,
    is_number,
    label_key,
    parse_number,
    spell_number,
    would_spoil,
)
from nnsim.data.tags import Tags, are_tags, likeliest_separator, split_tags
from nnsim.errors import NnsimError

ColumnType = Literal["number", "category", "text", "date", "tags"]
Lines = Sequence[int] | NDArray[np.intp]

_NAMES_A_DATE = re.compile(
    r"(?<![a-z])(date|datum|fecha|dob|birthday)(?![a-z])|(?-i:[a-z]Date\b)|_(at|on)$"
    r"|^(day|week|month|quarter|period|when|jour|día)$",
    re.IGNORECASE,
)
_NAMES_A_MOMENT = re.compile(r"(time|stamp|date|epoch|unix|_at)(_?m?s)?$|^ts$", re.IGNORECASE)
# A guess looks at this many distinct cells before it parses them all.
_GLANCE = 200
_TAG_GLANCE = 1000
_LOOSELY = Spelling()


@dataclass
class _Parsed:
    """A value for each distinct cell, and the places of those that are neither one nor missing."""

    values: NDArray[np.float64]
    strays: list[int]
    decimal: DecimalMark = "point"


def _parse_all(cells: Sequence[str], parse: Callable[[str], float | None]) -> _Parsed:
    values = [parse(cell) for cell in cells]
    strays = [i for i, value in enumerate(values) if value is None and not holds_no_value(cells[i])]
    return _Parsed(np.array(values, np.float64), strays)


def _parse_numbers(cells: Sequence[str], decimal: DecimalMark) -> _Parsed:
    return replace(_parse_all(cells, lambda cell: parse_number(cell, decimal)), decimal=decimal)


def _parse_dates(cells: Sequence[str], day_first: bool) -> _Parsed:
    many = len(cells) > _GLANCE
    values = dates.parse_alike(cells, day_first) if many else np.full(len(cells), np.nan)
    left = np.flatnonzero(np.isnan(values))
    rest = _parse_all([cells[i] for i in left.tolist()], lambda c: dates.parse_date(c, day_first))
    values[left] = rest.values
    return _Parsed(values, left[rest.strays].tolist())


def shown(cell: str) -> str:
    """A cell, quoted and short enough for a message."""
    cell = " ".join(cell.split())
    return f"'{cell}'" if len(cell) <= 60 else f"'{cell[:57]}...'"


class Column:
    """A named column. Nothing is parsed until it is asked for, and nothing twice."""

    def __init__(
        self,
        name: str,
        cells: Cells,
        lines: Lines,
        decimal: DecimalMark = "point",
        declared: ColumnType | None = None,
    ) -> None:
        self.name = name
        self._cells = cells
        self._lines = lines
        self._decimal = decimal
        self._declared = declared
        self._numbers: dict[tuple[str, ...], NDArray[np.float64]] = {}
        self._dates: dict[bool, _Parsed] = {}
        self._categories: dict[Spelling, tuple[NDArray[np.int32], tuple[str, ...]]] = {}
        self._tags: dict[tuple[str, Spelling], Tags] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def cell(self, row: int) -> str:
        """The cell as it was written."""
        return self._cells.cell(row)

    def taking(self, rows: NDArray[np.int64]) -> "Column":
        """These rows alone, with no trace of the others."""
        cells: Cells
        if isinstance(self._cells, Numbers):
            cells = Numbers(self._cells.values[rows])
        else:
            used, codes = np.unique(self._cells.codes[rows], return_inverse=True)
            cells = Texts(codes, [self._cells.distinct[code] for code in used.tolist()])
        decimal = self.decimal if self.type == "number" else self._decimal
        return Column(self.name, cells, np.asarray(self._lines)[rows], decimal, self.type)

    @cached_property
    def type(self) -> ColumnType:
        """What the file declares, or else a guess from the cells."""
        if self._declared:
            return self._declared
        if isinstance(self._cells, Numbers) and not self._may_be_dates(self._cells.values):
            return "number"
        cells = self._texts.distinct
        glance = [cell for cell in cells[:: len(cells) // _GLANCE + 1] if not holds_no_value(cell)]
        if not glance:
            return "number"
        if self._are_dates(glance):
            return "date"
        numeric = any(map(is_number, glance)) and self._mostly(self._as_numbers)
        if numeric and not self._are_codes():
            return "number"
        return "text" if self._is_free_text() else "category"

    @cached_property
    def problem(self) -> str | None:
        """Why the column cannot be read as its type without a choice by the user."""
        try:
            if self.type == "number":
                self.numbers()
            elif self.type == "date":
                self.days()
        except NnsimError as error:
            return str(error)
        return None

    def numbers(self, missing: tuple[str, ...] = ()) -> NDArray[np.float64]:
        """Read-only numbers, NaN where missing. `missing` names further cells that mean nothing."""
        if missing not in self._numbers:
            if isinstance(self._cells, Numbers):
                values = self._cells.values
            else:
                values = self._by_row(self._as_numbers, missing, "a number")
            if missing:
                values = np.where(np.isin(values, self._stand_ins(missing)), np.nan, values)
            values.setflags(write=False)
            self._numbers[missing] = values
        return self._numbers[missing]

    @cached_property
    def unit(self) -> str:
        """The commonest unit, if its cells are numbers with one. Its `type` does not tell."""
        if isinstance(self._cells, Numbers) or self.type == "date":
            return ""
        glance = [cell for cell in self._glance(_GLANCE) if not holds_no_value(cell)]
        dressed = [c for c in glance if (split := units.split_unit(c))[1] and is_number(split[0])]
        if len(dressed) < len(glance) / 2 or not dressed or not units.are_measures(dressed):
            return ""
        parsed = self._measures[0]
        # Among a few labels such as `2 years` and `10+ years`, the odd one is no slip.
        few = self.type == "category" and len(glance) <= 20
        if parsed.strays and (few or not self._mostly(parsed)):
            return ""
        return next(name for name, _ in self.units.most_common() if name)

    @cached_property
    def units(self) -> Counter[str]:
        """How many numbers have each unit, or "" for none."""
        parsed, names = self._measures
        counts = np.bincount(names.codes, self._counts * ~np.isnan(parsed.values))
        return +Counter(dict(zip(names.distinct, map(int, counts), strict=True)))

    @cached_property
    def _measures(self) -> tuple[_Parsed, Texts]:
        """The number and the unit in each distinct cell."""
        split = list(map(units.split_unit, self._texts.distinct))
        parsed = self._parsed_numbers([number for number, _ in split])
        return parsed, Texts.of(name for _, name in split)

    def amounts(self, unit: str, missing: tuple[str, ...] = ()) -> NDArray[np.float64]:
        """As `numbers`, converted to `unit`. A bare number is taken to be in that unit."""
        if isinstance(self._cells, Numbers):
            return self.numbers(missing)
        (parsed, names), absent = self._measures, self._absent(missing)
        ways = [units.conversion(name, unit) or (np.nan, 0) for name in names.distinct]
        factor, term = np.array(ways).reshape(-1, 2)[names.codes].T
        foreign = np.flatnonzero(np.isnan(factor) & ~np.isnan(parsed.values)).tolist()
        if foreign := [i for i in foreign if i not in absent]:
            raise NnsimError(
                f"{self._place(foreign)} has a unit that cannot be converted to {unit}. "
                "Write the column in one unit, or ignore it."
            )
        values = np.where(np.isin(parsed.values, self._stand_ins(missing)), np.nan, parsed.values)
        return self._by_row(replace(parsed, values=values * factor + term), missing, "a number")

    def check_currency(self) -> None:
        """Refuse $12 beside €12."""
        if clash := self._currency_clash:
            raise NnsimError(
                f"{self._place(clash)} is in another currency than the rows before it. "
                "Write the column in one currency, or ignore it."
            )

    @cached_property
    def _currency_clash(self) -> list[int]:
        cells = () if isinstance(self._cells, Numbers) else self._texts.distinct
        signs = list(dict.fromkeys(re.findall(CURRENCY_SIGN, "".join(cells))))
        return [i for i, cell in enumerate(cells) if signs[1] in cell] if signs[1:] else []

    def days(
        self, day_first: bool | None = None, missing: tuple[str, ...] = ()
    ) -> NDArray[np.float64]:
        """Days since 1970-01-01, NaN where missing."""
        if per_day := self._unix_ticks:
            return self.numbers(missing) / per_day
        if day_first is None:
            day_first = self.day_first
        if day_first is None and self._order_matters:
            one, other = self._as_dates(True).values, self._as_dates(False).values
            if len(differing := np.flatnonzero(np.abs(one - other) > 0)):
                raise NnsimError(
                    f"{self._place(differing.tolist())} may have the day or the month first. "
                    "Choose which, or write dates as year-month-day."
                )
        return self._by_row(self._as_dates(bool(day_first)), missing, "a date")

    @cached_property
    def _unix_ticks(self) -> int:
        """How many make a day, if its numbers could be seconds or milliseconds since 1970."""
        if self.type != "number" or self.problem:
            return 0
        fitting = (n for n in (1, 1000) if _within(self.numbers() / n, dates.UNIX_SECONDS))
        return 86_400 * next(fitting, 0)

    @property
    def holds_unix_time(self) -> bool:
        return _NAMES_A_MOMENT.search(self.name) is not None and self._unix_ticks > 0

    @property
    def decimal(self) -> DecimalMark:
        """The decimal mark that its numbers are read with."""
        return self._decimal if isinstance(self._cells, Numbers) else self._as_numbers.decimal

    @cached_property
    def day_first(self) -> bool | None:
        """Whether the day comes before the month, if the cells settle it."""
        if isinstance(self._cells, Numbers) or not self._order_matters:
            return None
        lead = len(self._as_dates(False).strays) - len(self._as_dates(True).strays)
        return lead > 0 if lead else None

    def categories(
        self, spelling: Spelling | tuple[str, ...] = _LOOSELY
    ) -> tuple[NDArray[np.int32], tuple[str, ...]]:
        """Each row's place among the labels (-1 if missing), and the labels, commonest spelling.

        A tuple names further cells that mean nothing.
        """
        spelling = spelling if isinstance(spelling, Spelling) else Spelling(spelling)
        if spelling.keep_na and isinstance(self._cells, Numbers):  # NA and empty are both NaN
            written = Texts.of(map(self.cell, range(len(self))))
            return Column(self.name, written, self._lines).categories(spelling)
        if spelling not in self._categories:
            self._categories[spelling] = self._labelled(spelling)
        codes, labels = self._categories[spelling]
        return codes[self._texts.codes], labels

    def _labelled(self, spelling: Spelling) -> tuple[NDArray[np.int32], tuple[str, ...]]:
        """The same for each distinct cell."""
        cells, counts = self._texts.distinct, self._counts.tolist()
        absent = self._absent(spelling.missing)
        places: dict[str, int] = {}
        spellings: list[dict[str, int]] = []
        codes = [-1] * len(cells)
        for i, cell in enumerate(cells):
            if i in absent or (
                holds_no_value(cell)
                and (spelling.is_blank(cell) or (not is_missing(cell) and self._has_values))
            ):
                continue
            codes[i] = places.setdefault(spelling.key(cell), len(places))
            if codes[i] == len(spellings):
                spellings.append({})
            uses, written = spellings[codes[i]], cell.strip()
            uses[written] = uses.get(written, 0) + counts[i]
        labels = tuple(max(uses, key=uses.__getitem__) for uses in spellings)
        return np.array(codes, np.int32), labels

    @property
    def _has_values(self) -> bool:
        return self.type in ("number", "date")

    @cached_property
    def separator(self) -> str:
        """The mark that most likely stands between tags."""
        return likeliest_separator(self._glance(_TAG_GLANCE))

    @cached_property
    def holds_tags(self) -> bool:
        """Whether its cells are lists of tags. Its `type` is then category or text."""
        if self._has_values or self.unit:
            return False
        return are_tags(self._glance(_TAG_GLANCE), self.separator)

    def tags(self, separator: str, spelling: Spelling = _LOOSELY) -> Tags:
        """Each row's tags. Spellings of one tag count as one, as for categories."""
        if (separator, spelling) not in self._tags:
            self._tags[separator, spelling] = self._tagged(separator, spelling)
        return self._tags[separator, spelling]

    def _tagged(self, separator: str, spelling: Spelling) -> Tags:
        from scipy.sparse import csr_array

        cells, absent = self._texts.distinct, self._absent(spelling.missing)
        blank = [i in absent or spelling.is_blank(cell) for i, cell in enumerate(cells)]
        lists = [[] if b else split_tags(c, separator) for c, b in zip(cells, blank, strict=True)]
        items = Texts.of(tag for tags in lists for tag in tags)
        codes, labels = Column("", items, range(len(items.codes)), declared="category").categories(
            spelling
        )
        owners, known = np.repeat(np.arange(len(cells)), list(map(len, lists))), codes >= 0
        entries = np.ones(known.sum(), bool), (owners[known], codes[known])
        has = csr_array(entries, (len(cells), len(labels)))[self._texts.codes]
        missing = np.array(blank, bool)[self._texts.codes]
        return Tags(labels, has.indptr.astype(np.int64), has.indices.astype(np.int32), missing)

    def repeats(self, times: float) -> bool:
        """Whether its cells come so many times each, on average, the commonest aside."""
        return bool(len(self) - self._counts.max() >= times * max(len(self._counts) - 1, 1))

    def _glance(self, most: int) -> Sequence[str]:
        """Distinct cells from all over the column."""
        cells = self._texts.distinct
        return cells[:: len(cells) // most + 1]

    def strays(self) -> tuple[str, ...]:
        """The distinct cells of a number or date column that are something else."""
        if self.unit:
            return tuple(self._texts.distinct[i].strip() for i in self._measures[0].strays)
        if self.problem is None:
            return ()
        parsed = self._as_dates(bool(self.day_first)) if self.type == "date" else self._as_numbers
        return tuple(dict.fromkeys(self._texts.distinct[i].strip() for i in parsed.strays))

    def stand_in(self) -> str | None:
        """A repeated value far outside the others, such as -999, which may mean "missing"."""
        if self.type != "number" or self.unit:
            return None
        values = self.numbers(self.strays())
        known = values[~np.isnan(values)]
        for extreme in (known.min(), known.max()) if len(known) else ():
            others = known[known != extreme]
            # Zero is a real value too often, and so is the largest of a few codes.
            if extreme == 0 or len(known) - len(others) < 2 or len(np.unique(others[:5000])) < 3:
                continue
            low, high = others.min(), others.max()
            gap = max(low - extreme, extreme - high)
            nines = re.fullmatch(r"-?9[9.]+|-9", spell_number(extreme)) is not None
            lone_negative = extreme < 0 <= low and (nines or extreme == -1) and high > 1
            if lone_negative or gap > (high - low) * (0.5 if nines else 3):
                return self.cell(int(np.argmax(values == extreme))).strip()
        return None

    def content(self) -> bytes:
        """Bytes that are equal for the same cells, however they were saved."""
        if self.problem is None and self.type in ("number", "date"):
            values = self.numbers() if self.type == "number" else self.days()
            # Adding zero turns -0.0 into 0.0. NaN has many bit patterns; infinity has one.
            return np.fmin(values + 0.0, np.inf).tobytes()
        cells = ("" if is_missing(cell) else cell.strip() for cell in self._texts.distinct)
        sums = [zlib.crc32(cell.encode(errors="replace")) for cell in cells]
        return np.array(sums, np.uint32)[self._texts.codes].tobytes()

    @cached_property
    def _texts(self) -> Texts:
        return self._cells.as_texts()

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        return np.bincount(self._texts.codes, minlength=len(self._texts.distinct))

    @cached_property
    def _as_numbers(self) -> _Parsed:
        return self._parsed_numbers(self._texts.distinct)

    def _parsed_numbers(self, cells: Sequence[str]) -> _Parsed:
        parsed = _parse_numbers(cells, self._decimal)
        if any(is_number(cells[i]) for i in parsed.strays):
            # A column pasted in from elsewhere has the other decimal mark throughout.
            mark: DecimalMark = "comma" if self._decimal == "point" else "point"
            other = _parse_numbers(cells, mark)
            if set(other.strays) < set(parsed.strays):
                return other
        return parsed

    @cached_property
    def _order_matters(self) -> bool:
        return dates.depend_on_order(self._texts.distinct)

    def _as_dates(self, day_first: bool) -> _Parsed:
        day_first = day_first and self._order_matters
        if day_first not in self._dates:
            parsed = _parse_dates(self._texts.distinct, day_first)
            if parsed.strays and self._are_serials():
                parsed = _Parsed(self._as_numbers.values - dates.SERIAL_OF_EPOCH, [])
            self._dates[day_first] = parsed
        return self._dates[day_first]

    def _may_be_dates(self, values: NDArray[np.float64]) -> bool:
        return _within(values, dates.COMPACT) or self._count_days(values)

    def _count_days(self, values: NDArray[np.float64]) -> bool:
        """Whether its name or its steps show numbers to be a spreadsheet's dates."""
        if not _within(values, dates.SERIALS):
            return False
        return _NAMES_A_DATE.search(self.name) is not None or dates.follow_a_calendar(values)

    def _are_serials(self) -> bool:
        return not self._as_numbers.strays and _within(self._as_numbers.values, dates.SERIALS)

    def _are_dates(self, glance: list[str]) -> bool:
        serial = all(dates.SERIALS[0] <= (parse_number(c, self._decimal) or 0) for c in glance)
        if serial and self._are_serials() and self._count_days(self._as_numbers.values):
            return True
        if not any(map(dates.is_date, glance)):
            return False
        parsed = self._as_dates(bool(self.day_first))
        # Among large numbers, some look like 19580329 by chance.
        chance = any(is_number(self._texts.distinct[i]) for i in parsed.strays)
        return self._mostly(parsed) and not (chance and not self._as_numbers.strays)

    def _are_codes(self) -> bool:
        """Whether the cells are bare digits that a float would spoil: 00123, or a card number."""
        cells = self._texts.distinct
        return all(cell.strip().isdigit() or holds_no_value(cell) for cell in cells) and any(
            map(would_spoil, cells)
        )

    def _mostly(self, parsed: _Parsed) -> bool:
        """Whether the strays are slips among values, as opposed to labels like `2, 4, more`."""
        known = ~np.isnan(parsed.values)
        good, bad = self._counts[known].sum(), self._counts[parsed.strays].sum()
        few = bad <= good / 4 or (bad <= 2 and bad <= good)
        # Such as `below limit` among measurements, however often.
        notes = len(parsed.strays) <= 5 and known.sum() > 10
        return bool(few or notes)

    def _is_free_text(self) -> bool:
        cells = self._texts.distinct
        present = [i for i, cell in enumerate(cells) if not is_missing(cell)]
        rows = self._counts[present].sum()
        glance = present[:: len(present) // _GLANCE + 1]
        words = sum(len(cells[i].split()) for i in glance) / len(glance)
        # Spellings of one label count once, which matters only where there are few.
        kinds = (
            len({label_key(cells[i]) for i in present}) if len(present) < _GLANCE else len(present)
        )
        if kinds > rows / 2:
            return bool(kinds > 20 or words >= 3 or kinds == rows >= 8)
        return kinds > 50 and words >= 4

    def _stand_ins(self, missing: tuple[str, ...]) -> list[float]:
        values = [parse_number(cell, self._decimal) for cell in missing]
        others = [parse_number(cell) for cell in missing]
        return [a if a is not None else b or math.nan for a, b in zip(values, others, strict=True)]

    def _absent(self, missing: tuple[str, ...]) -> set[int]:
        """The places of the distinct cells that the user declared missing."""
        if not missing:
            return set()
        keys = set(map(label_key, missing))
        return {i for i, cell in enumerate(self._texts.distinct) if label_key(cell) in keys}

    def _by_row(self, parsed: _Parsed, missing: tuple[str, ...], kind: str) -> NDArray[np.float64]:
        absent = self._absent(missing)
        if strays := [i for i in parsed.strays if i not in absent]:
            raise NnsimError(
                f"{self._place(strays)} is not {kind}. "
                "Correct it, mark it as missing, or ignore the column."
            )
        values = parsed.values
        if absent:
            values = values.copy()
            values[list(absent)] = np.nan
        return values[self._texts.codes]

    def _place(self, distinct: list[int]) -> str:
        """Names the first row that holds one of these distinct cells."""
        row = int(np.argmax(np.isin(self._texts.codes, distinct)))
        return f"Column {shown(self.name)}, line {self._lines[row]}: {shown(self.cell(row))}"


def _within(values: NDArray[np.float64], bounds: tuple[float, float]) -> bool:
    low, high = bounds
    if not len(values) or values[0] < low or values[0] > high:
        return False
    return bool(low <= np.fmin.reduce(values) and np.fmax.reduce(values) <= high)
