"""Guesses each column's type and role."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.columns.dates import FIRST_YEAR
from nnsim.data.columns.units import unit_of
from nnsim.data.split import TINY
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings, Scaling, missing_count
from nnsim.data.tables.guesses.codes import (
    FEW_CLASSES,
    are_codes,
    are_few_classes,
    are_ordered,
    names_an_amount,
)
from nnsim.data.tables.guesses.dates import date_meaning
from nnsim.data.tables.guesses.names import names_a_birth, words_in
from nnsim.data.tables.guesses.person_ids import holds_people
from nnsim.data.tables.guesses.spellings import judge_case, judge_na
from nnsim.data.tables.guesses.target import likeliest_target, names_an_outcome

_TARGET_WORDS = {"target", "label", "labels", "class", "y", "outcome", "output", "result", "answer"}
_TARGET_WORDS |= {"species", "diagnosis"}
_ID_WORDS = {"id", "key", "idx", "row", "unnamed", "no", "nr", "number", "serial"}
_CODES = "Its numbers look like codes, so they are read as categories."
_ROW_NUMBERS = "It only numbers the rows."
_CONSTANT = "It is the same in every row."
PERSONAL = "It identifies people, whose IDs would be stored in the model."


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
        return settings if column.has_rewritten_dates else settings.changed(type=column.type)
    plain = {"unit": "", "separator": None, "calendar": False, "first_year": FIRST_YEAR, "note": ""}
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
    if column.type == "date" or column.holds_unix_time or column.holds_months:
        return date_meaning(column, names_a_birth(column.name))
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
    if number and settings.unit and _are_labels(column, settings.unit):
        return target.changed(type="category", unit="", note="")
    few = number and are_few_classes(column, by_name=new)
    if settings.type == "text" or (few and not (new and are_ordered(column, table))):
        return target.changed(type="category")
    if number and new and are_codes(column, table, target=True):
        return target.changed(type="category", note=_CODES)
    return target


def _are_labels(column: Column, unit: str) -> bool:
    """Two amounts are two classes, and so are a few such as `3 Series`, unlike `3 Stars`."""
    count = len(column.categories()[1])
    unknown = unit.lower().startswith(unit_of(unit).quantity)
    named = unknown and unit.istitle() and not names_an_amount(unit)
    return count == 2 or (count <= FEW_CLASSES and named)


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
    return PERSONAL if holds_people(column, table) else ""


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
