"""People, groups, times and codes under names in any language, and their look-alikes."""

import numpy as np
import pandas as pd
import pytest

from nnsim.data.tables.guesses.columns import PERSONAL
from nnsim.project.create import Options, start

ROWS = 800
WHO = np.repeat(np.arange(80), 10)
DAYS = pd.bdate_range("2000-01-03", periods=ROWS)
IDS = np.array([f"K{700_000 + 137 * i}" for i in range(80)])[WHO]
WORDS = [f"{a}{b}ton" for a in "BCDFGHLMNP" for b in ("a", "e", "i", "o", "u", "ar", "el", "in")]
NAMES = np.array([f"{word} Berg" for word in WORDS])[WHO]
SIZES = [998, 1197, 1248, 1498, 1598, 1968, 2179, 2494]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def prepared(frame, target="y"):
    return start(frame, Options(target=[target], kind="table"))[1]


def table(**columns):
    """With noise for further inputs, and for the target unless that is given."""
    noise = np.random.default_rng(1).normal(size=(4, ROWS)).round(2)
    return pd.DataFrame(columns | dict(zip("abc", noise, strict=False)) | {"y": noise[3]} | columns)


def visits(rng, name, values, constant=("age", "height")):
    fixed = {each: rng.integers(20, 80, 80)[WHO] for each in constant}
    ill = np.where(rng.random(ROWS) < 0.02, "ja", rng.choice(["ja", "nein"], 80)[WHO])
    return table(**{name: values}, **fixed).assign(y=ill)


@pytest.mark.parametrize(
    "name",
    ["Patientennummer", "MRN", "USUBJID", "cust_no", "paciente", "PatNr", "pid", "id_cliente"],
)
@pytest.mark.parametrize("values", [IDS, 10_000 + 37 * WHO], ids=["text", "number"])
def test_a_person_is_known_by_the_name(name, values):
    found = prepared(table(**{name: values}))
    assert found.parts.by == name and found.dataset.column(name).reason == PERSONAL


@pytest.mark.parametrize(
    ("name", "values", "constant"),
    [
        ("Name", NAMES, ()),
        ("患者", IDS, ("age",)),
        ("患者", WHO + 1, ("Alter",)),
        ("wer", NAMES, ("age",)),
        ("wer", [f"{('Anna', 'Jan', 'Uwe')[i % 3]} {WORDS[i]}" for i in WHO], ()),
        ("wer", [f"0171 {2_000_000 + 911 * i}" for i in WHO], ()),
    ],
)
def test_a_person_is_known_by_the_values(rng, name, values, constant):
    found = prepared(visits(rng, name, values, constant))
    assert found.parts.by == name and found.dataset.column(name).reason == PERSONAL


@pytest.mark.parametrize(
    ("name", "values"),
    [("thing", IDS), ("thing", 10_000 + 37 * WHO), ("thing", np.array(WORDS)[WHO])],
)
def test_what_other_columns_are_constant_by_is_a_group_and_stays_an_input(rng, name, values):
    frame = visits(rng, name, values, ("width", "depth")).assign(y=rng.normal(size=ROWS))
    found = prepared(frame.sample(frac=1, random_state=0))
    assert found.parts.by == name and found.dataset.column(name).role == "input"


def test_ids_that_settle_a_number_target_are_groups(rng):
    y = rng.normal(size=80)[WHO] + rng.normal(0, 0.1, ROWS)
    assert prepared(table(thing=IDS, y=y)).parts.by == "thing"


def test_a_machine_has_an_age_too(rng):
    found = prepared(visits(rng, "machine", IDS))
    assert found.parts.by == "machine" and found.dataset.column("machine").role == "input"


def test_what_goes_with_the_age_is_no_person(rng):
    age = rng.integers(20, 80, ROWS)
    bands = [f"from {each // 5 * 5}" for each in age]
    found = prepared(table(cohort=2020 - age, band=bands, points=age + 7, age=age))
    assert found.parts.by is None and not found.dataset.with_role("ignored")


def test_a_surname_is_left_out_but_is_no_group(rng):
    found = prepared(table(Nachname=rng.choice(WORDS, ROWS)))
    assert found.parts.by is None and found.dataset.column("Nachname").reason == PERSONAL


@pytest.mark.parametrize("matters", [0, 1])
@pytest.mark.parametrize(
    ("name", "values", "unit"),
    [
        ("owner", range(4), ""),
        ("passenger", range(1, 7), ""),
        ("passenger_number", range(1, 7), ""),
        ("household", range(1, 8), ""),
        ("visitor", range(40), ""),
        ("visitor", range(10_000, 90_000), ""),
        ("staff", np.exp(np.random.default_rng(0).normal(3, 1.6, 999)).astype(int) + 1, ""),
        ("child", range(6), ""),
        ("family", range(8), ""),
        ("engine", SIZES, ""),
        ("engine", SIZES, " CC"),
        ("battery", range(3000, 6001, 100), ""),
    ],
)
def test_counts_and_sizes_are_ordinary_numbers(rng, name, values, unit, matters):
    amounts = rng.choice(values, ROWS)
    y = matters * amounts / amounts.std() + rng.normal(0, 0.3, ROWS)
    found = prepared(table(**{name: [f"{each}{unit}" for each in amounts]}, y=y))
    column = found.dataset.column(name)
    assert (found.parts.by, column.role, column.type) == (None, "input", "number")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("subject", WORDS[:14]),
        ("subject", WORDS[:30]),
        ("owner", ["First Owner", "Second Owner", "Third Owner"]),
        ("town", [f"New {word}" for word in WORDS[:30]]),
        ("patent_no", ["A", "B", "C"]),
    ],
)
def test_kinds_are_ordinary_categories(rng, name, values):
    found = prepared(table(**{name: rng.choice(values, ROWS)}))
    assert (found.parts.by, found.dataset.column(name).role) == (None, "input")


