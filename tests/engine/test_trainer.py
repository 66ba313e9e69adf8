import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.inference import Inference
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.dense import Dense
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.trainer import Trainer, why_not
from nnsim.engine.training_settings import EpochLoss, Training
from nnsim.errors import NnsimError
from nnsim.tensors import ArrayExamples

rng = np.random.default_rng(0)
X = rng.normal(size=(1200, 3)).astype(np.float32)
Y = (X[:, :1] - X[:, 1:2] + rng.normal(0, 0.5, (1200, 1))).astype(np.float32)
EXAMPLES = ArrayExamples(X, Y)
FEW, HELD_OUT, NONE = np.arange(40), np.arange(1100, 1200), np.arange(0)
WIDE = Dense(units=64)


def trainer_of(layer=WIDE, rows=FEW, validation=HELD_OUT, **training):
    network = Network(resolve(Graph.chain([layer]), EXAMPLES.specs))
    return Trainer(network, Training(**training), EXAMPLES, rows, validation)


def trained(**settings):
    list(trainer := trainer_of(**settings))
    return trainer


def kept_error(trainer, rows):
    network = Network(trainer.network.resolved, trainer.weights())
    return np.mean((Inference(network, EXAMPLES, rows, False).run() - Y[rows]) ** 2) / 2


@pytest.mark.parametrize("averaging", [False, True])
def test_it_stops_by_itself_and_keeps_the_best_weights(averaging):
    trainer = trained(rule=Adam(rate=0.01, averaging=averaging))
    best = min(trainer.history, key=lambda point: point.validation)
    assert trainer.stop == "settled"
    assert trainer.best_epoch == best.epoch < trainer.history[-1].epoch
    assert kept_error(trainer, HELD_OUT) == pytest.approx(best.validation, rel=1e-5)


def test_a_number_of_epochs_is_exact_and_keeps_the_last_weights():
    trainer = trainer_of(rule=Adam(rate=0.01), epochs=400)
    *_, last = trainer
    assert [point.epoch for point in trainer.history] == list(range(401))
    assert (trainer.stop, last.epochs, last.examples) == ("epochs", 400, 400 * len(FEW))
    assert kept_error(trainer, HELD_OUT) == pytest.approx(last.point.validation, rel=1e-5)


def test_it_stops_at_the_first_epoch_that_reaches_the_target_loss():
    trainer = trained(target_error=0.05, validation=NONE)
    assert trainer.stop == "target"
    assert trainer.history[-1].training <= 0.05 < trainer.history[-2].training


@pytest.mark.parametrize("validation", [HELD_OUT, NONE], ids=["validated", "alone"])
@pytest.mark.parametrize("batch_size", [1, 16, None])
@pytest.mark.parametrize("calm_epochs", [0, 5])
def test_divergence_stops_the_run_and_keeps_good_weights(validation, batch_size, calm_epochs):
    rule = Sgd(rate=0.001, batch_size=batch_size)
    trainer = trainer_of(rule=rule, validation=validation, epochs=50)
    for progress in trainer:
        if progress.point and progress.point.epoch == calm_epochs:
            trainer.set_rate(1000)
    assert trainer.stop == "diverged"
    assert kept_error(trainer, FEW) <= trainer.history[0].training * 1.0001


def test_a_changed_rate_holds_from_the_next_step(same_weights):
    trainer = trainer_of(rule=Adam(rate=0.5), epochs=3)
    for _ in trainer:
        trainer.set_rate(0.002)
    assert same_weights(trainer.weights(), trained(rule=Adam(rate=0.002), epochs=3).weights())


def test_stepping_yields_after_every_update():
    trainer = trainer_of(rule=Adam(batch_size=16), epochs=2)
    trainer.stepping = True
    assert [progress.epochs for progress in trainer] == pytest.approx(np.arange(7) / 3)


def test_looking_at_the_network_in_the_middle_of_a_measurement_changes_nothing():
    settings = {"rows": np.arange(1024), "validation": NONE, "epochs": 2}
    watched = trainer_of(**settings)
    for _ in watched:
        watched.dead_share(), watched.latest_outputs()
    np.testing.assert_array_equal(watched.history, trained(**settings).history)


@pytest.mark.parametrize(
    ("layer", "cause"), [(Dense(activation="step"), "is flat"), (BatchNorm(), "at least 2")]
)
def test_what_cannot_be_trained_is_refused_with_the_reason(layer, cause):
    with pytest.raises(NnsimError, match=cause):
        trainer_of(layer, rule=Adam(batch_size=1))


def test_batchnorm_bears_a_last_batch_of_one():
    trainer = trained(layer=BatchNorm(), rule=Adam(rate=0.05, batch_size=13), epochs=50)
    assert kept_error(trainer, HELD_OUT) < 0.4 * trainer.baselines[1]


def test_most_epochs_is_a_limit_that_keeps_the_best():
    trainer = trained(rule=Adam(rate=0.03), most_epochs=200)
    best = min(trainer.history, key=lambda point: point.validation)
    assert best.epoch < trainer.history[-1].epoch == 200
    assert kept_error(trainer, HELD_OUT) == pytest.approx(best.validation, rel=1e-5)
    assert trained(rule=Adam(rate=0.03), most_epochs=100_000).stop == "settled"


@pytest.mark.parametrize("history", [[], [EpochLoss(30, 1, 1)]], ids=["fresh", "continued"])
def test_one_cycle_climbs_and_falls_and_follows_a_changed_rate(history):
    # Far below the target, absolute error has the gradient -1, so the bias moves by the rate.
    examples = ArrayExamples(np.zeros((4, 1), np.float32), np.full((4, 1), 1e3, np.float32))
    network = Network(resolve(Graph.chain(), examples.specs))
    rule = Sgd(rate=1, momentum=0, batch_size=2, schedule="one-cycle")
    training = Training(rule=rule, most_epochs=10, loss="absolute")
    trainer = Trainer(network, training, examples, np.arange(4), NONE, history)
    trainer.stepping, biases = True, {0: 0.0}
    for progress in trainer:
        biases[progress.examples] = float(network.weights["output"]["bias"][0])
        if progress.examples == 20:
            trainer.set_rate(2)
    cycle = np.interp(np.arange(20) + 0.5, [0, 3, 20], [0, 1, 0])
    np.testing.assert_allclose(
        np.diff([*biases.values()]), cycle * np.repeat([1, 2], 10), atol=1e-5
    )


def test_one_cycle_needs_a_length():
    with pytest.raises(NnsimError, match="Set Epochs or Max epochs"):
        trainer_of(rule=Adam(schedule="one-cycle"))


def test_batchnorm_has_the_statistics_of_the_averaged_weights():
    network = Network(resolve(Graph.chain([WIDE, BatchNorm()]), EXAMPLES.specs))
    training = Training(rule=Adam(rate=0.2, batch_size=20, averaging=True), epochs=10)
    list(trainer := Trainer(network, training, EXAMPLES, FEW, NONE))
    kept = trainer.weights()
    outputs = (X[FEW] @ kept["dense1"]["weights"] + kept["dense1"]["bias"]).clip(0)
    np.testing.assert_allclose(kept["batchnorm1"]["mean"], outputs.mean(axis=0), atol=1e-5)


def test_a_batch_that_would_not_fit_in_memory_is_refused():
    resolved = resolve(Graph.chain([Dense(units=9996)]), EXAMPLES.specs)
    reason = why_not(resolved, Training(rule=Adam(batch_size=None)), 60_000)
    assert reason.endswith("Use a batch size of 25,000 or less.")
    assert why_not(resolved, Training(rule=Adam(batch_size=25_000)), 60_000) is None
