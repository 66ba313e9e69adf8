import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim import NnsimError
from nnsim.project.create import Options, begin
from nnsim.project.evaluation.cross_validation import prepare_fold


def folds_of(source, count, **options):
    project, _, raw = begin(source, Options(**options))
    return [prepare_fold(project.dataset, raw, index, count) for index in range(count)]


def test_each_example_is_tested_once_and_with_its_copies(shop_csv):
    table = pd.concat([pd.read_csv(shop_csv)] * 2, ignore_index=True)
    folds = folds_of(table, 4, target=["grade"])
    assert sorted(np.concatenate([fold.parts.test for fold in folds])) == list(range(400))
    for fold in folds:
        training, validation, test = (set(rows % 200) for _, rows in fold.parts)
        assert (len(test), len(training) + len(validation)) == (50, 150)
        assert len(training | validation | test) == 200
        large = table["grade"] == "Large"
        assert large[fold.parts.test].mean() == pytest.approx(large.mean(), abs=0.06)
        mean = table["size"][fold.parts.training].mean()
        assert fold.encoding.features[0].offset == pytest.approx(mean)


def test_a_series_is_folded_forward_in_time():
    folds = folds_of(pd.DataFrame({"level": np.sin(np.arange(200) / 3)}), 4, kind="series")
    assert np.concatenate([fold.parts.test for fold in folds]).tolist() == list(range(100, 200))
    for parts in (fold.parts for fold in folds):
        assert parts.training.max() < parts.validation.min()
        assert parts.validation.max() < parts.test.min()


def test_folds_give_a_mean_and_spread_and_leave_the_model_alone(shop_csv, same_weights):
    model = nnsim.train(shop_csv, target="price", epochs=40, folds=3)
    figures = model.figures["cross_validation"]
    each = [fold["rmse"] for fold in figures["each"]]
    assert (len(each), figures["folds"]) == (3, 3)
    assert figures["mean"]["rmse"] == pytest.approx(np.mean(each))
    assert figures["spread"]["rmse"] == pytest.approx(np.std(each, ddof=1))
    assert max(each) < 5
    assert same_weights(model.weights, nnsim.train(shop_csv, target="price", epochs=40).weights)


def test_several_targets_each_get_figures(shop_csv):
    model = nnsim.train(shop_csv, target=["price", "grade"], epochs=40, folds=2)
    assert model.figures["cross_validation"]["mean"]["targets"]["grade"]["accuracy"] > 0.8
    assert model.cross_validation.headline().count("±") == 2


@pytest.mark.parametrize("folds", [0, 1, 2.5, 101, 5])
def test_a_number_of_folds_that_cannot_be_is_refused(folds):
    with pytest.raises(NnsimError, match=r"[Ff]olds"):
        nnsim.train([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], folds=folds)
