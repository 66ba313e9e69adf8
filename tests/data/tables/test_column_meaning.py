"""What a column means, and look-alikes that must be left alone."""

import numpy as np
import pandas as pd
import pytest

from nnsim.data.options import DataOptions
from nnsim.data.readers import read_table, table_from_memory
from nnsim.data.split import Split
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.guesses.columns import PERSONAL
from nnsim.data.tables.notices import notices
from nnsim.errors import NnsimError

ROWS = 600
RNG = np.random.default_rng(0)
X, Y, Z = RNG.normal(size=(3, ROWS))
K = RNG.integers(0, 12, ROWS)
LEVEL = RNG.normal(size=12)[K]
CODES = np.array([101, 102, 105, 110, 201, 204, 230, 301, 302, 410, 415, 520])[K]
WORDS = np.array(["pool", "garden", "lift", "sea view", "gym", "sauna"])
SETS = [list(WORDS[row]) for row in RNG.random((ROWS, 6)) < 0.4]


def drawn(*values):
    return np.random.default_rng(len(values)).choice(values, ROWS).tolist()


def opened(data, target=()):
    table = table_from_memory(data)
    return TableDataset(name="Data").with_options(table, DataOptions(target=target)), table


def guess(cells, name="a", y=Y):
    dataset, table = opened({name: cells, "x": X[: len(cells)], "y": y[: len(cells)]}, ["y"])
    return dataset.column(name), table.column(name)


@pytest.mark.parametrize(
    ("cells", "unit", "values"),
    [
        (["94.1 m2", "30 m²", "NA"], "m2", [94.1, 30, np.nan]),
        (["12kg", "500 g", "3 KG", "1kg"], "kg", [12, 0.5, 3, 1]),
        (["20 °C", "-4 °C", "212 °F"], "°C", [20, -4, 100]),
        (["39,1 mm", "40,25 mm", "7"], "mm", [39.1, 40.25, 7]),
        (["1,200 sq ft", "950 sq ft"], "sq ft", [1200, 950]),
        (["2 rooms", "1 room", "3 rooms"], "rooms", [2, 1, 3]),
        (["140 mg/dL", "95 mg/dL"], "mg/dL", [140, 95]),
        (["90 min", "2 h", "30 min"], "min", [90, 120, 30]),
        (["$1,200/mo", "$900/mo"], "/mo", [1200, 900]),
        (["3 MW", "2 MW", "5 mW"], "MW", [3, 2, 5e-9]),
        (["08:30", "1:15 PM", "23:00:36"], "h:mm", [8.5, 13.25, 23.01]),
        (["1.6L", "2.0L"], "L", [1.6, 2]),
        (["7.4 l/100km", "12 l/100km"], "l/100km", [7.4, 12]),
        (["18 kWh/100 km", "21 kWh/100 km"], "kWh/100 km", [18, 21]),
        (["85㎡", "120㎡"], "m2", [85, 120]),
        (["2㎏", "3㎏", "500 g"], "kg", [2, 3, 0.5]),
        (["3 Zimmer", "1 Zimmer", "4 Zimmer"], "Zimmer", [3, 1, 4]),
        (["3 Tage", "1 Tag", "14 Tage"], "Tage", [3, 1, 14]),
        (["3室", "1室", "4室"], "室", [3, 1, 4]),
        (["2h 15m", "1h05m", "45m", "3h", "1 hr, 5 min"], "min", [135, 65, 45, 180, 65]),
        (["45m", "50m", "55m", "1h 10m"], "min", [45, 50, 55, 70]),
        (["1d 2h", "2d 0h", "3d"], "h", [26, 48, 72]),
        (["PT2H15M", "PT1H5M"], "min", [135, 65]),
        (["5 ft 11 in", "6'1\"", "5 ft 2 in"], "in", [71, 73, 62]),
        (["1m 80cm", "1m 65cm"], "cm", [180, 165]),
    ],
)
def test_numbers_with_units(cells, unit, values):
    settings, column = guess(cells)
    assert (settings.type, settings.unit, settings.role) == ("number", unit, "input")
    assert settings.values(column) == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    "labels",
    [
        ["1st", "2nd", "3rd", "4th"],
        ["4th", "5th", "6th"],
        ["2A", "3A", "4A"],
        [f"{row}{seat}" for row in range(1, 30) for seat in "ACF"],
        ["3 Main St", "5 Main St"],
        ["3 Broadway", "7 Broadway"],
        ["2WD", "4WD"],
        ["2WD", "4WD", "6WD"],
        ["3 Broadway", "7 Kingsway", "9 Strand"],
        ["2bd 1ba", "3bd 2ba", "4bd 2ba"],
        ["8GB 256GB", "16GB 512GB", "4GB 64GB"],
        ["1A2B", "3C4D", "5E6F"],
        ["3G", "4G", "5G"],
        ["70s", "80s", "90s"],
        ["9 am", "3 pm"],
        ["< 1 year", "2 years", "3 years", "10+ years"],
    ],
)
def test_labels_that_look_like_units(labels):
    assert guess(drawn(*labels))[0].type == "category"


