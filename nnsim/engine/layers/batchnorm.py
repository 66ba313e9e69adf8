"""Batch normalisation, for each channel (the last axis):

    normal = (input - mean) / sqrt(variance + ε)        output = scale × normal + shift

While training, mean and variance are the batch's own; afterwards, running averages of them.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, Literal

import numpy as np

from nnsim.engine.layer import Calls, Layer, Param, Site
from nnsim.errors import NnsimError
from nnsim.examples import Array, Form, Forms
from nnsim.kernels import aligned, formula, kernel

EPSILON = 1e-5
FORGETTING = 0.05  # the newest batch's share in the running averages


# The kernels go through a picture line by line, as loops over one pixel's few channels are slow.
# `lines` is working space that holds a number for each place of a line.


@formula
def _gain(scale: Any, variance: Any) -> Any:
    return scale / np.sqrt(variance + EPSILON)


@kernel
def add_up(factors: Array, inputs: Array, centre: Array, lines: Array, sums: Array) -> None:
    """For each channel, Σ factor and Σ factor × (input - centre), in float64."""
    plain, products, centres = lines[0], lines[1], lines[2]
    for pixel in range(0, len(centres), len(centre)):
        for c in range(len(centre)):
            plain[pixel + c], products[pixel + c], centres[pixel + c] = 0, 0, centre[c]
    for i in range(len(inputs)):
        for j in range(len(centres)):
            plain[j] += factors[i, j]
            products[j] += factors[i, j] * (inputs[i, j] - centres[j])
    sums.fill(0)
    for pixel in range(0, len(centres), len(centre)):
        for c in range(len(centre)):
            sums[0, c] += plain[pixel + c]
            sums[1, c] += products[pixel + c]


@kernel
def measure(sums: Array, count: int, mean: Array, variance: Array) -> None:
    """From Σ input and Σ input²."""
    for c in range(len(mean)):
        mean[c] = average = sums[0, c] / count
        variance[c] = max(sums[1, c] / count - average * average, 0)


@kernel
def remember(mean: Array, variance: Array, batches: Array, means: Array, variances: Array) -> None:
    """The first batches count equally, so that a short training owes nothing to the start."""
    batches[0] += 1
    share = max(1 / batches[0], FORGETTING)
    for c in range(len(mean)):
        means[c] += share * (mean[c] - means[c])
        variances[c] += share * (variance[c] - variances[c])


@kernel
def normalise(
    inputs: Array,
    mean: Array,
    variance: Array,
    scale: Array,
    shift: Array,
    lines: Array,
    out: Array,
) -> None:
    means, gains, shifts = lines[0], lines[1], lines[2]
    for c in range(len(mean)):
        gain = _gain(scale[c], variance[c])
        for j in range(c, len(means), len(mean)):
            means[j], gains[j], shifts[j] = mean[c], gain, shift[c]
    for i in range(len(inputs)):
        for j in range(len(means)):
            out[i, j] = (inputs[i, j] - means[j]) * gains[j] + shifts[j]


@kernel
def weight_gradients(sums: Array, variance: Array, of_scale: Array, of_shift: Array) -> None:
    """dE/dshift = Σ error, and dE/dscale = Σ error × normal."""
    for c in range(len(variance)):
        of_shift[c], of_scale[c] = sums[0, c], _gain(sums[1, c], variance[c])


@kernel
def batch_effects(sums: Array, variance: Array, count: int, effects: Array) -> None:
    """Every input also moves the batch's mean (row 0) and its variance (row 1)."""
    for c in range(len(variance)):
        of_mean, of_variance = sums[0, c] / count, sums[1, c] / count / (variance[c] + EPSILON)
        for j in range(c, effects.shape[1], len(variance)):
            effects[0, j], effects[1, j] = of_mean, of_variance


@kernel
def input_gradients(
    inputs: Array, errors: Array, lines: Array, effects: Array, of_inputs: Array
) -> None:
    means, gains = lines[0], lines[1]
    for i in range(len(inputs)):
        for j in range(len(means)):
            through_batch = effects[0, j] + effects[1, j] * (inputs[i, j] - means[j])
            of_inputs[i, j] = gains[j] * (errors[i, j] - through_batch)


class BatchNorm(Layer):
    """Shifts and scales each input so that it has a steady mean and spread.

    Deep networks then learn faster and bear a higher rate. It needs several examples a batch.
    """

    kind: Literal["batchnorm"] = "batchnorm"
    title = "BatchNorm"
    group = "Steadying"

    def output(self, inputs: list[Form], data: Forms) -> Form:
        if inputs[0].ragged:
            raise NnsimError(
                "BatchNorm cannot take sequences of differing lengths. Put it after the layer "
                "that sums them up."
            )
        return inputs[0]

    def parameters(self, inputs: list[Form], output: Form) -> dict[str, Param]:
        trained, statistic = Param(output.shape[-1:]), Param(output.shape[-1:], "statistic")
        running = {"mean": statistic, "variance": statistic, "batches": Param((1,), "statistic")}
        return {"scale": trained, "shift": trained, **running}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        weights["scale"].fill(1)
        weights["variance"].fill(1)

    def bind(self, site: Site) -> Calls:
        (source,), output, weights, shard = site.inputs, site.output, site.weights, site.shard
        channels, line = site.form.shape[-1], prod(site.form.shape[-2:])
        inputs, count = source.data.reshape(-1, line), shard.batch_size * site.form.size // channels
        mean, variance = weights["mean"], weights["variance"]
        sums, partial_sums = aligned((2, channels), np.float64), aligned((3, line), np.float64)
        calls, lines = Calls(), site.buffer(3, line)
        # An epoch's last batch may hold one example, which has no variance to measure.
        measuring = site.training and shard.batch_size > 1
        if measuring:
            mean, variance = site.buffer(channels), site.buffer(channels)
            calls.forward = [
                add_up.bind(inputs, inputs, site.buffer(channels), partial_sums, sums),
                *shard.pooling(sums),
                measure.bind(sums, count, mean, variance),
            ]
            if shard.start == 0:
                running = weights["batches"], weights["mean"], weights["variance"]
                calls.forward.append(remember.bind(mean, variance, *running))
        scale, shift, out = weights["scale"], weights["shift"], output.data.reshape(-1, line)
        calls.forward.append(normalise.bind(inputs, mean, variance, scale, shift, lines, out))
        if output.gradient is None:
            return calls

        errors, effects = output.gradient.reshape(-1, line), site.buffer(2, line)
        calls.backward = [
            add_up.bind(errors, inputs, mean, partial_sums, sums),
            weight_gradients.bind(sums, variance, site.gradients["scale"], site.gradients["shift"]),
        ]
        if source.gradient is not None:
            if measuring:
                calls.backward += shard.pooling(sums)
                calls.backward += [batch_effects.bind(sums, variance, count, effects)]
            of_inputs = source.gradient.reshape(-1, line)
            calls.backward += [input_gradients.bind(inputs, errors, lines, effects, of_inputs)]
        return calls

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return np.stack([weights["scale"], weights["shift"]])

    def objection(self, batch_size: int) -> str | None:
        if batch_size > 1:
            return None
        return "BatchNorm needs at least 2 examples a batch. Raise the batch size or remove it."
