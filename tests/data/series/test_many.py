"""Several series in one table, what is known ahead, and the options for them."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.errors import NnsimError
from nnsim.project.create import Options, following, start, with_data
from nnsim.project.evaluation.evaluate import evaluate_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LEVELS = {"North": 50, "South": 200, "East": 900}


def stores(days=120, promotions=False):
    rng, dates = np.random.default_rng(0), pd.date_range("2024-01-01", periods=days)
    frames = []
    for store, level in LEVELS.items():
        promo = (rng.random(days) < 0.25) * promotions
        usual = 1 + 0.4 * (dates.day_of_week > 4) + rng.normal(0, 0.02, days)
        sales = (level * usual * (1 + promo)).round()
        frame = pd.DataFrame({"date": dates, "store": store, "promo": 1 * promo, "sales": sales})
        frames.append(frame if promotions else frame.drop(columns="promo"))
    return pd.concat(frames, ignore_index=True)


def prepare(frame, **options):
    return start(frame, Options(**options))[1]


@pytest.mark.parametrize("net", [None, "mlp", "tdnn", "elman", "lstm", "dense:8:tanh"])
def test_every_template_gives_each_series_its_own_answer(net):
    frame = stores().sample(frac=1, random_state=0)
    answers = nnsim.train(frame, net=net, kind="series", window=14, ahead=7).predict(frame)
    late = (frame.date > "2024-03-01").to_numpy()
    assert np.abs(answers / frame.sales - 1)[late].mean() < 0.05
    assert np.isnan(answers).sum() == len(LEVELS)


def test_nothing_later_in_any_series_reaches_a_held_out_prediction():
    frame = stores(promotions=True)
    other = frame.assign(sales=frame.sales.where(frame.date < "2024-04-20", 3 * frame.sales))
    found = []
    for each in (frame, other):
        scored = nnsim.train(each, epochs=2).project.model_before_refit
        found.append(scored.answer(scored.encoding.read(each)).each[0].values)
    earlier = (frame.date <= "2024-04-20").to_numpy()
    np.testing.assert_array_equal(found[0][earlier], found[1][earlier])
    assert (found[0][~earlier] != found[1][~earlier]).all()


def test_the_kept_network_learns_the_latest_values_after_it_is_scored():
    frame = stores()
    late = (frame.date >= "2024-04-06") & (frame.date.dt.day_of_week == 2)
    frame.loc[late, "sales"] *= 2  # a market day, in the test part alone
    project, prepared = nnsim.train(frame, ahead=7).project, prepare(frame, ahead=7)
    data = prepared.encoded, prepared.truths, prepared.parts.test
    kept, scored = (evaluate_rows(m, *data) for m in (project.model, project.model_before_refit))
    assert kept.figures()["mae"] < scored.figures()["mae"]
    assert project.current_run.figures["test"]["mae"] == pytest.approx(scored.figures()["mae"])


def test_rows_of_a_plan_are_answered_at_their_own_distance():
    frame = stores(200, promotions=True)
    plan = (frame.date > frame.date.max() - pd.Timedelta(days=10)).to_numpy()
    given = frame.assign(sales=frame.sales.mask(plan))
    model = nnsim.train(given)
    assert model.project.model.encoding.ahead == 10
    assert np.abs(model.predict(given) / frame.sales - 1)[plan].mean() < 0.08


def test_what_was_never_negative_is_not_predicted_so():
    noise = np.random.default_rng(0).normal(0, 2, 150)
    falling = pd.DataFrame({"t": range(150), "y": np.linspace(100, -30, 150) + noise})
    model = nnsim.train(falling.clip(lower=0), kind="series")
    assert np.nanmin(model.predict(falling.clip(lower=0))) == 0
    assert model.predict(falling)[-1] < -20


def test_a_short_series_gets_answers_too():
    frame = stores()
    frame = frame[(frame.store != "South") | (frame.date > "2024-04-24")]
    answers = nnsim.train(frame, epochs=5).predict(frame)[frame.store == "South"]
    assert np.isnan(answers[0]) and (answers[1:] > 150).all() and (answers[1:] < 350).all()


def test_python_keeps_one_group_by_a_dict():
    model = nnsim.train(stores(40), group={"store": "North"}, epochs=1)
    assert np.nanmax(model.predict(stores(40))) < 100


def test_each_guess_has_an_option_that_a_project_gives_back():
    frame = stores(60, promotions=True)
    assert prepare(frame).encoding.columns.planned == ("promo",)
    given = {"planned": ["none"], "calendar": ["day"], "absent": "zero", "repeats": "mean"}
    prepared = prepare(frame, **given)
    assert (prepared.encoding.planned, prepared.encoding.cycles) == (0, ("day",))
    assert given.items() <= prepared.dataset.as_options().items()


def test_a_gap_beside_the_first_target_is_filled_from_an_earlier_row():
    frame = pd.DataFrame({"x": [5, np.nan, *np.sin(range(30))], "y": [np.nan, *np.cos(range(31))]})
    assert prepare(frame, target=["y"], input=["x"]).raw.panel.filled[0].tolist() == [1, 5]


def branches():
    return pd.concat([stores(40).assign(floor=floor) for floor in (1, 2)], ignore_index=True)


@pytest.mark.parametrize(
    ("options", "count", "level"),
    [
        ({}, 6, 1150 / 3),
        ({"group": ["store", "floor"]}, 6, 1150 / 3),
        ({"group": "store"}, 3, 2300 / 3),
        ({"sum": True}, 1, 2300),
        ({"group": {"store": "North"}}, 2, 50),
        ({"group": ["store=North", "floor"]}, 2, 50),
        ({"group": ["store=North"], "sum": True}, 1, 100),
    ],
)
def test_series_are_told_apart_kept_or_added_up(options, count, level):
    prepared = prepare(branches(), kind="series", target=["sales"], **options)
    assert len(prepared.raw.panel) == count
    assert np.median(prepared.raw.panel.values[:, 0].reshape(count, -1).mean(axis=0)) == (
        pytest.approx(level, rel=0.03)
    )


@pytest.mark.parametrize(
    ("group", "words"),
    [
        (["store=North", "floor=1"], "one group"),
        ("sales", "both the target and a group"),
        ("date", "both the time and a group"),
        ("shelf", "shelf"),
        ({"store": "West"}, "There are: "),
    ],
)
def test_a_wrong_group_is_explained(group, words):
    with pytest.raises(NnsimError, match=words):
        prepare(branches(), target=["sales"], group=group)


@pytest.mark.parametrize("net", ["forecaster", "lstm"])
def test_the_network_gains_an_input_when_holidays_are_chosen(net):
    frame = stores(40)
    project, prepared = start(frame, Options(net=net))
    assert following(project, prepared) is project
    dataset = project.dataset.choosing(holidays="DE")
    edited = with_data(project, dataset, dataset.prepare(prepared.raw.table))
    assert edited.graph == start(frame, Options(net=net, holidays="de"))[0].graph != project.graph
