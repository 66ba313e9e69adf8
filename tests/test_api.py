import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.targets import ClassTarget
from nnsim.files import PACKAGE


def test_train_predict_evaluate_save_and_load(shop_csv, tmp_path):
    model, frame = nnsim.train(str(shop_csv), target="price"), pd.read_csv(shop_csv)
    answers = model.predict(shop_csv)
    assert model.evaluate(shop_csv)["rmse"] == pytest.approx(
        np.sqrt(np.mean((answers - frame.price) ** 2)), rel=1e-4
    )
    assert model.figures["test"]["rmse"] < 5
    np.testing.assert_allclose(model.predict(frame[["grade", "colour", "size"]]), answers)
    assert model.predict(frame.iloc[3].to_dict()) == pytest.approx(answers[3], rel=1e-5)
    model.save(str(tmp_path / "m.nnsim"))
    np.testing.assert_array_equal(nnsim.load(tmp_path / "m.nnsim").predict(shop_csv), answers)


def test_a_dataframe_trains_as_its_file_does(shop_csv, same_weights):
    options = {"target": "grade", "ignore": 4, "epochs": 3}
    frame = pd.read_csv(shop_csv)
    assert same_weights(*(nnsim.train(data, **options).weights for data in (shop_csv, frame)))


@pytest.mark.parametrize("labels", [[3, 7], [False, True], ["no", "yes"]], ids=str)
def test_arrays_give_classes_back_as_they_came(labels, tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    y = np.array(labels)[(x[:, 0] > 0).astype(int)]
    nnsim.train(x, y).save(tmp_path / "m.nnsim")
    model = nnsim.load(tmp_path / "m.nnsim")
    assert model.predict([[-2, 0], [2, 0]]).tolist() == labels
    assert model.evaluate(x, y)["accuracy"] > 0.9
    probs = model.answers(x).filter(like="chance")
    np.testing.assert_allclose(probs.sum(axis=1), 1, rtol=1e-6)


def test_several_targets_from_arrays():
    x = np.random.default_rng(0).normal(size=(200, 2))
    y = np.column_stack([x.sum(axis=1), 100 * x[:, 0]])
    model = nnsim.train(x, y, net="linear", scaling="standard")
    assert (abs(model.predict(x) - y).mean(axis=0) < 0.05 * y.std(axis=0)).all()
    assert set(model.evaluate(x, y)["targets"]) == {"y1", "y2"}


def test_mistakes_raise_nnsim_errors(shop_csv):
    with pytest.raises(nnsim.NnsimError, match='no option "epoch"'):
        nnsim.train(shop_csv, epoch=3)
    with pytest.raises(nnsim.NnsimError, match="3 rows of inputs but 2"):
        nnsim.train([[1], [2], [3]], [1, 2])
    with pytest.raises(nnsim.NnsimError, match='needs the column "colour"'):
        nnsim.train(shop_csv, epochs=1).predict({"size": 3, "grade": "Small"})


def test_divergence_and_doubts_are_warnings(shop_csv, tmp_path):
    with pytest.warns(RuntimeWarning, match="blew up"):
        nnsim.train(shop_csv, rule="backprop", rate=99)
    (path := tmp_path / "t.tsv").write_text("a\tb\n1,234\t2\n2,345\t3\n3,456\t7\n")
    with pytest.warns(UserWarning, match="was read as 1234"):
        model = nnsim.train(path, epochs=1)
    with pytest.warns(UserWarning, match="was read as 1234"):
        model.predict(path)


def test_the_api_loads_no_qt():
    code = "import sys, nnsim; nnsim.train; sys.exit('PySide6' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code], cwd=PACKAGE.parent) == 0


def test_what_a_pandas_user_would_write(capsys, tmp_path):
    x = np.random.default_rng(0).integers(50, size=(60, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "sum": x.sum(axis=1)})
    model = nnsim.train(frame, epochs=1)
    assert 'Guessed the target "sum"' in capsys.readouterr().err
    assert model.predict(frame.iloc[3]) == pytest.approx(model.predict(frame)[3], rel=1e-5)

    for target in (frame.columns[:1], np.int64(1)):
        dataset = nnsim.train(frame, target=target, missing=-999, epochs=1).project.dataset
        assert [(c.name, c.missing) for c in dataset.with_role("target")] == [("a", ("-999",))]
    with pytest.raises(nnsim.NnsimError, match='give target="a"'):
        nnsim.train(frame, "a")
    with pytest.raises(nnsim.NnsimError, match='Did you mean "epochs"'):
        nnsim.train(frame, epoch=1)

    frame.to_csv(path := tmp_path / "sums.csv", index=False)
    with pytest.raises(nnsim.NnsimError, match=r"must end in \.nnsim"):
        model.save(path)
    assert pd.read_csv(path).equals(frame)


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_outputs_that_blew_up_are_decoded_without_a_warning(classes):
    target = ClassTarget(name="y", classes=tuple(classes), commonest=0, softening=0.1)
    with np.errstate(invalid="raise"):
        answer = target.decode(np.full((1, target.width), np.nan, np.float32))
    assert np.isnan(answer.confidence).all()