@pytest.mark.parametrize(
    ("cells", "odd", "said"),
    [
        (
            [f"{n} kg" for n in range(40)],
            "3 km",
            "'3 km' has a unit that cannot be converted to kg",
        ),
        ([f"{n} kg" for n in range(40)], "heavy", "'heavy' is not a number"),
        ([f"${n}" for n in range(40)], "€3", "'€3' is in another currency"),
        (list(map(str, range(40))), "3 kg", "'3 kg' is not a number"),
        (list(map(str, X[:40])), "1e300", "'1e300' is too large"),
    ],
)
def test_a_cell_that_does_not_fit_is_named(cells, odd, said):
    dataset, table = opened({"a": [*cells, odd], "y": Y[:41]})
    with pytest.raises(NnsimError, match=f"Column 'a', line .*{said}"):
        dataset.prepare(table)


def test_a_huge_number_is_made_missing_in_one_click():
    dataset, table = opened({"a": [*X[1:], 1e300], "y": Y})
    (mend, *_) = notices(dataset, table, None, "It failed.")[0].mends.values()
    assert (
        dataset.with_choice(table.column("a"), **mend).prepare(table).encoding.features[0].scale < 2
    )


@pytest.mark.parametrize(
    "write",
    ["|".join, ", ".join, ";".join, " / ".join, "/".join, str, lambda s: f"{{{','.join(s)}}}"],
)
def test_lists_of_tags(write):
    settings, column = guess([write(list(map(str, tags))) for tags in SETS])
    tags = settings.tags(column)
    assert (settings.type, settings.role) == ("tags", "input")
    assert sorted(tags.labels) == sorted(WORDS)
    assert np.diff(tags.starts).tolist() == list(map(len, SETS))


LAST, FIRST = drawn("Smith", "Jones", "Lee", "James"), drawn("Jo", "Ann", "Al", "James", "Sue")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{a}, {b}" for a, b in zip(LAST, FIRST, strict=True)],
        drawn("Austin, TX", "Dallas, TX", "Reno, NV", "New York, New York", "Remote"),
        [f"{i} High St, {town}, UK" for i, town in enumerate(LAST)],
        [
            f"When {a} came, we went to see {b}, who was out."
            for a, b in zip(LAST, FIRST, strict=True)
        ],
        drawn("Sales/Marketing", "Sales", "Marketing", "IT"),
        drawn(*(f"{a}/{b}" for a in "ACGT" for b in "ACGT")),
        drawn(*(f"{a}/{b}" for a in range(80, 120, 5) for b in range(70, 110, 5))),
        [f"people/{a}/{b}.txt" for a, b in zip(LAST, FIRST, strict=True)],
        drawn("Yes, always", "Yes, sometimes", "No, never", "Yes", "No"),
        [f"[{a:.3f}, {b:.3f}]" for a, b in zip(X, Z, strict=True)],
    ],
)
def test_commas_and_slashes_that_make_no_tags(cells):
    assert guess(cells)[0].type != "tags"


@pytest.mark.parametrize(
    ("name", "values", "y", "type"),
    [
        ("postcode", 10_000 + 37 * K, Y, "category"),
        ("Store No", K + 1, Y, "category"),
        ("region", K + 1, Y, "category"),
        ("a", CODES, LEVEL + Y / 9, "category"),
        ("a", CODES, CODES / 99 + Y / 9, "number"),
        ("a", CODES, Y, "number"),
        ("price", CODES, LEVEL, "number"),
        ("built", 1950 + 3 * K, LEVEL, "number"),
        ("age", 20 + K, LEVEL, "number"),
        ("lines_of_code", CODES, LEVEL, "number"),
        ("store_count", K, LEVEL, "number"),
    ],
)
def test_whole_numbers_as_inputs(name, values, y, type):
    assert guess(values, name, y)[0].type == type


