import pickle
import re
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nnsim
from nnsim import NnsimError
from nnsim.engine.graph import Graph
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.dense import Dense
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.create import Options, begin
from nnsim.project.ensemble import ensemble_of, members_of
from nnsim.project.project import Project
from nnsim.project.search import Search, study, time_budget
from nnsim.project.search import search as searching
from nnsim.project.search.candidate import YOURS, Candidate, Design, Outcome
from nnsim.project.search.leaderboard import Leaderboard
from nnsim.project.search.search_data import gather
from nnsim.project.search.selection import choose
from nnsim.project.search.space import SearchSpace, starts
from nnsim.project.search.study import _Nearby
from nnsim.project.search.trial import Task, attempt, error_of, hold, release
from nnsim.project.search.workers import Workers
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession


class Inline(Workers):
    """Trials in this process, which spares each test the start of a worker."""

    def __init__(self, count, prepare):
        Inline.sent = pickle.dumps(prepare)
        prepare()

    def count(self):
        return 1

    def submit(self, fn, *args):
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(fn(*pickle.loads(pickle.dumps(args))))))
        return future


@pytest.fixture(autouse=True)
def inline(monkeypatch):
    monkeypatch.setattr(searching, "LocalWorkers", Inline)


def made(source, y=None, folds=2, **options):
    options = Options(**options)
    project, prepared, raw = begin(source, options, answers=y)
    return Search(project, prepared, raw, options, folds), project, prepared


def trained(project, prepared):
    session = TrainingSession(project, prepared)
    list(session)
    return session.finish()


def test_the_winner_is_an_ordinary_run_that_saves_and_trains_again(
    shop_csv, tmp_path, same_weights
):
    search, project, _ = made(shop_csv, target=["price"], epochs=40)
    list(search.run(trials=10))
    winner = search.winner
    assert len(winner.members) > 1
    assert winner.run.figures["test"]["rmse"] < 3
    assert winner.run.dataset.split == project.dataset.split
    assert winner.evaluations["test"].headline() in winner.sentence

    project_file.save(winner.into(project), tmp_path / "won.nnsim")
    again = nnsim.train(tmp_path / "won.nnsim")
    assert same_weights(again.weights, winner.run.checkpoint.model.weights)

    list(search.run(trials=2))
    assert [candidate.number for candidate in search.entries] == list(range(1, 13))
    candidate = search.ranked()[1]
    opened = candidate.into(winner.into(project))
    assert (opened.graph, opened.checkpoint, len(opened.runs)) == (candidate.graph, None, 1)


def test_changing_the_test_rows_changes_nothing(shop_csv, same_weights):
    table = pd.read_csv(shop_csv)
    first, _, prepared = made(table, target=["price"], epochs=10)
    table.loc[prepared.parts.test, ["size", "price"]] *= -7
    table.loc[prepared.parts.test, "colour"] = "SECRET"
    second, *_ = made(table, target=["price"], epochs=10)
    for search in (first, second):
        list(search.run(trials=8))
    assert b"SECRET" not in Inline.sent
    assert [e.error for e in first.entries] == [e.error for e in second.entries]
    assert same_weights(*(s.winner.run.checkpoint.model.weights for s in (first, second)))


def test_on_noise_the_test_figure_is_no_better_than_chance():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(700, 8)), rng.choice(["a", "b"], 700)
    model = nnsim.search(x, y, trials=12, folds=2, test=0.7, epochs=20)
    test = model.figures["test"]
    assert test["accuracy"] < 0.5 + 2 * 0.5 / test["examples"] ** 0.5


def other_kind(kind, folder):
    """A source, its options, and what only its test part holds, if that can be told."""
    rng = np.random.default_rng(0)
    if kind == "series":
        values = np.sin(np.arange(200) / 3)
        values[-5] = 0.123456
        return pd.DataFrame({"level": values}), {"kind": "series"}, values[-5].tobytes()
    if kind == "images":
        for i in range(40):
            (folder / "ab"[i % 2]).mkdir(exist_ok=True)
            pixels = rng.integers(100, size=(8, 8), dtype=np.uint8) + np.uint8(150 * (i % 2))
            Image.fromarray(pixels).save(folder / "ab"[i % 2] / f"{i}.png")
        return folder, {}, str(folder).encode()
    path = folder / "data.txt"
    words = ["".join(rng.choice(list("abcde"), 5)) for _ in range(80)]
    if kind == "stream":
        path.write_text(" ".join(words * 2) + " SECRET")
        return path, {"kind": "letters"}, b"SECRET"
    if kind == "words":
        path.write_text("".join(f"{word}\t{word.upper()}\n" for word in words))
        return path, {"kind": "letters"}, str(folder).encode()
    moods = ["good", "bad"] * 40
    path.write_text(
        "".join(f"{m}\tit was so {m} and {w}\n" for m, w in zip(moods, words, strict=True))
    )
    return path, {"kind": "text"}, str(folder).encode()


