import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.text.relevance import relevances
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import words_of
from nnsim.progress import silent
from nnsim.project.create import Options, start
from tests.made_texts import listings


def encoding_of(frame, **options):
    return start(frame, Options(target=["price"], **options))[1].encoding


def test_relevance_follows_its_formula():
    words, rows = words_of(["a b", "a b", "a c", "a c", "a"]), np.arange(5)
    known = Vocabulary.fit(words, rows, 10, pairs=False, stems=False)
    prior, counts = np.array([0.4, 0.4, 0.2]), np.array([[2, 2, 1], [2, 0, 0], [0, 2, 0]])
    shares = (counts + 2 * prior) / (counts.sum(axis=1, keepdims=True) + 2)
    root = np.sqrt(np.abs((shares * np.log(shares / prior)).sum(axis=1)))
    found = relevances(known, words, rows, np.array([0, 0, 1, 1, 2]), silent)
    assert found == pytest.approx(0.5 + root / root.mean(), abs=1e-3)


@pytest.mark.parametrize("seaview", [0, 40])
def test_a_text_beside_numbers_does_no_harm_and_adds_what_it_says(seaview):
    frame = listings(1200, seaview)
    model = nnsim.train(frame[:800], target="price")
    assert model.evaluate(frame[800:])["mae"] < 13.5  # the noise alone gives 12
    assert ("seaview" in model.project.model.encoding.dictionary.terms) == bool(seaview)
    assert model.answers(frame[800:]).unfamiliar.mean() < 0.1


@pytest.mark.parametrize("classes", [False, True])
def test_words_that_say_nothing_are_left_out_unless_wanted(classes):
    frame = listings(600)
    if classes:
        frame["price"] = np.where(frame.price > frame.price.median(), "high", "low")
    assert encoding_of(frame).selection.startswith('Left out the words of "note".')
    whole = encoding_of(frame, settings={"dataset": {"select_terms": False}})
    assert not whole.selection and len(whole.dictionary) > 500


def test_held_out_rows_have_no_say_in_the_selection():
    frame = listings(600)
    parts = start(frame, Options(target=["price"]))[1].parts
    held = np.concatenate([parts.validation, parts.test])
    frame.loc[held, "price"] += 500 * frame.note[held].str.contains("seaview")
    assert encoding_of(frame).dictionary.is_empty


def test_many_words_that_each_say_a_little_are_all_kept():
    frame = listings(1000)
    worth = dict(zip([f"w{i}" for i in range(300)], [-25, 25] * 150, strict=True))
    frame["price"] += [sum(worth.get(word, 0) for word in set(n.split())) for n in frame.note]
    assert not encoding_of(frame).selected


TRADES = [f"goods{i} and other wares{i} retailing" for i in range(36)]
MESSAGES = [
    f"the {thing} was {how} {when}"
    for thing in ("food", "room", "staff", "pool", "bed")
    for how in ("very good", "very bad", "fine", "awful")
    for when in ("today", "last week", "as ever")
]


@pytest.mark.parametrize(
    ("phrases", "rows", "kind"),
    [
        (TRADES, 400, "table"),
        (TRADES, 4000, "table"),
        ([f"We asked about {trade}." for trade in TRADES], 400, "text"),
        (MESSAGES, 600, "text"),
        (MESSAGES, 60, "text"),
    ],
)
def test_phrases_from_a_list_are_categories(phrases, rows, kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"what": rng.choice(phrases, rows), "size": rng.normal(size=rows)})
    project, _ = start(frame.assign(price=rng.normal(size=rows)), Options(target=["price"]))
    assert (project.dataset.kind, project.dataset.column("what").role) == (kind, "input")


def test_a_text_says_which_columns_were_left_out():
    _, prepared = start(listings(100).assign(shop="A"), Options(target=["price"]))
    assert prepared.dataset.kind == "text"
    assert 'Left out "shop". It is the same in every row.' in prepared.remarks
