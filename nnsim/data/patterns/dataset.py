"""What a memory is to store: a table of one column of patterns, or two columns of pairs."""

from collections.abc import Sequence
from math import prod
from typing import Any, Literal, Self

import numpy as np

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.patterns.codes import fit_code
from nnsim.data.patterns.encoding import PatternEncoding, digest
from nnsim.data.split import Parts
from nnsim.data.table import Table
from nnsim.data.tables.source import TableSource, Typed
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent

MOST_PATTERNS, MOST_NEURONS = 1000, 4096


def cells_of(table: Table) -> list[list[str]]:
    if len(table) and (len(table.columns) > 2 or len(table) > MOST_PATTERNS):
        raise NnsimError(
            f"Patterns are one column of words or drawings, or two for pairs, in at most "
            f"{MOST_PATTERNS:,} rows. This table has {len(table.columns):,} columns and "
            f"{len(table):,} rows."
        )
    return [[column.cell(row).strip() for column in table.columns] for row in range(len(table))]


class PatternDataset(TableSource):
    """Words or drawings, alone or in pairs, for a memory to store."""

    kind: Literal["patterns"] = "patterns"
    title = "Patterns"
    encodings = (PatternEncoding,)
    no_folds = "A memory is meant to hold all its patterns, so none can be held out."

    def holding(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Self:
        """With these cells kept in the project. A file that they came from is left as it is."""
        return self.changed(path=None, typed=Typed.checked(names=names, rows=rows))

    def prepare(self, raw: Table, on_progress: OnProgress = silent) -> Prepared:
        cells = cells_of(raw)
        rows = np.flatnonzero([all(row) for row in cells])
        if not len(rows):
            raise NnsimError("There is nothing to store yet. Add a pattern.")
        encoding = PatternEncoding(
            targets=(),
            sides=tuple(column.name for column in raw.columns),
            code=fit_code([cell for row in rows for cell in cells[row]]),
            stored=tuple(digest(cells[row]) for row in rows),
        )
        if (neurons := prod(encoding.shape)) > MOST_NEURONS:
            raise NnsimError(
                f"These patterns need {neurons:,} neurons; the limit is {MOST_NEURONS:,}. "
                "Make the longest shorter."
            )
        remarks = (f"Not stored, as a side is empty: {len(cells) - len(rows):,} of the rows.",)
        # A memory is judged on what it was given, so nothing is held out.
        parts = Parts(rows, rows[:0], rows[:0], tiny=True)
        encoded = encoding.encode(raw)
        return Prepared(self, raw, parts, encoding, encoded, (), remarks[: len(rows) < len(cells)])

    def describe(self, raw: Table) -> dict[str, Any]:
        columns = [
            {"name": column.name, "type": "text", "role": "input", "reason": "", "problem": ""}
            | {"missing": sum(not row[side] for row in cells_of(raw))}
            for side, column in enumerate(raw.columns)
        ]
        return Dataset.describe(self, raw) | {"columns": columns}