@pytest.mark.parametrize("kind", ["series", "images", "text", "stream", "words"])
def test_every_kind_is_searched_with_no_files(kind, tmp_path):
    (folder := tmp_path / "data").mkdir()
    source, options, secret = other_kind(kind, folder)
    search, project, _ = made(source, epochs=2, **options)
    folder.rename(tmp_path / "gone")
    list(search.run(trials=8))
    assert secret not in Inline.sent
    assert all(e.state == "done" for e in search.entries if not e.varied), search.entries
    assert any(e.state == "done" for e in search.entries if e.varied)
    assert search.winner.run.figures["test"]["examples"] > 0
    assert search.winner.into(project).model is not None


def test_pictures_learnt_by_heart_do_not_help_on_a_fold():
    """Noise with random classes, and each picture twice: only a leak could beat chance."""
    rng = np.random.default_rng(0)
    pictures, classes = rng.integers(0, 255, (150, 8, 8), np.uint8), rng.choice(["a", "b"], 150)
    order = rng.permutation(300) % 150
    options = {"kind": "images", "net": "dense:64:relu", "augment": False, "epochs": 40}
    search, project, prepared = made(pictures[order], classes[order], folds=5, **options)
    assert trained(project, prepared).figures["training"]["accuracy"] > 0.95
    list(search.run(trials=1))
    (candidate,) = search.entries
    right = np.abs(candidate.outcome.residuals[:, 0]) < 0.5 / np.sqrt(2)
    assert len(right) == len(prepared.parts.training) + len(prepared.parts.validation)
    assert 0.35 < right.mean() < 0.65
    assert float(candidate.headline.split()[1].rstrip("%")) == pytest.approx(
        100 * right.mean(), abs=1
    )


def test_stopping_keeps_the_best_so_far(shop_csv):
    search, *_ = made(shop_csv, target=["grade"], epochs=30)
    for status in search.run(seconds=3600):
        if len(search.entries) == 3 and not status.final:
            search.stop()
    assert len(search.entries) == 3
    assert search.winner.run.stop == "epochs"
    assert search.winner.run.figures["test"]["accuracy"] > 0.8


def test_the_budget_holds_when_one_trial_is_slower_than_all_of_it(shop_csv, monkeypatch):
    now = [1.0]

    def clock():
        now[0] += 0.01
        return now[0]

    for module in ("search", "time_budget", "trial"):
        monkeypatch.setattr(f"nnsim.project.search.{module}.monotonic", clock)
    search, *_ = made(shop_csv, target=["price"], epochs=10**6)
    list(search.run(seconds=20))
    assert search.entries[0].state == "cut"
    assert 18 < now[0] - 1 < 22
    assert search.winner.run.stop == "asked"
    assert search.winner.run.figures["test"]["rmse"] < 5


