from datetime import datetime

import numpy as np
import pytest

from nnsim.data.readers import table_from_cells
from nnsim.data.table import label_key
from nnsim.errors import NnsimError


def column(*cells, name="x"):
    return table_from_cells([name], [[cell] for cell in cells]).columns[0]


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)).total_seconds() / 86400


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        " .28 ": 0.28,
        "3504.": 3504,
        "1.5E-3": 0.0015,
        "20,5": 20.5,
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1\u00a0234,5": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "12.3%": 0.123,
        "$12": 12,
        "-$1,200": -1200,
        "12 €": 12,
        "(3.25)": -3.25,
        "3.25-": -3.25,
        "−3.25": -3.25,
        "２０．５": 20.5,
    }.items(),
)
def test_numbers_as_people_write_them(cell, value):
    assert column(cell).type == "number"
    assert column(cell).numbers().tolist() == [value]


@pytest.mark.parametrize("cell", ["inf", "1e999", "1_000", "1,2,3", "10²", "(3", "--3", "5 kg"])
def test_a_stray_among_numbers_is_named(cell):
    found = column("1", "2.5", cell, "4")
    assert (found.type, found.strays()) == ("number", (cell,))
    assert f"Column 'x', line 3: '{cell}' is not a number" in found.problem
    with pytest.raises(NnsimError, match="line 3"):
        found.numbers()
    np.testing.assert_equal(found.numbers(found.strays()), [1, 2.5, np.nan, 4])


def test_missing_numbers():
    found = column("1", "", "?", "NA", "NaN", "#N/A", "n/a", "-", "#DIV/0!")
    assert (found.type, found.problem) == ("number", None)
    assert np.isnan(found.numbers()).tolist() == [False] + [True] * 8
    assert found.categories()[0].tolist() == [0] + [-1] * 8
    assert not found.numbers().flags.writeable


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0", "1", "1"], "number"),
        (["", ""], "number"),
        (["00123", "04500", "99999"], "category"),
        (["12345678901234567", "12345678901234568"], "category"),
        (["2", "4", "more"] * 4, "category"),
        (["None", "Gas", "None"], "category"),
        (["1.2.10", "1.3.11"], "category"),
        (["19580329", "19580405"], "date"),
        (["19580329", "19581399", "20010101"], "number"),
        (["A fine film indeed", "Not worth the time"], "text"),
        ([f"id{i}" for i in range(30)], "text"),
        (["<0.1"] * 20 + [str(i) for i in range(20)], "number"),
    ],
)
def test_types(cells, kind):
    assert column(*cells).type == kind


def test_labels_merge_under_their_commonest_spelling():
    found = column("YES", "yes ", "None", "yes", "?", "Na")
    codes, labels = found.categories()
    assert (codes.tolist(), labels) == ([0, 0, 1, 0, -1, 2], ("yes", "None", "Na"))
    assert found.categories(("none",))[1] == ("yes", "Na")


@pytest.mark.parametrize(
    "pair", [(">50K.", ">50K"), ("1", "1.0"), ("100", "1e2"), ("-0", "0"), ("é", "e\u0301")]
)
def test_spellings_of_one_label(pair):
    assert label_key(pair[0]) == label_key(pair[1])


def test_different_labels_stay_apart():
    labels = ["A+", "A-", "A", "<=50K", ">50K", "1.5", "15", "150", "007", "7", ".", "..", "é", "e"]
    labels += ["12345678901234567", "12345678901234568"]
    assert len(set(map(label_key, labels))) == len(labels)


@pytest.mark.parametrize(
    ("cell", "moment"),
    {
        "2004-03-25": (2004, 3, 25),
        "2004/3/25": (2004, 3, 25),
        "25.03.2004": (2004, 3, 25),
        "3/25/04": (2004, 3, 25),
        "20040325": (2004, 3, 25),
        "25-Mar-04": (2004, 3, 25),
        "March 25, 2004": (2004, 3, 25),
        "1749-01": (1749, 1, 1),
        "2004-Q2": (2004, 4, 1),
        "3/25/2004 6:00 PM": (2004, 3, 25, 18),
        "2004-03-25T08:00:00+02:00": (2004, 3, 25, 6),
    }.items(),
)
def test_dates(cell, moment):
    found = column(cell, "")
    assert found.type == "date"
    np.testing.assert_equal(found.days(), [days(*moment), np.nan])


def test_serial_numbers_are_dates_under_that_name_or_on_a_calendar():
    assert column("45306").type == "number"
    assert column("45306", name="Order date").type == "date"
    assert column("45306", name="day").type == "date"
    weekly, working = range(45306, 45500, 7), [d for d in range(45306, 45340) if d % 7 > 1]
    for serials, kind in ((weekly, "date"), (working, "date"), (range(45306, 45340), "number")):
        assert column(*map(str, serials)).type == kind
    assert column("45306").days().tolist() == [days(2024, 1, 15)]


def test_day_and_month_are_settled_or_asked_for():
    assert column("10.03.2004", "25.03.2004").day_first is True
    assert column("10/03/2004", "03/25/2004").day_first is False
    unsettled = column("01.01.2004", "10.03.2004")
    assert (unsettled.type, unsettled.day_first) == ("date", None)
    assert "line 2: '10.03.2004' may have the day or the month first" in unsettled.problem
    assert unsettled.days(True)[1] == days(2004, 3, 10)
    assert unsettled.days(False)[1] == days(2004, 10, 3)


def test_an_impossible_date_is_named():
    found = column("2023-02-27", "2023-02-28", "2023-02-29")
    assert "line 3: '2023-02-29' is not a date" in found.problem
    assert np.isnan(found.days(missing=found.strays())[2])


@pytest.mark.parametrize(
    ("extra", "stand_in"),
    [
        (["-999", "-999.0"], "-999"),
        (["-9.99"] * 3, "-9.99"),
        (["9999"] * 2, "9999"),
        (["-999"], None),
        (["0"] * 5, None),
        (["30"] * 5, None),
    ],
)
def test_stand_ins(extra, stand_in):
    found = column(*map(str, range(10, 25)), *extra)
    assert found.stand_in() == stand_in
    if stand_in:
        assert np.isnan(found.numbers((stand_in,))).sum() == len(extra)
