"""A square of paper to draw on, with the pointer or the keyboard."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen

from nnsim.gui.pictures.view import PictureView
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip

SIDE = 280
_PEN = 20  # as thick, for its size, as a felt pen's digit
_STEP = 14
_ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class Pad(PictureView):
    changed = Signal()

    def __init__(self, invitation: str = "Draw here") -> None:
        super().__init__("Drawing pad")
        self.invitation = invitation
        self.paper = QImage(SIDE, SIDE, QImage.Format.Format_RGB32)
        self._nib = QPointF(SIDE / 2, SIDE / 2)
        self._by_keys = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        tip = "Right-click or Delete clears. Keys: arrows move the pen, and draw with Shift."
        self.setToolTip(plain_tooltip(tip))
        self.clear()

    def clear(self) -> None:
        self.blank = True
        self.paper.fill(Qt.GlobalColor.white)
        self.show_image(self.paper)
        self.changed.emit()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        if self.blank:
            painter.setPen(QColor("#767a87"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.invitation)
        if not self.hasFocus():
            return
        painter.setPen(QPen(QColor(colours().accent), 2))
        painter.drawRect(area.adjusted(1, 1, -1, -1))
        if self._by_keys:
            scale = area.width() / SIDE
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            radius = _PEN * scale / 2
            painter.drawEllipse(area.topLeft() + self._nib * scale, radius, radius)

    def _draw_to(self, point: QPointF) -> None:
        with QPainter(self.paper) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("black"), _PEN, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(point)
            painter.drawLine(self._nib, point)
        self._nib, self.blank = point, False
        self.update()
        self.changed.emit()

    def _on_paper(self, event: QMouseEvent) -> QPointF:
        area = self.area()
        return (event.position() - area.topLeft()) * (SIDE / area.width())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keys = False
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        else:
            self._nib = self._on_paper(event)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._draw_to(self._on_paper(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear()
        elif (way := _ARROWS.get(Qt.Key(event.key()))) is not None:
            self._by_keys, to = True, self._nib + way * _STEP
            to = QPointF(min(max(to.x(), 0), SIDE), min(max(to.y(), 0), SIDE))
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._draw_to(to)
            self._nib = to
            self.update()
        else:
            super().keyPressEvent(event)
