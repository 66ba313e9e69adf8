import os
from math import inf

import pytest

from nnsim.jit import threads


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 2.5),
        ("0::/\n", {"cpu.max": "max 100000\n"}, inf),
        ("0::/a/b\n", {"a/b/cpu.max": "max 100000\n", "a/cpu.max": "150000 50000\n"}, 3),
        ("0::/a/b:c\n", {"a/b:c/cpu.max": "1000 2000\n", "a/cpu.max": "9000 1000\n"}, 0.5),
        ("0::/a\n", {"other/cpu.max": "1000 1000\n"}, inf),
        ("3:cpu,cpuacct:/docker/abc\n0::/\n", version_1("cpu", 200000), 2),
        ("3:cpu:/job\n", version_1("cpu", -1) | version_1("cpu/job", 400000), 4),
        ("3:cpu:/\n2:cpuset:/job\n", version_1("cpu", -1) | version_1("cpu/job", 400000), inf),
        ("0::/\n", {"cpu.max": "1000 0"}, inf),
        ("0::/\n", {"cpu.max": ""}, inf),
        ("nonsense", {}, inf),
    ],
)
def test_the_quota_is_read_from_the_cgroups(tmp_path, groups, files, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert threads.cpu_quota(tmp_path) == quota


def test_other_systems_have_no_quota(tmp_path):
    assert threads.cpu_quota(tmp_path) == inf


@pytest.mark.parametrize(("quota", "count"), [(0.5, 1), (2, 2), (2.5, 2), (64, 6), (inf, 6)])
def test_the_threads_keep_within_the_quota_unless_asked(monkeypatch, quota, count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(threads, "cpu_quota", lambda: quota)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert threads.cores() == threads.team_size() == count
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert threads.team_size() == 3
