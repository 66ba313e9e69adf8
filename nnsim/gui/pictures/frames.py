"""Frames from a camera or a video file, by one road that keeps only the newest.

Importing this loads Qt's multimedia, which needs system libraries: call `require_multimedia` first.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, QUrl, Signal, Slot
from PySide6.QtGui import QImage, QTransform
from PySide6.QtMultimedia import (
    QCamera,
    QCameraDevice,
    QCameraFormat,
    QMediaCaptureSession,
    QMediaDevices,
    QMediaPlayer,
    QVideoFrame,
    QVideoSink,
)

SILENCE_MS = 5000  # some cameras take seconds to wake
NO_CAMERA = "No camera was found. Plug one in."
UNPLUGGED = "The camera was unplugged. Plug it in again, or choose another."
_PERMISSION = {
    "darwin": "Allow your terminal to use it, in System Settings > Privacy & Security > Camera.",
    "win32": "Allow desktop apps to use it, in Settings > Privacy & security > Camera.",
}.get(sys.platform, 'You may need to be in the "video" group.')
NO_FRAMES = (
    "The camera sends no pictures. Another program may be using it, or permission was refused. "
    + _PERMISSION
)


class Camera:
    def __init__(self, device: QCameraDevice) -> None:
        self._device = device
        self.id: str = device.id().toStdString()
        self.name: str = device.description()

    def start(self, session: QMediaCaptureSession, on_error: Callable[[str], None]) -> None:
        """It runs until the session is cleared."""
        camera = QCamera(self._device, session)
        if formats := self._device.videoFormats():
            camera.setCameraFormat(min(formats, key=_unsuitability))
        session.setCamera(camera)
        camera.errorOccurred.connect(lambda _, words: on_error(words))
        camera.start()
        if camera.error() != QCamera.Error.NoError:  # not every error is signalled
            on_error(camera.errorString())


def _unsuitability(format: QCameraFormat) -> tuple[bool, int, float]:
    """Smooth, and near 720 rows: more would cost time, and no network sees them."""
    rate = format.maxFrameRate()
    return rate < 24, abs(format.resolution().height() - 720), abs(rate - 30)


def cameras() -> list[Camera]:
    """The system's default comes first."""
    devices = sorted(QMediaDevices.videoInputs(), key=lambda device: not device.isDefault())
    return [Camera(device) for device in devices]


def upright(frame: QVideoFrame) -> QImage:
    """As a viewer would show it. Qt's own conversion leaves the frame's turn and mirroring out."""
    image = frame.toImage()
    if angle := frame.rotation().value:
        image = image.transformed(QTransform().rotate(angle))
    return image.flipped(Qt.Orientation.Horizontal) if frame.mirrored() else image


class VideoSource(QObject):
    """A camera or a video. After `failed` or `ended` it is off."""

    frame = Signal(QImage)
    failed = Signal(str)
    ended = Signal()
    cameras_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.camera: Camera | None = None
        self._source: QMediaCaptureSession | QMediaPlayer | None = None
        self._sink: QVideoSink | None = None
        self._newest: QVideoFrame | None = None
        self._video = ""
        self._devices = QMediaDevices(self)
        self._devices.videoInputsChanged.connect(self.follow_cameras)
        self._due = QTimer(self, singleShot=True, interval=0)
        self._due.timeout.connect(self._pass_on)
        self._silence = QTimer(self, singleShot=True, interval=SILENCE_MS)
        self._silence.timeout.connect(self._give_up)

    @property
    def on(self) -> bool:
        return self._source is not None

    def start_camera(self, camera: Camera) -> None:
        self._begin(session := QMediaCaptureSession(self))
        self.camera = camera
        self._silence.start()
        camera.start(session, self._camera_failed)

    def start_video(self, path: Path, loop: bool) -> None:
        self._begin(player := QMediaPlayer(self))
        self._video = path.name
        player.errorOccurred.connect(self._video_failed)
        player.mediaStatusChanged.connect(self._follow_video)
        player.setLoops(QMediaPlayer.Loops.Infinite.value if loop else 1)
        player.setSource(QUrl.fromLocalFile(path.absolute()))
        player.play()

    def stop(self) -> None:
        source, self._source = self._source, None
        self.camera = self._newest = self._sink = None
        self._silence.stop()
        if source is None:
            return
        source.blockSignals(True)
        if isinstance(source, QMediaPlayer):
            source.stop()
        elif camera := source.camera():
            camera.blockSignals(True)
            camera.stop()
        source.deleteLater()

    @Slot()
    def follow_cameras(self) -> None:
        if self.camera and self.camera.id not in [each.id for each in cameras()]:
            self._fail(UNPLUGGED)
        self.cameras_changed.emit()

    def _begin(self, source: QMediaCaptureSession | QMediaPlayer) -> None:
        self.stop()
        # A sink for each source, so that a late frame of the last is never taken for this one's.
        self._source, self._sink = source, QVideoSink(source)
        self._sink.videoFrameChanged.connect(self._keep)
        source.setVideoSink(self._sink)

    @Slot(QVideoFrame)
    def _keep(self, frame: QVideoFrame) -> None:
        """Converting is slow, so it waits until every frame that has come has been through here."""
        if self._sink is not None and self.sender() is self._sink and frame.isValid():
            self._newest = QVideoFrame(frame)
            if not self._due.isActive():
                self._due.start()
            if self.camera:
                self._silence.start()

    @Slot()
    def _pass_on(self) -> None:
        frame, self._newest = self._newest, None
        if frame is not None and not (image := upright(frame)).isNull():
            # Frames are opaque whatever their format says.
            self.frame.emit(image.convertToFormat(QImage.Format.Format_RGB32))

    @Slot()
    def _give_up(self) -> None:
        self._fail(NO_FRAMES)

    def _camera_failed(self, words: str) -> None:
        self._fail(f"The camera does not work: {words.rstrip('.')}. {_PERMISSION}")

    @Slot()
    def _video_failed(self) -> None:
        self._fail(f"{self._video} cannot be played. It is damaged, or it is not a video.")

    @Slot(QMediaPlayer.MediaStatus)
    def _follow_video(self, status: QMediaPlayer.MediaStatus) -> None:
        if not isinstance(self._source, QMediaPlayer):
            return
        if status == QMediaPlayer.MediaStatus.LoadedMedia and not self._source.hasVideo():
            self._fail(f"{self._video} has no pictures in it.")
        elif status == QMediaPlayer.MediaStatus.EndOfMedia:
            self._pass_on()
            self.stop()
            self.ended.emit()

    def _fail(self, problem: str) -> None:
        self.stop()
        self.failed.emit(problem)
