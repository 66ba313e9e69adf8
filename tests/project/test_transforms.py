import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.transforms import guess_transform
from nnsim.errors import NnsimError
from tests.made_targets import firms, written
from tests.project.export.onnx.feeding import Exported

RNG = np.random.default_rng(0)
SKEWED = np.exp(RNG.normal(8, 1.5, 1000))


@pytest.mark.parametrize(
    ("name", "values", "transform"),
    [
        ("income", SKEWED, "log"),
        ("claims", SKEWED * (RNG.random(1000) < 0.7), "log"),
        ("claims", SKEWED * (RNG.random(1000) < 0.1), "non-negative"),
        ("price", np.exp(RNG.normal(12, 0.4, 1000)), "non-negative"),
        ("height", np.append(RNG.normal(170, 9, 999), 17000), "non-negative"),
        ("cube", RNG.random(1000) ** 3, "non-negative"),
        ("attempts", RNG.poisson(3, 1000), "non-negative"),
        ("outside", RNG.normal(8, 9, 1000), "none"),
        ("MaxTemp_C", RNG.uniform(12, 30, 1000), "none"),
        ("balance_due", SKEWED, "log"),
        ("profit", SKEWED, "log"),
        ("oil_change_cost", np.linspace(40, 90, 1000), "non-negative"),
        ("balance", np.linspace(0, 900, 1000), "non-negative"),
        ("price_change", np.linspace(2, 5, 1000), "none"),
        ("earnings", SKEWED - 2000, "none"),
        ("income", SKEWED[:12], "none"),
    ],
)
def test_the_guess(name, values, transform):
    assert guess_transform(name, values) == transform


@pytest.mark.parametrize("zeros", [0, 0.25])
def test_small_values_are_answered_as_well_as_large_ones(zeros, tmp_path):
    model, new = nnsim.train(firms(zeros=zeros), target="revenue"), firms(seed=1)
    relative = abs(model.predict(new) / new.revenue - 1)
    assert relative[new.revenue < new.revenue.quantile(0.25)].median() < 0.2
    assert relative[new.revenue > new.revenue.quantile(0.75)].median() < 0.25
    assert model.evaluate(new)["median_relative_error"] == pytest.approx(relative.median())

    far = pd.concat([new, new[:9].assign(staff=-500), new[:9].assign(staff=30_000)])
    assert model.predict(far).min() >= 0
    assert model.predict(far).max() < 20 * 900 * 30_000 * 2**4  # it does not grow exponentially
    exported = Exported(model.project, tmp_path)
    raw = exported.model.encoding.read(written(far, tmp_path / "far.csv"))
    assert exported.difference(raw) < 1e-3


def test_a_quantity_that_never_was_negative_is_never_answered_so(tmp_path):
    table = pd.DataFrame({"x": (x := RNG.uniform(0, 10, 200)), "rain": 3 * x})
    options = {"target": "rain", "net": "linear", "epochs": 300, "scaling": "standard"}
    nnsim.train(table, **options).save(tmp_path / "rain.nnsim")
    assert nnsim.load(tmp_path / "rain.nnsim").predict({"x": -4}) == 0
    assert nnsim.train(table, transform="none", **options).predict({"x": -4}) < -5


def test_a_logarithm_can_be_asked_for_but_not_of_negative_values():
    table = pd.DataFrame({"x": (x := RNG.uniform(0, 10, 60)), "y": x - 5})
    with pytest.raises(NnsimError, match="has no logarithm"):
        nnsim.train(table, target="y", transform="log")
    model = nnsim.train(table.assign(y=x), target="y", transform="log", epochs=1)
    assert "median_relative_error" in model.figures["test"]
