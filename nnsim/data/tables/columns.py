"""What each column of a table is for, and the guesses that fill this in."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.data.cells import Spelling, holds_no_value, is_missing
from nnsim.data.split import TINY
from nnsim.data.table import Column, ColumnType, Table, label_key
from nnsim.data.tags import Tags
from nnsim.errors import NnsimError
from nnsim.examples import Array
from nnsim.settings import Settings, setting

Role = Literal["input", "target", "ignored"]
Scaling = Literal["bins", "standard", "0..1", "-1..1", "range", "none"]

_TARGET_WORDS = {"target", "label", "labels", "class", "y", "outcome", "output", "result", "answer"}
_TARGET_WORDS |= {"species", "diagnosis"}
_ID_WORDS = {"id", "key", "idx", "row", "unnamed", "no", "nr", "number", "serial"}
_MOST_CODED_CLASSES = 12


class ColumnSettings(Settings):
    name: str
    role: Annotated[
        Role, setting("Role", "Inputs are what the network sees; a target is what it learns.")
    ] = "input"
    type: Annotated[
        ColumnType,
        setting("Type", "A target of numbers is estimated; a target of categories is classified."),
    ] = "number"
    scaling: Annotated[
        Scaling,
        setting(
            "Scaling",
            "Standard gives a mean of 0 and a spread of 1. Bins is standard, plus a few inputs "
            "that each follow one stretch of the values, which makes steps and bends easier to "
            "learn. Range maps the two numbers that you give to 0 and 1.",
        ),
    ] = "bins"
    low: Annotated[float, setting("From", "Becomes 0.", when=("scaling", "range"))] = 0.0
    high: Annotated[float, setting("To", "Becomes 1.", when=("scaling", "range"))] = 1.0
    missing: tuple[str, ...] = ()  # cell values that stand for "missing", such as -999
    day_first: Annotated[
        bool | None,
        setting(
            "Day first",
            "Whether 10.03.2004 is the 10th of March.",
            when=("type", "date"),
            unset="Automatic",
        ),
    ] = None
    separator: Annotated[
        Literal["|", ";", ","] | None,
        setting("Separator", "What stands between tags.", when=("type", "tags"), unset="Automatic"),
    ] = None
    match_case: Annotated[
        bool, setting("Match case", "Whether AA, Aa and aa are three values rather than one.")
    ] = False
    keep_na: Annotated[
        bool,
        setting("NA is a value", "Whether NA is a category, like North America, or is missing."),
    ] = False
    reason: str = ""  # why it was guessed to be ignored
    chosen: bool = False  # set by the user, so never guessed again

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.low == self.high:
            raise ValueError("The two ends of a range must differ.")
        return self

    def choose(self, **fields: object) -> Self:
        """As the user set it. Text cannot be learnt from, so a role makes it a category."""
        column = self.changed(**fields, chosen=True, reason="")
        if column.type == "text" and column.role != "ignored":
            return column.changed(
                **({"role": "ignored"} if "type" in fields else {"type": "category"})
            )
        return column

    @property
    def is_numeric(self) -> bool:
        """Whether it has `values`, which can be scaled."""
        return self.type in ("number", "date")

    def counts_as_missing(self, cell: str) -> bool:
        blank = holds_no_value(cell) if self.is_numeric else self.spelling.is_blank(cell)
        return blank or label_key(cell) in map(label_key, self.missing)

    @property
    def spelling(self) -> Spelling:
        return Spelling(self.missing, self.match_case, self.keep_na)

    def categories(self, column: Column) -> tuple[Array, tuple[str, ...]]:
        """Each row's place among the labels (-1 if missing), and the labels."""
        return column.categories(self.spelling)

    def tags(self, column: Column) -> Tags:
        return column.tags(self.separator or column.separator, self.spelling)

    def values(self, column: Column) -> Array:
        """A number or date column as floats, NaN where missing."""
        if self.type == "date":
            return column.days(self.day_first, self.missing)
        return column.numbers(self.missing)


def missing_count(settings: ColumnSettings, column: Column) -> int:
    if column.type == "number" and not column.problem:
        return int(np.isnan(column.numbers(settings.missing)).sum())
    if column.type == "date" and not column.problem:
        return int(np.isnan(column.days(missing=settings.missing)).sum())
    if settings.type == "text":
        return sum(is_missing(column.cell(row)) for row in range(len(column)))
    return int((settings.categories(column)[0] < 0).sum())


def find_column(table: Table, wanted: str | int) -> Column:
    """By name, in any case, or by number from 1."""
    names = [column.name for column in table.columns]
    text = str(wanted).strip()
    if isinstance(wanted, str):
        for spelling in (str, str.casefold):
            if spelling(text) in (spelt := [spelling(name) for name in names]):
                return table.columns[spelt.index(spelling(text))]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return table.columns[int(text) - 1]
    shown = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    raise NnsimError(f'There is no column "{text}". The columns are: {shown}.')


def guess_columns(
    table: Table,
    name: str,
    known: Sequence[ColumnSettings],
    scaling: Scaling,
    growing: bool,
    needs_target: bool = True,
) -> tuple[ColumnSettings, ...]:
    """Settings for every column. What the user chose stays, and so does the target.

    In a `growing` table, one still being typed, a column is not judged by its first few cells.
    """
    before = {column.name: column for column in known}
    columns = []
    for column in table.columns:
        old = before.get(column.name)
        if old and old.chosen:
            columns.append(old)
        elif old and old.role == "target":
            columns.append(as_target(old.changed(type=column.type), column))
        else:
            reason = "" if growing and column.type != "text" else _reason_to_ignore(column, table)
            role: Role = "ignored" if reason else "input"
            start = old or ColumnSettings(name=column.name, scaling=scaling)
            columns.append(start.changed(role=role, type=column.type, reason=reason))

    if needs_target and not any(column.role == "target" for column in columns):
        for index in _likely_targets(table, name, columns):
            columns[index] = as_target(columns[index], table.columns[index])
    if not any(column.role == "input" for column in columns):
        # With nothing else to go on, 1, 2, 3... is the x of a curve rather than a row number.
        columns = [
            c.changed(role="input", reason="") if c.reason == _ROW_NUMBERS else c for c in columns
        ]
    return tuple(columns)


