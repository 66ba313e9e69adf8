"""Adam (Kingma and Ba, 2015), with weight decay kept apart from the gradient g (AdamW):

    mean   = 0.9 mean + 0.1 g               square = 0.999 square + 0.001 g²
    weight = weight - rate × (mean / (sqrt(square) + ε) + decay × weight)

Both averages start at zero, so in step t each is first divided by 1 - β^t.
"""

from typing import Literal

import numpy as np

from nnsim.engine.activations import ONE, TINY, ZERO, f32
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

BETA_MEAN, BETA_SQUARE, EPSILON = 0.9, 0.999, 1e-8


@kernel
def adam(
    weights: Array,
    gradient: Array,
    means: Array,
    squares: Array,
    warmth: Array,
    rate: Array,
    decay: float,
    decaying: int,
) -> None:
    warmth[0] += (1 - BETA_MEAN) * (1 - warmth[0])  # 1 - β^t, without a power
    warmth[1] += (1 - BETA_SQUARE) * (1 - warmth[1])
    number = weights.dtype.type
    # The two corrections are the same for every weight, so they are folded into step and ε.
    step = number(rate[0] * np.sqrt(warmth[1]) / warmth[0])
    epsilon, shrink = number(EPSILON * np.sqrt(warmth[1])), number(1 - rate[0] * decay)
    for i in range(len(weights)):
        g = gradient[i]
        mean = means[i] + f32(1 - BETA_MEAN) * (g - means[i])
        square = squares[i] + f32(1 - BETA_SQUARE) * (g * g - squares[i])
        means[i] = ZERO if abs(mean) < TINY else mean  # subnormal numbers are very slow
        squares[i] = square = TINY if square < TINY else square
        kept = weights[i] * (shrink if i < decaying else ONE)
        weights[i] = kept - step * mean / (np.sqrt(square) + epsilon)


class Adam(GradientRule):
    """Gives every weight its own step size, from the recent size of its gradient.

    It is quick and forgiving, and the best first choice for real data.
    """

    kind: Literal["adam"] = "adam"
    title = "Adam"

    rate: RateField = 0.003
    batch_size: BatchSizeField = 32
    decay: DecayField = 0.0
    averaging: AveragingField = False
    schedule: ScheduleField = "constant"

    def update(self, network: Network, gradient: Array, rate: Array) -> Call:
        means, squares = (aligned(gradient.shape, network.dtype) for _ in range(2))
        state = means, squares, np.zeros(2)
        return adam.bind(network.flat, gradient, *state, rate, self.decay, network.decaying)
