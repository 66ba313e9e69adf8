import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.files import shipped
from tests.made_series import random_walk, sales, shops

pytestmark = pytest.mark.filterwarnings("ignore:The (rows are|series has)", "ignore:.*several rows")


def with_gaps(frame):
    frame = frame.assign(ads=np.random.default_rng(3).normal(size=len(frame)))
    frame.loc[[20, 76, 77, 78, 79], "sales"] = np.nan
    return frame


@pytest.mark.parametrize("options", [{}, {"net": "lstm", "ahead": 3, "input": "ads", "epochs": 5}])
def test_changing_the_future_changes_no_earlier_prediction(options):
    frame = with_gaps(sales(100))
    other = frame.copy()
    other.loc[80:, ["sales", "ads"]] = np.random.default_rng(0).normal(0, 1e4, (20, 2))
    one, two = (nnsim.train(each, **options).predict(each) for each in (frame, other))
    np.testing.assert_array_equal(one[:81], two[:81])
    assert np.isfinite(one[80]) and (one[81:] != two[81:]).all()


def test_the_validation_part_has_no_say_in_scaling_or_defaults():
    frame = sales(100)
    other = frame.assign(sales=np.where(frame.index < 65, frame.sales, -frame.sales))
    assert nnsim.train(frame).project.model.encoding == nnsim.train(other).project.model.encoding


def test_each_row_is_predicted_from_those_before_it_in_the_order_given():
    frame = sales()
    model = nnsim.train(frame, window=12, values="differences")
    answers = model.predict(frame)
    assert np.isnan(answers[:13]).all()
    assert np.abs(answers - frame.sales)[13:].max() < 15
    assert model.predict(frame[:50]) == pytest.approx(answers[:50], nan_ok=True)
    assert model.predict(frame[::-1]) == pytest.approx(answers[::-1], nan_ok=True)
    backwards = nnsim.train(frame[::-1], window=12, values="differences")
    np.testing.assert_array_equal(backwards.predict(frame), answers)


def test_values_with_no_dates_are_answered_unless_the_calendar_was_learnt():
    frame = sales()
    model = nnsim.train(frame, calendar="none")
    np.testing.assert_array_equal(model.predict(frame.sales.to_numpy()), model.predict(frame))
    with pytest.raises(nnsim.NnsimError, match='needs the column "month"'):
        nnsim.train(frame, calendar="year").predict(frame.sales.to_numpy())


def test_the_baselines_are_the_last_value_and_the_last_season():
    values = sales(100).sales
    figures = nnsim.train(sales(100)).figures["test"]
    for name, lag in (("last_value_rmse", 1), ("last_season_rmse", 12)):
        assert figures[name] == pytest.approx(np.sqrt((values.diff(lag)[80:] ** 2).mean()))
    assert figures["rmse"] < figures["last_season_rmse"] / 4


def test_the_correction_learns_what_a_line_cannot():
    values = [0.3]
    for _ in range(400):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    assert nnsim.train({"x": values}, kind="series").figures["test"]["r2"] > 0.95


@pytest.mark.parametrize("net", ["mlp", "tdnn", "elman", "lstm"])
def test_every_template_follows_a_trend(net):
    steps = np.arange(200)
    figures = nnsim.train({"x": 3 * steps + 20 * np.sin(steps)}, net=net, window=6).figures["test"]
    assert figures["rmse"] < figures["last_value_rmse"] / 4


@pytest.mark.parametrize("options", [{}, {"ahead": 5}, {"test": 0}, {"values": "percent"}])
def test_a_forecast_has_dates_and_a_band_that_holds_the_future(options):
    whole = sales(132)
    forecast = nnsim.train(whole[:120], **options).forecast(whole[:120], 12)
    future = whole.sales[120:].to_numpy()
    assert list(forecast.index.strftime("%Y-%m")) == list(whole.month[120:])
    assert np.abs(forecast.prediction - future).mean() < 10
    assert ((forecast.lower < future) & (future < forecast.upper)).sum() >= 9
    assert (forecast.upper - forecast.lower).max() < 100


def test_a_forecast_has_learnt_from_the_test_part_too():
    values = np.append(np.arange(80), 79 + 6 * np.arange(1, 21)) + np.sin(np.arange(100)) / 10
    model = nnsim.train({"x": values}, window=1, values="differences")
    assert model.forecast({"x": values}, 1).prediction.item() == pytest.approx(205, abs=0.5)
    assert model.predict({"x": [*values, np.nan]})[-1] < 204


def test_other_inputs_are_forecast_along_with_the_target():
    wave = np.sin(np.arange(210) / 3)
    frame = pd.DataFrame({"lead": 5 + wave, "y": 10 * np.roll(wave, 4)})[4:]
    forecast = nnsim.train(frame[:-6], input="lead", window=3).forecast(frame[:-6], 6)
    assert forecast.prediction.to_numpy() == pytest.approx(frame.y[-6:], abs=0.1)
    assert forecast.prediction_lead.to_numpy() == pytest.approx(frame.lead[-6:], abs=0.02)


def test_a_few_recent_rows_are_continued_by_the_model_as_it_is():
    frame = sales()
    model = nnsim.train(frame, window=12)
    next_month = pd.concat([frame, pd.DataFrame({"month": ["2023-01"]})])
    assert model.forecast(frame[-14:], 1).prediction.item() == pytest.approx(
        model.predict(next_month)[-1]
    )
    with pytest.raises(nnsim.NnsimError, match="needs 13 values"):
        model.forecast(frame[-5:], 1)


def test_a_later_zero_gives_no_infinity():
    frame = random_walk()
    model = nnsim.train(frame, values="percent", window=3)
    frame.loc[590, "close"] = 0
    answers = model.answers(frame)
    assert np.isfinite(answers.prediction[4:]).all() and answers.unfamiliar[591]


def test_repeated_dates_get_one_answer_and_count_once():
    model = nnsim.train(shops(), window=12, sum=True)
    np.testing.assert_allclose(*np.split(model.predict(shops()), 2), rtol=1e-6)
    assert model.evaluate(shops())["examples"] == 96 - 13


@pytest.mark.parametrize(
    "name", ["sunspots-window", "sunspots-time-delay", "sunspots-elman", "price"]
)
def test_the_samples_beat_the_last_value(name):
    figures = nnsim.train(shipped("samples") / name / "project.nnsim").figures["test"]
    assert figures["rmse"] < 0.9 * figures["last_value_rmse"]


def test_time_delay_recognises_the_shifted_pattern_and_a_dense_network_does_not():
    sample = shipped("samples") / "shifted-pattern" / "project.nnsim"
    shifted = {f"t{step}": int(bit) for step, bit in enumerate("0000111001", 1)}
    for seed in range(5):
        assert nnsim.train(sample, seed=seed).predict(shifted) == "yes"
        assert nnsim.train(sample, seed=seed, net="dense:8:relu").predict(shifted) == "no"
