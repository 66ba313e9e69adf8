"""The training dock, on the real worker thread."""

from itertools import count
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import Qt

import nnsim
from nnsim.engine.training_settings import EpochLoss
from nnsim.gui.shell.qt_check import advice
from nnsim.gui.training import worker
from nnsim.gui.training.loss_plot import LossPlot, thinned
from nnsim.project.create import Options, start
from nnsim.project.ensemble import ensemble_of


@pytest.fixture
def wave(app, tmp_path):
    path = tmp_path / "wave.csv"
    xs = np.random.default_rng(0).uniform(-3, 3, (300, 2))
    path.write_text("a,b,y\n" + "".join(f"{a:.3f},{b:.3f},{np.sin(a) + b:.3f}\n" for a, b in xs))
    app.drop_file(path)
    return path


def set_epochs(app, epochs):
    app.enter(app.space.dock.settings.training_form.fields["epochs"], str(epochs))


def set_rate(app, rate):
    app.enter(app.space.dock.settings.rule_form.fields["rate"], str(rate))


def flat(weights):
    return np.concatenate(
        [array.ravel() for arrays in weights.values() for array in arrays.values()]
    )


def start_long_run(app):
    set_epochs(app, 1_000_000)
    app.press(app.control.train)
    app.wait(lambda: app.control.snapshot and app.control.snapshot.progress.epochs > 3)


def step(app):
    before = app.project
    app.press(app.control.step)
    app.wait(lambda: app.project is not before)


def test_the_window_gives_the_weights_of_the_api(app, wave):
    app.train()
    assert np.array_equal(flat(app.project.weights), flat(nnsim.train(wave).weights))


def test_steps_and_a_slow_pace_change_nothing(app, wave):
    set_epochs(app, 3)
    app.qtbot.keyClick(app.space.dock.settings.pace, Qt.Key.Key_Down)
    assert app.project.pace == "fast"
    for steps in (1, 2, 3):
        step(app)
        assert app.control.snapshot.progress.epochs == steps / 7
    app.press(app.control.go_on)
    app.settle()
    assert np.array_equal(flat(app.project.weights), flat(nnsim.train(wave, epochs=3).weights))
    assert len(app.project.runs) == 1 and app.document.undo_stack.undoText() == "Run 1"


def test_a_pause_holds_the_weights_and_lets_them_be_tried(app, wave):
    start_long_run(app)
    app.press(app.control.pause)
    app.wait(lambda: app.project.model)
    held = app.control.snapshot.progress
    app.qtbot.wait(100)
    assert app.control.snapshot.progress == held and "Paused" in app.space.dock.verdict.text()
    assert np.array_equal(flat(app.project.weights), flat(app.document.weights))
    app.press(app.control.go_on)
    app.wait(lambda: app.control.snapshot.progress.epochs > held.epochs + 1)
    app.press(app.control.stop)
    app.settle()
    assert [run.stop for run in app.project.runs] == ["asked"]


def test_a_new_rate_reaches_the_run_and_divergence_keeps_good_weights(app, wave):
    start_long_run(app)
    set_rate(app, 1000)
    app.settle()
    run = app.project.current_run
    assert run.stop == "diverged" and run.training.rule.rate == 1000
    assert "rate is too high" in app.space.dock.verdict.text()
    assert run.figures["test"]["r2"] > 0.5


def test_changing_the_network_ends_the_run_but_moving_a_node_does_not(app, wave):
    start_long_run(app)
    app.document.edit_graph("", app.project.graph.moved({"dense1": (5, 90)}))
    reached = app.control.snapshot.progress.epochs
    app.wait(lambda: app.control.snapshot.progress.epochs > reached + 50)
    app.document.edit_graph("", app.project.graph.removed(["dense2"]))
    app.settle()
    assert len(app.project.runs) == 1 and len(app.project.graph.nodes) == 3
    assert "changed since run 1" in app.space.dock.verdict.text()


def test_continue_extends_the_run_and_reset_forgets_the_weights(app, wave):
    set_epochs(app, 4)
    app.train()
    app.press(app.control.go_on)
    app.settle()
    assert list(app.space.dock.plot.training.xData) == list(range(9))
    app.press(app.control.reset)
    assert app.project.model is None and len(app.project.runs) == 1
    app.window.undo.trigger()
    assert app.project.current_run.epochs == 8


