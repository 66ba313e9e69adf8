"""How often a view that draws the live weights looks at them.

Python and Qt's painting both hold the interpreter's lock, which training needs between epochs. So
time spent on the window's thread is taken from training, however many cores there are.
"""

from time import thread_time

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from nnsim.gui.document import Document

_SHARE = 0.02  # of the time may go on drawing the weights
_LONGEST_MS = 200


class RedrawThrottle(QObject):
    """`due` stands in for `Document.weights_changed`.

    At full pace, a view that is slow to draw hears less often. It always hears of the last change.
    """

    due = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._missed, self._began = False, 0.0
        self._painted = QTimer(self, singleShot=True, interval=0)  # fires after waiting repaints
        self._rest = QTimer(self, singleShot=True)
        self._painted.timeout.connect(self._start_rest)
        self._rest.timeout.connect(self._catch_up)
        document.weights_changed.connect(self._follow)

    @Slot()
    def _follow(self) -> None:
        racing = self._document.training and self._document.project.pace == "full"
        self._missed = racing and (self._painted.isActive() or self._rest.isActive())
        if self._missed:
            return
        if racing:
            self._began = thread_time()
            self._painted.start()
        self.due.emit()

    @Slot()
    def _start_rest(self) -> None:
        self._rest.start(min(round(1000 * (thread_time() - self._began) / _SHARE), _LONGEST_MS))

    @Slot()
    def _catch_up(self) -> None:
        if self._missed:
            self._follow()
