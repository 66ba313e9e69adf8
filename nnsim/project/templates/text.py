"""The graphs and trainings that suit texts."""

from collections.abc import Sequence

from nnsim.data.dataset import Prepared
from nnsim.data.text.dataset import TextDataset
from nnsim.data.text.examples import COLUMNS_INPUT
from nnsim.engine.graph import SPACING, Graph, Link
from nnsim.engine.layer import Layer
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.embedding import Embedding
from nnsim.engine.layers.gru import Gru
from nnsim.engine.layers.input import Input
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.layers.timepool import TimePool
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template, TemplateFamily


def _training(graph: Graph, dataset: TextDataset, prepared: Prepared | None) -> Training:
    """Words are rare, so every example counts: the validation part is learnt too, at the end."""
    count = len(prepared.parts.training) if prepared else 0
    rate = 0.002 if len(graph.nodes) > 2 else 0.02  # one layer alone has further to go
    return Training(rule=Adam(rate=rate, batch_size=64 if count > 20_000 else 32), relearn=True)


def _with_columns(graph: Graph, dataset: TextDataset) -> Graph:
    """A second input for the table's other columns, which joins just before the output."""
    if graph.wants().get("encoding") != "sequence" or not dataset.feature_columns:
        return graph
    output = graph.output
    x, y = output.position
    graph, join = graph.added(Concatenate(), (x, y))
    graph = graph.inserted(join, Link(source=graph.sources(output.id)[0], target=output.id))
    graph, columns = graph.added(Input(name=COLUMNS_INPUT), (x - 2 * SPACING, y + SPACING * 0.8))
    graph, dense = graph.added(Dense(units=16), (x - SPACING, y + SPACING * 0.8))
    graph = graph.linked(Link(source=columns, target=dense)).linked(Link(source=dense, target=join))
    return graph.moved({output.id: (x + SPACING, y)})


def _template(title: str, encoding: str, layers: Sequence[Layer]) -> Template:
    def build(dataset: TextDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        graph = _with_columns(Graph.chain(layers), dataset)
        return graph, _training(graph, dataset, prepared)

    return Template(title, build, lambda *_: {"encoding": encoding})


def _bag(dataset: TextDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """Dropout suits words, but its noise would blur what other columns say exactly."""
    if not dataset.feature_columns:
        # Each tag needs units of its own, and dropout would hide one among several.
        tags = any(column.type == "tags" for column in dataset.with_role("target"))
        units, fraction = (128, 0.2) if tags else (32, 0.5)
        graph = Graph.chain([Dense(units=units, activation="relu"), Dropout(fraction=fraction)])
        return graph, _training(graph, dataset, prepared)
    graph = Graph.chain([Dense(units=64, activation="silu"), Dense(units=64, activation="silu")])
    training = _training(graph, dataset, prepared)
    rule = training.rule.changed(rate=0.005, decay=0.05, averaging=True)
    return graph, training.changed(rule=rule)


def _reading(*layers: Layer) -> list[Layer]:
    return [Embedding(size=32), *layers, TimePool(keep="largest"), Dropout(fraction=0.3)]


TEXT = TemplateFamily(
    {
        "mlp": Template("Bag of words", _bag, lambda *_: {"encoding": "bag"}),
        "linear": _template("Bag of words, no hidden layer", "bag", []),
        "lstm": _template("Word sequence, LSTM", "sequence", _reading(Lstm(units=32))),
        "gru": _template("Word sequence, GRU", "sequence", _reading(Gru(units=32))),
        "tdnn": _template(
            "Word sequence, time delay",
            "sequence",
            _reading(TimeDelay(filters=64, width=3, padding=2)),
        ),
    },
    lambda dataset, _: "mlp" if dataset.encoding == "bag" else "lstm",
    _training,
    fallback="mlp",
    completed=lambda graph, dataset, _: _with_columns(graph, dataset),
)
