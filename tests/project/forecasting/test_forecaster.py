import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.errors import Cancelled
from nnsim.project.forecasting.forecaster import Forecaster
from tests.project.forecasting.test_backtest import DAYS, stores


@pytest.fixture(scope="module")
def model():
    return nnsim.train(stores(), target="sales", epochs=4)


def forecaster(model, rows, *arguments):
    return Forecaster(model.project, model.project.model.encoding.read(rows), *arguments)


def test_any_number_of_steps_keeps_each_series_level(model, capsys):
    forecast = model.forecast(stores(), 300)
    assert list(forecast) == ["store", "prediction", "lower", "upper"]
    assert list(forecast.index) == 4 * list(pd.date_range("2023-05-01", periods=300))
    last_week = forecast.groupby("store").tail(7).groupby("store").prediction.mean()
    assert list(last_week) == pytest.approx([56, 111, 167, 223], rel=0.35)
    assert (forecast.lower >= 0).all() and (forecast.lower < forecast.upper).all()
    said = capsys.readouterr().err
    assert "extrapolated" in said and 'no plan gives "promo"' in said


def test_short_new_and_stopped_series_get_answers(model, capsys):
    odd = [
        pd.DataFrame({"date": DAYS[-2:], "store": "short", "promo": 0, "sales": [10, 20]}),
        pd.DataFrame({"date": DAYS[-1:] + pd.Timedelta(days=1), "store": "new", "promo": 0}),
        stores(1)[:60].assign(store="stopped"),
    ]
    forecast = model.forecast(pd.concat([stores(), *odd]), 3)
    assert np.isfinite(forecast.drop(columns="store")).all(axis=None)
    own = dict(list(forecast.groupby("store")))
    assert own["short"].prediction.between(15, 20).all()
    assert own["new"].prediction.between(40, 250).all()
    assert own["stopped"].index[0] == DAYS[60] and own["new"].index[0] == own["s0"].index[0]
    said = capsys.readouterr().err
    assert all(f"{name})" in said for name in ("short", "new", "stopped"))


def test_only_a_series_that_has_gone_negative_may_be_forecast_so(model):
    rows = stores()
    rows.loc[(rows.store == "s0") & (rows.date >= DAYS[-20]), "sales"] -= 300
    rows.loc[(rows.store == "s1") & (rows.date >= DAYS[-20]), "sales"] = 0
    lowest = model.forecast(rows, 7).groupby("store").min()
    assert lowest.prediction["s0"] < -50 and (lowest.lower[1:] >= 0).all()


def test_an_edited_plan_moves_its_own_series_and_trains_nothing(model):
    tomorrow = stores().groupby("store").tail(1).assign(promo=0, sales=np.nan)
    rows = pd.concat([stores(), tomorrow.assign(date=DAYS[-1] + pd.Timedelta(days=1))])
    made, doing = forecaster(model, rows), set()
    before = made.forecast(1)
    plan = made.series.with_plan(2, int(before.origins[2]), "promo", 1)
    after = made.forecast(1, plan, lambda what, _: doing.add(what))
    assert after.values[2] > 1.2 * before.values[2] and after.plan[2].item() == 1
    assert (np.delete(after.values, 2) == np.delete(before.values, 2)).all()
    assert doing == {"Forecasting"} and made.suits(5) and not made.suits(40)


def test_it_can_be_cancelled_while_it_learns(model):
    def cancel(doing, _):
        if "5 networks" in doing:
            raise Cancelled

    with pytest.raises(Cancelled):
        forecaster(model, stores(), 7, cancel)


def test_a_model_alone_does_not_measure_its_band_on_what_it_learnt(model):
    alone = nnsim.TrainedModel(model.project.model_alone())
    assert alone.forecast(stores(), 7).equals(model.forecast(stores(), 7))
    assert alone.evaluate(stores())["backtest"] == model.evaluate(stores())["backtest"]


def test_a_promotion_on_the_last_day_does_not_stand_in_for_the_plan():
    rng = np.random.default_rng(0)
    price = np.append(rng.choice([2.5] * 5 + [2.0], len(DAYS) - 1), 2.0)
    rows = pd.DataFrame({"date": DAYS, "price": price, "y": rng.poisson(200 * (2.5 / price) ** 3)})
    forecast = nnsim.train(rows, target="y", window=1).forecast(rows, 7)
    assert forecast.prediction.mean() == pytest.approx(200, rel=0.15)


@pytest.mark.parametrize(
    ("step", "season", "length"), [("D", 7, 15), ("MS", 12, 14), ("W", 52, 70)]
)
@pytest.mark.parametrize("seasonal", [True, False])
def test_a_short_series_repeats_its_season_only_if_it_has_one(
    step, season, length, seasonal, capsys
):
    rng, count = np.random.default_rng(0), length + season
    y = np.resize(rng.uniform(50, 250, season), count) if seasonal else 50 + 5.0 * np.arange(count)
    dates = pd.date_range("2020-01-01", periods=count, freq=step)
    rows = pd.DataFrame({"date": dates, "y": y + rng.normal(0, 1, count)})[:length]
    forecast = nnsim.train(rows, target="y").forecast(rows, season)
    assert np.abs(forecast.prediction - y[length:]).mean() < (3 if seasonal else 2 * season)
    assert ("beat the network on the whole series" in capsys.readouterr().err) == seasonal


def test_one_odd_series_does_not_widen_the_band_of_the_others():
    rng = np.random.default_rng(0)
    shops = [pd.DataFrame({"date": DAYS, "shop": s, "y": rng.poisson(50, len(DAYS))}) for s in "NS"]
    odd = pd.DataFrame({"date": DAYS[-24:], "shop": "X", "y": [5] * 12 + [40] * 12})
    rows = pd.concat([*shops, odd])
    usual = nnsim.train(rows, target="y", epochs=4).forecast(rows, 1).query("shop != 'X'")
    assert usual.lower.between(25, 45).all() and usual.upper.between(55, 85).all()


def test_a_calm_test_part_does_not_set_a_lone_series_band():
    noise = np.random.default_rng(0).normal(0, 1, len(DAYS))
    noise[: -len(DAYS) // 4] *= 10
    rows = pd.DataFrame({"date": DAYS, "y": 100 + noise})
    forecast = nnsim.train(rows, target="y").forecast(rows, 1)
    assert 12 < (forecast.upper - forecast.lower).item() < 40


def test_a_series_that_is_mostly_gaps_does_not_get_a_narrow_band(model):
    rows = pd.concat([stores(), stores(1).iloc[[16, 20, -1]].assign(store="gaps")])
    with pytest.warns(UserWarning, match="no row"):
        own = model.forecast(rows, 1).groupby("store").first()
    width = (own.upper - own.lower) / own.prediction
    assert width["gaps"] > 0.8 * width["s0"]
