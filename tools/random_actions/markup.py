"""Finds each place where one of `NAMES` is on show as anything but itself."""

import html
from collections.abc import Iterator

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QGraphicsTextItem,
    QGraphicsView,
    QGroupBox,
    QHeaderView,
    QLabel,
    QMenu,
    QTabBar,
    QTextEdit,
    QToolTip,
    QWidget,
)

from nnsim.gui.help.page_view import PageView
from tools.random_actions.files import AMPERSAND, PICTURE

_WHOLE = "<b>qx", PICTURE, AMPERSAND
# What is left of a name that was taken for markup, or escaped once too often.
_SPOILT = "\ufffc", "qaqb", "qa&&qb", *map(html.escape, _WHOLE)
_MOST_CELLS = 12  # each way
Shown = Iterator[tuple[str, str, str]]  # where, the text that Qt was given, and what it shows


def misshown(window: QWidget, hover: bool = False) -> Iterator[str]:
    """`hover` also asks for the tooltips that widgets make up when the pointer rests on them."""
    # Qt deletes the label of one tooltip as it shows the next.
    for widget in [w for w in window.findChildren(QWidget) if w.objectName() != "qtooltip_label"]:
        for where, given, shown in (*_texts(widget), *(_hovered(widget) if hover else ())):
            lost = any(shown.count(name) < given.count(name) for name in _WHOLE)
            bold = shown.count("qx") > shown.count("<b>qx") and "font-weight:700" in given
            if lost or bold or any(spoilt in shown for spoilt in _SPOILT):
                yield f"The {where} of {path_to(widget)} shows {shown[:120]!r}"


def path_to(widget: QWidget) -> str:
    names, each = [], widget
    while parent := each.parentWidget():
        if each is widget or not type(each).__module__.startswith("PySide6"):
            names.append(type(each).__name__)
        each = parent
    return ".".join(reversed(names[:3])) or type(widget).__name__


def _rich(text: str) -> str:
    return QTextDocumentFragment.fromHtml(text).toPlainText()


def _guessed(where: str, text: str) -> tuple[str, str, str]:
    """Qt guesses whether this is markup, so a bare tag in it is a fault even if it guesses no."""
    is_markup = GuiQt.mightBeRichText(text) or "<b>" in text or "<img" in text
    return where, text, _rich(text) if is_markup else text


def _with_mnemonic(text: str) -> tuple[str, str, str]:
    return "text", text, "&".join(part.replace("&", "") for part in text.split("&&"))


def _texts(widget: QWidget) -> Shown:
    yield _guessed("tooltip", widget.toolTip())
    if isinstance(widget, QLabel):
        if widget.textFormat() != Qt.TextFormat.PlainText:
            yield _guessed("text", widget.text())
        elif widget.buddy():
            yield _with_mnemonic(widget.text())
        else:
            yield "text", widget.text(), widget.text()
    elif isinstance(widget, QAbstractButton):
        yield _with_mnemonic(widget.text())
    elif isinstance(widget, QGroupBox):
        yield _with_mnemonic(widget.title())
    elif isinstance(widget, QMenu):
        for action in widget.actions():
            yield _with_mnemonic(action.text())
            if widget.toolTipsVisible():
                yield _guessed("tooltip", action.toolTip())
    elif isinstance(widget, QTabBar):
        for index in range(widget.count()):
            yield _with_mnemonic(widget.tabText(index))
            yield _guessed("tooltip", widget.tabToolTip(index))
    elif isinstance(widget, QTextEdit) and not isinstance(widget, PageView):  # which has pictures
        yield "text", widget.toHtml(), widget.toPlainText()
    elif isinstance(widget, QAbstractItemView) and widget.model():
        yield from _cells(widget)
    elif isinstance(widget, QGraphicsView) and widget.scene():
        for item in widget.scene().items():
            yield _guessed("item's tooltip", item.toolTip())
            if isinstance(item, QGraphicsTextItem):
                yield "text item", item.toHtml(), item.toPlainText()


def _cells(view: QAbstractItemView) -> Shown:
    model, role = view.model(), Qt.ItemDataRole
    if isinstance(view, QHeaderView):
        for section in range(min(view.count(), _MOST_CELLS)):
            tip = model.headerData(section, view.orientation(), role.ToolTipRole)
            yield _guessed("header's tooltip", str(tip))
        return
    for row in range(_MOST_CELLS):
        for column in range(_MOST_CELLS):
            if not (index := model.index(row, column)).isValid():
                break
            yield "cell", str(index.data()), str(index.data())
            yield _guessed("cell's tooltip", str(index.data(role.ToolTipRole)))


def _hovered(widget: QWidget) -> Shown:
    owner = widget.parentWidget() if widget.objectName() == "qt_scrollarea_viewport" else widget
    if not widget.isVisible() or type(owner).__module__.startswith("PySide6"):
        return
    if any(child.isVisible() for child in widget.findChildren(QWidget)):
        return
    across, down = (range(10, side, 30) for side in widget.size().toTuple())  # type: ignore[attr-defined]
    for point in (QPoint(x, y) for x in across for y in down if not widget.toolTip()):
        event = QHelpEvent(QHelpEvent.Type.ToolTip, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
        yield _guessed("tooltip", QToolTip.text())
    QToolTip.hideText()
