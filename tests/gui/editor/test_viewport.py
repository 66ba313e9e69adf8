import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice
from PySide6.QtWidgets import QApplication

FAULTY_PAINTING = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
app = QApplication([])
from nnsim.gui.document import Document
from nnsim.gui.editor import items, view
from nnsim.project.teaching.weight_editing import new_network

def paint_link(*_):
    QTimer.singleShot(0, app.quit)
    raise ValueError("a fault in painting")

items.paint_link = paint_link
document = Document()
document.open(new_network(["a"], ["b"], 2))
editor = view.NetworkEditor(document)
editor.show()
app.exec()
print("still running")
"""


def test_a_fault_in_painting_is_reported_and_does_not_end_the_program():
    env = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-c", FAULTY_PAINTING]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert "still running" in done.stdout and "a fault in painting" in done.stderr


def test_a_pinch_zooms(user):
    before, at = user.canvas.zoom, QPointF(100, 100)
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, device, 2, at, at, at, 0.5, QPointF())
    QApplication.sendEvent(user.viewport, pinch)
    assert user.canvas.zoom == pytest.approx(1.5 * before)
