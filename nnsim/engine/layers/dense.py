"""The dense layer, and with it all of backpropagation.

Forward, each neuron adds up its weighted inputs and a bias, and applies the activation f:

    sums = inputs · weights + bias          output = f(sums)

Backward, the layer is told how the error E changes with each of its outputs. The chain rule turns
that into each neuron's delta, dE/d(sum), and everything else follows from the deltas:

    deltas      = dE/d(output) × f'(sums)
    dE/dweights = inputsᵀ · deltas          dE/dbias = the deltas, summed over the batch
    dE/dinputs  = deltas · weightsᵀ         which is what the layer before is told
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, ActivationField, Function, SlopeField
from nnsim.engine.first_weights import FirstWeightsField, RangeField, draw_first_weights
from nnsim.engine.layer import Calls, Layer, Param, Site
from nnsim.errors import NnsimError
from nnsim.examples import Array, Form, Forms, as_rows
from nnsim.kernels import kernel
from nnsim.settings import setting


@kernel
def weighted_sums(inputs: Array, weights: Array, bias: Array, sums: Array) -> None:
    np.dot(inputs, weights, sums)  # (batch, in) · (in, units) -> (batch, units)
    for example in range(len(sums)):
        for unit in range(len(bias)):
            sums[example, unit] += bias[unit]


@kernel
def weight_gradients(inputs: Array, deltas: Array, of_weights: Array, of_bias: Array) -> None:
    np.dot(inputs.T, deltas, of_weights)  # (in, batch) · (batch, units) -> (in, units)
    of_bias.fill(0)
    for example in range(len(deltas)):
        for unit in range(len(of_bias)):
            of_bias[unit] += deltas[example, unit]


@kernel
def input_gradients(deltas: Array, weights: Array, of_inputs: Array) -> None:
    np.dot(deltas, weights.T, of_inputs)  # (batch, units) · (units, in) -> (batch, in)


def _as_lists(values: Array) -> Array:
    """The lists of numbers that the neurons see: a picture is one long list."""
    return as_rows(values)


def bind_neurons(site: Site, function: Function, slope: float) -> Calls:
    """The six formulas at the top of this file, as calls on the site's buffers."""
    (source,), output = site.inputs, site.output
    weights, bias = site.weights["weights"], site.weights["bias"]
    inputs, sums = _as_lists(source.data), site.buffer(*output.data.shape)
    calls = Calls(shown={"sums": sums})
    calls.forward = [
        weighted_sums.bind(inputs, weights, bias, sums),
        function.forward(sums, output.data, slope),
    ]
    if output.gradient is not None:
        deltas = calls.shown["deltas"] = site.buffer(*sums.shape)
        of_weights, of_bias = site.gradients["weights"], site.gradients["bias"]
        calls.backward = [
            function.backward(sums, output.data, slope, output.gradient, deltas),
            weight_gradients.bind(inputs, deltas, of_weights, of_bias),
        ]
        if source.gradient is not None:
            calls.backward.append(input_gradients.bind(deltas, weights, _as_lists(source.gradient)))
    return calls


class Neurons(Layer):
    """What Dense and Output share: every neuron is connected to every input."""

    def parameters(self, inputs: list[Form], output: Form) -> dict[str, Param]:
        (source,) = inputs
        if len(source.shape) != 1 and not source.is_picture:
            raise NnsimError(f"{self.title} needs a flat list of numbers, but gets {source}.")
        return {
            "weights": Param((source.size, output.size), decays=True),
            "bias": Param((output.size,)),
        }

    def picture(self, weights: Mapping[str, Array]) -> Array:
        return weights["weights"]


class Dense(Neurons):
    """Neurons that each add up all their inputs, weighted, and apply an activation.

    The workhorse of most networks. More units can learn finer patterns, but need more examples.
    """

    kind: Literal["dense"] = "dense"
    title = "Dense"
    group = "Neurons"

    units: Annotated[int, setting("Units", "How many neurons.", ge=1, le=16384)] = 16
    activation: ActivationField = "relu"
    slope: SlopeField = 1.0
    first_weights: FirstWeightsField = "suited"
    weight_range: RangeField = 0.5

    def output(self, inputs: list[Form], data: Forms) -> Form:
        return Form((self.units,))

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        gain = ACTIVATIONS[self.activation].gain
        draw_first_weights(weights, self.first_weights, self.weight_range, gain, rng)

    def bind(self, site: Site) -> Calls:
        return bind_neurons(site, *self.function())

    def summary(self) -> str:
        return f"{self.units} × {ACTIVATIONS[self.activation].title}"

    def function(self) -> tuple[Function, float]:
        return ACTIVATIONS[self.activation], self.slope
