"""What becomes of an unexpected error, and of a signal that tells the process to end."""

import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from types import TracebackType

from PySide6.QtCore import (
    QMessageLogContext,
    QObject,
    QSocketNotifier,
    Qt,
    QTimer,
    QtMsgType,
    Signal,
    qInstallMessageHandler,
)

from nnsim.log import LOG, Fault

QUIET_SECONDS = 3.0  # the same error within this time of the last is the same trouble going on


class ErrorHandler(QObject):
    """Logs the errors that no one handled, on any thread, and tells of each trouble once."""

    caught = Signal(object)  # the `Fault`
    _raised = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._seen: dict[object, float] = {}
        # Queued, because a message must not be laid out in the middle of painting.
        self._raised.connect(self.caught, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.catch
        threading.excepthook = lambda e: self.catch(e.exc_type, e.exc_value, e.exc_traceback)
        qInstallMessageHandler(_log_qt)

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace)]
        key = kind, *places[-1:]
        last, self._seen[key] = self._seen.get(key), monotonic()
        # Closing the message repaints the window, which would bring it straight back.
        painting = any(code.co_name.startswith("paint") for code, _ in places)
        if last is None or not (painting or monotonic() - last < QUIET_SECONDS):
            self._raised.emit(Fault.logged(error or kind()))


def _log_qt(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg):
        LOG.warning("Qt: %s", message)
        with suppress(OSError):  # the terminal may have closed
            print(message, file=sys.stderr)


class SignalHandler(QObject):
    """Python handles a signal only when it next runs, which in an idle window is never."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read, self)
        notifier.activated.connect(lambda: self._reader.recv(64))

    def on(self, name: str, act: Callable[[], object]) -> None:
        """It acts between two events, never inside one."""
        signal.signal(getattr(signal, name), lambda *_: QTimer.singleShot(0, act))
