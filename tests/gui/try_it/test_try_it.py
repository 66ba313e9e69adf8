import csv

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from nnsim.gui.datasets.tables.try_it import PAGE
from nnsim.gui.try_it.answer import rounded
from nnsim.project.create import Options, start
from nnsim.project.evaluation.evaluate import usual_errors
from tests.gui.results.showing import column, show
from tests.gui.waiting import settle
from tests.project.small_tables import MARKUP, train, trained_shop


@pytest.fixture
def shop(qtbot, view, tmp_path):
    def open_shop(*targets):
        project, prepared = trained_shop(tmp_path / "shop.csv", *targets)
        show(qtbot, view.document, project, prepared)
        return project, prepared

    return open_shop


@pytest.fixture
def enter(qtbot, view):
    def type_into(name, text):
        edit = view.panel.form.fields[name].edit
        edit.selectAll()
        qtbot.keyClick(edit, Qt.Key.Key_Delete)
        qtbot.keyClicks(edit, text)
        settle(qtbot, view.document)

    return type_into


def shown(view):
    return [each.value.text() for each in view.panel.answer.each]


def answered(project, **cells):
    """What the model says for the typical row with these cells, as exactly as is shown."""
    model, example_errors = project.model, usual_errors(project)
    row = {feature.column.name: feature.typical for feature in model.encoding.features}
    day = np.datetime64(int(row["day"]), "D")
    answers = model.answer(model.encoding.read({**row, "day": str(day), **cells}))
    return [
        a.target.texts(rounded(a.values, example_errors.get(a.target.name)))[0]
        for a in answers.each
    ]


def test_it_answers_as_you_type(qtbot, view, shop, enter):
    project, _ = shop("price", "band")
    assert shown(view) == answered(project)
    enter("size", "1.5")
    choices = view.panel.form.fields["colour"].choices
    qtbot.keyClicks(choices, "r")
    settle(qtbot, view.document)
    assert shown(view) == answered(project, size=1.5, colour="red")
    assert float(shown(view)[0]) == pytest.approx(35, abs=8)
    bars = view.panel.answer.each[1].bars.bars
    assert [bar.name for bar in bars] == [MARKUP, "middle", "top"]
    assert sum(bar.fraction for bar in bars) == pytest.approx(1)

    enter("day", "2021-03-02")
    enter("size", "")
    assert shown(view) == answered(project, size=None, colour="red", day="2021-03-02")


def test_the_slider_runs_over_the_training_range(qtbot, view, shop):
    project, _ = shop("price")
    field, highest = view.panel.form.fields["size"], project.model.encoding.features[0].highest
    qtbot.keyClick(field.slider, Qt.Key.Key_End)
    settle(qtbot, view.document)
    assert float(field.edit.text()) == highest
    assert shown(view) == answered(project, size=highest)


def test_bad_and_unfamiliar_input_is_explained_in_place(view, shop, enter):
    shop("price")
    card, field = view.panel.answer, view.panel.form.fields["size"]
    enter("size", "big")
    assert field.problem.isVisible()
    assert card.banner.text() == "size: This is not a number."
    assert not card.each[0].isVisible()
    enter("size", "500")
    assert "size is far outside" in card.banner.text()
    assert card.each[0].isVisible()
    assert not field.problem.isVisible()
    enter("size", "5")
    assert not card.banner.isVisible()


def test_typing_survives_retraining_but_not_another_project(qtbot, view, shop, enter):
    project, prepared = shop("price")
    enter("size", "2.25")
    view.document.edit("Reset", project.reset())
    assert view.empty.title.text() == "Not trained yet"
    again = train(project.with_training(project.training.changed(seed=5)), prepared)
    view.document.edit("Train", again)
    settle(qtbot, view.document)
    assert shown(view) == answered(again, size=2.25)
    show(qtbot, view.document, project, prepared)
    assert shown(view) == answered(project)


def test_the_threshold_decides(qtbot, view, shop, enter):
    project, _ = shop("dear")
    enter("size", "9")
    assert shown(view) == ["yes"]
    view.document.edit("Threshold", project.with_threshold("dear", 1))
    settle(qtbot, view.document)
    assert shown(view) == ["no"]


