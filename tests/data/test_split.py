import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnsim.data.split import TINY, Split
from nnsim.errors import NnsimError

SPLIT = Split(validation=0.2, test=0.1)


def deal(count, split=SPLIT, groups=None, classes=None):
    rows = np.arange(count)
    classes = np.zeros(count, int) if classes is None else classes
    return split.deal(rows, rows if groups is None else groups, classes, ["a", "b", "c"])


def test_each_class_is_split_in_the_same_proportions():
    classes = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [900, 90, 10]))
    counts = [np.bincount(classes[rows]).tolist() for _, rows in deal(1000, classes=classes)]
    assert counts == [[630, 63, 7], [180, 18, 2], [90, 9, 1]]


def test_duplicates_stay_together():
    groups = np.arange(600) % 200
    training, validation, test = (set(groups[rows]) for _, rows in deal(600, groups=groups))
    assert len(training) + len(validation) + len(test) == 200
    assert validation
    assert test


@given(st.integers(TINY, 300), st.integers(1, 300), st.integers(0, 1000))
def test_rows_keep_their_parts_when_more_are_appended(count, more, seed):
    classes = np.random.default_rng(seed).integers(0, 3, count + more)
    split = SPLIT.changed(seed=seed)
    before = deal(count, split, classes=classes[:count])
    after = deal(count + more, split, classes=classes)
    assert [before.of(row) for row in range(count)] == [after.of(row) for row in range(count)]
    assert sorted(np.concatenate([rows for _, rows in after])) == list(range(count + more))


def test_the_seed_decides():
    assert deal(100).test.tolist() == deal(100).test.tolist()
    assert deal(100).test.tolist() != deal(100, SPLIT.changed(seed=1)).test.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_a_class_with_one_example_is_learnt(seed):
    classes = np.array([0] * 50 + [1])
    assert deal(51, SPLIT.changed(seed=seed), classes=classes).of(50) == "training"


def test_few_different_rows_all_train():
    parts = deal(400, groups=np.arange(400) % 4)
    assert parts.tiny
    assert (parts.fairest[0], len(parts.training)) == ("training", 400)


def test_fractions_may_be_zero_but_must_leave_some():
    assert len(deal(100, Split(validation=0, test=0)).training) == 100
    with pytest.raises(NnsimError, match="together"):
        Split.checked(validation=0.5, test=0.5)


def test_a_row_that_was_not_dealt_has_no_part():
    assert deal(100).of(100) is None
