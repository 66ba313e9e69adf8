"""Samples of time series. The sunspots need `pip install statsmodels` for their data."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.engine.graph import Graph
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.layers.timepool import TimePool
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.create import Options, load_data, new_project, with_template
from nnsim.project.project import Project
from nnsim.project.storage.samples import Card

from .common import BLUE, GREEN, GREY, ORANGE, write
from .tables import table_project

CREDIT = """
        Data: yearly sunspot numbers from the US National Geophysical Data Center, in the public
        domain, as packaged in statsmodels.
"""


def series_project(name: str, frame: pd.DataFrame, net: str, **options: object) -> Project:
    source = typed_dataset(frame.to_csv(index=False)).changed(name=name)
    dataset, table = load_data(SeriesDataset.from_source(source), Options(**options))
    # One step at a time, with no calendar: the plainest examples to learn from.
    dataset = dataset.changed(stepwise=True, ahead=dataset.ahead or 1).choosing(repeats="sum")
    prepared = dataset.prepare(table)
    return with_template(new_project(dataset, prepared), net, prepared).with_pace("fast")


def card(title: str, summary: str, order: int, tab: str = "Network") -> Card:
    return Card(title=title, summary=summary, order=order, section="series", tab=tab)


def curve(values, colour: str) -> str:
    ys = np.interp(values, (min(values), max(values)), (82, 24))
    points = zip(np.linspace(18, 182, len(ys)), ys, strict=True)
    spelt = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round"'
    return f'<polyline points="{spelt}" {pen}/>'


def box(x: int, width: int, colour: str) -> str:
    return (
        f'<rect x="{x}" y="14" width="{width}" height="74" rx="4" fill="{colour}" opacity="0.2"/>'
    )


def sunspots(name: str, net: str, about: Card, notes: str, colour: str, marks: list[str]) -> None:
    package = Path(find_spec("statsmodels").origin).parent
    frame = pd.read_csv(package / "datasets" / "sunspots" / "sunspots.csv")
    frame.columns = ["year", "sunspots"]
    project = series_project("Sunspots", frame, net, window=12, values="plain")
    write(name, about, project, notes + CREDIT, [*marks, curve(frame.sunspots[-64:], colour)])


def by_window() -> None:
    notes = """
        The Sun's spots come and go about every 11 years. This network sees a sliding window of 12
        years, and predicts the next one.

        1. In Data, drag the window along the plot. Each place is one example.

        2. Press Train, then open Results. Does it beat the baseline, "same as last value"?

        3. Open Try it for a forecast. Why does the band, its prediction interval, widen?

        4. Set the input window to 1 and train again. From one value, can it tell rising from
        falling?
    """
    about = card("Sunspots by window", "Predict next year from the last twelve.", 10, "Data")
    sunspots("sunspots-window", "mlp", about, notes, BLUE, [box(96, 34, BLUE)])


def by_time_delay() -> None:
    notes = """
        A time-delay layer is a one-dimensional convolution: it slides the same few weights along
        the window. What it learns of a rise or a peak in one place, it knows in every place.

        1. Select the time-delay layer and count its parameters. Each filter spans three years.

        2. Press Train, then open Results.

        3. Give the filters a width of 6, train again, and compare the runs.
    """
    about = card("Sunspots by time delay", "The same weights slide along the years.", 20)
    marks = [box(x, 16, ORANGE) for x in (70, 92, 114)]
    sunspots("sunspots-time-delay", "tdnn", about, notes, ORANGE, marks)


def by_elman() -> None:
    notes = """
        An Elman network is a simple recurrent network (RNN), and reads one year at a time. Its
        context units hold a copy of the hidden layer from the year before, and that is all that it
        remembers.

        1. Press Train, then select the Elman layer to see its hidden state across the years.

        2. Set its memory depth to 0.5, so that the context fades slowly, and train again.

        3. Put an LSTM in its place, and compare the runs.
    """
    about = card("Sunspots by Elman network", "A loop remembers the years before.", 30)
    pen = f'fill="none" stroke="{GREY}" stroke-width="2" stroke-linecap="round"'
    loop = f'<path d="M160 28 a10 10 0 1 1 12 0 m0 0 l1 -6 m-1 6 l6 0" {pen}/>'
    sunspots("sunspots-elman", "elman", about, notes, GREEN, [loop])


def price() -> None:
    rng, changes = np.random.default_rng(0), [2 / 45]
    for luck in rng.normal(0.002, 0.015, 598):
        changes.append(0.6 * changes[-1] + luck)
    prices = (45 * np.cumprod([1, *np.add(changes, 1)])).round(2)
    frame = pd.DataFrame({"day": range(1, len(prices) + 1), "price": prices})
    notes = """
        This price climbs far past any value in the training part. So the network is shown percent
        change: from 45 to 47 is 0.044. Its answers are turned back into prices.

        1. In Data, read the first example as prices and as changes.

        2. Press Train, then open Results.

        3. Set Values to "As they are" and train again. What happens in the test part?

        The prices are generated, with each day's change carrying on part of the last. Real prices
        seldom do: on those, expect no gain over "same as last value".
    """
    project = series_project("Price", frame, "elman", window=3, values="percent")
    about = card("Percent change of a price", "Follow a trend by learning its changes.", 40, "Data")
    write("price", about, project, notes, [curve(prices[::5], BLUE)])


def shifted_pattern() -> None:
    rng, others = np.random.default_rng(0), {}
    while len(others) < 30:
        bits = "".join(map(str, rng.integers(0, 2, 10)))
        if "111001" not in bits:
            others[bits] = "no"
    rows = [row for other in others.items() for row in (("0011100100", "yes"), other)]
    frame = pd.DataFrame(
        [[*bits, answer] for bits, answer in [*rows, ("0000111001", "")]],
        columns=[*(f"t{step}" for step in range(1, 11)), "pattern"],
    )
    options = {"target": ["pattern"], "scaling": "none", "validation": 0, "test": 0}
    layers = [TimeDelay(filters=8, width=6, padding=5, activation="relu"), TimePool(keep="largest")]
    project = replace(
        table_project("Pattern", frame, **options),
        graph=Graph.chain(layers),
        training=Training(rule=Adam(rate=0.02, batch_size=None), epochs=300),
    )
    notes = """
        The pattern 111001 is only ever shown in one place: 0011100100. Will the network know it two
        steps later, in 0000111001?

        1. Press Train. In Try it, enter 0000111001, or choose "A whole file" and answer the row
        with no target.

        2. Replace both hidden layers with one Dense layer, train, and ask again.

        A dense layer has other weights for each place, so it learns nothing of the places where it
        never saw the pattern. A time-delay layer uses the same weights everywhere (weight sharing),
        and the pooling keeps the best match.
    """
    shapes = [
        f'<rect x="{21 + 16 * step}" y="{y}" width="14" height="14" rx="3" '
        f'fill="{colour if bit == "1" else GREY}" opacity="{1 if bit == "1" else 0.25}"/>'
        for bits, y, colour in (("0011100100", 30, BLUE), ("0000111001", 56, ORANGE))
        for step, bit in enumerate(bits)
    ]
    about = card("A shifted pattern", "Time delay finds it anywhere. Dense does not.", 50)
    write("shifted-pattern", about.changed(section="classics"), project, notes, shapes)


SAMPLES = {
    "sunspots-window": by_window,
    "sunspots-time-delay": by_time_delay,
    "sunspots-elman": by_elman,
    "price": price,
    "shifted-pattern": shifted_pattern,
}