def test_an_example_shows_its_true_answer_until_it_is_edited(qtbot, view, shop, enter):
    shop("price")
    view.panel.example_button.click()
    settle(qtbot, view.document)
    fields, remark = view.panel.form.fields, view.panel.answer.each[0].remark
    red = fields["colour"].choices.currentText() == "red"
    price = round(10 * float(fields["size"].edit.text()) + 20 * red, 1)
    assert remark.text().startswith(f"The true answer is {price:g}:")
    enter("size", "3")
    assert "true answer" not in remark.text()


def test_it_works_while_the_data_is_away(qtbot, view, tmp_path):
    project, _ = trained_shop(tmp_path / "shop.csv", "price")
    project.dataset.path.unlink()
    view.document.open(project)
    settle(qtbot, view.document)
    assert shown(view) == answered(project)
    assert not view.panel.example_button.isEnabled()


def test_tab_goes_from_the_buttons_through_the_fields(qtbot, view, shop):
    shop("price")
    view.activateWindow()
    view.panel.reset_button.setFocus()
    visited = []
    for _ in range(5):
        view.focusNextChild()
        visited.append(view.focusWidget().accessibleName().split(",")[0])
    assert visited == ["size", "size", "noise", "noise", "colour"]


def test_hundreds_of_inputs_are_paged_and_can_be_found(qtbot, view, enter, tmp_path):
    path, names = tmp_path / "wide.csv", [f"c{i}" for i in range(801)]
    values = np.random.default_rng(0).normal(size=(40, 801))
    np.savetxt(path, values, "%.2f", ",", header=",".join(names), comments="")
    project, prepared = start(path, Options(target=["c800"], epochs=1))
    show(qtbot, view.document, train(project, prepared), prepared)
    form, before = view.panel.form, shown(view)
    form.next.click()
    assert list(form.fields) == names[PAGE : 2 * PAGE]
    form.search.setText("c799")
    enter("c799", "3")
    form.search.clear()
    assert form.raw().column("c799").cell(0) == "3"
    assert shown(view) != before


def drop(view, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        event = kind(QPointF(50, 50), *rest)
        QApplication.sendEvent(view, event)
        assert event.isAccepted()


@pytest.fixture
def save(qtbot, view, monkeypatch):
    def save_as(path):
        monkeypatch.setattr("nnsim.gui.try_it.batch.choose_output", lambda *_: path)
        view.batch.save_button.click()
        settle(qtbot, view.document)
        return list(csv.DictReader(path.read_text().splitlines()))

    return save_as


def test_a_dropped_file_is_answered_and_saved(qtbot, view, shop, save, tmp_path):
    model = shop("band")[0].model
    new = tmp_path / "new.csv"
    new.write_text("size,noise,colour,day\n1,0,blue,2021-03-04\n9,0,pink,2021-03-04\n")
    drop(view, new)
    settle(qtbot, view.document)
    wanted = model.answer(model.encoding.read(new)).columns()["prediction"]
    assert view.batch.list.isVisible()
    assert column(view.batch.list, "prediction") == wanted
    assert view.batch.status.text() == "2 rows answered from new.csv; 1 unfamiliar"
    assert [row["prediction"] for row in save(tmp_path / "out.csv")] == wanted
    assert "prediction" not in save(new)[0]
    assert "would overwrite" in view.batch.banner.text()


def test_the_rows_with_no_target_are_answered_and_saved(qtbot, view, shop, save, tmp_path):
    project, prepared = shop("price")
    view.batch.blank_button.click()
    settle(qtbot, view.document)
    rows = save(tmp_path / "out.csv")
    assert [row["size"] for row in rows] == [prepared.raw.column("size").cell(i) for i in (5, 6, 7)]
    everything = project.model.answer(prepared.raw).each[0].values
    assert [float(row["prediction"]) for row in rows] == pytest.approx(everything[5:8], abs=0.01)


def test_a_file_that_does_not_fit_says_why(qtbot, view, shop, monkeypatch, tmp_path):
    shop("price")
    other = tmp_path / "other.csv"
    other.write_text("size,noise,day\n1,0,2021-03-04\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    view.batch.file_button.click()
    settle(qtbot, view.document)
    assert '"colour"' in view.batch.banner.text()
    assert not view.batch.save_button.isEnabled()


@pytest.mark.parametrize(
    ("miss", "wanted"), [(250, 4213), (1.9, 4213.5), (0.03, 4213.457), (None, 4213.4567)]
)
def test_an_answer_is_rounded_to_suit_its_mean_error(miss, wanted):
    assert rounded(np.array([4213.4567]), miss).tolist() == [wanted]
