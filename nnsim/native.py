"""The one place that speaks to Numba: it turns kernels into C functions, cached on disk."""

import ctypes
import hashlib
from collections.abc import Callable
from functools import cache
from threading import Lock
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nnsim import native_lanes  # noqa: F401  teaches Numba the arithmetic of lanes
from nnsim.files import kernel_cache

# Every fast-math licence but "no NaN" and "no infinity", so that divergence stays visible.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"afn", "arcp", "contract", "nsz", "reassoc"},
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_CONFIG_LOCK = Lock()


class Compiled(NamedTuple):
    """A C function that takes the address of a block of arguments."""

    address: int
    run: Callable[[int], None]
    owner: object


@cache
def compile_formula(function: Callable[..., Any]) -> Any:
    return numba.njit(function, forceinline=True, **_OPTIONS)


def compile_kernel(function: Callable[..., None], name: str, words: tuple[str, ...]) -> Compiled:
    # Numba files its cache under the function's name, so each kernel gets its own copy of the
    # entry point, with the kernel itself as the global `_kernel`.
    scope = {"__name__": __name__, "_kernel": numba.njit(function, **_OPTIONS)}
    entry = FunctionType(_entry.__code__, scope)
    entry.__qualname__ = f"{function.__name__}_{_digest(name, *words)}"
    signature = types.void(types.CPointer(types.Tuple([_type(word) for word in words])))

    folder = kernel_cache()
    with _CONFIG_LOCK:
        others = numba.config.CACHE_DIR  # a program that imports nnsim may use Numba too
        numba.config.CACHE_DIR = str(folder or others)
        try:
            owner = numba.cfunc(signature, cache=folder is not None)(entry)
        finally:
            numba.config.CACHE_DIR = others
    return Compiled(owner.address, ctypes.CFUNCTYPE(None, ctypes.c_void_p)(owner.address), owner)


_kernel: Any = None


def _entry(block: Any) -> None:
    _kernel(*block[0])


def _digest(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def _type(word: str) -> object:
    name, _, dimensions = word.partition("_")
    number = numba.from_dtype(np.dtype(name))
    return types.Array(number, int(dimensions[:-1]), "C") if dimensions else number


def _typed_call(context: Any, function: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        callee = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [pointer]).as_pointer())
        builder.call(callee, [builder.inttoptr(values[1], pointer)])

    return types.void(function, block), generate


call = intrinsic(_typed_call)  # of the C function at an address, with one address


def run_table(table: NDArray[np.int64], repeats: NDArray[np.int64]) -> None:
    """Each row of the table is the address of a compiled kernel and that of its arguments."""
    for _ in range(repeats[0]):
        for row in range(len(table)):
            call(table[row, 0], table[row, 1])


def run_sliced(
    address: int,
    block: NDArray[np.int64],
    cuts: NDArray[np.int64],
    bounds: NDArray[np.int64],
    count: NDArray[np.int64],
) -> None:
    """Before each call, the arrays in the block of arguments are pointed at one span of rows."""
    for span in range(count[0]):
        start, rows = bounds[span, 0], bounds[span, 1] - bounds[span, 0]
        for cut in range(len(cuts)):
            at, data, numbers, length = cuts[cut, 0], cuts[cut, 1], cuts[cut, 2], cuts[cut, 3]
            block[at + 2], block[at + 5] = rows * numbers, rows * length
            block[at + 4] = data + start * numbers * block[at + 3]
        call(address, block.ctypes.data)
