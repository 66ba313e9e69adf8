"""The classic rules and radial basis functions, against their textbook formulas."""

import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.inference import Inference
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.rbf import RadialBasis
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.levenberg_marquardt import LevenbergMarquardt
from nnsim.engine.rules.perceptron import Perceptron
from nnsim.engine.rules.rprop import Rprop
from nnsim.engine.rules.widrow_hoff import WidrowHoff
from nnsim.engine.trainer import Trainer, why_not
from nnsim.engine.training_settings import Training
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, TensorSpec

STEP = Graph.chain(output=Output(activation="step"))
RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3)).astype("f4")  # more than one piece of the whole set
ONES = np.column_stack([X, np.ones(len(X))])
Y = (X @ [[1.0], [-2], [0.5]] + 0.3 + RNG.normal(0, 0.1, (300, 1))).astype("f4")
YES = (Y > 0).astype("f4")


def train(graph, rule, targets, epochs, probs=(), inputs=X):
    """The flat weights before, and the network after."""
    examples, rows = ArrayExamples(inputs, targets, probs), np.arange(len(inputs))
    network = Network(resolve(graph, examples.specs))
    before = network.flat.copy()
    list(Trainer(network, Training(rule=rule, epochs=epochs), examples, rows, rows[:0]))
    return before, network


@pytest.mark.parametrize("targets", [YES, 0.05 + 0.9 * YES], ids=["plain", "softened"])
@pytest.mark.parametrize(
    "rule, error",
    [(Perceptron, lambda sums: YES - (sums > 0)), (WidrowHoff, lambda sums: 2 * YES - 1 - sums)],
)
def test_one_update_of_a_step_neuron(rule, error, targets):
    before, network = train(STEP, rule(rate=0.5, batch_size=None), targets, 1, ((0, 1),))
    change = 0.5 * (error(ONES @ before[:, None]) * ONES).mean(axis=0)
    np.testing.assert_allclose(network.flat, before + change, atol=1e-5)


@pytest.mark.parametrize(
    "rule, epochs",
    [(LevenbergMarquardt(), 1), (Rprop(), 100), (WidrowHoff(rate=0.5, batch_size=None), 50)],
)
def test_a_linear_neuron_reaches_least_squares(rule, epochs):
    _, network = train(Graph.chain(), rule, Y, epochs)
    np.testing.assert_allclose(network.flat, np.linalg.lstsq(ONES, Y)[0][:, 0], atol=1e-4)


def test_lm_takes_newtons_step_for_cross_entropy():
    before, network = train(Graph.chain(), LevenbergMarquardt(), YES, 1, ((0, 1),))
    probs = 1 / (1 + np.exp(-ONES @ before[:, None]))
    curved = ONES.T @ (probs * (1 - probs) * ONES) + 0.001 * np.eye(4)
    change = np.linalg.solve(curved, ONES.T @ (YES - probs))[:, 0]
    np.testing.assert_allclose(network.flat, before + change, atol=1e-4)


def test_rprop_grows_its_step_then_rests_and_halves_it():
    inputs, targets = np.zeros((1, 1), "f4"), np.full((1, 1), 0.3, "f4")
    biases = [
        train(Graph.chain(), Rprop(), targets, n, inputs=inputs)[1].flat[1] for n in range(1, 6)
    ]
    assert biases == pytest.approx([0.1, 0.22, 0.364, 0.364, 0.292])


@pytest.mark.parametrize("rule", [Rprop(), LevenbergMarquardt(), WidrowHoff()])
def test_a_frozen_layer_stays(rule):
    before, network = train(Graph.chain([Dense(units=4, locked=True)]), rule, Y, 3)
    moved = {
        id: each["bias"].any() for id, each in network.views(network.flat != before).items() if each
    }
    assert moved == {"dense1": False, "output": True}


@pytest.mark.parametrize(
    "graph, rule, why, other",
    [
        (Graph.chain([Dense(units=128)]), LevenbergMarquardt(), "242.9 GB of memory", "adam"),
        (Graph.chain([Dense(units=3)]), LevenbergMarquardt(), "too slow", "adam"),
        (Graph.chain([Dense()]), Perceptron(), "output neurons alone", "adam"),
        (Graph.chain(), Perceptron(), "to be Step", "adam"),
        (STEP, Adam(), "is flat", "perceptron"),
    ],
)
def test_a_refusal_has_the_reason_and_a_rule_that_works(graph, rule, why, other):
    resolved = resolve(
        graph, DataSpec({MAIN_INPUT: TensorSpec((784,))}, TensorSpec((1,), ((0, 1),)))
    )
    reason = why_not(resolved, Training(rule=rule), 60_000)
    assert why in reason and reason.endswith(f'The rule "{other}" can train this network.')


def test_k_means_finds_the_middles_and_outputs_are_gaussians():
    points = np.float32([[0, 0], [0, 2], [10, 0], [10, 2], [10, 1]])
    graph = Graph.chain([RadialBasis(units=2, spread=0.5)])
    _, network = train(graph, Rprop(), Y[:5], 2, inputs=points)
    centres, widths = (network.weights["rbf1"][name] for name in ("centres", "widths"))
    assert sorted(centres.tolist()) == [[0, 1], [10, 1]] and widths.tolist() == [5, 5]
    sweep = Inference(network.head("rbf1"), ArrayExamples(points, Y[:5]), np.arange(5), False)
    squared = ((points[:, None] - centres) ** 2).sum(axis=2)
    np.testing.assert_allclose(sweep.run(), np.exp(-squared / 50), rtol=1e-5)


@pytest.mark.parametrize("units", [1, 4, 20])
def test_prototypes_are_training_examples_and_never_held_out_ones(units):
    examples, rows = ArrayExamples(X, Y), np.arange(len(X))
    graph = Graph.chain([RadialBasis(units=units, prototypes="examples")])
    network = Network(resolve(graph, examples.specs))
    list(Trainer(network, Training(epochs=1), examples, rows[:6], rows[6:]))
    centres = set(map(tuple, network.weights["rbf1"]["centres"]))
    assert centres <= set(map(tuple, X[:6])) and len(centres) == min(units, 6)
    assert (network.weights["rbf1"]["widths"] > 0).all()
