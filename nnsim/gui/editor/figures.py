"""The inspector's two small drawings: an activation's curve and a layer's weights."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from nnsim.engine.activations import Function, curve
from nnsim.gui.editor.geometry import font
from nnsim.gui.editor.node_text import same_sample
from nnsim.gui.editor.painter import paint_picture
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.heatmap import heat_map
from nnsim.gui.widgets.painting import rounded_box, smooth_painter
from nnsim.tensors import Array

REACH = 4  # the curve shows sums from -REACH to REACH


class Curve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(72)
        self._xs = np.linspace(-REACH, REACH, 121)
        self._ys: Array = np.zeros_like(self._xs)
        self._shown: tuple[Function, float] | None = None
        self.formula = ""
        self._point: tuple[float, float] | None = None

    def show_function(self, function: Function, slope: float) -> None:
        if (function, slope) != self._shown:
            self._shown = function, slope
            self._ys, self.formula = curve(function, self._xs, slope), function.formula
            self.setAccessibleName(f"Curve of {function.title}: {function.formula}")
            self.update()

    def show_point(self, point: tuple[float, float] | None) -> None:
        """Mark one sum and its output. The curve widens to hold it."""
        self._point = point if point and np.isfinite(point).all() else None
        reach = REACH * (1 + abs(self._point[0]) // REACH) if self._point else REACH
        if reach != self._xs[-1] and self._shown:
            self._xs = np.linspace(-reach, reach, len(self._xs))
            self._ys = curve(self._shown[0], self._xs, self._shown[1])
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        frame = QRectF(self.rect())
        box = frame.adjusted(8, 22, -22, -8)
        low, high = min(round(float(self._ys.min())), 0), max(round(float(self._ys.max())), 1)

        reach = float(self._xs[-1])

        def at(x: float, y: float) -> QPointF:
            across, up = (x + reach) / (2 * reach), (y - low) / (high - low)
            return QPointF(box.left() + across * box.width(), box.bottom() - up * box.height())

        with smooth_painter(self) as painter:
            rounded_box(painter, frame, 6, c.window)
            painter.setPen(QColor(c.outline))
            painter.drawLine(at(-reach, 0), at(reach, 0))
            painter.drawLine(at(0, low), at(0, high))
            painter.setPen(QPen(QColor(c.accent), 2))
            painter.drawPolyline([at(x, y) for x, y in zip(self._xs, self._ys, strict=True)])
            if self._point:
                painter.setPen(QPen(QColor(c.text), 1, Qt.PenStyle.DotLine))
                painter.drawLine(at(self._point[0], 0), at(*self._point))
                painter.setPen(QColor(c.window))
                painter.setBrush(QColor(c.text))
                painter.drawEllipse(at(*self._point), 4.5, 4.5)
            painter.setFont(font(10))
            painter.setPen(QColor(c.muted))
            painter.drawText(QPointF(8, 15), self.formula)
            for y in {low, high}:
                painter.drawText(at(reach, y) + QPointF(5, 3.5), str(y).replace("-", "−"))


class WeightPicture(QWidget):
    def __init__(self, name: str = "Picture of the weights", height: int = 72) -> None:
        super().__init__()
        self.setFixedHeight(height)
        self.setAccessibleName(name)
        self._tiled = False
        self.sample: Array | None = None

    def show_sample(self, sample: Array | None, tiled: bool) -> None:
        if not same_sample(sample, self.sample):
            self.sample, self._tiled = sample, tiled
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        image = None if self.sample is None else heat_map(self.sample, 1, gaps=True)
        with smooth_painter(self) as painter:
            paint_picture(painter, QRectF(self.rect()), image, self._tiled)


class SignKey(QWidget):
    """Says what the two colours of a weight picture mean."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(64, 16)
        self.setToolTip("Orange weights are negative, and blue ones positive.")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(QRectF(13, 5, 38, 6), heat_map(np.linspace(-1, 1, 19)))
            painter.setPen(QColor(colours().muted))
            middle = Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), middle | Qt.AlignmentFlag.AlignLeft, "−")
            painter.drawText(self.rect(), middle | Qt.AlignmentFlag.AlignRight, "+")
