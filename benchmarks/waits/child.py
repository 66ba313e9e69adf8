"""Runs one measurement, and prints each of its figures as a line of JSON.

One that takes a `window` runs within the real command `nnsim`, in place of its event loop. Its
module is imported only once the window is ready, so that it cannot change how long that takes.
"""

import faulthandler
import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from time import monotonic

from waits.figures import Setup

WITHOUT_WINDOW = {"answering"}
MOST_SECONDS = 400


def measure(name: str, *given: object) -> None:
    module, function = name.split(".")
    for figure in getattr(import_module(f"waits.{module}"), function)(*given):
        print(json.dumps(figure), flush=True)


def measure_in_window(name: str, setup: Setup) -> None:
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    from nnsim.cli import main

    class FirstPaint(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint:
                watched.removeEventFilter(self)
                QTimer.singleShot(0, loop.quit)  # once the painting is done
            return False

    def instead_of_exec(*_: object) -> int:
        nonlocal loop
        (window,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow))
        loop = QEventLoop()
        window.installEventFilter(FirstPaint(window))
        loop.exec()
        window.setProperty("ready after", monotonic() - float(os.environ["STARTED"]))
        faults = []
        sys.excepthook = lambda *error: faults.append(traceback.print_exception(*error))
        try:
            measure(name, setup, window)
        except Exception:  # the command would hide it in its log
            sys.excepthook(*sys.exc_info())
        window.file_controller.leaving.emit()
        window.document.undo_stack.setClean()
        window.close()
        return len(faults)

    loop, QApplication.exec, sys.argv = None, instead_of_exec, ["nnsim"]
    main()


if __name__ == "__main__":
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    name, folder, small = json.loads(sys.argv[1])
    way = measure if name.split(".")[0] in WITHOUT_WINDOW else measure_in_window
    way(name, Setup(Path(folder), None, small))
