"""An output never takes the place of work that it does not hold itself."""

import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.data.images.edits import keep
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.errors import NnsimError
from nnsim.project.storage import backups, project_file
from tests.cli.conftest import cli  # noqa: F401

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def train(cli, shop_csv):  # noqa: F811
    def run(*options, source=shop_csv, output="m.nnsim"):
        return cli("train", source, "--epochs", 2, "-o", output, *options).err

    return run


def projects():
    return sorted(path.name for path in Path().iterdir() if "nnsim" in path.name)


def test_repeating_a_command_with_any_options_is_quiet(train, cli):  # noqa: F811
    for options in ([], [], ["--seed", 3], ["--net", "dense:4"]):
        assert "backup" not in train(*options)
    for seed in (1, 1, 2):
        assert "backup" not in train("--seed", seed, source="m.nnsim", output="next.nnsim")
        assert "backup" not in cli("export", "next.nnsim", "alone.nnsim").err
    assert "backup" not in train(source="m.nnsim")
    assert projects() == ["alone.nnsim", "m.nnsim", "next.nnsim"]


def recordings(path, train):
    project = project_file.load(SAVED / "images.nnsim")
    dataset = project.dataset.with_recording("me", [keep(np.zeros((8, 8, 3), np.uint8))])
    backups.save(replace(project, dataset=dataset), path)


def typed_table(path, train):
    backups.save(
        replace(project_file.load(SAVED / "table.nnsim"), dataset=typed_dataset(None)), path
    )


def notes(path, train):
    train()
    model = nnsim.load(path)
    model.project = model.project.with_notes("Mine")
    model.save(path)


def saved_by_the_window(path, train):
    train("--net", "dense:3 dense:5")
    backups.save(project_file.load(path), path, backups.FileVersion.of(path), repeatable=False)


def other_data(path, train):
    train(source=shutil.copy("shop.csv", "other.csv"))


def other_data_by_the_same_name(path, train):
    data = Path("shop.csv")
    table = data.read_text()
    data.write_text(table.replace("size,colour", "age,town"))
    train()
    data.write_text(table)


def other_target(path, train):
    train("--target", "size")


def no_target(path, train):
    train("--no-target")


def several_runs(path, train):
    train("--seed", 1)
    train("--seed", 2, source=path)


def damaged(path, train):
    train()
    path.write_bytes(path.read_bytes()[:-100])


def newer(path, train):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", '{"format": 99}')


@pytest.mark.parametrize(
    "make",
    [
        recordings,
        typed_table,
        notes,
        saved_by_the_window,
        other_data,
        other_data_by_the_same_name,
        other_target,
        no_target,
        several_runs,
        damaged,
        newer,
    ],
)
def test_other_work_is_kept_once(train, make):
    make(path := Path("m.nnsim"), train)
    before = path.read_bytes()
    assert "kept as m.backup.nnsim" in train()
    assert "backup" not in train()
    assert projects() == ["m.backup.nnsim", "m.nnsim"]
    assert Path("m.backup.nnsim").read_bytes() == before != path.read_bytes()


@pytest.mark.parametrize("links", [True, False])
def test_no_backup_replaces_another_and_equal_ones_are_not_repeated(train, links, monkeypatch):
    link = os.link

    def no_links(source, name, **how):
        if "backup" in Path(name).name:
            raise PermissionError
        link(source, name, **how)

    if not links:
        monkeypatch.setattr(os, "link", no_links)
    for kind, name in (("text", "backup"), ("series", "backup-2"), ("text", "backup")):
        shutil.copy(SAVED / f"{kind}.nnsim", "m.nnsim")
        assert f"kept as m.{name}.nnsim" in train()
        assert project_file.load(Path(f"m.{name}.nnsim")).dataset.kind == kind
    assert len(projects()) == 3


