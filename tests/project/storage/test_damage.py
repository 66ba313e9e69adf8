"""Project files under damage, kills, a full disk and limits."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
import tracemalloc
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import nnsim
from nnsim import files
from nnsim.data.kinds import DATASETS
from nnsim.engine.graph import MAX_NODES
from nnsim.errors import NnsimError
from nnsim.project import memory_limits
from nnsim.project.create import Options, start
from nnsim.project.storage import archive, project_file
from nnsim.project.training_session import TrainingSession
from tests.project.storage.test_project_file import contents, rewrite

SAVED = Path(__file__).parents[1] / "saved"
ROOT = Path(__file__).parents[3]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and resource limits")


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "saved", ignore=shutil.ignore_patterns("format-*"))


def edit(path, change):
    content = json.loads(contents(path)["project.json"])
    change(content)
    rewrite(path, {"project.json": json.dumps(content)})


def places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def python(code, *arguments, **how):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **how)


@pytest.mark.parametrize("kind", DATASETS)
def test_damaged_settings_open_whole_or_are_refused(saved, kind):
    path, rng, counts = saved / f"{kind}.nnsim", random.Random(0), Counter()
    whole = path.read_bytes()

    def damage(content):
        owner, key = rng.choice(list(places(content)))
        owner[key] = rng.choice([None, 0, -1, 10**12, 1e300, "", "arrays/0.npy", [], {}, True])

    for _ in range(40):
        path.write_bytes(whole)
        edit(path, damage)
        try:
            project = project_file.load(path)
        except NnsimError as error:
            counts["refused"] += path.name in str(error)
        else:
            project_file.save(project, path)
            counts["opened"] += len(project_file.load(path).runs) == len(project.runs)
    assert counts.total() == 40 and counts["refused"] > 20


def test_damaged_array_headers_open_whole_or_are_refused(saved):
    path, rng = saved / "series.nnsim", random.Random(0)
    project_file.save(project_file.load(path), path)
    whole, members = path.read_bytes(), contents(path)
    for _ in range(150):
        name = rng.choice([name for name in members if name.endswith(".npy")])
        content = bytearray(members[name])
        content[rng.randrange(80)] = rng.choice(b"0123456789-(),'<>fiO \0")
        path.write_bytes(whole)
        rewrite(path, {name: bytes(content)})
        try:
            project = project_file.load(path)
        except NnsimError as error:
            assert "damaged" in str(error)
        else:
            project_file.save(project, path)
            assert path.read_bytes() == whole


@pytest.mark.parametrize("kind", DATASETS)
def test_a_newer_file_is_refused_by_name_and_untouched(saved, kind):
    edit(path := saved / f"{kind}.nnsim", lambda content: content.update(format=99))
    before = path.read_bytes()
    with pytest.raises(NnsimError, match=f"{kind}.nnsim was saved by a newer nnsim"):
        nnsim.load(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "named", ["//host/share/table.csv", r"\\host\share\table.csv", r"\\?\UNC\host\s\table.csv"]
)
def test_opening_writes_nothing_and_never_looks_at_a_network_path(saved, named, monkeypatch):
    edit(path := saved / "table.nnsim", lambda content: content["dataset"].update(path=named))
    rewrite(path, {"../escaped": b"x", "kept/../../escaped": b"x"})
    looked, before = [], set(saved.parent.rglob("*"))
    for name in ("stat", "lstat", "access"):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda p, *a, real=real, **k: looked.append(str(p)) or real(p, *a, **k)
        )
    monkeypatch.setattr(socket, "socket", None)
    assert project_file.load(path).dataset.path == saved / "table.csv"
    assert looked and not any("host/" in each or "host\\" in each for each in looked)
    assert set(saved.parent.rglob("*")) == before


@linux
def test_a_pipe_is_neither_read_as_data_nor_replaced_by_an_output(saved, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    edit(path := saved / "table.nnsim", lambda content: content["dataset"].update(path="../pipe"))
    assert project_file.load(path).dataset.path == saved / "pipe"
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with files.replacing(pipe) as file:
        file.write(b"answers")
    assert os.read(reader, 99) == b"answers" and pipe.is_fifo()
    os.close(reader)


def claim_size(path, member, size):
    content = bytearray(path.read_bytes())
    entry = content.rindex(member.encode()) - 46
    content[entry + 24 : entry + 28] = size.to_bytes(4, "little")
    path.write_bytes(content)


def past_limits(saved):
    """Files past each limit, each with a word of its refusal."""

    def copy(name):
        return Path(shutil.copy(saved / "series.nnsim", saved / f"{name}.nnsim"))

    for member in ("arrays/0.npy", "arrays/1.npy"):
        claim_size(saved / "text.nnsim", member, 3 * 2**30)
    yield saved / "text.nnsim", "limit of 4 GB"
    claim_size(path := copy("memory"), "arrays/0.npy", 3 * 2**30)
    yield path, "is free"
    claim_size(path := copy("settings"), "project.json", archive.MAX_MAIN + 1)
    yield path, "MB of settings"
    with zipfile.ZipFile(path := saved / "bomb.nnsim", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("project.json", bytes(150_000_000), compresslevel=1)
    claim_size(path, "project.json", 1000)
    yield path, "damaged"
    (path := saved / "members.nnsim").write_bytes(
        bytes(30_000_000) + b"PK\x05\x06" + bytes(8) + (30_000_000).to_bytes(4, "little") + bytes(6)
    )
    yield path, "pictures and arrays"
    nodes = [{"id": f"n{n}", "layer": {"kind": "dense"}} for n in range(50 * MAX_NODES)]
    edit(path := copy("nodes"), lambda content: content["graph"].update(nodes=nodes))
    yield path, "past a limit"
    links = [{"source": "input", "target": "output"}] * 50_000
    edit(path := copy("links"), lambda content: content["graph"].update(links=links))
    yield path, "past a limit"


CAPPED = """
import resource, sys, psutil, nnsim
from nnsim.errors import NnsimError
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from nnsim.project.create import Options, start

