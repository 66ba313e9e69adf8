"""From a pattern or a pair, whole or damaged, to the state of a memory, and back."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.patterns.codes import Code
from nnsim.data.table import Reading, Table
from nnsim.data.tables.source import is_one_row, new_rows
from nnsim.data.targets import Answer, Answers, NumberTarget
from nnsim.data.writing import Sheet
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call
from nnsim.progress import OnProgress, silent
from nnsim.tensors import (
    MAIN_INPUT,
    Array,
    Batch,
    DataSpec,
    Examples,
    Rows,
    TensorSpec,
    copy_rows,
    copy_targets,
)

SPURIOUS = "The memory came to rest on something that was never stored."


def digest(cells: Sequence[str]) -> int:
    return zlib.crc32("\0".join(cells).encode(errors="replace"))


@dataclass(frozen=True)
class PatternExamples:
    specs: DataSpec
    signs: Array  # (examples, neurons)

    def __len__(self) -> int:
        return len(self.signs)

    def fill(self, batch: Batch) -> list[Call]:
        return [
            copy_rows.bind(self.signs, batch.rows, batch.inputs[MAIN_INPUT]),
            *copy_targets(None, batch),
        ]


class _Recalled(Answer):
    def texts(self) -> list[str]:
        return list(self.values)


class PatternEncoding(Encoding):
    """The sides of a pair lie one after the other. A side that is left empty is all 0."""

    kind: Literal["patterns"] = "patterns"
    judges_strangeness = False

    sides: Annotated[tuple[str, ...], Field(min_length=1, max_length=2)]
    code: Code
    stored: tuple[int, ...]  # digests, to tell a real memory from a mixture
    reading: Reading = Reading()
    fingerprinted = "kind targets sides code stored reading"

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.sides), *self.code.shape

    @property
    def specs(self) -> DataSpec:
        return replace(DataSpec.mirroring(TensorSpec((prod(self.shape),))), signs=True)

    def read(self, data: object, on_progress: OnProgress = silent) -> Table:
        return new_rows(data, self.reading, self.sides, on_progress)

    def disclosures(self) -> list[str]:
        return ["the patterns that it stores"]

    def is_one(self, data: object) -> bool:
        return is_one_row(data)

    def labelled(self, data: object, answers: Any) -> Table:
        raise NnsimError("A memory has no target. Give both sides as columns of one table.")

    def cells(self, table: Table) -> list[list[str]]:
        """Each row's sides: by name, or in order where the table has no names."""
        named = {column.name: column for column in table.columns}
        if not table.has_header:
            named = dict(zip(self.sides, table.columns, strict=False))
        if not named.keys() & set(self.sides):
            wanted = " or ".join(f'"{side}"' for side in self.sides)
            raise NnsimError(f"The model needs the column {wanted}, which is not there.")
        return [
            [named[side].cell(row).strip() if side in named else "" for side in self.sides]
            for row in range(len(table))
        ]

    def state(self, cells: Sequence[str]) -> Array:
        return np.array([self.code.encode(cell) for cell in cells], np.float32).ravel()

    def spelt(self, state: Array) -> list[str]:
        return [self.code.decode(side) for side in state.reshape(self.shape)]

    def encode(
        self, raw: Table, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        signs = np.array([self.state(cells) for cells in self.cells(raw)])
        return Encoded(PatternExamples(self.specs, signs), np.full(len(raw), "", object))

    def decode(self, outputs: Array, examples: Examples, rows: Rows) -> tuple[Answer, ...]:
        texts = np.array([self.spelt(state) for state in outputs], object)
        return tuple(
            _Recalled(NumberTarget.plain(side), own, None)
            for side, own in zip(self.sides, texts.T, strict=True)
        )

    def gathered(self, raw: Table, answers: Answers) -> Answers:
        recalled = zip(*(answer.texts() for answer in answers.each), strict=True)
        reasons = ["" if digest(cells) in self.stored else SPURIOUS for cells in recalled]
        return replace(answers, unfamiliar=np.array(reasons, object))

    def truths(self, raw: Table) -> tuple[Array, ...]:
        return ()

    def sheet(
        self, raw: Table, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        return Sheet(raw, added, rows)
