from dataclasses import replace

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from nnsim.data.series.fitting import find_season
from nnsim.data.series.origins import choose_cuts
from nnsim.data.series.panel import Panel
from nnsim.data.split import Split

ONE, TWO = np.array([1.0, 2, nan, 4]), np.array([7.0, 8, nan])


def test_a_window_holds_its_own_series_alone_with_gaps_filled():
    panel = Panel.of([ONE, TWO], [0, 2])
    series, origins = np.array([0, 1]), np.array([3, 5])
    assert_array_equal(panel.past(series, origins, 2)[..., 0], [[2, 2], [nan, 7]])
    assert_array_equal(panel.following(series, origins, 2)[..., 0], [[4, nan], [8, nan]])


def test_ages_count_back_from_the_present_that_series_share():
    long, stopped = np.arange(10.0), np.arange(4.0)
    shared = Panel.of([long, long, stopped], [5, 5, 5], clock=lambda ticks: 1.0 * ticks)
    assert shared.ages[shared.ends - 1].tolist() == [1, 1, 7]
    assert shared.before(6).lengths.tolist() == [4, 4, 4]
    apart = Panel.of([long, long, stopped])
    assert apart.ages[apart.ends - 1].tolist() == [1, 1, 1]


def test_holidays_reach_past_the_rows_and_are_no_plan():
    panel = Panel.of([np.array([[5, 0], [6, 1], [nan, 0]])], [0], planned=1)
    assert panel.plan_length == 1
    panel = replace(panel, holidays=lambda ticks: 1.0 * (ticks % 3 == 1))
    assert panel.plan_length == 0
    assert panel.following(np.array([0]), np.array([2]), 4)[0, :, 1].tolist() == [0, 0, 1, 0]


def test_many_series_hold_out_horizons_unless_the_shares_are_set():
    many = Panel.of([np.arange(200.0)] * 100)
    assert choose_cuts(Panel.of([np.arange(200.0)]), 12) == (70, 40)
    assert choose_cuts(many, 12) == (36, 24)
    assert choose_cuts(many, 12, Split(validation=0.1, test=0.4)) == (100, 80)


def test_new_series_do_not_shorten_the_parts_of_the_others():
    old = [np.arange(200.0)] * 100
    assert choose_cuts(Panel.of(old + [np.arange(3.0)] * 300), 12) == (36, 24)


@pytest.mark.parametrize(("size", "season"), [(3, 12), (0, None)])
def test_the_season_is_found_in_the_values_but_not_in_random_walks(size, season):
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(40, 80)).cumsum(axis=1)
    patterns = np.tile(rng.normal(0, size, (40, 12)), 7)[:, :80]
    assert find_season(Panel.of(list(walks + patterns)), 0) == season
