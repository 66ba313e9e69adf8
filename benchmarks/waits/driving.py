"""Working the window, and timing it up to the last paint."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import wait_until

from nnsim.gui.shell.window import MainWindow


def rest(seconds: float) -> None:
    end = perf_counter() + seconds
    wait_until(lambda: perf_counter() >= end, max(round(seconds * 1000), 1))


def settle(window: MainWindow) -> None:
    wait_until(lambda: not window.document.jobs.running, 5)


def paint() -> None:
    """A change reaches the screen through up to three posted events: scene, layout and paint."""
    for _ in range(3):
        QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def painted(act: Callable[[], object]) -> float:
    """The milliseconds until what `act` does is on the screen."""
    started = perf_counter()
    act()
    paint()
    return (perf_counter() - started) * 1000


def open_file(window: MainWindow, path: Path) -> None:
    """Returns when its data is loaded, whether or not the engine is."""
    document, before = window.document, window.document.project
    document.undo_stack.setClean()
    window.file_controller.open(path)
    wait_until(lambda: document.project is not before and document.prepared, 2)
    paint()


def first_point(window: MainWindow) -> float:
    """Presses Train, and gives the seconds until the plot has painted a point."""
    space, arrived = window.workspace, []
    space.control.points_arrived.connect(lambda points: arrived.append(points))
    pressed = perf_counter()
    QTest.mouseClick(space.button(space.control.train), Qt.MouseButton.LeftButton)
    wait_until(lambda: arrived, 2)
    paint()
    return perf_counter() - pressed


class Pulse:
    """Notes each time that the window is free to paint, whether or not it has anything new."""

    def __init__(self) -> None:
        self._times = [perf_counter()]
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._times.append(perf_counter()))
        self._timer.start()

    def longest_gap(self) -> float:
        """In milliseconds. It ends the noting."""
        self._timer.stop()
        return float(np.diff([*self._times, perf_counter()]).max() * 1000)
