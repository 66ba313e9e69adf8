"""The classic rules against published results and against FANN.

    python benchmarks/classic.py DATA_FOLDER [proben1] [fann] [spirals]

The folder needs tables/proben1/*.dt. The part `fann` needs the FANN library (libfann2 on Debian).
The exit status is 1 if a part falls short.
"""

import argparse
import sys
from pathlib import Path
from statistics import mean, median, stdev
from time import perf_counter

import numpy as np
import pandas as pd
from race.fann_peer import RPROP, fann_epochs

import nnsim
from nnsim.engine.graph import Graph
from nnsim.engine.inference import Inference
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.rprop import Rprop
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.tensors import ArrayExamples, Rows

# Prechelt (1994): hidden units, and the mean and deviation of the test error in percent.
PUBLISHED = {
    "cancer1": ((4, 2), 1.38, 0.49),
    "diabetes1": ((32,), 24.10, 1.91),
    "glass1": ((16, 8), 32.70, 5.34),
    "thyroid1": ((16, 8), 2.38, 0.35),
}
STRIP, MOST_EPOCHS, MOST_LOSS = 5, 3000, 1.05
TIMED_EPOCHS = 100


def read_proben1(folder: Path, name: str) -> tuple[ArrayExamples, list[Rows]]:
    """The examples, and the file's own training, validation and test rows."""
    lines = (folder / "tables" / "proben1" / f"{name}.dt").read_text().splitlines()
    counts = [int(line.split("=")[1]) for line in lines[:7]]
    values = np.loadtxt(lines[7:], np.float32)
    inputs, targets = map(np.ascontiguousarray, np.hsplit(values, [counts[0] + counts[1]]))
    return ArrayExamples(inputs, targets), np.split(np.arange(len(values)), np.cumsum(counts[4:6]))


def prechelt_error(
    examples: ArrayExamples, parts: list[Rows], hidden: tuple[int, ...], seed: int
) -> float:
    """One run: stop once the validation error is 5% above its best, and test the best weights."""
    small = {"first_weights": "range", "weight_range": 0.01}
    layers = [Dense.checked(units=units, activation="softsign", **small) for units in hidden]
    resolved = resolve(
        Graph.chain(layers, Output.checked(activation="linear", **small)), examples.specs
    )
    rule = Rprop(first_step=np.random.default_rng(seed).uniform(0.005, 0.02))
    network = Network(resolved, seed=seed)
    training = Training(rule=rule, epochs=MOST_EPOCHS, seed=seed)
    least, best = np.inf, network.snapshot()
    for progress in Trainer(network, training, examples, parts[0], parts[1]):
        if (point := progress.point) and point.epoch and point.epoch % STRIP == 0:
            if point.validation < least:
                least, best = point.validation, network.snapshot()
            elif point.validation > MOST_LOSS * least:
                break
    answers = Inference(Network(resolved, best), examples, parts[2], targets=False).run()
    return 100 * float(np.mean(answers.argmax(axis=1) != examples.targets[parts[2]].argmax(axis=1)))


def proben1(arguments: argparse.Namespace) -> bool:
    met = []
    for name, (hidden, published, deviation) in PUBLISHED.items():
        examples, parts = read_proben1(arguments.folder, name)
        errors = [prechelt_error(examples, parts, hidden, seed) for seed in range(arguments.runs)]
        met.append(mean(errors) <= published + deviation)
        print(
            f"{name}: {mean(errors):.2f} ± {stdev(errors):.2f}% wrong in {len(errors)} runs; "
            f"published {published:.2f} ± {deviation:.2f}{'' if met[-1] else ' FALLS SHORT'}",
            flush=True,
        )
    return all(met)


def fann_epoch(inputs: np.ndarray, targets: np.ndarray) -> float:
    """The median seconds, with FANN's defaults: RPROP and its quick, stepwise sigmoid."""
    with fann_epochs(inputs, targets, (16, 8), RPROP) as epoch:
        times = [perf_counter()]
        for _ in range(TIMED_EPOCHS):
            epoch()
            times.append(perf_counter())
    return float(np.median(np.diff(times)))


def own_epoch(examples: ArrayExamples, rows: Rows) -> float:
    """The median seconds, with all that the trainer does around an epoch."""
    layers = [Dense(units=units, activation="sigmoid") for units in (16, 8)]
    resolved = resolve(Graph.chain(layers, Output(activation="sigmoid")), examples.specs)
    training = Training(rule=Rprop(), epochs=TIMED_EPOCHS)
    trainer = Trainer(Network(resolved), training, examples, rows, rows[:0])
    return float(np.median(np.diff([perf_counter() for each in trainer if each.point])))


def fann(arguments: argparse.Namespace) -> bool:
    examples, (rows, *_) = read_proben1(arguments.folder, "thyroid1")
    given = examples.inputs[rows], examples.targets[rows]
    theirs, ours = np.min([(fann_epoch(*given), own_epoch(examples, rows)) for _ in range(3)], 0)
    print(
        f"An RPROP epoch of 21-16-8-3 on {len(rows):,} rows: {1000 * ours:.2f} ms; "
        f"FANN {1000 * theirs:.2f} ms, or {theirs / ours:.1f} times as long (3 wanted)"
    )
    return bool(theirs >= 3 * ours)


def spirals(arguments: argparse.Namespace) -> bool:
    """Each time covers all of training, from the table to a model that has stopped by itself."""
    i = np.arange(97)
    arm = 6.5 * (104 - i) / 104 * np.exp(1j * i * np.pi / 16)
    points = np.concatenate([arm, -arm])
    table = pd.DataFrame({"x": points.real, "y": points.imag, "arm": np.repeat(["a", "b"], 97)})
    seconds, right = [], []
    for seed in range(10):
        started = perf_counter()
        model = nnsim.train(
            table,
            target="arm",
            net="dense:16:tanh dense:16:tanh",
            rule="lm",
            scaling="standard",
            validation=0,
            test=0,
            seed=seed,
        )
        seconds.append(perf_counter() - started)
        right.append(round(len(table) * model.evaluate(table)["accuracy"]))
    print(
        f"Two spirals, 16 + 16 tanh, Levenberg-Marquardt, 10 seeds: at least {min(right)} of 194 "
        f"right; median {median(seconds):.2f} s, longest {max(seconds):.2f} s (5 allowed)"
    )
    return min(right) == len(table) and max(seconds) <= 5


def main() -> None:
    parts = {part.__name__: part for part in (proben1, fann, spirals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all if left out")
    parser.add_argument("--runs", type=int, default=30, help="for each PROBEN1 set")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    met = [parts[name](arguments) for name in arguments.parts or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
