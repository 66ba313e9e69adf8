"""Encoded texts, with any other columns of their table."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from nnsim.data.tables.examples import TableExamples
from nnsim.jit.kernels import Call
from nnsim.tensors import (
    MAIN_INPUT,
    Array,
    Batch,
    DataSpec,
    Rows,
    copy_rows,
    copy_sequences,
    copy_sparse,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COLUMNS_INPUT = "columns"
_BLOCK = 2000  # rows


@dataclass(frozen=True)
class TextExamples:
    """A row of `main` holds a bag of words and then the columns, or a sequence's ids in order."""

    specs: DataSpec
    main: "csr_array"
    columns: TableExamples  # also holds the targets

    def __len__(self) -> int:
        return len(self.columns)

    def fill(self, batch: Batch) -> list[Call]:
        calls, main = [], self.main
        if MAIN_INPUT in batch.inputs and self.specs.inputs[MAIN_INPUT].ragged:
            calls.append(copy_sequences(main.data, main.indptr.astype(np.int64), batch, MAIN_INPUT))
        elif MAIN_INPUT in batch.inputs:
            calls.append(copy_sparse(main.indptr, main.indices, main.data, batch, MAIN_INPUT))
        if (out := batch.inputs.get(COLUMNS_INPUT)) is not None:
            calls += self.columns.fill(replace(batch, inputs={MAIN_INPUT: out}, target=None))
        if batch.target is not None:
            assert self.columns.targets is not None
            calls.append(copy_rows.bind(self.columns.targets, batch.rows, batch.target))
        return calls


def beside(bags: "csr_array", columns: TableExamples) -> "csr_array":
    """One sparse input of both, so that any chain of layers sees the words and the columns."""
    from scipy.sparse import csr_array, hstack

    if not columns.specs.inputs[MAIN_INPUT].size:
        return bags
    return csr_array(hstack([bags, sparse_rows(columns, np.arange(len(columns)))], format="csr"))


def sparse_rows(columns: TableExamples, rows: Rows) -> "csr_array":
    """(rows, inputs)."""
    from scipy.sparse import csr_array, vstack

    blocks = []
    for some in np.split(rows, range(_BLOCK, len(rows), _BLOCK)):
        out: Array = np.empty((len(some), columns.specs.inputs[MAIN_INPUT].size), np.float32)
        for call in columns.fill(Batch(np.ascontiguousarray(some), {MAIN_INPUT: out}, None)):
            call()
        blocks.append(csr_array(out))
    return csr_array(vstack(blocks, format="csr"))
