"""Whole epochs of nnsim beside PyTorch and scikit-learn, interleaved in one run.

    python benchmarks/epochs.py [WORKLOAD ...]

All learn the same random classes with the same network, Adam and batch size; shuffling and updates
are timed. Each peer is tried at each thread count and setting, and its best time counts.
"""

import argparse
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter, sleep

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import nnsim

EPOCHS, RATE = 3, 0.001
THREADS = sorted({1, os.cpu_count() or 1})


@dataclass(frozen=True)
class Workload:
    sizes: tuple[int, ...]  # inputs, hidden ReLU layers, classes
    batch: int
    rows: int

    def data(self) -> tuple[np.ndarray, np.ndarray]:
        x = np.random.default_rng(0).standard_normal((self.rows, self.sizes[0]), np.float32)
        return x, x[:, : self.sizes[-1]].argmax(axis=1)


WORKLOADS = {
    "online": Workload((9, 10, 2), 1, 2000),
    "table": Workload((20, 64, 32, 5), 32, 16000),
    "digits": Workload((784, 128, 10), 64, 16000),
    "wide": Workload((3072, 512, 128, 10), 128, 3840),
}

# Each contender gives (seconds an epoch, the share of training examples that it then gets right).
Result = tuple[float, float]


def run_nnsim(work: Workload, x: np.ndarray, y: np.ndarray) -> Result:
    net = " ".join(f"dense:{units}:relu" for units in work.sizes[1:-1])
    plain = {"scaling": "none", "validation": 0, "test": 0}
    model = nnsim.train(x, y, net=net, rate=RATE, batch_size=work.batch, epochs=EPOCHS, **plain)
    return model.project.current_run.seconds / EPOCHS, model.figures["training"]["accuracy"]


def run_torch(work: Workload, x: np.ndarray, y: np.ndarray, threads: int, fused: bool) -> Result:
    layers = []
    for inputs, units in zip(work.sizes, work.sizes[1:], strict=False):
        layers += [torch.nn.Linear(inputs, units), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers[:-1])
    return time_torch(network, torch.from_numpy(x), torch.from_numpy(y), work.batch, threads, fused)


def time_torch(network, x, y, batch: int, threads: int, fused: bool) -> Result:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    optimiser = torch.optim.Adam(network.parameters(), RATE, fused=fused, foreach=not fused)
    started = perf_counter()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(x)).split(batch):
            optimiser.zero_grad()
            outputs = network(x.index_select(0, rows))
            torch.nn.functional.cross_entropy(outputs, y.index_select(0, rows)).backward()
            optimiser.step()
    seconds = (perf_counter() - started) / EPOCHS
    torch.set_flush_denormal(False)
    with torch.no_grad():
        return seconds, float((network(x).argmax(dim=1) == y).float().mean())


def run_sklearn(work: Workload, x: np.ndarray, y: np.ndarray, threads: int) -> Result:
    peer = MLPClassifier(
        work.sizes[1:-1], alpha=0, batch_size=work.batch, learning_rate_init=RATE, max_iter=EPOCHS
    )
    with threadpool_limits(threads), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        started = perf_counter()
        peer.fit(x, y)
        return (perf_counter() - started) / EPOCHS, peer.score(x, y)


def race(name: str, steps: int, runs: dict[str, list[Callable[[], Result]]], rounds: int) -> None:
    """Print each contender's best time over its variants and the rounds, and nnsim's lead."""
    best: dict[str, Result] = {}
    for _ in range(rounds):
        for contender, variants in runs.items():
            for variant in variants:
                sleep(0.2)  # the last contender's idle threads stop spinning
                result = variant()
                best[contender] = min(best.get(contender, result), result)
    peer = min(seconds for contender, (seconds, _) in best.items() if contender != "nnsim")
    times = [
        f"{who} {s / steps * 1e6:,.1f} µs ({right:.0%} right)" for who, (s, right) in best.items()
    ]
    print(f"{name}: {peer / best['nnsim'][0]:.1f}x; a step takes {', '.join(times)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.workloads:
        work = WORKLOADS[name]
        given = work, *work.data()
        runs = {
            "nnsim": [partial(run_nnsim, *given)],
            "PyTorch": [partial(run_torch, *given, n, f) for n in THREADS for f in (True, False)],
            "scikit-learn": [partial(run_sklearn, *given, n) for n in THREADS],
        }
        race(name, work.rows // work.batch, runs, arguments.rounds)


if __name__ == "__main__":
    main()
