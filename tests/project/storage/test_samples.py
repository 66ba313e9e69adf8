import pytest

import nnsim
from nnsim.files import shipped
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import course

SAMPLES = shipped("samples")


def trained(name, seed):
    return nnsim.train(SAMPLES / name / "project.nnsim", seed=seed)


def test_xor_comes_out_right_for_19_seeds_of_20():
    rows = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    assert sum(list(trained("xor", seed).predict(rows)) == [0, 1, 1, 0] for seed in range(20)) >= 19


def test_the_average_of_35_and_99_is_67_for_19_seeds_of_20():
    answers = [trained("average", seed).predict({"a": 35, "b": 99}) for seed in range(20)]
    assert sum(answer == pytest.approx(67, abs=1) for answer in answers) >= 19


def test_the_real_tables_are_learnt():
    assert trained("fuel-economy", 0).figures["test"]["r2"] > 0.8
    assert trained("penguins", 0).figures["test"]["accuracy"] > 0.93


def test_all_samples_together_stay_under_5_megabytes():
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*") if path.is_file()) < 5e6


@pytest.mark.parametrize(
    "term",
    [
        "activation function",
        "backpropagation",
        "chain rule",
        "classification",
        "gradient descent",
        "learning rate",
        "loss",
        "optimiser",
        "overfitting",
        "regression",
    ],
)
def test_the_course_teaches_a_standard_term_and_the_glossary_has_it(term):
    assert any(term in project_file.load(lesson.project).notes.lower() for lesson in course())
    assert f"\n### {term}\n" in (shipped("docs") / "glossary.md").read_text("utf-8").lower()
