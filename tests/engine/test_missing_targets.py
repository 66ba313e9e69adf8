"""A target that is NaN is not counted."""

import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.tensors import ArrayExamples, TensorSpec

PAIR = TensorSpec((2,))


@pytest.mark.parametrize(("name", "mean", "slope"), [("squared", 1.25, 1), ("absolute", 1.5, 0.5)])
def test_it_adds_nothing_to_the_loss_or_the_gradient(name, mean, slope):
    outputs, targets = np.float32([[3, 9], [1, 1]]), np.float32([[1, np.nan], [1, 2]])
    loss, gradient = Loss(name, PAIR, PAIR), np.full((2, 2), 7, np.float32)
    loss.bind(outputs, targets, gradient, np.zeros(2))()
    assert loss(outputs, targets) == mean
    assert gradient[0].tolist() == [slope, 0]


def test_the_average_is_of_the_known_targets():
    targets = np.float32([[0, 5], [2, np.nan], [np.nan, 5], [np.nan, np.nan]])
    assert Loss("absolute", PAIR, PAIR).of_average(targets) == 2 / 4


def test_least_squares_fits_each_output_to_the_examples_that_have_it():
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(60, 3)).astype(np.float32), rng.normal(size=(3, 4))
    targets = (inputs @ weights + 1).astype(np.float32)
    targets[:, 1:][rng.random((60, 3)) < 0.4] = np.nan
    examples = ArrayExamples(inputs, targets)
    layer = Dense(activation="linear", sized_by="target", first_weights="least-squares")
    network = Network(resolve(Graph.chain([layer], Output(weighs=False)), examples.specs), {})
    trainer = Trainer(network, Training(epochs=1), examples, np.arange(60), np.arange(0))
    next(each for each in trainer if each.point)
    assert trainer.network.weights["dense1"]["weights"] == pytest.approx(weights, abs=1e-4)
