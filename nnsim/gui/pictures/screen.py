"""Moving pictures in the window. A screen's source is on only while the screen can be seen."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QImage, QShowEvent

from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.pictures.view import CropView
from nnsim.gui.shell.qt_check import require_multimedia
from nnsim.gui.widgets.controls import drop_down

if TYPE_CHECKING:
    from nnsim.gui.pictures.frames import VideoSource


class Screen(CropView):
    frame = Signal(QImage)
    stopped = Signal()

    def __init__(self, name: str, *, adjustable: bool = False) -> None:
        super().__init__(name, adjustable=adjustable)
        self.source: VideoSource | None = None

    def start(self, source: "VideoSource") -> None:
        raise NotImplementedError

    def restart(self) -> None:
        if not self.isVisible():
            return
        self._stop()
        try:
            self.start(self.source or self._new_source())
        except NnsimError as error:
            self._stop(str(error))

    def showEvent(self, event: QShowEvent) -> None:
        self.restart()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _new_source(self) -> "VideoSource":
        require_multimedia()
        from nnsim.gui.pictures.frames import VideoSource

        self.source = VideoSource(self)
        self.source.frame.connect(self._show_frame)
        self.source.failed.connect(self._stop)
        return self.source

    def _show_frame(self, image: QImage) -> None:
        self.show_image(image)
        self.frame.emit(image)

    def _stop(self, why: str = "") -> None:
        if self.source is not None:
            self.source.stop()
        self.show_sign("")
        self.show_image(None, why)
        self.stopped.emit()


class VideoScreen(Screen):
    def __init__(self) -> None:
        super().__init__("Video")
        self.path: Path | None = None

    def play(self, path: Path | None) -> None:
        self.path = path
        self.restart()

    def start(self, source: "VideoSource") -> None:
        if self.path is None:
            self.show_image(None, "Open a video, or drop one here.")
        else:
            source.start_video(self.path, loop=True)


class CameraScreen(Screen):
    """Its owner finds a place for `devices`, where choosing a camera again also retries it."""

    def __init__(self, document: Document, *, adjustable: bool = False) -> None:
        super().__init__("Camera", adjustable=adjustable)
        self._document = document
        self.devices = drop_down("Which camera", letters=10)
        self.devices.setPlaceholderText("No camera")
        self.devices.activated.connect(self._choose)

    def start(self, source: "VideoSource") -> None:
        from nnsim.gui.pictures import frames

        cameras, wanted = frames.cameras(), self._document.camera
        self._list_devices()
        # One that the user did not choose never comes on in place of one that they did.
        camera = next((each for each in cameras if each.id == wanted or not wanted), None)
        self._document.camera = camera.id if camera else wanted or ""
        self.devices.setCurrentIndex(self.devices.findData(self._document.camera))
        if camera is None:
            raise NnsimError(frames.UNPLUGGED if wanted else frames.NO_CAMERA)
        self.show_image(None, "Starting the camera…")
        self.show_sign("Camera on")
        source.start_camera(camera)

    def _new_source(self) -> "VideoSource":
        source = super()._new_source()
        source.cameras_changed.connect(self._follow_devices)
        return source

    def _list_devices(self) -> None:
        from nnsim.gui.pictures import frames

        self.devices.clear()
        for camera in frames.cameras():
            self.devices.addItem(camera.name, camera.id)
        self.devices.setPlaceholderText("Choose a camera" if self.devices.count() else "No camera")
        self.devices.setEnabled(self.devices.count() > 0)
        self.devices.setCurrentIndex(self.devices.findData(self._document.camera))

    def _follow_devices(self) -> None:
        if self.source is not None and self.source.on:
            self._list_devices()
        else:
            self.restart()

    def _choose(self) -> None:
        self._document.camera = self.devices.currentData()
        self.restart()
