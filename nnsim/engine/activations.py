"""Activation functions: each is a value and a derivative, written once for a single number."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from nnsim.jit.kernels import Call, Kernel, as_flat, formula, kernel
from nnsim.jit.simd import LANES, filled, largest, load, power_of_two, store, summed, whole
from nnsim.settings import setting
from nnsim.tensors import Array, Span, by_last_axis

Name = Literal[
    "linear", "step", "sigmoid", "tanh", "softsign", "relu", "leaky-relu", "silu", "softmax"
]
ACTIVATION = setting("Activation", "The function that turns each neuron's sum into its output.")
ActivationField = Annotated[Name, ACTIVATION]
SlopeField = Annotated[
    float,
    setting(
        "Slope",
        "The k in 1 / (1 + exp(-x / k)). The lower it is, the steeper the sigmoid.",
        when=("activation", "sigmoid"),
        ge=0.001,
        le=1000,
    ),
]

# A bare 0.5 in a kernel is a float64 and would drag float32 loops down to half speed.
f32 = np.float32
ZERO, HALF, ONE, LEAK = f32(0), f32(0.5), f32(1), f32(0.01)
# Probabilities stay this far from 0 and 1, so that cross-entropy's 1 / y is finite and cancels
# exactly against the derivative of the sigmoid or softmax.
EDGE, TINY = f32(2**-23), f32(1e-30)


@formula
def _linear(x: Any, k: Any) -> Any:
    return x


@formula
def _linear_derivative(x: Any, y: Any, k: Any) -> Any:
    return ONE


@formula
def _step(x: Any, k: Any) -> Any:
    return ONE if x > 0 else ZERO


@formula
def _step_derivative(x: Any, y: Any, k: Any) -> Any:
    return ZERO


@formula
def tanh(x: Any, k: Any) -> Any:
    """A ratio of polynomials within 1e-6 of tanh. Unlike a library call, it vectorises."""
    x = min(max(x, f32(-7.9053111)), f32(7.9053111))
    square = x * x
    above = square * f32(-2.76076847742355e-16) + f32(2.00018790482477e-13)
    above = above * square + f32(-8.60467152213735e-11)
    above = above * square + f32(5.12229709037114e-08)
    above = above * square + f32(1.48572235717979e-05)
    above = above * square + f32(6.37261928875436e-04)
    above = above * square + f32(4.89352455891786e-03)
    below = square * f32(1.19825839466702e-06) + f32(1.18534705686654e-04)
    below = below * square + f32(2.26843463243900e-03)
    below = below * square + f32(4.89352518554385e-03)
    return x * above / below


@formula
def _tanh_derivative(x: Any, y: Any, k: Any) -> Any:
    return ONE - y * y


@formula
def sigmoid(x: Any, k: Any) -> Any:
    """1 / (1 + exp(-x / k)), which equals (1 + tanh(x / 2k)) / 2."""
    return min(max(HALF + HALF * tanh(HALF * x / k, k), EDGE), ONE - EDGE)


@formula
def _sigmoid_derivative(x: Any, y: Any, k: Any) -> Any:
    return y * (ONE - y) / k


@formula
def _softsign(x: Any, k: Any) -> Any:
    return x / (ONE + abs(x))


@formula
def _softsign_derivative(x: Any, y: Any, k: Any) -> Any:
    return (ONE - abs(y)) * (ONE - abs(y))


@formula
def _relu(x: Any, k: Any) -> Any:
    return ZERO if x < 0 else x


@formula
def _relu_derivative(x: Any, y: Any, k: Any) -> Any:
    return ONE if x > 0 else ZERO


@formula
def _leaky_relu(x: Any, k: Any) -> Any:
    return LEAK * x if x < 0 else x


@formula
def _leaky_relu_derivative(x: Any, y: Any, k: Any) -> Any:
    return ONE if x > 0 else LEAK


@formula
def _silu(x: Any, k: Any) -> Any:
    """x × sigmoid(x), by the double-angle formula, whose tail is exact enough to multiply by x."""
    t = tanh(f32(0.25) * x, k)
    return x * (HALF * (ONE + t) * (ONE + t) / (ONE + t * t))


@formula
def _silu_derivative(x: Any, y: Any, k: Any) -> Any:
    gate = sigmoid(x, ONE)
    return gate + y * (ONE - gate)


@dataclass(frozen=True)
class Elementwise:
    """An activation that treats each sum alone."""

    title: str
    formula: str
    gain: float  # initial weights get the variance gain / fan-in, which keeps signals their size
    value: Callable[[Any, Any], Any]  # of one sum and the slope
    _forward: Kernel[[Array, float, Array]]
    _backward: Kernel[[Array, Array, float, Array, Array]]

    def forward(self, sums: Array, out: Array, slope: float) -> Call:
        return self._forward.bind(as_flat(sums), slope, as_flat(out))

    def backward(self, sums: Array, out: Array, slope: float, d_out: Array, deltas: Array) -> Call:
        sums, out, d_out, deltas = map(as_flat, (sums, out, d_out, deltas))
        return self._backward.bind(sums, out, slope, d_out, deltas)


def _elementwise(
    title: str, text: str, gain: float, value: Callable[..., Any], derivative: Callable[..., Any]
) -> Elementwise:
    @kernel
    def forward(sums: Array, slope: float, out: Array) -> None:
        k = sums.dtype.type(slope)
        for i in range(len(sums)):
            out[i] = value(sums[i], k)

    @kernel
    def backward(sums: Array, out: Array, slope: float, d_out: Array, deltas: Array) -> None:
        """The chain rule: delta = dL/d(sum) = dL/d(output) × f'(sum)."""
        k = sums.dtype.type(slope)
        for i in range(len(sums)):
            deltas[i] = d_out[i] * derivative(sums[i], out[i], k)

    return Elementwise(title, text, gain, value, forward, backward)


