"""Live answers in the window: how many a second, their lag, and memory as time goes by.

    python benchmarks/live.py [--minutes M] [--net cnn|pretrained]

It needs a screen (Xvfb will do), Linux, and the pretrained weights already fetched. 720p YUYV
frames go through Qt's capture session at 30 a second. Each carries its number in a row of blocks,
so that lag is from sending a frame to showing its answer.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from window import leave, wait_until

from nnsim.data.images.edits import keep
from nnsim.gui.pictures import frames
from nnsim.gui.shell.template_menu import use_template
from nnsim.gui.shell.window import MainWindow
from nnsim.project import pretrained

sys.path.append(str(Path(__file__).parent.parent / "tools"))
from synthetic_camera import COLOURS, SyntheticCamera, like_a_webcam, scene

FLOORS = {"cnn": 25, "pretrained": 15}
BITS, BLOCK, SETTLING_SECONDS = 6, 16, 5


def numbered(picture: Image.Image, number: int) -> Image.Image:
    for bit in range(BITS):
        box = (bit * BLOCK, 0, (bit + 1) * BLOCK, BLOCK)
        ImageDraw.Draw(picture).rectangle(box, "white" if number >> bit & 1 else "black")
    return picture


def number_of(picture: Image.Image) -> int:
    middles = [(bit * BLOCK + BLOCK // 2, BLOCK // 2) for bit in range(BITS)]
    return sum((picture.getpixel(at)[1] > 128) << bit for bit, at in enumerate(middles))


class TimedCamera(SyntheticCamera):
    def __init__(self) -> None:
        super().__init__()
        pictures = (numbered(scene("ball", n, (1280, 720)), n) for n in range(2**BITS))
        self.frames = list(map(like_a_webcam, pictures))
        self.sent_at = [0.0] * len(self.frames)

    def send(self, source) -> None:
        self.sent_at[self.sent % len(self.frames)] = perf_counter()
        super().send(source)


def megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def train(window: MainWindow, net: str) -> None:
    document = window.document
    document.undo_stack.setClean()
    window.file_controller.start_with_camera()
    wait_until(lambda: not document.jobs.running)
    dataset = document.project.dataset
    for thing in COLOURS:
        dataset = dataset.with_recording(thing, [keep(scene(thing, n)) for n in range(40)])
    document.edit_dataset("", dataset)
    wait_until(lambda: not document.jobs.running)
    use_template(document, net)
    window.workspace.control.train.trigger()
    wait_until(lambda: document.project.model)


def measure(window: MainWindow, camera: TimedCamera, net: str, seconds: float) -> None:
    window.workspace.show_tab("Try it")
    panel, lags = window.workspace.try_it.panel, []

    def note() -> None:
        lags.append(perf_counter() - camera.sent_at[number_of(panel.prediction.given)])

    def watch(seconds: float) -> tuple[float, float]:
        lags.clear()
        began, sent = perf_counter(), camera.sent
        wait_until(lambda: perf_counter() > began + seconds)
        took = perf_counter() - began
        return len(lags) / took, (camera.sent - sent) / took

    panel.answered.connect(note)
    panel.sources.turn_to(panel.sources.camera)
    watch(SETTLING_SECONDS)
    print(f"{net} (floor: {FLOORS[net]} answers a second), from {megabytes():.0f} MB")
    for fifth in range(1, 6):
        answers, sent = watch(seconds / 5)
        median, worst = np.percentile(lags, (50, 99)) * 1e3
        print(
            f"  to {seconds * fifth / 5:4.0f} s: {answers:.1f} answers of {sent:.1f} frames a "
            f"second, lag {median:.0f} ms (99%: {worst:.0f}), {megabytes():.0f} MB"
        )
    panel.answered.disconnect(note)
    window.workspace.show_tab("Data")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="for each network")
    parser.add_argument("--net", choices=FLOORS, action="append")
    arguments = parser.parse_args()
    nets = arguments.net or list(FLOORS)
    if "pretrained" in nets and not pretrained.available():
        sys.exit("Fetch the weights first, by training any folder with --net pretrained.")
    app, scratch, camera = QApplication([]), tempfile.TemporaryDirectory(), TimedCamera()
    frames.cameras = lambda: [camera]
    window = MainWindow(QSettings(f"{scratch.name}/window.ini", QSettings.Format.IniFormat))
    window.show()
    window.warm_up()
    for net in nets:
        train(window, net)
        measure(window, camera, net, arguments.minutes * 60)
    leave(window)
    app.quit()


if __name__ == "__main__":
    main()
