"""Moving a link, drawing past the edge, starting afresh, and what the canvas says meanwhile."""

import pytest
from PySide6.QtCore import QPoint

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense

CHAIN = {("input", "dense1"), ("dense1", "dense2"), ("dense2", "output")}


def along(user, source, target, share):
    return user.canvas.mapFromScene(user.item(source, target).path.pointAtPercent(share))


@pytest.mark.parametrize(
    ("share", "onto", "links"),
    [
        (0.7, "output", {("input", "dense1"), ("dense1", "output")}),
        (0.3, "input", {("input", "dense1"), ("input", "dense2"), ("dense2", "output")}),
    ],
)
def test_the_nearer_end_of_a_link_is_picked_up(user, share, onto, links):
    user.drag(along(user, "dense1", "dense2", share), user.at(onto))
    assert user.links == links and user.steps == 1
    user.document.undo_stack.undo()
    assert user.links == CHAIN


def test_a_selected_link_is_picked_up_at_its_port(user):
    user.click(user.at("input", "dense1"))
    user.drag(user.port("dense1", output=False), user.at("dense2"))
    assert user.links == {("input", "dense2"), ("dense2", "output")}


@pytest.mark.parametrize("onto", ["floor", "dense2", "dense1", "input"])
def test_a_link_goes_back_unless_it_can_go_where_it_is_let_go(user, onto):
    end = QPoint(60, 60) if onto == "floor" else user.at(onto)
    user.hold(along(user, "dense1", "dense2", 0.7), end)
    assert not user.item("dense1", "dense2").isVisible()
    user.release(end)
    assert user.steps == 0 and user.item("dense1", "dense2").isVisible()
    assert ("first layer" in user.canvas.message.text()) == (onto == "input")


def test_a_link_that_replaces_another_says_how_to_keep_both(user):
    user.drag(user.port("dense1"), user.at("output"))
    assert ("dense2", "output") not in user.links
    assert user.canvas.message.isVisible() and "Concatenate" in user.canvas.message.text()


def test_a_drag_held_at_the_edge_pans_and_takes_the_layer_along(user):
    area, edge = user.canvas.visible_area(), QPoint(user.canvas.width() + 30, 100)
    user.hold(user.at("dense2"), edge)
    user.qtbot.waitUntil(lambda: user.canvas.visible_area().left() > area.left() + 100)
    user.release(edge)
    assert user.graph.node("dense2").position[0] > area.right() and user.steps == 1
    area = user.canvas.visible_area()
    user.qtbot.wait(60)
    assert user.canvas.visible_area() == area


def test_clearing_leaves_the_two_ends_and_can_be_undone(user):
    before = user.graph
    user.press("Ctrl+Shift+Del")
    assert user.links == {("input", "output")} and len(user.graph.nodes) == 2
    user.document.undo_stack.undo()
    assert user.graph == before


def test_a_new_search_replaces_the_last(user):
    user.press("Ctrl+F")
    user.type("conc")
    user.canvas.setFocus()
    user.press("Ctrl+F")
    user.type("dropout")
    user.press("Return")
    assert ("dropout1", "output") in user.links


def test_a_screen_reader_hears_what_the_arrow_keys_reach(user):
    assert "Arrow keys" in user.canvas.accessibleDescription()
    user.press("Right", "Right")
    assert user.canvas.accessibleDescription() == "Link from Input to Dense."
    user.press("Right")
    assert user.canvas.accessibleDescription() == "Dense. 8 × ReLU. From Input. To Dense."
    user.press("L")
    assert "Enter links" in user.canvas.accessibleDescription()


def test_a_tall_graph_is_fitted_to_the_whole_height(user):
    graph = Graph.chain([Dense()] * 8)
    user.document.edit_graph(
        "Tall",
        graph.moved(
            {f"dense{n}": (210, 140 * n) for n in range(1, 9)}
            | {"input": (0, 600), "output": (420, 600)}
        ),
    )
    user.press("F")
    drawn = user.canvas.mapFromScene(user.scene.bounds(user.scene.nodes)).boundingRect()
    assert user.canvas.rect().contains(drawn) and drawn.height() > 0.85 * user.canvas.height()
