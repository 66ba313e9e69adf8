"""Pooling: each patch of a picture becomes one pixel, channel by channel.

The gradient of a maximum goes to the pixel that won; that of an average is shared among all.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from nnsim.engine.layer import BindContext, Calls, Layer, Tensor
from nnsim.engine.ops import patches
from nnsim.engine.ops.arrays import clear
from nnsim.jit.kernels import as_flat, kernel
from nnsim.jit.simd import LANES, add_scaled, larger, load, store, where_equal
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, Rows, TensorSpec, by_last_axis


@kernel
def _largest(pictures: Array, corners: Rows, taps: Rows, out: Array) -> None:
    channels = out.shape[1]
    for c in range(0, channels, LANES):
        count = channels - c
        for p in range(len(corners)):
            best = load(pictures, corners[p] + c, count)
            for t in range(1, len(taps)):
                best = larger(best, load(pictures, corners[p] + taps[t] + c, count))
            store(out, p * channels + c, count, best)


@kernel
def _to_winners(
    pictures: Array, out: Array, d_out: Array, corners: Rows, taps: Rows, d_in: Array, adding: int
) -> None:
    channels = out.shape[1]
    for p in range(len(corners)):
        for c in range(0, channels, LANES):
            count = channels - c
            best, d_y = load(out, p * channels + c, count), load(d_out, p * channels + c, count)
            for t in range(len(taps)):
                at = corners[p] + taps[t] + c
                won = where_equal(load(pictures, at, count), best, d_y)
                store(d_in, at, count, won + load(d_in, at, count) if adding else won)
                d_y = d_y - won  # in a tie, the first takes it all


@kernel
def _average(pictures: Array, corners: Rows, taps: Rows, out: Array) -> None:
    channels, share = out.shape[1], 1 / len(taps)
    for p in range(len(corners)):
        for c in range(0, channels, LANES):
            count, total = channels - c, load(pictures, 0, 0)
            for t in range(len(taps)):
                total = add_scaled(total, load(pictures, corners[p] + taps[t] + c, count), share)
            store(out, p * channels + c, count, total)


@kernel
def _to_all(d_out: Array, corners: Rows, taps: Rows, d_in: Array) -> None:
    channels, share = d_out.shape[1], 1 / len(taps)
    for p in range(len(corners)):
        for c in range(0, channels, LANES):
            count = channels - c
            d_y = load(d_out, p * channels + c, count)
            for t in range(len(taps)):
                at = corners[p] + taps[t] + c
                before = load(d_in, at, count)
                store(d_in, at, count, add_scaled(before, d_y, share))


def bind_pool(
    source: Tensor, output: Tensor, size: int | None, stride: int, largest: bool
) -> Calls:
    """With no `size`, the window is the whole picture."""
    pictures, out = source.data, by_last_axis(output.data)
    places = output.data if size else out[:, None, None]
    corners = patches.corners(pictures, places, stride)
    taps = patches.taps(pictures, size or pictures.shape[1], size or pictures.shape[2])
    calls = Calls([(_largest if largest else _average).bind(as_flat(pictures), corners, taps, out)])
    if output.gradient is not None and source.gradient is not None:
        back = by_last_axis(output.gradient), corners, taps, as_flat(source.gradient)
        # Windows that cover each pixel once write the gradient; others add to zeros.
        adding = not largest or size != stride or out.size * len(taps) != pictures.size
        calls.backward = [clear(source.gradient)] if adding else []
        winners = as_flat(pictures), out, *back, adding
        calls.backward += [_to_winners.bind(*winners) if largest else _to_all.bind(*back)]
    return calls


class _Pool(Layer):
    group = "Images"
    largest: ClassVar[bool]

    size: Annotated[
        int, setting("Size", "The side of each patch, in pixels.", ge=1, le=64), Field(examples=[3])
    ] = 2
    stride: Annotated[
        int | None,
        setting(
            "Stride", "Pixels from one patch to the next.", unset="Size", more=True, ge=1, le=64
        ),
        Field(examples=[1]),
    ] = None

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        places = patches.places(self.title, inputs[0], self.size, self.stride or self.size)
        return TensorSpec((*places, inputs[0].shape[-1]))

    def bind(self, ctx: BindContext) -> Calls:
        stride = self.stride or self.size
        return bind_pool(ctx.inputs[0], ctx.output, self.size, stride, self.largest)

    def summary(self) -> str:
        return f"{self.size}×{self.size}"


class MaxPool(_Pool):
    """Shrinks a picture by keeping the largest value of each patch.

    What was found stays, and exactly where matters less. It usually follows a convolution.
    """

    kind: Literal["maxpool"] = "maxpool"
    title = "Max pooling"
    largest = True


class AveragePool(_Pool):
    """Shrinks a picture by keeping the average of each patch."""

    kind: Literal["avgpool"] = "avgpool"
    title = "Average pooling"
    largest = False


class GlobalPool(Layer):
    """Keeps one number for each channel of a picture: how much was found, wherever it was.

    After the last convolution, it leaves far fewer weights to learn than Flatten does.
    """

    kind: Literal["globalpool"] = "globalpool"
    title = "Global pooling"
    group = "Images"

    keep: Annotated[
        Literal["average", "largest"],
        setting("Keep", "Each channel's average, or its largest value."),
        Field(examples=["largest"]),
    ] = "average"

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return TensorSpec(patches.picture_shape(self.title, inputs[0])[-1:])

    def bind(self, ctx: BindContext) -> Calls:
        return bind_pool(ctx.inputs[0], ctx.output, None, 1, self.keep == "largest")

    def summary(self) -> str:
        return self.keep.capitalize()
