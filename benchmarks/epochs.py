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
from nnsim.engine.batches import Sweep
from nnsim.engine.graph import Graph
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.pooling import MaxPool
from nnsim.engine.layout import lay_out
from nnsim.engine.network import Network
from nnsim.engine.rules.adam import Adam
from nnsim.engine.trainer import Trainer
from nnsim.engine.training import Training
from nnsim.examples import ArrayExamples, Examples, StreamExamples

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


@dataclass(frozen=True)
class Pictures:
    shape: tuple[int, int, int]
    convolutions: tuple[tuple[int, int, int, int], ...]  # filters, size, stride, padding
    batch: int
    rows: int
    batchnorm: bool = False
    pool: bool = True

    def data(self) -> tuple[np.ndarray, np.ndarray]:
        """Noise with one bright line, whose place is the class."""
        rng = np.random.default_rng(0)
        x, y = rng.random((self.rows, *self.shape), np.float32), rng.integers(10, size=self.rows)
        x[np.arange(self.rows), y] += 1
        return x / 2, y

    def graph(self) -> Graph:
        layers = []
        for filters, size, stride, padding in self.convolutions:
            layers.append(Convolution(filters=filters, size=size, stride=stride, padding=padding))
            layers += [BatchNorm()] * self.batchnorm + [MaxPool()] * self.pool
        return Graph.chain([*layers, Dense(units=64)])

    def torch_network(self) -> torch.nn.Module:
        nn, layers, channels = torch.nn, [], self.shape[-1]
        for filters, *window in self.convolutions:
            layers += [nn.Conv2d(channels, filters, *window), nn.ReLU(inplace=True)]
            layers += [nn.BatchNorm2d(filters)] * self.batchnorm + [nn.MaxPool2d(2)] * self.pool
            channels = filters
        width = nn.Sequential(*layers)(torch.zeros(1, self.shape[-1], *self.shape[:2])).numel()
        layers += [nn.Flatten(), nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 10)]
        return nn.Sequential(*layers).to(memory_format=torch.channels_last)


@dataclass(frozen=True)
class Sequences:
    units: int
    steps: int
    symbols: int  # 0: a window of numbers gives one class; else a stream, answered at every step
    batch: int
    rows: int

    def data(self) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(0)
        if not self.symbols:
            x = rng.standard_normal((self.rows, self.steps, 1), np.float32)
            return x, (x[:, -3:, 0].sum(axis=1) > 0).astype(np.int64)
        # Four times in five, a symbol is followed by the next in the alphabet.
        ids = np.cumsum(1 + (rng.random(self.rows * self.steps + 1) < 0.2)) % self.symbols
        return ids[:-1].reshape(self.rows, -1), ids[1:].reshape(self.rows, -1)

    def graph(self) -> Graph:
        return Graph.chain([Lstm(units=self.units)])


class TorchLstm(torch.nn.Module):
    """Letters go in one-hot, which lets PyTorch use its fused LSTM. It carries no state."""

    def __init__(self, work: Sequences) -> None:
        super().__init__()
        self.one_hot = torch.eye(work.symbols) if work.symbols else None
        self.lstm = torch.nn.LSTM(work.symbols or 1, work.units)
        self.output = torch.nn.Linear(work.units, work.symbols or 2)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.one_hot is None:
            return self.output(self.lstm(x.transpose(0, 1))[0][-1])
        states = self.lstm(torch.nn.functional.embedding(x.T, self.one_hot))[0]
        return self.output(states.transpose(0, 1)).flatten(0, 1)


WORKLOADS = {
    "online": Workload((9, 10, 2), 1, 2000),
    "table": Workload((20, 64, 32, 5), 32, 16000),
    "digits": Workload((784, 128, 10), 64, 16000),
    "wide": Workload((3072, 512, 128, 10), 128, 3840),
    "cnn": Pictures((32, 32, 3), ((16, 3, 1, 0), (32, 3, 1, 0)), 32, 3200),
    "cnn-odd": Pictures((29, 27, 1), ((6, 5, 1, 2), (21, 3, 1, 0)), 50, 2500),
    "cnn-strided": Pictures((48, 48, 3), ((24, 5, 2, 2), (48, 3, 2, 1)), 32, 1280, pool=False),
    "cnn-deep": Pictures((48, 48, 3), tuple((16 << i, 3, 1, 1) for i in range(4)), 32, 640, True),
    "series": Sequences(32, 24, 0, 32, 9600),
    "letters": Sequences(128, 50, 65, 32, 1600),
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


def run_nnsim_arrays(work: Pictures | Sequences, x: np.ndarray, y: np.ndarray) -> Result:
    classes, rows = int(y.max()) + 1, np.arange(len(x))
    examples: Examples
    if y.ndim == 1:
        examples = ArrayExamples(x, np.eye(classes, dtype=np.float32)[y], ((0, classes),))
    else:
        examples = StreamExamples(np.append(x, y[-1, -1]), classes, x.shape[1])
    network = Network(lay_out(work.graph(), examples.forms))
    training = Training(rule=Adam(rate=RATE, batch_size=work.batch), epochs=EPOCHS)
    # The trainer checks each epoch's weights, which PyTorch's loop does not: one batch will do.
    trainer = Trainer(network, training, examples, rows, rows[: 1 if y.ndim > 1 else work.batch])
    ends = [progress.seconds for progress in trainer if progress.point]
    answers = Sweep(network, examples, rows, targets=False).run().argmax(axis=-1)
    return (ends[-1] - ends[0]) / EPOCHS, float(np.mean(answers == y))


def run_torch_pictures(
    work: Pictures, x: np.ndarray, y: np.ndarray, threads: int, fused: bool
) -> Result:
    network = work.torch_network()
    # Rows are gathered as they lie, so that each batch is channels last with no further copy.
    network.register_forward_pre_hook(lambda _, inputs: inputs[0].permute(0, 3, 1, 2))
    return time_torch(network, torch.from_numpy(x), torch.from_numpy(y), work.batch, threads, fused)


def run_torch_sequences(
    work: Sequences, x: np.ndarray, y: np.ndarray, threads: int, fused: bool
) -> Result:
    given = torch.from_numpy(x), torch.from_numpy(y)
    return time_torch(TorchLstm(work), *given, work.batch, threads, fused)


def time_torch(network, x, y, batch: int, threads: int, fused: bool) -> Result:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    optimiser = torch.optim.Adam(network.parameters(), RATE, fused=fused, foreach=not fused)
    started = perf_counter()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(x)).split(batch):
            optimiser.zero_grad()
            outputs = network(x.index_select(0, rows))
            torch.nn.functional.cross_entropy(outputs, y.index_select(0, rows).ravel()).backward()
            optimiser.step()
    seconds = (perf_counter() - started) / EPOCHS
    torch.set_flush_denormal(False)
    with torch.no_grad():
        return seconds, float((network(x).argmax(dim=1) == y.ravel()).float().mean())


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
        dense = isinstance(work, Workload)
        ours = run_nnsim if dense else run_nnsim_arrays
        peers = {Workload: run_torch, Pictures: run_torch_pictures, Sequences: run_torch_sequences}
        peer = peers[type(work)]
        runs = {
            "nnsim": [partial(ours, *given)],
            "PyTorch": [partial(peer, *given, n, f) for n in THREADS for f in (True, False)],
        }
        if dense:
            runs["scikit-learn"] = [partial(run_sklearn, *given, n) for n in THREADS]
        race(name, work.rows // work.batch, runs, arguments.rounds)


if __name__ == "__main__":
    main()
