"""Waiting for the window, on a machine that may be busy or new."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

PATIENCE_MS = 120_000  # the first test on a new machine waits for the compiler


def wait(qtbot, done):
    qtbot.waitUntil(lambda: bool(done()), timeout=PATIENCE_MS)


def settle(qtbot, document, besides=None):
    """Until no job runs, other than `besides`."""

    def busy():
        return any(job is not besides for job in document.jobs.running)

    def idle():
        for _ in range(2):
            QApplication.processEvents()
        if busy():
            return False
        # A job that ended just now may have queued a call, such as a Train that waited for data.
        QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        return not busy()

    wait(qtbot, idle)
