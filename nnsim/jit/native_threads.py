"""How threads share tasks in machine code, where handing one over takes well under a microsecond.

A task is a cache line of three words: its state, a compiled kernel and that kernel's arguments.
The thread that runs a program opens the tasks and takes them too, so a helper that is late or
absent costs speed and nothing else. Each thread begins at a place of its own, and so meets the same
data, still in its cache, in every step.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from nnsim.jit.kernels import formula
from nnsim.jit.native import call

DONE, OPEN, TAKEN = range(3)
LINE = 64
# Looks that a waiting thread takes before it gives way to others. On a busy machine, giving way
# costs a whole turn: a helper can afford that, and the thread that runs the program cannot.
HELPER_PATIENCE, RUNNER_PATIENCE = 2_000, 50_000
_WORD, _NOTHING = ir.IntType(64), numba.types.void


def _typed_read(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(values[0], _WORD.as_pointer()), "acquire", 8)

    return numba.int64(numba.int64), generate


def _typed_write(typing: Any, address: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        at = builder.inttoptr(values[0], _WORD.as_pointer())
        builder.store_atomic(values[1], at, "release", 8)

    return _NOTHING(numba.int64, numba.int64), generate


def _typed_claim(typing: Any, task: Any) -> Any:
    """Of the threads that try it on an open task, one gets True."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        at = builder.inttoptr(values[0], _WORD.as_pointer())
        swapped = builder.cmpxchg(at, _WORD(OPEN), _WORD(TAKEN), "acquire", "monotonic")
        return builder.extract_value(swapped, 1)

    return numba.boolean(numba.int64), generate


def _typed_rest(typing: Any) -> Any:
    """Tells an x86 core that this loop only waits, so that its other thread may go faster."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if builder.module.triple.startswith("x86"):
            kind, name = ir.FunctionType(ir.VoidType(), []), "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return _NOTHING(), generate


_read, _write, _claim, _rest = map(
    numba.extending.intrinsic, (_typed_read, _typed_write, _typed_claim, _typed_rest)
)


@formula
def _take_tasks(tasks: Any, count: int, first: int) -> None:
    for turn in range(count):
        task = tasks + LINE * ((first + turn) % count)
        if _read(task) == OPEN and _claim(task):
            call(_read(task + 8), _read(task + 16))
            _write(task, DONE)


@formula
def _wait(looks: int, patience: int, give_way: int) -> int:
    _rest()
    if looks > patience:
        call(give_way, 0)
    return looks + 1


def run_tasks(table: NDArray[np.int64], give_way: int) -> None:
    tasks, count, looks = np.int64(table.ctypes.data), len(table), 0
    # From the last: by the time that a helper sees its first task open, the rest of its share is.
    for task in range(count - 1, 0, -1):
        _write(tasks + LINE * task, OPEN)
    call(table[0, 1], table[0, 2])
    _take_tasks(tasks, count, 1)
    for task in range(1, count):
        while _read(tasks + LINE * task) != DONE:
            looks = _wait(looks, RUNNER_PATIENCE, give_way)


def help_with(shares: NDArray[np.int64], running: NDArray[np.int64], give_way: int) -> None:
    """Each row of `shares` has the address and length of a table, and where this thread begins."""
    looks = 0
    while _read(np.int64(running.ctypes.data)):
        looks = _wait(looks, HELPER_PATIENCE, give_way)
        for row in range(len(shares)):
            tasks, count, first = shares[row, 0], shares[row, 1], shares[row, 2]
            if _read(tasks + LINE * first) == OPEN:
                _take_tasks(tasks, count, first)
                looks = 0
