"""Whole epochs of nnsim beside PyTorch, scikit-learn, JAX and FANN, interleaved in one run.

    python benchmarks/epochs.py [WORKLOAD ...] [--peers torch,jax] [--quick]
    python benchmarks/epochs.py --random 20 --seed 0 [random-7 ...]

Every side trains the same network on the same examples with Adam, and shuffling and updates are
timed. Each peer is first checked against nnsim, then tried at each of its settings, and its best
time counts. nnsim is timed through `nnsim.train`: a step includes its share of the error measured
after each epoch, and "call" is what one call takes besides, to read the data and score the model.
The lead is over the faster of PyTorch and scikit-learn. The limit is the time of a step's products
at the processor's measured peak. The exit status is 1 if a lead falls short.
"""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from race.checking import Check
from race.random_networks import random_networks
from race.task import Task
from race.timing import Entry, peak, race
from race.workloads import WORKLOADS, Workload

PEERS = {"torch": "PyTorch", "sklearn": "scikit-learn", "jax": "JAX", "fann": "FANN"}
RIVALS = ("torch", "sklearn")
THREADS = sorted({1, os.cpu_count() or 1})
TURN = 0.3  # seconds, or one epoch if that is longer
LEAST_MEAN, LEAST_RANDOM = 2, 0.8


def entries_for(task: Task, peers: list[str], quick: bool) -> list[Entry]:
    entries, check = [Entry("nnsim", "", task.epochs)], Check(task)
    for peer in peers:
        for variant in import_module(f"race.{peer}_peer").variants(task, THREADS):
            if quick and getattr(variant, "unlikely", False):
                continue
            if variant.outcome:
                check(f"{PEERS[peer]} ({variant})", variant.outcome())
            entries.append(Entry(peer, str(variant), variant.epochs))
    return entries


def duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def show(name: str, *cells: str) -> None:
    print(f"{name:12}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def described(task: Task, best: dict[str, Entry]) -> str:
    work, resolved = task.work, task.resolved
    net = work.net
    if not isinstance(net, str):
        net = "; ".join(
            f"{node.id}({', '.join(resolved.sources[node.id])}) {node.layer.summary()}".strip()
            for node in resolved.order[1:-1]
        )
    lines = [f"{work.name}: {work.data}; {task.steps} batches of {work.batch}; {net}"]
    lines += [f"{PEERS[side]}: {best[side].settings}" for side in best if side in PEERS]
    lines += [f"nnsim alone also {', '.join(task.extras)}"] * bool(task.extras)
    return "\n    ".join(lines)


def run(work: Workload, arguments: argparse.Namespace, speed: float) -> tuple[float | None, str]:
    """Prints a row. Gives the lead, if there was a rival, and what was run."""
    with tempfile.TemporaryDirectory() as folder:
        task = Task.of(work, Path(folder))
        entries = entries_for(task, arguments.peers, arguments.quick)
        best = race(entries, arguments.rounds, TURN)
    rivals = [best[side].best for side in RIVALS if side in best]
    lead = min(rivals) / best["nnsim"].best if rivals else None
    sides = ["nnsim", *arguments.peers]
    show(
        work.name,
        *(duration(best[side].best / task.steps) if side in best else "" for side in sides),
        duration(task.operations() / speed),
        duration(task.fixed_seconds),
        f"{lead:.2f}x" if lead else "",
        f"{work.floor:g}x{' SHORT' * (lead < work.floor)}" if lead and work.floor else "",
    )
    return lead, described(task, best)


def parse() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(WORKLOADS)}, or random-N")
    parser.add_argument("--random", type=int, default=0, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0, help="of the random networks")
    parser.add_argument("--peers", type=lambda text: text.split(","), help=",".join(PEERS))
    parser.add_argument(
        "--quick", action="store_true", help="one round, against PyTorch at its usual best"
    )
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--steps", type=int, help="the most batches in an epoch, for a trial run")
    arguments = parser.parse_args()
    quick, drawn = arguments.quick, random_networks(arguments.random, arguments.seed)
    arguments.peers = arguments.peers or (["torch"] if quick or drawn else list(PEERS))
    if arguments.rounds is None:
        arguments.rounds = 1 if quick else 2 if drawn else 3
    known = {work.name: work for work in drawn} or WORKLOADS
    if unknown := {*arguments.workloads} - {*known} or {*arguments.peers} - {*PEERS}:
        parser.error(f"there is no {unknown.pop()}")
    usual = [name for name, work in known.items() if drawn or work.floor or not quick]
    works = [known[name] for name in arguments.workloads or usual]
    return arguments, [work.with_steps(arguments.steps or work.rows) for work in works]


def main() -> None:
    arguments, works = parse()
    speed = peak(1024 if arguments.quick else 2048, THREADS[-1])
    print(f"The time of one step. The peak is {speed / 1e9:.0f} GFLOP/s.")
    show("", "nnsim", *map(PEERS.get, arguments.peers), "limit", "call", "lead", "at least")
    leads, descriptions = zip(*(run(work, arguments, speed) for work in works), strict=True)
    print("", *descriptions, sep="\n")
    raced = [(lead, work) for lead, work in zip(leads, works, strict=True) if lead]
    short = any(lead < (work.floor or 0) for lead, work in raced)
    if arguments.random and raced:
        mean = geometric_mean(lead for lead, _ in raced)
        least, name = min((lead, work.name) for lead, work in raced)
        print(
            f"\nGeometric mean {mean:.2f}x (at least {LEAST_MEAN}); "
            f"least {least:.2f}x, on {name} (at least {LEAST_RANDOM})"
        )
        short = mean < LEAST_MEAN or least < LEAST_RANDOM
    sys.exit(short)


if __name__ == "__main__":
    main()
