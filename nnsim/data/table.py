"""A table as it was read, and the choices that reading it takes."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from nnsim.data.columns.cells import DecimalMark, label_key
from nnsim.data.columns.column import Column, Lines, shown
from nnsim.data.columns.column_type import ColumnType
from nnsim.errors import NnsimError
from nnsim.settings import Settings, setting
from nnsim.tensors import Rows

__all__ = ["Column", "ColumnType", "Reading", "Table", "label_key"]

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000

Separator = Literal["comma", "semicolon", "tab", "bar", "spaces", "none"]
TextEncoding = Literal[
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp932",
    "cp949",
    "cp950",
    "gb18030",
    "mac-roman",
]


class Reading(Settings):
    """How to read a file. Whatever is left unset is guessed."""

    encoding: Annotated[
        TextEncoding | None,
        setting("Text encoding", "Try another if letters look wrong.", unset="Automatic"),
    ] = None
    separator: Annotated[
        Separator | None,
        setting("Separator", "What stands between the cells of a row.", unset="Automatic"),
    ] = None
    header_row: Annotated[
        int | None,
        setting(
            "Header row",
            "The line that holds the column names, or 0 if there is none.",
            unset="Automatic",
            ge=0,
            le=MAX_ROWS,
        ),
    ] = None
    decimal: Annotated[
        DecimalMark | None,
        setting("Decimal mark", "A point as in 20.5, or a comma as in 20,5.", unset="Automatic"),
    ] = None
    sheet: Annotated[
        str | None, setting("Sheet", "The sheet of a workbook to read.", unset="Automatic")
    ] = None
    totals: Annotated[
        bool | None,
        setting("Row of totals", "Whether the last row sums up the others.", unset="Automatic"),
    ] = None
    fingerprinted = "encoding separator header_row decimal sheet"


AUTOMATIC = Reading()


class Doubt(str):
    """A sentence on a guess that the file did not settle, with the other ways to read it."""

    choices: Mapping[str, Reading] = {}  # by what a button for each says

    def offering(self, choice: str, **reading: object) -> "Doubt":
        self.choices = {**self.choices, choice: Reading.checked(**reading)}
        return self

    def mends(self) -> dict[str, dict[str, object]]:
        """Each choice as the settings that it changes."""
        return {choice: each.model_dump(exclude_none=True) for choice, each in self.choices.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of equal length.

    `understood` has every choice that applies to the source filled in. `skipped` says what was
    left out, and `doubts` what the file did not settle and was guessed, in plain sentences.
    """

    columns: tuple[Column, ...]
    lines: Lines
    has_header: bool = True
    understood: Reading = AUTOMATIC
    sheets: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    index: Column | None = None  # a DataFrame's dates, which only a series has a use for
    newline: str = "\n"  # how its file ends lines
    sheet_rows: Lines | None = None  # where a cell with line breaks makes them differ from lines

    def __len__(self) -> int:
        return len(self.lines)

    def line(self, row: int) -> int:
        """The line of the file on which a row starts, from 1."""
        return int(self.lines[row])

    def sheet_row(self, row: int) -> int:
        """The number that a spreadsheet shows beside a row."""
        return int((self.lines if self.sheet_rows is None else self.sheet_rows)[row])

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise NnsimError(f"There is no column {shown(name)}.")
        return self._by_name[name]

    def taking(self, rows: Rows) -> "Table":
        """These rows alone, with no trace of the others."""
        columns = tuple(column.taking(rows) for column in self.columns)
        return Table(columns, np.asarray(self.lines)[rows], self.has_header, self.understood)

    def with_index(self) -> "Table":
        """With the index, if there is one, as its first column."""
        if self.index is None or self.index.name in self._by_name:
            return self
        return replace(self, columns=(self.index, *self.columns), index=None)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for the same names and cells, however they were saved."""
        digest = hashlib.sha256()
        for column in self.columns:
            digest.update(column.name.encode(errors="replace") + b"\0")
            digest.update(column.content())
        return digest.hexdigest()[:32]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name for every column: `column 3` where there is none, `size (2)` for a second `size`."""
    wanted = [" ".join(name.split()) or f"column {i}" for i, name in enumerate(names, 1)]
    used, reserved = set(taken), set(wanted)
    copies: dict[str, int] = {}
    unique = []
    for name in wanted:
        candidate = name
        while candidate in used or (candidate != name and candidate in reserved):
            copies[name] = copies.get(name, 1) + 1
            candidate = f"{name} ({copies[name]})"
        used.add(candidate)
        unique.append(candidate)
    return unique


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits, before its cells take memory."""
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise NnsimError(f"The table has {count:,} {unit}; the limit is {limit:,}.")
