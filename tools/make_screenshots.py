"""Writes the pictures in docs/images by working the real window. It needs a screen, or Xvfb."""

import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication
from synthetic_camera import COLOURS, SyntheticCamera

from nnsim.gui.pictures import frames
from nnsim.gui.templates import use_template
from nnsim.gui.window import MainWindow
from nnsim.project.samples import samples

FOLDER = Path(__file__).parent.parent / "docs" / "images"


def wait(milliseconds: int) -> None:
    """`QTest.qWait` would keep Python's lock from the jobs."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(window: MainWindow) -> None:
    wait(300)
    while window.document.jobs.running:
        wait(300)


def open_sample(window: MainWindow, name: str) -> None:
    window.document.undo_stack.setClean()
    window.filing.open_sample(next(each for each in samples() if each.folder.name == name))
    settle(window)
    window.workspace.show_notes.setChecked(False)
    document = window.document
    document.edit("Full speed", document.project.with_pace("full"))
    window.workspace.control.train.trigger()
    settle(window)


def shoot(window: MainWindow, tab: str, name: str) -> None:
    window.workspace.show_tab(tab)
    settle(window)
    window.grab().save(str(FOLDER / f"{name}.png"))


def tables(window: MainWindow) -> None:
    open_sample(window, "penguins")
    shoot(window, "Data", "table")
    shoot(window, "Results", "results")
    open_sample(window, "fuel-economy")
    window.workspace.dock.log.setChecked(True)
    window.workspace.editor.scene.select(["dense1"])
    window.workspace.editor.canvas.fit()
    shoot(window, "Network", "network")
    window.workspace.dock.log.setChecked(False)


def others(window: MainWindow) -> None:
    for sample, tab, name in (
        ("sunspots-window", "Try it", "forecast"),
        ("spam-filter", "Data", "text"),
        ("playground", "Neurons", "plane"),
        ("penguin-map", "Results", "map"),
    ):
        open_sample(window, sample)
        shoot(window, tab, name)


def camera(window: MainWindow) -> None:
    """With drawn things before a synthetic camera, and the network that needs no download."""
    device = SyntheticCamera()
    frames.cameras = lambda: [device]
    window.document.undo_stack.setClean()
    window.filing.start_with_camera()
    settle(window)
    space = window.workspace
    panel = space.data.panels["images"]
    panel.record.trigger()
    for row, thing in enumerate(COLOURS):
        panel.classes.setCurrentRow(row)
        panel.editing.rename_class(panel.classes.chosen, thing)
        device.hold_up(thing, (480, 360))
        wait(300)
        panel.side.recorder.timed.click()
        while panel.side.recorder.timed.isChecked():
            wait(100)
    use_template(window.document, "cnn")
    shoot(window, "Data", "recording")
    space.control.train.trigger()
    while window.document.project.model is None:
        wait(300)
    wait(1000)
    window.grab().save(str(FOLDER / "live.png"))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        window = MainWindow(QSettings(f"{scratch}/nnsim.ini", QSettings.Format.IniFormat))
        window.resize(1280, 720)
        window.show()
        window.warm_up()
        for scene in (tables, others, camera):
            scene(window)
        window.document.close()
    app.quit()


if __name__ == "__main__":
    main()
