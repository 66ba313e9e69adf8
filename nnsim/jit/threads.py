"""The worker threads of a program of kernels, and how work is cut up for them."""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise
from math import inf
from pathlib import Path

MOST_THREADS = 8


def cores() -> int:
    """How many this process may keep busy. Part of a core does not count, as idle workers spin."""
    allowed = getattr(os, "sched_getaffinity", None)  # not on every system
    return max(1, int(min(len(allowed(0)) if allowed else os.cpu_count() or 1, cpu_quota())))


@cache
def cpu_quota(root: Path = Path("/")) -> float:
    """In cores: the tightest limit of this process's Linux cgroups and those above them."""
    quotas = [inf]
    with suppress(OSError, ValueError):  # another system
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            # Version 1 names its controllers, and version 2 does not.
            mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            # In a container the path may be the host's, with the group itself at the mount.
            for group in (own := Path(path.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):  # not there, or "max"
                    text = " ".join((mount / group / name).read_text() for name in files)
                    quota, period = map(int, text.split())
                    quotas.append(quota / period if min(quota, period) > 0 else inf)
    return min(quotas)


def team_size() -> int:
    """The threads that one program may use. OMP_NUM_THREADS is the usual way to ask for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked) if asked.isdecimal() else cores(), MOST_THREADS))


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "nnsim-helper")


if hasattr(os, "register_at_fork"):  # a forked process inherits the pools without their threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def offer(work: Callable[[], object], workers: int) -> None:
    """To one of so many worker threads. The caller must be able to do without."""
    with suppress(RuntimeError):  # the main thread has ended, or the system has no more threads
        _pool(workers).submit(work)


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
def yield_address() -> int:
    """The address of the system's function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0
