"""Tables that are already in memory. Every row and every column is kept."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from nnsim.data.columns.cell_storage import Cells, Numbers, Texts
from nnsim.data.columns.cells import spell_number
from nnsim.data.table import Column, Table, check_size, unique_names
from nnsim.errors import NnsimError

# Whole numbers from here on may not survive as floats.
_LONG = 10**15
_ARRAY_BLOCK = 256


def table_from_cells(names: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A table typed in the app, or one row from a form."""
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise NnsimError(f"Row {number} has {len(row)} cells for {len(names)} columns.")
    columns = [Texts.of([row[i] for row in rows]) for i in range(len(names))]
    return _table(names, columns, len(rows))


def table_from_memory(data: object) -> Table:
    """A DataFrame, a dict of values (one row), a dict of lists, a list of dicts, or an array.

    An array has no header. One of a single dimension is one column.
    """
    if isinstance(data, Mapping):
        return _from_columns(data.items())
    frame: Any = data
    if hasattr(frame, "iloc"):
        frame = frame.to_frame() if frame.ndim == 1 else frame
        names = frame.columns.tolist()
        if names == list(range(len(names))):
            table = _from_array(frame)
        elif len(frame) == 1:  # pandas takes long to hand out each column
            (row,) = frame.to_numpy(object).tolist()
            table = _from_columns(
                zip(names, ([v] if is_column(v) else v for v in row), strict=True)
            )
        else:
            table = _from_columns(frame.items())
        index = frame.index.to_timestamp() if hasattr(frame.index, "to_timestamp") else frame.index
        if index.dtype.kind != "M":
            return table
        return replace(table, index=_from_columns([(index.name or "date", index)]).columns[0])
    if isinstance(data, Sequence) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        return _from_columns((key, [row.get(key) for row in data]) for key in keys)
    return _from_array(data)


def spell(value: object) -> str:
    """A Python value as the cell that a file would hold."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return spell_number(float(value))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def is_column(value: object) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _from_columns(items: Iterable[tuple[object, Any]]) -> Table:
    pairs = [(str(name), values) for name, values in items]
    lengths = {len(values) for _, values in pairs if is_column(values)} or {1}
    if len(lengths) > 1:
        raise NnsimError(f"The columns differ in length, from {min(lengths)} to {max(lengths)}.")
    (rows,) = lengths
    check_size(rows, len(pairs))
    columns = [
        _cells(values) if is_column(values) else _repeated(values, rows) for _, values in pairs
    ]
    return _table([name for name, _ in pairs], columns, rows)


def _repeated(value: object, rows: int) -> Cells:
    if isinstance(value, float) and not math.isinf(value):
        return Numbers(np.array([value] * rows))
    return Texts.of([spell(value)] * rows)


def _from_array(data: Any) -> Table:
    # As objects, so that NumPy neither turns a mixed row into strings nor fails on a ragged one.
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.ndim not in (1, 2):
        what = f"an array of {array.ndim} dimensions" if array.ndim else f"a {type(data).__name__}"
        raise NnsimError(f"A table is a DataFrame, a dict, a list or a 2-D array, not {what}.")
    if array.ndim == 1:
        if array.dtype == object and any(map(is_column, array)):
            raise NnsimError("The rows differ in length.")
        array = array[:, None]
    rows, width = array.shape
    check_size(rows, width)
    # Turning the array a block at a time stays in the cache; a column at a time would not.
    turned = np.empty((width, rows), array.dtype)
    for start in range(0, rows, _ARRAY_BLOCK):
        turned[:, start : start + _ARRAY_BLOCK] = array[start : start + _ARRAY_BLOCK].T
    return _table([""] * width, [_cells(values) for values in turned], rows, has_header=False)


def _cells(values: Any) -> Cells:
    if getattr(values, "ndim", 1) > 1:
        raise NnsimError(f"A column has one dimension, not {values.ndim}.")
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind in "iuf" and len(values):
        numbers = np.array(values, np.float64)
        size = max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
        # The rest go as text, where infinity gets its message and identifiers keep their digits.
        if not size >= (np.inf if kind == "f" else _LONG):
            return Numbers(numbers)
    return Texts.of(map(spell, values))


def _table(
    names: Sequence[str], columns: Sequence[Cells], rows: int, has_header: bool = True
) -> Table:
    lines = range(1, rows + 1)
    named = zip(unique_names(names), columns, strict=True)
    return Table(tuple([Column(name, cells, lines) for name, cells in named]), lines, has_header)
