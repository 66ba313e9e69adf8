"""Adam (Kingma and Ba, 2015), with weight decay kept apart from the gradient g (AdamW):

    mean   = 0.9 mean + 0.1 g               square = 0.999 square + 0.001 g²
    weight = weight - learning rate × (mean / (sqrt(square) + ε) + decay × weight)

Both averages start at zero, so in step t each is first divided by 1 - β^t.

A row of weights that few batches use, such as a word's, is updated only by those batches. It takes
at once the move that `mean` would spread over the next steps, and makes up for the steps it missed.
"""

from typing import Literal

import numpy as np

from nnsim.engine.activations import ONE, TINY, ZERO, f32
from nnsim.engine.rule import (
    AveragingField,
    BatchSizeField,
    ClipField,
    DecayField,
    GradientRule,
    RateField,
    RowUpdate,
    ScheduleField,
)
from nnsim.jit.kernels import Call, aligned, as_flat, kernel
from nnsim.tensors import Array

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


@kernel
def adam_row(
    weights: Array,
    gradient: Array,
    squares: Array,
    last: Array,
    rate: Array,
    now: Array,
    decay: float,
) -> None:
    number, missed = weights.dtype.type, now[0] - last[0]
    last[0] = now[0]
    warmth = np.sqrt(1 - np.exp(now[0] * np.log(BETA_SQUARE)))
    step, epsilon = number(rate[0] * warmth), number(EPSILON * warmth)
    fading = number(np.exp(missed * np.log(BETA_SQUARE)))
    shrink = number(np.exp(-rate[0] * decay * missed))
    for i in range(len(weights)):
        g = gradient[i]
        squares[i] = square = max(fading * squares[i] + f32(1 - BETA_SQUARE) * g * g, TINY)
        weights[i] = weights[i] * shrink - step * g / (np.sqrt(square) + epsilon)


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
    clip: ClipField = None

    def update(self, weights: Array, gradient: Array, rate: Array, decaying: int) -> Call:
        means, squares = (aligned(gradient.shape, weights.dtype.type) for _ in range(2))
        state = means, squares, np.zeros(2)
        return adam.bind(weights, gradient, *state, rate, self.decay, decaying)

    def row_update(self, weights: Array, gradient: Array, rate: Array, step: Array) -> RowUpdate:
        squares, last = aligned(weights.shape, weights.dtype.type), np.zeros(len(weights))
        flat = as_flat(weights), as_flat(gradient), as_flat(squares), last
        arrays = [weights, gradient, squares, last]
        return lambda: (adam_row.bind(*flat, rate, step, self.decay), arrays)
