import numpy as np
import pandas as pd
import pytest

from nnsim.data.columns.dates import parse_date
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.summary import example
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.tensors import MAIN_INPUT, Batch
from tests.made_series import random_walk, sales, saved, shops


def prepared(data, **options):
    return start(data, Options(**options))[1]


def windows(data):
    """Inputs and targets of the training examples, as training gets them, less the scaling."""
    specs, rows, channel = data.encoding.specs, data.parts.training, data.encoding.channels[0]
    inputs = np.empty((len(rows), *specs.inputs[MAIN_INPUT].shape), np.float32)
    targets = np.empty((len(rows), *specs.target.shape), np.float32)
    for call in data.encoded.examples.fill(Batch(rows, {MAIN_INPUT: inputs}, targets)):
        call()
    return [each * channel.scale + channel.offset for each in (inputs[..., 0], targets)]


def test_one_to_eight_with_a_window_of_three_gives_five_examples():
    inputs, targets = windows(prepared({"x": range(1, 9)}, window=3, values="plain"))
    assert inputs.round().tolist() == [[n, n + 1, n + 2] for n in range(1, 6)]
    assert targets.round().tolist() == [[4], [5], [6], [7], [8]]


def test_taps_can_be_spread_and_several_steps_predicted():
    data = prepared({"x": range(1, 10)}, window=3, spacing=2, ahead=2, values="plain")
    inputs, targets = windows(data)
    assert inputs.round().tolist() == [[1, 3, 5], [2, 4, 6], [3, 5, 7], [4, 6, 8]]
    np.testing.assert_array_equal(targets.round(), [[6, 7], [7, 8], [8, 9], [9, np.nan]])


def test_45_to_47_is_a_change_of_0_044():
    data = prepared({"price": [45, 47, 46, 49, 50, 48]}, window=1, values="percent")
    assert windows(data)[0][0, 0] == pytest.approx(0.044, abs=5e-4)
    assert example(data, 2).lines[1] == "Percent change:  0.044  →  -0.021"


def test_no_learnt_target_reaches_into_a_later_part():
    data = prepared(sales(100), ahead=4, window=5)
    parts, learnt = data.parts, np.isfinite(windows(data)[1])
    assert (parts.training[:, None] + np.arange(4))[learnt].max() == 64
    assert parts.validation.tolist() == list(range(65, 80))
    assert parts.test.tolist() == list(range(80, 100))


def by_year_and_month():
    dates = pd.to_datetime(sales().month)
    return pd.DataFrame({"Year": dates.dt.year, "Month": dates.dt.month_name(), "n": sales().sales})


def house_sales():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1, 9, 60).cumsum(), "D")
    return pd.DataFrame({"date": days, "area": rng.normal(90, 9, 60), "cost": rng.random(60)})


@pytest.mark.parametrize(
    ("frame", "options", "kind"),
    [
        (sales(), {}, "series"),
        (sales()[::-1], {}, "series"),
        (shops(), {}, "series"),
        (sales().set_index(pd.to_datetime(sales().month)).sales, {}, "series"),
        (pd.DataFrame({"year": range(1900, 1950), "n": np.sin(range(50))}), {}, "series"),
        (by_year_and_month(), {}, "series"),
        (sales(), {"kind": "table"}, "table"),
        (sales().sample(frac=1, random_state=0).assign(x=np.sin(range(96))), {}, "table"),
        (house_sales(), {}, "table"),
        (sales().assign(rain=["yes", "no", "no"] * 32), {}, "table"),
        (sales().assign(rain=[1, 0, 0] * 32), {}, "table"),
        (sales().assign(rain=["yes", "no", "no"] * 32), {"target": ["sales"]}, "series"),
    ],
)
def test_what_is_taken_for_a_series(frame, options, kind):
    assert prepared(frame, **options).dataset.kind == kind


def test_the_file_is_read_once(tmp_path):
    stages = []
    start(saved(sales(), tmp_path), Options(), lambda *stage: stages.append(stage))
    assert stages.count(("Looking at the columns", 0)) == 1


