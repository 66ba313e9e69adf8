"""The engine's numbers against formulas written out in NumPy."""

import numpy as np
import pytest

from nnsim.engine.activations import ACTIVATIONS, curve
from nnsim.engine.graph import Graph
from nnsim.engine.layers.batchnorm import EPSILON, MOMENTUM, BatchNorm
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules import RULES
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, TensorSpec

FORMULAS = {
    "linear": lambda x, k: x,
    "step": lambda x, k: x > 0,
    "sigmoid": lambda x, k: 1 / (1 + np.exp(-x / k)),
    "tanh": lambda x, k: np.tanh(x),
    "softsign": lambda x, k: x / (1 + abs(x)),
    "relu": lambda x, k: np.maximum(x, 0),
    "leaky-relu": lambda x, k: np.maximum(x, x / 100),
    "silu": lambda x, k: x / (1 + np.exp(-x)),
    "softmax": lambda x, k: np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True),
}
NUMBERS, CLASSES, YES_OR_NO = (
    TensorSpec((2,)),
    TensorSpec((2,), ((0, 2),)),
    TensorSpec((2,), ((0, 1), (1, 2))),
)


def network_of(*hidden, inputs=3, dtype=np.float32):
    specs = DataSpec({MAIN_INPUT: TensorSpec((inputs,))}, TensorSpec((1,)))
    return Network(resolve(Graph.chain(hidden), specs), dtype=dtype)


def first_layer_output(network, inputs, training):
    bound = network.bind(len(inputs), rng=np.random.default_rng(0) if training else None)
    bound.inputs[MAIN_INPUT][...] = inputs
    while True:
        Program(bound.forward)()
        yield bound.values[network.resolved.order[1].id].data.copy()


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize("slope", [1.0, 0.3])
def test_activation(name, slope):
    sums = np.append(np.linspace(-20, 20, 3996), [-150, 0, 1e-4, 150]).astype(np.float32)
    sums = sums.reshape(-1, 4)
    out = np.empty_like(sums)
    ACTIVATIONS[name].forward(sums, out, slope)()
    np.testing.assert_allclose(out, FORMULAS[name](sums.astype(float), slope), rtol=1e-6, atol=1e-6)


def test_the_drawn_curve_is_the_activation():
    xs = np.linspace(-3, 3, 7)
    drawn = curve(ACTIVATIONS["sigmoid"], xs, 0.5)
    np.testing.assert_allclose(drawn, FORMULAS["sigmoid"](xs, 0.5), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "spec", "formula"),
    [
        ("squared", CLASSES, lambda y, t: (y - t) ** 2 / 2),
        ("auto", NUMBERS, lambda y, t: (y - t) ** 2 / 2),
        ("absolute", NUMBERS, lambda y, t: abs(y - t)),
        ("auto", CLASSES, lambda y, t: -t * np.log(y)),
        ("cross-entropy", YES_OR_NO, lambda y, t: -t * np.log(y) - (1 - t) * np.log(1 - y)),
    ],
)
def test_loss(name, spec, formula):
    y, t = np.array([[0.2, 0.8], [0.6, 0.4], [0.9, 0.1]]), np.array([[0.0, 1], [0, 1], [1, 0]])
    loss = Loss(name, spec, spec)
    assert loss(y, t) == pytest.approx(formula(y, t).sum() / 3)
    assert loss.of_average(t) == pytest.approx(formula(t.mean(axis=0), t).sum() / 3)


@pytest.mark.parametrize(("target", "cause"), [(NUMBERS, "for classes"), (CLASSES, "needs prob")])
def test_cross_entropy_is_refused_without_probabilities(target, cause):
    with pytest.raises(NnsimError, match=cause):
        Loss("cross-entropy", NUMBERS, target)


X, T = np.array([[1.0, 2, -1], [0.5, -1, 3]]), np.array([[1.0], [-2]])
DECAYS = np.array([1, 1, 1, 0])  # three connections and a bias


def three_steps(rule):
    network = network_of(dtype=np.float64)
    network.flat[...] = start = np.array([0.3, -0.2, 0.1, 0.5])
    rows = np.arange(2)
    list(Trainer(network, Training(rule=rule, epochs=3), ArrayExamples(X, T), rows, rows[:0]))
    return start, network.flat


