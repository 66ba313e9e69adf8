"""Tab goes through controls as they are laid out.

Qt's own order is that of their making, and most of the window's are made when first needed.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def is_stop(widget: QWidget) -> bool:
    """A scroll area is none: it shows no focus, and follows the controls in it."""
    wants = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isEnabled()
    return bool(wants) and not widget.focusProxy() and not isinstance(widget, QScrollArea)


def move_focus(window: QWidget, forward: bool) -> bool:
    widgets = list(_shown(window))[:: 1 if forward else -1]
    now = window.focusWidget()
    after = widgets.index(now) + 1 if now in widgets else 0
    stop = next(filter(is_stop, widgets[after:] + widgets[:after]), None)
    if stop is None:
        return False
    stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    for area in widgets:
        if isinstance(area, QScrollArea) and area.isAncestorOf(stop):
            area.ensureWidgetVisible(stop)
    return True


def _shown(parent: QWidget) -> Iterator[QWidget]:
    children = [child for child in parent.children() if isinstance(child, QWidget)]
    if isinstance(parent, QSplitter):
        children.sort(key=parent.indexOf)
    elif layout := parent.layout():
        children.sort(key=lambda child: _place(child, layout) or [layout.count()])
    for child in children:
        if child.isVisible() and not child.isWindow():
            yield child
            yield from _shown(child)


def _place(widget: QWidget, layout: QLayout) -> list[int]:
    """Its index in each layout on the way down to it, or nothing if it is in none."""
    if (index := layout.indexOf(widget)) >= 0:
        return [index]
    for inner in layout.children():
        if isinstance(inner, QLayout) and (place := _place(widget, inner)):
            return [layout.indexOf(inner), *place]
    return []
