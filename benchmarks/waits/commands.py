"""Whole processes, seen from outside.

A child's peak memory is never reported as less than its parent's, so this loads nothing heavy.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import monotonic
from typing import NamedTuple

from waits.figures import NNSIM, Figure, Setup

MNIST_NETS = {
    "dense": "dense:128:relu",
    "cnn": "conv:16:3:relu maxpool:2 conv:32:3:relu maxpool:2 dense:64:relu",
}


class Ended(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(setup: Setup, *command: object, **variables: str) -> Ended:
    words, errors = list(map(str, command)), setup.folder / "errors.txt"
    with errors.open("w") as log:
        started = monotonic()
        environment = setup.environment() | variables | {"STARTED": str(started)}
        child = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, env=environment)
        with child.stdout:
            output = child.stdout.read().decode()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = monotonic() - started
    if child.returncode:
        raise ChildProcessError(f"{' '.join(words)} failed:\n{errors.read_text()[-3000:]}")
    return Ended(seconds, usage.ru_maxrss * 1024 / 1e6, output)


def inside(setup: Setup, name: str, **variables: str) -> list[Figure]:
    """The figures of `module.function`, run in a process of its own."""
    given = json.dumps([name, str(setup.folder), setup.small])
    lines = run(setup, sys.executable, "-m", "waits.child", given, **variables).output.splitlines()
    return [Figure(*json.loads(line)) for line in lines]


def typical(setup: Setup, name: str) -> Iterator[Figure]:
    """The median of several starts, for each figure."""
    for figures in zip(*(inside(setup, name) for _ in range(setup.repeats)), strict=True):
        yield figures[0]._replace(value=median(figure.value for figure in figures))


def first_training(setup: Setup) -> list[Figure]:
    return inside(setup, "starting.first_training", XDG_CACHE_HOME=str(setup.folder / "cache"))


def help_text(setup: Setup) -> Iterator[Figure]:
    seconds = median(run(setup, *NNSIM, "--help").seconds for _ in range(setup.repeats))
    yield Figure("nnsim --help", seconds, "s", 0.3)


def predict(setup: Setup) -> Iterator[Figure]:
    table, model = setup.table(), setup.folder / "cars.nnsim"
    run(setup, *NNSIM, "train", table, "-o", model)
    commands = [*NNSIM, "predict", model, table], [sys.executable, "-c", "import torch"]
    rounds = [[run(setup, *each).seconds for each in commands] for _ in range(setup.repeats)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    yield Figure("nnsim predict, 400 rows", ours, "s", theirs, note="the bound is `import torch`")


def memory(setup: Setup) -> Iterator[Figure]:
    if setup.data is None:
        raise ChildProcessError("Give the data folder with --data.")
    part = "t10k" if setup.small else "train"
    pictures = Path(setup.data, "images", "mnist", f"{part}-images-idx3-ubyte.gz")
    plain = ["--epochs", 1, "--batch-size", 64, "--no-augment", "--validation", 0, "--test", 0]
    for name, net in MNIST_NETS.items():
        saved = setup.folder / f"{name}.nnsim"
        ours = run(setup, *NNSIM, "train", pictures, "--net", net, *plain, "-o", saved).megabytes
        theirs = run(setup, sys.executable, "-m", "waits.torch_mnist", pictures, name).megabytes
        note = f"PyTorch {theirs:.0f} MB"
        yield Figure(f"Peak memory on MNIST, {name}", ours, "MB", theirs / 2, note=note)
