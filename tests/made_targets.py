"""Small tables with a rare class, a skewed number and lists of tags as their targets."""

import numpy as np
import pandas as pd

TOPICS = ["billing", "crash", "login", "privacy", "refund"]


def faults(rows=3000, seed=0):
    """About 3% are faults. They can be ranked, but hardly any is likelier than not."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3)).round(3)
    fault = rng.random(rows) < 0.2 / (1 + np.exp(4 - 3 * x[:, 0]))
    return pd.DataFrame(x, columns=list("abc")).assign(fault=np.where(fault, "yes", "no"))


def firms(rows=1500, seed=0, zeros=0.0):
    """Revenue is a product, give or take 20%. A share of the firms has none, by luck."""
    rng = np.random.default_rng(seed)
    staff, rank = np.exp(rng.normal(3, 1.4, rows)).round() + 1, rng.integers(1, 5, rows)
    revenue = 900 * staff * 2.0**rank * np.exp(rng.normal(0, 0.2, rows))
    revenue *= rng.random(rows) >= zeros
    return pd.DataFrame({"staff": staff, "rank": rank, "revenue": revenue.round()})


def tickets(rows=600, seed=0, separator=", ", fewest=1, text=False):
    """Each topic shows in a column of its own or, as `text`, in the words of a message."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(rows):
        own = rng.choice(TOPICS, rng.integers(fewest, 4), replace=False).tolist()
        words = [f"{topic}{rng.integers(2)}" for topic in own]
        words += rng.choice(["please", "help", "with", "my", "order", "again"], 6).tolist()
        signs = {f"x{i}": round((t in own) + rng.normal(0, 0.1), 2) for i, t in enumerate(TOPICS)}
        inputs = {"message": " ".join(rng.permutation(words))} if text else signs
        lines.append(inputs | {"topics": separator.join(own)})
    return pd.DataFrame(lines)


def written(frame, path):
    frame.to_csv(path, index=False)
    return path
