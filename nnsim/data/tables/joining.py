"""Inputs and targets that were given apart, as one table."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from nnsim.data.readers import table_from_memory
from nnsim.data.table import Table, unique_names
from nnsim.errors import NnsimError


def joined_table(x: object, y: object, known: Sequence[str] = ()) -> tuple[Table, list[str]]:
    """One table of inputs and targets, and the targets' names: y, or y1, y2..., if unnamed."""
    inputs, targets = table_from_memory(x), table_from_memory(y)
    if len(inputs) != len(targets):
        raise NnsimError(f"There are {len(inputs):,} rows of inputs but {len(targets):,} of y.")
    names = [column.name for column in targets.columns]
    if len(known) == len(names) and set(known) != set(names):
        names = list(known)
    elif not targets.has_header:
        names = ["y"] if len(names) == 1 else [f"y{i + 1}" for i in range(len(names))]
    names = unique_names(names, taken=[column.name for column in inputs.columns])
    renamed = [copy(column) for column in targets.columns]
    for column, name in zip(renamed, names, strict=True):
        column.name = name
    return replace(inputs, columns=(*inputs.columns, *renamed)), names
