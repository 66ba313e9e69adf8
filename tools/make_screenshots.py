"""Writes the pictures in docs/images by working the real window, on the project's own samples.

python tools/make_screenshots.py [SCENE...]

It needs no screen, and leaves your own settings and autosaves alone.
"""

import os
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from PIL.ImageQt import fromqpixmap
from PySide6.QtCore import (
    QEventLoop,
    QPoint,
    QPointF,
    QSettings,
    Qt,
    QTimer,
    qInstallMessageHandler,
)
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QPlainTextEdit, QWidget
from synthetic_camera import COLOURS, SyntheticCamera

from nnsim.gui.editor.palette import layer_mime
from nnsim.gui.pictures import frames
from nnsim.gui.pictures.pad import Pad
from nnsim.gui.shell.template_menu import use_template
from nnsim.gui.shell.window import MainWindow
from nnsim.project.storage.samples import samples

FOLDER = Path(__file__).parent.parent / "docs" / "images"
LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 300  # seconds for any one step
ARROW = [(0, 0), (0, 21), (5, 16), (9, 24), (12, 23), (9, 15), (15, 15)]
THREE = [(32, 25), (42, 18), (55, 18), (64, 25), (64, 36), (55, 45), (45, 48), (58, 50), (67, 58)]
THREE += [(68, 70), (59, 80), (45, 83), (31, 77)]
SAMPLES = {sample.folder.name: sample for sample in samples()}


