"""Making examples in the app: recording them from the camera, or drawing them."""

from time import monotonic

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QWidget

from nnsim.data.blob import Blob
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.gui.document import Document
from nnsim.gui.pictures.convert import to_picture
from nnsim.gui.pictures.pad import Pad
from nnsim.gui.pictures.screen import CameraScreen
from nnsim.gui.widgets.actions import action
from nnsim.gui.widgets.basic import button, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox

FRAMES_A_SECOND = 10  # more would only be near copies
MOST_FRAMES = 300
COUNTDOWN, TIMED_SECONDS = 3, 4
SECOND_MS = 1000
_REPEAT_MS = 120  # longer than the gap between the repeats of a held key


class Recorder(QWidget):
    began = Signal()
    grew = Signal(object)  # the frames so far, or None once the recording is over
    recorded = Signal(object)  # the frames of one recording

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.frames: list[Blob] | None = None  # while recording
        self._document = document
        self._due = 0.0
        self._seconds = 0  # of a timed recording: below 0 while it counts down
        self._clock = QTimer(self, interval=SECOND_MS)
        self._letting_go = QTimer(self, singleShot=True, interval=_REPEAT_MS)
        self.screen_ = CameraScreen(document, adjustable=True)
        self.hold = button("Hold to record", "record", primary=True)
        tip = "Hold it down with the pointer or the space bar. Up and Down choose the class."
        self.hold.setToolTip(plain_tooltip(tip))
        self.timed = button("Countdown", "timer")
        self.timed.setCheckable(True)
        tip = f"Hands free: wait {COUNTDOWN} seconds, then record for {TIMED_SECONDS}."
        self.timed.setToolTip(plain_tooltip(tip))
        self.setFocusProxy(self.hold)
        controls = hbox((self.screen_.devices, 1), self.timed, self.hold)
        vbox((self.screen_, 1), controls, on=self, spacing=8, margins=0)

        self.screen_.frame.connect(self._take)
        self.screen_.stopped.connect(self._lose_camera)
        self.hold.pressed.connect(self._begin)
        self.hold.released.connect(self._end)
        self.hold.installEventFilter(self)
        self._letting_go.timeout.connect(self._let_go)
        self.timed.clicked.connect(self._count_down)
        self._clock.timeout.connect(self._tick)
        self._enable(False)

    def discard(self) -> None:
        self.frames = None
        self._end()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Under X11 a held key's repeat may pass for a release, and would split the recording."""
        if not (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._letting_go.stop()
            if not self.hold.isDown():
                self.hold.setDown(True)
                self._begin()
        elif event.type() == QEvent.Type.KeyRelease and self.hold.isDown():
            self._letting_go.start()
        return True

    def _let_go(self) -> None:
        self.hold.setDown(False)
        self._end()

    def _enable(self, enabled: bool) -> None:
        for each in (self.hold, self.timed):
            each.setEnabled(enabled)

    def _begin(self) -> None:
        if self.frames is None:
            self.frames, self._due = [], 0.0
            self.began.emit()

    def _take(self, image: QImage) -> None:
        self._enable(True)
        if self.frames is None or (now := monotonic()) < self._due:
            return
        self._due = max(self._due + 1 / FRAMES_A_SECOND, now + 0.5 / FRAMES_A_SECOND)
        dataset = self._document.project.dataset
        assert isinstance(dataset, ImageDataset)
        self.frames.append(keep(dataset.framed(to_picture(image)), exact=False))
        self.grew.emit(tuple(self.frames))
        self.screen_.show_sign(f"Recording · {len(self.frames)}")
        if len(self.frames) == MOST_FRAMES:
            self._end()

    def _end(self) -> None:
        frames, self.frames = self.frames, None
        self._clock.stop()
        self.grew.emit(None)
        self.timed.setChecked(False)
        if self.screen_.sign:
            self.screen_.show_sign("Camera on")
        if frames:
            self.recorded.emit(frames)

    def _lose_camera(self) -> None:
        """What was recorded until then is kept."""
        self._end()
        self._enable(False)

    def _count_down(self, wanted: bool) -> None:
        if wanted:
            self._seconds = -COUNTDOWN - 1
            self._clock.start()
            self._tick()
        else:
            self._end()

    def _tick(self) -> None:
        self._seconds += 1
        if self._seconds < 0:
            self.screen_.show_sign(f"Recording in {-self._seconds}…")
        elif self._seconds < TIMED_SECONDS:
            self._begin()
        else:
            self._end()


class Drawer(QWidget):
    drawn = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.pad = Pad()
        self.clear, self.add = button("Clear", "trash"), button("Add drawing", "plus", primary=True)
        self.add.setToolTip("Enter")
        self.setFocusProxy(self.pad)
        vbox((self.pad, 1), hbox(STRETCH, self.clear, self.add), on=self, spacing=8, margins=0)
        enter = action(self, "Add drawing", self.add.click, key="Return")
        enter.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(enter)
        self.clear.clicked.connect(self.pad.clear)
        self.add.clicked.connect(self._add)
        self.pad.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for each in (self.clear, self.add):
            each.setEnabled(not self.pad.blank)

    def _add(self) -> None:
        self.drawn.emit(keep(to_picture(self.pad.paper)))
        self.pad.clear()
