import gc
import os
import subprocess
import sys

import numpy as np
import pytest

from nnsim.engine.arrays import add_to, total
from nnsim.examples import copy_rows
from nnsim.jit.kernels import Chunks, Program, aligned, kernel, repeated, side_by_side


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


@pytest.mark.parametrize("function", [makes_an_array, adds_arrays, uses_blas])
def test_a_kernel_that_asks_too_much_is_told_what_to_do(function):
    with pytest.raises(TypeError, match=rf"{function.__name__} cannot be compiled.*site\.buffer"):
        kernel(function)(np.ones(3), np.ones(3))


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
from nnsim.engine.arrays import add_to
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
