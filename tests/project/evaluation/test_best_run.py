"""Which run is called the best."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import nnsim
from nnsim.project.evaluation.best_run import best_run
from nnsim.project.evaluation.comparison import rivals
from nnsim.project.storage import project_file

SAVED = Path(__file__).parents[1] / "saved"


def run_on(path, **options):
    return nnsim.train(path, **{"target": "price", "epochs": 1} | options).project.current_run


@pytest.fixture
def project(shop_csv):
    return nnsim.train(shop_csv, target="price", epochs=1).project


def with_runs(project, *runs):
    """Numbered from 1. The last is the current one."""
    runs = [
        replace(run, checkpoint=replace(run.checkpoint, run=n)) for n, run in enumerate(runs, 1)
    ]
    return replace(project, runs=tuple(runs), checkpoint=runs[-1].checkpoint)


@pytest.mark.parametrize(
    ("first", "second", "best"),
    [
        ({"mae": 2, "rmse": 9}, {"mae": 3, "rmse": 4}, 1),
        ({"accuracy": 0.8, "auc": 0.99}, {"accuracy": 0.9, "auc": 0.9}, 2),
        ({"accuracy": 0.9, "rare_auc": 0.9}, {"accuracy": 0.98, "rare_auc": 0.5}, 1),
        ({"accuracy": 0.9, "f1": 0.9}, {"accuracy": 0.8, "f1": 0.95}, 2),
        ({"accuracy": 0.9, "bits_per_letter": 3}, {"accuracy": 0.8, "bits_per_letter": 2}, 2),
        ({"mae": float("nan")}, {"mae": 3}, None),
        ({"accuracy": 0.99}, {"accuracy": 0.9, "rare_auc": 0.9}, None),
        (*({"targets": {"a": {"mae": a}, "b": {"mae": b}}} for a, b in [(1, 2), (2, 3)]), 1),
        (*({"targets": {"a": {"mae": a}, "b": {"mae": b}}} for a, b in [(1, 3), (2, 2)]), None),
    ],
)
def test_the_figure_in_the_headline_decides(project, first, second, best):
    runs = [replace(project.current_run, figures={"validation": f}) for f in (first, second)]
    found = best_run(with_runs(project, *runs))
    assert (found and found.number) == best


def test_other_inputs_compete_and_other_rows_or_answers_do_not(project, shop_csv):
    poor = project.current_run
    good = run_on(shop_csv, epochs=60, ignore="grade")
    assert best_run(with_runs(project, good, poor)).number == 1
    others = [run_on(shop_csv, epochs=60, validation=0.3), run_on(shop_csv, target="size")]
    shop_csv.write_text("\n".join(shop_csv.read_text().splitlines()[:-40]))
    for other in (*others, run_on(shop_csv, epochs=60)):
        both = with_runs(project, other, poor)
        assert best_run(both) is None and not rivals(both, 2)


def test_with_nothing_held_out_no_run_is_the_best(project, shop_csv):
    runs = [run_on(shop_csv, validation=0, epochs=epochs) for epochs in (1, 9)]
    assert best_run(with_runs(project, *runs)) is None


@pytest.mark.parametrize("kind", ["table", "series"])
def test_a_run_of_an_older_file_competes_with_a_new_one(tmp_path, kind):
    path = shutil.copytree(SAVED, tmp_path / "saved") / f"{kind}.nnsim"
    nnsim.train(path, seed=7).save(path)
    project = project_file.load(path)
    assert not project.runs[0].scored_on and project.runs[1].scored_on
    assert best_run(project) is not None and rivals(project, 2) == [project.runs[0]]
