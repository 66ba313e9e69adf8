"""Default forecasts where there is little to learn from."""

import numpy as np
import pandas as pd
import pytest

import nnsim

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("unit", "length", "steps"), [("QS", 32, 8), ("MS", 36, 12)])
def test_a_few_short_series_keep_growing(unit, length, steps):
    rng, dates = np.random.default_rng(0), pd.date_range("2000-01-01", periods=length, freq=unit)
    values = np.outer([2e3, 8e4, 6e4], 1.02 ** np.arange(length + steps))
    values *= rng.normal(1, 0.002, values.shape)
    frame = pd.concat(
        pd.DataFrame({"date": dates, "country": name, "y": own[:length]})
        for name, own in zip("ABC", values, strict=True)
    )
    forecast = nnsim.train(frame, target="y").forecast(frame, steps)
    assert forecast.prediction.to_numpy() == pytest.approx(values[:, length:].ravel(), rel=0.03)


def test_holidays_that_were_hardly_seen_do_no_harm():
    rng, dates = np.random.default_rng(2), pd.date_range("2024-01-01", periods=134)
    usual = 200 * np.array([1, 1, 1, 1, 1.3, 1.8, 0.5])[dates.day_of_week]
    price = rng.choice([2.5, 2.5, 2.5, 1.99], 134)
    sales = rng.poisson(usual * (2.5 / price) ** 3)
    frame = pd.DataFrame({"date": dates, "price": price, "sales": sales})[:120]
    forecast = nnsim.train(frame, target="sales", holidays="DE").forecast(frame, 14)
    assert np.abs(forecast.prediction - usual[120:]).mean() < 30
