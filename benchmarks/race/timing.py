"""Taking turns on a quiet processor, and the processor's own limit."""

from dataclasses import dataclass
from math import inf
from time import perf_counter, process_time, sleep

import numpy as np
import torch

from race.task import Epochs

HOPELESS = 1.3  # times a side's best: such a setting is not tried again, nor any past the third


def wait_for_quiet() -> None:
    """Idle threads of OpenMP, OpenBLAS and XLA spin for a while, and would slow the next turn."""
    for _ in range(100):
        before = process_time()
        sleep(0.02)
        if process_time() - before < 0.002:
            return
    raise SystemExit("A thread is still busy after 2 s. Is OMP_WAIT_POLICY set to active?")


@dataclass
class Entry:
    """One side with one choice of settings."""

    side: str
    settings: str
    epochs: Epochs
    best: float = inf  # seconds an epoch

    def take_turn(self, seconds: float) -> None:
        wait_for_quiet()
        count = max(round(seconds / self.best), 1)
        self.best = min(self.best, self.epochs(count) / count)


def race(entries: list[Entry], rounds: int, seconds: float) -> dict[str, Entry]:
    """Each side's best. A heat of one epoch each sets how many epochs fill a turn of `seconds`."""

    def leader(side: str) -> Entry:
        return min((entry for entry in entries if entry.side == side), key=lambda e: e.best)

    for entry in entries:
        entry.take_turn(0)
    for _ in range(rounds):
        for entry in entries:
            own = sorted(other.best for other in entries if other.side == entry.side)
            if entry.best <= min(own[:3][-1], HOPELESS * own[0]):
                entry.take_turn(seconds)
    return {entry.side: leader(entry.side) for entry in entries}


def peak(size: int, threads: int) -> float:
    """Operations a second in a large float32 product, by the quicker of NumPy and PyTorch."""
    torch.set_num_threads(threads)
    values, least = np.random.default_rng(0).random((size, size), np.float32), inf
    for matrix in (values, torch.from_numpy(values)):
        wait_for_quiet()
        for _ in range(8):
            started = perf_counter()
            matrix @ matrix
            least = min(least, perf_counter() - started)
    return 2 * size**3 / least
