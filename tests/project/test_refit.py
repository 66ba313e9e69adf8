"""After a split by time or group: honest figures, and a kept model that has learnt every row."""

import numpy as np
import pytest

import nnsim
from nnsim.project.create import Options, begin
from nnsim.project.evaluation.cross_validation import prepare_fold
from nnsim.project.evaluation.evaluate import evaluate_rows
from nnsim.project.export.report import make_report
from nnsim.project.export.reproduce import recipe
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from tests.grouped import orders, patients, shops


@pytest.fixture(scope="module")
def shop_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("shops") / "rows.csv"
    shops().to_csv(path, index=False)
    return nnsim.train(path, target="value")


def prepared_of(project):
    return project.dataset.prepare(project.dataset.read())


def test_coin_flips_for_each_patient_are_not_flattered():
    frame = patients(count=150)
    assert nnsim.train(frame, target="ill").figures["test"]["accuracy"] < 0.7
    assert nnsim.train(frame, target="ill", split_by="none").figures["test"]["accuracy"] > 0.85


def test_both_figures_are_given_and_the_kept_model_knows_every_shop(shop_model):
    assert shop_model.figures["test"]["mae"] > 0.5
    assert shop_model.figures["known_groups"]["mae"] < 0.15
    new = shops(seed=1)
    assert shop_model.evaluate(new)["mae"] < 0.15
    assert shop_model.answers(new).unfamiliar.mean() < 0.05


def test_the_report_says_that_its_figures_are_from_before_the_refit(shop_model):
    assert "from before the refit on all rows" in make_report(shop_model.project).html


def test_known_groups_get_no_figure_where_the_group_says_nothing():
    frame = shops()
    assert "known_groups" not in nnsim.train(frame.assign(value=frame.x), target="value").figures


def test_a_reopened_project_scores_its_test_with_the_model_from_before(shop_model, tmp_path):
    project_file.save(shop_model.project, tmp_path / "shops.nnsim")
    project = project_file.load(tmp_path / "shops.nnsim")
    data = prepared_of(project)
    assert project.learnt_from(data)
    model = project.model_for(data.parts, "test")
    found = evaluate_rows(model, data.encoded, data.truths, data.parts.test)
    assert found.figures() == shop_model.figures["test"]
    assert (found.answers.unfamiliar != "").all()  # each of these shops was new to it


def test_continuing_keeps_the_test_honest_and_every_shop_known(shop_model):
    project = shop_model.project
    running = TrainingSession(project, prepared_of(project), resume=True)
    list(running)
    run = running.finish()
    assert run.figures["test"]["mae"] > 0.5
    assert type(shop_model)(project.with_run(run)).evaluate(shops(seed=1))["mae"] < 0.15


@pytest.mark.parametrize("options", [{}, {"epochs": 40}])
def test_the_kept_model_knows_what_only_the_latest_rows_show(options):
    frame = orders()
    model = nnsim.train(frame, target="price", kind="table", **options)
    assert model.figures["test"]["mae"] > 10
    assert model.evaluate(frame[frame.plan == "gold"])["mae"] < 4


def test_the_kept_model_follows_a_late_change_of_level():
    frame = orders().drop(columns="plan")
    late = frame.date > frame.date.sort_values().iloc[1000]
    frame["price"] = np.where(late, 60 - 5 * frame["size"], 5 * frame["size"])
    model = nnsim.train(frame, target="price", kind="table")
    assert model.figures["test"]["mae"] > 10
    assert model.evaluate(frame[late].assign(date="2023-11-15"))["mae"] < 3


def test_the_refit_can_be_switched_off():
    frame, settings = orders(), {"dataset": {"split": {"refit": False}}}
    model = nnsim.train(frame, target="price", kind="table", settings=settings)
    assert model.evaluate(frame[frame.plan == "gold"])["mae"] > 20


def test_folds_hold_out_each_group_once():
    frame = patients()
    project, _, raw = begin(frame, Options(target=["ill"]))
    tested = []
    for index in range(5):
        parts = prepare_fold(project.dataset, raw, index, 5).parts
        assert not set(frame.patient_id[parts.test]) & set(frame.patient_id[parts.training])
        tested += parts.test.tolist()
    assert sorted(tested) == list(range(len(frame)))


def test_folds_go_forward_in_time():
    frame = orders()
    project, _, raw = begin(frame, Options(target=["price"], kind="table"))
    folds = [prepare_fold(project.dataset, raw, index, 3).parts for index in range(3)]
    assert all(frame.date[p.training].max() < frame.date[p.test].min() for p in folds)
    assert len(np.unique(np.concatenate([p.test for p in folds]))) == 600


def test_auto_design_is_judged_on_new_groups():
    model = nnsim.search(patients(count=100), target="ill", trials=2)
    assert "patient_id" in model.search.judged
    assert model.search.ranked()[0].error > 0.4  # a coin gets 0.5, and a leak nearly 0
    assert model.project.checkpoint.before_refit is not None


@pytest.mark.parametrize(("options", "said"), [({}, False), ({"split_by": "none"}, True)])
def test_copied_code_names_the_split_unless_it_is_the_guess(tmp_path, options, said):
    patients().to_csv(tmp_path / "rows.csv", index=False)
    model = nnsim.train(tmp_path / "rows.csv", target="ill", epochs=2, **options)
    code = recipe(model.project, "command")
    assert code.exact and "--settings" not in code.text
    assert ("--split-by none" in code.text) == said
