import json
import shutil
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nnsim
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.source import Typed
from nnsim.errors import NnsimError
from nnsim.project.create import new_project
from nnsim.project.project import Run
from nnsim.project.storage import project_file


@pytest.fixture
def project(shop_csv):
    model = nnsim.train(shop_csv, target=["grade", "price"], net="dense:4 batchnorm", epochs=2)
    return model.project.with_notes("Größe ✓\nline").with_pace("slow").with_threshold("grade", 0.7)


@pytest.fixture
def saved(project, tmp_path):
    project_file.save(project, tmp_path / "shop.nnsim")
    return tmp_path / "shop.nnsim"


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, members):
    members = contents(path) | members
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_everything_comes_back(project, saved, same_weights):
    loaded = project_file.load(saved)
    for name in ("dataset", "graph", "training", "notes", "pace"):
        assert getattr(loaded, name) == getattr(project, name)
    (run,), (original,) = loaded.runs, project.runs
    for name in {field.name for field in fields(Run)} - {"checkpoint", "overrides"}:
        np.testing.assert_equal(getattr(run, name), getattr(original, name))
    np.testing.assert_equal(vars(run.overrides), vars(original.overrides))
    for now, was in [
        (loaded.checkpoint, project.checkpoint),
        (run.checkpoint, original.checkpoint),
    ]:
        assert (now.fingerprint, now.run) == (was.fingerprint, was.run)
        assert now.model.encoding.model_dump() == was.model.encoding.model_dump()
        assert same_weights(now.model.weights, was.model.weights)
    before = saved.read_bytes()
    project_file.save(loaded, saved)
    assert saved.read_bytes() == before


def test_a_typed_table_is_kept_inside(tmp_path):
    dataset = TableDataset(name="Typed", typed=Typed(names=("a", "b"), rows=(("1", "2"),)))
    project_file.save(new_project(dataset, None), tmp_path / "typed.nnsim")
    assert project_file.load(tmp_path / "typed.nnsim").dataset == dataset


def test_a_project_moves_with_its_data(project, saved, tmp_path):
    assert str(tmp_path).encode() not in contents(saved)["project.json"]
    (moved := tmp_path / "moved").mkdir()
    for path in (saved, project.dataset.path):
        shutil.move(path, moved)
    assert len(project_file.load(moved / saved.name).dataset.read()) == 200


def test_a_model_predicts_without_its_data(project, saved):
    project.dataset.path.unlink()
    row = {"size": 3, "colour": "red"}
    assert nnsim.load(saved).predict(row) == nnsim.TrainedModel(project).predict(row)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"project.json": json.dumps({"format": project_file.FORMAT + 1})}, "newer nnsim"),
        ({"project.json": "[]"}, "damaged"),
        ({"project.json": '{"format": 1}'}, "damaged.*dataset"),
        ({"arrays/0.npy": b"\x93NUMPY"}, "damaged"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(saved, members, cause):
    rewrite(saved, members)
    with pytest.raises(NnsimError, match=cause):
        project_file.load(saved)


def test_an_unknown_compression_is_refused(saved):
    content = bytearray(saved.read_bytes())
    content[content.rindex(b"PK\x01\x02") + 10] = zipfile.ZIP_LZMA
    saved.write_bytes(content)
    with pytest.raises(NnsimError, match="damaged"):
        project_file.load(saved)


def test_damaged_bytes_open_whole_or_are_refused(saved):
    whole = saved.read_bytes()
    # Half of the damage goes to the zip's directory, which no checksum guards.
    places = st.integers(0, len(whole) - 1) | st.integers(whole.index(b"PK\x01\x02"), len(whole))

    @given(st.lists(st.tuples(places, st.integers(0, 40), st.binary(max_size=4)), min_size=5))
    def check(damages):
        for place, cut, junk in damages:
            for rest in (whole[place + len(junk) :], whole[place + cut :], b""):
                saved.write_bytes(whole[:place] + junk + rest)
                try:
                    loaded = project_file.load(saved)
                except NnsimError as error:
                    assert saved.name in str(error)
                else:
                    project_file.save(loaded, saved)
                    assert saved.read_bytes() == whole

    check()


def test_a_failed_save_leaves_the_old_file(project, saved):
    before = {path: path.read_bytes() for path in saved.parent.iterdir()}
    unwritable = replace(project.runs[0], history=np.array([object()]))
    with pytest.raises(ValueError, match="pickle"):
        project_file.save(replace(project, runs=(unwritable,)), saved)
    with pytest.raises(NnsimError, match="overwrite"):
        project_file.save(project, project.dataset.path)
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == before
