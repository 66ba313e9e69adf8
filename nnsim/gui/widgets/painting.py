"""Small drawing steps that several widgets share. Colours are "#rrggbb" strings or QColors."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPaintDevice, QPainter, QPen, QPixmap

Align = Qt.AlignmentFlag
Colour = str | QColor


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def translucent(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def rounded_box(
    painter: QPainter, box: QRectF, radius: float, fill: Colour, pen: QPen | None = None
) -> None:
    painter.setPen(pen or QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, radius, radius)


def text_line(
    painter: QPainter, box: QRectF, text: str, ink: str, font: QFont, align: Align = Align.AlignLeft
) -> None:
    """It ends in "…" where the box is too narrow."""
    painter.setFont(font)
    painter.setPen(QColor(ink))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, fitting)


def dot_icon(colour: Colour) -> QIcon:
    dot = QPixmap(48, 48)
    dot.fill(Qt.GlobalColor.transparent)
    with smooth_painter(dot) as painter:
        rounded_box(painter, QRectF(1, 1, 46, 46), 23, colour)
    icon = QIcon(dot)
    icon.addPixmap(dot, QIcon.Mode.Selected)  # or Qt would tint it
    return icon
