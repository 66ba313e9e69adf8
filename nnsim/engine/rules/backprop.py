"""Gradient descent with momentum:

change = momentum × last change - rate × (gradient + decay × weight)
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import TINY, ZERO
from nnsim.engine.network import Network
from nnsim.engine.rule import (
    AveragingField,
    BatchSizeField,
    DecayField,
    GradientRule,
    RateField,
    ScheduleField,
)
from nnsim.examples import Array
from nnsim.kernels import Call, aligned, kernel
from nnsim.settings import setting


@kernel
def descend(
    weights: Array, gradient: Array, changes: Array, rate: Array, constants: Array, decaying: int
) -> None:
    step, momentum, decay = weights.dtype.type(rate[0]), constants[0], constants[1]
    for i in range(len(weights)):
        pull = gradient[i] + (decay if i < decaying else ZERO) * weights[i]
        change = momentum * changes[i] - step * pull
        changes[i] = ZERO if abs(change) < TINY else change  # subnormal numbers are very slow
        weights[i] += change


class Backprop(GradientRule):
    """The classic rule: move each weight against its gradient, keeping some of the last move.

    Every number can be followed by hand, but the rate needs more care than Adam's.
    """

    kind: Literal["backprop"] = "backprop"
    title = "Backpropagation"

    rate: RateField = 0.05
    batch_size: BatchSizeField = 32
    momentum: Annotated[
        float,
        setting("Momentum", "The share of each weight's last change that it repeats.", ge=0, lt=1),
    ] = 0.9
    decay: DecayField = 0.0
    averaging: AveragingField = False
    schedule: ScheduleField = "constant"

    def update(self, network: Network, gradient: Array, rate: Array) -> Call:
        changes = aligned(gradient.shape, network.dtype)
        constants = np.array([self.momentum, self.decay], network.dtype)
        return descend.bind(network.flat, gradient, changes, rate, constants, network.decaying)
