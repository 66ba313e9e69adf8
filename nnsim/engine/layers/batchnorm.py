"""Batch normalisation, for each channel (the last axis):

    normal = (input - mean) / sqrt(variance + ε)        output = scale × normal + shift

While training, mean and variance are the batch's own; afterwards, running averages of them.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from nnsim.engine.layer import Calls, Layer, Param, Site
from nnsim.examples import Array, Form, Forms, by_last_axis
from nnsim.kernels import kernel

EPSILON = 1e-5
FORGETTING = 0.05  # the newest batch's share in the running averages


@kernel
def measure(inputs: Array, mean: Array, variance: Array) -> None:
    rows, channels = inputs.shape
    mean.fill(0)
    variance.fill(0)
    for i in range(rows):
        for c in range(channels):
            mean[c] += inputs[i, c]
    for c in range(channels):
        mean[c] /= rows
    for i in range(rows):
        for c in range(channels):
            away = inputs[i, c] - mean[c]
            variance[c] += away * away
    for c in range(channels):
        variance[c] /= rows


@kernel
def remember(newest: Array, share: float, running: Array) -> None:
    for c in range(len(running)):
        running[c] += share * (newest[c] - running[c])


@kernel
def normalise(
    inputs: Array, mean: Array, variance: Array, scale: Array, shift: Array, gain: Array, out: Array
) -> None:
    for c in range(len(gain)):
        gain[c] = scale[c] / np.sqrt(variance[c] + EPSILON)
    for i in range(len(inputs)):
        for c in range(len(gain)):
            out[i, c] = (inputs[i, c] - mean[c]) * gain[c] + shift[c]


@kernel
def weight_gradients(
    inputs: Array, errors: Array, mean: Array, variance: Array, of_scale: Array, of_shift: Array
) -> None:
    """dE/dscale = Σ error × normal, and dE/dshift = Σ error."""
    of_scale.fill(0)
    of_shift.fill(0)
    for i in range(len(inputs)):
        for c in range(len(mean)):
            of_scale[c] += errors[i, c] * (inputs[i, c] - mean[c])
            of_shift[c] += errors[i, c]
    for c in range(len(mean)):
        of_scale[c] /= np.sqrt(variance[c] + EPSILON)


@kernel
def batch_effects(variance: Array, of_scale: Array, of_shift: Array, rows: int, out: Array) -> None:
    """Every input also moves the batch's mean (row 0) and its variance (row 1)."""
    for c in range(len(variance)):
        out[0, c] = of_shift[c] / rows
        out[1, c] = of_scale[c] / rows / np.sqrt(variance[c] + EPSILON)


@kernel
def input_gradients(
    inputs: Array, errors: Array, mean: Array, gain: Array, effects: Array, of_inputs: Array
) -> None:
    for i in range(len(inputs)):
        for c in range(len(mean)):
            through_batch = effects[0, c] + effects[1, c] * (inputs[i, c] - mean[c])
            of_inputs[i, c] = gain[c] * (errors[i, c] - through_batch)


class BatchNorm(Layer):
    """Shifts and scales each input so that it has a steady mean and spread.

    Deep networks then learn faster and bear a higher rate. It needs several examples a batch.
    """

    kind: Literal["batchnorm"] = "batchnorm"
    title = "BatchNorm"
    group = "Steadying"

    def output(self, inputs: list[Form], data: Forms) -> Form:
        return inputs[0]

    def parameters(self, inputs: list[Form], output: Form) -> dict[str, Param]:
        trained, statistic = Param(output.shape[-1:]), Param(output.shape[-1:], "statistic")
        return {"scale": trained, "shift": trained, "mean": statistic, "variance": statistic}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        weights["scale"].fill(1)
        weights["variance"].fill(1)

    def bind(self, site: Site) -> Calls:
        (source,), output, weights = site.inputs, site.output, site.weights
        inputs = by_last_axis(source.data)
        rows, channels = inputs.shape
        mean, variance, gain = weights["mean"], weights["variance"], site.buffer(channels)
        calls = Calls()
        # An epoch's last batch may hold one example, which has no variance to measure.
        measuring = site.training and rows > 1
        if measuring:
            mean, variance = site.buffer(channels), site.buffer(channels)
            calls.forward = [
                measure.bind(inputs, mean, variance),
                remember.bind(mean, FORGETTING, weights["mean"]),
                remember.bind(variance, FORGETTING, weights["variance"]),
            ]
        scale, shift, out = weights["scale"], weights["shift"], by_last_axis(output.data)
        calls.forward.append(normalise.bind(inputs, mean, variance, scale, shift, gain, out))
        if output.gradient is None:
            return calls

        errors, effects = by_last_axis(output.gradient), site.buffer(2, channels)
        of_scale, of_shift = site.gradients["scale"], site.gradients["shift"]
        calls.backward = [weight_gradients.bind(inputs, errors, mean, variance, of_scale, of_shift)]
        if source.gradient is not None:
            if measuring:
                calls.backward += [batch_effects.bind(variance, of_scale, of_shift, rows, effects)]
            of_inputs = by_last_axis(source.gradient)
            calls.backward += [input_gradients.bind(inputs, errors, mean, gain, effects, of_inputs)]
        return calls

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return np.stack([weights["scale"], weights["shift"]])

    def objection(self, batch_size: int) -> str | None:
        if batch_size > 1:
            return None
        return "BatchNorm needs at least 2 examples a batch. Raise the batch size or remove it."
