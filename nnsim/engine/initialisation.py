"""How a layer of neurons gets the weights that it starts from."""

from collections.abc import Mapping
from math import prod, sqrt
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, Function, Name
from nnsim.engine.layer import Layer
from nnsim.settings import setting
from nnsim.tensors import Array

Method = Literal["suited", "range", "zeros"]
METHOD_NAMES = {"suited": "He or Xavier"}
InitialisationField = Annotated[
    Method,
    setting(
        "Initialisation",
        "The weights that training starts from: random and scaled to suit the activation (He or "
        "Xavier), random in a range that you give, or all zeros (then every neuron learns alike).",
        more=True,
        names=METHOD_NAMES,
    ),
]
RangeField = Annotated[
    float,
    setting(
        "Range ±",
        "Initial weights and biases are drawn uniformly between minus and plus this.",
        more=True,
        when=("first_weights", "range"),
        gt=0,
        le=100,
    ),
]


def init_weights(
    arrays: Mapping[str, Array], method: str, limit: float, gain: float, rng: np.random.Generator
) -> None:
    """Fill `arrays["weights"]`, whose last axis is the neurons, and `arrays["bias"]`."""
    weights, bias = arrays["weights"], arrays["bias"]
    if method == "suited":
        # The variance, limit² / 3, is to be gain / fan-in: He's for ReLU, and Xavier's for tanh.
        limit = sqrt(3 * gain / prod(weights.shape[:-1]))
        weights[...] = rng.uniform(-limit, limit, weights.shape)
    elif method == "range":
        weights[...] = rng.uniform(-limit, limit, weights.shape)
        bias[...] = rng.uniform(-limit, limit, bias.shape)


class Activated(Layer):
    """Weights and a bias, which are initialised to suit the activation that follows them."""

    if TYPE_CHECKING:  # each layer declares these itself, as `--net` takes fields in order
        activation: Name
        slope: float
        first_weights: str
        weight_range: float

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        gain = ACTIVATIONS[self.activation].gain
        init_weights(weights, self.first_weights, self.weight_range, gain, rng)

    def function(self) -> tuple[Function, float]:
        return ACTIVATIONS[self.activation], self.slope
