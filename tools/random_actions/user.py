"""What a user can do to a widget. Events enter at its window, as the system's would."""

import re
from collections.abc import Callable
from random import Random

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QSplitterHandle,
    QTabBar,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

from tools.random_actions.files import NAMES

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
_NUMBERS = "0", "1", "2", "3", "5", "12", "40", "0.5", "0.01", "-1", "1e-30", "1e39", "99999999999"
_TEXTS = "", " ", "nan", "inf", "1,5", "2020-02-30", "=1+1", "é 中", "the dog", "{0} %s", *NAMES
_KEYS = (  # noqa: SIM905
    "Left Right Up Down Left Right Up Down Home End PgUp PgDown Return Return Space Esc Tab Del "
    "Backspace Ins F2 Shift+Right Shift+Down Ctrl+Right Alt+Up Ctrl+A Ctrl+C Ctrl+X Ctrl+V Ctrl+D "
    "Ctrl+Z Ctrl+Y 1 7 L T F W P + -"
).split()
_ADDRESS = re.compile(r"cluster|address|scheduler|://", re.IGNORECASE)
_HANDLERS = "mousePressEvent", "mouseMoveEvent", "keyPressEvent", "wheelEvent"
Move = Callable[[QWidget], object]


def takes_address(widget: QWidget | None) -> bool:
    """Nothing is ever typed or pasted where it could name another computer."""
    if not isinstance(widget, QLineEdit | QComboBox):
        return False
    about = widget.accessibleName(), widget.objectName(), widget.placeholderText(), widget.toolTip()
    return bool(_ADDRESS.search(" ".join(about))) or takes_address(widget.parentWidget())


def _is_canvas(widget: QWidget) -> bool:
    own = [kind for kind in type(widget).__mro__ if not kind.__module__.startswith("PySide6")]
    return any(name in vars(kind) for kind in own for name in _HANDLERS)