def wait(milliseconds: int) -> None:
    """`QTest.qWait` would keep Python's lock from the jobs."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_for(done: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE
    while not done():
        if time.monotonic() > end:
            raise TimeoutError("The window did not get there.")
        wait(100)


class Stage:
    """A fresh window, in the light theme at 1280 × 720."""

    def __init__(self, preferences: QSettings) -> None:
        preferences.setValue("theme", "light")
        self.window = MainWindow(preferences)
        self.document = self.window.document
        self.window.resize(1280, 720)
        self.window.show()
        self.window.warm_up()
        wait_for(lambda: self.window.workspace)
        self.space = self.window.workspace

    def settle(self) -> None:
        for _ in range(2):  # one job's end may start another
            wait(300)
            wait_for(lambda: not self.document.jobs.running)

    def open(self, sample: str, tab: str, train: bool = True) -> None:
        self.window.file_controller.open_sample(SAMPLES[sample])
        self.settle()
        self.space.show_notes.setChecked(False)
        if train:
            self.document.edit("Full speed", self.document.project.with_pace("full"))
            self.train()
        self.show(tab)

    def train(self) -> None:
        runs = len(self.document.project.runs)
        self.space.control.train.trigger()
        wait_for(lambda: len(self.document.project.runs) > runs)

    def show(self, tab: str) -> None:
        self.space.show_tab(tab)
        self.settle()

    def press(self, words: str) -> None:
        buttons = self.window.findChildren(QAbstractButton)
        next(b for b in buttons if b.isVisible() and b.text().strip() == words).click()

    def grab(self) -> Image.Image:
        if self.window.banner.isVisible():
            raise RuntimeError("The window shows a message.")
        return fromqpixmap(self.window.grab()).convert("RGB")

    def shoot(self, name: str) -> None:
        self.grab().save(FOLDER / f"{name}.png", optimize=True)

    def close(self) -> None:
        self.window.abandon()
        self.window.hide()
        self.window.deleteLater()
        wait(100)


class Film:
    """Frames of the window with a pointer drawn in, since a grab has none."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.pointer = stage, QPoint(640, 200)
        self.frames: list[Image.Image] = []
        self.lengths: list[int] = []

    def hold(self, milliseconds: int) -> None:
        frame, (x, y) = self.stage.grab(), self.pointer.toTuple()
        ImageDraw.Draw(frame).polygon([(x + a, y + b) for a, b in ARROW], "black", "white")
        self.frames.append(frame)
        self.lengths.append(milliseconds)

    def move(self, widget: QWidget, to: QPoint, on_way: Callable[[], object] = str) -> None:
        start, end, steps = self.pointer, widget.mapTo(self.stage.window, to), 7
        for step in range(1, steps + 1):
            self.pointer = start + (end - start) * (1 - (1 - step / steps) ** 2)
            on_way()
            self.hold(50 if step < steps else 250)

    def click(self, widget: QWidget, point: QPoint | None = None) -> None:
        self.move(widget, point := point or widget.rect().center())
        QTest.mouseClick(widget, LEFT, NO_KEYS, point)

    def tab(self, name: str, milliseconds: int) -> None:
        tabs = self.stage.space.tabs
        index = [tabs.tabText(i) for i in range(tabs.count())].index(name)
        self.click(tabs, tabs.tabRect(index).center())
        self.stage.settle()
        self.hold(milliseconds)

    def drag_layer(self, title: str, kind: str) -> None:
        """From the palette onto the last link."""
        editor, mime = self.stage.space.editor, layer_mime(kind)
        palette, canvas = editor.layers.list, editor.canvas.viewport()
        (item,) = palette.findItems(title, Qt.MatchFlag.MatchExactly)
        self.click(palette.viewport(), palette.visualItemRect(item).center())

        def send(*events: type[QDropEvent]) -> None:
            point = canvas.mapFrom(self.stage.window, self.pointer)
            for event in events if canvas.rect().contains(point) else ():
                copy = Qt.DropAction.CopyAction
                QApplication.sendEvent(canvas, event(QPointF(point), copy, mime, LEFT, NO_KEYS))

        graph = self.stage.document.project.graph
        link = next(link for link in graph.links if link.target == graph.output.id)
        middle = editor.canvas.mapFromScene(editor.scene.bounds([link]).center())
        self.move(canvas, middle, lambda: send(QDragEnterEvent, QDragMoveEvent))
        send(QDropEvent)
        self.stage.settle()
        assert len(self.stage.document.project.graph.nodes) > len(graph.nodes)

    def draw(self, stroke: list[tuple[int, int]]) -> None:
        """Through points that are given in hundredths of the pad."""
        pad = next(pad for pad in self.stage.window.findChildren(Pad) if pad.isVisible())
        area = pad.area()
        points = [(area.topLeft() + QPointF(*at) * area.width() / 100).toPoint() for at in stroke]
        self.move(pad, points[0])
        QTest.mousePress(pad, LEFT, NO_KEYS, points[0])
        for point in points[1:]:
            QTest.mouseMove(pad, point)
            self.pointer = pad.mapTo(self.stage.window, point)
            wait(150)
            self.hold(90)
        QTest.mouseRelease(pad, LEFT, NO_KEYS, points[-1])
        self.stage.settle()

    def train(self, count: int) -> None:
        """A busy machine changes how many frames a run gives, so `count` of them are kept."""
        space, taken = self.stage.space, []
        self.click(space.button(space.control.train))
        wait_for(lambda: space.control.worker)
        while space.control.worker:
            wait(60)
            self.hold(160)
            taken.append((self.frames.pop(), self.lengths.pop()))
        for index in sorted({int(len(taken) * (n / count) ** 1.5) for n in range(count)}):
            self.frames.append(taken[index][0])
            self.lengths.append(taken[index][1])
        self.stage.settle()

    def save(self, name: str) -> None:
        """One palette and no dithering, so that what stays the same takes no room."""
        (width, height), scenes = self.frames[0].size, self.frames[:: len(self.frames) // 12]
        sheet = Image.new("RGB", (width, height * len(scenes)))
        for row, frame in enumerate(scenes):
            sheet.paste(frame, (0, row * height))
        palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        path = FOLDER / f"{name}.gif"
        first.save(path, append_images=rest, duration=self.lengths, loop=0, optimize=True)
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


def tour(stage: Stage) -> None:
    film, page = Film(stage), stage.window.start_page
    card = next(card for card in page.cards if card.text() == SAMPLES["playground"].card.title)
    page.ensureWidgetVisible(card)
    film.hold(1200)
    film.click(card)
    stage.settle()
    stage.space.show_notes.setChecked(False)
    project = stage.document.project.with_pace("slow")
    stage.document.edit("Slow", replace(project, training=project.training.changed(epochs=40)))
    stage.settle()
    film.hold(1200)
    film.tab("Network", 700)
    film.drag_layer("Dense", "dense")
    film.hold(1500)
    film.tab("Neurons", 700)
    film.train(14)
    film.hold(1500)
    film.tab("Results", 2200)
    stage.document.undo_stack.setClean()
    stage.open("digits", "Try it", train=False)
    stage.space.show_dock.setChecked(False)
    stage.press("Draw")
    stage.settle()
    film.hold(700)
    film.draw(THREE)
    film.hold(2200)
    film.save("tour")


def start(stage: Stage) -> None:
    stage.shoot("start")


def table(stage: Stage) -> None:
    stage.open("penguins", "Data")
    stage.shoot("table")
    stage.show("Results")
    stage.shoot("results")
    stage.show("Try it")
    stage.shoot("try-it")


def network(stage: Stage) -> None:
    stage.open("fuel-economy", "Network")
    stage.space.editor.scene.select(["dense1"])
    stage.space.editor.canvas.fit()
    stage.settle()
    stage.shoot("network")


def auto_design(stage: Stage) -> None:
    stage.open("fuel-economy", "Network", train=False)
    stage.space.auto_design.trigger()
    stage.settle()
    stage.press("Start")
    wait_for(lambda: stage.document.project.runs)
    stage.settle()
    stage.shoot("auto-design")


def walk(stage: Stage) -> None:
    stage.open("one-step", "Neurons", train=False)
    stage.space.show_dock.setChecked(False)
    for words in ("Walk through a step", "Deltas"):
        stage.settle()
        stage.press(words)
    stage.settle()
    stage.shoot("walk")


def letters(stage: Stage) -> None:
    stage.open("pronunciation", "Data", train=False)
    stage.space.show_dock.setChecked(False)
    stage.settle()
    stage.shoot("letters")


def text(stage: Stage) -> None:
    stage.open("spam-filter", "Data")
    stage.shoot("text")
    stage.show("Try it")
    field = next(f for f in stage.space.try_it.findChildren(QPlainTextEdit) if f.isVisible())
    field.setPlainText("You have won a free prize! Call now to claim it, and I will see you later")
    stage.settle()
    stage.shoot("words")


def series(stage: Stage) -> None:
    stage.open("sunspots-window", "Try it")
    stage.shoot("forecast")
    stage.space.show_dock.setChecked(False)
    stage.show("Data")
    stage.shoot("series")


def planning(stage: Stage) -> None:
    """Made-up sales of six shops, with a fortnight's plan."""
    rng, shops = np.random.default_rng(0), []
    days = pd.date_range("2024-01-01", periods=379)
    for name in ("Harbour", "High Street", "Market", "Old Town", "Park", "Station"):
        price = rng.choice([2.5, 3.0, 3.0, 3.5], len(days) // 7 + 1).repeat(7)[: len(days)]
        promo = (rng.random(len(days)) < 0.1).astype(int)
        usual = rng.uniform(60, 300) * np.where(days.day_of_week > 4, 1.3, 1)
        sold = rng.poisson(usual * (1 + promo / 2) * 3 / price).astype(float)
        sold[-14:] = np.nan
        columns = {"date": days, "shop": name, "price": price, "promo": promo, "sales": sold}
        shops.append(pd.DataFrame(columns))
    with TemporaryDirectory() as folder:
        pd.concat(shops).to_csv(path := Path(folder, "shops.csv"), index=False)
        stage.window.file_controller.open(path)
        stage.settle()
        stage.document.edit("Full speed", stage.document.project.with_pace("full"))
        stage.train()
        stage.show("Results")
        stage.window.setFocus()  # no focus ring
        stage.shoot("backtest")
        stage.show("Try it")
        table = stage.space.try_it.panel.table
        table.item(7, 1).setCheckState(Qt.CheckState.Checked)
        stage.settle()
        stage.window.setFocus()
        stage.shoot("plan")


def camera(stage: Stage) -> None:
    """With drawn things before a synthetic camera, and the network that needs no download."""
    device = SyntheticCamera()
    frames.cameras = lambda: [device]
    stage.window.file_controller.start_with_camera()
    stage.settle()
    panel = stage.space.data.panels["images"]
    panel.record.trigger()
    timed = panel.side.recorder.timed
    for row, thing in enumerate(COLOURS):
        panel.classes.setCurrentRow(row)
        panel.editing.rename_class(panel.classes.chosen, thing)
        device.hold_up(thing, (480, 360))
        wait(300)
        timed.click()
        wait_for(lambda: not timed.isChecked())
    use_template(stage.document, "cnn")
    stage.show("Data")
    stage.shoot("recording")
    stage.train()
    wait(2000)  # live answers are a job that never settles
    stage.shoot("live")


def plainly(sample: str, tab: str, name: str, train: bool = True) -> Callable[[Stage], None]:
    def scene(stage: Stage) -> None:
        stage.open(sample, tab, train)
        stage.shoot(name)

    return scene


SCENES = {
    scene.__name__: scene
    for scene in (tour, start, table, network, auto_design, walk, letters, text, series, camera)
} | {
    "planning": planning,
    "pictures": plainly("pixels", "Data", "pictures", train=False),
    "plane": plainly("playground", "Neurons", "plane"),
    "map": plainly("penguin-map", "Results", "map"),
}


def main(names: list[str]) -> None:
    if unknown := set(names) - SCENES.keys():
        sys.exit(f"There is no scene {unknown.pop()}. Choose from {', '.join(SCENES)}.")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qInstallMessageHandler(lambda kind, _, words: "plugin does not" in words or print(words))
    app, failed = QApplication([]), []
    with TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE", "DATA")})
        for name in names or SCENES:
            os.environ["XDG_STATE_HOME"] = f"{home}/{name}"  # or it is offered the last one's work
            stage = Stage(QSettings(f"{home}/{name}.ini", QSettings.Format.IniFormat))
            try:
                SCENES[name](stage)
            except Exception:  # the other scenes are still worth having
                traceback.print_exc()
                stage.window.grab().save(shot := f"{gettempdir()}/nnsim-{name}.png")
                print(f"The window as it was: {shot}")
                failed.append(name)
            stage.close()
    app.quit()
    if failed:
        sys.exit(f"These scenes failed: {' '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
