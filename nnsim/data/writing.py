"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from nnsim.data.cells import holds_no_value, is_number, spell_number
from nnsim.data.dates import spell_date
from nnsim.data.table import Column, Table, unique_names


def write_csv(
    table: Table,
    extra: Mapping[str, Sequence[str]],
    file: TextIO,
    rows: NDArray[np.intp] | None = None,
    *,
    clean: bool = False,
) -> None:
    """Write a header, then the table's cells as they were with the extra columns after them.

    `rows` picks and orders the table's rows; each extra column has one cell per row written.
    `clean` writes the table as understood: plain numbers, ISO dates, one spelling per label and
    nothing where a value is missing. A column with a problem is written as it was.
    """
    names = unique_names((column.name for column in table.columns), taken=extra)
    sources = [_understood(column) if clean else column.cell for column in table.columns]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(harmless, [*names, *extra]))
    order = range(len(table)) if rows is None else rows.tolist()
    for row, *added in zip(order, *extra.values(), strict=True):
        writer.writerow(map(harmless, [source(row) for source in sources] + added))


def harmless(cell: str) -> str:
    """The cell, with an apostrophe first if a spreadsheet would run it as a formula."""
    formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    if formula and not is_number(cell) and not holds_no_value(cell):
        return "'" + cell
    return cell


def _understood(column: Column) -> Callable[[int], str]:
    if column.problem:
        return column.cell
    if column.type == "number":
        numbers = column.numbers()
        return lambda row: spell_number(numbers[row])
    if column.type == "date":
        days = column.days()
        return lambda row: "" if math.isnan(days[row]) else spell_date(days[row])
    codes, labels = column.categories()
    return lambda row: labels[codes[row]] if codes[row] >= 0 else ""