@pytest.mark.parametrize(
    ("name", "values", "x", "type"),
    [
        ("fault_code", CODES, X, "category"),
        ("y", CODES, LEVEL + X / 9, "category"),
        ("type", K + K // 3 + 1, X, "category"),
        ("y", CODES, CODES / 99 + X / 9, "number"),
        ("y", K % 5 + 1, X, "category"),
        ("rating", K % 5 + 1, X, "number"),
        ("visits", K % 6, X, "number"),
        ("n_children", K % 4, X, "number"),
        ("price", CODES, LEVEL, "number"),
        ("rating", K % 2, X, "category"),
    ],
)
def test_whole_numbers_as_the_target(name, values, x, type):
    assert opened({"x": x, name: values}, [name])[0].column(name).type == type


@pytest.mark.parametrize(
    ("name", "cells", "personal"),
    [
        ("patient_id", [f"P{k}" for k in K], True),
        ("userId", K + 500, True),
        ("customer", [f"C{k}" for k in K], True),
        ("login", [f"u{k}@example.org" for k in K], True),
        ("phone", 5_550_100_000 + 17 * K, True),
        ("card", [f"492900001111{k:04}" for k in K], True),
        ("name", [f"{a} {b}" for a, b in zip(FIRST, LAST, strict=True)], True),
        ("last_name", LAST, True),
        ("shop", [f"shop {k}" for k in K], False),
        ("postcode", [f"AB{k} 1CD" for k in K], False),
        ("customer", drawn("new", "returning", "business"), False),
        ("customer_type", K, False),
        ("customers", K, False),
        ("card", drawn("visa", "amex", "none"), False),
        ("email", K, False),
    ],
)
def test_people_are_no_inputs(name, cells, personal):
    assert guess(cells, name)[0].reason == PERSONAL * personal


def test_what_was_left_out_is_said_and_can_be_asked_for():
    dataset, table = opened({"user": [f"u{k}" for k in K], "c": [1] * ROWS, "x": X, "y": Y}, ["y"])
    said = " ".join(dataset.prepare(table).remarks)
    assert f'Left out "user". {PERSONAL}' in said and 'Left out "c". It is the same' in said
    asked = dataset.with_options(table, DataOptions(types={"user": "category"}, ignore=["x"]))
    assert asked.column("user").role == "input"
    assert 'Left out "x", as asked.' in asked.guesses(DataOptions())


@pytest.mark.parametrize(
    ("cells", "labels", "question"),
    [
        (["AA", "Aa", "aa", "NA"], 3, ""),
        (["a", "A", "b", "B", "NA"], 5, ""),
        (["a", "A"], 2, ""),
        (["EU", "NA", "APAC"], 3, ""),
        (["DE", "NA", "ZA"], 3, ""),
        (["Europe", "NA", "Asia"], 3, ""),
        (["Europe", "NA", "Asia", "North America"], 3, ""),
        (["Europe", "NA", "Japan", "Brazil"], 3, "NA is a value"),
        (["Yes", "yes ", "YES", "no", "No", "NA"], 2, ""),
        (["MALE", "FEMALE", "NA"], 2, ""),
        (["M", "F", "NA"], 2, ""),
        (["A"] * 30 + ["B"] * 30 + ["a"], 2, ""),
        (["y", "Y", "n", "N"], 2, "Tell them apart"),
        (["CO", "Co", "Fe"], 2, "Tell them apart"),
        (["A", "B", "C", "NA"], 3, "NA is a value"),
    ],
)
def test_case_and_na(cells, labels, question):
    dataset, table = opened({"x": X, "y": drawn(*cells)})
    prepared = dataset.prepare(table)
    assert len(prepared.encoding.targets[0].classes) == labels
    mends = {k: v for each in notices(dataset, table, prepared, "") for k, v in each.mends.items()}
    assert list(mends) == [question] * bool(question)
    if question:
        other = dataset.with_choice(table.column("y"), **mends[question]).prepare(table)
        assert len(other.encoding.targets[0].classes) > labels


def test_na_alone_in_a_new_file_is_still_a_place(tmp_path):
    dataset, table = opened({"region": drawn("EU", "NA", "APAC", ""), "y": Y})
    (feature,) = dataset.prepare(table).encoding.features
    (tmp_path / "new.csv").write_text("region,x\n" + "NA,1\n,2\n" * 3000)
    found = feature.indexes(read_table(tmp_path / "new.csv").column("region"))
    assert found[:2].tolist() == [feature.labels.index("NA"), -1]


def test_a_value_of_one_row_is_not_kept():
    kinds = ["secret", *drawn("red", "blue", "green")[1:]]
    tags = ["pool|private", *map("|".join, SETS[1:])]
    dataset, table = opened({"kind": kinds, "tags": tags, "y": Y})
    whole = dataset.changed(split=Split(validation=0, test=0))
    saved = whole.prepare(table).encoding.model_dump_json()
    assert "red" in saved and "secret" not in saved and "private" not in saved
    tiny, table = opened({"kind": kinds[:9], "y": Y[:9]})
    assert "secret" in tiny.prepare(table).encoding.features[0].labels


def test_columns_of_old_projects_keep_their_rules():
    kinds = [f"k{i % 550}" for i in range(ROWS)]
    table = table_from_memory({"a": drawn("AA", "Aa", "aa"), "zip": CODES, "k": kinds, "y": Y})
    columns = [
        ColumnSettings(name="a", type="category"),
        ColumnSettings(name="zip"),
        ColumnSettings(name="k", type="category", chosen=True),
        ColumnSettings(name="y", role="target"),
    ]
    old = TableDataset(name="Data", columns=columns, split=Split(validation=0, test=0))
    prepared = old.prepare(table)
    assert old.guessed(table).column("zip") == old.column("zip")
    assert [len(getattr(f, "labels", ())) for f in prepared.encoding.features] == [1, 0, 500]
    assert 'Only the 500 commonest values of "k"' in prepared.remarks[-1]


@pytest.mark.parametrize(
    ("name", "step", "cycles"),
    [
        ("when", "17h", ("hour", "weekday", "season")),
        ("when", "h", ("hour", "weekday")),
        ("when", "D", ("weekday", "season")),
        ("when", "7D", ("season",)),
        ("when", "MS", ("season",)),
        ("birth_date", "D", ()),
    ],
)
def test_dates_give_the_cycles_that_they_go_through(name, step, cycles):
    dataset, table = opened({name: pd.date_range("1990-01-01", periods=ROWS, freq=step), "y": Y})
    assert dataset.prepare(table).encoding.features[0].cycles == cycles


@pytest.mark.parametrize(
    ("name", "ticks", "type"),
    [("timestamp", 1, "date"), ("created_at", 1000, "date"), ("budget", 1, "number")],
)
def test_unix_time(name, ticks, type):
    settings, column = guess((1_700_006_400 + 8640 * np.arange(ROWS)) * ticks, name)
    assert settings.type == type
    assert column.days()[:2] == pytest.approx([19_676, 19_676.1])


def test_later_dates_are_held_and_familiar():
    dataset, table = opened({"at": pd.date_range("2024-01-01", periods=ROWS, freq="h"), "y": Y})
    (feature,) = dataset.prepare(table).encoding.features
    later = table_from_memory({"at": ["2024-06-03 08:00", "2025-06-01 17:59", "2124-01-01"]})
    plain, (hours, days), strange = feature.inputs(later.column("at"))
    assert np.ptp(plain[0]) == 0 and strange.tolist() == [False, False, True]
    names = [feature.hot_names[i] for i in (*hours[:2], *days[:2])]
    assert names == ["at: 08:00", "at: 17:00", "at: Monday", "at: Sunday"]


MANY = dict(zip("abcdefg", np.random.default_rng(1).normal(size=(7, ROWS)), strict=True))
PIXELS = {f"px{i}": np.roll(K, i) for i in range(9)}
KINDS, YES = drawn("near", "far", "inland"), drawn("yes", "no")


@pytest.mark.parametrize(
    ("data", "target"),
    [
        ({"a": X, "b": Y, "Longitude": Z, "Latitude": LEVEL}, "b"),
        ({**MANY, "house_value": X, "setting": KINDS}, "house_value"),
        ({"price": X, **MANY}, "price"),
        ({"standing": KINDS, **PIXELS}, "standing"),
        ({"Status": drawn("good", "bad"), "a": X, "Price": Y}, "Status"),
        ({"a": X, "Survived": K % 2, "b": Y, "port": KINDS}, "Survived"),
        ({"carat": LEVEL, **MANY, "price": K + X, "x": X, "y": Y, "z": Z}, "price"),
        ({"price": X, "advertising": Y, "footfall": Z}, "footfall"),
        ({"marital_status": YES, "a": X, "spend": Y}, "spend"),
        ({"default": YES, "a": X, "joined": YES[::-1]}, "joined"),
        ({**MANY, "price": X, "bought": YES}, "bought"),
        ({"sex": KINDS, **MANY, "rings": K}, "rings"),
    ],
)
def test_the_target_is_guessed_from_general_signs(data, target):
    assert [column.name for column in opened(data)[0].with_role("target")] == [target]
