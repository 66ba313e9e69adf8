from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnsim


def measured(seed, count):
    x = np.random.default_rng(seed).normal(size=(count, 3)).round(3)
    return pd.DataFrame(x, columns=list("abc")).assign(y=np.where(x[:, 0] > 0, "up", "down"))


def ticked(seed, count, columns):
    """Few values in each column, so that rows are often equal by chance."""
    x = np.random.default_rng(seed).integers(0, 3, (count, columns))
    return pd.DataFrame(x).add_prefix("q").assign(y=np.where(x[:, 0] > 0, "yes", "no"))


def trained(data, *answers, **options):
    return nnsim.train(data, *answers, epochs=1, validation=0, test=0, **options)


def checkpoint(model, *data):
    return model.evaluate(*data).get("learnt_examples", 0)


def test_learnt_rows_are_counted_in_any_order_and_company(tmp_path, capsys):
    old, new = measured(0, 200), measured(1, 300)
    trained(old, target="y").save(tmp_path / "model.nnsim")
    model = nnsim.load(tmp_path / "model.nnsim")
    mixed = pd.concat([new, old[:3]]).sample(frac=1, random_state=0)[list("cyab")]
    mixed.to_csv(tmp_path / "mixed.csv", index=False)
    assert (
        checkpoint(model, new),
        checkpoint(model, old),
        checkpoint(model, tmp_path / "mixed.csv"),
    ) == (
        0,
        200,
        3,
    )
    assert "learnt from 3 of these 303 examples" in capsys.readouterr().err

    model.export(tmp_path / "alone.nnsim")
    assert nnsim.load(tmp_path / "alone.nnsim").project.checkpoint.hashes is None


def test_held_out_rows_were_not_learnt():
    model = nnsim.train(data := measured(0, 200), target="y", epochs=1, validation=0, test=0.2)
    assert checkpoint(model, data) == 200 - model.figures["test"]["examples"]


@pytest.mark.parametrize("columns", [2, 5, 7, 10])
def test_rows_that_are_equal_by_chance_raise_no_alarm(columns):
    model = trained(old := ticked(0, 400, columns), target="y")
    assert not any(checkpoint(model, ticked(seed, 40 * seed, columns)) for seed in range(1, 15))
    assert checkpoint(model, old[::-1]) == 400


def test_texts_and_pictures():
    rng = np.random.default_rng(0)
    words = ["good", "bad", "film", "plot", "slow", "fine", "long", "cast"]
    texts = pd.DataFrame({"text": [" ".join(rng.choice(words, 9)) for _ in range(150)]})
    texts["y"] = ["a", "b"] * 75
    model = trained(texts[:100], target="y", kind="text")
    assert (checkpoint(model, texts[70:]), checkpoint(model, texts[100:])) == (30, 0)

    images, labels = rng.integers(0, 256, (50, 8, 8), np.uint8), np.arange(50) % 2
    assert checkpoint(trained(images[:40], labels[:40], net="mlp"), images[39:], labels[39:]) == 1


def test_a_series():
    days = pd.date_range("2020-01-01", periods=300)
    series = pd.DataFrame(
        {"day": days, "level": np.random.default_rng(0).normal(size=300).cumsum()}
    )
    model = trained(series[:200], kind="series", window=5)
    assert checkpoint(model, series[200:]) == 0
    assert 90 <= checkpoint(model, series[100:]) <= 95


def test_a_run_with_no_hashes_is_checked_against_its_unchanged_data(tmp_path):
    (old := measured(0, 200)).to_csv(path := tmp_path / "old.csv", index=False)
    model = nnsim.train(path, target="y", epochs=1)
    learnt, project = model.evaluate(old)["learnt_examples"], model.project
    model.project = replace(project, checkpoint=replace(project.checkpoint, hashes=None))
    assert model.evaluate(old)["learnt_examples"] == learnt < len(old)
    assert "learnt_examples" not in model.evaluate(measured(1, 200))
    measured(1, 200).to_csv(path, index=False)
    assert "learnt_examples" not in model.evaluate(path)
