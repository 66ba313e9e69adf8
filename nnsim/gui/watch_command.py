"""`nnsim watch`: live answers as JSON lines, with no window."""

import json
import os
import signal
import sys
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from nnsim.errors import NnsimError
from nnsim.gui.shell.qt_check import require_multimedia
from nnsim.project.inference.live import LivePredictor
from nnsim.project.storage import project_file

if TYPE_CHECKING:
    from nnsim.gui.pictures.frames import VideoSource

_SIGNAL_MS = 100  # Python sees Ctrl-C only when it gets to run


def run(model_path: Path, camera: int | None, video: Path | None) -> int:
    """Until the video ends, Ctrl-C is pressed or the reader goes away."""
    live = LivePredictor(project_file.load(model_path).required_model())
    if video is not None and not video.is_file():
        raise NnsimError(f"There is no file {video}.")
    require_multimedia()
    from PIL import Image
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtGui import QGuiApplication, QImage

    from nnsim.gui.pictures.convert import to_picture
    from nnsim.gui.pictures.frames import VideoSource

    # macOS hands out its cameras only to a program with the usual platform.
    screenless = ["-platform", "offscreen"] * (sys.platform == "linux")
    app = QGuiApplication.instance() or QGuiApplication(["nnsim", *screenless])
    loop, feed, ticks = QEventLoop(app), VideoSource(), QTimer()
    errors: list[Exception] = []
    live.still(Image.new("RGB", (8, 8)))  # so that compiling costs no frames
    began = monotonic()

    def end(error: Exception | None = None) -> None:
        errors.extend([error] if error else [])
        feed.stop()
        loop.quit()

    def answer(image: QImage) -> None:
        try:
            facts = live.frame(to_picture(image)).facts()
            print(json.dumps({"seconds": round(monotonic() - began, 3), **facts}), flush=True)
        except BrokenPipeError:
            # Python would otherwise complain once more, as it flushes on leaving.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            end()
        except Exception as error:  # Qt would print it and go on
            end(error)

    feed.frame.connect(answer)
    feed.ended.connect(end)
    feed.failed.connect(lambda why: end(NnsimError(why)))
    ticks.timeout.connect(lambda: None)
    ticks.start(_SIGNAL_MS)
    before = signal.signal(signal.SIGINT, lambda *_: ticks.singleShot(0, end))
    try:
        _start(feed, camera or 0, video)
        if feed.on:
            loop.exec()
    finally:
        signal.signal(signal.SIGINT, before)
        feed.stop()
    if errors:
        raise errors[0]
    return 0


def _start(feed: "VideoSource", camera: int, video: Path | None) -> None:
    from nnsim.gui.pictures import frames

    if video is not None:
        feed.start_video(video, loop=False)
    elif not (cameras := frames.cameras()):
        raise NnsimError(frames.NO_CAMERA)
    elif 0 <= camera < len(cameras):
        feed.start_camera(cameras[camera])
    else:
        known = ", ".join(f"{number} ({each.name})" for number, each in enumerate(cameras))
        raise NnsimError(f"There is no camera {camera}. The cameras are: {known}.")