def test_a_schedule_that_is_too_long_is_shortened_and_finished(shop_csv, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(time_budget, "monotonic", lambda: next(ticks))
    project, prepared, _ = begin(shop_csv, Options(target=["price"]))
    training = Training(rule=Adam(schedule="one-cycle"), epochs=10_000)
    *_, (session, _) = time_budget.paced(
        lambda own: TrainingSession(project.with_training(own), prepared), training, lambda: 300
    )
    assert session.trainer.stop == "epochs"
    assert 20 < session.trainer.training.epochs < 300


def test_a_trial_that_is_behind_is_dropped_at_its_first_fold(shop_csv):
    project, prepared, raw = begin(shop_csv, Options(target=["price"], epochs=2))
    hold("test", pickle.dumps(gather(prepared, raw, {}, 0)))
    task = Task("test", Design({}, project.graph, project.training), 5, 5)
    whole, dropped = attempt(task), attempt(replace(task, cutoffs=[0.0]))
    release("test")
    assert (whole.state, len(whole.checks)) == ("done", 5)
    assert (dropped.state, dropped.checks) == ("dropped", whole.checks[:1])


def test_the_space_follows_from_the_declarations(shop_csv):
    project, prepared, _ = begin(shop_csv, Options(target=["price"]))
    design = dict(starts(project, prepared, Options()))["Your network"]
    space = SearchSpace(design, prepared.encoding.specs, 20, prepared, {"rate"})
    rng = np.random.default_rng(0)
    designs = [space.varied(_Nearby(rng)) for _ in range(150)]
    layers = [node.layer for each in designs for node in each.graph.nodes]
    regularisers = {kind for kind, layer in LAYERS.items() if layer.family == "regulariser"}
    assert {layer.kind for layer in layers} >= regularisers | {"dense", "rbf"}
    assert len({layer.units for layer in layers if layer.kind == "dense"}) > 20
    assert {each.training.rule.rate for each in designs} == {project.training.rule.rate}
    assert len({each.training.rule.decay for each in designs}) > 10
    assert {name for each in designs for name in each.data} == {"columns", "bins"}


def test_the_setting_that_matters_is_found(shop_csv):
    project, prepared, _ = begin(shop_csv, Options(target=["price"]))
    leaderboard = Leaderboard(
        {"Mine": Design({}, project.graph, project.training)}, prepared, {"rule"}, 0
    )
    leaderboard.begin()
    for _ in range(40):
        ticket = leaderboard.next(np.inf)
        error = 1 + abs(np.log(ticket.candidate.training.rule.rate / 0.02))
        leaderboard.record(ticket, Outcome("done", error, (error,), specs=prepared.encoding.specs))
    assert next(iter(leaderboard.importance())) == "Adam learning rate"
    assert leaderboard.ranked()[0].error < 1.2


def test_a_long_search_keeps_a_small_study_and_the_same_choice(shop_csv, monkeypatch):
    for name, value in {"_MOST_STUDIED": 30, "_BEST_KEPT": 4, "_LATEST_KEPT": 10}.items():
        monkeypatch.setattr(study, name, value)
    project, prepared, _ = begin(shop_csv, Options(target=["price"]))
    design = dict(starts(project, prepared, Options()))[YOURS]
    leaderboard, rng = Leaderboard({YOURS: design}, prepared, set(), 0), np.random.default_rng(0)
    leaderboard.begin()
    whole, in_flight = [], []
    while len(whole) < 100:
        in_flight += filter(
            None, [leaderboard.next(60), None if in_flight else leaderboard.next(60)]
        )
        ticket, residuals = in_flight.pop(0), rng.normal(size=(40, 1))
        outcome = Outcome(
            "done",
            error_of(residuals),
            residuals=residuals,
            specs=prepared.encoding.specs,
        )
        leaderboard.record(ticket, outcome)
        whole.append(replace(ticket.candidate, outcome=outcome))
    kept = leaderboard._families[YOURS]._study
    assert len(kept.trials) <= 32 and kept.best_value == min(e.error for e in whole[1:])
    held = [repr(e.design.data) for e in leaderboard.candidates if e.outcome.residuals is not None]
    assert max(map(held.count, held)) <= 13 and len(held) < len(whole)
    kept, full = (choose(entries, 1, 60) for entries in (leaderboard.candidates, whole))
    assert [e.number for e in kept.members] == [e.number for e in full.members]
    assert len(kept.members) > 1 and kept.error == full.error


def test_networks_whose_residuals_cancel_are_averaged():
    noise = np.random.default_rng(0).normal(size=(3, 50, 1))
    design = Design({}, Graph.chain(), Training())
    entries = [
        Candidate(
            i,
            YOURS,
            bool(i),
            design,
            None,
            Outcome("done", error_of(m), residuals=m, seconds=1),
        )
        for i, m in enumerate([0.9 * noise[0], noise[1], -noise[1], 9 * noise[2]])
    ]
    plan = choose(entries, 1, 100)
    assert {1, 2} <= {candidate.number for candidate in plan.members} <= {0, 1, 2}
    assert plan.error < 0.3
    assert len(choose(entries, 1, 3).members) == 3
    assert not choose(entries[1:], 1, 100).members  # nothing is known of the user's own


@pytest.mark.parametrize("averaging", [False, True])
def test_an_ensemble_of_forecasters_refits_as_well_as_at_first(averaging):
    series = pd.DataFrame({"level": np.sin(np.arange(300) / 3)})
    project, prepared, _ = begin(series, Options(kind="series"))
    training = Training(rule=Adam(averaging=averaging), epochs=40)
    networks = [(project.graph, training), (Graph.chain([Dense(units=8)]), training)]
    run = trained(Project(project.dataset, *ensemble_of(networks, 0, True)), prepared)
    assert run.checkpoint.before_refit is not None
    assert run.figures["test"]["rmse"] < 1.5 * run.figures["validation"]["rmse"] < 0.15


def test_an_ensemble_answers_with_the_mean_of_its_networks(shop_csv):
    project, prepared, _ = begin(shop_csv, Options(target=["price"]))
    graphs = [Graph.chain([Dense(units=5)]), Graph.chain()]
    graph, training = ensemble_of(
        [(each, Training(epochs=3 + len(each.nodes))) for each in graphs], 0, False
    )
    assert not resolve(graph, prepared.encoding.specs).fault

    def answers(graph, training):
        run = trained(Project(project.dataset, graph, training), prepared)
        return run.checkpoint.model.answer(prepared.raw).each[0].values

    own = [answers(*each) for each in members_of(graph, training)]
    np.testing.assert_allclose(answers(graph, training), np.mean(own, axis=0), rtol=1e-5)
    assert len(members_of(graph.unlinked(graph.links[-2:-1]), training)) == 1
    together = training.changed(epochs=300)
    assert not members_of(graph, together)
    assert np.abs(answers(graph, together) - prepared.truths[0]).mean() < 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"no_target": True}, "needs a target"),
        ({"seconds": 0}, "Seconds must be"),
        ({"seconds": float("nan")}, "Seconds must be"),
        ({"trials": 0}, "Trials must be"),
        ({"folds": 1}, "Folds must be"),
        ({"speed": 1}, 'no option "speed"'),
    ],
)
def test_mistakes_are_named(shop_csv, options, words):
    with pytest.raises(NnsimError, match=re.escape(words)):
        nnsim.search(shop_csv, **options)


def test_too_few_examples_are_refused():
    with pytest.raises(NnsimError, match="too few examples"):
        nnsim.search([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
