"""Stochastic gradient descent (SGD) with momentum:

change = momentum × last change - learning rate × (gradient + decay × weight)

A row of weights that few batches use, such as a word's, is updated only by those batches. It takes
at once the move that momentum would spread over the next steps, and the decay that it missed.
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import TINY, ZERO
from nnsim.engine.rule import GradientRule, RateField, RowUpdate
from nnsim.jit.kernels import Call, aligned, as_flat, kernel
from nnsim.settings import setting
from nnsim.tensors import Array


@kernel
def descend(
    weights: Array, gradient: Array, velocity: Array, rate: Array, constants: Array, decaying: int
) -> None:
    step, momentum, decay = weights.dtype.type(rate[0]), constants[0], constants[1]
    for i in range(len(weights)):
        pull = gradient[i] + (decay if i < decaying else ZERO) * weights[i]
        change = momentum * velocity[i] - step * pull
        velocity[i] = ZERO if abs(change) < TINY else change  # subnormal numbers are very slow
        weights[i] += change


@kernel
def descend_row(
    weights: Array, gradient: Array, last: Array, rate: Array, now: Array, constants: Array
) -> None:
    step = weights.dtype.type(rate[0] / (1 - constants[0]))
    shrink = weights.dtype.type(np.exp(-step * constants[1] * (now[0] - last[0])))
    last[0] = now[0]
    for i in range(len(weights)):
        weights[i] = weights[i] * shrink - step * gradient[i]


class Sgd(GradientRule):
    """Stochastic gradient descent: moves each weight against its gradient, plus some momentum.

    Every number can be followed by hand, but the learning rate needs more care than Adam's.
    """

    kind: Literal["backprop"] = "backprop"
    title = "SGD with momentum"

    rate: RateField = 0.05
    momentum: Annotated[
        float,
        setting("Momentum", "The share of each weight's last change that it repeats.", ge=0, lt=1),
    ] = 0.9

    def update(self, weights: Array, gradient: Array, rate: Array, decaying: int) -> Call:
        velocity = aligned(gradient.shape, weights.dtype.type)
        constants = np.array([self.momentum, self.decay], weights.dtype)
        return descend.bind(weights, gradient, velocity, rate, constants, decaying)

    def row_update(self, weights: Array, gradient: Array, rate: Array, step: Array) -> RowUpdate:
        last, constants = np.zeros(len(weights)), np.array([self.momentum, self.decay])
        flat, arrays = (as_flat(weights), as_flat(gradient), last), [weights, gradient, last]
        return lambda: (descend_row.bind(*flat, rate, step, constants), arrays)
