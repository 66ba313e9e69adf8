from itertools import product

import numpy as np
import pytest

import nnsim
from nnsim.engine.layers.dense import Dense
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.project.training_session import TrainingSession


def after_run(project, prepared, resume=False):
    list(running := TrainingSession(project, prepared, resume))
    return project.with_run(running.finish())


@pytest.fixture
def trained(shop_csv):
    project, prepared = start(shop_csv, Options(epochs=5))
    return after_run(project, prepared), prepared


def test_continuing_extends_the_run_from_its_weights(trained):
    (before,), (after,) = trained[0].runs, after_run(*trained, resume=True).runs
    np.testing.assert_array_equal(after.history[:6], before.history)
    assert after.history[:, 0].tolist() == list(range(11))
    assert after.history[6, 1] < before.history[2, 1] and after.seconds > before.seconds


def test_training_again_is_a_new_run_from_fresh_weights(trained, same_weights):
    first, second = after_run(*trained).runs
    assert (first.number, second.number) == (1, 2)
    assert same_weights(first.checkpoint.model.weights, second.checkpoint.model.weights)


def test_a_changed_network_needs_training_and_the_old_run_can_be_brought_back(trained):
    project, prepared = trained
    assert project.with_graph(project.graph.moved({"dense1": (1, 2)})).model is not None
    changed = project.with_graph(project.graph.with_layer("dense2", Dense(units=3)))
    with pytest.raises(NnsimError, match="changed after it was trained"):
        changed.required_model()
    changed = after_run(changed, prepared, resume=True)
    assert [run.epochs for run in changed.runs] == [5, 5]
    assert changed.brought_back(changed.runs[0]).model is project.model


def test_another_split_resets_the_weights(trained):
    dataset = trained[0].dataset
    assert not trained[0].with_dataset(dataset.changed(split=dataset.split.changed(seed=1))).weights


def test_a_run_records_its_changed_rate_and_ignores_an_impossible_one(trained):
    running = TrainingSession(*trained)
    running.set_rate(0.001)
    with pytest.raises(NnsimError, match="Learning rate cannot be"):
        running.set_rate(-5.0)
    list(running)
    run = running.finish()
    assert run.training.rule.rate == 0.001 and run.history[-1, 1] < run.history[0, 1]


def test_xor_comes_out_right_for_19_seeds_of_20(tmp_path):
    path = tmp_path / "xor.csv"
    path.write_text("a,b,xor\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    answers = [nnsim.train(path, seed=seed).predict(path).tolist() for seed in range(20)]
    assert answers.count([0, 1, 1, 0]) >= 19


@pytest.mark.parametrize("steps", [5, 11], ids=["tiny", "split"])
def test_the_average_comes_out_right_for_19_seeds_of_20(tmp_path, steps):
    path, pairs = tmp_path / "pairs.csv", product(np.linspace(0, 10, steps), repeat=2)
    path.write_text("a,b,average\n" + "".join(f"{a},{b},{(a + b) / 2}\n" for a, b in pairs))
    new = {"a": [1.5, 3.3, 8.2, 6.0], "b": [4.5, 9.1, 7.0, 0.8]}
    right = np.add(new["a"], new["b"]) / 2
    models = [nnsim.train(path, target="average", seed=seed) for seed in range(20)]
    example_errors = [abs(model.predict(new) - right).max() for model in models]
    assert sorted(example_errors)[18] < 0.25
