"""Finds the header and the rows of data among titles, units, totals and footnotes."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median_high

from nnsim.data.columns.cells import (
    holds_no_value,
    is_number,
    label_key,
    parse_number,
    settle_decimal,
)
from nnsim.data.columns.column import shown
from nnsim.data.columns.dates import is_date
from nnsim.data.readers.grid import SAMPLE_ROWS, Grid, Layout, Row, cell_at
from nnsim.data.table import Doubt, Reading
from nnsim.errors import NnsimError

HEAD_ROWS = 100
# So many columns say enough about a row, and a wide table would take long.
_LOOKED_AT = 200
_FOOT_ROWS = 10

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|totale|totaal|suma|somme|итого|合计|合計)"
    r"( ?\(.*\))?:?",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"(average|mean|median|count|min|max|all|totals? .*):?", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°$€£²³µ].*|[a-z]+\d?/[a-z]+\^?\d?|[kcmnd]?[mgls][23]?|[kmg]?(wh?|pa|hz|j|b)"
    r"|[hvakcft]|hpa|m?bar|min|sec|deg ?[cf]?|pp[mb]|lbs?|in|ft|mph|rpm|hp|usd|eur|gbp|pcs"
    r"|units?|(year|day|hour|second)s|[ymd]{2,4}([-/.][ymd]{2,4})+",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def commonest(widths: Iterable[int]) -> int:
    """The commonest width. Of two as common the later wins, since titles come first."""
    return Counter(reversed(list(widths))).most_common(1)[0][0]


def count_names(row: Row, names: Sequence[str]) -> int:
    """How many of a row's cells are among the expected column names."""
    return len(set(map(label_key, row)) & set(map(label_key, names))) if names else 0


def names_a_total(cell: str) -> bool:
    return _TOTAL.fullmatch(cell.strip()) is not None


def find_layout(grid: Grid, reading: Reading, names: Sequence[str]) -> Layout:
    if not len(grid):
        raise NnsimError("It is empty.")
    header_row = reading.header_row
    top = bisect_left(range(len(grid)), header_row or 0, key=lambda index: grid.lines[index])
    if header_row and (top == len(grid) or grid.lines[top] != header_row):
        raise NnsimError(f"Line {header_row} is empty, so it cannot be the header row.")
    head = _Head(grid, top)
    if header_row is None:
        header = head.named_header(names)
        if header is None:
            header = head.guessed_header(names)
    else:
        header = top if header_row else None

    above = head.titles() if header is None else header
    skipped = [_left_out(grid, range(above), "above the table")] if above else []
    start = above if header is None else header + 1
    if header is not None and start + 1 < len(grid) and head.is_units(start - top):
        skipped.append(_left_out(grid, range(start, start + 1), "as a row of units"))
        start += 1
    if start == len(grid):
        if not any(map(str.isalnum, "".join(grid.row(start - 1)))):
            raise NnsimError("It holds no words or numbers. Choose a file that has some.")
        raise NnsimError("It has column names but no rows. Add a line for each example.")

    stop, foot, totals = len(grid), list[str](), reading.totals
    while stop - 1 > start and len(foot) < _FOOT_ROWS:
        if head.is_footnote(stop - 1):
            reason = "as a note below the table"
        elif totals or (totals is None and head.is_totals(range(start, stop - 1))):
            reason, totals = "as a row of totals", None
        else:
            break
        stop -= 1
        foot.insert(0, _left_out(grid, range(stop, stop + 1), reason))
    width = head.width if header is None else len(grid.row(header))
    doubts = []
    if header_row is None and header is not None and head.may_be_data(header, names):
        doubt = Doubt(
            f"Line {grid.lines[header]} was taken for the column names, but it looks like the "
            f"rows below it: {shown(', '.join(grid.row(header)))}."
        )
        doubts.append(doubt.offering("It is an example", header_row=0))
    return Layout(header, range(start, stop), width, (*skipped, *foot), tuple(doubts))


def _left_out(grid: Grid, rows: range, reason: str) -> str:
    first, last = grid.lines[rows[0]], grid.lines[rows[-1]]
    lines = f"Line {first} was" if first == last else f"Lines {first} to {last} were"
    return f"{lines} left out {reason}: {shown(' '.join(grid.row(rows[0])))}."


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _is_word(cell: str) -> bool:
    return not holds_no_value(cell) and not is_value(cell)


