"""Auto-design on public tables, beside the default network and gradient boosting.

    python benchmarks/search.py DATA_FOLDER

The tables and their test rows are those of tables.py.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

from common import nnsim_json
from tables import TABLES, split_file

BOOSTING = (2.59, 12.8, 1.7)  # gradient boosting's error on each table, with every fifth row tested


def error_of(model: Path, test: Path) -> float:
    figures = nnsim_json("evaluate", model, test)
    return figures["rmse"] if "rmse" in figures else 100 * figures["error_rate"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--test", help="the share of the training file that nnsim holds out")
    arguments = parser.parse_args()
    ratios = []
    for (name, target, head), boosting in zip(TABLES, BOOSTING, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            folder, model = Path(scratch), Path(scratch) / "model.nnsim"
            train, test = split_file(arguments.data / "tables" / name, head, 4, folder)
            shared = train, "--target", target, "--seed", arguments.seed, "-o", model
            shared += ("--test", arguments.test) if arguments.test else ()
            nnsim_json("train", *shared)
            default = error_of(model, test)
            run = nnsim_json("search", *shared, "--seconds", arguments.seconds)
            error, found = error_of(model, test), run["search"]
        ratios.append(error / boosting)
        print(
            f"{name}: {error:.2f} (default {default:.2f}, boosting {boosting}); "
            f"{found['trials']} trials, {len(found['members'])} in the winner, "
            f"whole command {run['process_seconds']:.1f} s"
        )
    print(f"Geometric mean of the error over boosting's: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
