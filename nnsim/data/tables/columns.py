"""What each column of a table is for, and how its cells are read."""

from contextlib import suppress
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.data.columns.cells import Spelling, holds_no_value, is_missing
from nnsim.data.columns.column import shown
from nnsim.data.columns.dates import FIRST_YEAR
from nnsim.data.columns.tags import Tags
from nnsim.data.table import Column, ColumnType, Table, label_key
from nnsim.data.transforms import Transform
from nnsim.errors import NnsimError
from nnsim.settings import Settings, setting
from nnsim.tensors import Array

Role = Literal["input", "target", "ignored"]
Scaling = Literal["bins", "standard", "0..1", "-1..1", "range", "none"]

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
    first_year: Annotated[
        int,
        setting(
            "First year",
            "A year of two digits is read as this year or one of the 99 after it.",
            when=("type", "date"),
            ge=1000,
            le=3000,
        ),
    ] = FIRST_YEAR
    calendar: Annotated[
        bool,
        setting(
            "Calendar",
            "Add inputs for the hour, weekday and season, by the local time as it is written. A "
            "date after the training rows then counts as the last of them, so that no trend runs "
            "away.",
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
        Literal["|", ";", ",", "/"] | None,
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
            return column.days(self.day_first, self.missing, self.first_year, self.calendar)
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
