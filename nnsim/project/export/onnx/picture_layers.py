"""Mappings of the layers that work on pictures. ONNX has the channels first, and nnsim last."""

import numpy as np

from nnsim.engine.layer import Layer
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.pooling import AveragePool, GlobalPool, MaxPool
from nnsim.engine.layers.pretrained import BLOCKS, DEVIATION, MEAN
from nnsim.project.export.onnx.activations import activated
from nnsim.project.export.onnx.builder import Builder, Tensor
from nnsim.project.export.onnx.context import Flow, NodeContext
from nnsim.tensors import Array


def _first(b: Builder, pictures: Tensor) -> Tensor:
    return b("Transpose", pictures, perm=[0, 3, 1, 2])


def _last(b: Builder, maps: Tensor) -> Tensor:
    return b("Transpose", maps, perm=[0, 2, 3, 1])


def _convolved(
    b: Builder, maps: Tensor, weights: Array, bias: Array, stride: int, pad: int
) -> Tensor:
    filters = weights.transpose(3, 2, 0, 1)
    return b("Conv", maps, filters, bias, strides=[stride] * 2, pads=[pad] * 4)


def convolution(b: Builder, layer: Convolution, ctx: NodeContext) -> Flow:
    weights = ctx.weights["weights"], ctx.weights["bias"]
    sums = _last(b, _convolved(b, _first(b, ctx.x), *weights, layer.stride, layer.padding))
    return Flow(activated(b, sums, layer.activation, layer.filters, layer.slope))


def pool(operator: str, b: Builder, layer: MaxPool | AveragePool, ctx: NodeContext) -> Flow:
    window = {"kernel_shape": [layer.size] * 2, "strides": [layer.stride or layer.size] * 2}
    return Flow(_last(b, b(operator, _first(b, ctx.x), **window)))


def global_pool(b: Builder, layer: GlobalPool, ctx: NodeContext) -> Flow:
    operator = "GlobalMaxPool" if layer.keep == "largest" else "GlobalAveragePool"
    return Flow(b("Flatten", b(operator, _first(b, ctx.x))))


def pretrained(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    def convolve(maps: Tensor, name: str, stride: int) -> Tensor:
        weights, bias = ctx.weights[f"{name}_weights"], ctx.weights[f"{name}_bias"]
        return _convolved(b, maps, weights, bias, stride, len(weights) // 2)

    mean, deviation = np.array([MEAN, DEVIATION], np.float32)
    standard = b("Div", b("Sub", ctx.x, mean), deviation)
    maps = b("Relu", convolve(_first(b, standard), "conv1", 2))
    maps = b("MaxPool", maps, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (name.replace(".", "_") for name in BLOCKS):
        shrinks = f"{block}_downsample_0_weights" in ctx.weights
        inner = b("Relu", convolve(maps, f"{block}_conv1", 2 if shrinks else 1))
        shortcut = convolve(maps, f"{block}_downsample_0", 2) if shrinks else maps
        maps = b("Relu", b("Add", convolve(inner, f"{block}_conv2", 1), shortcut))
    return Flow(b("Flatten", b("GlobalAveragePool", maps)))
