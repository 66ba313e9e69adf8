import pytest
from PySide6.QtGui import QGuiApplication

from nnsim.engine.graph import Link


def add(user, search, key="Return"):
    user.press("Ctrl+F")
    user.type(search)
    user.press(key)


def test_the_palette_inserts_before_the_output_or_after_the_selection(user):
    add(user, "drop")
    assert user.graph.sources("output") == ["dropout1"]
    user.press("Esc", "Down")
    add(user, "batch")
    assert user.graph.targets("input") == ["batchnorm1"]


def test_search_falls_back_on_descriptions(user):
    add(user, "residual connection")
    assert "add1" in user.scene.nodes
    add(user, "no such layer")
    assert user.steps == 1


def test_arrows_walk_along_nodes_and_links(user):
    user.press("Right", "Right")
    assert user.scene.selection == {Link(source="input", target="dense1")}
    user.press("Right", "Shift+Down")
    assert user.scene.selection == {"dense1", "dense2"}
    user.press("Ctrl+Down")
    assert [node.position[1] for node in user.graph.nodes] == [0, 20, 20, 0]
    user.press("T")
    assert [node.position[1] for node in user.graph.nodes] == [0, 0, 0, 0]


def test_a_branch_can_be_built_without_the_pointer(user):
    add(user, "concat")
    user.press("Esc", "Down")
    add(user, "dense", "Shift+Return")
    user.press("L", "Right", "Right", "Return")
    user.press("Esc", "Down", "L", "Return")
    assert user.graph.sources("concatenate1") == ["dense2", "dense3"]
    assert user.graph.sources("dense3") == ["input"]
    assert user.item("concatenate1", "output").text == "20"


def test_deleting_a_layer_joins_its_neighbours(user):
    user.press("Down", "Down", "Del")
    assert user.links == {("input", "dense2"), ("dense2", "output")}


def test_the_input_and_output_stay(user):
    user.press("Down", "Del")
    assert "needs its input" in user.canvas.message.text()
    assert not user.editor.commands.copy.isEnabled()
    user.press("Ctrl+A", "Del")
    assert (user.links, user.steps) == ({("input", "output")}, 1)


def test_copies_keep_their_settings_and_the_links_among_them(user):
    user.press("Ctrl+A", "Ctrl+C", "Ctrl+V")
    assert user.scene.selection == {"dense3", "dense4"}
    assert user.graph.node("dense3").layer.units == 8
    assert (user.graph.sources("dense3"), user.graph.sources("dense4")) == ([], ["dense3"])
    user.press("Ctrl+X", "Ctrl+V", "Ctrl+D")
    assert (len(user.graph.nodes), user.steps) == (8, 4)


@pytest.mark.parametrize("text", ["", "a,b\n1,2", '{"nodes": [{"id": "x"}], "links": []}'])
def test_other_text_is_not_pasted(user, text):
    QGuiApplication.clipboard().setText(text)
    user.press("Ctrl+V")
    assert (user.canvas.message.text(), user.steps) == ("There are no layers on the clipboard.", 0)


def test_settings_are_edited_in_the_inspector(user):
    user.press("Down", "Down", "Return")
    user.type("32")
    user.press("Return")
    assert user.item("dense1").text.subtitle == "32 × ReLU"
    assert user.item("dense1", "dense2").text == "32"
    assert user.editor.inspector.count.text() == "96 parameters"
    user.document.undo_stack.undo()
    assert user.editor.inspector.form.fields["units"].text() == "8"


def test_typing_in_a_setting_does_not_reach_the_canvas(user):
    user.press("Down", "Down", "Return", "Tab", "Del", "T")
    assert user.graph.node("dense1").layer.activation == "tanh"


def test_a_half_typed_setting_goes_to_its_own_layer(user):
    user.press("Down", "Down", "Return")
    user.type("5")
    user.click(user.at("dense2"))
    assert [user.graph.node(id).layer.units for id in ("dense1", "dense2")] == [5, 4]
