import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt

from tests.made_series import random_walk, sales, saved, shops

LEFT = Qt.MouseButton.LeftButton


def opened(app, frame, folder):
    app.drop_file(saved(frame, folder))
    return app.space.data.currentWidget()


def choose(app, box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    app.settle()


def test_from_a_dropped_file_to_a_saved_forecast(app, tmp_path, monkeypatch):
    opened(app, sales(), tmp_path)
    app.train()
    app.tab("Results")
    results = app.space.results
    assert [bar.name for bar in results.own.summary.bars.bars][1:] == [
        "Baseline: same as last value",
        "Baseline: same as last season",
    ]
    app.click(results.mode.buttons[1])
    app.settle()
    assert results.chart.plot.actual.yData == pytest.approx(sales().sales[76:])

    app.click(results.next_step)
    app.settle()
    assert app.space.try_it.isVisible()
    trying = app.space.try_it.panel
    app.enter(trying.steps.box, "3")
    app.settle()
    assert trying.table.rowCount() == 3 and trying.table.verticalHeaderItem(0).text() == "2023-01"
    monkeypatch.setattr("nnsim.gui.try_it.batch.choose_output", lambda *given: given[2])
    app.click(trying.save_button)
    app.settle()
    written = pd.read_csv(tmp_path / "sales-forecast.csv")
    assert written.prediction.to_numpy() == pytest.approx(sales(99).sales[96:], abs=10)

    app.space.try_it.answer_file(saved(sales(100), tmp_path, "later.csv"))
    app.settle()
    assert trying.table.verticalHeaderItem(0).text() == "2023-05"


def test_the_window_moves_by_pointer_and_keyboard(app, tmp_path):
    frame = pd.DataFrame({"year": range(1901, 1941), "n": range(101, 141)})
    panel = opened(app, frame, tmp_path)
    app.enter(panel.form.fields["window"], "3")
    app.enter(panel.form.fields["ahead"], "1")
    app.settle()
    assert panel.lines[0].text() == "n:  102, 103, 104  →  105"
    app.qtbot.keyClick(panel.slider, Qt.Key.Key_Right)
    assert panel.lines[0].text() == "n:  103, 104, 105  →  106"

    def at(year):
        return panel.plot.mapFromScene(panel.plot.plotItem.vb.mapViewToScene(QPointF(year, 120)))

    view = panel.plot.viewport()
    app.qtbot.mouseMove(view, at(1904))
    app.qtbot.mousePress(view, LEFT, pos=at(1904))
    for year in (1910, 1925, 1934):
        app.qtbot.wait(20)
        app.qtbot.mouseMove(view, at(year))
    app.qtbot.mouseRelease(view, LEFT, pos=at(1934))
    assert panel.place.text().endswith("1936 · test")

    app.enter(panel.form.fields["window"], "39")
    app.settle()
    assert "Set the window to" in panel.notice_board.notices[0].text


def test_one_shop_is_chosen(app, tmp_path):
    panel = opened(app, shops(), tmp_path)
    panel.choices.keys.menu().actions()[0].trigger()
    app.settle()
    choose(app, panel.choices.group, "north")
    assert app.document.prepared.truths[0] == pytest.approx(sales().sales)


def test_the_kind_is_one_click_to_change_and_to_undo(app, tmp_path):
    opened(app, sales(), tmp_path)
    kinds, table = app.space.read_as.kinds, app.document.loaded.raw
    assert kinds.currentText() == "Time series"
    choose(app, kinds, "Table")
    assert app.project.dataset.kind == "table" and app.document.loaded.raw is table
    assert app.train() is not None
    app.document.undo_stack.setIndex(0)
    app.settle()
    assert kinds.currentText() == "Time series" and app.train() is not None
    choose(app, kinds, "Table")
    choose(app, kinds, "Time series")
    app.window.undo.trigger()  # back to a table, while the series is still what is loaded
    app.settle()
    assert app.document.prepared.dataset.kind == "table" and not app.window.banner.isVisible()
    choose(app, kinds, "Images")
    assert app.document.loaded.problem


def test_results_say_when_the_last_value_is_as_good(app, tmp_path):
    opened(app, random_walk(), tmp_path)
    app.train()
    app.tab("Results")
    assert 'not beat "same as last value"' in app.space.results.own.summary.standing.text()


def test_the_shifted_pattern_is_recognised(app):
    app.open_sample("A shifted pattern")
    app.document.edit("Hurry", app.project.with_pace("full"))
    app.train()
    app.tab("Try it")
    app.click(app.space.try_it.mode.buttons[1])
    app.click(app.space.try_it.batch.blank_button)
    app.settle()
    assert app.space.try_it.batch.list.model().index(0, 0).data() == "yes"


def test_two_networks_forecast_side_by_side(app, tmp_path):
    opened(app, sales(), tmp_path)
    app.train()
    app.tab("Try it")
    trying = app.space.try_it.panel
    first, comparison = trying.forecast, trying.comparison
    app.click(trying.page.buttons[1])
    app.wait(lambda: "Train another" in comparison.verdict.text())

    next(each for each in comparison.another.menu().actions() if each.text() == "LSTM").trigger()
    app.wait(lambda: len(comparison.bars.bars) == 2)
    assert "· LSTM" in app.space.dock.runs.list.item(0).text()
    assert trying.plot.others[0][1].yData[1:] == pytest.approx(first.values[0])
    assert trying.plot.future.yData[1:] == pytest.approx(trying.forecast.values[0])
    errors = {1: first.example_errors.mean(), 2: trying.forecast.example_errors.mean()}
    best = min(errors, key=errors.get)
    assert comparison.bars.bars[0].name.startswith(f"Run {best}")
    assert float(comparison.bars.bars[0].text.split()[-1]) == pytest.approx(errors[best], 0.01)
    # One step ahead, the held-out values are the test examples.
    assert first.example_errors[0] == pytest.approx(
        app.project.runs[0].figures["test"]["mae"], 1e-3
    )

    app.tab("Data")
    app.document.edit("", app.project.without_run(app.project.runs[0]))
    app.tab("Try it")
    app.wait(lambda: len(comparison.bars.bars) == 1)
    assert not trying.plot.others


def test_an_example_has_one_number_on_every_tab(app, tmp_path):
    panel = opened(app, sales(), tmp_path)
    panel.slider.setValue(5)
    words = panel.place.text()
    app.tab("Neurons")
    number = app.space.neurons.example
    assert words.startswith(f"Example {number.value()} of {number.maximum()} ")