def test_commands_that_take_turns_leave_one_backup_each(train):
    train("--target", "grade")
    for seed in range(3):
        for target, name in (("size", "m.backup.nnsim"), ("grade", "m.backup-2.nnsim")):
            before = Path("m.nnsim").read_bytes()
            assert f"kept as {name}" in train("--target", target, "--seed", seed)
            assert Path(name).read_bytes() == before
    assert len(projects()) == 3


def test_a_backup_that_was_worked_on_is_not_replaced(train):
    for target in ("grade", "size", "grade"):
        train("--target", target)
    train("--seed", 1, source="m.backup.nnsim", output="m.backup.nnsim")
    assert "kept as m.backup-3.nnsim" in train("--target", "size")
    assert len(project_file.load(Path("m.backup.nnsim")).runs) == 2


def test_a_training_spares_the_winner_of_a_search(train, cli, shop_csv):  # noqa: F811
    for _ in range(2):
        said = cli("search", shop_csv, "--trials", 2, "-o", "m.nnsim").err
        assert "backup" not in said
    winner = Path("m.nnsim").read_bytes()
    assert "kept as m.backup.nnsim" in train()
    assert Path("m.backup.nnsim").read_bytes() == winner


def test_an_export_spares_a_full_project_and_another_model(train, cli):  # noqa: F811
    train()
    shutil.copy("m.nnsim", "full.nnsim")
    assert "kept as full.backup.nnsim" in cli("export", "m.nnsim", "full.nnsim").err
    assert nnsim.load("full.backup.nnsim").project.runs
    assert "backup-2" in cli("export", SAVED / "text.nnsim", "full.nnsim").err


def test_a_failed_save_leaves_no_backup(train, monkeypatch):
    train()
    project = project_file.load(Path("m.nnsim"))
    Path("m.nnsim").write_bytes(b"something else")
    monkeypatch.setattr("nnsim.project.storage.archive.MAX_MEMBERS", 1)
    with pytest.raises(NnsimError, match="limit"):
        backups.save(project, Path("m.nnsim"))
    assert projects() == ["m.nnsim"] and Path("m.nnsim").read_bytes() == b"something else"


def test_python_keeps_what_was_saved_since_it_loaded(train, capsys):
    train()
    model = nnsim.load("m.nnsim")
    Path("m.nnsim").touch()
    model.save("m.nnsim")
    model.save("m.nnsim")
    assert projects() == ["m.nnsim"]
    train("--seed", 1, source="m.nnsim")
    model.save("m.nnsim")
    assert "changed by another window or command" in capsys.readouterr().err
    assert len(project_file.load(Path("m.backup.nnsim")).runs) == 2


def test_training_a_project_keeps_what_was_saved_meanwhile(train, monkeypatch):
    from nnsim.project.training_session import TrainingSession

    train()
    path, finish = Path("m.nnsim"), TrainingSession.finish

    def save_and_finish(*arguments):
        project_file.save(project_file.load(path).with_notes("From the window"), path)
        return finish(*arguments)

    monkeypatch.setattr(TrainingSession, "finish", save_and_finish)
    assert "kept as m.backup.nnsim" in train(source=path)
    assert (
        project_file.load(Path("m.backup.nnsim")).notes and len(project_file.load(path).runs) == 2
    )


def test_data_in_memory_is_known_by_its_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=(60, 3))
    for seed in (0, 1):
        nnsim.train(x, x[:, 0], epochs=1, seed=seed).save("m.nnsim")
    assert projects() == ["m.nnsim"]
    nnsim.train(x[:, :2], x[:, 2], epochs=1).save("m.nnsim")
    assert projects() == ["m.backup.nnsim", "m.nnsim"]


def test_a_chosen_threshold_is_work_too(tmp_path):
    x = np.arange(60)[:, None]
    project = nnsim.train(x, np.where(x[:, 0] % 2, "a", "b"), epochs=1).project
    chosen = project.with_threshold(project.model.encoding.targets[0].name, 0.2)
    path = tmp_path / "m.nnsim"
    remarks = [backups.save(p, path, repeatable=False).remark for p in (project, chosen, project)]
    assert [bool(remark) for remark in remarks] == [False, False, True]
