import numpy as np
import pytest

from nnsim.data.readers import table_from_memory
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.features import fit_feature, in_order


def fitted(values, rows=None, **settings):
    column = table_from_memory({"a": values}).columns[0]
    rows = np.arange(rows or len(values))
    return fit_feature(ColumnSettings(name="a", **settings), column, rows), column


@pytest.mark.parametrize(
    ("scaling", "expected"),
    [
        ("standard", [-1.2247, 0, 1.2247]),
        ("0..1", [0, 0.5, 1]),
        ("-1..1", [-1, 0, 1]),
        ("range", [0.1837, 0.3878, 0.5918]),
        ("none", [1000, 2000, 3000]),
    ],
)
def test_scalings(scaling, expected):
    feature, column = fitted([1000, 2000, 3000], scaling=scaling, low=100, high=5000)
    assert feature.inputs(column)[0][0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scaling", ["bins", "standard", "0..1", "-1..1"])
def test_a_constant_column_becomes_zero(scaling):
    feature, column = fitted([0.1] * 7, scaling=scaling)
    assert feature.inputs(column)[0][0] == pytest.approx([0] * 7)


def test_only_the_given_rows_are_fitted_on():
    feature, column = fitted([0, 5, 10, 1000, None], rows=3, scaling="0..1")
    (values,), _, far = feature.inputs(column)
    assert values.tolist() == [0, 0.5, 1, 100, 0.5]
    assert far.tolist() == [False, False, False, True, False]


def test_bins_mark_missing_values():
    feature, column = fitted([1, None, 3], scaling="bins")
    assert feature.plain_names == ["a", "a is missing"]
    assert feature.inputs(column)[0][1].tolist() == [False, True, False]


def test_categories_get_an_input_each():
    feature, column = fitted(["red", "Blue", "RED ", "red", "", "green"], rows=5, type="category")
    assert feature.hot_names == ["a is Blue", "a is red", "a is missing"]
    _, (indexes,), new = feature.inputs(column)
    assert indexes[:5].tolist() == [1, 0, 1, 1, 2]
    assert new.tolist() == [False] * 5 + [True]


def test_true_and_false_are_one_input():
    feature, column = fitted(["TRUE", "false", ""], type="category")
    assert feature.inputs(column)[0][0].tolist() == [1, 0, 0.5]


def test_numbers_as_labels_are_ordered_by_size():
    assert in_order(["10", "9", "-1"]) == ("-1", "9", "10")
