"""Small tables whose rows are not independent."""

import numpy as np
import pandas as pd


def patients(name="patient_id", count=60, label=lambda i: f"P{i:03}"):
    """Each has a voice of their own, and a label that is a coin flip."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(count), 12)
    voices = rng.normal(size=(count, 6))[who] + rng.normal(0, 0.1, (len(who), 6))
    frame = pd.DataFrame(voices.round(3), columns=list("abcdef"))
    frame.insert(0, name, [label(i) for i in who])
    return frame.assign(ill=rng.permutation(np.resize(["yes", "no"], count))[who])


def shops(rows=3000, count=100, seed=0):
    """The shop sets the value."""
    level, rng = np.random.default_rng(99).normal(size=count), np.random.default_rng(seed)
    which, x = rng.integers(0, count, rows), rng.normal(size=rows).round(3)
    value = (level[which] + 0.3 * x + rng.normal(0, 0.1, rows)).round(3)
    return pd.DataFrame({"shop": [f"shop {i}" for i in which], "x": x, "value": value})


def orders(rows=1200):
    """Four a day, in no order. The last tenth brings a dearer plan."""
    rng = np.random.default_rng(1)
    day, size = rng.permutation(rows) // 4, rng.uniform(1, 9, rows).round(2)
    plan = np.where(day >= 0.9 * day.max(), rng.choice(["basic", "gold"], rows), "basic")
    plan = np.where((plan == "basic") & (rng.random(rows) < 0.5), "plus", plan)
    price = 5 * size + 10 * (plan == "plus") + 50 * (plan == "gold") + rng.normal(size=rows)
    date = (pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    return pd.DataFrame({"date": date, "plan": plan, "size": size, "price": price.round(2)})
