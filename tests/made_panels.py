"""Several small series in one table."""

import numpy as np
import pandas as pd


def daily(names=("north", "south", "west"), days=120, plan=0, key="shop"):
    """Each is ten times the last, with a weekly pattern. With a `plan`, promotions add half."""
    rng, dates = np.random.default_rng(0), pd.date_range("2023-01-02", periods=days + plan)
    week = np.resize([1, 0.9, 0.8, 1, 1.2, 1.6, 0.6], len(dates))
    frames = []
    for place, name in enumerate(names):
        promo = (rng.random(len(dates)) < 0.25) * bool(plan)
        sales = 20 * 10**place * week * (1 + promo / 2) * rng.normal(1, 0.03, len(dates))
        sales[days:] = np.nan
        frame = pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), key: name})
        frame = frame.assign(promo=promo.astype(int)) if plan else frame
        frames.append(frame.assign(sales=sales.round(1)))
    return pd.concat(frames, ignore_index=True)
