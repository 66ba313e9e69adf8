import numpy as np
import pytest

from nnsim.data.targets import ClassTarget, NumberTarget
from nnsim.project.evaluation import evaluate
from nnsim.project.evaluation.metrics import rescored, score, short_headline
from tests.project.small_tables import trained_shop

PRICE = NumberTarget(name="price", offset=0, scale=1, mean=2)
SICK = ClassTarget(name="sick", classes=("no", "yes"), commonest=0)


def scored(target, outputs, truth):
    outputs = np.array(outputs, np.float32).reshape(len(truth), -1)
    return score(target.decode(outputs), np.array(truth, float))


def test_figures_of_a_number():
    found = scored(PRICE, [1, 3, 2, 7], [1, 2, 4, 7])
    assert found.figures() == pytest.approx(
        {
            "mae": 0.75,
            "rmse": (5 / 4) ** 0.5,
            "baseline_mae": 2,
            "baseline_rmse": (30 / 4) ** 0.5,
            "r2": 1 - 5 / 21,
        }
    )
    assert found.worst().tolist() == [2, 1, 0, 3]
    assert found.standing() == (True, "The network's error is 62% smaller than the baseline's.")


def test_figures_of_classes():
    found = scored(SICK, [0.1, 0.6, 0.9, 0.3, 0.2], [0, 0, 1, 1, 1])
    assert found.confusion().tolist() == [[1, 1], [2, 1]]
    precision, recall = found.precision_and_recall()
    assert precision == pytest.approx([1 / 3, 1 / 2])
    assert recall == pytest.approx([1 / 2, 1 / 3])
    assert found.errors() == pytest.approx((0.6, 0.6))
    assert found.standing() == (False, "The network does not beat the baseline.")
    assert found.worst((1, 0)).tolist() == [4, 3]


def test_another_threshold_changes_answers_and_wrong_ones_still_come_first():
    found = rescored(scored(SICK, [0.3, 0.35, 0.1], [0, 1, 0]), SICK.changed(threshold=0.25))
    assert found.answer.values.tolist() == [1, 1, 0]
    assert found.worst().tolist() == [0, 1, 2]


def test_a_slight_gain_and_a_perfect_baseline_are_no_win():
    assert scored(PRICE, [2.02], [3]).standing()[1].endswith("barely better than the baseline.")
    assert not scored(SICK, [0.1], [0]).standing()[0]


def test_a_class_that_is_never_answered_has_no_precision():
    precision, recall = scored(SICK, [0.1, 0.2], [0, 1]).precision_and_recall()
    assert np.isnan(precision[1])
    assert recall[1] == 0


def test_a_trained_project(tmp_path):
    project, prepared = trained_shop(tmp_path / "shop.csv", "price", "band")
    growth = evaluate.importance(project.model, prepared, prepared.parts.test)
    assert growth["size"][0] > growth["colour"][0] > 3 * abs(growth["noise"][0])
    assert evaluate.unanswered_rows(prepared).tolist() == [5, 6, 7]
    tested = evaluate.evaluate_rows(
        project.model, prepared.encoded, prepared.truths, prepared.parts.test
    )
    assert evaluate.usual_errors(project) == {"price": tested.scores[0].errors()[0]}


def test_a_headline_is_shortened_for_a_column():
    headline = scored(PRICE, [2.0], [3]).headline()
    assert headline.startswith("price: mean absolute error ")
    assert short_headline(headline, [PRICE]) == f"MAE {headline.split()[-1]}"
    assert short_headline(headline, [PRICE, SICK]).startswith("price: MAE ")
    assert short_headline("price off by 2 on average", [PRICE]) == "off by 2"  # saved by 0.1.0
