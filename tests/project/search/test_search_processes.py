"""Real workers, on this machine and on a Dask cluster."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from time import sleep

import psutil
import pytest

import nnsim
from nnsim import NnsimError
from nnsim.project.create import Options, begin
from nnsim.project.search import Search
from nnsim.project.search.workers import LocalWorkers

HELD = "len(__import__('sys').modules['nnsim.project.search.trial']._HELD)"


def until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        sleep(0.05)
    raise TimeoutError


def test_a_lost_worker_costs_only_its_task():
    workers = LocalWorkers(1, os.getpid)
    try:
        first, lost, after = (workers.submit(*t) for t in [[os.getpid], [os._exit, 1], [os.getpid]])
        with pytest.raises(BrokenExecutor):
            lost.result()
        assert first.result() != after.result()
        assert workers.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
        workers.submit(sleep, 3600)
    finally:
        workers.shutdown(cancel_futures=True)
    assert not psutil.pid_exists(after.result())


def test_a_script_needs_no_main_guard_and_leaves_no_orphans(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os, time\n"
        "from nnsim.project.search.workers import LocalWorkers\n"
        "workers = LocalWorkers(1, os.getpid)\n"
        "print(workers.submit(os.getpid).result(), flush=True)\n"
        "workers.submit(time.sleep, 3600).result()\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(gone)


def test_ctrl_c_saves_the_best_so_far(shop_csv, tmp_path):
    command = [sys.executable, "-m", "nnsim", "search", shop_csv, "--target", "price", "--json"]
    command += ["--seconds", "3600", "--epochs", "60", "-o", tmp_path / "m.nnsim"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            until(psutil.Process(process.pid).children)
            process.send_signal(signal.SIGINT)
            printed = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    assert printed["test"]["rmse"] < 5
    assert nnsim.load(tmp_path / "m.nnsim").figures["test"] == printed["test"]


@pytest.fixture
def dask(tmp_path):
    """Starts Dask's own programs, on loopback and free ports."""
    started = []

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--no-dashboard"]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", *arguments]
        started.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_still_gives_a_result(dask, shop_csv, tmp_path):
    from distributed import Client

    file = tmp_path / "scheduler.json"
    dask("scheduler", "--port", "0", "--scheduler-file", file)
    own = "--scheduler-file", file, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path
    workers = [dask("worker", *own) for _ in range(2)]
    options = Options(target=["price"], epochs=40)
    search = Search(*begin(shop_csv, options), options, folds=2)
    shop_csv.unlink()
    until(file.exists)
    with Client(scheduler_file=str(file), set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        address, counts = client.scheduler.address, set()
        for status in search.run(trials=10, cluster=address):
            counts.add(status.workers)
            if sum(entry.state == "done" for entry in search.entries) >= 2:
                workers[0].kill()
        assert list(client.run(eval, HELD).values()) == [0]
    assert 2 in counts
    assert len(search.entries) == 10
    assert sum(entry.state in ("done", "dropped") for entry in search.entries) >= 8
    assert search.winner.run.figures["test"]["rmse"] < 5


def test_an_address_that_is_none_is_named(shop_csv):
    with pytest.raises(NnsimError, match='no Dask scheduler at "nonsense://"'):
        nnsim.search(shop_csv, cluster="nonsense://")


def test_the_trials_so_far_outlive_the_scheduler(dask, shop_csv, tmp_path, monkeypatch):
    monkeypatch.setattr("nnsim.project.search.search._UNSTAFFED", 0.5)
    file = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", file)
    dask("worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny")
    options = Options(target=["price"], epochs=40)
    search = Search(*begin(shop_csv, options), options, folds=2)
    until(lambda: file.exists() and file.read_text().strip().endswith("}"))
    monkeypatch.setattr("nnsim.project.search.dask_workers._FOR_WORKERS", 120)
    for _ in search.run(trials=1000, cluster=json.loads(file.read_text())["address"]):
        if any(entry.state == "done" for entry in search.entries):
            scheduler.kill()
    assert search.winner.members
    assert search.winner.run.figures["test"]["rmse"] < 5
