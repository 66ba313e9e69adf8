import numpy as np
import pytest
from PySide6.QtCore import Qt

from nnsim.engine.layers.associative_memory import Hopfield
from nnsim.gui.editor.palette import layer_mime
from nnsim.project.inference.live import LivePredictor
from nnsim.project.storage import project_file


def choose(app, combo, index):
    combo.setCurrentIndex(index)
    combo.activated.emit(index)
    app.settle()


def drop_layer(app, kind):
    app.tab("Network")
    canvas = app.space.editor.canvas
    app.drop(canvas.viewport(), layer_mime(kind), canvas.rect().center())
    app.settle()


def column(table, left):
    return [table.item(top, left).text() for top in range(table.rowCount())]


@pytest.fixture
def penguins(app):
    app.open_sample("Penguins")
    app.document.edit("Speed", app.project.with_pace("full"))
    return app


def test_no_target_gives_a_map_with_described_groups_and_a_column_leads_back(penguins):
    app = penguins
    app.tab("Data")
    choice = app.space.data.panels["table"].target.choice
    choose(app, choice, choice.count() - 1)
    assert app.project.dataset.column("species").role == "ignored"
    app.tab("Results")
    assert "of the variance" in app.train().headline
    page = app.space.results.unsupervised.stack.currentWidget()
    app.wait(page.table.rowCount)
    assert sum(map(int, column(page.table, 1))) == 344
    assert "Gentoo (100%)" in column(page.table, 2)
    for index in range(page.colouring.count()):
        choose(app, page.colouring, index)
        assert len(set(page.grid.fills)) > 1
    app.qtbot.mouseClick(
        page.grid, Qt.MouseButton.LeftButton, pos=page.grid.cell(12).center().toPoint()
    )
    assert page.table.currentRow() == page.grid.marked == 12

    app.tab("Try it")
    answer = app.space.try_it.panel.answer.each[0]
    assert answer.name.text() == "group" and answer.value.text() in column(page.table, 0)
    app.tab("Data")
    choose(app, choice, 0)
    assert app.train().figures["test"]["accuracy"] > 0.9


def test_a_dropped_layer_is_ready_to_train_or_says_what_it_needs(penguins):
    app, before = penguins, penguins.project
    drop_layer(app, "hopfield")
    assert app.project is before
    assert app.space.editor.canvas.message.text().startswith(f"{Hopfield.title} stores words")
    drop_layer(app, "competitive")
    assert app.train().figures["test"]["variation_kept"] > 0.4
    for _ in range(2):
        app.document.undo_stack.undo()
    assert app.project is before


def test_an_autoencoder_shows_copies_and_a_code_and_can_be_tried(app):
    app.open_sample("Autoencoder")
    app.document.edit("Short", app.project.with_training(app.project.training.changed(epochs=5)))
    app.train()
    page = app.space.results.unsupervised.stack.currentWidget()
    app.wait(lambda: page.pairs.pairs)
    assert sum(len(dots.data) for dots in page.cloud.dots) == 250
    assert "16 numbers" in page.about.text()
    for name in ("Data", "Network", "Neurons", "Try it"):
        app.tab(name)
    picture = app.document.prepared.raw.items[0].original()
    answers = LivePredictor(app.project.model).still(picture, heat=True).answers
    assert [each.target.name for each in answers.each[:2]] == ["error", "code_1"]


def test_a_pair_is_typed_saved_and_recalled_step_by_step(app, tmp_path):
    app.open_sample("Word memory")
    app.tab("Data")
    panel = app.space.data.panels["patterns"]
    app.click(panel.add)
    for side, word in zip(panel.sides, ("ice cream", "cone"), strict=True):
        app.qtbot.keyClicks(side.word, word)
    project_file.save(app.project, tmp_path / "a.nnsim")
    assert project_file.load(tmp_path / "a.nnsim").dataset.typed.rows[-1] == ("ice cream", "cone")
    assert app.train().headline == "5 of 5 patterns stable"
    app.tab("Try it")
    trying = app.space.try_it.panel
    app.enter(trying.sides[0].word, "wrote")
    app.settle()
    for expected in (["wrote", "letter"], ["write", "letter"]):
        app.click(trying.step)
        assert [word.text() for word in trying.words] == expected
    assert "on a stored pattern" in trying.status.text()


def test_a_drawing_is_mended_and_too_many_are_over_capacity(app):
    app.open_sample("Pattern memory")
    app.train()
    trying = app.space.try_it.panel
    whole = trying.sides[0].pad.signs.copy()
    app.click(trying.damage)
    app.settle()
    assert (trying.pictures[0].signs != whole).sum() > 4
    while trying.step.isEnabled():
        app.click(trying.step)
    assert np.array_equal(trying.pictures[0].signs, whole)

    app.tab("Data")
    app.qtbot.keyClick(app.space.data.panels["patterns"].sides[0].pad, Qt.Key.Key_Space)
    assert app.project.dataset.typed.rows[0][0].startswith("x..xx.../")
    rule = app.space.dock.settings.rule
    choose(app, rule, rule.findData("hebbian"))
    app.tab("Results")
    app.train()
    app.wait(
        lambda: (
            "Over capacity" in app.space.results.unsupervised.stack.currentWidget().banner.text()
        )
    )
