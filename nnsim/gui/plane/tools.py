"""The controls around the plane: a chip for each class, and the patterns that can be generated."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QToolButton, QWidget

from nnsim.data.tables.points import PATTERNS, REACH
from nnsim.gui.plane.canvas import ERASER
from nnsim.gui.plane.shading import class_colour
from nnsim.gui.shell import icons, theme
from nnsim.gui.widgets.basic import label, plain_tooltip
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.painting import dot_icon, rounded_box, smooth_painter
from nnsim.gui.widgets.plots import pen

_MOST_CHIPS = 4


class PatternButton(QAbstractButton):
    """A small picture of a pattern."""

    def __init__(self, pattern: str) -> None:
        super().__init__()
        self._places, self._classes = PATTERNS[pattern](150, np.random.default_rng(0))
        self.setText(pattern)
        self.setAccessibleName(f"Generate {pattern}")
        self.setToolTip(f"{pattern}: new points in place of these")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedSize(44, 44)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, whole = theme.colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with smooth_painter(self) as painter:
            lit = self.underMouse() or self.hasFocus()
            edge = pen(colours.accent if lit else colours.outline, 1)
            rounded_box(painter, whole, 6, colours.raised, edge)
            painter.setPen(Qt.PenStyle.NoPen)
            for (x, y), index in zip(self._places * 18 / REACH, self._classes, strict=True):
                painter.setBrush(class_colour(index, colours))
                painter.drawEllipse(whole.center() + QPointF(x, -y), 1.2, 1.2)


class Chips(QWidget):
    """The key to the colours. Where points can be painted, each chip is also a brush."""

    chosen = Signal(object)  # a class's index, the eraser, or None

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {brush: self._button(brush) for brush in (*range(_MOST_CHIPS), ERASER)}
        self.buttons[ERASER].setAccessibleName("Erase points")
        self.buttons[ERASER].setToolTip("Erase points")
        self.buttons[ERASER].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.buttons[ERASER].setIconSize(QSize(16, 16))
        self.buttons[ERASER].setIcon(icons.icon("trash", "muted"))
        self._heading, self._more = label("Paint", "muted"), label("", "muted")
        *chips, eraser = self.buttons.values()
        hbox(self._heading, *chips, self._more, eraser, on=self, margins=0, spacing=2)
        self._heading.setContentsMargins(0, 0, 4, 0)
        self._colours: Sequence[int] = ()
        theme.on_change(self._recolour)

    def show_names(self, names: Sequence[str], colours: Sequence[int], paintable: bool) -> None:
        metrics, room = self.fontMetrics(), 200 // max(min(len(names), _MOST_CHIPS), 1)
        for brush, chip in self.buttons.items():
            chip.setVisible(paintable if brush == ERASER else brush < len(names))
            chip.setCheckable(paintable)
            chip.setFocusPolicy(Qt.FocusPolicy.TabFocus if paintable else Qt.FocusPolicy.NoFocus)
            if 0 <= brush < len(names):
                short = metrics.elidedText(names[brush], Qt.TextElideMode.ElideRight, room)
                chip.setText(short.replace("&", "&&"))
                chip.setFixedWidth(metrics.horizontalAdvance(short) + 28)
                chip.setAccessibleName("Paint " * paintable + names[brush])
                chip.setToolTip(plain_tooltip(chip.accessibleName()))
        self._heading.setVisible(paintable)
        self._more.setText(f"+{len(names) - _MOST_CHIPS}" * (len(names) > _MOST_CHIPS))
        self._colours = colours
        self._recolour()

    def choose(self, brush: int | None) -> None:
        for each, chip in self.buttons.items():
            chip.setChecked(each == brush)
        self.chosen.emit(brush)

    def _button(self, brush: int) -> QToolButton:
        chip = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        chip.setIconSize(QSize(12, 12))
        chip.setStyleSheet("QToolButton { padding: 3px 1px }")
        chip.clicked.connect(lambda checked: self.choose(brush if checked else None))
        return chip

    def _recolour(self) -> None:
        for brush, index in enumerate(self._colours[:_MOST_CHIPS]):
            self.buttons[brush].setIcon(dot_icon(class_colour(index, theme.colours())))
