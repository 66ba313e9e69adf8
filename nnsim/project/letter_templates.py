"""The graphs and trainings that suit letters."""

from collections.abc import Callable

from nnsim.data.dataset import Prepared
from nnsim.data.letters.dataset import LetterDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.gru import Gru
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layout import lay_out
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training import Training
from nnsim.project.template import Family, Template

_STREAM_WORK = 1e12  # forward multiply-adds of a whole training: about 45 s on two cores
_WORD_WORK = 2e11


def _cycle(graph: Graph, dataset: LetterDataset, prepared: Prepared | None) -> Training:
    """As many epochs as a fixed amount of arithmetic buys, so that no clock decides the weights."""
    count, work = 1, 0
    if prepared:
        count, work = len(prepared.parts.training), lay_out(graph, prepared.encoding.forms).work()
    budget = _WORD_WORK if dataset.of_words else _STREAM_WORK
    epochs = min(max(round(budget / max(work * count, 1)), 1), 20)
    if dataset.of_words:
        rule = Adam(rate=0.005, batch_size=min(max(count // 500, 8), 128), decay=0.05)
    else:
        rule = Adam(rate=0.01, batch_size=min(max(count // 200, 4), 32), decay=0.05)
    return Training(rule=rule.changed(schedule="one-cycle"), most_epochs=epochs)


def _template(title: str, *layers: Layer, suits: Callable[[LetterDataset], bool]) -> Template:
    def build(dataset: LetterDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        graph = Graph.chain(layers)
        return graph, _cycle(graph, dataset, prepared)

    return Template(title, build, suits=suits)


def _words(dataset: LetterDataset) -> bool:
    return dataset.of_words


def _any(dataset: LetterDataset) -> bool:
    return True


LETTERS = Family(
    {
        "mlp": _template(
            "Dense layers",
            Dense(units=256, activation="relu"),
            Dropout(fraction=0.1),
            Dense(units=128, activation="relu"),
            suits=_words,
        ),
        "nettalk": _template("NETtalk", Dense(units=120, activation="sigmoid"), suits=_words),
        "lstm": _template("LSTM", Lstm(units=128), suits=_any),
        "gru": _template("GRU", Gru(units=128), suits=_any),
        "elman": _template("Elman network", Elman(units=128), suits=_any),
    },
    lambda dataset, _: "mlp" if dataset.of_words else "lstm",
    _cycle,
    fallback="lstm",
)
