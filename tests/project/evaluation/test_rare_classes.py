import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.targets import ClassTarget, rare_classes
from nnsim.project.evaluation.metrics import score
from nnsim.project.evaluation.metrics.classification import auc
from tests.made_targets import faults, written


def scored(truth, probs, classes=("no", "yes")):
    truth, probs = np.array(truth, float), np.array(probs, np.float32)
    target = ClassTarget.fit("fault", classes, truth, 0)
    return score(target.decode(probs.reshape(len(truth), -1)), truth)


def test_auc_is_the_share_of_pairs_in_the_right_order():
    rng = np.random.default_rng(0)
    probs, positive = rng.integers(0, 9, 200) / 8, rng.random(200) < 0.3
    pairs = np.sign(np.subtract.outer(probs[positive], probs[~positive]))
    assert auc(probs, positive) == pytest.approx((pairs.mean() + 1) / 2)
    assert np.isnan(auc(probs, np.zeros(200, bool)))


@pytest.mark.parametrize(
    ("counts", "rare"),
    [
        ([980, 20], (1,)),
        ([30, 970], (0,)),
        ([500, 480, 20], (2,)),
        ([940, 40, 20], (2, 1)),
        ([750, 250], ()),
        ([500, 500, 0], ()),  # a class that training never had
        ([15, 1], ()),  # AND of four inputs
        ([100] * 20 + [5], ()),  # a long tail
    ],
)
def test_which_classes_are_rare(counts, rare):
    assert rare_classes(np.array(counts)) == rare


def test_a_model_that_finds_none_says_so_and_is_judged_by_its_ranking():
    truth = [0] * 190 + [1] * 10
    ranks = scored(truth, [0.01] * 190 + [0.2] * 10)
    assert ranks.headline() == 'fault: 0 of 10 "yes" found, AUC 1.000'
    assert ranks.standing()[0] and "Lower the threshold" in ranks.standing()[1]
    blind = scored(truth, [0.05] * 200)
    assert blind.figures()["auc"] == 0.5 and not blind.standing()[0]


def test_one_lucky_example_is_no_proof():
    assert not scored([0] * 99 + [1], [*np.linspace(0, 0.3, 99), 0.25]).standing()[0]


def test_good_common_classes_do_not_hide_a_rare_one():
    truth = np.array([0] * 100 + [1] * 95 + [2] * 5)
    found = scored(truth, np.eye(3)[truth % 2] * 0.85 + 0.05, "abc")
    assert found.headline() == 'fault: 0 of 5 "c" found, AUC 0.500'
    assert found.figures()["auc"] > 0.8 and not found.standing()[0]


def test_ranking_counts_where_no_class_is_rare_but_accuracy_is_the_baselines():
    found = scored([0] * 150 + [1] * 50, [0.1] * 150 + [0.4] * 50)
    assert found.headline() == "fault: accuracy 75.0%" and found.standing()[0]


def test_held_out_examples_with_no_rare_one_have_no_auc():
    target = ClassTarget(name="fault", classes=("no", "yes"), commonest=0, rare=(1,))
    found = score(target.decode(np.full((9, 1), 0.1)), np.zeros(9))
    assert found.headline() == 'fault: 0 of 0 "yes" found'
    assert not {"auc", "recall"} & set(found.figures())


def test_the_run_the_folds_and_the_report_lead_with_recall(tmp_path):
    model = nnsim.train(written(faults(), tmp_path / "f.csv"), target="fault", folds=3)
    run, figures = model.project.current_run, model.evaluate(faults(seed=1))
    assert figures["recall"] < 0.1 and figures["auc"] > 0.8
    assert "found, AUC" in run.headline and run.verdict.mood == "good"
    total = (faults().fault == "yes").sum()
    assert f'of {total} "yes" found, AUC 0.' in model.cross_validation.sentence()
    model.export(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "found, AUC" in page and "does not beat" not in page


def test_every_classifier_has_an_auc():
    x = np.random.default_rng(0).normal(size=300)
    table = pd.DataFrame({"x": x, "band": pd.qcut(x, 3, labels=list("abc"))})
    figures = nnsim.train(table, target="band", epochs=30).figures["test"]
    assert figures["auc"] > 0.95 and "recall" not in figures
