"""Keeps a run on this computer, and gathers whatever goes wrong in it."""

import logging
import socket
import sys
import threading
import traceback
import warnings
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from PySide6.QtCore import Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from nnsim.errors import NnsimError
from nnsim.gui.shell import launcher
from nnsim.gui.shell.qt_check import require_multimedia
from nnsim.project import pretrained

require_multimedia()

from nnsim.gui.pictures import frames  # noqa: E402
from tools.synthetic_camera import SyntheticCamera  # noqa: E402

_OFFSCREEN = "This plugin does not support"


@contextmanager
def fenced(folder: Path) -> Iterator[None]:
    """No download, browser, connection, real camera or real launcher. File dialogs are Qt's."""
    camera = SyntheticCamera()
    camera.hold_up("ball", (96, 72))
    offline = NnsimError("This computer is offline.")
    own_dialogs = Qt.ApplicationAttribute.AA_DontUseNativeDialogs
    with ExitStack() as stack:
        for fence in (
            patch.object(frames, "cameras", lambda: [camera]),
            patch.object(pretrained, "fetch", side_effect=offline),
            patch.object(pretrained, "_place", lambda: folder / "weights" / pretrained.FILE),
            patch.object(launcher, "_folder", lambda _: folder / ".launcher"),
            patch.object(webbrowser, "open"),
            patch.object(QDesktopServices, "openUrl"),
            patch.object(socket.socket, "connect", side_effect=AssertionError("A connection")),
        ):
            stack.enter_context(fence)
        stack.callback(
            QApplication.setAttribute, own_dialogs, QApplication.testAttribute(own_dialogs)
        )
        QApplication.setAttribute(own_dialogs)
        yield


@contextmanager
def watching(on_fault: Callable[[str], None]) -> Iterator[None]:
    """Tells of exceptions on any thread, logged errors, and Python's and Qt's warnings."""

    def raised(error: BaseException | None) -> None:
        on_fault("".join(traceback.format_exception(error)))

    def warned(message: object, *_: Any) -> None:
        on_fault(f"{''.join(traceback.format_stack(limit=8)[:-1])}Warning: {message}")

    def from_qt(kind: QtMsgType, _: object, message: str) -> None:
        if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg) and _OFFSCREEN not in message:
            warned(message)

    class Log(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            on_fault(self.format(record))

    log = Log(logging.ERROR)
    with ExitStack() as stack:
        for hook in (
            patch.object(sys, "excepthook", lambda _, error, __: raised(error)),
            patch.object(sys, "unraisablehook", lambda about: raised(about.exc_value)),
            patch.object(threading, "excepthook", lambda about: raised(about.exc_value)),
            warnings.catch_warnings(action="always"),
            patch.object(warnings, "showwarning", warned),
        ):
            stack.enter_context(hook)
        logging.getLogger("nnsim").addHandler(log)
        stack.callback(logging.getLogger("nnsim").removeHandler, log)
        stack.callback(qInstallMessageHandler, qInstallMessageHandler(from_qt))
        yield
