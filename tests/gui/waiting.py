"""Waiting for the window, on a machine that may be busy or new."""

from PySide6.QtWidgets import QApplication

PATIENCE_MS = 120_000  # the first test on a new machine waits for the compiler


def wait(qtbot, done):
    qtbot.waitUntil(lambda: bool(done()), timeout=PATIENCE_MS)


def settle(qtbot, document, besides=None):
    """Until no job runs, other than `besides`."""

    def idle():
        for _ in range(2):  # the end of one job may queue the start of the next
            QApplication.processEvents()
        return all(job is besides for job in document.jobs.running)

    wait(qtbot, idle)
