"""The two ways in which a column's cells are held."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns.cells import spell_number

# Past this many distinct numbers nobody reads them as labels, and looking each one up is slow.
_MOST_SPELLINGS = 300


@dataclass(eq=False)
class Texts:
    """Each distinct cell once, so that each is parsed once. Row `i` is `distinct[codes[i]]`."""

    codes: NDArray[np.intp] | NDArray[np.int32]
    distinct: Sequence[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        seen: dict[str, int] = {}
        codes = [seen.setdefault(cell, len(seen)) for cell in cells]
        return cls(np.array(codes, np.intp), list(seen))

    def cell(self, row: int) -> str:
        return self.distinct[int(self.codes[row])]

    def is_empty(self) -> bool:
        return not any(map(str.strip, self.distinct))

    def as_texts(self) -> Self:
        return self


@dataclass(eq=False)
class Numbers:
    """Cells that arrived as finite numbers or NaN. `spelling` gives a row's cell as it was."""

    values: NDArray[np.float64]
    spelling: Callable[[int], str] | None = None

    def cell(self, row: int) -> str:
        return self.spelling(row) if self.spelling else spell_number(self.values[row])

    def is_empty(self) -> bool:
        return not self.cell(0).strip() and bool(np.isnan(self.values).all())

    def as_texts(self) -> Texts:
        values, rows, codes = np.unique(self.values, return_index=True, return_inverse=True)
        if len(values) > _MOST_SPELLINGS:
            return Texts(codes, [spell_number(value) for value in values.tolist()])
        return Texts(codes, [self.cell(row) for row in rows.tolist()])


Cells = Texts | Numbers
