"""Batch normalisation (Ioffe and Szegedy, 2015), for each channel (the last axis):

    normal = (input - mean) / sqrt(variance + ε)        output = scale × normal + shift

While training, mean and variance are the batch's own; afterwards, running averages of them.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Layer, Param
from nnsim.engine.ops.arrays import total
from nnsim.errors import NnsimError
from nnsim.jit.kernels import aligned, kernel
from nnsim.jit.simd import LANES, load, store
from nnsim.tensors import Array, DataSpec, TensorSpec, by_last_axis

EPSILON = 1e-5
MOMENTUM = 0.05  # the newest batch's share in the running averages
BLOCK = 128  # rows whose sums are taken in float32, before they join those in float64

# The kernels see a row for each pixel or example, and a column for each channel.


@kernel
def add_up(a: Array, a_centre: Array, b: Array, b_centre: Array, spare: Array, sums: Array) -> None:
    """For each channel, Σ (a - a_centre) and Σ (a - a_centre) × (b - b_centre)."""
    channels = a.shape[1]
    sums.fill(0)
    for top in range(0, len(a), BLOCK):
        for c in range(0, channels, LANES):
            count = channels - c
            from_a, from_b = load(a_centre, c, count), load(b_centre, c, count)
            plain = products = load(a, 0, 0)
            for at in range(top * channels + c, min(top + BLOCK, len(a)) * channels, channels):
                factor = load(a, at, count) - from_a
                plain, products = plain + factor, products + factor * (load(b, at, count) - from_b)
            store(spare, c, count, plain)
            store(spare, channels + c, count, products)
        for c in range(channels):
            sums[0, c] += spare[0, c]
            sums[1, c] += spare[1, c]


@kernel
def from_zero(centre: Array, count: int, sums: Array) -> None:
    """Turns Σ (input - centre) and Σ (input - centre)² into Σ input and Σ input²."""
    for c in range(len(centre)):
        sums[1, c] += centre[c] * (2 * sums[0, c] + count * np.float64(centre[c]))
        sums[0, c] += count * np.float64(centre[c])


@kernel
def measure(sums: Array, count: int, mean: Array, variance: Array) -> None:
    """From Σ input and Σ input²."""
    for c in range(len(mean)):
        mean[c] = average = sums[0, c] / count
        variance[c] = max(sums[1, c] / count - average * average, 0)


@kernel
def add_batch(mean: Array, variance: Array, batches: Array, means: Array, variances: Array) -> None:
    """The first batches count equally, so that a short training owes nothing to the start."""
    batches[0] += 1
    share = max(1 / batches[0], MOMENTUM)
    for c in range(len(mean)):
        means[c] += share * (mean[c] - means[c])
        variances[c] += share * (variance[c] - variances[c])


@kernel
def scaled(values: Array, variance: Array, out: Array) -> None:
    for c in range(len(out)):
        out[c] = values[c] / np.sqrt(variance[c] + EPSILON)


@kernel
def normalise(inputs: Array, mean: Array, gains: Array, shift: Array, out: Array) -> None:
    channels = len(mean)
    for start in range(0, inputs.size, channels):
        for c in range(0, channels, LANES):
            at, count = start + c, channels - c
            centred = load(inputs, at, count) - load(mean, c, count)
            store(out, at, count, centred * load(gains, c, count) + load(shift, c, count))


@kernel
def batch_effects(sums: Array, variance: Array, count: int, effects: Array) -> None:
    """Every input also moves the batch's mean (row 0) and its variance (row 1)."""
    for c in range(len(variance)):
        effects[0, c] = sums[0, c] / count
        effects[1, c] = sums[1, c] / count / (variance[c] + EPSILON)


@kernel
def input_gradients(
    inputs: Array, d_out: Array, mean: Array, gains: Array, effects: Array, d_inputs: Array
) -> None:
    channels = len(mean)
    for start in range(0, inputs.size, channels):
        for c in range(0, channels, LANES):
            at, count = start + c, channels - c
            centred = load(inputs, at, count) - load(mean, c, count)
            through_batch = load(effects, c, count) + load(effects, channels + c, count) * centred
            gradient = load(d_out, at, count) - through_batch
            store(d_inputs, at, count, load(gains, c, count) * gradient)


class BatchNorm(Layer):
    """Batch normalisation: gives each input a steady mean and standard deviation.

    Deep networks then learn faster and bear a higher learning rate. It needs batches of 2 or more.
    """

    kind: Literal["batchnorm"] = "batchnorm"
    title = "BatchNorm"
    group = "Regularisation and normalisation"
    family = "regulariser"

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if inputs[0].ragged:
            raise NnsimError(
                "BatchNorm cannot take sequences of differing lengths. Put it after the layer "
                "that sums them up."
            )
        return inputs[0]

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        trained, statistic = Param(output.shape[-1:]), Param(output.shape[-1:], "statistic")
        running = {"mean": statistic, "variance": statistic, "batches": Param((1,), "statistic")}
        return {"scale": trained, "shift": trained, **running}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        weights["scale"].fill(1)
        weights["variance"].fill(1)

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output, weights, shard = ctx.inputs, ctx.output, ctx.weights, ctx.shard
        inputs, channels = by_last_axis(source.data), ctx.spec.shape[-1]
        count = shard.batch_size * ctx.spec.size // channels
        mean, variance = weights["mean"], weights["variance"]
        sums, spare = aligned((2, channels), np.float64), ctx.buffer(2, channels)
        calls, gains = Calls(), ctx.buffer(channels)
        # An epoch's last batch may hold one example, which has no variance to measure.
        measuring = ctx.training and shard.batch_size > 1
        if measuring:
            mean, variance = ctx.buffer(channels), ctx.buffer(channels)
            centre = inputs[0]  # squares of the inputs themselves could swamp a small variance
            calls.forward = [
                add_up.bind(inputs, centre, inputs, centre, spare, sums),
                from_zero.bind(centre, len(inputs), sums),
                *shard.pooling(sums),
                measure.bind(sums, count, mean, variance),
            ]
            if shard.start == 0:
                running = weights["batches"], weights["mean"], weights["variance"]
                calls.forward.append(add_batch.bind(mean, variance, *running))
        calls.forward += [
            scaled.bind(weights["scale"], variance, gains),
            normalise.bind(inputs, mean, gains, weights["shift"], by_last_axis(output.data)),
        ]
        if output.gradient is None:
            return calls

        # dL/dshift = Σ dL/d(output), and dL/dscale = Σ dL/d(output) × normal.
        d_out, effects = by_last_axis(output.gradient), ctx.buffer(2, channels)
        calls.backward = [
            add_up.bind(d_out, ctx.buffer(channels), inputs, mean, spare, sums),
            *total([sums[0]], ctx.gradients["shift"]),
            scaled.bind(sums[1], variance, ctx.gradients["scale"]),
        ]
        if source.gradient is not None:
            if measuring:
                calls.backward += shard.pooling(sums)
                calls.backward += [batch_effects.bind(sums, variance, count, effects)]
            d_inputs = by_last_axis(source.gradient)
            calls.backward += [input_gradients.bind(inputs, d_out, mean, gains, effects, d_inputs)]
        return calls

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return np.stack([weights["scale"], weights["shift"]])

    def why_not(self, batch_size: int) -> str | None:
        reason = "BatchNorm needs at least 2 examples a batch. Raise the batch size or remove it."
        return None if batch_size > 1 else reason
