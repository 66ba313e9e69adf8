"""Series as people record them, from a file to a forecast with nothing set."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from tests.made_series import saved


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def forecast(cli, tmp_path):
    def run(rows, steps):
        path = saved(rows, tmp_path)
        cli("train", path, "-o", "m.nnsim")
        return pd.read_csv(io.StringIO(cli("forecast", "m.nnsim", path, "--steps", steps).out))

    return run


def error(forecast, truth):
    return np.abs(forecast.prediction.to_numpy() - np.asarray(truth)).mean()


def test_a_steady_series_does_not_drift_in_a_year(forecast, rng):
    days = pd.date_range("2019-01-01", periods=1825)
    bursts = np.convolve((rng.random(1825) < 0.05) * rng.exponential(2, 1825), 0.6 ** np.arange(9))
    level = 10 + np.sin(days.day_of_year / 365.25 * 2 * np.pi) + rng.normal(0, 0.15, 1825)
    rows = pd.DataFrame({"date": days, "views": (level + bursts[:1825]).round(3)})
    last_year = np.abs(rows.views[-365:].to_numpy() - rows.views[-730:-365].to_numpy()).mean()
    assert error(forecast(rows[:-365], 365), rows.views[-365:]) < 1.15 * last_year


def test_the_hour_that_a_clock_change_repeats_is_two_hours(forecast, rng):
    times = pd.date_range("2023-10-01", "2023-11-07 23:00", freq="h", tz="America/New_York")
    load = 300 + 80 * np.sin(times.hour / 24 * 2 * np.pi) + rng.normal(0, 3, len(times))
    rows = pd.DataFrame({"time": times.tz_localize(None), "load": load.round(1)})
    found = forecast(rows[:-48], 48)
    assert list(pd.to_datetime(found.time)) == list(rows.time[-48:])
    assert error(found, rows.load[-48:]) < 6


def test_opening_hours_skip_the_night(forecast, rng):
    times = pd.date_range("2024-03-01", periods=24 * 50, freq="h")
    times = times[(times.hour >= 10) & (times.hour < 16)]
    guests = np.array([15, 40, 90, 60, 30, 20])[times.hour - 10] + rng.normal(0, 2, len(times))
    rows = pd.DataFrame({"time": times, "guests": guests.round()})
    found = forecast(rows[:-12], 12)
    assert list(pd.to_datetime(found.time)) == list(rows.time[-12:])
    assert error(found, rows.guests[-12:]) < 4


def test_a_planned_promotion_is_in_the_forecast(forecast, rng):
    days, offer = pd.date_range("2023-01-01", periods=320), (rng.random(320) < 0.25).astype(int)
    units = (60 + 50 * offer + 10 * (days.day_of_week > 4) + rng.normal(0, 3, 320)).round()
    rows = pd.DataFrame({"date": days, "offer": offer, "units": units})
    found = forecast(rows.assign(units=rows.units[:-14]), 14)
    assert offer[-14:].any() and error(found, units[-14:]) < 5
    assert list(found) == ["date", "prediction", "lower", "upper"]


def test_days_with_no_row_sold_nothing(forecast, rng):
    units = (rng.random(600) < 0.5) * (1 + rng.poisson(3, 600))
    rows = pd.DataFrame({"date": pd.date_range("2023-01-01", periods=600), "units": units})
    assert forecast(rows[units > 0], 30).prediction.sum() == pytest.approx(60, rel=0.25)


def test_what_was_never_negative_is_not_forecast_so(forecast, rng):
    days = pd.date_range("2022-01-03", periods=400)
    calls = (np.linspace(90, 3, 400) + rng.normal(0, 4, 400)).clip(0) * (days.day_of_week < 5)
    found = forecast(pd.DataFrame({"date": days, "calls": calls.round()}), 90)
    assert (found[["prediction", "lower", "upper"]] >= 0).all(axis=None)


def test_each_shop_gets_its_own_forecast_and_the_summary_leads_with_the_back_test(
    cli, tmp_path, rng
):
    days, levels = pd.date_range("2023-01-01", periods=214), {"Mill": 40, "Quay": 1500, "Top": 300}
    week = 1 + 0.5 * (days.day_of_week > 4)
    rows = pd.concat(
        pd.DataFrame({"date": days, "shop": shop, "sales": level * rng.normal(week, 0.03)})
        for shop, level in levels.items()
    ).round({"sales": 1})
    path, truth = saved(rows[rows.date < days[200]], tmp_path), rows[rows.date >= days[200]]
    lines = cli("train", path, "-o", "m.nnsim").out.splitlines()
    assert lines[1].startswith("Back-test") and "in each of 3 series" in lines[1]
    assert all(words in "".join(lines) for words in ("MASE", "WAPE", "Quay", "90% band held"))
    tested = json.loads(cli("evaluate", "m.nnsim", path, "--json").out)["backtest"]
    assert tested["mae"] < tested["last_value"]["mae"] and 0.75 < tested["coverage"] <= 1
    assert len(tested["mae_by_step"]) == tested["steps"] and len(tested["by_series"]) == 3

    found = pd.read_csv(io.StringIO(cli("forecast", "m.nnsim", path, "--steps", 14).out))
    assert list(found) == ["shop", "date", "prediction", "lower", "upper"]
    assert list(found.shop) == list(truth.shop)
    assert list(pd.to_datetime(found.date)) == list(truth.date)
    assert np.abs(found.prediction / truth.sales.to_numpy() - 1).mean() < 0.05
