"""A camera made of pictures, which goes through Qt's real capture session.

For tests, benchmarks and screenshots: put one in the list that `frames.cameras` returns.
"""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtMultimedia import QVideoFrame, QVideoFrameFormat, QVideoFrameInput

from nnsim.gui.pictures.convert import to_qimage

Maker = Callable[[], QVideoFrame]  # a new frame each time, since a frame caches its conversion
COLOURS = {"ball": (214, 60, 50), "box": (40, 110, 200), "cone": (240, 190, 40)}


def scene(thing: str | None, seed: int, size: tuple[int, int] = (320, 240)) -> Image.Image:
    """One of `COLOURS`' things held before a wall, a little differently for each seed."""
    rng, (width, height) = np.random.default_rng(seed), size
    wall = np.linspace(205, 150, height)[:, None, None] + rng.normal(0, 3, (height, width, 3))
    picture = Image.fromarray(wall.clip(0, 255).astype(np.uint8))
    x, y = np.array(size) / 2 + rng.uniform(-0.08, 0.08, 2) * height
    reach, draw = height * rng.uniform(0.22, 0.3), ImageDraw.Draw(picture)
    box = (x - reach, y - reach, x + reach, y + reach)
    if thing == "ball":
        draw.ellipse(box, COLOURS[thing])
    elif thing == "box":
        draw.rectangle(box, COLOURS[thing])
    elif thing == "cone":
        draw.polygon([(x, box[1]), box[2:], (box[0], box[3])], COLOURS[thing])
    return picture


def exact(picture: Image.Image) -> Maker:
    image = to_qimage(picture).convertToFormat(QImage.Format.Format_RGB32)
    return lambda: QVideoFrame(image)


def like_a_webcam(picture: Image.Image) -> Maker:
    """As most webcams send it (YUYV), so that it costs as much to convert."""
    pixels = np.asarray(picture.convert("YCbCr")) * np.array([219, 224, 224]) / 255 + 16
    pixels = pixels.astype(np.uint8)
    packed = pixels[..., :2].copy()
    packed[:, 1::2, 1] = pixels[:, ::2, 2]
    form = QVideoFrameFormat(to_qimage(picture).size(), QVideoFrameFormat.PixelFormat.Format_YUYV)
    form.setColorSpace(QVideoFrameFormat.ColorSpace.ColorSpace_BT601)

    def make() -> QVideoFrame:
        frame = QVideoFrame(form)
        frame.map(QVideoFrame.MapMode.WriteOnly)
        rows = np.frombuffer(frame.bits(0), np.uint8).reshape(-1, frame.bytesPerLine(0))
        rows[: picture.height, : 2 * picture.width] = packed.reshape(picture.height, -1)
        frame.unmap()
        return frame

    return make


class SyntheticCamera:
    """Sends `frames` round and round. With none, it is like a camera that was refused."""

    def __init__(self, name: str = "Synthetic camera", every_ms: int = 33) -> None:
        self.id = self.name = name
        self.frames: list[Maker] = []
        self.sent = 0
        self.sessions = 0  # that are running
        self._every_ms = every_ms

    def hold_up(self, thing: str | None, size=(320, 240), make=exact, count=60) -> None:
        self.frames = [make(scene(thing, self.sent + seed, size)) for seed in range(count)]

    def start(self, session, on_error) -> None:
        source = QVideoFrameInput(session)
        session.setVideoFrameInput(source)
        timer = QTimer(session, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: self.frames and self.send(source))
        timer.start(self._every_ms)
        self.sessions += 1
        session.destroyed.connect(lambda: setattr(self, "sessions", self.sessions - 1))

    def send(self, source: QVideoFrameInput) -> None:
        source.sendVideoFrame(self.frames[self.sent % len(self.frames)]())
        self.sent += 1
