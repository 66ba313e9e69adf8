"""Units, timestamps, tags and many categories, from training to answers and ONNX."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.readers import table_from_memory
from nnsim.project.storage import project_file
from nnsim.tensors import MAIN_INPUT
from tests.project.export.onnx.feeding import Exported


def trained(frame, folder, **options):
    model = nnsim.train(frame, target="y", kind="table", **options)
    model.save(folder / "model.nnsim")
    return project_file.load(folder / "model.nnsim")


def answers(project, frame):
    return project.required_model().answer(table_from_memory(frame)).each[0].values


def test_timestamps_tags_and_case_are_learnt_and_exported(tmp_path):
    rng, rows = np.random.default_rng(0), 2000
    at = pd.Timestamp("1969-01-01") + pd.to_timedelta(rng.integers(0, 700 * 24, rows), unit="h")
    names, has = np.array(["pool", "gym", "c++"]), rng.random((rows, 3)) < 0.5
    gene, place = rng.integers(0, 3, (2, rows))
    y = 4 * (at.hour == 8) + 2 * (at.day_of_week > 4) + 2 * np.cos(at.day_of_year / 58.13)
    frame = pd.DataFrame(
        {
            "at": at,
            "tags": ["|".join(rng.permutation(names[row])) for row in has],
            "gene": np.array(["aa", "Aa", "AA"])[gene],
            "region": np.array(["EU", "NA", ""])[place],
            "y": y + has @ [1, 2, 3] + gene + place,
        }
    )
    project, new = trained(frame[:1700], tmp_path, epochs=40), frame[1700:].copy()
    every = answers(project, new)
    assert np.abs(every - new.y).mean() < 0.25
    assert [answers(project, new[i : i + 1])[0] for i in range(6)] == pytest.approx(every[:6], 1e-4)
    new.iloc[:3, 1] = ["['Pool', 'gym']", " GYM | moat", "whirlpool"]
    new.iloc[3:5, 0] = [pd.NaT, pd.Timestamp("1990-03-04 08:00")]
    assert Exported(project, tmp_path).difference(table_from_memory(new)) < 1e-4


def test_new_rows_may_come_with_or_without_the_unit(tmp_path):
    km = np.arange(1, 200) / 10
    project = trained({"way": [f"{each} km" for each in km], "y": km}, tmp_path, epochs=5)
    assert np.ptp(answers(project, {"way": ["2.5 km", "2.5", "2500 m"]})) < 1e-5
    assert 'Give "way" as a bare number, in km.' in str(
        Exported(project, tmp_path).guide["outside"]
    )


def test_thousands_of_categories_are_looked_up(tmp_path):
    rng = np.random.default_rng(0)
    kind, x = rng.integers(0, 1200, 12_000), rng.normal(size=12_000)
    y = rng.normal(size=1200)[kind] + np.abs(x) / 2
    frame = pd.DataFrame({"colour": [f"c{each}" for each in kind], "x": x, "y": y})
    project, new = trained(frame[:11_500], tmp_path, epochs=8, split_by="none"), frame[11_500:]
    assert project.required_model().encoding.specs.inputs[MAIN_INPUT].kind == "sparse"
    assert np.abs(answers(project, new) - new.y).mean() < 0.2
    assert Exported(project, tmp_path).difference(table_from_memory(new)) < 1e-4
