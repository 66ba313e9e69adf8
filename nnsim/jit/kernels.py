"""Compiled inner loops, and programs made of them.

A kernel is a plain Python function of arrays and numbers that returns nothing. Binding it to its
arguments gives a call. A `Program` is a list of calls; it runs each stretch of kernels in machine
code, so a whole epoch can pass without Python or its global lock. Kernels that are put
`side_by_side` share the machine's cores. A kernel makes no arrays, and what it raises reaches the
caller as a `KernelError`.
"""

import ctypes
import pickle
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby
from pkgutil import resolve_name
from time import perf_counter
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from nnsim.jit import threads

Call = Callable[[], object]
Signature = tuple[str, ...]
"""One word per argument: `int64`, `float64`, or an array such as `float32_2d`."""

P = ParamSpec("P")
Function = TypeVar("Function", bound=Callable[..., Any])


class _Formula:
    """A function that kernels may call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__qualname__}"

    def __call__(self, *args: Any) -> Any:
        return self.function(*args)

    @property
    def _numba_type_(self) -> object:
        """Numba asks for this when it meets the formula in a kernel."""
        from nnsim.jit.compiler import compile_formula

        return compile_formula(self.function)._numba_type_


def formula(function: Function) -> Function:
    """Mark a small function that kernels call. It is inlined into them."""
    return cast(Function, _Formula(function))


class Kernel(Generic[P]):
    """A loop that is compiled on first use. Arguments are C-ordered arrays, ints and floats."""

    def __init__(self, function: Callable[P, None]) -> None:
        self.function = function
        # Kernels made by one factory differ in the formulas that they close over.
        closed = [cell.cell_contents for cell in function.__closure__ or ()]
        if not all(isinstance(each, _Formula) for each in closed):
            raise TypeError(f"The kernel {function.__name__} can close over formulas only.")
        names = [function.__module__, function.__qualname__, *(each.name for each in closed)]
        self.name = "-".join(names)

    def bind(self, *args: P.args, **kwargs: P.kwargs) -> Call:
        """A call that runs this kernel on these arguments, as often as wanted."""
        if kwargs:
            raise TypeError(f"The kernel {self.function.__name__} takes its arguments in order.")
        return _KernelCall(self, args)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        self.bind(*args, **kwargs)()


def kernel(function: Callable[P, None]) -> Kernel[P]:
    """Mark a function as a kernel."""
    return Kernel(function)


@cache
def _compiled(loop: Kernel[...] | str, signature: Signature) -> Any:
    """A loop of `runtime.py` goes by name, so that Numba is imported only to compile."""
    from nnsim.jit.cache import load

    if isinstance(loop, str):
        return load(loop, signature, lambda: resolve_name(f"nnsim.jit.runtime:{loop}"))
    # The cache on disk follows nnsim's own source, and would miss a change to any other.
    own = loop.name.startswith("nnsim.")
    name = loop.name if own else f"{loop.name}-{id(loop)}"
    return load(name, signature, lambda: loop.function, on_disk=own)


def _packed(argument: object) -> tuple[str, bytes]:
    """An argument's type, and its bytes as Numba lays it out in memory."""
    if isinstance(argument, np.ndarray):
        if not (argument.flags.c_contiguous and argument.dtype.isnative):
            raise ValueError("kernels take only C-ordered arrays, in the machine's byte order")
        # Two null owners, so that compiled code keeps no reference counts.
        words = [0, 0, argument.size, argument.itemsize, argument.ctypes.data]
        words += [*argument.shape, *argument.strides]
        word = f"{argument.dtype.type.__name__}_{argument.ndim}d"
        return word, struct.pack(f"{len(words)}q", *words)
    if isinstance(argument, float | np.floating):
        return "float64", struct.pack("d", argument)
    if isinstance(argument, int | np.integer | np.bool_):
        return "int64", struct.pack("q", int(argument))
    raise TypeError(f"kernels take arrays and numbers only, not {type(argument).__name__}")


class KernelError(RuntimeError):
    """A kernel raised an exception."""


