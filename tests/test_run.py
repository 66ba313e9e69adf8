"""run.py's decisions. The commands that it would start are recorded instead."""

import re
import shutil
import sys
import tomllib
from types import SimpleNamespace

import pytest

import run


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(run.ROOT / name, tmp_path)
    for name in ("VENV", "PYTHON", "RECEIPT"):
        monkeypatch.setattr(run, name, tmp_path / getattr(run, name).relative_to(run.ROOT))
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.chdir(tmp_path)
    state = SimpleNamespace(pip_status=0, steps=[])

    def call(command, **_):
        run.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        run.PYTHON.touch()
        state.steps.append(command[-1] if "pip" in command else "venv")
        return state.pip_status if "pip" in command else 0

    def steps_for(*arguments):
        state.steps = []
        run.main(list(arguments))
        return state.steps

    monkeypatch.setattr(run, "subprocess", SimpleNamespace(call=call))
    monkeypatch.setattr(run, "hand_over", lambda words: state.steps.append(" ".join(words)))
    state.run = steps_for
    return state


def test_it_installs_once_and_adds_the_test_tools_when_they_are_wanted(checkout):
    assert checkout.run("cars.csv") == ["venv", ".", "-P -m nnsim cars.csv"]
    assert checkout.run() == ["-P -m nnsim"]
    assert checkout.run("test", "-q") == [".[dev]", "-m pytest -q"]
    assert checkout.run() + checkout.run("test") == [
        "-P -m nnsim",
        "-m pytest --numprocesses auto",
    ]


@pytest.mark.parametrize("name", ["pyproject.toml", "constraints.txt"])
def test_it_installs_again_after_a_change(checkout, name):
    checkout.run()
    (run.ROOT / name).write_text("# changed")
    assert checkout.run()[:2] == ["venv", "."]


def test_an_install_that_was_cut_short_is_done_anew(checkout):
    checkout.run()
    checkout.pip_status = 1
    with pytest.raises(SystemExit, match="failed"):
        checkout.run("test")
    checkout.pip_status = 0
    assert checkout.run()[:2] == ["venv", "."]


def test_an_old_python_is_named(checkout, monkeypatch):
    monkeypatch.setattr(run, "sys", SimpleNamespace(version_info=(3, 9, 2), exit=sys.exit))
    with pytest.raises(SystemExit, match=r"3\.11 or newer, and this is Python 3\.9"):
        checkout.run()


def test_a_missing_venv_module_names_the_package(checkout, monkeypatch):
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="python3-venv"):
        checkout.run()


def test_every_dependency_is_pinned():
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text())["project"]
    pinned = (run.ROOT / "constraints.txt").read_text().lower().replace("_", "-")
    for wanted in project["dependencies"] + project["optional-dependencies"]["dev"]:
        assert "\n" + re.match(r"[\w-]+", wanted)[0].lower() + "==" in pinned