def test_runs_are_overlaid_and_brought_back(app, wave):
    set_epochs(app, 20)
    first = app.train()
    set_rate(app, 0.00001)
    app.train()
    dock, runs = app.space.dock, app.space.dock.runs
    assert [runs.list.item(row).text().split("\n")[0] for row in (0, 1)] == [
        "Run 2 · current",
        "Run 1 · best",
    ]
    assert np.allclose(dock.plot.listDataItems()[-1].yData, first.history[:, 2])
    runs.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert len(dock.plot.listDataItems()) == 2

    runs.list.setCurrentRow(1)
    runs.bring_back.trigger()
    assert (
        app.project.training == first.training
        and app.project.weights is first.checkpoint.model.weights
    )
    app.click(dock.log)
    assert np.allclose(dock.plot.training.getData()[1], np.log10(first.history[:, 1]))


def test_thinning_keeps_the_ends_and_the_spikes():
    errors = np.ones(100_001)
    errors[[777, 50_000]] = 9, 0.1
    epochs, kept = thinned(np.arange(len(errors)), errors)
    assert len(epochs) <= 410 and {0, 777, 50_000, 100_000} <= set(epochs)
    assert np.array_equal(kept, errors[epochs])


def test_missing_system_libraries_are_named_as_packages():
    names = ["libxcb-cursor.so.0", "libEGL.so.1", "libxkbcommon-x11.so.0", "libglib-2.0.so.0"]
    listing = "".join(f"\t{name} => not found\n" for name in names) + "\tlibc.so.6 => /lib/c\n"
    assert advice(listing).endswith(
        "install libegl1 libglib2.0-0 libxcb-cursor0 libxkbcommon-x11-0"
    )


@pytest.mark.parametrize("log", [False, True])
def test_a_growing_curve_stays_in_view_on_axes_that_seldom_move(qtbot, log):
    qtbot.addWidget(plot := LossPlot())
    plot.show()
    plot.set_log(log)
    plot.extend([EpochLoss(0, 3.0, 4.0)])
    views = set()
    for epoch in range(1, 200):
        plot.extend([EpochLoss(epoch, 3 / epoch**0.3, 9.0 if epoch == 150 else 4 / epoch**0.2)])
        (left, right), (low, high) = plot.viewRange()
        views.add((left, right, low, high))
        for x, y in (plot.training.getData(), plot.validation.getData()):
            assert left <= x.min() and x.max() <= right and low <= y.min() and y.max() <= high
    assert len(views) < 40


def test_an_epoch_s_verdict_is_given_however_recently_the_weights_were_shown(shop_csv, monkeypatch):
    (ready := Event()).set()
    own = worker.Worker(*start(shop_csv, Options(epochs=3)), False, ready)
    own.pace, said, clock = "full", [], count()
    monkeypatch.setattr(worker, "perf_counter", lambda: next(clock) * 1e-9)

    def listen(running):
        own._words_due = 0  # as after a long epoch
        if running.progress.point:
            said.append(own.latest.headline)

    monkeypatch.setattr(own, "_note_best", listen)
    own.work(lambda *_: None)
    assert len(said) == len(set(said)) == 3


def test_the_status_line_waits_at_full_pace_but_not_for_a_pause(app, wave, monkeypatch):
    monkeypatch.setattr("nnsim.gui.training.dock.monotonic", lambda: 0.0)
    start_long_run(app)
    lines = []
    app.space.dock.status_changed.connect(lines.append)
    epochs = app.control.snapshot.progress.epochs
    app.wait(lambda: app.control.snapshot.progress.epochs > epochs)
    assert lines == []
    app.press(app.control.pause)
    app.wait(lambda: app.control.snapshot.paused)
    assert lines[-1].startswith(f"Epoch {int(app.control.snapshot.progress.epochs):,}")


def test_an_edit_leaves_each_branch_of_an_ensemble_its_own_rate(app, wave):
    project = app.project
    rules = [project.training.rule.changed(rate=rate) for rate in (0.01, 0.0001)]
    members = [(project.graph, project.training.changed(rule=rule, epochs=3)) for rule in rules]
    graph, training = ensemble_of(members, seed=0, relearn=False)
    app.document.edit("Average", project.with_graph(graph).with_training(training))
    straight = app.train()
    app.press(app.control.reset)
    app.press(app.control.step)
    while app.control.worker:  # each step ends in a pause, which is an edit
        app.wait(lambda: not app.control.worker or app.control.worker.resting)
        app.document.edit("Edit the notes", app.project.with_notes(app.project.notes + "."))
        app.qtbot.wait(1)
        if app.control.worker:
            app.press(app.control.step)
    stepped = app.project.current_run
    assert stepped.number == 2 and np.allclose(stepped.history, straight.history)
