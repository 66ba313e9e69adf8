import numpy as np
import pandas as pd
import pytest

from tests.data.series.reading import crossed, days, mended, read, said

RNG = np.random.default_rng(0)
COUNTS = 1 + RNG.poisson(2, 300)
SOME, FEW = RNG.random(300) < 0.6, RNG.random(300) < 0.15
DRIFTING = (6 + 5 * np.sin(np.arange(300) / 20)).round()


def recorded(name, values, kept=SOME):
    return pd.DataFrame({"date": days(300), name: values})[kept]


@pytest.mark.parametrize(
    "frame",
    [
        recorded("units", COUNTS),
        recorded("y", COUNTS),
        recorded("qty", COUNTS, FEW),
        recorded("orders", 10 * RNG.integers(1, 40, 300)),
    ],
)
def test_days_with_no_row_sold_nothing(frame):
    series = read(frame)
    whole = frame.set_index("date").iloc[:, 0].asfreq("D", fill_value=0)
    assert series.actual[:, 0].tolist() == series.values[:, 0].tolist() == whole.tolist()
    assert "--absent missing" in said(series)


@pytest.mark.parametrize(
    "frame",
    [
        recorded("price", COUNTS),
        recorded("unit_price", COUNTS),
        recorded("temperature", COUNTS),
        recorded("value", DRIFTING),
        recorded("value", 400 + COUNTS),
        recorded("units", COUNTS - 1),
        recorded("units", COUNTS + 0.5),
        recorded("units", 1000 * COUNTS, RNG.random(300) < 0.95),
        recorded("units", COUNTS, np.abs(np.arange(300) - 150) > 20),
    ],
)
def test_prices_and_a_sensors_gaps_are_not_zero(frame):
    series = read(frame)
    assert np.isnan(series.actual).sum() == series.absent_steps > 0


def test_one_click_changes_it_either_way():
    assert np.nanmin(mended(recorded("units", COUNTS), "Treat them as missing").actual) == 1
    assert mended(recorded("value", 400 + COUNTS), "Treat them as zero").actual.min() == 0


def test_each_product_is_filled_from_its_first_sale_to_the_present():
    frame = crossed(product=list("abc"), date=days(100)).assign(sales=COUNTS)
    kept = SOME & ~frame.index.isin([*range(80, 100), *range(100, 130)])
    kept[[0, 130, 200, 299]] = True
    panel = read(frame[kept]).panel
    assert panel.lengths.tolist() == [100, 70, 100]
    assert panel.values[:100, 0].tolist() == (COUNTS * kept)[:100].tolist()


def test_closed_days_are_not_filled():
    frame = recorded("units", COUNTS)
    series = read(frame[frame.date.dt.day_of_week < 6])
    assert series.calendar.weekdays == "1111110" and series.columns.absent == "zero"


def test_a_price_that_comes_only_with_a_sale_is_no_plan():
    frame = pd.DataFrame({"date": days(300), "price": RNG.random(300), "units": COUNTS})
    columns = read(frame[SOME]).columns
    assert (columns.absent, columns.planned) == ("zero", ())
