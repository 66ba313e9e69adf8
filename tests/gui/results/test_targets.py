import os

import pytest
from PySide6.QtWidgets import QAbstractButton

from nnsim.gui.plane.view import PlaneView
from nnsim.gui.results.view import ResultsView
from nnsim.gui.try_it.answer import TargetAnswer
from nnsim.project.export.report import make_report
from tests.gui.results.showing import column
from tests.made_targets import TOPICS, faults, firms, tickets, written


def results(app):
    app.tab("Results")
    return app.window.findChild(ResultsView)


def press(app, words):
    buttons = app.window.findChildren(QAbstractButton)
    app.click(next(b for b in buttons if b.isVisible() and b.text().strip() == words))
    app.settle()


def answer_for_an_example(app):
    app.tab("Try it")
    press(app, "Fill from an example")
    return next(each for each in app.window.findChildren(TargetAnswer) if each.isVisible())


def test_a_rare_class_and_its_threshold(app, tmp_path):
    app.drop_file(written(faults(), tmp_path / "machines.csv"))
    app.train()
    view = results(app)
    assert view.summary.figure.text().startswith("0%")
    assert view.summary.bars.bars[0].name == "AUC"
    assert "Lower the threshold" in view.summary.standing.text()
    first = view.importance.bars.bars[0]
    assert (
        first.name == "a"
        and float(first.text[1:]) > 0.1
        and "AUC" in view.importance.caption.text()
    )
    view.chart.threshold.slider.setValue(5)
    found = view.summary.figure.text()
    assert not found.startswith("0%")
    assert "threshold of 5%" in app.train().headline
    assert view.chart.threshold.slider.value() == 5 and view.summary.figure.text() == found


def test_a_logarithm_is_shown_and_undone_in_one_click(app, tmp_path):
    app.drop_file(written(firms(), tmp_path / "firms.csv"))
    app.train()
    assert "logarithmic" in results(app).chart.caption.text()
    assert "less for small answers" in answer_for_an_example(app).remark.text()
    app.tab("Data")
    press(app, "Use plain values")
    target = app.document.prepared.encoding.targets[0]
    assert (target.shift, target.lowest) == (None, 0)


@pytest.mark.parametrize("text", [False, True])
def test_tags(app, tmp_path, text):
    app.drop_file(written(tickets(text=text), tmp_path / "tickets.csv"))
    app.train()
    view = results(app)
    assert sorted(row.cells[0] for row in view.chart.tags.rows) == TOPICS
    app.document.edit("Demand certainty", app.project.with_threshold("topics", 1))
    assert column(view.worst.list, "Missed")[0] and not any(column(view.worst.list, "Extra"))
    view.chart.threshold.slider.setValue(50)
    answer = answer_for_an_example(app)
    assert f"The true answer is {answer.value.text()}: right." in answer.remark.text()
    assert ", ".join(bar.name for bar in answer.bars.bars if bar.strong) == answer.value.text()


def test_the_plane_shows_one_tag_at_a_time(app, tmp_path):
    app.drop_file(written(tickets(), tmp_path / "tickets.csv"))
    app.train()
    for tab in range(app.space.tabs.count()):
        app.tab(app.space.tabs.tabText(tab))
    plane = app.window.findChild(PlaneView)
    assert plane.scene.targets == tuple(f"topics has {topic}" for topic in TOPICS)
    assert set(plane.canvas.answer.texts()) == {"no", "yes"}


def test_worst_rows_have_the_number_that_a_spreadsheet_shows(app, tmp_path):
    table = firms(100).assign(revenue=lambda t: t["rank"] * 10.5)
    table.insert(0, "note", [f"two{os.linesep}lines"] * 100)
    table.loc[60, "revenue"] = 90
    app.drop_file(written(table, tmp_path / "firms.csv"))
    app.train()
    view, part = results(app), app.document.prepared.parts.of(60)
    app.click(view.part.buttons[["test", "validation", "training"].index(part)])
    app.settle()
    model = view.worst.list.model()
    assert model.headerData(0, view.worst.list.verticalHeader().orientation()) == "row 62"
    page = make_report(app.project, app.document.prepared, examples=True).html
    assert all(f"<tr><td>{row + 2}</td>" in page for row in app.document.prepared.parts.test)
