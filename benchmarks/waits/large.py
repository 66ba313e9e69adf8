"""The window with much to hold: a long run, and many pictures."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from time import perf_counter

import numpy as np
import psutil
from PIL import Image
from window import Paints

from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.engine.training_settings import EpochLoss
from nnsim.gui.shell.window import MainWindow
from nnsim.project.create import new_project
from nnsim.project.storage import project_file
from waits.driving import Pulse, open_file, painted, settle
from waits.figures import Figure, Setup

EACH_FRAME = 300  # new points: about what the smallest networks make in a frame


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def long_plot(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    """A made-up history reaches the plot as a run's does, as fast as it can be painted."""
    open_file(window, setup.table())
    document, space = window.document, window.workspace
    space.control.train.trigger()
    settle(window)
    count, frames = (20_000, 10) if setup.small else (1_000_000, 300)
    epochs = np.arange(count + 2 * frames * EACH_FRAME)
    errors = (1 + epochs[:, None]) ** -0.3 * np.random.default_rng(0).uniform(
        1, 2, (len(epochs), 2)
    )
    history, paints = np.column_stack([epochs, errors]), Paints()
    space.dock.plot.viewport().installEventFilter(paints)

    def arrive(rows: np.ndarray) -> float:
        points = [EpochLoss(int(epoch), *rest) for epoch, *rest in rows.tolist()]
        return painted(lambda: space.control.points_arrived.emit(points))

    before = megabytes()
    space.control.began.emit()
    for rows in np.array_split(history[:count], 100):
        arrive(rows)
    filled, (plain, log) = megabytes(), np.split(history[count:], 2)
    for scale, rest in (("", plain), (", log scale", log)):
        space.dock.log.setChecked(bool(scale))
        paints.times.clear()
        times = [arrive(rows) for rows in np.split(rest, frames)]
        assert len(paints.times) > sum(times) / 50  # or the frames would not have been drawn
        what, note = f"Plot of {count:,} points, growing{scale}", f"worst {max(times):.0f} ms"
        yield Figure(what, 1000 / np.mean(times), "frames/s", least=30, note=note)
    yield Figure("  memory that the points added", filled - before, "MB")
    yield Figure(f"  and {2 * frames} more frames", megabytes() - filled, "MB")
    run = replace(document.project.current_run, history=history[:count])
    ms = painted(lambda: document.edit("", document.project.with_run(run)))
    yield Figure("  showing it as an ended run", ms, "ms")


def recorded(count: int) -> ImageDataset:
    """Camera frames in four classes. Smooth shapes under noise compress about as photos do."""
    rng, dataset = np.random.default_rng(0), ImageDataset(name="Camera")
    noise = rng.integers(12, size=(480 + count, 640, 3), dtype=np.uint8)

    def frame(number: int) -> np.ndarray:
        shapes = Image.fromarray(rng.integers(240, size=(12, 16, 3), dtype=np.uint8))
        return np.asarray(shapes.resize((640, 480))) + noise[number : number + 480]

    for label in "ABCD":
        frames = [keep(frame(number), exact=False) for number in range(count // 4)]
        dataset = dataset.with_recording(label, frames)
    return dataset


def many_pictures(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    """The first opening, which also builds the workspace, is the one that a user meets."""
    count, path = 40 if setup.small else 1000, setup.folder / "camera.nnsim"
    project_file.save(new_project(recorded(count), None), path)
    settle(window)
    shown, started, pulse = [], perf_counter(), Pulse()
    window.document.opened.connect(lambda: shown.append(perf_counter() - started))
    open_file(window, path)
    loaded, size = perf_counter() - started, f"{path.stat().st_size / 1e6:.0f} MB"
    yield Figure(
        f"Opening {count:,} recorded pictures, until it shows", shown[0], "s", 1, note=size
    )
    yield Figure("  until it is ready to train", loaded, "s", 1)
    yield Figure("  longest gap between frames", pulse.longest_gap(), "ms")
    settle(window)
    times = []
    for number in range(setup.repeats):
        window.document.edit("", window.document.project.with_notes(str(number)))
        started = perf_counter()
        window.save.trigger()
        settle(window)
        times.append(perf_counter() - started)
        assert project_file.load(path).notes == str(number)
    yield Figure("Saving them", median(times), "s", 1)
