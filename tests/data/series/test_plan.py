import numpy as np
import pytest

from tests.data.series.reading import crossed, days, following, mended, opened, read, said

RNG = np.random.default_rng(0)
FLAG, NUMBER = RNG.integers(0, 2, 80), RNG.random(80).round(2)


def shops(plan=0, target="sales", **columns):
    """Two shops of 40 days, whose last days have no target."""
    frame = crossed(shop=["a", "b"], date=days(40))
    sales = frame.pop("sales").where(frame.index % 40 < 40 - plan)
    return frame.assign(**columns, **{target: sales})


def past_only(values):
    return np.where(np.arange(80) % 40 < 35, values, np.nan)


@pytest.mark.parametrize(
    ("frame", "planned"),
    [
        (shops(5, x=NUMBER, visitors=past_only(NUMBER)), ("x",)),
        (shops(5, price=past_only(NUMBER), tv=FLAG), ("tv",)),
        (shops(price=NUMBER, onpromotion=FLAG, visitors=NUMBER), ("price", "onpromotion")),
        (shops(IsHoliday=FLAG > 0), ("IsHoliday",)),
        (shops(state_holiday=["0"] * 78 + ["a"] * 2), ("state_holiday",)),
        # Look-alikes: outcomes, a description of each shop, the calendar, and other prices.
        (shops(sold_out=FLAG, rain=FLAG), ()),
        (shops(5, area=np.repeat([90, 250], 40), weekday=np.tile(days(40).day_name(), 2)), ()),
        (shops(target="close_price", open_price=NUMBER), ()),
        (shops(5, clerk=[f"clerk{i % 9}@example.org" for i in range(80)]), ()),
    ],
)
def test_planned_columns_are_guessed(frame, planned):
    assert read(frame).columns.planned == planned


def test_rows_with_no_target_are_the_plan():
    frame = shops(5, price=NUMBER)
    series = read(frame)
    assert series.panel.plan_length == 5 and series.actual[:, 1].tolist() == NUMBER.tolist()
    assert "The plan covers 5 days" in said(series) and not series.doubts
    assert mended(frame, "Use no plan").names == ("sales",)


@pytest.mark.parametrize(
    ("cells", "names", "values"),
    [
        (["no", "yes", "No", "no"], ["promo"], [[0], [1], [0], [0]]),
        (["0"] * 3 + ["a"], ["promo=a"], [[0], [0], [0], [1]]),
        ([None, 1, None, None], ["promo=1"], [[0], [1], [0], [0]]),
        ([None, "tv", None, "mail"], ["promo=tv", "promo=mail"], [[0, 0], [1, 0], [0, 0], [0, 1]]),
    ],
)
def test_a_plan_may_be_in_words(cells, names, values):
    series = read(shops(4, promo=cells * 20))
    assert list(series.names[1:]) == names and series.actual[-4:, 1:].tolist() == values


def test_a_series_may_have_only_a_plan():
    frame = shops(5, price=NUMBER)
    frame.loc[80] = ["new", days(40)[-3], 0.5, np.nan]
    series = read(frame)
    assert series.panel.lengths.tolist() == [35, 35, 0]
    assert following(series, 3, 2) == following(series, 3, 0)


@pytest.mark.parametrize("lead", [1, 7])
def test_a_planned_value_can_be_changed_also_past_the_plan(lead):
    series = read(shops(5, price=NUMBER))
    panel = series.with_plan(0, series.panel.ends[0] + lead, "price", 9.0).panel
    plans = panel.following(np.arange(2), panel.ends, 8)[..., 1]
    wanted = series.panel.following(np.arange(2), series.panel.ends, 8)[..., 1]
    wanted[0, lead] = 9
    assert np.array_equal(plans, wanted, equal_nan=True) and 9 not in series.values[:, 1]


def test_a_plan_that_the_model_lacks_is_pointed_out():
    dataset, _ = opened(shops(tv=FLAG, row=range(80)))
    (doubt,) = dataset.series(opened(shops(5, tv=FLAG, row=range(80)))[1]).doubts
    assert doubt.startswith('The plan has "tv", which the model does not use.')
