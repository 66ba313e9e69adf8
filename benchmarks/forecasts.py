"""Forecasts of many series from one long file, with nothing set but the target.

    python benchmarks/forecasts.py DATA_FOLDER [m3 m4 juice large]

Each goes through `nnsim train` and `nnsim forecast`, and is scored on the values that follow.
The folder has series/many/ with the M3 monthly and M4 hourly files and orange-juice.csv.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd


class Case(NamedTuple):
    given: pd.DataFrame
    truth: pd.DataFrame  # the keys, the time and the target
    keys: list[str]
    target: str
    steps: int


def m3(folder: Path) -> Case:
    given, truth = (pd.read_csv(folder / f"m3-monthly-{part}.csv") for part in ("train", "test"))
    return Case(given, truth[["series", "value"]], ["series"], "value", 18)


def m4(folder: Path) -> Case:
    def long(part: str) -> pd.DataFrame:
        wide = pd.read_csv(folder / f"m4-hourly-{part}.csv", index_col=0)
        wide.columns = range(1, wide.shape[1] + 1)
        return (
            wide.rename_axis(index="series", columns="step")
            .stack()
            .dropna()
            .reset_index(name="value")
        )

    return Case(long("train"), long("test")[["series", "value"]], ["series"], "value", 48)


def juice(folder: Path) -> Case:
    """The last 8 weeks' prices and promotions are the plan."""
    rows = pd.read_csv(folder / "orange-juice.csv")
    planned = rows.week > rows.week.max() - 8
    given = rows.assign(units=rows.units.astype("Int64").mask(planned))
    truth = rows[planned][["store", "brand", "week", "units"]]
    return Case(given, truth, ["store", "brand"], "units", 8)


def large(_: Path) -> Case:
    """10,000 products' daily sales, with busier weekends."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=228)
    sales = rng.poisson(rng.uniform(5, 300, (10_000, 1)) * (1 + 0.4 * (days.day_of_week > 4)))
    products = [f"P{number:05}" for number in range(len(sales))]
    index = pd.MultiIndex.from_product([products, days], names=["product", "date"])
    rows = pd.DataFrame({"sales": sales.ravel()}, index).reset_index()
    later = rows.date >= days[200]
    return Case(rows[~later], rows[later][["product", "sales"]], ["product"], "sales", 28)


CASES = {case.__name__: case for case in (m3, m4, juice, large)}


def run(folder: Path, *arguments: object) -> tuple[str, float, float]:
    """What a command prints, its seconds, and its peak memory in MB."""
    out, err, started = folder / "out", folder / "err", perf_counter()
    command = [sys.executable, "-m", "nnsim", *map(str, arguments)]
    with out.open("w") as printed, err.open("w") as said:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=printed, stderr=said).pid, 0)
    if status:
        sys.exit(err.read_text())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return out.read_text(), perf_counter() - started, megabytes


def measure(name: str, case: Case, folder: Path) -> None:
    data, model, saved = folder / "data.csv", folder / f"{name}.nnsim", folder / "forecast.csv"
    case.given.to_csv(data, index=False)
    facts, *training = run(folder, "train", data, "--target", case.target, "-o", model, "--json")
    _, *forecasting = run(folder, "forecast", model, data, "--steps", case.steps, "-o", saved)

    # Where the truth has no time, its rows are each series' next steps, in order.
    both = [case.truth, pd.read_csv(saved)]
    if case.truth.shape[1] == len(case.keys) + 1:
        both = [rows.assign(ahead=rows.groupby(case.keys).cumcount()) for rows in both]
    rows = both[0].merge(both[1], how="left")
    if rows.prediction.isna().any():
        sys.exit(f"{name}: {rows.prediction.isna().sum():,} values have no forecast.")
    medians = case.given.groupby(case.keys)[case.target].median().rename("median")
    rows = rows.join(medians, on=case.keys)
    truth, tested = rows[case.target], json.loads(facts)["backtest"]
    errors = (rows.prediction - truth).abs()
    smape = (200 * errors / (rows.prediction.abs() + truth.abs())).mean()
    gain = 1 - errors.mean() / (rows["median"] - truth).abs().mean()
    print(
        f"{name}: sMAPE {smape:.2f}, MAE {errors.mean():.2f} "
        f"({gain:.1%} below that of each series' median), "
        f"the band held {truth.between(rows.lower, rows.upper).mean():.1%}\n"
        f"  back-test: MAE {tested['mae']:.2f}, the band held {tested['coverage']:.1%}\n"
        f"  train {training[0]:.0f} s, forecast {forecasting[0]:.0f} s, "
        f"peak memory {max(training[1], forecasting[1]):.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(CASES)}; all, if none is given")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names or CASES:
            measure(name, CASES[name](arguments.data / "series" / "many"), Path(scratch))


if __name__ == "__main__":
    main()
