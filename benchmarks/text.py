"""Error on public texts with nothing set, and the memory of a large training, by the command line.

    python benchmarks/text.py DATA_FOLDER

The folder needs text/SMSSpamCollection and text/sentiment/*_labelled.txt. Every fifth row is
written to a test file and the rest to a training file. The large collection is made up here.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
from common import nnsim_json

COLLECTIONS = {"SMS spam": "SMSSpamCollection", "Sentiment": "sentiment/*_labelled.txt"}


def errors(lines: list[bytes], folder: Path, arguments: argparse.Namespace) -> str:
    train, test, model = folder / "train.txt", folder / "test.txt", folder / "model.nnsim"
    for file in (train, test):
        rows = [row for i, row in enumerate(lines) if (i % 5 == arguments.fifth) == (file is test)]
        file.write_bytes(b"\n".join(rows) + b"\n")
    wrong, seconds = [], []
    for seed in range(arguments.seeds):
        seconds.append(nnsim_json("train", train, "--seed", seed, "-o", model)["process_seconds"])
        figures = nnsim_json("evaluate", model, test)
        wrong.append(100 * figures["error_rate"])
    each = ", ".join(f"{error:.2f}" for error in wrong)
    return (
        f"{mean(wrong):.2f}% wrong of {figures['examples']:,} ({each}); "
        f"whole command {mean(seconds):.1f} s"
    )


def write_large(path: Path, texts: int, length: int) -> None:
    """Words as frequent as in real language (Zipf's law). A few hundred of them tell the class."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(rng.choice(letters, n)) for n in rng.integers(3, 9, 100_000)])
    shares = np.cumsum(1 / np.arange(1, len(words) + 1))
    with path.open("w") as file:
        for label in rng.integers(0, 2, texts):
            ids = shares.searchsorted(rng.random(rng.integers(1, 2 * length)) * shares[-1])
            ids[rng.integers(len(ids), size=3)] = 1000 + 2 * rng.integers(0, 200, 3) + label
            file.write(f"{'ab'[label]}\t{' '.join(words[ids])}\n")


def memory(folder: Path, texts: int, length: int) -> str:
    write_large(large := folder / "large.txt", texts, length)
    run = nnsim_json("train", large, "-o", folder / "large.nnsim")
    # The largest of all the commands so far, which this one is. Linux counts in KB, macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return (
        f"{texts:,} texts of {length} words ({large.stat().st_size / 1e6:.0f} MB): peak memory "
        f"{megabytes:.0f} MB, {run['test']['error_rate']:.1%} wrong; training "
        f"{run['train_seconds']:.1f} s, whole command {run['process_seconds']:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="0 leaves the errors out")
    parser.add_argument("--fifth", type=int, default=4, help="row i is tested if i %% 5 is this")
    parser.add_argument("--texts", type=int, default=100_000, help="0 leaves the memory out")
    parser.add_argument("--words", type=int, default=100, help="of a text, on average")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, pattern in COLLECTIONS.items() if arguments.seeds else ():
            files = sorted((arguments.data / "text").glob(pattern))
            lines = [line for file in files for line in file.read_bytes().splitlines()]
            print(f"{name}: {errors(lines, Path(scratch), arguments)}")
        if arguments.texts:
            print(memory(Path(scratch), arguments.texts, arguments.words))


if __name__ == "__main__":
    main()
