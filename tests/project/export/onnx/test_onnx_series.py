"""Whole horizons, relative values, plans, the calendar and many series, under onnxruntime."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.series.calendar import Calendar
from nnsim.data.series.windowing import calendar_inputs
from nnsim.engine.inference import Inference
from nnsim.project.export.onnx.builder import BATCH, PREDICTION, Builder
from nnsim.project.export.onnx.series_calendar import cycle_inputs, step_after
from tests.made_panels import daily
from tests.made_series import sales
from tests.project.export.onnx.feeding import Exported, session_of

CYCLES = ["hour", "weekday", "day", "year"]


def exported(frame, folder, cycles=None, **options):
    model = nnsim.train(frame, target="sales", epochs=3, calendar=cycles, **options)
    return Exported(model.project, folder)


def check(made, frame):
    """Each row as `predict` has it, and the whole horizon after each series' last value."""
    encoding, series = made.model.encoding, made.model.encoding.read(frame)
    panel, every = series.panel, np.arange(len(series.panel))
    wanted = made.model.answer(series).each[0].values
    got = [made.run(made.feed_series(series, i)) for i in every]
    each = np.concatenate([own["prediction"] for own in got])[series.steps[series.points]]
    assert each == pytest.approx(wanted, rel=1e-4, abs=1e-4, nan_ok=True)
    windows = encoding.windows(panel, every, panel.ends)
    outputs = Inference(made.model.network, windows, every, targets=False).run()
    horizons = encoding.values(outputs, windows, every)[..., 0]
    assert np.array([own["next"] for own in got]) == pytest.approx(horizons, rel=1e-4, abs=1e-4)


def awkward(frame):
    """With gaps, a series that never changes, a short one, and one that goes below zero."""
    north = frame[frame.shop == "north"]
    others = [north.assign(shop="flat", sales=north.sales * 0 + 7), north[-12:].assign(shop="new")]
    others.append(north.assign(shop="owing", sales=north.sales - np.arange(len(north)) / 4))
    frame = pd.concat([frame, *others], ignore_index=True)
    frame.loc[[5, 40, 41, 42], "sales"] = np.nan
    return frame.drop([60, 61])


@pytest.mark.parametrize("net", ["forecaster", "lstm"])
def test_many_series_with_a_plan_and_the_calendar(net, tmp_path):
    frame = daily(plan=7)
    made = exported(frame, tmp_path, ["weekday", "day"], net=net, holidays="DE")
    assert list(made.types) == ["sales", "promo", "holiday in DE", "date"]
    assert 'once for each series: the rows that share their "shop"' in made.said
    assert "north" not in made.said and b"north" not in made.path.read_bytes()
    check(made, awkward(frame))


@pytest.mark.parametrize("change", [lambda x: x, lambda x: x - 25, lambda x: x * (x % 1 > 0.5)])
def test_positive_signed_and_mostly_zero_series(change, tmp_path):
    frame = daily().pipe(lambda f: f.assign(sales=change(f.sales), heat=np.sin(f.index)))
    made = exported(frame, tmp_path, ["weekday"], input="heat", window=9, spacing=2)
    assert made.model.encoding.relative and "heat" in made.types
    check(made, awkward(frame))


@pytest.mark.parametrize("values", ["plain", "differences", "percent"])
def test_one_series_with_a_whole_horizon(values, tmp_path):
    frame = sales().assign(price=np.cos(np.arange(96)).round(2) + 3)
    frame.loc[90:, "sales"] = np.nan
    made = exported(frame, tmp_path, ["year"], values=values)
    assert (made.model.encoding.ahead, made.model.encoding.planned) == (6, 1)
    check(made, frame)


def test_the_calendar_on_any_date():
    b = Builder()
    days = b.input("days", np.float64, (BATCH,), "")
    b.output(PREDICTION, b.join(cycle_inputs(b, days, CYCLES)), np.float32, (BATCH, 33), "")
    days = np.concatenate([np.arange(-30_000, 50_000) + 5 / 24, [-719_162, 2_932_896]])
    (got,) = session_of(b.finish().SerializeToString()).run(None, {"days": days})
    assert np.abs(got - calendar_inputs(days, CYCLES)).max() < 1e-5


@pytest.mark.parametrize(
    "calendar",
    [
        Calendar(unit="month", step=0.5, day=15, second_day=31),
        Calendar(unit="month", step=3, day=31),
        Calendar(unit="weekday", weekdays="1111100"),
        Calendar(unit="day", step=1 / 48),
        Calendar(unit="day", step=1 / 24, slots=[3600 * hour for hour in (8, 9, 10, 32, 33, 104)]),
    ],
)
def test_the_step_after_the_last_row(calendar):
    b = Builder()
    later = step_after(b, calendar, b.input("day", np.float64, (1,), ""))
    b.output(PREDICTION, later, np.float64, (1,), "")
    session, times = session_of(b.finish().SerializeToString()), calendar.after(19_000.0, 30)
    got = [session.run(None, {"day": times[[i]]})[0][0] for i in range(29)]
    assert got == pytest.approx(times[1:], abs=1e-8)


def test_a_planned_category_has_an_input_for_each_value(tmp_path):
    frame = daily(plan=7)
    frame["promo"] = np.where(frame.promo, np.resize(["TV", "radio"], len(frame)), "quiet")
    made = exported(frame, tmp_path, ["none"])
    assert set(made.types) == {"sales", "promo=TV", "promo=radio"}
    assert 'the categories of "promo"' in made.said
    check(made, frame)


def test_a_value_from_before_the_first_target_fills_a_gap(tmp_path):
    frame = sales().assign(heat=np.cos(np.arange(96)).round(2))
    made = exported(frame, tmp_path, ["none"], input="heat", window=3, values="plain")
    frame.loc[:1, "sales"] = frame.loc[2:3, "heat"] = np.nan
    feed = {name: frame[name].to_numpy(np.float32) for name in made.types}
    wanted = made.model.answer(made.model.encoding.read(frame)).each[0].values
    assert made.run(feed)["prediction"] == pytest.approx(wanted, rel=1e-5, nan_ok=True)
