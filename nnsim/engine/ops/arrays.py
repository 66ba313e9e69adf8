"""Clearing, copying and adding whole arrays."""

from collections.abc import Sequence

from nnsim.jit.kernels import Call, as_flat, kernel
from nnsim.tensors import Array


@kernel
def _clear(values: Array) -> None:
    for i in range(len(values)):
        values[i] = 0


@kernel
def _add(values: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += values[i]


@kernel
def _copy(values: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = values[i]


def clear(array: Array) -> Call:
    return _clear.bind(as_flat(array))


def add_to(out: Array, arrays: Sequence[Array]) -> list[Call]:
    return [_add.bind(as_flat(array), as_flat(out)) for array in arrays]


def total(arrays: Sequence[Array], out: Array) -> list[Call]:
    """Calls that make `out` the sum of one or more arrays."""
    return [_copy.bind(as_flat(arrays[0]), as_flat(out)), *add_to(out, arrays[1:])]
