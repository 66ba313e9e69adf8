"""Box layouts written as their contents, such as `hbox(title, (field, 1), 8, STRETCH, button)`.

A part is a widget, a layout, a gap in pixels, or STRETCH. In a tuple, a stretch factor follows it,
and for a widget perhaps an alignment. Margins and spacing that are not given are the style's.
"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

STRETCH = None
Item = QWidget | QLayout | int | None
Part = Item | tuple[Item, int] | tuple[QWidget, int, Qt.AlignmentFlag]
Margins = int | tuple[int, int, int, int] | None  # all alike, or left, top, right and bottom


def hbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _box(QBoxLayout(QBoxLayout.Direction.LeftToRight, on), parts, margins, spacing)


def vbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _box(QBoxLayout(QBoxLayout.Direction.TopToBottom, on), parts, margins, spacing)


def _box(box: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int) -> QBoxLayout:
    box.setSpacing(spacing)
    if margins is not None:
        box.setContentsMargins(*(margins,) * 4 if isinstance(margins, int) else margins)
    return add(box, *parts)


def add(box: QBoxLayout, *parts: Part) -> QBoxLayout:
    """Append to a layout that exists, such as a card's body."""
    for part in parts:
        item, stretch, *alignment = part if isinstance(part, tuple) else (part, 0)
        if isinstance(item, QWidget):
            box.addWidget(item, stretch, *alignment)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        elif item is STRETCH:
            box.addStretch(stretch)
        else:
            box.addSpacing(item)
    return box
