"""The window while it trains: frames a second, how soon it pauses, and its speed.

    python benchmarks/window.py FILE [--epochs N]

It needs a screen (Xvfb will do). The speed is set against the command line's on the same run.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
from common import nnsim_json
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from nnsim.gui.shell.window import MainWindow


class Paints(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Paints in quick succession are one frame.
        if (
            event.type() == QEvent.Type.Paint
            and perf_counter() > max(self.times[-1:], default=0) + 0.01
        ):
            self.times.append(perf_counter())
        return False


def wait_until(done: Callable[[], object], every_ms: int = 50) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: done() and loop.quit())
    timer.start(every_ms)
    loop.exec()


def leave(window: MainWindow) -> None:
    """Close it without being asked to save."""
    window.file_controller.leaving.emit()
    window.document.undo_stack.setClean()
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--epochs", type=int, default=300)
    arguments = parser.parse_args()
    app, scratch = QApplication([]), tempfile.TemporaryDirectory()
    window = MainWindow(QSettings(f"{scratch.name}/window.ini", QSettings.Format.IniFormat))
    window.show()
    window.warm_up()
    window.file_controller.open(arguments.file)
    document = window.document
    wait_until(lambda: not document.jobs.running)
    space, project = window.workspace, document.project
    space.show_tab("Network")
    document.edit("", project.with_training(project.training.changed(epochs=arguments.epochs)))
    control, paints = space.control, Paints()
    space.dock.plot.viewport().installEventFilter(paints)

    in_window, on_command_line, rates, gaps = [], [], [], []
    for _ in range(3):
        control.train.trigger()
        wait_until(lambda: control.snapshot)
        paints.times.clear()
        wait_until(lambda: control.worker is None)
        if len(paints.times) < 2:
            leave(window)
            parser.error("the training was too short to count frames: give more --epochs")
        rates.append((len(paints.times) - 1) / np.ptp(paints.times))
        gaps.append(np.diff(paints.times).max())
        in_window.append(document.project.current_run.seconds)
        run = nnsim_json("train", arguments.file, "--epochs", arguments.epochs)
        on_command_line.append(run["train_seconds"])

    control.train.trigger()
    wait_until(lambda: control.snapshot)
    pauses = []
    for _ in range(10):
        going = perf_counter() + 0.1
        wait_until(lambda going=going: perf_counter() > going, 7)
        pressed = perf_counter()
        control.pause.trigger()
        wait_until(lambda: control.snapshot.paused, 1)
        pauses.append(perf_counter() - pressed)
        control.go_on.trigger()
    leave(window)
    app.quit()

    ours, theirs = np.median(in_window), np.median(on_command_line)
    print(
        f"The plot is painted {min(rates):.1f} times a second; longest gap {max(gaps) * 1e3:.0f} ms"
    )
    print(f"Pause to seeing it paused: at most {max(pauses) * 1e3:.0f} ms")
    print(f"Training: {ours:.2f} s, command line {theirs:.2f} s ({ours / theirs - 1:+.0%})")


if __name__ == "__main__":
    main()
