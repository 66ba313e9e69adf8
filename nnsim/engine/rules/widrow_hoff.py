"""The delta rule of Widrow and Hoff (1960), also called least mean squares:

    weight = weight + learning rate × (target - sum) × input

It looks at the sum, before any step, so it goes on improving answers that are right already.
A step fires above 0, so its sum aims at -1 for no and +1 for yes.
"""

from typing import Literal

import numpy as np

from nnsim.engine.rule import RateField
from nnsim.engine.rules.single_layer import Errors, SingleLayerRule
from nnsim.jit.kernels import Call, as_flat, kernel
from nnsim.tensors import Array


@kernel
def _rescale(values: Array, factor: float, shift: float, out: Array) -> None:
    for i in range(len(values)):
        out[i] = values[i] * factor + shift


class WidrowHoff(SingleLayerRule):
    """Moves each weight in proportion to how far the neuron's sum is from the target.

    It trains one layer of linear or step neurons, and comes near the best straight-line fit.
    """

    kind: Literal["widrow-hoff"] = "widrow-hoff"
    title = "Widrow-Hoff"
    activations = ("linear", "step")

    rate: RateField = 0.01

    def deltas(self, sums: Array, errors: Errors, out: Array, stepped: bool) -> list[Call]:
        if not stepped:
            return errors(sums)
        # sum - (2 target - 1) is twice (sum + 1) / 2 - target.
        halves, deltas = np.zeros_like(sums), as_flat(out)
        return [
            _rescale.bind(as_flat(sums), 0.5, 0.5, as_flat(halves)),
            *errors(halves),
            _rescale.bind(deltas, 2.0, 0.0, deltas),
        ]
