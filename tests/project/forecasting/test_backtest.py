import json

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.project.forecasting.backtest import backtest
from tests.made_series import random_walk, sales

DAYS = pd.date_range("2023-01-01", periods=120)


def stores(count=4):
    rng, parts = np.random.default_rng(0), []
    for store in range(count):
        promo = (rng.random(len(DAYS)) < 0.2).astype(int)
        level = 50 * (store + 1) * (1 + 0.4 * (DAYS.day_of_week > 4)) * (1 + promo)
        own = {"date": DAYS, "store": f"s{store}", "promo": promo, "sales": rng.poisson(level)}
        parts.append(pd.DataFrame(own))
    return pd.concat(parts, ignore_index=True).astype({"sales": float})


def counted_steps():
    """Of unequal lengths, so they are aligned at their ends."""
    rows = stores().drop(columns=["date", "promo"])
    rows.insert(1, "step", rows.groupby("store").cumcount())
    return rows[rows.step < 120 - 15 * rows.store.str[1].astype(int)].reset_index(drop=True)


def back_test(rows, steps=None, **options):
    model = nnsim.train(rows, **options).project
    return backtest(model, model.model.encoding.read(rows), steps)


@pytest.mark.parametrize(
    ("rows", "steps", "options"),
    [
        (stores(), None, {"epochs": 2}),
        (stores(), 9, {"epochs": 2, "ahead": 3}),
        (counted_steps(), None, {"epochs": 2, "time": "step"}),
        (sales().assign(cost=sales(seed=3).sales), 8, {"ahead": 3, "input": "cost"}),
    ],
    ids=["plan", "fed back", "aligned at the ends", "one, with another input"],
)
def test_nothing_after_an_origin_in_any_series_reaches_its_predictions(rows, steps, options):
    tested = back_test(rows, steps, target="sales", **options)
    tried = tested.trials.candidates
    ages = tested.series.panel.presents[tried.series] - tried.origins
    row_ages = rows[::-1].groupby(rows.get("store", 0 * rows.sales)).cumcount() + 1
    assert np.isfinite(tested.prediction.upper).all()
    for age in ages.max(), int(np.median(ages)):
        changed, late = rows.copy(), row_ages[::-1] <= age
        for name in {"sales", "cost"} & set(rows):
            changed.loc[late, name] *= np.random.default_rng(0).uniform(-9, 9, late.sum())
        other = back_test(changed, steps, target="sales", **options)
        for before, after in zip(tested.prediction, other.prediction, strict=True):
            np.testing.assert_array_equal(before[ages >= age], after[ages >= age])
        assert not np.array_equal(tested.prediction.values, other.prediction.values)


def test_the_figures_are_those_of_the_listed_forecasts():
    rows = stores()
    tested = back_test(rows, target="sales", epochs=2)
    tried, table = (
        tested.trials.candidates,
        rows.pivot(index="store", columns="date", values="sales"),
    )
    values = np.pad(table.to_numpy(), [(0, 0), (0, tested.steps)], constant_values=np.nan)
    days = (tested.times - DAYS[0].timestamp() / 86400).round().astype(int)
    truth = values[tried.series[:, None], days]
    errors = np.abs(tested.prediction.values - truth)
    assert tested.origins > 3 and tested.steps > 7
    assert tested.figures()["mae"] == pytest.approx(np.nanmean(errors))
    assert tested.figures()["wape"] == pytest.approx(np.nansum(errors) / np.nansum(truth))
    assert tested.by_step() == pytest.approx(np.nanmean(errors, axis=0))
    assert tested.by_series()[2] == pytest.approx(np.nanmean(errors[tried.series == 2]))

    def before(days_back):
        return values[tried.series[:, None], days[:, :1] - days_back]

    last_week = before(7 - np.arange(tested.steps) % 7)
    assert tested.figures("last")["mae"] == pytest.approx(np.nanmean(np.abs(before(1) - truth)))
    assert tested.figures("seasonal")["mae"] == pytest.approx(np.nanmean(np.abs(last_week - truth)))
    assert tested.figures("seasonal")["mase"] == pytest.approx(1, abs=0.25)
    inside = (tested.prediction.lower <= truth) & (truth <= tested.prediction.upper)
    assert tested.coverage == pytest.approx(inside[~np.isnan(truth)].mean())

    listed = json.loads(json.dumps(tested.facts(), allow_nan=False))["by_series"]
    assert [each["mase"] for each in listed] == sorted(tested.by_series(measure="mase"))[::-1]


def test_a_network_that_loses_to_last_season_gives_way_and_says_so(capsys):
    pattern = np.resize([5.0, 80, 20, 60, 10, 90, 40], len(DAYS))
    noise = np.random.default_rng(0).normal(0, 0.2, len(DAYS))
    rows = pd.DataFrame({"date": DAYS, "sales": pattern + noise})
    model = nnsim.train(rows, net="mlp", window=2, epochs=1)
    assert model.figures["backtest"]["naive_share"] == 1
    assert model.figures["backtest"]["mae"] == model.figures["backtest"]["last_season"]["mae"]
    assert list(model.forecast(rows, 14).prediction) == 2 * list(rows.sales[-7:])
    assert 'The forecast is "same as last season"' in capsys.readouterr().err


def test_only_what_was_not_learnt_is_back_tested():
    rows = random_walk()
    model = nnsim.train(rows[:500])
    assert "backtest" not in model.evaluate(rows[:400])
    assert model.evaluate(rows[:500])["backtest"] == model.figures["backtest"]
    assert model.evaluate(rows)["backtest"]["origins"] == 200
    assert "backtest" not in nnsim.train(rows, test=0).figures
