"""The graphs and trainings that suit letters."""

from nnsim.data.dataset import Prepared
from nnsim.data.letters.dataset import LetterDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.gru import Gru
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template, TemplateFamily

_STREAM_WORK = 1.5e12  # forward multiply-adds of a whole training: about 40 s
_WORD_WORK = 2e11
_LONG = 300_000  # letters that a larger layer has enough to learn from


def _cycle(graph: Graph, dataset: LetterDataset, prepared: Prepared | None) -> Training:
    """As many epochs as a fixed amount of arithmetic buys, so that no clock decides the weights."""
    count, work = 1, 0
    if prepared:
        count, work = len(prepared.parts.training), resolve(graph, prepared.encoding.specs).work()
    budget = _WORD_WORK if dataset.of_words else _STREAM_WORK
    epochs = min(max(round(budget / max(work * count, 1)), 1), 20)
    if dataset.of_words:
        rule = Adam(rate=0.005, batch_size=min(max(count // 500, 8), 128), decay=0.05)
    else:
        rule = Adam(rate=0.01, batch_size=min(max(count // 200, 4), 16), decay=0.02)
    return Training(rule=rule.changed(schedule="one-cycle"), most_epochs=epochs)


def _over_words(title: str, *layers: Layer) -> Template:
    def build(dataset: LetterDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        graph = Graph.chain(layers)
        return graph, _cycle(graph, dataset, prepared)

    return Template(title, build, suits=lambda dataset: dataset.of_words)


def _recurrent(title: str, layer: type[Layer]) -> Template:
    def build(dataset: LetterDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        long = prepared and not dataset.of_words and len(prepared.raw) > _LONG
        graph = Graph.chain([layer.checked(units=192 if long else 128)])
        return graph, _cycle(graph, dataset, prepared)

    return Template(title, build)


LETTERS = TemplateFamily(
    {
        "mlp": _over_words(
            "Dense layers",
            Dense(units=256, activation="relu"),
            Dropout(fraction=0.1),
            Dense(units=128, activation="relu"),
        ),
        "nettalk": _over_words("NETtalk", Dense(units=120, activation="sigmoid")),
        "lstm": _recurrent("LSTM", Lstm),
        "gru": _recurrent("GRU", Gru),
        "elman": _recurrent("Elman network", Elman),
    },
    lambda dataset, _: "mlp" if dataset.of_words else "lstm",
    _cycle,
    fallback="lstm",
)
