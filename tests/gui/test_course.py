"""The lessons give the results that their notes promise."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from nnsim.data.tables.typed_table import with_block
from nnsim.gui.datasets.images.previews import Downsampling
from nnsim.gui.datasets.tables.row import RowStrip
from nnsim.gui.plane.view import PlaneView
from nnsim.project.storage.samples import samples


def trained(app):
    app.document.edit("Pace", app.project.with_pace("full"))
    return app.train()


def test_the_course_comes_first_and_is_numbered(app):
    cards = app.window.start_page.cards
    count = sum(sample.card.section == "course" for sample in samples())
    assert [card.number for card in cards[: count + 1]] == [*range(1, count + 1), None]


@pytest.mark.parametrize(("answers", "learnt"), [("0001", True), ("0111", True), ("0110", False)])
def test_one_perceptron_learns_and_and_or_but_not_xor(app, answers, learnt):
    app.open_sample("The perceptron")
    assert app.space.tabs.tabText(app.space.tabs.currentIndex()) == "Neurons"
    app.document.edit_dataset("Type", with_block(app.project.dataset, 0, 2, list(answers)))
    app.settle()
    run = trained(app)
    assert (run.figures["training"]["accuracy"] == 1) == learnt
    assert run.verdict.needs_hidden_layer != learnt


@pytest.mark.parametrize(
    ("title", "examples", "lines", "prototypes"),
    [
        ("XOR", 4, 8, 0),
        ("Playground", 160, 4, 0),
        ("Two spirals", 194, 32, 0),
        ("Radial basis functions", 120, 0, 6),
    ],
)
def test_every_point_comes_out_right(app, title, examples, lines, prototypes):
    app.open_sample(title)
    figures = trained(app).figures["training"]
    assert (figures["examples"], figures["accuracy"]) == (examples, 1)
    survey = app.space.findChild(PlaneView).canvas.survey
    assert (len(survey.lines), len(survey.prototypes)) == (lines, prototypes)


def test_a_weight_of_2000_is_scaled_and_its_curve_fitted(app):
    app.open_sample("Scaling numbers")
    weight = app.space.findChild(RowStrip).cells[0]
    assert (weight.raw, round(weight.numbers[0][1], 3)) == ("2000", 0.388)
    app.tab("Neurons")
    trained(app)
    canvas = app.space.findChild(PlaneView).canvas
    curve = canvas.survey.plane.places[:, 0], canvas.answer.values
    assert np.interp(2000, *curve) == pytest.approx(13.5, abs=0.7)


def test_a_pixel_of_10_and_the_inputs_of_a_small_picture(app):
    app.open_sample("Pictures as numbers")
    look = app.space.findChild(Downsampling)
    app.qtbot.mouseMove(look.pixels, look.pixels.area().topLeft().toPoint() + QPoint(2, 2))
    app.wait(look.pixels.toolTip)
    assert look.pixels.toolTip() == "Grey: 10 / 255 = 0.039"
    assert look.inputs.text().endswith("1,024 inputs")
    app.click(look.colour.buttons[1])
    app.settle()
    assert look.inputs.text().endswith("3,072 inputs")


@pytest.mark.parametrize("title", ["Penguins", "Penguin map", "Fuel economy"])
def test_the_plane_draws_wider_tables_with_or_without_a_target(app, title):
    app.open_sample(title)
    app.tab("Neurons")
    app.document.edit("Epochs", app.project.with_training(app.project.training.changed(epochs=2)))
    trained(app)
    plane = app.space.findChild(PlaneView)
    assert plane.canvas.survey.plane.axes == plane.axes and "held" in plane.caption.text()
    assert (plane.canvas.regions is None) == (title == "Penguin map")


def test_eight_values_make_five_examples(app):
    app.open_sample("Counting by window")
    prepared = app.document.prepared
    assert prepared.truths[0][prepared.parts.training].ravel().tolist() == [4, 5, 6, 7, 8]


def test_of_mice_and_men(app):
    app.open_sample("Words as numbers")
    cells = app.space.findChild(RowStrip).cells
    assert " ".join(cell.raw for cell in cells) == "and blind bluff man's men mice more of three"
    assert [cell.numbers[0][1] for cell in cells] == [1, 0, 0, 0, 1, 1, 0, 1, 0]


def test_the_plane_stays_beside_a_chosen_neuron_and_the_notes(app):
    app.open_sample("XOR")
    view = app.space.neurons
    app.qtbot.keyClick(view.diagram, Qt.Key.Key_Right)
    app.settle()
    assert all(each.isVisible() for each in (view.inspector, view.plane, app.space.notes))
