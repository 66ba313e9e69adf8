"""What the data side hands to the engine. Both know this module; neither knows the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nnsim.jit.kernels import Call, aligned, as_flat, kernel

Array = NDArray[Any]
Rows = NDArray[np.int64]
Span = tuple[int, int]
TensorKind = Literal["dense", "ids", "sparse"]


@dataclass(frozen=True)
class TensorSpec:
    """What one example looks like at some point of the network."""

    shape: tuple[int, ...]
    probs: tuple[Span, ...] = ()
    """Stretches (start, stop) of values that are probabilities of classes. The values of a stretch
    add up to 1, except that a stretch of one value is the probability of "yes"."""
    kind: TensorKind = "dense"
    """How the last axis is held. "ids": it is one-hot, and the index of the 1 stands for it, or -1
    for none. "sparse": it is mostly 0, and only the other numbers are listed."""
    ragged: bool = False  # sequences differ in length, and the shape holds the longest
    medians: tuple[int, ...] = ()  # places of a target's numbers whose median is to be learnt

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_picture(self) -> bool:
        """Whether the shape is (height, width, channels)."""
        return len(self.shape) == 3

    @property
    def is_sequence(self) -> bool:
        """Whether the shape is (steps, channels)."""
        return len(self.shape) == 2

    @property
    def held(self) -> tuple[int, ...]:
        """The shape of one example in a buffer."""
        return self.shape[:-1] if self.kind == "ids" else self.shape

    def buffer(self, count: int, dtype: type[np.floating]) -> Array:
        return aligned((count, *self.held), np.int32 if self.kind == "ids" else dtype)

    def __str__(self) -> str:
        return "×".join(map(str, self.shape))


@dataclass(frozen=True)
class DataSpec:
    """What a dataset offers a graph: inputs by name, and a target if it has one."""

    inputs: Mapping[str, TensorSpec]
    target: TensorSpec | None
    augmented: bool = field(default=False, compare=False)  # data augmentation varies the inputs
    stream: bool = False  # each example goes on where the one before it ends
    weighted: bool = False  # the examples, or their steps, say how much each counts in the loss
    mirrored: bool = False  # unsupervised: the data's own inputs stand in for a target
    signs: bool = False  # the inputs are patterns of +1 and -1, with 0 for "not known"

    @classmethod
    def mirroring(cls, spec: TensorSpec) -> "DataSpec":
        return cls({MAIN_INPUT: spec}, TensorSpec((spec.size,)), mirrored=True)


MAIN_INPUT = "main"


class SparseIndices(NamedTuple):
    """Where the numbers of a sparse batch belong. They are packed at the start of its buffer."""

    starts: Rows  # (batch + 1,): example i has the numbers from starts[i] to starts[i + 1]
    columns: Array  # int32, one for each number


@dataclass(frozen=True)
class Batch:
    """The buffers that one step reads. `rows` says which examples belong in them."""

    rows: Rows  # (batch,)
    inputs: Mapping[str, Array]  # each (batch, *spec.held)
    target: Array | None  # (batch, outputs); None when only answers are wanted
    rng: np.random.Generator | None = None  # given only while training
    lengths: Mapping[str, Rows] = field(default_factory=dict)  # (batch,), of ragged inputs
    entries: Mapping[str, SparseIndices] = field(default_factory=dict)  # of sparse inputs
    weights: Array | None = None  # (batch,) or (batch, steps): 0 masks, and 1 is usual


class Examples(Protocol):
    """Encoded examples, held however suits them and unpacked one batch at a time."""

    @property
    def specs(self) -> DataSpec: ...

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


def copy_targets(targets: Array | None, batch: Batch) -> list[Call]:
    """To follow the calls that fill the inputs, which stand in where there are no `targets`."""
    if batch.target is None:
        return []
    if targets is None:
        inputs = as_rows(batch.inputs[MAIN_INPUT])
        assert inputs.shape == batch.target.shape
        return [copy_rows.bind(inputs, np.arange(len(inputs)), batch.target)]
    return [copy_rows.bind(targets, batch.rows, batch.target)]


@kernel
def _copy_windows(values: Array, firsts: Rows, rows: Rows, spacing: int, out: Array) -> None:
    for i in range(len(rows)):
        for step in range(out.shape[1]):
            for c in range(out.shape[2]):
                out[i, step, c] = values[firsts[rows[i]] + step * spacing, c]


def copy_windows(values: Array, firsts: Rows, rows: Rows, out: Array, spacing: int = 1) -> Call:
    """Example r is every `spacing`-th row of `values` from `firsts[r]` on, as many as fit `out`."""
    values = as_rows(values)
    steps = out.reshape(len(out), -1, values.shape[1], copy=False)
    return _copy_windows.bind(values, firsts, rows, spacing, steps)


@kernel
def _copy_sequences(values: Array, bounds: Rows, rows: Rows, out: Array, lengths: Rows) -> None:
    width = out.shape[2]
    for i in range(len(rows)):
        start = bounds[rows[i]]
        lengths[i] = min(bounds[rows[i] + 1] - start, out.shape[1])
        for step in range(lengths[i]):
            for c in range(width):
                out[i, step, c] = values[(start + step) * width + c]


def copy_sequences(values: Array, bounds: Rows, batch: Batch, name: str) -> Call:
    """Example r is the rows `bounds[r]` to `bounds[r + 1]` of `values`, as far as they fit."""
    out = batch.inputs[name]
    steps = out.reshape(*out.shape[:2], -1, copy=False)
    return _copy_sequences.bind(as_flat(values), bounds, batch.rows, steps, batch.lengths[name])


@kernel
def _copy_sparse(
    bounds: Array,
    indices: Array,
    values: Array,
    rows: Rows,
    starts: Rows,
    columns: Array,
    out: Array,
) -> None:
    count = 0
    for i in range(len(rows)):
        for entry in range(bounds[rows[i]], bounds[rows[i] + 1]):
            columns[count], out[count] = indices[entry], values[entry]
            count += 1
        starts[i + 1] = count


def copy_sparse(bounds: Array, indices: Array, values: Array, batch: Batch, name: str) -> Call:
    """From the three arrays of a CSR matrix that names no column twice in a row."""
    out = *batch.entries[name], as_flat(batch.inputs[name])
    return _copy_sparse.bind(bounds, indices, values, batch.rows, *out)


@kernel
def _copy_stretches(ids: Array, rows: Rows, shift: int, out: Array) -> None:
    for i in range(len(rows)):
        for step in range(out.shape[1]):
            at = rows[i] * out.shape[1] + step + shift
            out[i, step] = np.int32(ids[at]) if at < len(ids) else -1


@dataclass(frozen=True)
class StreamExamples:
    """One long run of symbols, in stretches of `steps`. Each step's target is the next symbol."""

    ids: Array
    symbols: int
    steps: int

    @property
    def specs(self) -> DataSpec:
        shape = self.steps, self.symbols
        target = TensorSpec(shape, ((0, self.symbols),), "ids")
        return DataSpec({MAIN_INPUT: TensorSpec(shape, kind="ids")}, target, stream=True)

    def __len__(self) -> int:
        return max(-(-(len(self.ids) - 1) // self.steps), 0)

    def fill(self, batch: Batch) -> list[Call]:
        return [
            _copy_stretches.bind(self.ids, batch.rows, shift, out)
            for shift, out in enumerate([batch.inputs.get(MAIN_INPUT), batch.target])
            if out is not None
        ]


@dataclass(frozen=True)
class ArrayExamples:
    """Examples that are already two arrays with one row each."""

    inputs: Array
    targets: Array
    probs: tuple[Span, ...] = ()

    @property
    def specs(self) -> DataSpec:
        target = TensorSpec(self.targets.shape[1:], self.probs)
        return DataSpec({MAIN_INPUT: TensorSpec(self.inputs.shape[1:])}, target)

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
    return array.reshape(len(array), -1, copy=False)


def by_last_axis(array: Array) -> Array:
    """A view with one column a unit or channel: (everything else, last axis)."""
    return array.reshape(-1, array.shape[-1], copy=False)
