"""The plot itself: regions, lines and points, and strokes of the mouse across them."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QPixmap, QPolygonF

from nnsim.data.targets import Answer, plain_number
from nnsim.gui.plane import shading
from nnsim.gui.plane.scene import Scene
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.painting import rounded_box, translucent
from nnsim.gui.widgets.plots import Plot, pen
from nnsim.project.teaching.decision_plane import PlaneAnswers
from nnsim.tensors import Array

MOST_DOTS = 3000  # more would hide the regions
ERASER = -1  # in the place of a class
_SPACING, _ERASER_REACH = 13, 14  # in pixels
_MOST_NEURONS = 128  # whose lines or prototypes are drawn


def _faint_pen(lines: int) -> QPen:
    """The more lines there are, the fainter each one."""
    colour = QColor(theme.colours().text)
    colour.setAlphaF(min(max(1.1 / max(lines, 1) ** 0.5, 0.14), 0.85))
    return QPen(colour, 1.6 if lines < 4 else 1.0)


class PlaneCanvas(Plot):
    painted = Signal(object)  # the places (points, 2) of one stroke
    erased = Signal(object)  # the rows under one stroke

    def __init__(self) -> None:
        self.shown: Scene | None = None
        self.survey: PlaneAnswers | None = None
        self.answer: Answer | None = None
        self.regions: QImage | None = None
        self.brush: int | None = None  # a class, or the eraser
        self.hint, self.with_lines = "", True
        self._dots: QPixmap | None = None  # drawn once, since they stay while the weights move
        self._stroke: list[QPointF] = []
        self._gone: set[int] = set()
        super().__init__()
        self.plotItem.layout.setContentsMargins(0, 6, 4, 2)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.plotItem.vb.sigResized.connect(self._redraw)
        theme.on_change(self._redraw)

    def show_scene(self, scene: Scene) -> None:
        self.shown, (across, up) = scene, scene.axes
        self.name_axes(across.name, up.name)
        self.plotItem.showAxis("left", not scene.flat)
        self.setRange(xRange=(across.low, across.high), yRange=(up.low, up.high), padding=0)
        self.survey = self.answer = None
        self._redraw()

    def show_survey(self, survey: PlaneAnswers | None) -> None:
        scene, answers = self.shown, survey.answers if survey else ()
        self.survey, self.regions = survey, None
        each = (own for answer in answers for own in answer.apart())
        self.answer = next((a for a in each if scene and a.target.name == scene.target), None)
        if scene and survey and self.answer and not scene.curve:
            self.regions = shading.regions(scene, self.answer, survey.plane.shape, theme.colours())
        self.viewport().update()

    def use_brush(self, brush: int | None) -> None:
        self.brush, shapes = brush, Qt.CursorShape
        self.viewport().setCursor(shapes.ArrowCursor if brush is None else shapes.CrossCursor)

    @property
    def area(self) -> QRectF:
        return QRectF(self.plotItem.vb.geometry())

    def pixels(self, places: Array) -> Array:
        """From the user's units to the widget's, both (points, 2)."""
        assert self.shown is not None
        (across, up), area = self.shown.axes, self.area
        x = area.left() + across.fraction(places[:, 0]) * area.width()
        y = area.bottom() - up.fraction(places[:, 1]) * area.height()
        return np.column_stack([x, y]).clip(-1e5, 1e5)

    def _places(self, points: list[QPointF]) -> Array:
        assert self.shown is not None
        (across, up), area = self.shown.axes, self.area
        x, y = np.array([(point.x(), point.y()) for point in points]).T
        x, y = (x - area.left()) / area.width(), (area.bottom() - y) / area.height()
        return np.column_stack([across.at(x), up.at(y)])

    def _redraw(self) -> None:
        self._dots = None
        if not self.closed:
            self.show_survey(self.survey)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        scene, survey, colours = self.shown, self.survey, theme.colours()
        if scene is None:
            return
        painter.save()
        if scene.tested.any():
            painter.setPen(QColor(colours.muted))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(self.viewport().rect().adjusted(0, 0, -4, -2), corner, "○ test")
        painter.setClipRect(self.area)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if self.regions is not None:
            painter.drawImage(self.area, self.regions)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if survey and self.with_lines:
            self._draw_lines(painter, scene, survey.lines)
        on_screen = painter.device().devType() == self.viewport().devType()
        if on_screen:
            self._dots = self._dots or self._drawn_dots(scene)
            painter.drawPixmap(0, 0, self._dots)
        else:  # in a file they are shapes
            self._draw_dots(painter, scene)
        if survey and self.answer and scene.curve:
            curve = self.pixels(np.column_stack([survey.plane.places[:, 0], self.answer.values]))
            painter.setPen(pen(colours.negative, 2.5))
            segments = np.hstack([curve[:-1], curve[1:]]).tolist()
            painter.drawLines([QLineF(*ends) for ends in segments])
        if survey and self.with_lines and survey.prototypes.shape[1] == 2:
            some = slice(_MOST_NEURONS)
            self._draw_prototypes(painter, survey.prototypes[some], survey.widths[some])
        if self.brush not in (None, ERASER):
            colour = shading.class_colour(1 if scene.curve else self.brush or 0, colours)
            painter.setPen(pen(colours.panel, 1))
            painter.setBrush(colour)
            for point in self._stroke:
                painter.drawEllipse(point, 4, 4)
        if self.hint and not self._stroke and on_screen:
            self._draw_hint(painter)
        painter.restore()

    def _draw_lines(self, painter: QPainter, scene: Scene, lines: Array) -> None:
        painter.setPen(_faint_pen(len(lines)))
        across, up = scene.axes
        ends = []
        for a, b, c in lines[:_MOST_NEURONS].tolist():
            # From side to side, or from top to bottom for a steep one.
            if abs(b) * (up.high - up.low) > abs(a) * (across.high - across.low):
                ends += [(x, -(a * x + c) / b) for x in (across.low, across.high)]
            elif a:
                ends += [(-(b * y + c) / a, y) for y in (up.low, up.high)]
        pixels = self.pixels(np.reshape(ends, (-1, 2))).reshape(-1, 4)
        painter.drawLines([QLineF(*line) for line in pixels.tolist()])

    def _draw_prototypes(self, painter: QPainter, places: Array, widths: Array) -> None:
        colours, centres = theme.colours(), self.pixels(places)
        radii = np.abs(self.pixels(places + widths) - centres)
        painter.setPen(_faint_pen(2 * len(places)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y, across, up in np.hstack([centres, radii])[: _MOST_NEURONS // 4].tolist():
            painter.drawEllipse(QPointF(x, y), across, up)
        painter.setPen(pen(colours.panel, 1.2))
        painter.setBrush(QColor(colours.text))
        diamond = QPolygonF([QPointF(-6, 0), QPointF(0, -6), QPointF(6, 0), QPointF(0, 6)])
        for x, y in centres.tolist():
            painter.drawPolygon(diamond.translated(x, y))

    def _draw_hint(self, painter: QPainter) -> None:
        colours = theme.colours()
        box = QRectF(0, 0, self.fontMetrics().horizontalAdvance(self.hint) + 22, 24)
        area, points = self.area, self.pixels(self.shown.places if self.shown else np.zeros((0, 2)))

        def hidden(y: float) -> int:
            apart = np.abs(points - (area.center().x(), y))
            return int((apart < (box.width() / 2 + 6, 18)).all(axis=1).sum())

        y = min((area.top() + 14, area.bottom() - 14, area.center().y()), key=hidden)
        box.moveCenter(QPointF(area.center().x(), y))
        rounded_box(painter, box, 12, translucent(colours.raised, 225), pen(colours.outline, 1))
        painter.setPen(QColor(colours.muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.hint)

    def _drawn_dots(self, scene: Scene) -> QPixmap:
        ratio = self.devicePixelRatioF()
        dots = QPixmap(self.size() * ratio)
        dots.setDevicePixelRatio(ratio)
        dots.fill(Qt.GlobalColor.transparent)
        with QPainter(dots) as painter:
            self._draw_dots(painter, scene)
        return dots

    def _draw_dots(self, painter: QPainter, scene: Scene) -> None:
        """Test examples are hollow."""
        colours = theme.colours()
        rows = np.flatnonzero(~np.isnan(scene.places).any(axis=1))
        if len(rows) > MOST_DOTS:
            rows = np.random.default_rng(0).choice(rows, MOST_DOTS, replace=False)
        rows = np.setdiff1d(rows, list(self._gone))
        rows = rows[np.argsort(scene.tested[rows], kind="stable")]
        radius = 8 if len(rows) < 10 else 4 if len(rows) < 500 else 2.8
        fills = shading.point_colours(scene, colours)[rows].astype(np.int64).tolist()
        rim = pen(colours.panel, 0.8)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (x, y), fill, tested in zip(
            self.pixels(scene.places[rows]).tolist(), fills, scene.tested[rows], strict=True
        ):
            painter.setPen(QPen(QColor(*fill), 1.8) if tested else rim)
            painter.setBrush(QColor(colours.panel) if tested else QColor(*fill))
            painter.drawEllipse(QPointF(x, y), radius - 0.5 * tested, radius - 0.5 * tested)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, scene = event.position(), self.shown
        if scene is None or not self.area.contains(point):
            return
        if self.brush is None or not event.buttons() & Qt.MouseButton.LeftButton:
            self.setToolTip(plain_tooltip(self.reading(point)))
        elif self.brush == ERASER:
            distances = np.hypot(*(self.pixels(scene.places) - (point.x(), point.y())).T)
            if fresh := set(np.flatnonzero(distances <= _ERASER_REACH).tolist()) - self._gone:
                self._gone |= fresh
                self._redraw()
        elif not self._stroke or QLineF(self._stroke[-1], point).length() >= _SPACING:
            self._stroke.append(point)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke, gone, self._stroke, self._gone = self._stroke, self._gone, [], set()
        if stroke:
            self.painted.emit(self._places(stroke))
        if gone:
            self.erased.emit(gone)
        self._redraw()

    def reading(self, point: QPointF) -> str:
        """The answer in the cell under a point of the widget."""
        if self.survey is None or self.answer is None:
            return ""
        plane, area = self.survey.plane, self.area
        height, width = plane.shape
        row = min(int((point.y() - area.top()) / area.height() * height), height - 1)
        cell = row * width + min(int((point.x() - area.left()) / area.width() * width), width - 1)
        place = zip(plane.axes, plane.places[cell].tolist(), strict=True)
        where = ", ".join(f"{axis.name} {plain_number(value, 3)}" for axis, value in place)
        target, sure = self.answer.target, self.answer.confidence
        (answer,) = target.texts(self.answer.values[cell : cell + 1])
        return f"{where}\n{target.name}: {answer}" + ("" if sure is None else f", {sure[cell]:.0%}")
