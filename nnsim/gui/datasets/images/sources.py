"""Where a picture to be answered comes from: the camera, a file, a video or the pad."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QStackedWidget, QWidget

from nnsim.data.images.pictures import Picture
from nnsim.data.images.pixels import Levels
from nnsim.data.images.sources import VIDEOS, is_one_picture, pictures_from_memory, read_pictures
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.pictures.choosing import choose_file
from nnsim.gui.pictures.convert import to_picture
from nnsim.gui.pictures.pad import Pad
from nnsim.gui.pictures.screen import CameraScreen, VideoScreen
from nnsim.gui.pictures.view import PictureView
from nnsim.gui.shell import icons
from nnsim.gui.shell.drops import dropped_paths
from nnsim.gui.widgets.actions import action
from nnsim.gui.widgets.basic import Segmented, button
from nnsim.gui.widgets.boxes import STRETCH, hbox
from nnsim.progress import OnProgress
from nnsim.tensors import Array

Still = Image.Image | Array
_INVITATION = "Open, drop or paste a picture, or choose Camera to try it live."


def _read(
    find: Callable[[], Picture], levels: Levels | None, on_progress: OnProgress
) -> tuple[Array, Array]:
    """For the screen, and for the model just as the command line would read it."""
    picture = find().with_levels(levels)
    return picture.original(), picture.reduced()


class Sources(QStackedWidget):
    """Its owner finds a place for `bar`, which has the choice of source and its controls."""

    still = Signal(object)
    frame = Signal(QImage)
    emptied = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._opened: Array | None = None
        self._find: Callable[[], Picture] | None = None
        self._levels: Levels | None = None
        self._reading = LatestJob(document.jobs, self._show_nothing)
        self.camera, self.file = CameraScreen(document), PictureView("Picture")
        self.video, self.pad = VideoScreen(), Pad()
        self.choice = Segmented(["Camera", "Picture", "Video", "Draw"])
        self.choice.setAccessibleName("Source")
        self.open_picture, self.open_video = button("Open…", "open"), button("Open…", "open")
        self.paste_button, self.example = button("Paste", "paste"), button("Example", "shuffle")
        self.example.setToolTip("A picture of the data that was not learnt from")
        self.clear = button("Clear", "trash")
        self.paste = action(self, "Paste", self._paste, key=QKeySequence.StandardKey.Paste)
        self.addAction(self.paste)
        self._controls: dict[QWidget, list[QWidget]] = {
            self.camera: [self.camera.devices],
            self.file: [self.example, self.paste_button, self.open_picture],
            self.video: [self.open_video],
            self.pad: [self.clear],
        }
        self.camera.devices.setMinimumWidth(200)
        self.bar = hbox(self.choice, STRETCH)
        drawings = ("camera", "picture", "video", "pen")
        for (page, controls), tab, drawing in zip(
            self._controls.items(), self.choice.buttons, drawings, strict=True
        ):
            tab.setText(f" {tab.text()}")  # Qt leaves no gap after an icon
            tab.setIcon(icons.icon(drawing, "muted"))
            self.addWidget(page)
            for control in controls:
                self.bar.addWidget(control, 0, Qt.AlignmentFlag.AlignVCenter)

        self.choice.chosen.connect(lambda index: self.turn_to(list(self._controls)[index]))
        self.open_picture.clicked.connect(lambda: self._choose(video=False))
        self.open_video.clicked.connect(lambda: self._choose(video=True))
        self.paste_button.clicked.connect(self._paste)
        self.clear.clicked.connect(self.pad.clear)
        self.pad.changed.connect(self.offer)
        for screen in (self.camera, self.video):
            screen.frame.connect(self.frame)
            screen.stopped.connect(self._screen_stopped)

    def reset(self) -> None:
        self._reading.cancel()
        self.turn_to(self.file)
        self.video.play(None)
        self.pad.clear()
        self._show_nothing(_INVITATION)

    def turn_to(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        self.choice.set_index(self.currentIndex())
        for owner, controls in self._controls.items():
            for control in controls:
                control.setVisible(owner is page)
        self.emptied.emit()
        self.offer()

    def offer(self) -> None:
        """Send the still picture that is in view, if there is one."""
        page = self.currentWidget()
        if page is self.pad and not self.pad.blank:
            self.still.emit(to_picture(self.pad.paper))
        elif page is self.file and self._opened is not None:
            self.still.emit(self._opened)
        elif page in (self.pad, self.file):
            self.emptied.emit()

    def take(self, path: Path) -> bool:
        """False if it is neither a picture nor a video."""
        video = path.suffix.lower() in VIDEOS
        if taken := not path.is_dir() and (video or is_one_picture(path)):
            self._open(path, video)
        return taken

    def show_picture(self, find: Callable[[], Picture]) -> None:
        self._show_nothing("")
        self.turn_to(self.file)
        self._find = find
        self._reading.start(partial(_read, find, self._levels), self._show_read)

    def use_levels(self, levels: Levels | None) -> None:
        """A 16-bit picture is read on the model's own scale."""
        changed, self._levels = levels != self._levels, levels
        if changed and self._find:
            self.show_picture(self._find)

    def _choose(self, video: bool) -> None:
        if path := choose_file(self, video):
            self._open(path, video)

    def _open(self, path: Path, video: bool) -> None:
        if video:
            self.video.play(path)
            self.turn_to(self.video)
        else:
            self.show_picture(lambda: read_pictures(path).items[0])

    def _paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        mime = clipboard.mimeData()
        if mime and any(map(self.take, dropped_paths(mime))):
            return
        if (image := clipboard.image()).isNull():
            self.turn_to(self.file)
            self._show_nothing("There is no picture on the clipboard.")
        else:
            self.show_picture(lambda: pictures_from_memory(to_picture(image)).items[0])

    def _show_read(self, read: tuple[Array, Array]) -> None:
        self.file.show_pixels(read[0])
        self._opened = read[1]
        self.offer()

    def _show_nothing(self, why: str) -> None:
        self._opened = self._find = None
        self.file.show_image(None, why)
        self.offer()

    def _screen_stopped(self) -> None:
        if self.sender() is self.currentWidget():
            self.emptied.emit()