@pytest.mark.parametrize("name", ["driver", "engine"])
def test_the_same_names_are_groups_where_the_numbers_say_which(rng, name):
    assert prepared(table(**{name: WHO // 2 + 1})).parts.by == name
    which = rng.integers(1, 31, ROWS)
    assert prepared(table(**{name: which}, y=rng.normal(size=31)[which])).parts.by == name


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("last_trade_date", DAYS),
        ("date", DAYS.where(np.arange(ROWS) % 4 > 0)),
        ("Jahr", 1990 + WHO // 4),
        ("年", 1990 + WHO // 4),
        ("yyyymm", DAYS.strftime("%Y%m").astype(int)),
        ("quarter", [f"Q{day.quarter} {day.year}" for day in DAYS]),
        ("season", [f"{2000 + i // 4}/{1 + i // 4:02}" for i in WHO]),
        ("when", [f"KW{day.week} {day.isocalendar().year}" for day in DAYS]),
    ],
)
@pytest.mark.parametrize("step", [1, -1], ids=["forwards", "backwards"])
def test_the_latest_rows_are_held_out(name, values, step):
    parts = prepared(table(**{name: values})[::step]).parts
    places = np.arange(ROWS)[::step]
    assert (parts.by, parts.in_time) == (name, True)
    assert places[parts.training].max() < places[parts.test].min()


@pytest.mark.parametrize(
    "name", ["Geburtstag", "data_nascimento", "geboortedatum", "birthdt", "BRTHDTC", "Geb.-Datum"]
)
def test_a_birth_date_is_no_time_even_in_order(name):
    assert prepared(table(**{name: DAYS})).parts.by is None


def test_dates_in_no_order_are_judged_by_their_name_and_their_spread(rng):
    long_ago = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(0, 18_000, ROWS), "D")
    assert prepared(table(生日=long_ago)).parts.by is None
    assert prepared(table(date=long_ago)).parts.by == "date"
    assert prepared(table(日期=rng.permutation(DAYS))).parts.by == "日期"
    assert prepared(table(last_login=rng.permutation(DAYS))).parts.by is None
    assert prepared(table(week=rng.integers(24, 42, ROWS))).parts.by is None
    assert prepared(table(Baujahr=1990 + WHO // 4)).parts.by is None


def classes_of(rng, name, codes):
    which = rng.integers(0, len(codes), ROWS)
    inputs = rng.normal(0, 2, (len(codes), 4))[which] + rng.normal(size=(ROWS, 4))
    return pd.DataFrame(inputs, columns=list("abcd")).assign(**{name: np.array(codes)[which]})


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("Fehlercode", [11, 12, 21, 35, 47, 53]),
        ("fault", [10, 20, 30, 40, 50, 60]),
        ("account", [4000, 4100, 4200, 6000, 6300, 7000]),
        ("Sorte", [1, 2, 3, 4, 5]),
    ],
)
def test_a_target_whose_order_means_nothing_holds_classes(rng, name, codes):
    assert prepared(classes_of(rng, name, codes), name).dataset.column(name).type == "category"


@pytest.mark.parametrize(
    ("name", "values", "type"),
    [
        ("Zimmer", [1, 2, 3, 4, 5], "number"),
        ("ocena", [1, 2, 3, 4, 5], "number"),
        ("Stufe", [10, 20, 30, 40, 50], "number"),
        ("Gebot", [10, 20, 50, 100, 1000], "number"),
        ("class", [1, 2, 3, 4, 5], "category"),
    ],
)
def test_a_target_that_the_inputs_rise_with_is_a_number(name, values, type):
    frame = table()
    frame[name] = np.array(values)[(2 + frame.a).round().clip(0, 4).astype(int)]
    assert prepared(frame, name).dataset.column(name).type == type


def test_a_group_that_becomes_the_target_gives_back_its_test_fraction():
    frame = table(account_id=IDS)
    assert prepared(frame).dataset.split.test == 0.3
    assert prepared(frame, "account_id").dataset.split.test == 0.1


@pytest.mark.parametrize(
    ("labels", "type"),
    [
        (["3 Series", "5 Series", "7 Series"], "category"),
        (["2 Door", "4 Door"], "category"),
        (["36 months", "60 months"], "category"),
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], "number"),
        (["2 Zimmer", "3 Zimmer", "4 Zimmer"], "number"),
        (["1 Liter", "2 Liter", "5 Liter"], "number"),
    ],
)
def test_a_target_of_a_few_labels_with_a_number_in_them(rng, labels, type):
    column = prepared(table(y=rng.choice(labels, ROWS))).dataset.column("y")
    assert (column.type, bool(column.unit)) == (type, type == "number")