runs = [start(sys.argv[1], Options(net=f"dense:{units} " * 16)) for units in (4000, 1500)]
cap = psutil.Process().memory_info().vms + 120_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from pathlib import Path
loads = [(project_file.load, [Path(path)]) for path in sys.argv[2:]]
for work, given in [(TrainingSession, run) for run in runs] + loads:
    try:
        work(*given)
    except NnsimError as error:
        print(error)
"""


@linux
def test_past_a_limit_the_refusal_comes_before_the_memory_is_taken(saved, shop_csv):
    paths, words = zip(*past_limits(saved), strict=True)
    done = python(CAPPED, shop_csv, *paths)
    assert not done.stderr
    words = "the limit is 200,000,000", "smaller layers", *words
    for word, line in zip(words, done.stdout.splitlines(), strict=True):
        assert word in line


def test_a_project_too_large_to_open_again_is_not_saved(saved, monkeypatch):
    project, before = project_file.load(path := saved / "table.nnsim"), path.read_bytes()
    monkeypatch.setattr(archive, "MAX_UNPACKED", 1000)
    with pytest.raises(NnsimError, match="Delete some runs"):
        project_file.save(project, path)
    assert path.read_bytes() == before


def test_the_estimate_is_near_what_a_run_takes(shop_csv):
    project, prepared = start(shop_csv, Options(net="dense:1500 dense:1500", epochs=1))
    running = TrainingSession(project, prepared)
    list(running)  # so that loading kernels is not counted
    estimate = sum(
        memory_limits.needs(running.trainer.network.resolved, project.training, prepared).values()
    )
    tracemalloc.start()
    list(running := TrainingSession(project, prepared))
    running.finish()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.8 < estimate / peak < 1.6


@linux
def test_kills_while_saving_lose_nothing():
    command = [sys.executable, ROOT / "tools" / "kill_saves.py", "--kills", "8"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "'old'" in done.stdout or "'new'" in done.stdout
    assert "part drafts" not in done.stdout


FULL = """
import resource, sys
from pathlib import Path
from nnsim.errors import NnsimError
from nnsim.project.storage import project_file

project = project_file.load(path := Path(sys.argv[1])).with_notes("new")
for room in (0, 1, 5000, 100_000, path.stat().st_size - 500):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
    try:
        project_file.save(project, path)
    except NnsimError as error:
        print(error)
"""


@linux
def test_a_full_disk_leaves_the_old_file(saved):
    before = {path: path.read_bytes() for path in saved.iterdir()}
    done = python(FULL, saved / "table.nnsim")
    assert done.stdout.count("Cannot write") == 5 and not done.stderr
    assert {path: path.read_bytes() for path in saved.iterdir()} == before


def test_where_drafts_need_names_old_ones_are_cleared_away(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    old, live = tmp_path / ".nnsim-1.tmp", tmp_path / ".nnsim-2.tmp"
    old.touch()
    live.touch()
    os.utime(old, (0, time.time() - 3600))
    with files.replacing(tmp_path / "file") as file:
        file.write(b"new")
    assert set(tmp_path.iterdir()) == {live, tmp_path / "file"}


def test_no_output_replaces_a_file_in_a_folder_of_data(saved, tmp_path):
    shutil.unpack_archive(saved / "images.zip", folder := tmp_path / "pictures")
    project = project_file.load(saved / "images.nnsim")
    project = project.with_data_moved(project.dataset.changed(path=folder))
    picture = next(folder.rglob("*.png"))
    (link := tmp_path / "link.png").symlink_to(picture)
    for output in (picture, link):
        with pytest.raises(NnsimError, match="overwrite the input"):
            project_file.save(project, output)
    for _ in range(2):
        project_file.save(project, folder / "project.nnsim")
    assert picture.read_bytes().startswith(b"\x89PNG")


BROKEN = """
import os, sys
from nnsim import cli, log
from nnsim.cli import commands

def app(arguments, **_):
    if arguments[0] == "crash":
        for _ in range(50):
            log.LOG.error("x" * 100_000)
        os.abort()
    {}["oops"]

commands.app = app
cli.main()
"""


@linux
def test_the_command_line_logs_errors_and_crashes(tmp_path):
    how = {"env": os.environ | {"XDG_STATE_HOME": str(tmp_path)}, "cwd": tmp_path}
    done = python(BROKEN, "train", **how)
    (log,) = tmp_path.rglob("*.log")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and str(log) in done.stderr
    assert "KeyError: 'oops'" in done.stderr and "Traceback" in log.read_text()
    python(BROKEN, "crash", **how)
    assert "Fatal Python error" in log.read_text() and len(list(log.parent.iterdir())) == 3
