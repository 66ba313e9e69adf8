"""Words and drawings for a memory: a list of them, a pad of dots, and a field for either."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from nnsim.data.patterns.codes import dots, is_drawing, written
from nnsim.gui.results.unsupervised.page import Table
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import ElidedLabel
from nnsim.gui.widgets.boxes import STRETCH, vbox
from nnsim.gui.widgets.heatmap import heat_map
from nnsim.tensors import Array

_THUMBNAIL = 40
_MOVES = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}


class PatternList(Table):
    """Cells that spell a drawing are shown as that drawing."""

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        super().show_rows(headings, [["" if is_drawing(c) else c for c in row] for row in rows])
        size, drawn = QSize(_THUMBNAIL, _THUMBNAIL), False
        for top, cells in enumerate(rows):
            for left, cell in enumerate(cells):
                if is_drawing(cell) and (item := self.item(top, left)):
                    image = heat_map(dots(cell) * 0.45 + 0.55, 1)
                    image = image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
                    item.setData(Qt.ItemDataRole.DecorationRole, QPixmap.fromImage(image))
                    item.setData(Qt.ItemDataRole.AccessibleTextRole, cell)
                    drawn = True
        self.verticalHeader().setDefaultSectionSize(_THUMBNAIL + 6 if drawn else 26)
        for left in range(len(headings) - 1):
            self.setColumnWidth(left, max(self.columnWidth(left), 120))


class Dots(QWidget):
    """Neurons as squares: strong for +1, faint for -1 and hollow for "not known"."""

    edited = Signal()  # once for each stroke

    def __init__(self, editable: bool = True) -> None:
        super().__init__()
        self.signs: Array = np.zeros((1, 1))
        self.ringed: Array | None = None
        self._at, self._ink = (0, 0), 1
        self.setEnabled(editable)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip("Click or drag to draw. The arrow keys and Space do the same." * editable)

    def show_signs(self, signs: Array, ringed: Array | None = None) -> None:
        if signs.shape != self.signs.shape:
            self._at = 0, 0
        self.signs, self.ringed = signs.copy(), ringed
        self.update()

    def cell(self, top: int, left: int) -> QRect:
        side = self._side()
        inner = side - 2 if side > 4 else side
        return QRect(left * side, top * side, inner, inner)

    def _side(self) -> int:
        fitting = min(self.height() // len(self.signs), self.width() // int(self.signs.shape[1]))
        return min(max(fitting, 1), 36)

    def paintEvent(self, event: QPaintEvent) -> None:
        c = theme.colours()
        fills = {1: c.positive, -1: theme.mix(c.panel, c.positive, 0.12), 0: c.panel}
        with QPainter(self) as painter:
            for (top, left), sign in np.ndenumerate(self.signs):
                painter.setBrush(QColor(fills[int(sign)]))
                painter.setPen(QColor(fills[int(sign)] if sign else c.outline))
                if self.ringed is not None and self.ringed[top, left]:
                    painter.setPen(QPen(QColor(c.negative), 1.5))
                if self.hasFocus() and (top, left) == self._at:
                    painter.setPen(QPen(QColor(c.text), 1.5))
                painter.drawRect(self.cell(top, left))

    def _point_at(self, event: QMouseEvent) -> bool:
        top, left = (int(x // self._side()) for x in (event.position().y(), event.position().x()))
        if inside := 0 <= top < len(self.signs) and 0 <= left < self.signs.shape[1]:
            self._at = top, left
        return inside

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._point_at(event):
            self._ink = -1 if self.signs[self._at] > 0 else 1
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._point_at(event):
            self.signs[self._at] = self._ink
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.edited.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := _MOVES.get(Qt.Key(event.key())):
            top, left = np.add(self._at, move) % self.signs.shape
            self._at = int(top), int(left)
        elif event.key() == Qt.Key.Key_Space:
            self.signs[self._at] = -1 if self.signs[self._at] > 0 else 1
            self.edited.emit()
        else:
            super().keyPressEvent(event)
        self.update()


class Side(QWidget):
    """One pattern, as a word to type or as dots to draw."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.word, self.pad = ElidedLabel(role="muted"), QLineEdit(), Dots()
        vbox(self.name, self.word, (self.pad, 1), STRETCH, on=self, margins=0)
        self.word.textEdited.connect(self.edited)
        self.pad.edited.connect(self.edited)

    def show_cell(self, name: str, cell: str, drawn: tuple[int, ...] | None) -> None:
        """`drawn` is the shape of a drawing, or None for a word."""
        self.name.setText(name)
        for field in (self.word, self.pad):
            field.setAccessibleName(name)
        self.word.setVisible(drawn is None)
        self.pad.setVisible(drawn is not None)
        if drawn:
            self.pad.show_signs(dots(cell) if is_drawing(cell) else np.zeros(drawn))
        elif cell != self.cell():
            self.word.setText(cell)

    def cell(self) -> str:
        if self.pad.isHidden():
            return self.word.text().strip()
        return written(self.pad.signs) if self.pad.signs.any() else ""
