"""What the data side hands to the engine. Both know this module; neither knows the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from nnsim.kernels import Call, kernel

Array = NDArray[Any]
Rows = NDArray[np.int64]
Span = tuple[int, int]


@dataclass(frozen=True)
class Form:
    """What one example looks like at some point of the network."""

    shape: tuple[int, ...]
    chances: tuple[Span, ...] = ()
    """Stretches (start, stop) of values that are chances of classes. The values of a stretch add
    up to 1, except that a stretch of one value is the chance of "yes"."""

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_picture(self) -> bool:
        """Whether the shape is (height, width, channels)."""
        return len(self.shape) == 3

    def __str__(self) -> str:
        return "×".join(map(str, self.shape))


@dataclass(frozen=True)
class Forms:
    """What a dataset offers a graph: inputs by name, and a target if it has one."""

    inputs: Mapping[str, Form]
    target: Form | None
    augmented: bool = field(default=False, compare=False)  # inputs are varied while training


MAIN_INPUT = "main"


@dataclass(frozen=True)
class Batch:
    """The buffers that one step reads. `rows` says which examples belong in them."""

    rows: Rows  # (batch,)
    inputs: Mapping[str, Array]  # each (batch, *shape)
    target: Array | None  # (batch, outputs); None when only answers are wanted
    rng: np.random.Generator | None = None  # given only while training


class Examples(Protocol):
    """Encoded examples, held however suits them and unpacked one batch at a time."""

    @property
    def forms(self) -> Forms: ...

    def __len__(self) -> int: ...

    def fill(self, batch: Batch) -> list[Call]:
        """Calls that write the examples then named in `batch.rows` into the batch's buffers.

        A batch may ask for only some of the inputs. Calls for different batches may run at once.
        """


@kernel
def copy_rows(source: Array, rows: Rows, out: Array) -> None:
    """Copy the chosen rows of `source` into the first columns of `out`."""
    for i in range(len(rows)):
        row, into = source[rows[i]], out[i]
        for j in range(len(row)):
            into[j] = row[j]


@dataclass(frozen=True)
class ArrayExamples:
    """Examples that are already two arrays with one row each."""

    inputs: Array
    targets: Array
    chances: tuple[Span, ...] = ()

    @property
    def forms(self) -> Forms:
        target = Form(self.targets.shape[1:], self.chances)
        return Forms({MAIN_INPUT: Form(self.inputs.shape[1:])}, target)

    def __len__(self) -> int:
        return len(self.inputs)

    def fill(self, batch: Batch) -> list[Call]:
        pairs = [(self.inputs, batch.inputs.get(MAIN_INPUT)), (self.targets, batch.target)]
        return [
            copy_rows.bind(as_rows(source), batch.rows, as_rows(out))
            for source, out in pairs
            if out is not None
        ]


def as_rows(array: Array) -> Array:
    """A view with one row an example: (batch, everything else)."""
    return array.reshape(len(array), -1)


def by_last_axis(array: Array) -> Array:
    """A view with one column a unit or channel: (everything else, last axis)."""
    return array.reshape(-1, array.shape[-1])
