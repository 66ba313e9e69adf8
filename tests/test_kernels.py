import gc

import numpy as np
import pytest

from nnsim.engine.shards import add_to, total
from nnsim.examples import copy_rows
from nnsim.kernels import Chunks, Program, aligned, side_by_side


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
