import numpy as np
import pytest

from nnsim.data.readers import table_from_memory
from nnsim.data.tables.columns import ColumnSettings, find_column
from nnsim.data.tables.dataset import TableDataset
from nnsim.errors import NnsimError

ROWS = 60
A, B, C = np.random.default_rng(0).normal(size=(3, ROWS))
CODES = np.arange(ROWS) % 3


def guessed(data, name="Data"):
    table = table_from_memory(data)
    return TableDataset(name=name).guessed(table), table


@pytest.mark.parametrize(
    ("data", "name", "targets"),
    [
        ({"a": A, "b": B}, "Data", ["b"]),
        ({"Label": A, "b": B}, "Data", ["Label"]),
        ({"price": A, "b": B}, "house-prices", ["price"]),
        ({"kind": np.sort(CODES), "a": A, "b": B}, "Data", ["kind"]),
        ({"a": A, "b": B, "remark": ["odd", "late"] * 3 + [""] * 54}, "Data", ["b"]),
        (np.column_stack([A, np.eye(3)[CODES]]), "Data", ["column 2", "column 3", "column 4"]),
        (np.column_stack([A, B > 0, C > 0]), "Data", ["column 3"]),
    ],
)
def test_the_target_is_guessed(data, name, targets):
    assert [c.name for c in guessed(data, name)[0].with_role("target")] == targets


@pytest.mark.parametrize(
    ("values", "type"), [(CODES + 1, "category"), (CODES % 2, "category"), (CODES * 7, "number")]
)
def test_codes_are_classes(values, type):
    assert guessed({"a": A, "y": values})[0].column("y").type == type


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(ROWS), "numbers the rows"),
        ("PassengerId", np.arange(ROWS) * 7 % 61 + 100, "ID"),
        ("who", [f"person {i}" for i in range(ROWS)], "own text"),
        ("unit", ["kg"] * ROWS, "same in every row"),
        ("gap", [""] * ROWS, "empty"),
    ],
)
def test_useless_columns_are_ignored_with_a_reason(name, values, reason):
    column = guessed({name: values, "a": A, "y": B})[0].column(name)
    assert column.role == "ignored"
    assert reason in column.reason


def test_row_numbers_are_an_input_if_there_is_no_other():
    assert guessed({"x": np.arange(ROWS), "y": A})[0].column("x").role == "input"


def test_another_target_keeps_what_the_user_set():
    dataset, table = guessed({"a": A, "b": B, "y": C})
    dataset = dataset.with_choice(table.column("y"), scaling="range", low=2, high=5, missing=["9"])
    dataset = dataset.scaled_like("y").with_targets(table, ["A"])
    assert [c.role for c in dataset.columns] == ["target", "input", "input"]
    assert {(c.scaling, c.low, c.high) for c in dataset.columns} == {("range", 2, 5)}
    assert dataset.column("y").missing == ("9",)


def test_text_cannot_have_a_role():
    text = ColumnSettings(name="a", type="text", role="ignored")
    assert text.choose(role="input").type == "category"
    assert ColumnSettings(name="a").choose(type="text").role == "ignored"


def test_columns_are_found_by_name_or_number():
    table = table_from_memory({"Size": A, "y": B})
    assert find_column(table, "size") is find_column(table, 1) is table.columns[0]
    with pytest.raises(NnsimError, match="Size, y"):
        find_column(table, "weight")
