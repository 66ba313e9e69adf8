import ctypes
import gc
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.engine.ops.arrays import add_to, clear, total
from nnsim.jit.kernels import (
    Chunks,
    KernelError,
    Program,
    Spans,
    aligned,
    kernel,
    repeated,
    side_by_side,
)
from nnsim.tensors import copy_rows


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_program_repeats_its_calls_in_order(dtype):
    count, doubled, seen = np.ones(3, dtype), np.zeros(3, dtype), []
    doubling = [*total([count, count], doubled), *total([doubled], count)]
    Program(doubling)(3)
    assert count.tolist() == [8, 8, 8]
    Program([*doubling, lambda: seen.append(count[0]), *doubling])(2)
    assert seen == [16, 64] and count[0] == 128


def test_a_program_keeps_its_arrays_alive():
    out = np.zeros(100_000)
    program = Program(total([np.full(len(out), 7.0)], out))
    gc.collect()
    np.full(len(out), -1.0)  # would take the place of a freed array
    program()
    assert (out == 7).all()


def test_kernels_refuse_strided_arrays():
    with pytest.raises(ValueError, match="C-ordered"):
        copy_rows(np.zeros((2, 4))[:, ::2], np.arange(2), np.zeros((2, 2)))
    with pytest.raises(ValueError, match="byte order"):
        clear(np.zeros(3, np.dtype(float).newbyteorder()))


@pytest.mark.parametrize("view", [np.s_[:, :2], np.s_[:, ::2], np.s_[::-1]])
def test_a_view_is_refused_and_never_copied(view):
    strided = np.zeros((3, 4))[view]
    whole = np.zeros(strided.shape)
    for source, out in (strided, whole), (whole, strided):
        with pytest.raises(ValueError, match=r"copy|C-ordered"):
            total([source], out)


def test_the_engine_never_calls_ravel_which_may_copy():
    sources = Path(nnsim.__file__).with_name("engine").rglob("*.py")
    assert not [path for path in sources if b".ravel(" in path.read_bytes()], "use as_flat"


def test_chunks_cover_the_work_once():
    chunks, done = Chunks(), []
    for piece in chunks.of(1000):
        chunks.run(lambda times: None, len(piece))
        done += piece
    assert done == list(range(1000))
    assert [len(piece) for piece in chunks.of(3, single=lambda: True)] == [1, 1, 1]


