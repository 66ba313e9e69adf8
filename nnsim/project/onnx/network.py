"""A network as ONNX operators, layer by layer."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from nnsim.engine.layers.input import Input
from nnsim.engine.layout import Layout
from nnsim.engine.network import Weights
from nnsim.errors import NnsimError
from nnsim.project.onnx import neurons, picture_layers, sequence_layers
from nnsim.project.onnx.builder import Builder
from nnsim.project.onnx.flow import Flow, Site

MAPPINGS: dict[str, Callable[[Builder, Any, Site], Flow]] = {
    "dense": neurons.dense,
    "rbf": neurons.radial_basis,
    "activation": neurons.activation,
    "conv": picture_layers.convolution,
    "maxpool": partial(picture_layers.pool, "MaxPool"),
    "avgpool": partial(picture_layers.pool, "AveragePool"),
    "globalpool": picture_layers.global_pool,
    "flatten": neurons.flatten,
    "pretrained": picture_layers.pretrained,
    "tdnn": sequence_layers.time_delay,
    "elman": sequence_layers.with_context,
    "jordan": sequence_layers.with_context,
    "lstm": sequence_layers.lstm,
    "gru": sequence_layers.gru,
    "embedding": sequence_layers.embedding,
    "timepool": sequence_layers.time_pool,
    "dropout": neurons.dropout,
    "batchnorm": neurons.batch_norm,
    "add": neurons.add,
    "concatenate": neurons.concatenate,
    "competitive": neurons.competing,
    "som": neurons.competing,
    "hopfield": neurons.hopfield,
    "bam": neurons.bidirectional,
    "output": neurons.output,
}
"""By kind of layer. A network with any other layer is refused."""


def run(b: Builder, layout: Layout, weights: Weights, fed: Mapping[str, Flow]) -> dict[str, Flow]:
    """Each node's output, given the data's inputs by name."""
    flows: dict[str, Flow] = {}
    for node in layout.order:
        layer, form, sources = node.layer, layout.forms[node.id], layout.sources[node.id]
        b.scope = node.id
        if isinstance(layer, Input):
            flow = fed[layer.name]
            if form != layout.data.inputs[layer.name]:  # a row that is read as a sequence
                flow = replace(flow, data=b.column(flow.data))
        elif mapping := MAPPINGS.get(layer.kind):
            inputs, forms = [flows[id] for id in sources], [layout.forms[id] for id in sources]
            own = weights.get(node.id, {})
            flow = mapping(b, layer, Site(inputs, forms, form, own, layout.data.stream))
        else:
            raise NnsimError(
                f"The layer {layer.title} cannot be exported to ONNX. Take it out and train "
                "again, or export the model as a .nnsim file."
            )
        flows[node.id] = flow
    b.scope = "answer"
    return flows
