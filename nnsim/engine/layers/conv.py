"""Convolution: a dense layer that is applied to every patch of a picture, with the same weights.

With one row for each patch, the formulas are those of `dense.py`:

    sums        = patches · weights + bias      output   = f(sums)
    dL/dweights = patchesᵀ · deltas             dL/dbias = the deltas, summed over all patches
    dL/dpatches = deltas · weightsᵀ             added up where patches overlap
"""

from collections.abc import Mapping
from math import ceil, sqrt
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.activations import ACTIVATIONS, ActivationField, SlopeField
from nnsim.engine.initialisation import Activated, InitialisationField, RangeField
from nnsim.engine.layer import BindContext, Calls, Param
from nnsim.engine.ops import patches
from nnsim.engine.ops.arrays import clear
from nnsim.engine.ops.products import add_rows, multiply, row_starts, table_product, transpose
from nnsim.jit.kernels import Call, aligned, as_flat
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec, by_last_axis


def padded(pictures: Array, padding: int) -> tuple[Array, list[Call]]:
    """The pictures in a frame of zeros, and the calls that put them there."""
    if not padding:
        return pictures, []
    batch, height, width, channels = pictures.shape
    shape = batch, height + 2 * padding, width + 2 * padding, channels
    framed = aligned(shape, pictures.dtype.type)
    return framed, [patches.copy_middle(pictures, framed)]


def weighted_sums(
    pictures: Array, weights: Array, bias: Array, stride: int, sums: Array
) -> list[Call]:
    """`weights` is (size, size, channels, filters)."""
    patch = patches.corners(pictures, sums, stride), patches.taps(pictures, *weights.shape[:3])
    return table_product(pictures, *patch, by_last_axis(weights), sums, bias)


def weight_gradients(pictures: Array, deltas: Array, stride: int, d_weights: Array) -> list[Call]:
    # Swapping the two tables transposes the matrix of patches.
    patch = patches.taps(pictures, *d_weights.shape[:3]), patches.corners(pictures, deltas, stride)
    return table_product(pictures, *patch, by_last_axis(deltas), d_weights)


def input_gradients(deltas: Array, weights: Array, stride: int, d_pictures: Array) -> list[Call]:
    """One product for each line of the window, as a line of a patch is one stretch of memory."""
    size, filters = len(weights), weights.shape[-1]
    transposed = aligned((filters, weights[0].size // filters), weights.dtype.type)
    left = as_flat(deltas), row_starts(deltas), np.arange(filters, dtype=np.int64)
    corners, adding = patches.corners(d_pictures, deltas, stride), as_flat(transposed)[:0]
    calls = [clear(d_pictures)]
    for line, start in zip(weights, patches.taps(d_pictures, size, 1), strict=True):
        into = as_flat(d_pictures)[start:], corners
        calls += [
            transpose.bind(by_last_axis(line), transposed),
            multiply.bind(*left, transposed, adding, *into, 0, transposed.shape[1]),
        ]
    return calls


def tiles(stack: Array) -> Array:
    """Pictures (count, height, width) in a grid twice as wide as high, with NaN between them."""
    count, height, width = stack.shape
    down = max(1, int(sqrt(count / 2)))
    across = ceil(count / down)
    cells = np.full((down * across, height + 1, width + 1), np.nan, np.float32)
    cells[:count, :height, :width] = stack
    grid = cells.reshape(down, across, height + 1, width + 1).swapaxes(1, 2)
    return grid.reshape(down * (height + 1), -1)[:-1, :-1]


def filter_tiles(weights: Array) -> Array:
    """The first 32 filters, each by the input channel that it weighs most."""
    filters = weights.transpose(3, 2, 0, 1)[:32]
    strongest = np.abs(filters).sum(axis=(2, 3)).argmax(axis=1)
    return tiles(filters[np.arange(len(filters)), strongest])


class Convolution(Activated):
    """Slides small filters over a picture, and maps where each one finds its pattern.

    A filter is a neuron that uses the same weights everywhere, so what it learns in one corner it
    knows in all. Early layers find edges; later ones, after pooling, find shapes.
    """

    kind: Literal["conv"] = "conv"
    title = "Convolution"
    group = "Images"
    family = "picture"
    tiled = True

    filters: Annotated[int, setting("Filters", "How many patterns to find.", ge=1, le=2048)] = 16
    size: Annotated[int, setting("Size", "A filter's side, in pixels.", ge=1, le=31)] = 3
    activation: ActivationField = "relu"
    stride: Annotated[
        int,
        setting("Stride", "Pixels from one place of a filter to the next.", ge=1, le=16),
        Field(examples=[2]),
    ] = 1
    padding: Annotated[
        int,
        setting(
            "Padding",
            "Pixels of zeros put around the picture. With size 3, padding 1 keeps its size.",
            ge=0,
            le=30,
        ),
        Field(examples=[1]),
    ] = 0
    slope: SlopeField = 1.0
    first_weights: InitialisationField = "suited"
    weight_range: RangeField = 0.5

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        places = patches.places(self.title, inputs[0], self.size, self.stride, self.padding)
        return TensorSpec((*places, self.filters))

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        shape = self.size, self.size, inputs[0].shape[-1], self.filters
        return {"weights": Param(shape, decays=True), "bias": Param((self.filters,))}

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output, weights = ctx.inputs, ctx.output, ctx.weights["weights"]
        function, slope = self.function()
        nonlinear = self.activation != "linear"  # maps are large, so a copy is worth sparing
        sums = ctx.buffer(*output.data.shape) if nonlinear else output.data
        pictures, framing = padded(source.data, self.padding)
        calls = Calls(framing, shown={"sums": sums})
        calls.forward += weighted_sums(pictures, weights, ctx.weights["bias"], self.stride, sums)
        if nonlinear:
            calls.forward += [function.forward(sums, output.data, slope)]
        if output.gradient is None:
            return calls

        deltas = calls.shown["deltas"] = ctx.buffer(*sums.shape) if nonlinear else output.gradient
        if nonlinear:
            calls.backward += [function.backward(sums, output.data, slope, output.gradient, deltas)]
        calls.backward += [
            *weight_gradients(pictures, deltas, self.stride, ctx.gradients["weights"]),
            add_rows.bind(by_last_axis(deltas), ctx.gradients["bias"]),
        ]
        if source.gradient is not None:
            d_pictures = ctx.buffer(*pictures.shape) if self.padding else source.gradient
            calls.backward += input_gradients(deltas, weights, self.stride, d_pictures)
            if self.padding:
                calls.backward += [patches.copy_middle(d_pictures, source.gradient)]
        return calls

    def summary(self) -> str:
        return f"{self.filters} of {self.size}×{self.size}, {ACTIVATIONS[self.activation].title}"

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return filter_tiles(weights["weights"])