def gradient_at(weights):
    inputs = np.column_stack([X, np.ones(2)])
    return inputs.T @ (inputs @ weights - T[:, 0]) / 2


def test_sgd_with_momentum_by_hand():
    weights, trained = three_steps(Sgd(rate=0.1, momentum=0.7, decay=0.2))
    change = 0
    for _ in range(3):
        change = 0.7 * change - 0.1 * (gradient_at(weights) + 0.2 * DECAYS * weights)
        weights = weights + change
    np.testing.assert_allclose(trained, weights, rtol=1e-9)


def test_adam_by_hand():
    weights, trained = three_steps(Adam(rate=0.05, decay=0.2))
    mean = square = 0
    for t in (1, 2, 3):
        g = gradient_at(weights)
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
        step = mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        weights = weights - 0.05 * (step + 0.2 * DECAYS * weights)
    np.testing.assert_allclose(trained, weights, rtol=1e-6)


@pytest.mark.parametrize("rule", [r for r in RULES.values() if "decay" in r.model_fields])
def test_weight_decay_spares_biases_and_scales(rule):
    network = network_of(Dense(), BatchNorm())
    network.flat.fill(1)
    nothing = np.zeros_like(network.flat)
    rule(decay=0.5).update(network.flat, nothing, np.array([0.1]), network.decaying)()
    for arrays in network.views(network.flat).values():
        for name, array in arrays.items():
            np.testing.assert_allclose(array, 0.95 if name == "weights" else 1, rtol=1e-6)


@pytest.mark.parametrize(("activation", "gain"), [("relu", 2), ("tanh", 1)])
def test_suited_first_weights(activation, gain):
    arrays = network_of(Dense(units=200, activation=activation), inputs=100).weights["dense1"]
    assert arrays["weights"].var() == pytest.approx(gain / 100, rel=0.05)
    assert not arrays["bias"].any()


def test_first_weights_in_a_range_or_zeros():
    ranged = Dense(units=200, first_weights="range", weight_range=0.25)
    weights = network_of(ranged, Dense(first_weights="zeros")).weights
    for array in weights["dense1"].values():
        assert -0.25 <= array.min() < -0.2 < 0.2 < array.max() <= 0.25
    assert not any(array.any() for array in weights["dense2"].values())


@pytest.mark.parametrize("fraction", [0, 0.2, 0.9])
def test_dropout_silences_its_fraction_anew_in_each_step_and_only_in_training(fraction):
    network, ones = network_of(Dropout(fraction=fraction), inputs=200), np.ones((200, 200))
    steps = first_layer_output(network, ones, training=True)
    first, second = next(steps), next(steps)
    assert np.mean(first == 0) == pytest.approx(fraction, abs=0.01)
    assert np.mean((first == 0) & (second == 0)) == pytest.approx(fraction**2, abs=0.01)
    assert first.max() == pytest.approx(1 / (1 - fraction))
    assert (next(first_layer_output(network, ones, training=False)) == 1).all()


def test_batchnorm_finds_a_small_spread_far_from_zero():
    inputs = np.random.default_rng(0).normal([3000, -500, 0], 0.5, (700, 3)).astype(np.float32)
    outputs = next(first_layer_output(network_of(BatchNorm()), inputs, training=True))
    np.testing.assert_allclose(outputs.std(axis=0), 1, atol=1e-3)


def test_batchnorm_uses_the_batch_in_training_and_its_running_averages_afterwards():
    network = network_of(BatchNorm())
    inputs = np.random.default_rng(0).normal([5, -2, 0], [3, 1, 0.1], (64, 3))
    normal = (inputs - inputs.mean(axis=0)) / np.sqrt(inputs.var(axis=0) + EPSILON)
    steps = first_layer_output(network, inputs, training=True)
    np.testing.assert_allclose(next(steps), normal, atol=1e-4)
    running = network.weights["batchnorm1"]
    np.testing.assert_allclose(running["mean"], inputs.mean(axis=0), atol=1e-6)
    for _ in range(30):
        next(steps)
    running["mean"] += 1
    next(steps)
    np.testing.assert_allclose(running["mean"], inputs.mean(axis=0) + 1 - MOMENTUM, atol=1e-5)
    for _ in range(400):
        next(steps)
    answers = next(first_layer_output(network, inputs[:2], training=False))
    np.testing.assert_allclose(answers, normal[:2], atol=1e-3)
