"""Error on public tables with nothing set but the target, through the command line.

    python benchmarks/tables.py DATA_FOLDER

Every fifth row is written to a test file and the rest to a training file. docs/performance.md
says which files the folder needs.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

from common import nnsim_json

# File, target, and the lines before the first row (None: up to ARFF's @data).
TABLES = [
    ("auto-mpg.csv", "mpg", 1),
    ("adult.data", "15", 0),
    ("arff/segment-challenge.arff", "class", None),
]


def split_file(path: Path, head: int | None, fifth: int, folder: Path) -> tuple[Path, Path]:
    lines = [line for line in path.read_text().splitlines() if line.strip() and line[0] != "%"]
    if head is None:
        head = next(i for i, line in enumerate(lines) if re.match("@data", line, re.I)) + 1
    files = folder / f"train{path.suffix}", folder / f"test{path.suffix}"
    for file, test in zip(files, (False, True), strict=True):
        rows = [row for i, row in enumerate(lines[head:]) if (i % 5 == fifth) == test]
        file.write_text("\n".join(lines[:head] + rows) + "\n")
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--fifth", type=int, default=4, help="row i is a test row if i %% 5 is this"
    )
    arguments = parser.parse_args()
    for name, target, head in TABLES:
        with tempfile.TemporaryDirectory() as scratch:
            folder, model = Path(scratch), Path(scratch) / "model.nnsim"
            train, test = split_file(
                arguments.data / "tables" / name, head, arguments.fifth, folder
            )
            errors, seconds = [], []
            for seed in range(arguments.seeds):
                run = nnsim_json("train", train, "--target", target, "--seed", seed, "-o", model)
                figures = nnsim_json("evaluate", model, test)
                errors.append(figures["rmse"] if "rmse" in figures else 100 * figures["error_rate"])
                seconds.append((run["train_seconds"], run["process_seconds"]))
        unit = "RMSE" if "rmse" in figures else "% wrong"
        each = ", ".join(f"{error:.2f}" for error in errors)
        training, process = map(mean, zip(*seconds, strict=True))
        print(
            f"{name}: {mean(errors):.2f} {unit} ({each}); "
            f"training {training:.2f} s, whole command {process:.2f} s"
        )


if __name__ == "__main__":
    main()
