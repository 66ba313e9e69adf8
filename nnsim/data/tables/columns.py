"""What each column of a table is for, and the guesses that fill this in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.data.cells import Spelling, holds_no_value, is_missing, spell_number
from nnsim.data.column import shown
from nnsim.data.split import TINY
from nnsim.data.table import Column, ColumnType, Table, label_key
from nnsim.data.tables.calendar import cycles_in
from nnsim.data.tables.codes import are_codes, are_few_classes
from nnsim.data.tables.likely_target import likeliest_target, names_an_outcome
from nnsim.data.tables.names import words_in
from nnsim.data.tables.people import are_people
from nnsim.data.tables.spellings import judge_case, judge_na
from nnsim.data.tags import Tags
from nnsim.data.transforms import Transform
from nnsim.errors import NnsimError
from nnsim.settings import Settings, setting
from nnsim.tensors import Array

Role = Literal["input", "target", "ignored"]
Scaling = Literal["bins", "standard", "0..1", "-1..1", "range", "none"]

_TARGET_WORDS = {"target", "label", "labels", "class", "y", "outcome", "output", "result", "answer"}
_TARGET_WORDS |= {"species", "diagnosis"}
_ID_WORDS = {"id", "key", "idx", "row", "unnamed", "no", "nr", "number", "serial"}
_BIRTH_WORDS = {"birth", "birthday", "birthdate", "dob", "born"}
LARGEST = 1e150  # beyond this a number's square, and so the variance, overflows


class ColumnSettings(Settings):
    name: str
    role: Annotated[
        Role, setting("Role", "Inputs are what the network sees; a target is what it learns.")
    ] = "input"
    type: Annotated[
        ColumnType,
        setting(
            "Type", "Predicting a number is regression; predicting a category, classification."
        ),
    ] = "number"
    scaling: Annotated[
        Scaling,
        setting(
            "Scaling",
            "Standard (standardisation) gives a mean of 0 and a standard deviation of 1. Bins is "
            "standard, plus a few inputs that each follow one stretch of the values, which makes "
            "steps and bends easier to learn. Range maps the two numbers that you give to 0 and 1.",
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
    calendar: Annotated[
        bool,
        setting(
            "Calendar",
            "Add inputs for the hour, weekday and season. A date after the training rows then "
            "counts as the last of them, so that no trend runs away.",
            when=("type", "date"),
        ),
    ] = False
    unit: Annotated[
        str,
        setting(
            "Unit",
            "Cells in another unit are converted to this one. A bare number is taken to be in it.",
            when=("type", "number"),
        ),
    ] = ""
    separator: Annotated[
        Literal["|", ";", ","] | None,
        setting("Separator", "What stands between tags.", when=("type", "tags"), unset="Automatic"),
    ] = None
    empty_is_no_tags: Annotated[
        bool | None,
        setting(
            "Empty is no tags",
            "Whether a row whose target is empty has no tags, or is still to be answered.",
            when=("type", "tags"),
            unset="Automatic",
        ),
    ] = None
    transform: Annotated[
        Transform,
        setting(
            "Transform",
            "Log learns a target's logarithm, which suits skewed values such as incomes. "
            "Non-negative only keeps answers from going below 0. Auto goes by the training values.",
            when=("type", "number"),
        ),
    ] = "none"
    match_case: Annotated[
        bool, setting("Match case", "Whether AA, Aa and aa are three values rather than one.")
    ] = False
    keep_na: Annotated[
        bool,
        setting("NA is a value", "Whether NA is a category, like North America, or is missing."),
    ] = False
    reason: str = ""  # why it was guessed to be ignored
    chosen: bool = False  # set by the user, so never guessed again
    note: str = ""  # what was guessed about the meaning of its cells
    # Of the rules for guessing and encoding it. Those of 0.1.0 are 1, and its projects keep them.
    edition: Literal[1, 2] = 1
    fingerprinted = "name role type scaling low high missing day_first reason chosen"

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.low == self.high:
            raise ValueError("The two ends of a range must differ.")
        return self

    def choose(self, **fields: object) -> Self:
        """As the user set it. Text cannot be learnt from, so a role makes it a category."""
        column = self.changed(**fields, chosen=True, reason="")
        if fields.keys() - {"role", "scaling", "low", "high", "missing", "day_first"}:
            column = column.changed(note="")
        if column.type == "text" and column.role != "ignored":
            return column.changed(
                **({"role": "ignored"} if "type" in fields else {"type": "category"})
            )
        return column

    @property
    def is_numeric(self) -> bool:
        """Whether it has `values`, which can be scaled."""
        return self.type in ("number", "date")

    @property
    def shown_unit(self) -> str:
        return self.unit if self.type == "number" else ""

    @property
    def has_calendar(self) -> bool:
        return self.calendar and self.type == "date"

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
        if self.edition > 1:
            column.check_currency()
        return (
            column.amounts(self.unit, self.missing) if self.unit else column.numbers(self.missing)
        )

    def too_large(self, column: Column) -> list[int]:
        """The rows whose numbers cannot be learnt from."""
        return np.flatnonzero(np.abs(self.values(column)) > LARGEST).tolist()

    def fault(self, column: Column, table: Table) -> str:
        """Why the column cannot be learnt from as its type, if it cannot."""
        try:
            rows = self.too_large(column) if self.is_numeric else []
        except NnsimError as error:
            return str(error)
        if not rows:
            return ""
        return (
            f"Column {shown(self.name)}, line {table.line(rows[0])}: {shown(column.cell(rows[0]))} "
            f"is too large to calculate with; the limit is {LARGEST:g}. Correct it, mark it as "
            "missing, or ignore the column."
        )


def missing_count(settings: ColumnSettings, column: Column) -> int:
    if settings.type == "number" and settings.unit:
        with suppress(NnsimError):
            return int(np.isnan(settings.values(column)).sum())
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
    listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    raise NnsimError(f'There is no column "{text}". The columns are: {listed}.')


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
            continue
        start = old or ColumnSettings(
            name=column.name, transform="auto", scaling=scaling, edition=2
        )
        settings = _with_meaning(start, column, table)
        if start.role == "target":
            columns.append(as_target(settings, column, table))
        else:
            early = growing and settings.type != "text"
            reason = "" if early else _reason_to_ignore(settings, column, table)
            columns.append(settings.changed(role="ignored" if reason else "input", reason=reason))

    if needs_target and not any(column.role == "target" for column in columns):
        for index in _likely_targets(table, name, columns):
            columns[index] = as_target(columns[index], table.columns[index], table)
    if not any(column.role == "input" for column in columns):
        # With nothing else to go on, 1, 2, 3... is the x of a curve rather than a row number.
        columns = [
            c.changed(role="input", reason="") if c.reason == _ROW_NUMBERS else c for c in columns
        ]
    return tuple(columns)


def _with_meaning(settings: ColumnSettings, column: Column, table: Table) -> ColumnSettings:
    """With the type that its cells and its name suggest."""
    if settings.edition == 1:
        return settings.changed(type=column.type)
    plain = {"unit": "", "separator": None, "calendar": False, "note": ""}
    spelling = {"match_case": False, "keep_na": False}
    return settings.changed(**{"type": column.type, **plain, **spelling, **_meaning(column, table)})


def _meaning(column: Column, table: Table) -> dict[str, object]:
    if column.unit:
        note = f"It holds numbers in {column.unit}."
        if others := [name or "no unit" for name in column.units if name != column.unit]:
            note = (
                f"It holds numbers with {', '.join(others[:5])} too. All are read in {column.unit}."
            )
        return {"type": "number", "unit": column.unit, "note": note}
    if column.holds_tags:
        return {"type": "tags", "separator": column.separator, "note": "It holds lists of tags."}
    if column.type == "date" or column.holds_unix_time:
        if len(table) < TINY or _BIRTH_WORDS & set(words_in(column.name)):
            return {}
        cycles = () if column.problem else cycles_in(column.days())
        note = f"It also gives the {_joined(cycles)}." if cycles else ""
        return {"type": "date", "calendar": True, "note": note}
    if column.type == "number":
        coded = len(table) >= TINY and are_codes(column, table)
        return {"type": "category", "note": _CODES} if coded else {}
    if column.type == "text":  # long names that come again and again, such as those of products
        return {"type": "category"} if column.repeats(10) else {}
    (case, twins), keep_na = judge_case(column), judge_na(column) == "meaning"
    notes = [f"{_joined(twins)} are different values."] * (case == "meaning")
    notes += ["NA is a value here, not a missing one."] * keep_na
    return {"match_case": case == "meaning", "keep_na": keep_na, "note": " ".join(notes)}


def _joined(words: Sequence[str]) -> str:
    return " and ".join(", ".join(words).rsplit(", ", 1))


def as_target(settings: ColumnSettings, column: Column, table: Table) -> ColumnSettings:
    """Make a column the target. Numbers that are codes, such as 0/1 or 1..3, become classes."""
    target = settings.changed(role="target", reason="")
    new, number = settings.edition > 1, settings.type == "number"
    if settings.type == "text" or (number and are_few_classes(column, by_name=new)):
        return target.changed(type="category")
    if number and new and are_codes(column, table, target=True):
        return target.changed(type="category", note=_CODES)
    return target


_CODES = "Its numbers look like codes, so they are read as categories."
_ROW_NUMBERS = "It only numbers the rows."
_CONSTANT = "It is the same in every row."
PERSONAL = "It identifies people, whose IDs would be stored in the model."


def _reason_to_ignore(settings: ColumnSettings, column: Column, table: Table) -> str:
    if settings.type == "text":
        return "Nearly every row has its own text, like a name or an ID."
    if settings.unit or settings.type == "tags":
        return _CONSTANT if len(column.categories()[1]) == 1 < len(table) else ""
    if column.type == "number":
        values = column.numbers(column.strays())
    elif column.type == "date" and not column.problem:
        values = column.days()
    else:
        codes = settings.categories(column)[0]
        values = np.where(codes < 0, np.nan, codes)
    if not len(values := values[~np.isnan(values)]):
        return "It is empty."
    # A lone category among empty cells is a tick box, which does tell rows apart.
    is_tick = column.type == "category" and len(values) < len(table)
    if values.min() == values.max() and len(table) > 1 and not is_tick:
        return _CONSTANT
    if column.type == "date" or (values != values.round()).any():
        return ""
    if column.type == "number" and len(values) >= 10:
        if values[0] in (0, 1) and (np.diff(values) == 1).all():
            return _ROW_NUMBERS
        words = words_in(column.name)
        named = words == ["index"] or bool(set(words[-1:]) & _ID_WORDS)
        if named and len(np.unique(values)) > max(len(values) / 3, 9):
            return "It looks like an ID."
    if settings.edition == 1 or len(table) < TINY:
        return ""
    if column.type == "number":
        labels = tuple(map(spell_number, np.unique(values[:1000])[:200].tolist()))
    else:
        labels = settings.categories(column)[1]
    return PERSONAL if are_people(column.name, labels) else ""


def _likely_targets(table: Table, name: str, columns: Sequence[ColumnSettings]) -> list[int]:
    free = [i for i, column in enumerate(columns) if not column.chosen]
    usable = [i for i in free if columns[i].role == "input" and columns[i].type != "date"]
    if len(columns) < 2 or not free:
        return []
    if not usable:
        return free[-1:]

    def named(words: set[str], among: Sequence[int] = usable) -> list[int]:
        return [i for i in among if (own := words_in(columns[i].name)) and set(own) <= words]

    # A telling name, then a name that the file has too (`price` in house-prices.csv).
    file_words = set(words_in(name))
    file_words |= {w.removesuffix(end) for w in file_words for end in ("s", "data", "dataset")}
    # Between x and z, y is a coordinate.
    axes = "x y z" in " ".join(c.name.casefold() for c in columns) and columns[-1].name != "y"
    if names_an_outcome(columns[usable[-1]].name):  # then shops.csv is about their sales
        file_words &= set(words_in(columns[usable[-1]].name))
    if table.has_header and (found := named(_TARGET_WORDS - {"y" * axes}) or named(file_words)):
        return found[-1:]
    # Better to be told that the label has one value than to learn some other column instead.
    if columns[free[-1]].reason == _CONSTANT and named(_TARGET_WORDS, free[-1:]):
        return free[-1:]
    if not table.has_header and (found := _one_hot_ending(table, usable)):
        return found
    last = next(
        (i for i in reversed(usable) if not _holds_remarks(columns[i], table.columns[i])),
        usable[-1],
    )
    return [likeliest_target(table, [i for i in usable if i <= last])]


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
        if not are_few_classes(column) or not np.isin(column.numbers(), (0, 1)).all():
            break
        total += column.numbers()
        if (total == 1).all():
            return list(usable[-count:])
    return []
