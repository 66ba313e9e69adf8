"""The Neurons tab: frames a second while 8-8-8 trains, and how soon it opens on 784-128-10.

    python benchmarks/neurons.py [--seconds N]

It needs a screen (Xvfb will do), and makes its own data. The decision plane shows throughout.
"""

import argparse
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from window import Paints, leave, wait_until

from nnsim.data.tables.points import generated
from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import MAX_EPOCHS, Training
from nnsim.gui.shell.window import MainWindow
from nnsim.project.create import Options, start
from nnsim.project.project import Project


def show(window: MainWindow, project: Project) -> None:
    window.file_controller.arriving.emit()
    window.document.open(project)
    window.workspace.show_tab("Network")
    wait_until(lambda: not window.document.jobs.running)


def opening(window: MainWindow, folder: Path) -> float:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((500, 784)).round(2)).add_prefix("p")
    table.assign(label=rng.choice(list("abcdefghij"), 500)).to_csv(folder / "wide.csv", index=False)
    options = Options(target=["label"], scaling="none", net="dense:128")
    show(window, start(folder / "wide.csv", options)[0])
    view, paints = window.workspace.neurons, Paints()
    view.diagram.installEventFilter(paints)
    pressed = perf_counter()
    window.workspace.show_tab("Neurons")
    wait_until(lambda: view.sight, 1)
    view.repaint()
    assert view.plane.isVisible() and paints.times
    assert [column.size for column in view.sight.seen.wiring.columns.values()] == [784, 128, 10]
    return perf_counter() - pressed


def training(window: MainWindow, seconds: float) -> dict[str, list[float]]:
    graph = Graph.chain([Dense(units=8, activation="tanh")] * 3)
    endless = Training(rule=Adam(rate=0.01), epochs=MAX_EPOCHS)
    show(window, Project(generated("Spirals", 194), graph, endless))
    space, view = window.workspace, window.workspace.neurons
    space.show_tab("Neurons")
    paints = {"neurons": Paints(), "plane": Paints()}
    view.diagram.installEventFilter(paints["neurons"])
    view.plane.canvas.installEventFilter(paints["plane"])
    space.control.train.trigger()
    wait_until(lambda: space.control.snapshot)
    began = perf_counter()
    wait_until(lambda: perf_counter() > began + seconds)
    assert space.control.worker is not None and view.plane.isVisible()
    space.control.end_now()
    return {name: [t for t in each.times if t > began] for name, each in paints.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    seconds = parser.parse_args().seconds
    app, scratch = QApplication([]), tempfile.TemporaryDirectory()
    window = MainWindow(QSettings(f"{scratch.name}/window.ini", QSettings.Format.IniFormat))
    window.show()
    window.warm_up()
    print(f"Opening on 784-128-10: {opening(window, Path(scratch.name)):.3f} s (at most 0.3)")
    for name, times in training(window, seconds).items():
        rate, gap = (len(times) - 1) / np.ptp(times), np.diff(times).max()
        print(
            f"8-8-8, {name}: {rate:.1f} frames a second (30 wanted), longest gap {gap * 1e3:.0f} ms"
        )
    leave(window)
    app.quit()


if __name__ == "__main__":
    main()
