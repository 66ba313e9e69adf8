"""Opens a frame as a dropped file would be opened, without fitting anything."""

import numpy as np
import pandas as pd

from nnsim.data.kinds import refined
from nnsim.data.options import DataOptions
from nnsim.data.readers import table_from_memory
from nnsim.data.series.guesses.sentences import guesses
from nnsim.data.tables.dataset import TableDataset


def opened(frame, **options):
    """The dataset and its table. The last column is the target."""
    table, given = table_from_memory(frame), DataOptions(target=[frame.columns[-1]], **options)
    return refined(TableDataset(name="data"), table, given).with_options(table, given), table


def read(frame, **options):
    dataset, table = opened(frame, **options)
    assert dataset.kind == "series"
    return dataset.series(table)


def mended(frame, button):
    """The series after a click on the button beside one of its guesses."""
    dataset, table = opened(frame)
    (fields,) = (g.mends[button] for g in guesses(dataset.series(table)) if button in g.mends)
    return dataset.choosing(**fields).series(table)


def said(series):
    return " ".join(f"{guess.text} {guess.advice}" for guess in guesses(series))


def following(series, count, which=0):
    """The times that a forecast would have."""
    steps = series.panel.ends[which] + np.arange(count)
    return [series.spell(time) for time in series.times_at(np.full(count, which), steps)]


def timed(times, name="load", seed=0):
    values = np.random.default_rng(seed).normal(100, 5, len(times)).round(1)
    return pd.DataFrame({"time": times, name: values})


def days(count, start="2024-01-01"):
    return pd.date_range(start, periods=count)


def crossed(**levels):
    """A row for each combination, with sales."""
    frame = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    return frame.assign(sales=np.random.default_rng(0).poisson(50, len(frame)))
