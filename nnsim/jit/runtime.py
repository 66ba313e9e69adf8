"""The loops that call kernels from machine code: in order, on spans of rows, and on threads.

Each returns 0, or the address of the first failure among the kernels that it called.

A task is a cache line of four words: its state, a compiled kernel, that kernel's arguments and its
failure. Handing one over takes well under a microsecond. The thread that runs a program opens the
tasks and takes them too, so a worker that is late or absent costs speed and nothing else. Each
thread begins at a place of its own, and so meets the same data, still in its cache, in every step.
"""

from collections.abc import Callable
from typing import Any

import numba.extending
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from nnsim.jit.compiler import compile_formula

Table = NDArray[np.int64]
DONE, OPEN, TAKEN = range(3)
KERNEL, ARGUMENTS, FAILURE, LINE = 8, 16, 24, 64  # bytes from the start of a task
# Spins of a waiting thread before it yields to others. On a busy machine, yielding costs a whole
# time slice: a worker can afford that, and the thread that runs the program cannot.
WORKER_SPINS, RUNNER_SPINS = 2_000, 50_000
_WORD = ir.IntType(64)
_POINTER = _WORD.as_pointer()
intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic


@intrinsic
def _call(typing: Any, function: Any, block: Any) -> Any:
    """The C function at an address, with one address as its argument."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = builder.inttoptr(values[0], ir.FunctionType(_POINTER, [_POINTER]).as_pointer())
        result = builder.call(callee, [builder.inttoptr(values[1], _POINTER)])
        return builder.ptrtoint(result, _WORD)

    return types.int64(function, block), generate


@intrinsic
def _atomic_load(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(values[0], _POINTER), "acquire", 8)

    return types.int64(types.int64), generate


@intrinsic
def _atomic_store(typing: Any, address: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(values[1], builder.inttoptr(values[0], _POINTER), "release", 8)

    return types.void(types.int64, types.int64), generate


@intrinsic
def _claim(typing: Any, task: Any) -> Any:
    """Of the threads that try it on an open task, one gets True."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        at = builder.inttoptr(values[0], _POINTER)
        swapped = builder.cmpxchg(at, _WORD(OPEN), _WORD(TAKEN), "acquire", "monotonic")
        return builder.extract_value(swapped, 1)

    return types.boolean(types.int64), generate


@intrinsic
def _pause(typing: Any) -> Any:
    """Tells an x86 core that this loop only waits, so that its other thread may go faster."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if builder.module.triple.startswith("x86"):
            kind, name = ir.FunctionType(ir.VoidType(), []), "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), generate


def run_in_order(table: Table, repeats: Table) -> Any:
    """Each row of the table is the address of a compiled kernel and that of its arguments."""
    for _ in range(repeats[0]):
        for row in range(len(table)):
            failure = _call(table[row, 0], table[row, 1])
            if failure:
                return failure
    return 0


def run_on_spans(address: int, block: Table, cuts: Table, bounds: Table, count: Table) -> Any:
    """Before each call, the arrays in the block of arguments are pointed at one span of rows."""
    for span in range(count[0]):
        start, rows = bounds[span, 0], bounds[span, 1] - bounds[span, 0]
        for cut in range(len(cuts)):
            at, data, numbers, length = cuts[cut, 0], cuts[cut, 1], cuts[cut, 2], cuts[cut, 3]
            block[at + 2], block[at + 5] = rows * numbers, rows * length
            block[at + 4] = data + start * numbers * block[at + 3]
        failure = _call(address, block.ctypes.data)
        if failure:
            return failure
    return 0


@compile_formula
def _take_tasks(tasks: Any, count: int, first: int) -> None:
    for turn in range(count):
        task = tasks + LINE * ((first + turn) % count)
        if _atomic_load(task) == OPEN and _claim(task):
            failure = _call(_atomic_load(task + KERNEL), _atomic_load(task + ARGUMENTS))
            _atomic_store(task + FAILURE, failure)
            _atomic_store(task, DONE)


@compile_formula
def _spin(spins: int, most: int, yield_thread: int) -> int:
    _pause()
    if spins > most:
        _call(yield_thread, 0)
    return spins + 1


def run_tasks(table: Table, yield_thread: int) -> Any:
    """Waits for every task even after a failure, so that no thread still writes when it returns."""
    tasks, count, spins = np.int64(table.ctypes.data), len(table), 0
    # From the last: by the time that a worker sees its first task open, the rest of its share is.
    for task in range(count - 1, 0, -1):
        _atomic_store(tasks + LINE * task, OPEN)
    failure = _call(table[0, 1], table[0, 2])
    _take_tasks(tasks, count, 1)
    for task in range(1, count):
        while _atomic_load(tasks + LINE * task) != DONE:
            spins = _spin(spins, RUNNER_SPINS, yield_thread)
        failure = failure or _atomic_load(tasks + LINE * task + FAILURE)
    return failure


def run_worker(shares: Table, running: Table, yield_thread: int) -> None:
    """Each row of `shares` has the address and length of a table, and where this thread begins."""
    spins = 0
    while _atomic_load(np.int64(running.ctypes.data)):
        spins = _spin(spins, WORKER_SPINS, yield_thread)
        for row in range(len(shares)):
            tasks, count, first = shares[row, 0], shares[row, 1], shares[row, 2]
            if _atomic_load(tasks + LINE * first) == OPEN:
                _take_tasks(tasks, count, first)
                spins = 0