class _Pickled(ctypes.Structure):
    """The start of Numba's record of an exception: its class, arguments and place, pickled."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_int32))


class _Failure(ctypes.Structure):
    _fields_ = (("exception", ctypes.POINTER(_Pickled)), ("kernel", ctypes.c_char_p))

    def error(self) -> KernelError:
        pickled = self.exception.contents
        kind, arguments, place = pickle.loads(ctypes.string_at(pickled.data, pickled.size))
        raised = repr(kind(*arguments)) if kind else "an exception"
        where = " in {}, at {}:{}".format(*place) if place else ""
        return KernelError(f"The kernel {self.kernel.decode()} raised {raised}{where}.")


class _KernelCall:
    def __init__(self, loop: Kernel[...] | str, arguments: tuple[object, ...]) -> None:
        signature, blocks = zip(*map(_packed, arguments), strict=True)
        self.arguments = arguments  # keeps the arrays alive: the block holds bare addresses
        self.block = np.frombuffer(bytearray().join(blocks), np.int64)
        self.offsets = [0, *accumulate(len(block) // 8 for block in blocks[:-1])]
        self.inner: list[Call] = []  # keeps alive the calls that this one makes
        self.tasks: list[NDArray[np.int64]] = []  # tables of them, for other threads to help with
        compiled = _compiled(loop, signature)
        self._function = compiled.run
        self.addresses = (compiled.address, self.block.ctypes.data)

    def __call__(self) -> None:
        if failure := self._function(self.addresses[1]):
            raise _Failure.from_address(failure).error()


def _bound(call: Call) -> _KernelCall:
    if not isinstance(call, _KernelCall):
        raise TypeError(f"Machine code makes this call, so it must be a bound kernel: {call!r}")
    return call


class Spans(NamedTuple):
    """Stretches of rows, which kernels may change from one batch to the next."""

    bounds: NDArray[np.int64]  # (most, 2): start and stop
    used: NDArray[np.int64]  # one number: how many of them count

    @classmethod
    def room_for(cls, count: int) -> "Spans":
        return cls(np.zeros((count, 2), np.int64), np.array([count], np.int64))

    def only(self, call: Call, *arrays: NDArray[Any]) -> Call:
        """A bound kernel, run once for each span on just those rows of `arrays`.

        The kernel may have been given the arrays in any shape, flat for instance.
        """
        call = _bound(call)
        rows = {(array.ctypes.data, array.nbytes): len(array) for array in arrays}
        cuts = [
            (place, given.ctypes.data, given.size // count, len(given) // count)
            for place, given in zip(call.offsets, call.arguments, strict=True)
            if isinstance(given, np.ndarray)
            and (count := rows.get((given.ctypes.data, given.nbytes)))
        ]
        table = np.array(cuts, np.int64).reshape(-1, 4)
        return _calling([call], "run_on_spans", call.addresses[0], call.block, table, *self)


def repeated(calls: Iterable[Call], times: NDArray[np.int64]) -> Call:
    """Bound kernels in a loop. `times` holds one number, which may change."""
    inner = list(calls)
    table = np.array([_bound(call).addresses for call in inner], np.int64)
    call = _calling(inner, "run_in_order", table, times)
    call.tasks = [tasks for each in inner for tasks in _bound(each).tasks]
    return call


def side_by_side(jobs: Sequence[Sequence[Call]]) -> list[Call]:
    """Calls that do several lists of kernels in any order, or at once where cores are free."""
    if len(jobs := [job for job in jobs if job]) < 2:
        return [call for job in jobs for call in job]
    inner = [repeated(job, np.ones(1, np.int64)) for job in jobs]
    tasks = aligned((len(inner), 8), np.int64)
    tasks[:, 1:3] = [_bound(job).addresses for job in inner]
    call = _calling(inner, "run_tasks", tasks, threads.yield_address())
    call.tasks = [tasks]  # those within a job are left to the thread that takes it
    return [call]


def _calling(inner: list[Call], runner: str, *arguments: object) -> _KernelCall:
    call = _KernelCall(runner, arguments)
    call.inner = inner
    return call


class Program:
    """Calls to be made in order. Each is a bound kernel or any other function of no arguments."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._calls = list(calls)
        self._repeats = np.ones(1, np.int64)
        self._all_kernels = all(map(is_kernel, self._calls))
        self._stretches: list[Call] = []
        for compiled, group in groupby(self._calls, is_kernel):
            stretch = list(group)
            self._stretches += [repeated(stretch, self._repeats)] if compiled else stretch
        self._team, self._running = threads.team_size(), aligned((1,), np.int64)
        self._workers = _workers([*filter(is_kernel, self._stretches)], self._team, self._running)

    def __call__(self, times: int = 1) -> None:
        if self._all_kernels:
            self._repeats[0], times = times, 1
        try:
            self._running[0] = 1
            for worker in self._workers:
                threads.offer(worker, self._team - 1)
            for _ in range(times):
                for stretch in self._stretches:
                    stretch()
        finally:
            self._running[0] = 0


def _workers(calls: list[Call], team: int, running: NDArray[np.int64]) -> list[Call]:
    """For each further thread, a call that takes open tasks for as long as `running` holds 1."""
    tables = [tasks for call in calls for tasks in _bound(call).tasks]
    workers: list[Call] = []
    for place in range(1, team):
        if shares := [
            (tasks.ctypes.data, len(tasks), max(place, place * len(tasks) // team))
            for tasks in tables
            if place < len(tasks)
        ]:
            arguments = np.array(shares, np.int64), running, threads.yield_address()
            workers.append(_calling(calls, "run_worker", *arguments))
    return workers


def is_kernel(call: Call) -> bool:
    return isinstance(call, _KernelCall)


class Chunks:
    """Cuts repeated work into pieces of about 20 ms, so that it can report, pause and stop."""

    SECONDS = 0.02

    def __init__(self) -> None:
        self._size = 1

    def of(self, total: int, single: Callable[[], bool] = lambda: False) -> Iterator[range]:
        """Consecutive ranges that cover `total`; of one step each while `single()` is true."""
        done = 0
        while done < total:
            piece = range(done, min(total, done + (1 if single() else self._size)))
            yield piece
            done = piece.stop

    def run(self, work: Callable[[int], object], times: int) -> None:
        """Do `work(times)`, and size the next piece by how long it took."""
        started = perf_counter()
        work(times)
        fitting = int(times * self.SECONDS / max(perf_counter() - started, 1e-7))
        self._size = max(1, min(fitting, 16 * self._size))


def random_state(rng: np.random.Generator) -> NDArray[np.uint64]:
    """What a kernel needs for `random_bits`."""
    return rng.integers(2**63, size=1, dtype=np.uint64)


@formula
def random_bits(state: NDArray[np.uint64]) -> np.uint32:
    """The next 32 bits from Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.uint32(state[0] >> np.uint64(32))


def aligned(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """Zeros that start on a cache line, where vector loads and stores are quickest."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def as_flat(array: NDArray[Any]) -> NDArray[Any]:
    """A view with one axis. `ravel` may copy, and a kernel bound to a copy misses every change."""
    return array.reshape(-1, copy=False)
