"""Starting points for time series."""

from collections.abc import Callable, Sequence

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.engine.graph import SPACING, Graph, Link, Node
from nnsim.engine.layer import Layer
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.input import Input
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training import Training
from nnsim.project.templates.base import Template, TemplateFamily


def _training(graph: Graph, dataset: Dataset, prepared: Prepared | None) -> Training:
    """The latest rows say most about what comes next, so the validation part is learnt too."""
    examples = len(prepared.parts.training) if prepared else 0
    batch_size = min(max(1 << (examples // 400).bit_length(), 32), 512)
    return Training(rule=Adam(rate=0.003, batch_size=batch_size, averaging=True), relearn=True)


def _corrected(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """Autoregression, plus a correction that starts at zero and must earn its place."""
    linear = Dense(activation="linear", sized_by="target", first_weights="zeros")
    places: dict[str, tuple[Layer, float, float]] = {
        "input": (Input(), 0, 0),
        "autoregression": (linear.changed(first_weights="least-squares", locked=True), 1.5, -0.4),
        "dense1": (Dense(units=16, activation="relu"), 1, 0.4),
        "correction": (linear, 2, 0.4),
        "add1": (Add(), 3, 0),
        "output": (Output(weighs=False), 4, 0),
    }
    links = ["input autoregression", "input dense1", "dense1 correction"]
    links += ["autoregression add1", "correction add1", "add1 output"]
    graph = Graph(
        nodes=tuple(
            Node.checked(id=id, layer=layer, position=(x * SPACING, y * SPACING))
            for id, (layer, x, y) in places.items()
        ),
        links=tuple(Link(source=a, target=b) for a, b in map(str.split, links)),
    )
    # Among many epochs, a short validation part would find one that is good by luck.
    most = max(len(prepared.parts.training) // 2, 10) if prepared else None
    return graph, _training(graph, dataset, prepared).changed(most_epochs=most)


def _chain(title: str, layers: Callable[[int], Sequence[Layer]]) -> Template:
    """`layers` is given the length of the window."""

    def build(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        encoding = prepared.encoding if prepared else None
        graph = Graph.chain(layers(encoding.window if isinstance(encoding, SeriesEncoding) else 1))
        return graph, _training(graph, dataset, prepared)

    return Template(title, build)


SERIES = TemplateFamily(
    {
        "forecaster": Template("Autoregression with a learnt correction", _corrected),
        "mlp": _chain("Dense layer on the window", lambda _: [Dense(units=16, activation="silu")]),
        "tdnn": _chain(
            "Time-delay network",
            lambda window: [TimeDelay(filters=8, width=min(3, window), activation="silu")],
        ),
        "elman": _chain("Elman network", lambda _: [Elman(units=16)]),
        "lstm": _chain("LSTM", lambda _: [Lstm(units=32)]),
    },
    lambda *_: "forecaster",
    _training,
    fallback="forecaster",
)
