import numpy as np
import pandas as pd
import pytest

from nnsim.data.series.holidays import countries, country
from nnsim.errors import NnsimError
from tests.data.series.reading import crossed, days, following, mended, opened, read, said, timed

HOURS = pd.date_range("2024-01-01", periods=24 * 28, freq="h")


def autumn(freq="h", zone="Europe/Berlin", start="2024-10-22", end="2024-11-05"):
    return pd.date_range(start, end, freq=freq, tz=zone, inclusive="left")


@pytest.mark.parametrize(
    "times",
    [
        autumn(),
        autumn("15min"),
        autumn(zone="America/New_York"),
        autumn(zone="Australia/Sydney", start="2024-04-01", end="2024-04-12"),
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_an_hour_that_the_clock_repeats_is_two_hours(times, direction):
    frame = timed(times.tz_localize(None))
    series = read(frame[::direction])
    assert series.actual[:, 0].tolist() == frame.load.tolist()
    assert following(series, 1) == [f"{times[-1] + times.freq:%Y-%m-%d} 00:00:00"]
    assert "clock went back 1 time" in said(series)


def test_a_clock_change_can_be_counted_as_one_hour():
    frame = timed(autumn().tz_localize(None))
    assert len(mended(frame, "Count it as one").actual) == len(frame) - 1


def test_all_series_share_the_present_after_a_clock_change():
    frame = crossed(meter=["a", "b"], time=autumn().tz_localize(None))
    panel = read(frame[(frame.meter == "a") | (frame.time > "2024-11-01")]).panel
    assert np.array_equal(panel.presents, panel.ends) and np.isfinite(panel.values).all()


def test_times_with_an_offset_stay_local():
    frame = timed(autumn().astype(str))
    series = read(frame)
    assert series.actual[:, 0].tolist() == frame.load.tolist()
    assert following(series, 1) == ["2024-11-05 00:00:00+01:00"]


@pytest.mark.parametrize(
    "twice", [["2024-10-27 14:00"], ["2024-10-29 02:00"], [f"2024-10-27 0{h}:00" for h in "123"]]
)
def test_a_reading_entered_twice_is_no_clock_change_and_is_not_doubled(twice):
    frame = timed(pd.date_range("2024-10-20", "2024-11-05", freq="h"))
    doubled = pd.concat([frame, frame[frame.time.isin(pd.to_datetime(twice))]]).sort_index()
    series = read(doubled)
    assert series.actual[:, 0].tolist() == frame.load.tolist() and not series.clock_changes
    assert mended(doubled, "Add them up").actual.sum() == pytest.approx(doubled.load.sum())


def test_sales_of_one_day_are_added_up():
    frame = crossed(date=days(100))
    assert read(pd.concat([frame, frame.tail(1)])).actual[-1, 0] == 2 * frame.sales.iloc[-1]


OFFICE = (HOURS.hour >= 9) & (HOURS.hour < 12)
SHORT_SATURDAY = OFFICE & (HOURS.day_of_week < 6) & ((HOURS.day_of_week < 5) | (HOURS.hour == 9))


@pytest.mark.parametrize(
    ("times", "season", "next_times"),
    [
        (HOURS[OFFICE][:-1], 3, ["2024-01-28 11:00:00", "2024-01-29 09:00:00"]),
        (HOURS[OFFICE & (HOURS.day_of_week < 5)], 3, ["2024-01-29 09:00:00"]),
        (HOURS[SHORT_SATURDAY][:-1], 16, ["2024-01-27 09:00:00", "2024-01-29 09:00:00"]),
        (HOURS[HOURS.day_of_week < 5], 24, ["2024-01-29 00:00:00", "2024-01-29 01:00:00"]),
        (HOURS[HOURS.hour.isin([8, 17])], 2, ["2024-01-29 08:00:00", "2024-01-29 17:00:00"]),
        (HOURS[HOURS.hour.isin([22, 23, 0, 1])], 4, ["2024-01-29 00:00:00", "2024-01-29 01:00:00"]),
        (HOURS[OFFICE].delete([4, 30, 31, 32]), 3, ["2024-01-29 09:00:00"]),
        (pd.bdate_range("2024-01-01", "2024-03-01"), 5, ["2024-03-04", "2024-03-05"]),
        (
            pd.bdate_range("2023-01-02", "2024-03-01").union(days(1, "2023-12-23")),
            5,
            ["2024-03-04"],
        ),
        (days(56)[days(56).day_of_week.isin([0, 2, 4])], 3, ["2024-02-26", "2024-02-28"]),
    ],
)
def test_a_forecast_keeps_to_opening_hours_and_business_days(times, season, next_times):
    series = read(timed(times))
    assert series.calendar.season == season
    assert following(series, len(next_times)) == next_times
    assert "--hours all" in said(series)


@pytest.mark.parametrize(
    "times",
    [
        HOURS.delete(range(100, 200)),
        HOURS[np.random.default_rng(0).random(len(HOURS)) < 0.6],
        HOURS[::5],
        HOURS[::6],
        HOURS[:60].delete([3, 27]),
        days(20).delete([5, 8, 9, 12, 15, 16]),
    ],
)
def test_gaps_are_not_opening_hours(times):
    calendar = read(timed(times)).calendar
    assert (calendar.slots, calendar.unit, calendar.regular) == ((), "day", True)


def test_opening_hours_can_be_switched_off():
    series = mended(timed(HOURS[OFFICE]), "Use all hours and days")
    assert following(series, 1) == ["2024-01-28 12:00:00"] and series.calendar.season == 24


DATE, HOUR = HOURS.strftime("%Y-%m-%d"), HOURS.hour


@pytest.mark.parametrize(
    "columns",
    [
        {"dteday": DATE, "hr": HOUR},
        {"Datum": DATE, "Uhrzeit": HOURS.strftime("%H:%M")},
        {"date": DATE, "hour_of_day": HOUR},
        {"Date": DATE, "Time": HOURS.strftime("%H.%M.%S")},
        {"date": DATE, "time": HOUR * 100},
        {"date": DATE, "Hour": HOURS.strftime("%I %p")},
        {"date": DATE, "slot": [f"{hour:02}:00-{hour + 1:02}:00" for hour in HOUR]},
        {"yr": HOURS.year, "mo": HOURS.month, "dy": HOURS.day, "HH": HOUR},
    ],
)
def test_date_and_hour_in_separate_columns(columns):
    frame = pd.DataFrame({**columns, "load": timed(HOURS).load})
    if "mo" in columns:  # a second month, or that column would tell nothing
        frame = pd.concat([frame, frame.assign(mo=2)])
    series = read(frame)
    assert series.times[: len(HOURS)] == pytest.approx(read(timed(HOURS)).times, abs=1e-7)


def test_hours_may_run_from_1_to_24_and_have_minutes():
    frame = crossed(date=days(9), HourEnding=range(1, 25), minute=[0, 30])
    assert following(read(frame), 1) == ["2024-01-10 01:00:00"]


def test_hours_worked_are_no_time_of_day():
    hours = np.random.default_rng(0).integers(2, 11, 90)
    frame = crossed(clerk=list("abc"), date=days(30)).assign(hours=hours)
    series = read(frame[["clerk", "date", "hours", "sales"]])
    assert (series.columns.parts, series.key_names) == ({}, ("clerk",))


@pytest.mark.parametrize(
    ("frame", "next_time"),
    [
        (crossed(year=[2022, 2023], week=range(1, 53)), "2024-01-01"),
        (crossed(month=[y * 100 + m for y in (2022, 2023) for m in range(1, 13)]), "2024-01"),
        (timed(pd.date_range("1960", "1985-12", freq="MS").strftime("%d/%m/%y")), "1986-01-01"),
    ],
)
def test_other_ways_to_write_a_date(frame, next_time):
    series = read(frame)
    assert following(series, 1) == [next_time] and not series.absent_steps


def test_holidays_are_known_past_the_last_row():
    series = read(timed(days(354)), holidays="Germany")
    panel = series.panel
    assert series.names[-1] == "holiday in DE" and panel.values[[0, 1], -1].tolist() == [1, 0]
    ahead = panel.following(np.array([0]), panel.ends, 14)[0, :, -1]
    named = np.array(following(series, 14))[ahead > 0].tolist()
    assert named == ["2024-12-25", "2024-12-26", "2025-01-01"]


def test_a_week_has_the_number_of_its_holidays():
    weeks = pd.date_range("2024-09-02", "2024-12-30", freq="7D")
    assert read(timed(weeks), holidays="DE").actual[-3:, -1].tolist() == [0, 2, 1]


def test_countries_are_named_in_any_usual_way():
    assert list(map(country, ["us", "United States", "DEU", "de-by"])) == [
        "US",
        "US",
        "DE",
        "DE-BY",
    ]
    assert countries()["NZ"] == "New Zealand"
    for unknown in ("Atlantis", "DE-XX"):
        with pytest.raises(NnsimError, match="No holidays are known"):
            country(unknown)
    dataset, table = opened(crossed(year=range(1950, 2000)), holidays="US")
    with pytest.raises(NnsimError, match="Holidays need dates"):
        dataset.series(table)