@formula
def _exp(x: Any) -> Any:
    """For lanes up to 0: exp(x) = 2ⁿ × exp(rest), where the rest is small enough for a series."""
    x = max(x, -69.0)  # exp(-69) is about TINY
    n = whole(x * 1.4426950408889634)
    rest = x - n * 0.6931471805599453
    series = ((rest * (1 / 5040) + 1 / 720) * rest + 1 / 120) * rest + 1 / 24
    return ((((series * rest + 1 / 6) * rest + 0.5) * rest + 1) * rest + 1) * power_of_two(n)


@kernel
def _softmax_forward(sums: Array, spans: Array, out: Array) -> None:
    for i in range(len(sums)):
        for j in range(sums.shape[1]):
            out[i, j] = sums[i, j]
        for span in range(len(spans)):
            x, y = sums[i, spans[span, 0] : spans[span, 1]], out[i, spans[span, 0] : spans[span, 1]]
            if len(x) == 1:
                y[0] = sigmoid(x[0], ONE)
                continue
            tops, totals = filled(load(x, 0, 0), 0, x[0]), load(x, 0, 0)
            for j in range(0, len(x), LANES):
                tops = max(tops, filled(load(x, j, len(x) - j), len(x) - j, x[0]))
            top = largest(tops)  # subtracted so that exp cannot overflow
            for j in range(0, len(x), LANES):
                totals = totals + filled(_exp(load(x, j, len(x) - j) - top), len(x) - j, 0)
            share = ONE / summed(totals)
            for j in range(0, len(x), LANES):
                store(y, j, len(x) - j, max(_exp(load(x, j, len(x) - j) - top) * share, TINY))


@kernel
def _softmax_backward(out: Array, spans: Array, d_out: Array, deltas: Array) -> None:
    """delta_j = y_j × (dL/dy_j - Σ dL/dy × y), as every output depends on every sum."""
    for i in range(len(out)):
        for j in range(out.shape[1]):
            deltas[i, j] = d_out[i, j]
        for span in range(len(spans)):
            start, stop = spans[span, 0], spans[span, 1]
            if stop - start == 1:
                deltas[i, start] *= out[i, start] * (ONE - out[i, start])
                continue
            y, d_y, products = out[i], d_out[i], load(out, 0, 0)
            for j in range(start, stop, LANES):
                products = products + load(d_y, j, stop - j) * load(y, j, stop - j)
            shared = summed(products)
            for j in range(start, stop, LANES):
                delta = load(y, j, stop - j) * (load(d_y, j, stop - j) - shared)
                store(deltas[i], j, stop - j, delta)


@dataclass(frozen=True)
class Softmax:
    """Turns sums into probabilities: all of the last axis, or only the given stretches of it.

    A stretch of one value competes with a fixed sum of 0, which makes it a sigmoid.
    """

    spans: tuple[Span, ...] | None = None
    title = "Softmax"
    formula = "exp(x) / Σ exp(x)"
    gain = 1.0

    def forward(self, sums: Array, out: Array, slope: float) -> Call:
        return _softmax_forward.bind(by_last_axis(sums), self._table(out), by_last_axis(out))

    def backward(self, sums: Array, out: Array, slope: float, d_out: Array, deltas: Array) -> Call:
        out, d_out, deltas = map(by_last_axis, (out, d_out, deltas))
        return _softmax_backward.bind(out, self._table(out), d_out, deltas)

    def _table(self, out: Array) -> Array:
        spans = ((0, out.shape[-1]),) if self.spans is None else self.spans
        return np.array(spans, np.int64).reshape(-1, 2)


Function = Elementwise | Softmax

ACTIVATIONS: dict[Name, Function] = {
    "linear": _elementwise("Linear", "x", 1, _linear, _linear_derivative),
    "step": _elementwise("Step", "1 if x > 0, else 0", 1, _step, _step_derivative),
    "sigmoid": _elementwise("Sigmoid", "1 / (1 + exp(-x / k))", 4, sigmoid, _sigmoid_derivative),
    "tanh": _elementwise("Tanh", "tanh(x)", 1, tanh, _tanh_derivative),
    "softsign": _elementwise("Softsign", "x / (1 + |x|)", 1, _softsign, _softsign_derivative),
    "relu": _elementwise("ReLU", "max(x, 0)", 2, _relu, _relu_derivative),
    "leaky-relu": _elementwise(
        "Leaky ReLU", "max(x, x / 100)", 2, _leaky_relu, _leaky_relu_derivative
    ),
    "silu": _elementwise("SiLU", "x / (1 + exp(-x))", 2, _silu, _silu_derivative),
    "softmax": Softmax(),
}


def curve(function: Function, xs: Array, slope: float = 1.0) -> Array:
    """The function at each x, for drawing. Softmax is shown against one other sum of 0.

    It runs as plain Python, so that the window does not wait for a kernel to be loaded.
    """
    value, k = (function.value, slope) if isinstance(function, Elementwise) else (sigmoid, 1)
    return np.array([value(f32(x), f32(k)) for x in xs], np.float32)
