"""Bits a letter on a long text, and phonemes right on unseen words, through the command line.

    python benchmarks/letters.py DATA_FOLDER

The folder needs text/tinyshakespeare.txt and text/nettalk.data. Nothing is set but the seed.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

from common import nnsim_json


def stream(source: Path, seed: int, folder: Path) -> tuple[float, dict]:
    """By default the last tenth is the test part."""
    run = nnsim_json("train", source, "--seed", seed)
    return run["test"]["bits_per_letter"], run


def words(source: Path, seed: int, folder: Path) -> tuple[float, dict]:
    """Every fifth word goes to a test file, unless the training file has that spelling too."""
    lines = re.findall(r"^[a-z]+\t.*\n", source.read_text(), re.MULTILINE)
    taught = [line for place, line in enumerate(lines) if place % 5 != 4]
    seen = {line.split("\t")[0] for line in taught}
    train, test, model = (folder / name for name in ("train.data", "test.data", "model.nnsim"))
    train.write_text("".join(taught))
    test.write_text("".join(line for line in lines[4::5] if line.split("\t")[0] not in seen))
    run = nnsim_json("train", train, "--seed", seed, "-o", model)
    return 100 * nnsim_json("evaluate", model, test)["accuracy"], run


TASKS = {
    "stream": (stream, "tinyshakespeare.txt", "bits a letter"),
    "words": (words, "nettalk.data", "% of phonemes right"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=TASKS)
    arguments = parser.parse_args()
    for measure, name, unit in [TASKS[arguments.only]] if arguments.only else TASKS.values():
        with tempfile.TemporaryDirectory() as scratch:
            source = arguments.data / "text" / name
            results = [measure(source, seed, Path(scratch)) for seed in range(arguments.seeds)]
        figures, runs = zip(*results, strict=True)
        each = ", ".join(f"{figure:.3f}" for figure in figures)
        training, process = (
            mean(r[key] for r in runs) for key in ("train_seconds", "process_seconds")
        )
        print(
            f"{name}: {mean(figures):.3f} {unit} ({each}); {runs[0]['epochs']} epochs, "
            f"training {training:.1f} s, whole command {process:.1f} s"
        )


if __name__ == "__main__":
    main()
