"""A fitted and frozen branch, and learning again with the validation examples."""

import numpy as np
import pytest

from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.tensors import ArrayExamples

rng = np.random.default_rng(0)
X, ROWS = rng.normal(size=(200, 4, 1)).astype("f4"), np.arange(200)
STRAIGHT = (X[:, 0] - 2 * X[:, 3] + 1).astype("f4")
BENT = STRAIGHT + abs(X[:, 1]) + rng.normal(0, 0.2, (200, 1)).astype("f4")


def two_branches():
    linear = Dense(activation="linear", sized_by="target", first_weights="zeros")
    graph = Graph.chain([Dense(), linear, Add()], Output(weighs=False))
    graph, id = graph.added(linear.changed(first_weights="least-squares", locked=True), (0, 0))
    return graph.linked(Link(source="input", target=id)).linked(Link(source=id, target="add1"))


def trainer_for(y, rows=ROWS[:150], validation=ROWS[150:], **settings):
    examples = ArrayExamples(X, y)
    network = Network(resolve(two_branches(), examples.specs))
    training = Training(rule=Adam(decay=0.01, averaging=True), **settings)
    return Trainer(network, training, examples, rows, validation)


def finished(*arguments, **settings):
    list(trainer := trainer_for(*arguments, **settings))
    return trainer


def assert_fitted(weights, y, count):
    expected = np.linalg.lstsq(np.c_[X[:count, :, 0], np.ones(count)], y[:count])[0]
    np.testing.assert_allclose(np.vstack(list(weights["dense3"].values())), expected, atol=1e-5)


def test_the_frozen_fit_stays_while_the_other_branch_learns_the_rest():
    trainer = finished(BENT)
    assert_fitted(trainer.weights(), BENT, 150)
    assert trainer.history[trainer.best_epoch].validation < trainer.history[0].validation / 3


def test_the_start_is_kept_when_nothing_beats_it():
    inputs = np.c_[X[:, :, 0], np.ones(200)]
    line = inputs @ np.linalg.lstsq(inputs[:150], BENT[:150])[0]
    y = np.where(ROWS[:, None] < 150, BENT, line).astype("f4")
    trainer = finished(y, relearn=True)
    assert trainer.best_epoch == 0 and not trainer.weights()["dense2"]["weights"].any()
    assert_fitted(trainer.weights_before_refit(), y, 150)
    assert_fitted(trainer.weights(), y, 200)


def test_learning_again_is_a_fresh_run_on_more_rows_and_leaves_the_record_fair(same_weights):
    plain, again = finished(BENT), trainer_for(BENT, relearn=True)
    fractions = [p.refitting for p in again if p.refitting is not None]
    assert fractions == sorted(fractions) and (fractions[0], fractions[-1]) == (0, 1)
    assert (again.history, again.stop, again.refitted) == (plain.history, plain.stop, True)
    np.testing.assert_array_equal(again.latest_outputs()[1], plain.latest_outputs()[1])
    assert same_weights(again.weights_before_refit(), plain.weights())
    whole = finished(BENT, ROWS, ROWS[:0], epochs=plain.best_epoch)
    assert same_weights(again.weights(), whole.weights())


def test_stopping_while_learning_again_keeps_the_first_best(same_weights):
    trainer = trainer_for(BENT, relearn=True)
    next(progress for progress in trainer if (progress.refitting or 0) > 0.5)
    trainer.end()
    assert not trainer.refitted and same_weights(trainer.weights(), finished(BENT).weights())


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (Graph.chain([Dense(first_weights="least-squares")]), "linear layer of the target's size"),
        (Graph.chain([Dense()], Output(weighs=False)), "size, 1, but gets 16"),
    ],
)
def test_a_branch_that_does_not_fit_says_why(graph, words):
    assert words in resolve(graph, ArrayExamples(X, BENT).specs).fault
