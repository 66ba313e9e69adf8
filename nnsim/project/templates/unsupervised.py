"""The graphs and trainings for data with no target: maps, autoencoders and memories."""

from collections.abc import Mapping
from functools import partial
from math import prod
from typing import Any

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.tables.dataset import TableDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers.associative_memory import Bidirectional, Hopfield
from nnsim.engine.layers.competitive import Competitive, SelfOrganisingMap
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.hebbian import PseudoInverse
from nnsim.engine.rules.kohonen import Kohonen
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template, TemplateFamily


def _count(prepared: Prepared | None) -> int:
    return len(prepared.parts.training) if prepared else 200


def competing(
    layer: Competitive | SelfOrganisingMap, prepared: Prepared | None
) -> tuple[Graph, Training]:
    """Kohonen's own advice is 500 steps for each neuron."""
    neurons = prod(layer.grid)
    epochs = min(max(round(max(500 * neurons, 20_000) / _count(prepared)), 3), 200)
    return Graph.chain([], layer), Training(rule=Kohonen(), epochs=epochs)


def _map(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """About 5√n neurons for n examples, as is usual."""
    side = min(max(round((5 * _count(prepared) ** 0.5) ** 0.5), 2), 12)
    return competing(SelfOrganisingMap(rows=side, columns=side), prepared)


def _competitive(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    return competing(Competitive(), prepared)


def _autoencoder(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    if isinstance(dataset, ImageDataset):
        wide, code, last = Dense(units=256, activation="silu"), 16, Output(activation="sigmoid")
        rule = Adam(rate=0.003, batch_size=32, schedule="one-cycle")
        epochs = min(max(400_000 // _count(prepared), 5), 200)
        training = Training(rule=rule, most_epochs=epochs)
    else:
        columns = len(dataset.feature_columns) if isinstance(dataset, TableDataset) else 0
        code = 1 if columns <= 2 else min(max(columns // 4, 2), 16)
        wide, last = Dense(units=32 * (1 + code // 4), activation="silu"), Output()
        training = Training(rule=Adam(rate=0.005, batch_size=32, averaging=True), most_epochs=1000)
    return Graph.chain([wide, Dense(units=code, activation="linear"), wide], last), training


def _wants(dataset: Dataset, prepared: Prepared | None) -> Mapping[str, object]:
    if isinstance(dataset, ImageDataset):
        return {"no_target": True, "augment": False, "size": min(dataset.size, 32)}
    return {"no_target": True}


NO_TARGET = {
    "som": Template("Self-organising map (unsupervised)", _map, _wants),
    "competitive": Template("Competitive layer (unsupervised)", _competitive, _wants),
    "autoencoder": Template("Autoencoder (unsupervised)", _autoencoder, _wants),
}
SIZED: dict[str, type[Competitive | SelfOrganisingMap]] = {
    "competitive": Competitive,
    "som": SelfOrganisingMap,
}
"""Templates of one layer, whose fields may follow their name, as in `competitive:3`."""
_STORING = Training(rule=PseudoInverse(), epochs=1)


def _memory(layer: Layer, dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    return Graph.chain([], layer), _STORING


def _for_patterns(dataset: Dataset, prepared: Prepared | None) -> str:
    single = prepared is not None and len(getattr(prepared.encoding, "sides", ())) == 1
    return "hopfield" if single else "bam"


PATTERNS = TemplateFamily(
    {
        "bam": Template("Bidirectional memory", partial(_memory, Bidirectional())),
        "hopfield": Template("Hopfield network", partial(_memory, Hopfield())),
    },
    _for_patterns,
    lambda *_: Training(),
    fallback="hopfield",
)
IMPLIED: dict[str, dict[str, Any]] = {
    **{name: {"no_target": True} for name in NO_TARGET},
    **{name: {"kind": "patterns"} for name in PATTERNS.templates},
}
"""The options that asking for one of these templates by name stands for."""
