"""How well a map keeps classes apart that it never saw, through the command line.

    python benchmarks/maps.py DATA_FOLDER

Purity is the share of rows that land in a cell where their own class is the majority. Small cells
are pure by luck too, so the purity with the classes shuffled stands beside it.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import nnsim_json

# File, the column of classes (from 1), and other columns to leave out.
TABLES = [
    ("penguins.csv", 1, []),
    ("penguins.csv", 1, ["island", "sex", "year"]),
    ("iris.data", 5, []),
    ("wine.data", 1, []),
]


def purity(groups: np.ndarray, classes: np.ndarray) -> float:
    return pd.crosstab(groups, classes).max(axis=1).sum() / len(groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for name, column, others in TABLES:
        path, purities = arguments.data / "tables" / name, []
        ignored = [word for each in (column, *others) for word in ("--ignore", each)]
        with tempfile.TemporaryDirectory() as scratch:
            model, answers = Path(scratch) / "map.nnsim", Path(scratch) / "groups.csv"
            for seed in range(arguments.seeds):
                nnsim_json("train", path, "--net", "som", *ignored, "--seed", seed, "-o", model)
                command = [sys.executable, "-m", "nnsim", "predict", model, path, "-o", answers]
                subprocess.run(command, check=True, capture_output=True)
                table = pd.read_csv(answers)
                groups, classes = (
                    table["prediction"].to_numpy(),
                    table.iloc[:, column - 1].to_numpy(),
                )
                purities.append(purity(groups, classes))
        luck = purity(groups, np.random.default_rng(0).permutation(classes))
        without = f" without {', '.join(others)}" * bool(others)
        each = ", ".join(f"{value:.1%}" for value in purities)
        print(f"{name}{without}: purity {each}; shuffled {luck:.1%}")


if __name__ == "__main__":
    main()
