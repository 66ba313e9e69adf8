import numpy as np
import pandas as pd
import pytest

from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from tests.grouped import orders, patients

ROWS = 600
RNG = np.random.default_rng(0)
DATES = pd.date_range("2001-01-01", periods=ROWS).strftime("%Y-%m-%d")
ENDINGS = "ton", "by", "ham", "ford", "ey"
WORDS = [a + b for a in ("North", "South", "East", "West", "Old") for b in ENDINGS]


def prepared(frame, **options):
    return start(frame, Options(**{"target": [frame.columns[-1]], "kind": "table"} | options))[1]


def beside_noise(**columns):
    rng = np.random.default_rng(1)
    return pd.DataFrame(columns | {name: rng.normal(size=ROWS).round(3) for name in "uvy"})


def among(values):
    return RNG.choice(list(values), ROWS)


@pytest.mark.parametrize(
    ("name", "values", "in_time"),
    [
        ("subject", among(range(1, 7)), False),
        ("userid", among(range(1000, 1100)), False),
        ("Clothing ID", among(range(80)), False),
        ("Store No", among(range(12)), False),
        ("customer_name", among(WORDS), False),
        ("ordered", RNG.permutation(DATES), True),
        ("year", among(range(2001, 2020)), True),
        ("week", among(range(1, 100)), True),
        ("quarter", among(f"{y}-Q{q}" for y in (2020, 2021) for q in "1234"), True),
        ("timestamp", 1_700_000_000 + RNG.permutation(ROWS) * 60, True),
    ],
)
def test_a_group_or_a_time_is_guessed(name, values, in_time):
    parts = prepared(beside_noise(**{name: values})).parts
    assert (parts.by, parts.in_time) == (name, in_time)


@pytest.mark.parametrize(
    "columns",
    [
        {"model_year": among(range(1970, 1983))},
        {"Year_Built": among(range(1900, 2000))},
        {"year": among(range(2001, 2020)), "mileage": among(range(9999))},
        {"year": among(range(2007, 2010))},
        {"date_of_birth": DATES},
        {"DOB": DATES},
        {"years_of_service": among(range(30))},
        {"month": among(range(1, 13)), "day": among(range(1, 29))},
        {"month": among(["jan", "feb", "mar", "apr", "may", "jun", "jul"])},
        {"time": among(range(300))},
        {"Neighborhood": among(WORDS)},
        {"device": among(["phone", "tablet", "laptop", "desktop", "watch", "tv"])},
        {"subject": among(["maths", "art", "music", "history", "physics"])},
        {"payment_type_id": among(range(25))},
        {"patient_age": among(range(20, 80))},
        {"customer_id": RNG.permutation(ROWS) + 1000},
    ],
    ids=" ".join,
)
def test_a_look_alike_is_not(columns):
    assert prepared(beside_noise(**columns)).dataset.split.by is None


@pytest.mark.parametrize("label", [str, lambda i: WORDS[i % 25] + "abc"[i // 25]])
def test_a_group_with_no_telling_name_is_known_by_its_rows(label):
    assert prepared(patients("who", label=label)).parts.by == "who"


def test_a_measurement_that_explains_the_others_is_no_group():
    size = among(range(40))
    frame = pd.DataFrame({"size": size} | {c: size + RNG.normal(size=ROWS) for c in "abcy"})
    assert prepared(frame).parts.by is None


def test_a_group_that_is_the_class_by_another_name_is_not_held_out():
    frame = patients(count=8)
    assert prepared(frame.assign(ill="is " + frame.patient_id)).parts.by is None


@pytest.mark.parametrize("ignore", [[], ["patient_id"]])
def test_groups_stay_whole_with_classes_in_balance_and_win_over_time(ignore):
    frame = patients()
    frame.insert(0, "date", np.resize(DATES, len(frame)))
    parts = prepared(frame, ignore=ignore).parts
    who = [set(frame.patient_id[rows]) for _, rows in parts]
    assert list(map(len, who)) == [30, 12, 18] and len(set.union(*who)) == 60
    assert set(frame.patient_id[parts.known]) <= who[0]
    assert (frame.ill[parts.test] == "yes").mean() == pytest.approx(0.5, abs=0.06)
    assert np.array_equal(parts.final, np.arange(len(frame)))


def test_groups_that_share_a_copy_stay_together():
    frame = patients(count=200)
    frame.loc[12::24, list("abcdef")] = frame.loc[::24, list("abcdef")].to_numpy()
    parts = prepared(frame, ignore=["patient_id"]).parts
    assert all((row in parts.test) == (row + 12 in parts.test) for row in range(0, 2400, 24))


def test_texts_are_split_by_their_authors():
    texts = [" ".join(RNG.choice(WORDS, 9)) + "." for _ in range(ROWS)]
    frame = pd.DataFrame({"author_id": among(range(50)), "review": texts, "label": among("ab")})
    found = prepared(frame, kind=None)
    assert found.dataset.kind == "text"
    authors = frame.author_id
    assert not set(authors[found.parts.test]) & set(authors[found.parts.training])


def test_the_latest_rows_are_held_out_and_a_day_stays_whole():
    frame = orders()
    training, validation, test = (frame.date[rows] for _, rows in prepared(frame).parts)
    assert training.max() < validation.min() and validation.max() < test.min()
    assert len(test) == 120


def test_a_year_and_a_month_tell_the_time_together():
    frame = beside_noise(year=among([2020, 2021]), month=among(range(1, 13)))
    test = frame.iloc[prepared(frame).parts.test]
    assert set(test.year) == {2021} and test.month.min() >= 10


def test_the_choice_outranks_the_guess():
    frame = patients()
    at_random = prepared(frame, split_by="none")
    assert at_random.parts.by is None and at_random.dataset.split.test == 0.1
    assert prepared(frame, test=0.1).parts.test_groups == 6
    steps = prepared(beside_noise(t=np.arange(ROWS)[::-1] / 7), split_by="T").parts
    assert steps.in_time and steps.test.max() == 59
    with pytest.raises(NnsimError, match="both the target"):
        prepared(frame, split_by="ill")
    with pytest.raises(NnsimError, match="no column"):
        prepared(frame, split_by="nurse")


def test_too_few_groups_fall_back_with_a_word():
    found = prepared(beside_noise(site=among("AB")), split_by="site")
    assert found.parts.by is None and len(found.parts.test) == 60
    assert "Split at random" in found.dataset.split.explained(found.parts)
