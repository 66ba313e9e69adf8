import numpy as np
import pytest

from nnsim.data.patterns.dataset import PatternDataset
from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.associative_memory import Memory
from nnsim.engine.training_settings import Training
from nnsim.gui.document import Loaded, load
from nnsim.gui.editor.node_text import weight_sample
from nnsim.gui.editor.palette import layer_mime, offered
from nnsim.gui.shell import style, theme
from nnsim.progress import silent
from nnsim.project.project import Project
from tests.gui.waiting import wait


def weights(value):
    return {"dense1": {"weights": np.full((2, 8), value, np.float32), "bias": np.zeros(8)}}


def test_nodes_and_links_follow_the_data(user):
    assert [user.item(id).text.subtitle for id in ("input", "output")] == ["cars", "<b>price"]
    assert "&lt;b&gt;price" in user.item("output").toolTip()
    assert [item.text for item in user.scene.links.values()] == ["2", "8", "4"]
    assert [item.text.weights for item in user.scene.nodes.values()] == [0, 24, 36, 5]


def test_another_project_starts_afresh(user):
    user.press("Down", "+", "+")
    user.document.open(Project(None, Graph.chain(), Training()))
    assert (user.scene.selection, user.canvas.zoom) == (set(), 1)
    assert "no inputs yet" in user.item("input").text.fault


def test_a_cycle_that_came_from_a_file_shows_on_its_nodes(user):
    graph = Graph.chain([Add(), Add()]).linked(Link(source="add2", target="add1"))
    user.document.edit_graph("Loop", graph)
    assert "cycle" in user.item("add1").text.fault
    user.editor.grab()
    user.click(user.at("add2", "add1"))
    user.press("Del")
    assert user.document.resolved.fault is None


@pytest.mark.parametrize("kind", offered())
def test_every_layer_can_be_added_and_inspected(user, kind):
    if issubclass(LAYERS[kind], Memory):  # which stores nothing but patterns
        patterns = PatternDataset(name="Words").holding(["word"], [["one"], ["two"]])
        user.document.edit_dataset("Words", patterns, load(patterns, silent, Loaded()))
    user.drop(layer_mime(kind), user.at("dense1", "dense2"))
    user.editor.grab()
    inspector = user.editor.inspector
    assert inspector.title.text() == LAYERS[kind].title
    assert inspector.words.text().split() == LAYERS[kind].__doc__.split()


def test_pictures_are_live_but_rest_while_hidden(user, qtbot):
    user.click(user.at("dense1"))
    picture = user.item("dense1").picture
    assert picture.sample is None
    user.document.show_live_weights(weights(1))
    wait(qtbot, lambda: picture.sample is not None)
    assert user.editor.inspector.picture.sample.shape == (2, 8)

    user.editor.hide()
    user.document.show_live_weights(weights(-1))
    user.document.changed.emit()
    assert picture.sample.min() > 0
    assert not user.editor.commands.delete.isEnabled()
    user.editor.show()
    assert picture.sample.max() < 0


def test_huge_or_diverged_weights_still_make_a_small_picture():
    array = np.full((3000, 500), 3e38, np.float32)
    array[0] = np.nan
    sample = weight_sample(LAYERS["dense"](), {"weights": array}, 12, 46)
    assert sample.shape == (12, 46)
    assert np.isfinite(sample).all()


def test_nodes_follow_the_theme(user, qapp):
    for mode in ("dark", "light"):
        style.apply(qapp, mode)
        corner = user.canvas.mapFromScene(user.item("input").box().topRight())
        pixel = user.viewport.grab().toImage().pixelColor(corner.x() - 14, corner.y() + 6)
        assert pixel.name() == theme.colours().raised
