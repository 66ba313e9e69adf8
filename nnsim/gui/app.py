"""Starting the application."""

import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from nnsim.gui.system import check_system


def run(file: Path | None) -> int:
    check_system()
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtWidgets import QApplication

    from nnsim.gui.window import MainWindow

    app = QApplication(["nnsim"])
    app.setApplicationName("nnsim")
    window = MainWindow(QSettings("nnsim", "nnsim"))

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        logging.getLogger("nnsim").error("Unexpected error", exc_info=(kind, error, trace))
        window.show_error(
            f"Unexpected error ({kind.__name__}: {error}). Your project is still open."
        )

    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    if file is not None:
        window.filing.open(file)
    QTimer.singleShot(0, window.warm_up)
    return app.exec()