def test_months_come_from_a_year_and_a_month_or_from_dates_that_could_go_either_way():
    wanted = prepared(sales()).raw.times
    assert np.array_equal(prepared(by_year_and_month()).raw.times, wanted)
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        frame = sales().assign(month=pd.to_datetime(sales().month).dt.strftime(form))
        assert np.array_equal(prepared(frame).raw.times, wanted)


def test_repeated_dates_are_summed_or_one_group_is_chosen():
    north, south = np.split(shops().sales.to_numpy(), 2)
    summed = prepared(shops(), sum=True)
    assert summed.truths[0] == pytest.approx(north + south)
    assert "added up" in " ".join(summed.encoding.read(shops()).doubts)
    assert prepared(shops(), group={"shop": "South"}).truths[0] == pytest.approx(south)
    with pytest.raises(NnsimError, match="There are: north, south"):
        prepared(shops(), group={"shop": "east"})


def test_gaps_are_reported_filled_from_the_past_and_not_learnt():
    frame = sales()
    frame.loc[30, "sales"] = np.nan
    data = prepared(frame.drop(index=[40, 41]))
    assert "1 empty value and 2 months with no row" in data.raw.doubts[0]
    assert data.raw.filled[[30, 40, 41, 42], 0].tolist() == frame.sales[[29, 39, 39, 42]].tolist()
    assert 30 not in data.parts.training


def test_defaults_follow_the_series():
    seasonal = prepared(sales()).encoding
    assert seasonal.window >= 12 and seasonal.channels[0].values != "plain"
    noise = np.random.default_rng(0).normal(size=(3, 300))
    frame = pd.DataFrame({"ads": noise[0], "junk": noise[1], "y": np.roll(noise[0], 2) + noise[2]})
    chosen = prepared(frame, kind="series").encoding
    assert [(each.name, each.values) for each in chosen.channels] == [
        ("y", "plain"),
        ("ads", "plain"),
    ]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (sales(40), {"window": 30}, "Set the window to 23 or less"),
        (sales(3), {"kind": "series"}, "too few to learn from. Add more rows"),
        (sales(40), {"window": 0}, "Input window cannot be 0"),
        ({"x": [3, 1, 0, 2, 5, 4]}, {"values": "percent"}, "zero on line 3.*Use differences"),
        ({"x": [3] * 30}, {"kind": "series"}, "never changes"),
    ],
)
def test_a_series_that_cannot_be_learnt_says_what_to_change(data, options, words):
    with pytest.raises(NnsimError, match=words):
        prepared(data, **options)


def test_the_window_that_the_message_offers_works():
    assert len(prepared(sales(40), window=23).parts.training) >= 2


@pytest.mark.parametrize(
    ("times", "season", "following"),
    [
        (["2023-10-31", "2023-11-30", "2023-12-31"], 12, ["2024-01-31", "2024-02-29"]),
        (["2020-01-15", "2020-04-15", "2020-07-15"], 4, ["2020-10-15", "2021-01-15"]),
        (["2019-01-01", "2020-01-01", "2021-01-01"], None, ["2022-01-01", "2023-01-01"]),
        (list(random_walk(30).date), 5, ["2021-04-19", "2021-04-20"]),
        (["2020-01-04", "2020-01-11"], 52, ["2020-01-18", "2020-01-25"]),
        (["2020-01-01 22:00", "2020-01-01 23:00"], 24, ["2020-01-02", "2020-01-02 01:00:00"]),
    ],
)
def test_a_calendar_goes_on_with_real_dates(times, season, following):
    days = np.array([parse_date(time, False) for time in times])
    calendar = Calendar.of(days, dated=True)
    assert calendar.season == season
    assert list(map(calendar.spell, calendar.after(days[-1], 2))) == following


def test_windows_take_no_memory_of_their_own():
    data = prepared({"x": np.sin(np.arange(20_000))}, window=500, values="plain")
    held = [each for each in vars(data.encoded.examples).values() if isinstance(each, np.ndarray)]
    assert 0 < sum(each.size for each in held) < 20_000 * 20
