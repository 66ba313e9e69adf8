"""Small series for the tests."""

import numpy as np
import pandas as pd


def sales(months=96, seed=0):
    """A trend, a yearly pattern and a little noise."""
    steps = np.arange(months)
    pattern = np.resize([0, -20, 10, 30, 5, -10, 40, 45, 0, -30, -15, 60], months)
    values = 300 + 2 * steps + pattern + np.random.default_rng(seed).normal(0, 2, months)
    dates = pd.date_range("2015-01-01", periods=months, freq="MS").strftime("%Y-%m")
    return pd.DataFrame({"month": dates, "sales": values.round(1)})


def random_walk(days=600):
    values = 500 + np.random.default_rng(1).normal(size=days).cumsum()
    dates = pd.bdate_range(end="2021-04-16", periods=days).strftime("%Y-%m-%d")
    return pd.DataFrame({"date": dates, "close": values.round(2)})


def shops():
    north, south = sales().assign(shop="north"), sales(seed=1).assign(shop="south")
    return pd.concat([north, south.assign(sales=south.sales + 1000)], ignore_index=True)


def saved(frame, folder, name="sales.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name
