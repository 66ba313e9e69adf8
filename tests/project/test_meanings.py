"""What was guessed about a table holds for the rows that its model is asked about."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.readers import table_from_memory
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from tests.data.tables.test_column_meaning import ROWS, X, Y, guess, opened

HOURS = pd.date_range("2024-01-01", periods=ROWS, freq="17h")
MONTHS = pd.date_range("1960-01-01", periods=ROWS, freq="MS")


def years_of(days):
    return days.astype("M8[D]").astype("M8[Y]").astype(int) + 1970


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S", "%a, %d %b %Y %H:%M:%S ", "%d.%m.%Y %H:%M"])
def test_hour_and_weekday_are_those_of_the_clock(form):
    offsets = np.where(HOURS.month % 2, "+02:00", "-0800")
    dataset, table = opened({"at": list(HOURS.strftime(form) + offsets), "y": Y})
    (feature,) = dataset.prepare(table).encoding.features
    hours, days = np.array(feature.hot_names)[feature.inputs(table.column("at")).hot]
    assert hours.tolist() == list(HOURS.strftime("at: %H:00"))
    assert days.tolist() == list("at: " + HOURS.day_name())
    in_utc = feature.column.changed(calendar=False).values(table.column("at"))
    assert in_utc[0] == pytest.approx(19_723 - 2 / 24, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "first", "last", "guessed"),
    [
        ("birth_date", 1940, 1999, True),
        ("DOB", 1930, 2015, True),
        ("born", 1929, 1938, True),
        ("date", 1960, 1985, True),
        ("date", 1905, 1990, True),
        ("date", 1975, 2024, False),
        ("date", 2020, 2035, False),
        ("maturity", 2020, 2060, False),
    ],
)
def test_two_digit_years_get_their_century(name, first, last, guessed, monkeypatch):
    monkeypatch.setattr(
        "nnsim.data.columns.two_digit_years.date", type("", (), {"today": lambda: HOURS[0]})
    )
    days = pd.date_range(f"{first}-01-01", f"{last}-12-31", periods=ROWS)
    settings, column = guess(list(days.strftime("%m/%d/%y")), name)
    assert years_of(settings.values(column)).tolist() == days.year.tolist()
    assert ("two-digit" in settings.note) == (settings.first_year != 1969) == guessed


def test_new_rows_get_the_century_of_the_training_rows():
    model = nnsim.train({"born": list(MONTHS.strftime("%d %b %y")), "y": Y}, epochs=2, kind="table")
    short, full = (model.predict({"born": f"1 Jan {year}"}) for year in (62, 1962))
    assert short == full != model.predict({"born": "1 Jan 2062"})


def test_years_written_in_full_stay_as_they_are():
    settings, column = guess(list(MONTHS.strftime("%d %b 20%y")))
    assert settings.first_year == 1969 and years_of(settings.values(column))[0] == 2060


@pytest.mark.parametrize(
    "cells",
    [
        [f"{day.year}年{day.month:02}月01日" for day in MONTHS],
        [f"{day.year}년 {day.month}월" for day in MONTHS],
        [f"Q{day.quarter} {day.year}" for day in MONTHS],
        list(MONTHS.year * 100 + MONTHS.month),
    ],
)
def test_further_forms_of_dates(cells):
    settings, column = guess(cells)
    assert settings.type == "date"
    assert settings.values(column)[::3].tolist() == (MONTHS[::3] - pd.Timestamp(0)).days.tolist()


@pytest.mark.parametrize(
    ("name", "values"), [("a", 200_001 + np.arange(ROWS)), ("a", 200_001 + np.arange(ROWS) % 9)]
)
def test_numbers_that_are_no_months(name, values):
    assert guess(values, name)[0].type != "date"


def test_quarters_can_name_columns(tmp_path):
    rows = "".join(f"shop {i},{i},{2 * i}\n" for i in range(9))
    (path := tmp_path / "wide.csv").write_text("shop,Q1 2000,Q2 2000\n" + rows)
    assert TableDataset(name="Data", path=path).read().columns[1].name == "Q1 2000"


def test_old_projects_still_take_such_dates_for_labels():
    cells = [f"Q{day.quarter} {day.year}" for day in MONTHS]
    table = table_from_memory({"a": cells, "y": Y})
    columns = [ColumnSettings(name="a", type="category"), ColumnSettings(name="y", role="target")]
    assert TableDataset(name="Data", columns=columns).guessed(table).column("a").type == "category"
    assert len(table.column("a").content()) == 4 * ROWS  # a checksum for each label


@pytest.mark.filterwarnings("ignore:Line 4 was left out")
@pytest.mark.parametrize(("known", "answered"), [("Total", 3), ("Eni", 2)])
def test_a_company_called_total_is_answered_though_names_are_ignored(known, answered, tmp_path):
    names = [known, *(f"Firm {i}" for i in range(1, ROWS))]
    model = nnsim.train({"company": names, "x": X, "y": Y}, target="y", epochs=1)
    (path := tmp_path / "new.csv").write_text("company,x\nShell,10\nBP,20\nTotal,30\n")
    assert len(model.predict(path)) == answered


@pytest.mark.parametrize("tells", [True, False])
def test_classes_collected_one_after_another_are_not_rare(tells):
    kind = np.arange(300) // 100
    data = {"date": HOURS[:300], "a": X[:300] + 5 * kind * tells, "y": np.array(list("pqr"))[kind]}
    model = nnsim.train(data, target="y", ignore=["date"], split_by="date")
    assert "rare_found" not in model.evaluate(data)
    assert ("No better than guessing" in model.project.current_run.verdict.text) != tells
