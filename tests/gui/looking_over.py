"""What must hold of any view, checked on the widgets that are on show."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QProgressBar,
    QScrollArea,
    QTabBar,
    QWidget,
)

from nnsim.gui.widgets.basic import ElidedLabel
from nnsim.gui.widgets.tab_order import is_stop
from tools.random_actions.markup import path_to


def shown(window, kind=QWidget):
    return [w for w in window.findChildren(kind) if w.isVisible() and w.window() is window]


def spoken_name(widget):
    """Without a name of its own, a list of choices is announced by its present value."""
    if isinstance(widget, QComboBox):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name).strip()


def nameless(window):
    for widget in shown(window):
        is_control = is_stop(widget) or isinstance(widget, QAbstractButton | QProgressBar)
        is_qts_own = widget.inherits("QTableCornerButton") or widget.inherits("QLineEditIconButton")
        if is_control and not is_qts_own and not spoken_name(widget):
            yield f"{path_to(widget)} has no accessible name"


def clipped(window):
    for _ in range(8):  # a text that has just changed asks one more parent for room in each turn
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    for widget in shown(window, QLabel) + shown(window, QAbstractButton) + shown(window, QTabBar):
        if isinstance(widget, ElidedLabel) or not (words := widget.property("text") or ""):
            if isinstance(widget, QTabBar) and widget.width() < widget.sizeHint().width():
                yield f"{path_to(widget)} has no room for its tabs"
            continue
        if isinstance(widget, QLabel) and widget.wordWrap():
            fits = widget.heightForWidth(widget.width()) <= widget.height()
        elif widget.minimumWidth() == widget.maximumWidth():  # its maker has done the measuring
            fits = True
        else:
            fits = widget.size().expandedTo(widget.minimumSizeHint()) == widget.size()
        if not (fits and _is_whole(widget)):
            yield f"{path_to(widget)} {words[:40]!r} is cut off"


def _is_whole(widget):
    """Inside each of its parents, but for what can be scrolled into view."""
    inner = widget
    while outer := inner.parentWidget():
        if not outer.rect().contains(QRect(widget.mapTo(outer, QPoint()), widget.size())):
            return isinstance(outer.parentWidget(), QScrollArea)
        inner = outer
    return True


def tab_stops(window):
    """Each widget that Tab reaches, once round from the present focus."""
    stops = []
    while True:
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_Tab)
        if (stop := QApplication.focusWidget()) in stops:
            return stops
        stops.append(stop)


def unreached(window):
    """Tab must reach every control, and the focus must show on each."""
    controls, stops = list(filter(is_stop, shown(window))), tab_stops(window)
    # Once a row of choices has had the focus, it is one stop, and arrows move within it.
    controls = list(filter(is_stop, controls))
    if missed := next((each for each in controls if each not in stops), None):
        yield f"Tab misses {path_to(missed)}, and goes as far as {stops[-1]}"
    for widget in controls:
        widget.setFocus(Qt.FocusReason.TabFocusReason)
        focused = widget.grab().toImage()
        widget.clearFocus()
        if widget.grab().toImage() == focused:
            yield f"The focus does not show on {path_to(widget)} {spoken_name(widget)!r}"
