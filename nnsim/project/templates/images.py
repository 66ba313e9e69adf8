"""The graphs and trainings that suit pictures."""

from collections.abc import Mapping

from nnsim.data.dataset import Prepared
from nnsim.data.images.dataset import ImageDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers.activation import Activation
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.pooling import GlobalPool, MaxPool
from nnsim.engine.layers.pretrained import Pretrained
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template, TemplateFamily
from nnsim.project.templates.unsupervised import NO_TARGET
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec

_WORK = 8e11  # forward multiply-adds of a whole training: about half a minute on two cores
_PHOTO = 96  # pictures with a short side of at least this have detail to spare


def _are_photos(dataset: ImageDataset) -> bool:
    """With no source, the pictures are yet to be recorded."""
    return not dataset.ink and (dataset.side is None or dataset.side >= _PHOTO)


def _count(prepared: Prepared | None) -> int:
    return len(prepared.parts.training) if prepared else 200


def _cycle(
    graph: Graph, dataset: ImageDataset, prepared: Prepared | None, rate: float = 0.003
) -> Training:
    """As many epochs as a fixed amount of arithmetic buys, so that no clock decides the weights."""
    count = _count(prepared)
    specs = DataSpec({MAIN_INPUT: TensorSpec(dataset.look.shape)}, TensorSpec((10,)))
    epochs = min(max(round(_WORK / max(resolve(graph, specs).work(), 10**6) / count), 5), 150)
    batch_size = 64 if count > 10_000 else 32 if count > 200 else 16
    rule = Adam(rate=rate, batch_size=batch_size, decay=0.05, schedule="one-cycle")
    return Training(rule=rule, most_epochs=epochs)


def _cnn(dataset: ImageDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """Halve the maps and double the filters until a few pixels are left."""
    layers: list[Layer] = []
    side, filters = dataset.size, 16
    while side >= 6 or not layers:
        stride = 2 if side > 64 else 1
        layers += [
            Convolution(filters=filters, activation="linear", padding=1, stride=stride),
            BatchNorm(),
            MaxPool(),
            Activation(activation="relu"),
        ]
        side, filters = -(-side // stride) // 2, min(2 * filters, 128)
    # In a photo the subject may be anywhere. In a small, centred picture, place matters.
    anywhere = [GlobalPool(), Dropout(fraction=0.4)]
    head = anywhere if _are_photos(dataset) else [Dense(units=128, activation="relu")]
    graph = Graph.chain([*layers, *head])
    return graph, _cycle(graph, dataset, prepared, 0.005)


def _cnn_wants(dataset: ImageDataset, prepared: Prepared | None) -> Mapping[str, object]:
    usual = 48 if _are_photos(dataset) and _count(prepared) < 5000 else 32
    return {"size": max(min(usual, dataset.side or usual), 2)}


def _pretrained(dataset: ImageDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    rule = Adam(rate=0.01, batch_size=32, decay=0.5, schedule="one-cycle")
    graph = Graph.chain([Pretrained(), Dropout(fraction=0.3)])
    return graph, Training(rule=rule, epochs=60)


def _mlp(dataset: ImageDataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    graph = Graph.chain([Dense(units=256, activation="relu"), Dense(units=128, activation="relu")])
    return graph, _cycle(graph, dataset, prepared, 0.002)


def _suggest(dataset: ImageDataset, prepared: Prepared | None) -> str:
    return "autoencoder" if dataset.no_target else "pretrained" if _are_photos(dataset) else "cnn"


IMAGES = TemplateFamily(
    {
        "pretrained": Template("Pretrained features", _pretrained, lambda *_: Pretrained.wants),
        "cnn": Template("Small convolutional network", _cnn, _cnn_wants),
        "mlp": Template("Dense layers", _mlp, lambda *given: {"size": min(32, given[0].size)}),
        **NO_TARGET,
    },
    _suggest,
    _cycle,
    fallback="cnn",
)
