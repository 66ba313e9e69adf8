"""Starting the application."""

import gc
from pathlib import Path

from nnsim.gui.shell.qt_check import check_system
from nnsim.log import start_log


def run(file: Path | None) -> int:
    start_log()
    check_system()
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtWidgets import QApplication

    from nnsim.gui.shell.crash_handling import SignalHandler
    from nnsim.gui.shell.window import MainWindow
    from nnsim.project.interruption import hangup_signal

    app = QApplication(["nnsim"])
    app.setApplicationName("nnsim")
    window = MainWindow(QSettings("nnsim", "nnsim"))
    window.error_handler.install()

    def end_unasked() -> None:
        window.abandon()
        app.exit()

    signals = SignalHandler(app)
    signals.on("SIGINT", window.close)
    signals.on("SIGTERM", end_unasked)
    if hangup := hangup_signal():
        signals.on(hangup.name, end_unasked)
    # At logout. The user may still call it off, so nothing is ended yet.
    app.commitDataRequest.connect(lambda _: window.autosave.write_now())
    window.show()
    if file is not None:
        window.file_controller.open(file)
    # The libraries' objects never die, and a collection that visits them takes several frames.
    window.warmed.connect(gc.freeze)
    QTimer.singleShot(0, window.warm_up)
    status = app.exec()
    window.abandon()
    return status
