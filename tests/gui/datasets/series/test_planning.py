"""Many series, their back-test, and a plan that can be changed."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from nnsim.project.forecasting.backtest import backtest
from nnsim.project.forecasting.forecaster import Forecaster
from tests.gui.datasets.series.test_in_the_window import LEFT, choose, opened
from tests.gui.test_every_view import faults
from tests.made_series import sales
from tools.random_actions.files import NAMES
from tools.random_actions.markup import misshown

LEVELS = {"North": 50, "South": 200, "East": 900}


def stores(days=150, plan=7):
    """An offer adds a half, and sales fall with the price. South is the noisiest."""
    rng, frames = np.random.default_rng(0), []
    dates = pd.date_range("2023-01-02", periods=days + plan).strftime("%Y-%m-%d")
    for name, level in LEVELS.items():
        offer, price = rng.random(len(dates)) < 0.25, rng.uniform(2, 4, len(dates)).round(1)
        offer[days:], price[days:] = False, 3
        noise = rng.normal(1, 0.15 if name == "South" else 0.02, len(dates))
        sold = (level * (1 + offer / 2) * 3 / price * noise).round()
        sold[days:] = np.nan
        columns = {"date": dates, "store": name, "price": price, "promo": offer * 1, "sales": sold}
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames)


def pick(app, menu_button, text):
    assert menu_button.isVisible()
    next(each for each in menu_button.menu().actions() if each.text() == text).trigger()
    app.settle()


def listed(series_list):
    return [row.cells[0] for row in series_list.table.rows]


def train_briefly(app):
    app.document.edit("", app.project.with_training(app.project.training.changed(epochs=2)))
    assert app.train()


def test_the_data_tab_searches_the_series_and_draws_one(app, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (store, brand, week, 100 * store + brand + rng.random())
        for store in range(21, 0, -1)
        for brand in (1, 2)
        for week in range(40, 70)
    ]
    frame = pd.DataFrame(rows, columns=["store", "brand", "week", "units"])
    panel = opened(app, frame, tmp_path)
    assert panel.list.count.text() == "42 series" and len(panel.plot.curve.yData) == 30

    app.qtbot.keyClicks(panel.list.search, "Store 2 brand 1")
    assert listed(panel.list)[0] == "store 2, brand 1" and len(listed(panel.list)) < 42
    own = frame[(frame.store == 2) & (frame.brand == 1)]
    assert panel.plot.curve.yData == pytest.approx(own.units)
    assert panel.place.text().startswith("store 2, brand 1 · ")
    app.qtbot.keyClicks(panel.list.search, " nowhere")
    assert panel.list.count.text() == "0 of 42 series"


def test_keys_and_plan_are_one_click_to_change(app, tmp_path):
    frame = stores()
    panel = opened(app, frame, tmp_path)
    assert panel.choices.planned.text() == "known ahead: price, promo"
    pick(app, panel.choices.planned, "price")
    assert app.document.prepared.raw.names == ("sales", "promo")

    pick(app, panel.choices.keys, "Add them up")
    total = frame.groupby("date").sales.sum()[:150]
    assert panel.list.isHidden() and panel.plot.curve.yData[:150] == pytest.approx(total)
    train_briefly(app)
    app.tab("Data")
    pick(app, panel.choices.keys, "store")
    assert listed(panel.list) == list(LEVELS) and not app.document.resolved.fault


def test_days_with_no_row_and_holidays_are_one_click_to_change(app, tmp_path):
    rng, dates = np.random.default_rng(0), pd.date_range("2023-01-01", periods=200)
    frame = pd.DataFrame({"date": dates, "units": 1 + rng.poisson(3, 200)})[rng.random(200) < 0.7]
    panel = opened(app, frame, tmp_path)
    fields = panel.time.fields
    assert {name for name in fields if fields[name].isVisible()} == {"absent", "holidays"}
    assert fields["absent"].currentText() == "Zero" and 0 in panel.plot.curve.yData
    app.click(panel.notice_board.banners[0].buttons[0])
    app.settle()
    assert fields["absent"].currentText() == "Missing" and 0 not in panel.plot.curve.yData
    choose(app, fields["absent"], "Zero")
    assert 0 in panel.plot.curve.yData

    choose(app, fields["holidays"], "Germany")
    series = app.document.prepared.raw
    may_day = series.steps[list(map(series.spell, series.times)).index("2023-05-01")]
    assert series.actual[may_day - 1 : may_day + 2, -1].tolist() == [0, 1, 0]
    train_briefly(app)


def test_clock_changes_and_opening_hours_are_one_click_to_change(app, tmp_path):
    times = pd.date_range("2024-10-15", "2024-10-29", freq="h", tz="Europe/Berlin")
    load = 500 + 100 * np.sin(times.hour / 4) + np.random.default_rng(0).random(len(times))
    frame = pd.DataFrame({"time": times.tz_localize(None), "load": load})
    panel = opened(app, frame, tmp_path)
    assert len(panel.plot.curve.yData) == len(frame)
    choose(app, panel.time.fields["clock_changes"], "One hour")
    assert len(panel.plot.curve.yData) == len(frame) - 1

    app.document.undo_stack.setClean()
    panel = opened(app, frame[frame.time.dt.hour.between(9, 17)], tmp_path)
    assert app.document.prepared.encoding.season == 9
    choose(app, panel.time.fields["hours"], "All hours")
    assert not app.document.prepared.encoding.calendar.slots
    assert panel.time.fields["hours"].isVisible()


def test_a_plain_series_has_none_of_it(app, tmp_path):
    panel = opened(app, sales(), tmp_path)
    extras = panel.list, panel.time, panel.choices.keys, panel.choices.planned
    assert not any(each.isVisible() for each in extras)


def test_from_the_backtest_to_a_changed_plan(app, tmp_path, monkeypatch):
    opened(app, stores(), tmp_path)
    app.train()
    app.tab("Results")
    page, tested = app.space.results.own, backtest(app.project, app.document.prepared.raw)
    assert float(page.summary.figure.text()) == pytest.approx(tested.figures()["mae"], 0.01)
    assert page.figures[2].text() == f"Band coverage {tested.coverage:.0%}"
    assert page.by_horizon.errors["Forecast"] == pytest.approx(tested.by_step())
    assert listed(page.list)[0] == "South"
    app.qtbot.keyClicks(page.list.search, "east")
    assert page.plot.isVisible() and page.plot.future.yData.min() > 2 * LEVELS["South"]
    app.enter(page.steps.box, "3")
    app.settle()
    assert len(page.by_horizon.errors["Forecast"]) == 3

    app.click(app.space.results.mode.buttons[1])
    app.settle()
    assert app.space.results.chart.plot.actual.yData.size == tested.series.panel.lengths[0] // 5

    app.click(app.space.results.next_step)
    app.settle()
    trying = app.space.try_it.panel
    table, before = trying.table, trying.forecast.values
    assert trying.list.label == "East" and table.rowCount() == 7
    assert before[2] == pytest.approx(LEVELS["East"], 0.15)

    def type_price(row, text):
        table.setCurrentCell(row, 0)
        app.qtbot.keyClick(table, Qt.Key.Key_F2)
        app.enter(table.focusWidget() or table.findChild(QLineEdit), text)
        app.qtbot.wait(1)
        app.settle()

    type_price(0, "cheap")
    assert "not a number" in trying.banner.text() and table.item(0, 0).text() == "3"
    type_price(0, "2.2")
    cell = table.visualItemRect(table.item(3, 1))
    app.qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(cell.x() + 12, cell.center().y()))
    app.settle()
    after = trying.forecast.values
    assert (after[2, [0, 3]] > 1.2 * before[2, [0, 3]]).all()
    assert after[:2] == pytest.approx(before[:2], 1e-4)
    assert trying.plot.future.yData[1:] == pytest.approx(after[2])

    # Past the file's plan, and in a series that others follow.
    app.enter(trying.steps.box, "9")
    app.settle()
    longer = trying.forecast
    assert longer.plan[2, 0, 0] == pytest.approx(2.2)
    app.qtbot.keyClicks(trying.list.search, "north")
    type_price(8, "2")
    assert trying.forecast.values[0, 8] > 1.2 * longer.values[0, 8]
    assert trying.forecast.values[1:] == pytest.approx(longer.values[1:], 1e-4)

    monkeypatch.setattr("nnsim.gui.try_it.batch.choose_output", lambda *given: given[2])
    app.click(trying.save_button)
    app.settle()
    written = pd.read_csv(tmp_path / "sales-forecast.csv")
    assert written.store.unique().tolist() == list(LEVELS)
    assert written.prediction.to_numpy() == pytest.approx(trying.forecast.values.ravel())
    app.click(trying.reset_button)
    app.settle()
    assert (trying.forecast.plan[:, :7] == [3, 0]).all() and trying.reset_button.isHidden()


def test_names_stay_text_and_runs_compare_among_many_series(app, tmp_path):
    frame = stores(60).rename(columns=dict(zip(("sales", "store", "promo"), NAMES, strict=True)))
    frame = frame.replace(dict(zip(LEVELS, NAMES, strict=True))).drop(columns="price")
    opened(app, frame[["date", *NAMES[::-1]]], tmp_path)
    train_briefly(app)
    train_briefly(app)
    for tab in ("Data", "Results", "Try it"):
        app.tab(tab)
        assert not set(misshown(app.window, hover=True)) | faults(app.window)
    trying = app.space.try_it.panel
    app.click(trying.page.buttons[1])
    app.wait(lambda: len(trying.comparison.bars.bars) == 2)
    app.qtbot.keyClicks(trying.list.search, NAMES[2])
    assert trying.plot.others[0][1].yData[1:] == pytest.approx(trying.forecast.values[2])
    assert not set(misshown(app.window, hover=True))


def test_a_slow_forecast_shows_progress_and_can_be_cancelled(app, tmp_path, monkeypatch):
    def endless(project, series, steps, on_progress):
        while not threading.Event().wait(0.01):
            on_progress("Learning", 0.5)

    opened(app, sales(), tmp_path)
    train_briefly(app)
    monkeypatch.setattr("nnsim.gui.datasets.series.try_it.Forecaster", endless)
    app.space.show_tab("Try it")
    trying = app.space.try_it.panel
    app.wait(lambda: trying.waiting.bar.value() == 50)
    app.click(trying.waiting.cancel)
    app.settle()
    assert trying.forecast is None and not trying.save_button.isEnabled()
    monkeypatch.setattr("nnsim.gui.datasets.series.try_it.Forecaster", Forecaster)
    app.click(trying.banner.buttons[0])
    app.settle()
    assert trying.plot.isVisible()
