import warnings

import pandas as pd
import pytest

import nnsim
from nnsim.data.readers import table_from_memory


@pytest.mark.parametrize(
    "names",
    [
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "Jan Feb Mar Apr May June July Aug Sept Oct Nov Dec",
    ],
)
def test_a_year_beside_a_named_month_is_a_monthly_series(names):
    months = range(43)
    frame = pd.DataFrame({"Jahr": [2020 + n // 12 for n in months]})
    frame = frame.assign(Monat=(names.split() * 4)[:43], Umsatz=[n % 12 + 9.5 for n in months])
    forecast = nnsim.train(frame, target="Umsatz", epochs=1).forecast(frame, 2)
    assert list(forecast.index.strftime("%Y-%m")) == ["2023-08", "2023-09"]


@pytest.mark.parametrize(
    ("start", "every", "form", "following"),
    [
        ("2019-01", "MS", "%b-%y", "2023-01-01"),
        ("1966-01", "MS", "%b-%y", "1970-01-01"),
        ("2020-11-02", "W-MON", "%G-W%V", "2021-10-04"),
    ],
)
def test_months_as_excel_shows_them_and_iso_weeks_are_times(start, every, form, following):
    times = pd.date_range(start, periods=48, freq=every).strftime(form)
    frame = pd.DataFrame({"when": times, "sales": [n % 5 + 9.5 for n in range(48)]})
    forecast = nnsim.train(frame, target="sales", epochs=1).forecast(frame, 1)
    assert forecast.index[0] == pd.Timestamp(following)


@pytest.mark.parametrize("days", [20, 90, 365])
def test_days_with_no_year_are_not_taken_for_months(days):
    cells = pd.date_range("2023-01-01", periods=days).strftime("%b-%d")
    assert table_from_memory({"when": list(cells)}).column("when").type != "date"


def sales(times):
    return pd.DataFrame({"date": times, "sales": [n % 5 + 9.5 for n in range(len(times))]})


@pytest.mark.parametrize("every", ["SMS", "SME", "14D"])
def test_twice_a_month_is_no_fortnight(every):
    times = pd.date_range("2022-01-01", periods=54, freq=every)
    frame = sales(times[:50])
    assert list(nnsim.train(frame, epochs=1).forecast(frame, 4).index) == list(times[50:])


def test_a_few_rows_with_no_key_are_no_series():
    one = sales(pd.date_range("2024-01-01", periods=60))
    frame = pd.concat([one.assign(shop="N"), one.assign(shop="S")], ignore_index=True)
    frame.loc[[20, 70], "shop"] = None
    with warnings.catch_warnings(action="ignore"):
        forecast = nnsim.train(frame, target="sales", epochs=1).forecast(frame, 1)
    assert list(forecast.shop) == ["N", "S"]


def test_a_daily_model_refuses_weekly_rows():
    model = nnsim.train(sales(pd.date_range("2024-01-01", periods=60)), epochs=1)
    with pytest.raises(nnsim.NnsimError, match="7 days apart"):
        model.forecast(sales(pd.date_range("2024-01-01", periods=30, freq="W")), 2)