def as_target(settings: ColumnSettings, column: Column) -> ColumnSettings:
    """Make a column the target. Numbers that are codes, such as 0/1 or 1..3, become classes."""
    classes = settings.type == "text" or (settings.type == "number" and _holds_codes(column))
    return settings.changed(role="target", type="category" if classes else settings.type, reason="")


def _numbers(column: Column) -> Array:
    values = column.numbers(column.strays())
    return values[~np.isnan(values)]


def _holds_codes(column: Column) -> bool:
    if column.type != "number" or column.problem:
        return False
    values = _numbers(column)
    codes = np.unique(values)
    if not 2 <= len(codes) <= _MOST_CODED_CLASSES or (codes != codes.round()).any():
        return False
    counted = codes[0] in (-1, 0, 1) and codes[-1] - codes[0] == len(codes) - 1
    return len(codes) == 2 or (counted and len(values) >= 3 * len(codes))


def _words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return [word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name)]


_ROW_NUMBERS = "It only numbers the rows."
_CONSTANT = "It is the same in every row."


def _reason_to_ignore(column: Column, table: Table) -> str:
    if column.type == "text":
        return "Nearly every row has its own text, like a name or an ID."
    if column.type == "number":
        values = _numbers(column)
    elif column.type == "date" and not column.problem:
        values = column.days()
        values = values[~np.isnan(values)]
    else:
        codes = column.categories()[0]
        values = codes[codes >= 0]
    if not len(values):
        return "It is empty."
    # A lone category among empty cells is a tick box, which does tell rows apart.
    is_tick = column.type == "category" and len(values) < len(table)
    if values.min() == values.max() and len(table) > 1 and not is_tick:
        return _CONSTANT
    if column.type != "number" or len(values) < 10 or (values != values.round()).any():
        return ""
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return _ROW_NUMBERS
    words = _words(column.name)
    named = words == ["index"] or bool(set(words[-1:]) & _ID_WORDS)
    if named and len(np.unique(values)) > max(len(values) / 3, 9):
        return "It looks like an ID."
    return ""


def _likely_targets(table: Table, name: str, columns: Sequence[ColumnSettings]) -> list[int]:
    free = [i for i, column in enumerate(columns) if not column.chosen]
    usable = [i for i in free if columns[i].role == "input" and columns[i].type != "date"]
    if len(columns) < 2 or not free:
        return []
    if not usable:
        return free[-1:]

    def named(words: set[str], among: Sequence[int] = usable) -> list[int]:
        return [i for i in among if (own := _words(columns[i].name)) and set(own) <= words]

    def has_classes(i: int) -> bool:
        column = table.columns[i]
        return column.type == "category" or _holds_codes(column)

    # A telling name, then a name that the file has too (`price` in house-prices.csv).
    file_words = set(_words(name))
    file_words |= {word.removesuffix("s") for word in file_words}
    if table.has_header and (found := named(_TARGET_WORDS) or named(file_words)):
        return found[-1:]
    # Better to be told that the label has one value than to learn some other column instead.
    if columns[free[-1]].reason == _CONSTANT and named(_TARGET_WORDS, free[-1:]):
        return free[-1:]
    if not table.has_header and (found := _one_hot_ending(table, usable)):
        return found
    # People put the target last, or sometimes, if it is a class, first. Remarks may follow it.
    filled = (i for i in reversed(usable) if not _holds_remarks(columns[i], table.columns[i]))
    first, last = usable[0], next(filled, usable[-1])
    leads = first == 0 and has_classes(first) and not has_classes(last)
    return [first if leads and _is_sorted(table.columns[0]) and not _is_grid(table) else last]


def _is_grid(table: Table) -> bool:
    """Whether the second column runs through the same values for each value of the first."""
    blocks, inner = len(table.columns[0].categories()[1]), table.columns[1].categories()[0]
    if not blocks or len(inner) % blocks:
        return False
    return bool((inner.reshape(blocks, -1) == inner[: len(inner) // blocks]).all())


def _holds_remarks(settings: ColumnSettings, column: Column) -> bool:
    """Whether it is mostly empty, or has the same word in all rows but one."""
    if missing_count(settings, column) > len(column) / 2:
        return True
    if column.type != "category" or len(column) < TINY:
        return False
    return bool(np.bincount(column.categories()[0] + 1).max() == len(column) - 1)


def _one_hot_ending(table: Table, usable: Sequence[int]) -> list[int]:
    """The last columns, if they spell a class: in every row one of them is 1 and the rest are 0."""
    if len(table) < TINY:
        return []
    total = np.zeros(len(table))
    for count, index in enumerate(reversed(usable[1:]), 1):
        column = table.columns[index]
        if not _holds_codes(column) or not np.isin(column.numbers(), (0, 1)).all():
            break
        total += column.numbers()
        if (total == 1).all():
            return list(usable[-count:])
    return []


def _is_sorted(column: Column) -> bool:
    """Whether equal values stand together, as classes do in a file that was gathered by class."""
    codes, labels = column.categories()
    changes = int(np.count_nonzero(np.diff(codes)))
    return changes < len(labels) <= _MOST_CODED_CLASSES
