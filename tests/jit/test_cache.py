import os
import subprocess
import sys
import time

import platformdirs
import pytest

from nnsim.jit import cache

folder_now = cache.kernel_cache.__wrapped__


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def test_the_folder_follows_the_kernels_source(home, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    (tmp_path / "jit").mkdir()

    def folder_after(name, source):
        (tmp_path / name).write_text(source)
        return folder_now()

    first = folder_after("layer.py", "@kernel # one")
    assert folder_after("window.py", "# no kernels") == first
    assert first != folder_after("layer.py", "@kernel # two") != folder_after("jit/any.py", "")


@pytest.mark.parametrize("package", ["numba", "llvmlite"])
def test_the_folder_follows_the_compilers_version(home, monkeypatch, package):
    before, real = folder_now(), cache.version
    monkeypatch.setattr(cache, "version", lambda name: real(name) + ".1" * (name == package))
    assert folder_now() != before


def test_the_folder_follows_the_processor_and_numba_s_settings(home, monkeypatch):
    first = folder_now()
    monkeypatch.setattr(cache.llvm, "get_host_cpu_name", lambda: "another")
    second = folder_now()
    monkeypatch.setenv("NUMBA_OPT", "1")
    assert len({first, second, folder_now()}) == 3


def test_there_is_no_folder_where_it_cannot_be_made(home):
    home.touch()
    assert folder_now() is None


def test_only_own_folders_that_were_long_unused_are_removed(home, tmp_path):
    def aged(folder, days):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "kernel_1.o").touch()
        os.utime(folder, (then := time.time() - days * 86_400, then))
        return folder

    own, kernels = aged(folder_now(), 99), home / "kernels"
    old = aged(kernels / ("a" * 16), cache.UNUSED_DAYS + 1)
    kept = [own, aged(kernels / ("b" * 16), cache.UNUSED_DAYS - 1)]
    kept += [aged(path, 99) for path in (kernels / "notes", home / ("c" * 16), tmp_path / "linked")]
    (kernels / ("d" * 16)).symlink_to(tmp_path / "linked")
    assert folder_now() == own and not old.exists()
    assert all((folder / "kernel_1.o").exists() for folder in kept)
    assert own.stat().st_mtime > time.time() - 86_400  # so another install will leave it


USER = """
import shutil, sys, platformdirs, pathlib
platformdirs.user_cache_path = lambda name: pathlib.Path(sys.argv[1])
import numpy as np
from nnsim.engine.ops.arrays import clear
from nnsim.jit.cache import kernel_cache

if sys.argv[2:]:
    shutil.rmtree(kernel_cache())
clear(values := np.ones(3))()
print(values.sum(), "numba" in sys.modules)
"""


def test_numba_is_imported_only_if_a_kernel_is_new_damaged_or_gone(tmp_path):
    def run(*more):
        command = [sys.executable, "-c", USER, tmp_path, *more]
        return subprocess.check_output(command, text=True).strip()

    assert [run(), run()] == ["0.0 True", "0.0 False"]
    (stored,) = tmp_path.rglob("*.o")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert [run(), run("removed while running")] == ["0.0 True", "0.0 True"]
