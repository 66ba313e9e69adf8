"""The threads that help a program of kernels, and how work is cut up for them."""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise

MOST_THREADS = 8


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # not on every system
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def team_size() -> int:
    """The threads that one program may use. OMP_NUM_THREADS is the usual way to ask for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked) if asked.isdecimal() else cores(), MOST_THREADS))


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "nnsim-helper")


if hasattr(os, "register_at_fork"):  # a forked process inherits the pools without their threads
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def offer(work: Callable[[], object], helpers: int) -> None:
    """To one of so many helper threads. The caller must be able to do without."""
    with suppress(RuntimeError):  # the main thread has ended, or the system has no more threads
        _helpers(helpers).submit(work)


def parts(length: int, count: int, unit: int = 1) -> list[slice]:
    """At most `count` even stretches that cover a length, each starting at a multiple of `unit`."""
    units = -(-length // unit)
    count = max(1, min(count, units))
    edges = [min(length, unit * (units * i // count)) for i in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def stretches(length: int, most: int, unit: int = 1) -> list[slice]:
    """1, 2, 4 or 8 parts, which suit the usual numbers of cores without depending on them."""
    return parts(length, 2 ** (max(1, min(most, MOST_THREADS)).bit_length() - 1), unit)


@cache
def giving_way() -> int:
    """The address of the system's function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0
