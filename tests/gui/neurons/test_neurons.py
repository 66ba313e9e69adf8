import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from nnsim.engine.graph import Graph
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.dense import Dense
from nnsim.project.storage.samples import samples
from nnsim.project.teaching.weight_editing import WeightIndex
from nnsim.project.teaching.wiring import Unit

Key = Qt.Key
WEIGHT = WeightIndex("dense1", "weights", (1, 2))


def opened(app, folder):
    app.window.file_controller.open_sample(
        next(each for each in samples() if each.folder.name == folder)
    )
    app.settle()
    app.tab("Neurons")
    return app.space.neurons


def click_at(app, point):
    app.qtbot.mouseClick(app.space.neurons.diagram, Qt.MouseButton.LeftButton, pos=point.toPoint())
    app.settle()


def click_wire(app, place):
    wire = next(w for w in app.space.neurons.diagram.placed.wires if w.place == place)
    click_at(app, wire.line.pointAt(0.93))


def press(app, *keys):
    for key in keys:
        send = app.qtbot.keyClicks if isinstance(key, str) else app.qtbot.keyClick
        send(QApplication.focusWidget(), key)
        app.settle()


def test_the_festival_neuron_by_pointer_and_keyboard(app):
    view = opened(app, "festival")
    click_at(app, view.diagram.placed.centre(Unit("output", 0)))
    assert view.inspector.sum.text() == "Sum 9 − threshold 3 = 6"
    assert view.inspector.output.text() == "Output 1"
    click_wire(app, WeightIndex("output", "bias", (0,)))
    press(app, "1", "0", Key.Key_Return)
    assert view.inspector.sum.text() == "Sum 9 − threshold 10 = −1"
    assert view.inspector.output.text() == "Output 0"
    view.diagram.setFocus()
    press(app, Key.Key_Left, "1", Key.Key_Return)
    assert view.sight.seen.values["input"].tolist() == [1, 1, 1]
    assert view.sight.seen.values["output"].tolist() == [1]
    app.window.undo.trigger()
    app.settle()
    assert view.sight.seen.sums["output"].tolist() == [8]


@pytest.mark.parametrize("text", ["many", "nan", "1e99"])
def test_what_is_no_weight_is_refused_in_place(app, text):
    view = opened(app, "festival")
    before = app.project
    click_wire(app, WeightIndex("output", "bias", (0,)))
    press(app, Key.Key_Return, text, Key.Key_Return)
    assert app.project is before and view.inspector.problem.isVisible()


def test_a_network_is_built_by_hand_and_tried(app):
    def fill():
        dialog = QApplication.activeModalWidget()
        dialog.inputs.setText("a, a")
        app.click(dialog.build)
        said.append(dialog.problem.text())
        dialog.inputs.setText("left, right")
        app.click(dialog.build)

    said = []
    QTimer.singleShot(0, fill)
    app.window.build.trigger()
    app.settle()
    assert "name of its own" in said[0] and app.space.neurons.isVisible()
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    click_wire(app, WeightIndex("output", "weights", (0, 0)))
    press(app, "2", Key.Key_Return)
    model = app.project.model
    answers = model.answer(model.encoding.read({"left": [0, 1], "right": [1, 0]}))
    assert answers.each[0].texts() == ["0", "1"]
    app.tab("Try it")
    assert app.space.try_it.contents.isVisible()


def test_cutting_during_training_goes_on_without_the_connection(app):
    view = opened(app, "xor")
    app.document.edit("", app.project.with_training(app.project.training.changed(epochs=10**6)))
    app.settle()
    click_wire(app, WEIGHT)
    first = WEIGHT.of(view.sight.seen.weights)
    app.press(app.control.train)
    app.wait(lambda: WEIGHT.of(view.sight.seen.weights) != first)
    view.inspector.cut.trigger()
    app.wait(lambda: app.control.snapshot and app.control.snapshot.progress.epochs > 3)
    app.press(app.control.stop)
    app.settle()
    assert [run.number for run in app.project.runs] == [1, 2]
    assert (
        WEIGHT.of(app.project.weights)
        == 0
        != WEIGHT.of(app.project.runs[0].checkpoint.model.weights)
    )


def test_neurons_are_added_and_removed_and_results_names_no_run(app):
    view = opened(app, "xor")
    app.document.edit("", app.project.with_pace("full"))
    app.train()
    before = app.project.weights["dense1"]["weights"]
    app.click(view.buttons[view.add])
    app.settle()
    click_at(app, view.diagram.placed.centre(Unit("dense1", 0)))
    press(app, Key.Key_Delete)
    assert np.array_equal(app.project.weights["dense1"]["weights"][:, :-1], before[:, 1:])
    app.tab("Results")
    words = [each.text() for each in app.space.results.findChildren(type(view.about).__base__)]
    assert any("changed by hand" in text for text in words)


def test_the_walk_lights_each_part_and_applies_its_step(app):
    view = opened(app, "xor")
    app.enter(view.example, "2")
    app.click(view.buttons[view.walking])
    app.settle()
    bar = view.walk_bar
    assert bar.title.text() == "Sum of h1" and view.diagram.emphasis.unit == Unit("dense1", 0)
    bar.next.trigger()
    assert bar.title.text() == "Output of h1"
    app.click(bar.phases.buttons[3])
    line, before = bar.line, view.sight.seen.weights
    assert view.diagram.emphasis.places == set(line.places) and line.value
    app.click(bar.apply)
    app.settle()
    assert line.places[0].of(app.project.weights) - line.places[0].of(before) == line.value
    app.window.undo.trigger()
    assert app.project.checkpoint is None


def test_it_does_nothing_while_hidden(app):
    view = opened(app, "xor")
    app.tab("Network")
    sight = view.sight
    app.document.edit("", app.project.with_pace("full"))
    app.train()
    assert view.sight is sight


def test_every_layer_that_fits_a_table_is_drawn_and_can_be_chosen(app):
    view, drawn = opened(app, "xor"), []
    for layer in LAYERS.values():
        if layer.place != "hidden" or layer.precomputed:
            continue
        app.document.edit_graph("", Graph.chain([layer(), Dense(units=40)]))
        app.settle()
        if not app.document.resolved.fault:
            for key, column in view.sight.seen.wiring.columns.items():
                click_at(app, view.diagram.placed.centre(Unit(key, column.size - 1)))
                assert view.unit.column == key
                view.grab()
            drawn.append(layer)
    assert len(drawn) > 8


def test_a_connections_keys_do_nothing_unless_it_is_in_sight(app):
    view = opened(app, "xor")
    first = app.project
    view.diagram.setFocus()
    press(app, "f", "x", "+", "-")
    click_wire(app, WeightIndex("output", "bias", (0,)))
    assert view.inspector.freeze.isEnabled()
    press(app, Key.Key_Escape, "f", "x", "+", "-")
    assert app.project is first


def test_a_neuron_that_an_edit_has_just_taken_away_cannot_be_changed(app):
    view = opened(app, "xor")
    click_wire(app, WeightIndex("dense1", "weights", (0, 1)))
    app.document.edit_graph("Delete", app.project.graph.removed(["dense1"]))
    emptied = app.project
    for each in (*view.inspector.actions_on_connection, view.remove, view.add):
        each.trigger()  # before the diagram has caught up
    assert app.project is emptied
