import numpy as np
import pandas as pd
import pytest

from tests.data.series.reading import crossed, days, following, opened, read

RNG = np.random.default_rng(0)
SHOPS = crossed(shop=["North", "South", "East"], date=days(30))


def beside(frame, **columns):
    """With further columns before the target."""
    return frame.assign(**columns)[[*frame.columns[:-1], *columns, frame.columns[-1]]]


@pytest.mark.parametrize(
    ("frame", "keys", "count"),
    [
        (SHOPS, ("shop",), 3),
        (crossed(date=days(30), store=[2, 5], item=[1, 2, 3]), ("store", "item"), 6),
        (crossed(a=list("pq"), b=list("xy"), c=[1, 2], date=days(9)), ("a", "b", "c"), 8),
        (crossed(store=[1, 2, 3], week=range(40, 70)), ("store",), 3),
        (SHOPS.sample(frac=1, random_state=0), ("shop",), 3),
        (SHOPS.sample(frac=0.6, random_state=0).sort_index(), ("shop",), 3),
        (pd.concat([SHOPS, SHOPS.tail(2).assign(shop="New")]), ("shop",), 4),
        (pd.concat([SHOPS, SHOPS[::30]]).sort_index(), ("shop",), 3),
        (crossed(region=["NA", "EU"], date=days(30)), ("region",), 2),
        (crossed(code=["ab", "AB"], date=days(30)), ("code",), 2),
        (crossed(shop=["a", None], date=days(30)), ("shop",), 2),
        # Look-alikes that also tell the rows of a day apart, or describe a shop.
        (beside(SHOPS, visitors=RNG.permutation(90), row=range(90)), ("shop",), 3),
        (beside(SHOPS, weather=RNG.choice(["wet", "dry"], 90)), ("shop",), 3),
        (beside(SHOPS, size=np.repeat(["big", "big", "small"], 30)), ("shop",), 3),
        (beside(crossed(date=days(60)), weather=RNG.choice(["wet", "dry"], 60)), (), 1),
    ],
)
def test_keys_are_guessed(frame, keys, count):
    series = read(frame)
    assert (series.key_names, len(series.panel)) == (keys, count)
    assert np.nansum(series.panel.values[:, 0]) == frame.sales.sum()


def transactions(count, **labels):
    columns = {name: RNG.integers(0, kinds, count) for name, kinds in labels.items()}
    columns = {name: [f"{name} {code}" for code in codes] for name, codes in columns.items()}
    dates = np.sort(RNG.choice(days(60), count))
    return pd.DataFrame({"date": dates, **columns, "amount": RNG.integers(1, 9, count)})


def matches():
    teams = np.array([RNG.permutation(20) for _ in range(40)]).reshape(-1, 2).astype(str)
    dates = pd.date_range("2024-01-06", periods=40, freq="7D").repeat(10)
    columns = {"home": "team " + teams[:, 0], "away": "team " + teams[:, 1]}
    return pd.DataFrame({"date": dates, **columns, "goals": RNG.poisson(1.5, 400)})


@pytest.mark.parametrize(
    "frame",
    [
        transactions(600, product=8),
        transactions(600, customer=150),
        transactions(300, customer=40, product=30, till=4),
        transactions(2000, shop=5, product=9, payment=3, clerk=7),
        matches(),
        crossed(subject=range(30), day=range(8)),
        beside(crossed(engine=range(5), t=range(40)), **{k: RNG.random(200) for k in "abcd"}),
        crossed(shop=list("abcdefgh"), date=days(3)),
    ],
)
def test_tables_with_a_time_stay_tables(frame):
    assert opened(frame)[0].kind == "table"


def test_spellings_of_one_shop_are_one_series():
    frame = SHOPS.copy()
    frame.loc[3, "shop"] = "north "
    assert read(frame).keys == (("North",), ("South",), ("East",))


def test_steps_stand_in_for_dates_that_cannot_be_read():
    frame = crossed(series=["a", "b", "c"], step=range(24))
    months = [f"{year}-{1 + i % 12:02}" for year in ("1990", "1990", "0001") for i in range(24)]
    assert read(beside(frame, month=months)).time_name == "step"


def test_series_may_each_keep_their_own_weekday():
    weeks = (pd.date_range(f"2024-01-0{day}", periods=20, freq="7D") for day in range(1, 8))
    frames = [crossed(shop=[f"s{i}", f"t{i}"], date=dates) for i, dates in enumerate(weeks)]
    series = read(pd.concat(frames))
    assert series.panel.lengths.tolist() == [20] * 14
    assert following(series, 1, 0) + following(series, 1, 13) == ["2024-05-20", "2024-05-26"]


def test_a_forecast_is_labelled_with_keys_and_times():
    series = read(crossed(store=[7, 12], kind=["tea"], brand=[1, 2], date=days(9)))
    assert series.label(3) == "store 12, brand 2"
    which = np.array([0, 3])
    table = series.table_of(which, series.times_at(which, series.panel.ends[which]))
    assert {column.name: column.cell(1) for column in table.columns} == {
        "store": "12",
        "brand": "2",
        "date": "2024-01-10",
    }


def test_sensors_may_each_report_at_their_own_moment():
    frame = crossed(time=pd.date_range("2024-01-01", periods=50, freq="10min"), sensor=list("abc"))
    frame["time"] += pd.to_timedelta(frame.index % 3 * 70 + RNG.random(150), "s")
    assert read(frame).panel.lengths.tolist() == [50] * 3
    on_duty = beside(crossed(date=days(60)), meter=RNG.choice(list("abc"), 60))
    assert read(on_duty).key_names == ()


def test_series_with_no_time_follow_each_other():
    frame = crossed(series=list("ab"), n=range(30)).drop(columns="n")
    assert read(frame, window=3).times.tolist() == [*range(1, 31)] * 2
