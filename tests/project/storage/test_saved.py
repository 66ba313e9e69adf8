"""Projects of any format must open in every later version. Mend the reader, not these files."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.data.kinds import DATASETS
from nnsim.progress import silent
from nnsim.project.storage import project_file

SAVED = Path(__file__).parents[1] / "saved"

# Those of format 1 are at the top, and each later format has a folder.
NAMES = [
    path.relative_to(SAVED).with_suffix("").as_posix() for path in sorted(SAVED.rglob("*.nnsim"))
]
each_project = pytest.mark.parametrize("name", NAMES)


def test_every_kind_is_saved_in_the_current_format():
    folder = SAVED / f"format-{project_file.FORMAT}"
    assert {project_file.load(p).dataset.kind for p in folder.glob("*.nnsim")} == DATASETS.keys()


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


@each_project
def test_it_opens_whole(name, tmp_path):
    path = shutil.copytree(SAVED, tmp_path / "moved") / f"{name}.nnsim"
    before, model = stored_values(path), nnsim.load(path)
    assert before.pop(("format",)) == int(path.parent.name.partition("-")[2] or 1)
    model.save(path)
    after = stored_values(path)
    assert {place: after.get(place, "lost") for place in before} == before

    dataset = model.project.dataset
    assert len(model.project.runs) == 1
    prepared = dataset.prepare(dataset.read(silent))
    assert model.project.learnt_from(prepared)
    assert prepared.encoding.specs == model.project.model.encoding.specs
    assert {part for part, rows in prepared.parts if len(rows)} == model.figures.keys()


@each_project
def test_it_gives_its_recorded_answers_without_its_data(name, tmp_path):
    model = nnsim.load(shutil.copy(SAVED / f"{name}.nnsim", tmp_path))
    record = json.loads((SAVED / f"{name}.json").read_text())
    asked = np.array(record["asked"], np.uint8) if Path(name).name == "images" else record["asked"]
    if Path(name).name == "letters":
        answers = {"letters": [model.forecast(asked, 15, temperature=0)]}
    else:
        frame = model.answers(asked)
        answers = frame.astype(object).where(frame.notna(), None).to_dict("list")
    for heading, recorded in record["answers"].items():
        assert answers[heading] == [
            pytest.approx(each, rel=1e-4, abs=1e-5) if isinstance(each, float) else each
            for each in recorded
        ]
