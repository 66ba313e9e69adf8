"""Error on public series with nothing set, and the memory that a long one takes.

    python benchmarks/series.py DATA_FOLDER

The last fifth is predicted one step ahead through the command line: by a model that was given the
whole file, and by one that was given only the first four fifths.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean

import numpy as np
import pandas as pd
from common import nnsim_json

NNSIM = [sys.executable, "-m", "nnsim"]
# The RMSE of autoregression, with its order chosen by AIC, fitted to the first four fifths.
SERIES = {"airline-passengers.csv": 17.2, "sunspots-yearly.csv": 19.4, "sunspots-monthly.csv": 18.2}


def last_fifth_rmse(source: Path, whole: Path, seed: int, folder: Path) -> float:
    model, answers = folder / "model.nnsim", folder / "answers.csv"
    nnsim_json("train", source, "--seed", seed, "-o", model)
    subprocess.run(
        [*NNSIM, "predict", model, whole, "-o", answers], check=True, capture_output=True
    )
    rows = pd.read_csv(answers)
    rows = rows[len(rows) * 4 // 5 :]
    return float(np.sqrt(np.mean((rows.prediction - rows.iloc[:, 1]).to_numpy() ** 2)))


def accuracy(data: Path, seeds: int, folder: Path) -> None:
    for given in ("whole file", "first four fifths"):
        ratios = []
        for name, reference in SERIES.items():
            source = whole = data / "series" / name
            if given != "whole file":
                header, *rows = whole.read_text().strip().splitlines()
                source = folder / name
                source.write_text("\n".join([header, *rows[: len(rows) * 4 // 5]]))
            errors = [last_fifth_rmse(source, whole, seed, folder) for seed in range(seeds)]
            ratios.append(mean(errors) / reference)
            each = ", ".join(f"{error:.2f}" for error in errors)
            print(f"{name}, {given}: RMSE {mean(errors):.2f} ({each}); autoregression {reference}")
        print(f"Given the {given}: {geometric_mean(ratios):.3f} times autoregression's RMSE")


def memory(rows: int, folder: Path) -> None:
    """Readings a minute apart, with a daily rhythm and noise."""
    steps, path = np.arange(rows), folder / "long.csv"
    noise = np.convolve(np.random.default_rng(0).normal(size=rows), 0.8 ** np.arange(30))[:rows]
    values = 100 + 20 * np.sin(2 * np.pi * steps / 1440) + noise
    times = pd.date_range("2020-01-01", periods=rows, freq="min")
    pd.DataFrame({"time": times, "load": values.round(2)}).to_csv(path, index=False)
    command = [*NNSIM, "train", str(path), "-o", str(folder / "long.nnsim")]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit("Training failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{rows:,} rows: peak memory {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="0 skips the error")
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 skips the memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.seeds:
            accuracy(arguments.data, arguments.seeds, Path(scratch))
        if arguments.rows:
            memory(arguments.rows, Path(scratch))


if __name__ == "__main__":
    main()
