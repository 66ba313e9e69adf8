"""Adam (Kingma and Ba, 2015), with decoupled weight decay (AdamW). For the gradient g:

    m = β₁ m + (1 - β₁) g               v = β₂ v + (1 - β₂) g²
    weight = weight - learning rate × (m / (sqrt(v) + ε) + decay × weight)

The moments m and v start at zero, so in step t each is first divided by 1 - β^t (bias correction).

A row of weights that few batches use, such as a word's, is updated only by those batches. It takes
at once the move that m would spread over the next steps, and makes up for the steps it missed.
"""

from typing import Literal

import numpy as np

from nnsim.engine.activations import ONE, TINY, ZERO, f32
from nnsim.engine.rule import GradientRule, RateField, RowUpdate
from nnsim.jit.kernels import Call, aligned, as_flat, kernel
from nnsim.tensors import Array

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@kernel
def adam(
    weights: Array,
    gradient: Array,
    m: Array,
    v: Array,
    correction: Array,
    rate: Array,
    decay: float,
    decaying: int,
) -> None:
    correction[0] += (1 - BETA1) * (1 - correction[0])  # 1 - β^t, without a power
    correction[1] += (1 - BETA2) * (1 - correction[1])
    number = weights.dtype.type
    # The two corrections are the same for every weight, so they are folded into step and ε.
    step = number(rate[0] * np.sqrt(correction[1]) / correction[0])
    epsilon, shrink = number(EPSILON * np.sqrt(correction[1])), number(1 - rate[0] * decay)
    for i in range(len(weights)):
        g = gradient[i]
        mean = m[i] + f32(1 - BETA1) * (g - m[i])
        square = v[i] + f32(1 - BETA2) * (g * g - v[i])
        m[i] = ZERO if abs(mean) < TINY else mean  # subnormal numbers are very slow
        v[i] = square = TINY if square < TINY else square
        kept = weights[i] * (shrink if i < decaying else ONE)
        weights[i] = kept - step * mean / (np.sqrt(square) + epsilon)


@kernel
def adam_row(
    weights: Array, gradient: Array, v: Array, last: Array, rate: Array, now: Array, decay: float
) -> None:
    number, missed = weights.dtype.type, now[0] - last[0]
    last[0] = now[0]
    correction = np.sqrt(1 - np.exp(now[0] * np.log(BETA2)))
    step, epsilon = number(rate[0] * correction), number(EPSILON * correction)
    v_decay = number(np.exp(missed * np.log(BETA2)))
    shrink = number(np.exp(-rate[0] * decay * missed))
    for i in range(len(weights)):
        g = gradient[i]
        v[i] = square = max(v_decay * v[i] + f32(1 - BETA2) * g * g, TINY)
        weights[i] = weights[i] * shrink - step * g / (np.sqrt(square) + epsilon)


class Adam(GradientRule):
    """Gives every weight its own step size, from the recent size of its gradient.

    It is quick and forgiving, and the best first choice for real data.
    """

    kind: Literal["adam"] = "adam"
    title = "Adam"

    rate: RateField = 0.003

    def update(self, weights: Array, gradient: Array, rate: Array, decaying: int) -> Call:
        m, v = (aligned(gradient.shape, weights.dtype.type) for _ in range(2))
        state = m, v, np.zeros(2)
        return adam.bind(weights, gradient, *state, rate, self.decay, decaying)

    def row_update(self, weights: Array, gradient: Array, rate: Array, step: Array) -> RowUpdate:
        v, last = aligned(weights.shape, weights.dtype.type), np.zeros(len(weights))
        flat = as_flat(weights), as_flat(gradient), as_flat(v), last
        arrays = [weights, gradient, v, last]
        return lambda: (adam_row.bind(*flat, rate, step, self.decay), arrays)