class User:
    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def moves(self, widget: QWidget) -> tuple[float, list[Move]]:
        """How much of the user's attention a widget gets, and what can be done to it."""
        pointing: list[Move] = [self.click, self.click, self.double_click, self.right_click]
        anything: list[Move] = [*pointing, self.drag, self.drag, self.wheel, self.keys, self.keys]
        if takes_address(widget):
            return 0, []
        if isinstance(widget, QAbstractButton):
            return 1, [self.press]
        if isinstance(widget, QTabBar):
            return 4, [self.click]
        if isinstance(widget, QComboBox):
            return 2, [self.click, self.click, self.keys, self.wheel]
        if isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit | QTextEdit):
            return 1, [self.enter, self.enter, self.enter, self.keys, self.wheel]
        if isinstance(widget, QScrollBar | QSplitterHandle):
            return 0.2, [self.drag]
        if isinstance(widget, QAbstractSlider | QHeaderView):
            return 1.5, anything
        if isinstance(widget, QAbstractItemView):
            return 4, [*anything, self.enter]
        if _is_canvas(widget):
            return 1 if widget.focusPolicy() == Qt.FocusPolicy.NoFocus else 8, anything
        return 0, []

    def press(self, widget: QWidget) -> None:
        self._click(widget, Button.LeftButton, QPoint(8, widget.height() // 2))

    def click(self, widget: QWidget) -> None:
        self._click(widget, Button.LeftButton)

    def right_click(self, widget: QWidget) -> None:
        self._click(widget, Button.RightButton)

    def double_click(self, widget: QWidget) -> None:
        window, at = widget.window().windowHandle(), self._place(widget)
        QTest.mouseDClick(window, Button.LeftButton, Modifier.NoModifier, at)

    def drag(self, widget: QWidget) -> None:
        """Now and then a key is pressed half way, such as Undo or Delete."""
        window, held = widget.window().windowHandle(), self._modifier()
        button = Button.MiddleButton if self._rng.random() < 0.1 else Button.LeftButton
        start, end = self._place(widget), self._place(widget)
        if self._rng.random() < 0.2:
            end = _within(widget.window(), end + QPoint(self._rng.randint(-300, 300), 0))
        QTest.mousePress(window, button, held, start)
        for share in (0.3, 0.6, 1):
            if isValid(window):
                QTest.mouseMove(window, start + (end - start) * share)
            if self._rng.random() < 0.08:
                self.key(self._rng.choice(_KEYS))
        if isValid(window):
            QTest.mouseRelease(window, button, held, end)

    def wheel(self, widget: QWidget) -> None:
        turn = QPoint(0, self._rng.choice([-600, -120, 120, 600]))
        window, at = widget.window().windowHandle(), QPointF(self._place(widget))
        QTest.wheelEvent(window, at, turn, QPoint(), self._modifier())

    def keys(self, widget: QWidget) -> None:
        widget.setFocus()
        for key in self._rng.choices(_KEYS, k=self._rng.randint(1, 4)):
            self.key(key)

    def key(self, name: str) -> None:
        window = QApplication.focusWindow()
        if window and not takes_address(QApplication.focusWidget()):
            QTest.keySequence(window, QKeySequence(name))

    def enter(self, widget: QWidget) -> None:
        """Type over what is there, and mostly finish with Enter."""
        widget.setFocus()
        self.key("F2" if isinstance(widget, QAbstractItemView) else "Ctrl+A")
        text = self._rng.choice(_NUMBERS if self._rng.random() < 0.65 else _TEXTS)
        for letter in text or "\b":
            field = QApplication.focusWidget()
            if field and not takes_address(field):
                key = Qt.Key.Key_Backspace if letter == "\b" else Qt.Key.Key_unknown
                event = QKeyEvent(QKeyEvent.Type.KeyPress, key, Modifier.NoModifier, letter)
                QApplication.sendEvent(field, event)
        if self._rng.random() < 0.8:
            self.key("Return")

    def drop(self, widget: QWidget, mime: QMimeData) -> None:
        widget = _surface(widget)
        at, copy = QPointF(self._point(widget)), Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(at, copy, mime, Button.LeftButton, Modifier.NoModifier)
            QApplication.sendEvent(widget, event)
            if not event.isAccepted():
                return

    def _click(self, widget: QWidget, button: Button, at: QPoint | None = None) -> None:
        window = widget.window().windowHandle()
        QTest.mouseClick(window, button, self._modifier(), self._place(widget, at))

    def _modifier(self) -> Modifier:
        held = Modifier.ShiftModifier, Modifier.ControlModifier
        return self._rng.choice(held) if self._rng.random() < 0.15 else Modifier.NoModifier

    def _place(self, widget: QWidget, at: QPoint | None = None) -> QPoint:
        """A point of the widget in its window, after scrolling it into view."""
        outer = widget
        while parent := outer.parentWidget():
            if isinstance(outer := parent, QScrollArea):
                outer.ensureWidgetVisible(widget)
        surface = _surface(widget)
        return _within(widget.window(), surface.mapTo(widget.window(), at or self._point(surface)))

    def _point(self, widget: QWidget) -> QPoint:
        """Canvases are mostly empty, so it mostly looks for a pixel unlike the usual one."""
        rng, (width, height) = self._rng, (max(widget.width(), 2), max(widget.height(), 2))
        points = [QPoint(rng.randrange(1, width), rng.randrange(1, height)) for _ in range(24)]
        if rng.random() < 0.3 or not widget.rect().contains(QPoint(width - 1, height - 1)):
            return points[0]
        picture = widget.grab().toImage()
        colours = [picture.pixel(point) for point in points]
        usual = max(colours, key=colours.count)
        return next((p for p, c in zip(points, colours, strict=True) if c != usual), points[0])


def _within(window: QWidget, point: QPoint) -> QPoint:
    """QTest warns of a point outside the window."""
    x, y = min(point.x(), window.width() - 1), min(point.y(), window.height() - 1)
    return QPoint(max(x, 1), max(y, 1))


def _surface(widget: QWidget) -> QWidget:
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
