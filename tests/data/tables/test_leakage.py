import numpy as np
import pytest

from nnsim.data.readers import table_from_memory
from nnsim.data.tables.dataset import TableDataset

NOISE = np.random.default_rng(0).normal(size=(4, 150))
KIND = np.repeat([0, 1, 2], 50)
NAMES = np.array(["ash", "elm", "oak"])[KIND].tolist()


def warnings(**columns):
    table = table_from_memory({"noise": NOISE[0], **columns})
    dataset = TableDataset(name="Data").guessed(table)
    return dataset.warnings(dataset.prepare(table))


@pytest.mark.parametrize(
    ("leak", "target"),
    [
        (NOISE[1] * 0.9 + 3, NOISE[1]),
        (KIND * 5, NAMES),
        ([name[0] for name in NAMES], NAMES),
        (NOISE[1], (NOISE[1] > 0).astype(int)),
    ],
)
def test_a_column_that_gives_the_target_away_is_found(leak, target):
    found = warnings(leak=leak, y=target)
    assert list(found) == ["leak"]
    assert '"y"' in found["leak"]


def test_measurements_that_nearly_tell_the_classes_apart_are_no_alarm():
    length = np.array([1.5, 4.3, 5.5])[KIND] + NOISE[1] * np.array([0.2, 0.5, 0.55])[KIND]
    width = np.array([0.25, 1.3, 2.0])[KIND] + NOISE[2] * np.array([0.1, 0.2, 0.27])[KIND]
    assert warnings(length=length.round(1), width=width.round(1), y=NAMES) == {}


def test_a_strong_correlation_is_no_alarm():
    assert warnings(size=NOISE[1], y=NOISE[1] + 0.3 * NOISE[2]) == {}


def test_a_stand_in_is_pointed_out():
    depth = np.where(np.arange(150) % 20, NOISE[1], -999)
    assert "-999" in warnings(depth=depth, y=NOISE[2])["depth"]
