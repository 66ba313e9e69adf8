from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from nnsim.project.search import Search
from nnsim.project.search import search as searching
from nnsim.project.search.workers import Workers


class Threaded(ThreadPoolExecutor, Workers):
    """Trials in this process, which spares each test the start of a worker."""

    def __init__(self, count, prepare):
        super().__init__(1, initializer=prepare)

    def count(self):
        return 1


class Reins:
    """A search makes a few trials instead of watching the clock, and can be held after them."""

    def __init__(self):
        self.trials, self.orders = 3, []
        self.free, self.held = Event(), Event()
        self.free.set()

    def wrap(self, run):
        def reined(search, seconds, cluster=None):
            self.orders.append((seconds, cluster))
            statuses = run(search, None, cluster, trials=self.trials, workers=1)
            try:
                for status in statuses:
                    done = any(entry.state == "done" for entry in search.entries)
                    while done and not self.free.wait(0.01):
                        self.held.set()
                        yield status
                    yield status
            finally:
                statuses.close()

        return reined


@pytest.fixture
def reins(monkeypatch):
    reins = Reins()
    monkeypatch.setattr(Search, "run", reins.wrap(Search.run))
    return reins


@pytest.fixture
def threaded(monkeypatch):
    monkeypatch.setattr(searching, "LocalWorkers", Threaded)


@pytest.fixture
def houses(tmp_path):
    rng = np.random.default_rng(0)
    lines = [f"{area:.1f},{2 * area + rng.normal(0, 5):.1f}" for area in rng.uniform(30, 200, 100)]
    path = tmp_path / "houses.csv"
    path.write_text("\n".join(["area,<b>price</b>", *lines]))
    return path


@pytest.fixture
def opened(app, houses):
    """With few epochs, so that trials are quick."""
    app.drop_file(houses)
    app.document.open(app.project.with_training(app.project.training.changed(epochs=8)))
    app.settle()
    return app