def test_aligned_arrays_are_zeros_on_a_cache_line():
    array = aligned((3, 5), np.float32)
    assert array.shape == (3, 5) and array.ctypes.data % 64 == 0 and not array.any()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_every_job_is_done_once_before_the_next_call(monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    counts, summed = np.zeros((7, 500)), np.zeros(500)
    jobs = [add_to(count, [np.ones(500)]) for count in counts]
    program = Program([*side_by_side(jobs), *add_to(summed, list(counts))])
    for _ in range(4):
        program(5000)
    assert (counts == 20_000).all() and (summed == 7 * 20_000 * 20_001 / 2).all()


def makes_an_array(a, out):
    out[0] = np.zeros(3)[0]


def adds_arrays(a, out):
    out[0] = (a + a)[0]


def uses_blas(a, out):
    out[0] = np.dot(a, a)


def returns(a, out):
    return 3


def raises_a_variable(a, out):
    raise ValueError(a[0])


@pytest.mark.parametrize(
    "function", [makes_an_array, adds_arrays, uses_blas, returns, raises_a_variable]
)
def test_a_kernel_that_asks_too_much_is_told_what_to_do(function):
    with pytest.raises(TypeError, match=rf"{function.__name__} cannot be compiled.*ctx\.buffer"):
        kernel(function)(np.ones(3), np.ones(3))


@kernel
def count_down(left):
    for i in range(len(left)):
        if left[i] == 0:
            raise ValueError("none left")
        left[i] -= 1


def failing():
    return pytest.raises(KernelError, match=r"count_down raised ValueError\('none left'\).*\.py:")


def test_what_a_kernel_raises_is_an_error_that_names_it():
    count_down(left := np.ones(1))
    with failing():
        count_down(left)


def test_so_is_what_numba_raises_for_it():
    @kernel
    def skip(out, step):
        for i in range(0, len(out), step):
            out[i] = 1

    with pytest.raises(KernelError, match="skip raised ValueError"):
        skip(np.zeros(3), 0)


@pytest.mark.parametrize(
    "run",
    [
        lambda calls: Program(calls)(10),
        lambda calls: Program([*calls, lambda: None])(10),
        lambda calls: Program([repeated(calls, np.array([2]))])(5),
        lambda calls: Chunks().run(Program(calls), 10),
    ],
    ids=["program", "with Python", "repeated", "chunked"],
)
def test_nothing_runs_after_a_kernel_has_raised(run):
    done = np.zeros(1)
    with failing():
        run([count_down.bind(np.array([3.0])), *add_to(done, [np.ones(1)])])
    assert done == 3


def test_a_kernel_may_raise_on_one_span_of_rows():
    left, spans = np.array([1.0, 0, 1]), Spans(np.array([[0, 1], [1, 2], [2, 3]]), np.array([3]))
    with failing():
        spans.only(count_down.bind(left), left)()
    assert left.tolist() == [0, 0, 1]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("job", range(4))
def test_any_job_may_raise_and_the_program_runs_again(monkeypatch, threads, job):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    left = np.full((4, 1), 900.0)
    left[job] = 500
    program = Program(side_by_side([[count_down.bind(own)] for own in left]))
    with failing():
        program(800)
    assert np.delete(left, job).tolist() == [399] * 3  # the other jobs of that round were done
    left[job] = 399
    program(399)
    assert not left.any()


def test_what_a_worker_thread_raises_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    reached, seen = np.zeros(1), []

    # The caller's own job waits for the other to begin, so only a worker can have taken that.
    @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
    def wait(_):
        seen.append(any(reached[0] or time.sleep(0.01) for _ in range(3000)))

    waiting = clear(np.zeros(1))
    waiting.addresses = ctypes.cast(wait, ctypes.c_void_p).value, 0
    raising = [*add_to(reached, [np.ones(1)]), count_down.bind(np.zeros(1))]
    with failing():
        Program(side_by_side([[waiting], raising]))()
    assert seen == [True]


def test_wrong_arguments_are_named():
    values, rows = np.zeros((2, 2)), np.arange(2)
    with pytest.raises(TypeError, match="not NoneType"):
        copy_rows(values, rows, None)
    with pytest.raises(TypeError, match="in order"):
        copy_rows(values, rows, out=values)
    with pytest.raises(TypeError, match="must be a bound kernel"):
        repeated([print], rows)


def test_a_kernel_that_is_defined_again_runs_as_it_now_reads():
    @kernel
    def write(out, number):
        out[0] = number

    write(out := np.zeros(1), np.float32(2))
    assert out[0] == 2

    @kernel
    def write(out, number):
        out[0] = -number

    write(out, np.float32(2))
    assert out[0] == -2


ELSEWHERE = """
import atexit, os, threading
import numpy as np
from nnsim.engine.ops.arrays import add_to
from nnsim.jit.kernels import Program, side_by_side

counts = np.zeros((2, 4))
program = Program(side_by_side([add_to(count, [np.ones(4)]) for count in counts]))
program()
if not os.fork():
    program()
    print("forked", counts.sum(), threading.active_count(), flush=True)
    os._exit(0)
os.wait()
atexit.register(lambda: (program(2), print("ending", counts.sum())))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only some systems fork")
def test_a_program_runs_after_a_fork_and_while_python_ends():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", ELSEWHERE], env=environment, text=True)
    assert printed.splitlines() == ["forked 16.0 2", "ending 24.0"]
