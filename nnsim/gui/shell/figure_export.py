"""The plots and pictures in view, painted again for a file. No view needs to know of this."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QBuffer,
    QIODevice,
    QMargins,
    QPoint,
    QRect,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter, QPainterPath, QPen, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractItemView, QGraphicsItem, QWidget

from nnsim.gui.document import Document
from nnsim.gui.editor.figures import Curve, WeightPicture
from nnsim.gui.editor.items import NodeItem
from nnsim.gui.editor.viewport import Viewport
from nnsim.gui.neurons.diagram import Diagram
from nnsim.gui.results.bars import Bars
from nnsim.gui.results.confusion import ConfusionMatrix
from nnsim.gui.results.unsupervised.groups import Grid
from nnsim.gui.results.unsupervised.pictures import Pairs
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.patterns import Dots
from nnsim.gui.widgets.plots import Plot

SHARPNESS = 3  # pixels of a PNG to one of the window, which is about 300 an inch
_MOST_PIXELS = 40_000_000
_LONGEST = 4000  # side of a list or matrix that is shown whole
_LEAST = QSize(520, 360)  # for a plot or list, however little room the window gives it
_MARGIN = 12
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # Qt passes these on from a name

Paint = Callable[[QPainter], None]
Painting = Iterator[tuple[QSize, Paint]]
"""Gets a widget ready, yields its size and how to paint it, and then puts it back as it was."""


class _Painter(QPainter):
    """Mends two things that suit only a screen."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():  # its width would be in the finer pixels
            pen = QPen(pen)
            pen.setWidthF((pen.widthF() or 1) * self.device().devicePixelRatioF())
        super().setPen(pen)

    def drawEllipse(self, *shape: Any) -> None:
        """Qt's SVG ignores where a brush's picture lies, so that goes in as a round picture."""
        if self.brush().style() != Qt.BrushStyle.TexturePattern:
            super().drawEllipse(*shape)
            return
        outline = QPainterPath()
        outline.addEllipse(*shape)
        box = outline.boundingRect().toAlignedRect()
        image = QImage(box.size() * SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as inner:
            inner.setRenderHints(self.renderHints())
            inner.setWindow(box)
            inner.fillPath(outline, self.brush())
        self.drawImage(QRectF(box), image)
        self.strokePath(outline, self.pen())


@contextmanager
def _as_shown(widget: QWidget, area: QRect | None = None) -> Painting:
    area, flags = area or widget.rect(), QWidget.RenderFlag.DrawChildren
    yield area.size(), lambda painter: widget.render(painter, QPoint(), QRegion(area), flags)


@contextmanager
def _grown(widget: QWidget, least: QSize) -> Iterator[None]:
    """For a moment, in which the window is not painted."""
    before, limit = widget.geometry(), widget.maximumSize()
    widget.setMaximumSize(limit.expandedTo(least))
    widget.resize(widget.size().expandedTo(least))
    try:
        yield
    finally:
        widget.setMaximumSize(limit)
        widget.setGeometry(before)


@contextmanager
def _unmarked(view: QAbstractItemView) -> Iterator[None]:
    """The right-click itself has marked a cell. Nobody hears that the mark is lifted."""
    marks = view.selectionModel()
    selection, current = marks.selection(), marks.currentIndex()
    with QSignalBlocker(marks):
        marks.clear()
        yield
        marks.select(selection, marks.SelectionFlag.Select)
        marks.setCurrentIndex(current, marks.SelectionFlag.NoUpdate)


@contextmanager
def _unscrolled(view: Bars | ConfusionMatrix) -> Painting:
    """Grown until nothing is left to scroll to."""
    bars, rows = (view.horizontalScrollBar(), view.verticalScrollBar()), view.model().rowCount()
    last = view.model().index(rows - 1, rows - 1 if isinstance(view, ConfusionMatrix) else 0)
    places = [bar.value() for bar in bars]

    def extent() -> QSize:
        view.doItemsLayout()
        corner = view.viewport().mapTo(view, view.visualRect(last).bottomRight())
        return QSize(corner.x() + 2, corner.y() + 2)

    for bar in bars:
        bar.setValue(0)
    # A matrix keeps room for scroll bars, and gives a quarter of any new width to its names.
    needed = (extent() + QSize(150, 80)).expandedTo(_LEAST).boundedTo(QSize(_LONGEST, _LONGEST))
    with _unmarked(view), _grown(view, needed), _as_shown(view) as (size, paint):
        yield size.boundedTo(extent()), paint
    view.doItemsLayout()
    for bar, place in zip(bars, places, strict=True):
        bar.setValue(place)


@contextmanager
def _plot(plot: Plot) -> Painting:
    with _grown(plot, _LEAST):
        for _ in range(2):  # the axes take their room from the numbers that they last showed
            plot.grab()
            plot.plotItem.layout.activate()
        yield plot.viewport().size(), plot.paint_onto


@contextmanager
def _map(grid: Grid) -> Painting:
    """Without the room that its square cells leave over."""
    cells = grid.cell(0).united(grid.cell(len(grid.fills) - 1)) if grid.fills else QRectF()
    with _as_shown(grid, cells.toAlignedRect().adjusted(-1, -1, 1, 1)) as painting:
        yield painting


@contextmanager
def _neurons(diagram: Diagram) -> Painting:
    yield diagram.size(), diagram.paint_onto


@contextmanager
def _graph(view: Viewport) -> Painting:
    """The whole graph, wherever the view is, with nothing selected."""
    scene = view.graph_scene
    area = scene.bounds([*scene.nodes, *scene.links]).adjusted(-8, -8, 8, 8).toAlignedRect()
    if document := view.window().findChild(Document):  # only pictures in view are kept fresh
        scene.show_weights(document.weights, QRectF(area))
    marked = [item for item in (*scene.nodes.values(), *scene.links.values()) if item.selected]
    caches = {item: item.cacheMode() for item in scene.items() if isinstance(item, NodeItem)}
    for item in marked:
        item.set_selected(False)
    for item in caches:  # a cached node would come out as pixels
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    try:
        whole = QRectF(0, 0, area.width(), area.height())
        yield area.size(), lambda painter: scene.render(painter, whole, QRectF(area))
    finally:
        for item in marked:
            item.set_selected(True)
        for item, mode in caches.items():
            item.setCacheMode(mode)


# Each kind of figure, how to paint it, and its name where its accessible name will not do.
_KINDS: dict[type[QWidget], tuple[Any, str]] = {
    Viewport: (_graph, "Network"),
    Diagram: (_neurons, "Neurons"),
    Plot: (_plot, ""),
    ConfusionMatrix: (_unscrolled, ""),
    Bars: (_unscrolled, ""),
    Grid: (_map, ""),
    Pairs: (_as_shown, "Pictures and their reconstructions"),
    Curve: (_as_shown, "Activation curve"),
    WeightPicture: (_as_shown, ""),
    Dots: (_as_shown, ""),
}


@dataclass(frozen=True)
class Figure:
    name: str
    widget: QWidget
    painting: Any

    def image(self) -> QImage:
        with self.painting(self.widget) as (size, paint):
            whole = _framed(size)
            scale = min(SHARPNESS, (_MOST_PIXELS / (whole.width() * whole.height())) ** 0.5)
            image = QImage(whole * scale, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(scale)
            self._paint(image, size, paint)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(dots := round(96 * scale / 0.0254))
        image.setDotsPerMeterY(dots)
        return image

    def svg(self) -> bytes:
        # Only 1.1 can clip, which plots need. It would misplace the clip of a whole widget.
        versions = QSvgGenerator.SvgVersion
        version = versions.Svg11 if isinstance(self.widget, Plot) else versions.SvgTiny12
        buffer, drawing = QBuffer(), QSvgGenerator(version)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(self.widget.logicalDpiX())
        drawing.setTitle(self.name)
        drawing.setDescription("Drawn by nnsim")
        with self.painting(self.widget) as (size, paint):
            drawing.setSize(_framed(size))
            drawing.setViewBox(QRect(QPoint(), _framed(size)))
            self._paint(drawing, size, paint)
        return _NOT_XML.sub(b" ", bytes(buffer.data().data()))

    def _paint(self, device: QPaintDevice, size: QSize, paint: Paint) -> None:
        ground = colours().canvas if isinstance(self.widget, Diagram) else colours().panel
        with _Painter(device) as painter:
            painter.setFont(self.widget.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRect(QPoint(), _framed(size) + QSize(1, 1)), QColor(ground))
            painter.translate(_MARGIN, _MARGIN)
            paint(painter)


def _framed(size: QSize) -> QSize:
    return size.grownBy(QMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN))


def figures_in(window: QWidget) -> list[Figure]:
    """Those now in view, from left to right in the upper half and then in the lower."""
    found = []
    for kind, (painting, name) in _KINDS.items():
        for widget in window.findChildren(kind):
            empty = isinstance(widget, Bars | ConfusionMatrix) and not widget.model().rowCount()
            if widget.isVisible() and not widget.size().isEmpty() and not empty:
                found.append(Figure(name or widget.accessibleName() or "Figure", widget, painting))

    def place(figure: Figure) -> tuple[bool, int, int]:
        corner = figure.widget.mapTo(window, QPoint())
        return corner.y() > window.height() * 0.6, corner.x(), corner.y()

    return sorted(found, key=place)


def png(image: QImage) -> bytes:
    """Safe on any thread."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
