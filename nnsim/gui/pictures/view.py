"""A picture in a frame, with what may lie over it: a pixel grid, a heat map, a sign, a crop box."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnsim.gui.pictures.convert import to_qimage
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import ElidedLabel, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, vbox
from nnsim.gui.widgets.painting import rounded_box
from nnsim.tensors import Array

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture."""
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

_SHADE = QColor(0, 0, 0, 140)
_LEAST_CELL = 4  # screen pixels; a finer grid would hide the picture
_LEAST_BOX = 0.1


class PictureView(QWidget):
    """With `pixels`, it enlarges without smoothing and rules a grid, so that each can be seen."""

    def __init__(self, name: str, *, pixels: bool = False) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.words = ""
        self.sign = ""
        self._pixels = pixels
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(40, 40)
        self.setMouseTracking(pixels)

    def sizeHint(self) -> QSize:
        return QSize(120, 120)

    def show_image(self, image: QImage | None, words: str = "") -> None:
        """`words` show where there is no image."""
        self.image, self.words = image, words
        self.setAccessibleDescription(words)
        self.update()

    def show_pixels(self, pixels: Array | None) -> None:
        self.show_image(None if pixels is None else to_qimage(pixels))

    def show_sign(self, sign: str) -> None:
        """A red light and a word or two in the corner."""
        self.sign = sign
        self.update()

    def area(self) -> QRectF:
        """Where the picture is."""
        room = QRectF(self.rect())
        if self.image is None and not self._pixels:
            return room
        shape = QSizeF(self.image.size()) if self.image else QSizeF(1, 1)
        area = QRectF(QPointF(), shape.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(room.center())
        return QRectF(area.toRect())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """The tooltip says what the pixel under the pointer is, and what the network gets."""
        area, point, words = self.area(), event.position(), ""
        if self._pixels and self.image and area.contains(point):
            x = int((point.x() - area.left()) / (area.width() + 1e-6) * self.image.width())
            y = int((point.y() - area.top()) / (area.height() + 1e-6) * self.image.height())
            pixel, grey = self.image.pixelColor(x, y), QImage.Format.Format_Grayscale8
            values = {"Red": pixel.red(), "Green": pixel.green(), "Blue": pixel.blue()}
            values = {"Grey": pixel.red()} if self.image.format() == grey else values
            words = "\n".join(f"{name}: {v} / 255 = {v / 255:.3f}" for name, v in values.items())
        self.setToolTip(words)
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, area = colours(), self.area()
        with QPainter(self) as painter:
            if self.image is None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                rounded_box(painter, area, 6, c.canvas)
                painter.setPen(QColor(c.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(20, 0, -20, 0), flags, self.words)
            else:
                cell = area.width() / self.image.width()
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell < 2)
                painter.drawImage(area, self.image)
                if self._pixels and cell >= _LEAST_CELL:
                    _paint_grid(painter, area, self.image.size())
                painter.setPen(QColor(c.outline))
                painter.drawRect(area.adjusted(0, 0, -1, -1))
                self.paint_over(painter, area)
            if self.sign:
                self._paint_sign(painter, area.topLeft() + QPointF(8, 8))

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        """For what a subclass lays over the picture."""

    def _paint_sign(self, painter: QPainter, corner: QPointF) -> None:
        metrics = self.fontMetrics()
        size = QSizeF(metrics.horizontalAdvance(self.sign) + 32, metrics.height() + 6)
        box = QRectF(corner, size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        rounded_box(painter, box, box.height() / 2, QColor(0, 0, 0, 170))
        painter.setBrush(QColor("#ff4d55"))
        painter.drawEllipse(QPointF(box.left() + 12, box.center().y()), 4, 4)
        painter.setPen(QColor("white"))
        painter.drawText(box.adjusted(22, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.sign)


def _paint_grid(painter: QPainter, area: QRectF, cells: QSize) -> None:
    xs = np.linspace(area.left(), area.right(), cells.width() + 1).round()[1:-1]
    ys = np.linspace(area.top(), area.bottom(), cells.height() + 1).round()[1:-1]
    painter.setPen(QPen(QColor(128, 128, 128, 60), 0))
    painter.drawLines([QLineF(x, area.top(), x, area.bottom() - 1) for x in xs])
    painter.drawLines([QLineF(area.left(), y, area.right() - 1, y) for y in ys])


def heated(pixels: Array, heat: Array) -> QImage:
    """The picture, dimmed where `heat` is 0 and glowing where it is 1."""
    side = 256
    image = to_qimage(pixels).convertToFormat(QImage.Format.Format_RGB32).scaled(side, side)
    heat = heat.clip(0, 1)
    veil = np.dstack([255 * heat**0.7, 170 * heat**2, 40 * (1 - heat), np.full_like(heat, 150)])
    smooth = Qt.TransformationMode.SmoothTransformation
    with QPainter(image) as painter:
        painter.drawImage(0, 0, to_qimage(veil).scaled(side, side, mode=smooth))
    return image


class CropView(PictureView):
    """Shades what lies outside `box`. While `adjustable`, the user can move it or draw another."""

    cropped = Signal(object)

    def __init__(self, name: str, *, adjustable: bool) -> None:
        super().__init__(name)
        self.box = WHOLE
        self._adjustable = adjustable
        self._grip: tuple[QPointF, Box, bool] | None = None  # where, the box then, and if it moves
        if adjustable:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.CrossCursor)
            tip = (
                "Drag to draw a crop box or move it; double-click for the whole picture. "
                "Keys: arrows move it, + and − size it."
            )
            self.setToolTip(plain_tooltip(tip))

    def show_box(self, box: Box) -> None:
        if self._grip is None:
            self.box = box
            self.update()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        left, top, right, bottom = self.box
        box = QRectF(
            area.left() + left * area.width(),
            area.top() + top * area.height(),
            (right - left) * area.width(),
            (bottom - top) * area.height(),
        )
        outside = QPainterPath()
        outside.addRect(area)
        outside.addRect(box)
        painter.fillPath(outside, _SHADE)
        if self.box != WHOLE or self.hasFocus():
            painter.setPen(QPen(QColor(colours().accent if self.hasFocus() else "white"), 2))
            painter.drawRect(box.adjusted(1, 1, -1, -1))

    def _fraction(self, event: QMouseEvent) -> QPointF:
        area, at = self.area(), event.position()
        x, y = (at.x() - area.left()) / area.width(), (at.y() - area.top()) / area.height()
        return QPointF(min(max(x, 0), 1), min(max(y, 0), 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._adjustable and self.image is not None:
            at, (left, top, right, bottom) = self._fraction(event), self.box
            inside = self.box != WHOLE and left < at.x() < right and top < at.y() < bottom
            self._grip = at, self.box, inside

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        (start, box, moves), at = self._grip, self._fraction(event)
        drawn = QRectF(start, at).normalized()
        if moves:
            self.box = _moved(box, at.x() - start.x(), at.y() - start.y())
        elif min(drawn.width(), drawn.height()) >= _LEAST_BOX:
            self.box = drawn.left(), drawn.top(), drawn.right(), drawn.bottom()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, self._grip = self._grip, None
        if grip is not None and grip[1] != self.box:
            self._crop(self.box)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._adjustable:
            self._crop(WHOLE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, step, (left, top, right, bottom) = Qt.Key, 0.05, self.box
        moves = {key.Key_Left: (-1, 0), key.Key_Right: (1, 0)}
        moves |= {key.Key_Up: (0, -1), key.Key_Down: (0, 1)}
        if move := moves.get(Qt.Key(event.key())):
            self._crop(_moved(self.box, move[0] * step, move[1] * step))
        elif event.text() in ("+", "="):
            self._crop((left - step, top - step, right + step, bottom + step))
        elif event.text() == "-" and min(right - left, bottom - top) > _LEAST_BOX + 2 * step:
            self._crop((left + step, top + step, right - step, bottom - step))
        else:
            super().keyPressEvent(event)

    def _crop(self, box: Box) -> None:
        left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 3) for edge in box)
        self.show_box((left, top, right, bottom))
        self.cropped.emit(self.box)


def _moved(box: Box, across: float, down: float) -> Box:
    left, top, right, bottom = box
    across, down = min(max(across, -left), 1 - right), min(max(down, -top), 1 - bottom)
    return left + across, top + down, right + across, bottom + down


class Captioned(QWidget):
    def __init__(self, view: PictureView, caption: str = "") -> None:
        super().__init__()
        self.view, self.caption = view, ElidedLabel(caption, "muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        vbox(STRETCH, (view, 1), self.caption, STRETCH, on=self, spacing=4, margins=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """No taller than a square, so that the caption stays with its picture."""
        self.view.setMaximumHeight(max(self.width(), self.view.minimumHeight()))