class _Head:
    """The first rows of a grid, and what the lower ones among them show of the data."""

    def __init__(self, grid: Grid, top: int) -> None:
        self.grid, self.top = grid, top
        self.rows = [grid.row(index) for index in range(top, min(len(grid), top + HEAD_ROWS))]
        # Notes at the foot of a short table must not pass for its data.
        broad = [row for row in self.rows if len(_filled(row)) > 1]
        enough = len(broad) > max(1, len(self.rows) // 4) or broad[-2:] == self.rows[-2:]
        rows = broad if enough else self.rows
        lower = rows[len(rows) // 2 :]
        self.width = commonest(map(len, rows[:1] + lower + rows[1:]))
        self.filled = median_high(len(_filled(row)) for row in lower)
        self.valued = []
        for place in range(min(self.width, _LOOKED_AT)):
            cells = [cell_at(row, place) for row in lower]
            kinds = [is_value(cell) for cell in cells if not holds_no_value(cell)]
            if kinds and 2 * sum(kinds) >= len(kinds):
                self.valued.append(place)

    def titles(self) -> int:
        """How many rows at the top of a table without a header are not data."""
        count = self._sparse_rows()
        # A full-length row with few values is data, unless an empty line sets it apart.
        while count and len(self.rows[count - 1]) == self.width:
            if self.grid.follows_gap(count) or self._is_stranger(count - 1):
                break
            count -= 1
        return count

    def may_be_data(self, index: int, names: Sequence[str]) -> bool:
        """Whether nothing sets a header apart: every cell is a word, and none comes twice."""
        if self.valued or count_names(self.rows[index], names) or len(self.rows) < index + 3:
            return False
        places = range(min(self.width, _LOOKED_AT))
        return not any(
            self._labels(place) or self._heads_sentences(index, place) for place in places
        )

    def _heads_sentences(self, index: int, place: int) -> bool:
        """Whether a cell is a word or two, and nearly all the cells below it are longer."""
        own, *below = (len(cell_at(row, place).split()) for row in self.rows[index:])
        return 0 < own <= 2 and sum(words > 3 for words in below) >= 0.9 * len(below)

    def named_header(self, names: Sequence[str]) -> int | None:
        for index, row in enumerate(self.rows[:30] if names else []):
            found = count_names(row, names)
            enough = found and 2 * found >= min(len(names), len(_filled(row)))
            if enough and (found > 1 or not self._is_sparse(row)):
                return index
        return None

    def guessed_header(self, names: Sequence[str]) -> int | None:
        if not self.valued:
            # With names to look for and none found, losing a row is the greater harm.
            return None if names else self._header_over_words()
        best, most, data_rows = None, 0, 0
        for index, row in enumerate(self.rows[:-1]):
            if best is not None and row == self.rows[best]:
                break
            if self._names_values(row):
                # Details of an export can look like data. An empty line parts them from the table.
                apart = self.grid.follows_gap(index) and not self._is_sparse(row)
                if apart and (not data_rows or len(self._words(row)) > 1 or most < self.filled):
                    most, data_rows = 0, 0
                distinct = len(set(_filled(row)))
                # Of two rows as full, the upper names groups, unless the lower is units or data.
                lower = distinct == most and len(self._words(row)) > 1 and not self._has_units(row)
                if not data_rows and (distinct > most or lower):
                    best, most = index, distinct
            elif len(row) >= self.width and len(_filled(row)) >= self.filled:
                data_rows += 1
                if data_rows > 10:
                    break
        if best is not None:
            slip = len(self._words(self.rows[best])) == 1 and self._reads_as_data(best)
            if slip or self._is_title(self.rows[best]):
                best = None
        if best is None and len(self.rows) > 1 and self._counts_columns(self.titles()):
            return self.titles()
        return best

    def is_units(self, index: int) -> bool:
        row = self.grid.row(self.top + index)
        if any(is_value(cell_at(row, place)) for place in self.valued):
            return False
        dashes = not any(cell.strip("-–:") for cell in _filled(row))
        return dashes or (self._has_units(row) and not self._reads_as_data(index))

    def is_footnote(self, index: int) -> bool:
        row = self.grid.row(index)
        if not self._is_note(row):
            return False
        while index and self._is_note(self.grid.row(index - 1)):
            if self.grid.follows_gap(index):
                break
            index -= 1
        return len(row) < self.width or self.grid.follows_gap(index)

    def is_totals(self, body: range) -> bool:
        """Whether the row after the body sums it up."""
        row = self.grid.row(body.stop)
        words = [(place, cell.strip()) for place, cell in enumerate(row) if _is_word(cell)]
        if len(words) > 1 or len(body) < 2 or not any(map(is_number, row)):
            return False
        if words:
            place, word = words[0]
            if names_a_total(word) or (place in self.valued and _STATISTIC.fullmatch(word)):
                above = {label_key(cell_at(other, place)) for other in self.grid.sample(body)}
                # Among names, one bare word in a full row may be a name too, as of a company.
                name = place not in self.valued and word.isalpha() and not self._lacks_cells(row)
                return label_key(word) not in above and (not name or self._sums_up(row, body))
        return 3 <= len(body) <= SAMPLE_ROWS and self._adds_up(row, body)

    def _sums_up(self, row: Row, body: range) -> bool:
        """Whether any number is its column's sum or mean. Below a long table, one is assumed."""
        return len(body) > SAMPLE_ROWS or any(
            # Shown values are rounded, so their sum is a little off.
            math.isclose(total, sum(parts), rel_tol=0.01)
            or (math.isclose(total, fmean(parts), rel_tol=0.001) and total not in parts)
            for total, parts in self._numbers_above(row, body)
        )

    def _adds_up(self, row: Row, body: range) -> bool:
        sums = 0
        for total, parts in self._numbers_above(row, body):
            if not math.isclose(sum(parts), total) or total in parts:
                return False
            sums += 1
        # A sum or two may be chance, unless the row also lacks what the others have.
        return sums > 2 or (sums > 0 and self._lacks_cells(row) and len(body) > 4)

    def _numbers_above(self, row: Row, body: range) -> Iterator[tuple[float, list[float]]]:
        """Each number of the row other than 0, with those of its column."""
        rows = [self.grid.row(index) for index in body]
        decimal = settle_decimal(row + rows[0] + rows[-1]) or "point"
        for place, cell in enumerate(row):
            if total := parse_number(cell, decimal):
                yield total, [parse_number(cell_at(other, place), decimal) or 0 for other in rows]

    def _lacks_cells(self, row: Row) -> bool:
        return len(_filled(row)) < self.filled

    def _labels(self, place: int) -> Counter[str]:
        """How often each cell of a column comes, if they repeat as labels do."""
        cells = filter(None, (label_key(cell_at(row, place)) for row in self.rows))
        counts = Counter(cells)
        return counts if 2 * len(counts) <= counts.total() else Counter()

    def _is_stranger(self, index: int) -> bool:
        """Whether all that a row has are words that its columns of labels have nowhere else."""
        cells = [(place, cell) for place, cell in enumerate(self.rows[index]) if cell.strip()]
        return all(self._labels(p)[label_key(cell)] == 1 for p, cell in cells[:_LOOKED_AT])

    def _is_sparse(self, row: Row) -> bool:
        filled = _filled(row)
        short = 2 * len(filled) <= self.filled or len(row) < self.width
        return short and _is_word(filled[0] if filled else "")

    def _is_note(self, row: Row) -> bool:
        return self.filled > 1 and len(_filled(row)) == 1 and self._is_sparse(row)

    def _is_title(self, row: Row) -> bool:
        # `,price` is a header, as pandas writes one.
        return self._is_note(row) and bool(row[0].strip())

    def _words(self, row: Row) -> list[str]:
        """The words that a row has where the data has numbers and dates."""
        return list(filter(_is_word, (cell_at(row, place).strip() for place in self.valued)))

    def _has_units(self, row: Row) -> bool:
        words = self._words(row)
        return 3 * sum(_UNIT.fullmatch(word) is not None for word in words) >= len(words) > 0

    def _names_values(self, row: Row) -> bool:
        values = sum(is_value(cell_at(row, place)) for place in self.valued)
        return len(self._words(row)) > values

    def _counts_columns(self, index: int) -> bool:
        """Whether a row names the columns by counting: `name,2019,2020` or pandas' `0,1,2`."""
        row, below = self.rows[index], self.rows[index + 1 :]
        places = [place for place in self.valued if cell_at(row, place).strip().isdecimal()]
        numbers = [int(row[place][:18]) for place in places]
        if len(numbers) < 2 or numbers != sorted(set(numbers)):
            return False
        if any(_is_word(cell_at(row, place)) for place in self.valued):
            return numbers[-1] - numbers[0] == len(numbers) - 1
        if any(is_value(cell) and not cell.strip().isdecimal() for cell in row):
            return False
        under = [cell_at(other, place).strip() for other in below for place in places]
        if numbers[0] >= 1900 and numbers[-1] <= 2100:
            return not any(1800 <= (parse_number(cell) or 0) <= 2200 for cell in under)
        counts = numbers == list(range(len(numbers)))
        return counts and 2 * sum(map(str.isdecimal, under)) < len(under)

    def _header_over_words(self) -> int | None:
        index = self._sparse_rows()
        above = _filled(self.rows[index - 1]) if index and not self.grid.follows_gap(index) else []
        if 2 * len(above) > self.width:
            # A header that lacks a name, which the reader must refuse and not skip.
            return index - 1
        long = self.width < 3 and any(len(cell.split()) > 4 for cell in self.rows[index])
        return None if long or self._reads_as_data(index) else index

    def _sparse_rows(self) -> int:
        count = 0
        while count + 1 < len(self.rows) and self._is_sparse(self.rows[count]):
            count += 1
        return count

    def _reads_as_data(self, index: int) -> bool:
        """Names are not sentences, and do not come again in their columns."""
        row, below = self.grid.row(self.top + index), self.rows[index + 1 :]
        for place, cell in enumerate(row[:_LOOKED_AT]):
            if place in self.valued or not cell.strip():
                continue
            if len(cell.split()) > 2 and cell.rstrip().endswith((".", "!")):
                return True
            if label_key(cell) in {label_key(cell_at(other, place)) for other in below}:
                return True
        return False
