"""A column of cells, from any source, as numbers, dates or labels."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns import dates, units
from nnsim.data.columns.cell_parser import GLANCE, CellParser, Parsed, within
from nnsim.data.columns.cell_storage import Cells, Numbers, Texts
from nnsim.data.columns.cells import (
    CURRENCY_SIGN,
    DecimalMark,
    Spelling,
    holds_no_value,
    is_missing,
    is_number,
    spell_number,
)
from nnsim.data.columns.column_type import ColumnType, are_months, guess_type
from nnsim.data.columns.tags import Tags, are_tags, likeliest_separator, split_tags
from nnsim.data.columns.two_digit_years import guess_first_year
from nnsim.errors import NnsimError

Lines = Sequence[int] | NDArray[np.intp]

_NAMES_A_MOMENT = re.compile(r"(time|stamp|date|epoch|unix|_at)(_?m?s)?$|^ts$", re.IGNORECASE)
_TAG_GLANCE = 1000
_LOOSELY = Spelling()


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
        self._parser = CellParser(cells, decimal)
        self._declared = declared
        self._numbers: dict[tuple[str, ...], NDArray[np.float64]] = {}
        self._categories: dict[Spelling, tuple[NDArray[np.int32], tuple[str, ...]]] = {}
        self._tags: dict[tuple[str, Spelling], Tags] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def cell(self, row: int) -> str:
        """The cell as it was written."""
        return self._cells.cell(row)

    @property
    def distinct_texts(self) -> Sequence[str]:
        """Its different cells as they were written, unless it is stored as numbers."""
        return () if isinstance(self._cells, Numbers) else self._cells.distinct

    def taking(self, rows: NDArray[np.int64]) -> "Column":
        """These rows alone, with no trace of the others."""
        cells: Cells
        if isinstance(self._cells, Numbers):
            cells = Numbers(self._cells.values[rows])
        else:
            used, codes = np.unique(self._cells.codes[rows], return_inverse=True)
            cells = Texts(codes, [self._cells.distinct[code] for code in used.tolist()])
        decimal = self.decimal if self.type == "number" else self._parser.decimal
        return Column(self.name, cells, np.asarray(self._lines)[rows], decimal, self.type)

    @cached_property
    def type(self) -> ColumnType:
        """What the file declares, or else a guess from the cells."""
        return self._declared or guess_type(self.name, self._parser)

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
                values = self._by_row(self._parser.as_numbers, missing, "a number")
            if missing:
                values = np.where(np.isin(values, self._parser.stand_ins(missing)), np.nan, values)
            values.setflags(write=False)
            self._numbers[missing] = values
        return self._numbers[missing]

    @cached_property
    def unit(self) -> str:
        """The commonest unit, if its cells are numbers with one. Its `type` does not tell."""
        if isinstance(self._cells, Numbers) or self.type == "date":
            return ""
        glance = [cell for cell in self._parser.glance(GLANCE) if not holds_no_value(cell)]
        dressed = [c for c in glance if (split := units.split_unit(c))[1] and is_number(split[0])]
        if len(dressed) < len(glance) / 2 or not dressed or not units.are_measures(dressed):
            return ""
        parsed = self._parser.measures[0]
        # Among a few labels such as `2 years` and `10+ years`, the odd one is no slip.
        few = self.type == "category" and len(glance) <= 20
        if parsed.strays and (few or not self._parser.mostly(parsed)):
            return ""
        return units.commonest(self.units)

    @cached_property
    def units(self) -> Counter[str]:
        """How many numbers have each unit, or "" for none."""
        parsed, names = self._parser.measures
        counts = np.bincount(names.codes, self._parser.counts * ~np.isnan(parsed.values))
        return +Counter(dict(zip(names.distinct, map(int, counts), strict=True)))

    def amounts(self, unit: str, missing: tuple[str, ...] = ()) -> NDArray[np.float64]:
        """As `numbers`, converted to `unit`. A bare number is taken to be in that unit."""
        if isinstance(self._cells, Numbers):
            return self.numbers(missing)
        (parsed, names), absent = self._parser.measures, self._parser.absent(missing)
        ways = [units.conversion(name, unit) or (np.nan, 0) for name in names.distinct]
        factor, term = np.array(ways).reshape(-1, 2)[names.codes].T
        foreign = np.flatnonzero(np.isnan(factor) & ~np.isnan(parsed.values)).tolist()
        if foreign := [i for i in foreign if i not in absent]:
            raise NnsimError(
                f"{self._place(foreign)} has a unit that cannot be converted to {unit}. "
                "Write the column in one unit, or ignore it."
            )
        values = np.where(
            np.isin(parsed.values, self._parser.stand_ins(missing)), np.nan, parsed.values
        )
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
        cells = self.distinct_texts
        signs = list(dict.fromkeys(re.findall(CURRENCY_SIGN, "".join(cells))))
        return [i for i, cell in enumerate(cells) if signs[1] in cell] if signs[1:] else []

    def days(
        self,
        day_first: bool | None = None,
        missing: tuple[str, ...] = (),
        first_year: int = dates.FIRST_YEAR,
        local: bool = False,
    ) -> NDArray[np.float64]:
        """Days since 1970-01-01, NaN where missing. `DateStyle` explains the choices."""
        if per_day := self._unix_ticks:
            return self.numbers(missing) / per_day
        monthly = self._has_numbers and within(self.numbers(missing), dates.MONTHS)
        if monthly and (starts := dates.parse_months(self.numbers(missing))) is not None:
            return starts
        if day_first is None:
            day_first = self.day_first
        if day_first is None and self._parser.order_matters:
            one, other = self._parser.as_dates(True).values, self._parser.as_dates(False).values
            if len(differing := np.flatnonzero(np.abs(one - other) > 0)):
                raise NnsimError(
                    f"{self._place(differing.tolist())} may have the day or the month first. "
                    "Choose which, or write dates as year-month-day."
                )
        parsed = self._parser.as_dates(bool(day_first), first_year, local)
        return self._by_row(parsed, missing, "a date")

    @cached_property
    def first_year(self) -> int:
        """A guess at the first of the hundred years that its two-digit years are in."""
        if not self.has_short_years:
            return dates.FIRST_YEAR
        usual, earlier = (
            self._parser.as_dates(bool(self.day_first), first).values
            for first in (dates.FIRST_YEAR, dates.FIRST_YEAR - 100)
        )
        return guess_first_year(self.name, usual[usual != earlier])

    @cached_property
    def has_short_years(self) -> bool:
        """Whether it holds dates with years of two digits."""
        if self.type != "date" or isinstance(self._cells, Numbers):
            return False
        one, other = (dates.DateStyle(bool(self.day_first), first) for first in (1600, 1700))
        parse = dates.parse_rewritten
        return any(parse(cell, one) != parse(cell, other) for cell in self._parser.glance(GLANCE))

    @property
    def has_rewritten_dates(self) -> bool:
        """Whether it holds dates that 0.1.0 took for labels, as its projects still do."""
        return self.type == "date" and self._parser.as_dates(bool(self.day_first)).rewritten

    @property
    def _has_numbers(self) -> bool:
        return self.type == "number" and not self.problem

    @cached_property
    def _unix_ticks(self) -> int:
        """How many make a day, if its numbers could be seconds or milliseconds since 1970."""
        if not self._has_numbers:
            return 0
        fitting = (n for n in (1, 1000) if within(self.numbers() / n, dates.UNIX_SECONDS))
        return 86_400 * next(fitting, 0)

    @property
    def holds_unix_time(self) -> bool:
        return _NAMES_A_MOMENT.search(self.name) is not None and self._unix_ticks > 0

    @property
    def holds_months(self) -> bool:
        """Whether its numbers are a year and a month, such as 202401. `days` reads them."""
        return self._has_numbers and are_months(self.name, self.numbers())

    @property
    def decimal(self) -> DecimalMark:
        """The decimal mark that its numbers are read with."""
        return (
            self._parser.decimal
            if isinstance(self._cells, Numbers)
            else self._parser.as_numbers.decimal
        )

    @property
    def day_first(self) -> bool | None:
        """Whether the day comes before the month, if the cells settle it."""
        return self._parser.day_first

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
        return codes[self._parser.texts.codes], labels

    def _labelled(self, spelling: Spelling) -> tuple[NDArray[np.int32], tuple[str, ...]]:
        """The same for each distinct cell."""
        cells, counts = self._parser.texts.distinct, self._parser.counts.tolist()
        absent = self._parser.absent(spelling.missing)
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
        return likeliest_separator(self._parser.glance(_TAG_GLANCE))

    @cached_property
    def holds_tags(self) -> bool:
        """Whether its cells are lists of tags. Its `type` is then category or text."""
        if self._has_values or self.unit:
            return False
        return are_tags(self._parser.glance(_TAG_GLANCE), self.separator)

    def tags(self, separator: str, spelling: Spelling = _LOOSELY) -> Tags:
        """Each row's tags. Spellings of one tag count as one, as for categories."""
        if (separator, spelling) not in self._tags:
            self._tags[separator, spelling] = self._tagged(separator, spelling)
        return self._tags[separator, spelling]

    def _tagged(self, separator: str, spelling: Spelling) -> Tags:
        from scipy.sparse import csr_array

        cells, absent = self._parser.texts.distinct, self._parser.absent(spelling.missing)
        blank = [i in absent or spelling.is_blank(cell) for i, cell in enumerate(cells)]
        lists = [[] if b else split_tags(c, separator) for c, b in zip(cells, blank, strict=True)]
        items = Texts.of(tag for tags in lists for tag in tags)
        codes, labels = Column("", items, range(len(items.codes)), declared="category").categories(
            spelling
        )
        owners, known = np.repeat(np.arange(len(cells)), list(map(len, lists))), codes >= 0
        entries = np.ones(known.sum(), bool), (owners[known], codes[known])
        has = csr_array(entries, (len(cells), len(labels)))[self._parser.texts.codes]
        missing = np.array(blank, bool)[self._parser.texts.codes]
        return Tags(labels, has.indptr.astype(np.int64), has.indices.astype(np.int32), missing)

    def repeats(self, times: float) -> bool:
        """Whether its cells come so many times each, on average, the commonest aside."""
        return bool(
            len(self) - self._parser.counts.max() >= times * max(len(self._parser.counts) - 1, 1)
        )

    def strays(self) -> tuple[str, ...]:
        """The distinct cells of a number or date column that are something else."""
        if self.unit:
            return tuple(
                self._parser.texts.distinct[i].strip() for i in self._parser.measures[0].strays
            )
        if self.problem is None:
            return ()
        parsed = (
            self._parser.as_dates(bool(self.day_first))
            if self.type == "date"
            else self._parser.as_numbers
        )
        return tuple(dict.fromkeys(self._parser.texts.distinct[i].strip() for i in parsed.strays))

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
        if self.problem is None and self._has_values and not self.has_rewritten_dates:
            values = self.numbers() if self.type == "number" else self.days()
            # Adding zero turns -0.0 into 0.0. NaN has many bit patterns; infinity has one.
            return np.fmin(values + 0.0, np.inf).tobytes()
        cells = ("" if is_missing(cell) else cell.strip() for cell in self._parser.texts.distinct)
        sums = [zlib.crc32(cell.encode(errors="replace")) for cell in cells]
        return np.array(sums, np.uint32)[self._parser.texts.codes].tobytes()

    def _by_row(self, parsed: Parsed, missing: tuple[str, ...], kind: str) -> NDArray[np.float64]:
        absent = self._parser.absent(missing)
        if strays := [i for i in parsed.strays if i not in absent]:
            raise NnsimError(
                f"{self._place(strays)} is not {kind}. "
                "Correct it, mark it as missing, or ignore the column."
            )
        values = parsed.values
        if absent:
            values = values.copy()
            values[list(absent)] = np.nan
        return values[self._parser.texts.codes]

    def _place(self, distinct: list[int]) -> str:
        """Names the first row that holds one of these distinct cells."""
        row = int(np.argmax(np.isin(self._parser.texts.codes, distinct)))
        return f"Column {shown(self.name)}, line {self._lines[row]}: {shown(self.cell(row))}"
