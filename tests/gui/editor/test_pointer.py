from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from nnsim.engine.graph import Link
from nnsim.gui.editor.palette import layer_mime

BELOW = QPoint(0, 150)
CHAIN = {("input", "dense1"), ("dense1", "dense2"), ("dense2", "output")}


def test_a_layer_dropped_on_a_link_is_inserted(user):
    before, point = user.graph, user.at("dense1", "dense2")
    assert user.carry(layer_mime("dropout"), point)
    assert user.item("dense1", "dense2").lit
    user.drop(layer_mime("dropout"), point)
    assert {("dense1", "dropout1"), ("dropout1", "dense2")} <= user.links
    assert user.scene.selection == {"dropout1"}
    assert user.canvas.visible_area().contains(user.item("output").box())
    user.document.undo_stack.undo()
    assert user.graph == before
    assert "dropout1" not in user.scene.nodes
    assert not user.scene.selection


def test_a_loose_layer_says_so_and_can_be_dragged_onto_a_link(user):
    user.drop(layer_mime("dense"), user.at("dense1") + BELOW)
    assert user.links == CHAIN
    assert user.item("dense3").text.note.startswith("Not used yet")
    assert not user.item("dense3").text.fault
    user.hold(user.at("dense3"), user.at("dense2", "output"))
    assert user.item("dense2", "output").zValue() > user.item("dense3").zValue()
    user.release(user.at("dense2", "output"))
    assert {("dense2", "dense3"), ("dense3", "output")} <= user.links
    assert (user.item("dense3").text.note, user.steps) == ("", 2)


def test_a_dropped_file_is_left_for_the_window(user):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile("cars.csv")])
    assert not user.carry(mime, user.at("input"))


def test_a_drag_is_one_undo_step_and_a_click_is_none(user):
    user.click(user.at("dense1"))
    assert user.steps == 0
    user.click(user.at("dense2"), Qt.KeyboardModifier.ShiftModifier)
    user.drag(user.at("dense1"), user.at("dense1") + QPoint(0, 61))
    assert [node.position[1] for node in user.graph.nodes] == [0, 60, 60, 0]
    assert user.steps == 1
    user.document.undo_stack.undo()
    assert user.item("dense1").y() == 0


def test_escape_puts_a_dragged_node_back(user):
    end = user.at("dense1") + BELOW
    user.hold(user.at("dense1"), end)
    assert user.item("dense1").y() == 150
    user.press("Esc")
    user.release(end)
    assert (user.item("dense1").y(), user.steps) == (0, 0)


def test_only_a_change_to_the_graph_ends_a_drag(user):
    end = user.at("dense1") + BELOW
    user.hold(user.at("dense1"), end)
    user.document.edit("Write notes", user.document.project.with_notes("Try this."))
    assert user.item("dense1").y() == 150
    user.document.edit_graph("Delete", user.graph.removed(["dense1"]))
    user.release(end)
    assert user.steps == 2


def test_links_are_drawn_from_either_end(user):
    user.drag(user.port("input"), user.at("dense2"))
    assert user.graph.sources("dense2") == ["input"]
    assert "does not lead to the output" in user.item("dense1").text.note
    user.drag(user.port("dense2", output=False), user.at("dense1"))
    assert user.links == CHAIN


def test_a_cycle_is_refused_with_the_reason(user):
    user.hold(user.port("dense2"), user.at("dense1"))
    assert user.item("dense1").lit == "danger"
    user.release(user.at("dense1"))
    assert user.canvas.message.isVisible()
    assert "cycle" in user.canvas.message.text()
    assert (user.links, user.item("dense1").lit) == (CHAIN, None)
    user.click(QPoint(5, 5))
    assert user.canvas.message.isHidden()


def test_a_refusal_goes_when_the_user_turns_to_something_else(user):
    user.drag(user.port("dense2"), user.at("dense1"))
    assert user.canvas.message.isVisible()
    user.editor.layers.search.setFocus()
    assert user.canvas.message.isHidden()


def test_sizes_that_do_not_fit_are_refused(user):
    user.drop(layer_mime("add"), user.at("dense2", "output"))
    user.drag(user.port("dense1"), user.at("add1"))
    assert "4 and 8" in user.canvas.message.text()
    assert user.graph.sources("add1") == ["dense2"]


def test_a_link_let_go_over_nothing_leaves_no_trace(user):
    items = len(user.scene.items())
    user.drag(user.port("input"), user.at("dense1") + BELOW)
    assert (user.steps, len(user.scene.items())) == (0, items)


def test_the_rubber_band_selects_layers_or_else_links(user):
    user.drag(user.at("dense1") - BELOW, user.at("dense2") + BELOW)
    assert user.scene.selection == {"dense1", "dense2"}
    middle = user.at("input", "dense1")
    user.drag(middle - QPoint(4, 50), middle + QPoint(4, 50))
    assert user.scene.selection == {Link(source="input", target="dense1")}


def test_cutting_a_link_shows_the_fault_on_its_node(user):
    user.click(user.at("dense2", "output"))
    user.press("Del")
    assert user.item("output").text.fault == "Nothing is linked into Output."
    assert user.editor.inspector.note.text() == "Nothing is linked into Output."


def test_zoom_holds_the_point_under_the_pointer_and_fit_comes_back(user):
    home = user.at("dense2")
    held = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.ControlModifier)
    turn = (QPointF(home), QPointF(home), QPoint(), QPoint(0, 240))
    wheel = QWheelEvent(*turn, *held, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(user.viewport, wheel)
    assert user.canvas.zoom > 1.5
    assert (user.at("dense2") - home).manhattanLength() <= 2
    user.drag(home, home + BELOW, Qt.MouseButton.MiddleButton)
    assert (user.at("dense2") - home - BELOW).manhattanLength() <= 4
    user.press("F")
    assert (user.at("dense2"), user.steps) == (home, 0)


def test_a_double_click_in_the_palette_inserts_in_the_selected_link(user, qtbot):
    user.click(user.at("input", "dense1"))
    layers = user.editor.layers.list
    (row,) = layers.findItems("BatchNorm", Qt.MatchFlag.MatchExactly)
    for click in (qtbot.mouseClick, qtbot.mouseDClick):
        click(layers.viewport(), Qt.MouseButton.LeftButton, pos=layers.visualItemRect(row).center())
    assert user.graph.sources("dense1") == ["batchnorm1"]
