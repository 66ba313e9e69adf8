"""Projects saved in format 1 must open in every later version. Mend the reader, not these files."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.data.kinds import DATASETS
from nnsim.progress import silent

SAVED = Path(__file__).parents[1] / "saved"

pytestmark = pytest.mark.parametrize("kind", DATASETS)


def stored_values(path):
    """Every value of a project file by its place, with an array's bytes for its member's name."""

    def walk(value, place):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(each, (*place, key))
        else:
            yield place, archive.read(value) if value in archive.namelist() else value

    with zipfile.ZipFile(path) as archive:
        return dict(walk(json.loads(archive.read("project.json")), ()))


def test_it_opens_whole(kind, tmp_path):
    path = shutil.copytree(SAVED, tmp_path / "moved") / f"{kind}.nnsim"
    before, model = stored_values(path), nnsim.load(path)
    assert before.pop(("format",)) == 1
    model.save(path)
    after = stored_values(path)
    assert {place: after.get(place, "lost") for place in before} == before

    dataset = model.project.dataset
    assert dataset.kind == kind and len(model.project.runs) == 1
    prepared = dataset.prepare(dataset.read(silent))
    assert prepared.encoding.specs == model.project.model.encoding.specs
    assert {part for part, rows in prepared.parts if len(rows)} == model.figures.keys()


def test_it_gives_its_recorded_answers_without_its_data(kind, tmp_path):
    model = nnsim.load(shutil.copy(SAVED / f"{kind}.nnsim", tmp_path))
    record = json.loads((SAVED / f"{kind}.json").read_text())
    asked = np.array(record["asked"], np.uint8) if kind == "images" else record["asked"]
    if kind == "letters":
        answers = {"letters": [model.forecast(asked, 15, temperature=0)]}
    else:
        frame = model.answers(asked)
        answers = frame.astype(object).where(frame.notna(), None).to_dict("list")
    for heading, recorded in record["answers"].items():
        assert answers[heading] == [
            pytest.approx(each, rel=1e-4, abs=1e-5) if isinstance(each, float) else each
            for each in recorded
        ]
