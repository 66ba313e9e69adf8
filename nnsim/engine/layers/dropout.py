"""Dropout: output = input × mask, where the mask is 0 or 1 / (1 - fraction) at random."""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.jit.kernels import as_flat, kernel, random_bits, random_state
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec

u32 = np.uint32


@kernel
def draw_mask(state: Array, fraction: float, mask: Array) -> None:
    """Hash a counter instead of stepping a generator, so that the loop vectorises."""
    start, threshold = random_bits(state), u32(fraction * 2**32)
    kept, dropped = mask.dtype.type(1 / (1 - fraction)), mask.dtype.type(0)
    for i in range(len(mask)):
        bits = u32(start + u32(i))
        bits = u32(u32(bits ^ (bits >> u32(16))) * u32(0x7FEB352D))
        bits = u32(u32(bits ^ (bits >> u32(15))) * u32(0x846CA68B))
        mask[i] = kept if bits >= threshold else dropped


@kernel
def multiply(values: Array, mask: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = values[i] * mask[i]


class Dropout(Layer):
    """Silences some of its inputs at random during training, and none afterwards.

    The network cannot lean on any one neuron, which works against overfitting. Try it
    when the validation loss rises while the training loss falls.
    """

    kind: Literal["dropout"] = "dropout"
    title = "Dropout"
    group = "Regularisation and normalisation"
    family = "regulariser"

    fraction: Annotated[
        float, setting("Fraction", "The share of inputs silenced in each step.", ge=0, le=0.95)
    ] = 0.2

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return inputs[0]

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output = ctx.inputs, ctx.output
        mask = ctx.buffer(output.data.size)
        forward, backward = [multiply.bind(as_flat(source.data), mask, as_flat(output.data))], []
        if ctx.training:
            forward.insert(0, draw_mask.bind(random_state(ctx.rng), self.fraction, mask))
        else:
            mask.fill(1)
        if output.gradient is not None and source.gradient is not None:
            backward = [multiply.bind(as_flat(output.gradient), mask, as_flat(source.gradient))]
        mask = mask.reshape(output.data.shape)
        return Calls(ctx.real_steps(forward, mask), ctx.real_steps(backward, mask), {"mask": mask})

    def summary(self) -> str:
        return f"{self.fraction:.0%} silenced"
