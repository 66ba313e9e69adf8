"""Each verdict appears on a real training that deserves it, and no warning on a healthy one."""

import numpy as np
import pandas as pd
import pytest

from nnsim.data.readers import table_from_memory
from nnsim.engine.training_settings import EpochLoss
from nnsim.project.create import Options, start
from nnsim.project.evaluation.diagnosis import judge
from nnsim.project.training_session import TrainingSession


def table(rows=400, signal=1.0, noise=0.1, classes=False):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4))
    y = signal * (x[:, 0] + np.sin(2 * x[:, 1])) + rng.normal(0, noise, rows)
    frame = pd.DataFrame(x, columns=list("abcd")).assign(
        y=np.where(y > 0, "up", "down") if classes else y
    )
    return table_from_memory(frame)


def verdicts(data, **options):
    """One for each epoch, and the last word."""
    running = TrainingSession(*start(data, Options(**options)))
    live = [running.verdict() for progress in running if progress.point]
    assert running.finish().verdict == running.verdict()
    return live, running.verdict()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"net": "dense:16:relu", "rule": "backprop", "rate": 0.01}]
)
def test_a_healthy_run_improves_and_ends_well(seed, classes, options):
    live, last = verdicts(table(classes=classes), seed=seed, **options)
    assert "Still improving." in [verdict.text for verdict in live]
    # Going on past the best epoch is how training finds it, so overfitting may be true by then.
    warnings = {v.text for v in live if v.mood == "warning" and "Overfitting" not in v.text}
    assert not warnings
    assert last.mood == "good" and "no longer improving" in last.text


def test_a_short_run_was_still_improving():
    live, last = verdicts(table(), epochs=8)
    assert "still improving" in last.text
    assert {verdict.mood for verdict in live} <= {"good", "neutral"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("words", "data", "options"),
    [
        (
            "Overfitting",
            {"rows": 200, "noise": 0.7},
            {"epochs": 400, "rule": "adam", "net": "dense:128:relu dense:64:relu"},
        ),
        ("rate is too high", {}, {"rate": 1.0, "net": "dense:32:tanh", "epochs": 40}),
        (
            "rate is too high",
            {"classes": True},
            {"rate": 30, "rule": "backprop", "net": "dense:32:tanh"},
        ),
        ("blew up", {}, {"rate": 50, "rule": "backprop"}),
        ("units are dead", {}, {"net": "dense:32:relu dense:32:relu", "rate": 0.2, "epochs": 40}),
        ("No better than guessing", {"signal": 0, "rows": 1000}, {}),
        ("No better than guessing", {"signal": 0, "rows": 1000, "classes": True}, {}),
    ],
)
def test_a_troubled_run_is_told_its_trouble(words, data, options, seed):
    _, last = verdicts(table(**data), seed=seed, **options)
    assert words in last.text and last.mood in ("warning", "danger")


def test_a_run_stopped_before_it_began_claims_nothing():
    assert TrainingSession(*start(table(), Options())).finish().verdict.text == "Stopped."


def test_a_network_with_a_hidden_layer_is_not_told_to_get_one():
    noise = table(signal=0, rows=1000)
    assert "hidden layer" not in verdicts(noise)[1].text
    assert "hidden layer" in verdicts(noise, net="linear")[1].text


def test_a_random_walk_is_said_to_have_no_pattern():
    walk = pd.DataFrame({"price": 500 + np.random.default_rng(0).normal(size=3000).cumsum()})
    assert "no pattern" in verdicts(walk, kind="series")[1].text


def test_a_silent_branch_beside_a_working_one_is_no_trouble():
    wave = pd.DataFrame({"level": np.sin(np.arange(300) / 3)})
    running = TrainingSession(*start(wave, Options(kind="series", epochs=1)))
    list(running)
    for weights in running.trainer.network.weights["dense1"].values():
        weights.fill(0)
    assert running.trainer.dead_share() == 0


def test_a_map_is_not_said_to_overfit():
    for seed in range(3):
        live, _ = verdicts(table(rows=100), net="som", seed=seed)
        assert not [verdict for verdict in live if "Overfitting" in verdict.text]


def test_a_run_that_ends_after_its_best_epoch_says_which_weights_it_kept():
    project, prepared = start(table(rows=200, noise=0.7), Options(net="dense:128:relu", rate=0.02))
    project = project.with_training(project.training.changed(most_epochs=14))
    running = TrainingSession(project, prepared)
    list(running)
    text = running.finish().verdict.text
    assert text.startswith("Finished the epochs. Kept the best") and "improving" not in text


def test_a_network_that_does_well_may_have_idle_units():
    running = TrainingSession(*start(table(noise=0), Options()))
    list(running)
    assert judge(running.trainer, dead_share=0.6).mood == "good"


@pytest.mark.parametrize(("rows", "overfits"), [(80, False), (2000, True)])
def test_a_small_rise_is_overfitting_only_on_many_validation_examples(rows, overfits):
    running = TrainingSession(*start(table(rows), Options(epochs=1)))
    list(running)
    trainer = running.trainer
    curve = [(1, 1), (0.3, 0.3), (0.2, 0.25), (0.15, 0.29), (0.1, 0.3)]
    scales = trainer.baselines
    trainer.history = [EpochLoss(i, a * scales[0], b * scales[1]) for i, (a, b) in enumerate(curve)]
    trainer.stop = None
    assert ("Overfitting" in judge(trainer, 0).text) == overfits
