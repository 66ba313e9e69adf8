"""A network as ONNX operators, layer by layer."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from nnsim.engine.layers.input import Input
from nnsim.engine.network import Weights
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.errors import NnsimError
from nnsim.project.export.onnx import picture_layers, sequence_layers, vector_layers
from nnsim.project.export.onnx.builder import Builder
from nnsim.project.export.onnx.context import Flow, NodeContext

MAPPINGS: dict[str, Callable[[Builder, Any, NodeContext], Flow]] = {
    "dense": vector_layers.dense,
    "rbf": vector_layers.radial_basis,
    "activation": vector_layers.activation,
    "conv": picture_layers.convolution,
    "maxpool": partial(picture_layers.pool, "MaxPool"),
    "avgpool": partial(picture_layers.pool, "AveragePool"),
    "globalpool": picture_layers.global_pool,
    "flatten": vector_layers.flatten,
    "pretrained": picture_layers.pretrained,
    "tdnn": sequence_layers.time_delay,
    "elman": sequence_layers.with_context,
    "jordan": sequence_layers.with_context,
    "lstm": sequence_layers.lstm,
    "gru": sequence_layers.gru,
    "embedding": sequence_layers.embedding,
    "timepool": sequence_layers.time_pool,
    "dropout": vector_layers.dropout,
    "batchnorm": vector_layers.batch_norm,
    "add": vector_layers.add,
    "concatenate": vector_layers.concatenate,
    "competitive": vector_layers.competing,
    "som": vector_layers.competing,
    "hopfield": vector_layers.hopfield,
    "bam": vector_layers.bidirectional,
    "output": vector_layers.output,
}
"""By kind of layer. A network with any other layer is refused."""


def run(
    b: Builder, resolved: ResolvedGraph, weights: Weights, fed: Mapping[str, Flow]
) -> dict[str, Flow]:
    """Each node's output, given the data's inputs by name."""
    flows: dict[str, Flow] = {}
    for node in resolved.order:
        layer, spec, sources = node.layer, resolved.specs[node.id], resolved.sources[node.id]
        b.scope = node.id
        if isinstance(layer, Input):
            flow = fed[layer.name]
            if spec != resolved.data.inputs[layer.name]:  # a row that is read as a sequence
                flow = replace(flow, data=b.column(flow.data))
        elif mapping := MAPPINGS.get(layer.kind):
            inputs, specs = [flows[id] for id in sources], [resolved.specs[id] for id in sources]
            own = weights.get(node.id, {})
            flow = mapping(b, layer, NodeContext(inputs, specs, spec, own, resolved.data.stream))
        else:
            raise NnsimError(
                f"The layer {layer.title} cannot be exported to ONNX. Take it out and train "
                "again, or export the model as a .nnsim file."
            )
        flows[node.id] = flow
    b.scope = "answer"
    return flows
