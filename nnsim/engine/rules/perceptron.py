"""Rosenblatt's perceptron rule (1958), for neurons that answer 0 or 1:

    weight = weight + learning rate × (target - output) × input

A right answer changes nothing. If a straight line can separate the classes, it finds one.
"""

from typing import Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.rule import RateField
from nnsim.engine.rules.single_layer import Errors, SingleLayerRule
from nnsim.jit.kernels import Call
from nnsim.tensors import Array


class Perceptron(SingleLayerRule):
    """After each wrong answer, add the example to the neuron's weights or take it away.

    It trains one layer of step neurons, and learns what a straight line can separate.
    """

    kind: Literal["perceptron"] = "perceptron"
    title = "Perceptron"
    activations = ("step",)
    descends = False

    rate: RateField = 0.1

    def deltas(self, sums: Array, errors: Errors, out: Array, stepped: bool) -> list[Call]:
        outputs = np.zeros_like(sums)
        return [ACTIVATIONS["step"].forward(sums, outputs, 1.0), *errors(outputs)]
