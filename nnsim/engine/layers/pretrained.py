"""ResNet-18 (He and others, 2015) as trained on ImageNet by Wightman and others (2021).

A 7×7 convolution and max pooling, then eight blocks, then each channel's average. A block is

    output = relu(convolution(relu(convolution(input))) + shortcut)

where the shortcut is the input or, where the size changes, a 1×1 convolution of it.
"""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.layer import BindContext, Calls, Layer, Param, Tensor
from nnsim.engine.layers.conv import filter_tiles, padded, weighted_sums
from nnsim.engine.layers.pooling import bind_pool
from nnsim.engine.ops import patches
from nnsim.engine.ops.arrays import add_to
from nnsim.errors import NnsimError
from nnsim.jit.kernels import aligned, as_flat, kernel
from nnsim.tensors import Array, DataSpec, TensorSpec, by_last_axis

REPOSITORY = "timm/resnet18.a1_in1k"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet's red, green and blue
BLOCKS = [f"layer{stage}.{block}" for stage in (1, 2, 3, 4) for block in (0, 1)]


def _convolutions(width: int) -> dict[str, tuple[int, int, int, int]]:
    """Each one's size, channels, filters and stride, under timm's name for it."""
    found, channels = {"conv1": (7, 3, width, 2)}, width
    for number, block in enumerate(BLOCKS):
        filters = width << number // 2
        stride = filters // channels
        found[f"{block}.conv1"] = 3, channels, filters, stride
        found[f"{block}.conv2"] = 3, filters, filters, 1
        if stride > 1:
            found[f"{block}.downsample.0"] = 1, channels, filters, stride
        channels = filters
    return found


def _keys(name: str) -> tuple[str, str]:
    """The names of a convolution's two parameters."""
    stem = name.replace(".", "_")
    return f"{stem}_weights", f"{stem}_bias"


def from_timm(state: Mapping[str, Array], width: int = 64) -> dict[str, Array]:
    """The layer's weights, with each batch normalisation folded into the convolution before it."""
    weights: dict[str, Array] = {}
    for name, (size, channels, filters, _) in _convolutions(width).items():
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        shapes: dict[str, tuple[int, ...]] = {f"{name}.weight": (filters, channels, size, size)}
        for part in ("weight", "bias", "running_mean", "running_var"):
            shapes[f"{norm}.{part}"] = (filters,)
        for key, shape in shapes.items():
            if key not in state or state[key].shape != shape or not np.isfinite(state[key]).all():
                raise NnsimError(f"These are not the weights of {REPOSITORY}: {key} does not fit.")
        raw, scale, shift, mean, variance = (state[key].astype(np.float32) for key in shapes)
        gain = scale / np.sqrt(variance + 1e-5)
        folded = raw.transpose(2, 3, 1, 0) * gain, shift - mean * gain
        for key, array in zip(_keys(name), folded, strict=True):
            weights[key] = aligned(array.shape, np.float32)
            weights[key][...] = array
            weights[key].flags.writeable = False
    return weights


@kernel
def _standardise(pixels: Array, out: Array) -> None:
    for i in range(len(pixels)):
        for c in range(3):
            out[i, c] = (pixels[i, c] - MEAN[c]) / DEVIATION[c]


@kernel
def _rectify(values: Array) -> None:
    for i in range(len(values)):
        values[i] = max(values[i], values.dtype.type(0))


class Pretrained(Layer):
    """A network that has already learnt from a million photos, and turns one into 512 features.

    It is frozen and only the layers after it learn (transfer learning), so a few photos of each
    class are enough. It is ResNet-18, and works best on colour pictures of 160×160 pixels.
    """

    kind: Literal["pretrained"] = "pretrained"
    title = "Pretrained"
    group = "Images"
    tiled = precomputed = True
    wants: ClassVar[Mapping[str, object]] = {"size": 160, "colour": True}

    width: Annotated[int, Field(ge=1, le=64, examples=[4])] = 64  # of the first convolution

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if patches.picture_shape(self.title, inputs[0])[-1] != 3:
            raise NnsimError(f"{self.title} needs colour pictures. Choose colour on the Data tab.")
        return TensorSpec((8 * self.width,))

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        params = {}
        for name, (size, channels, filters, _) in _convolutions(self.width).items():
            weights, bias = _keys(name)
            params[weights] = Param((size, size, channels, filters), "fixed")
            params[bias] = Param((filters,), "fixed")
        return params

    def work(self, inputs: list[TensorSpec], output: TensorSpec) -> int:
        # Each stage has twice the filters of the one before, on maps of half the side.
        pixels, work = inputs[0].size // 3, 0
        for size, channels, filters, _ in _convolutions(self.width).values():
            shrinking = 2 if size == 7 else 4 * filters // self.width
            work += size**2 * channels * filters * pixels // shrinking**2
        return work

    def bind(self, ctx: BindContext) -> Calls:
        pictures, convolutions, calls = ctx.inputs[0].data, _convolutions(self.width), Calls()

        def frame(maps: Array, size: int, stride: int, channels: int) -> tuple[Array, Array]:
            """The maps padded for a window, and a buffer for what the window makes of them."""
            framed, framing = padded(maps, size // 2)
            calls.forward += framing
            sides = ((side - 1) // stride + 1 for side in maps.shape[1:3])
            return framed, ctx.buffer(len(maps), *sides, channels)

        def convolve(maps: Array, name: str) -> Array:
            size, _, filters, stride = convolutions[name]
            framed, sums = frame(maps, size, stride, filters)
            weights, bias = (ctx.weights[key] for key in _keys(name))
            calls.forward += weighted_sums(framed, weights, bias, stride, sums)
            return sums

        def rectified(maps: Array) -> Array:
            calls.forward.append(_rectify.bind(as_flat(maps)))
            return maps

        maps = ctx.buffer(*pictures.shape)
        calls.forward.append(_standardise.bind(by_last_axis(pictures), by_last_axis(maps)))
        framed, maps = frame(convolve(maps, "conv1"), 3, 2, self.width)
        calls.forward += bind_pool(Tensor(framed, None), Tensor(maps, None), 3, 2, True).forward
        rectified(maps)  # the same as before pooling, on a quarter of the pixels
        for block in BLOCKS:
            sums = convolve(rectified(convolve(maps, f"{block}.conv1")), f"{block}.conv2")
            if f"{block}.downsample.0" in convolutions:
                maps = convolve(maps, f"{block}.downsample.0")
            calls.forward += add_to(sums, [maps])
            maps = rectified(sums)
        calls.forward += bind_pool(Tensor(maps, None), ctx.output, None, 1, False).forward
        calls.shown["maps"] = maps
        return calls

    def summary(self) -> str:
        return "ResNet-18, frozen"

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return filter_tiles(weights["conv1_weights"])
