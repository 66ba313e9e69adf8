"""The decision plane while an 8-8-8 network trains, and the time that two spirals take.

    python benchmarks/plane.py

It needs a screen (Xvfb will do). Training is timed with the plane in view and out of it.
"""

import tempfile
from dataclasses import replace
from time import perf_counter

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from window import Paints, leave, wait_until

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.gui.plane.view import PlaneView
from nnsim.gui.shell.window import MainWindow
from nnsim.project.storage.samples import samples


def main() -> None:
    _app, scratch = QApplication([]), tempfile.TemporaryDirectory()
    window = MainWindow(QSettings(f"{scratch.name}/window.ini", QSettings.Format.IniFormat))
    window.show()
    window.warm_up()
    window.file_controller.open_sample(
        next(each for each in samples() if each.folder.name == "spirals")
    )
    document, paints = window.document, Paints()
    wait_until(lambda: not document.jobs.running)
    space = window.workspace
    space.findChild(PlaneView).canvas.viewport().installEventFilter(paints)

    def train() -> float:
        paints.times.clear()
        began = perf_counter()
        space.control.train.trigger()
        wait_until(lambda: space.control.worker is None, 10)
        return perf_counter() - began

    seconds, figures = train(), document.project.current_run.figures["training"]
    print(f"two spirals: {figures['accuracy'] * 194:.0f} of 194 right after {seconds:.2f} s")
    graph = Graph.chain([Dense(units=8, activation="tanh")] * 3)
    training = document.project.training.changed(epochs=30_000, target_error=None)
    document.edit("", replace(document.project, graph=graph, training=training))
    shown = train()
    print(f"8-8-8: {(len(paints.times) - 1) / np.ptp(paints.times):.1f} frames a second")
    space.show_tab("Data")
    print(f"training took {shown:.2f} s on the Neurons tab and {train():.2f} s on the Data tab")
    leave(window)


if __name__ == "__main__":
    main()
