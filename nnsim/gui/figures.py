"""The plots and pictures in view, painted again for a file. No view needs to know of this."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QBuffer, QIODevice, QMargins, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QWidget

from nnsim.gui.editor.figures import Curve, WeightPicture
from nnsim.gui.editor.items import NodeItem
from nnsim.gui.editor.viewport import Viewport
from nnsim.gui.neurons.diagram import Diagram
from nnsim.gui.patterns import Dots
from nnsim.gui.plots import Plot
from nnsim.gui.results.bars import Bars
from nnsim.gui.results.confusion import ConfusionMatrix
from nnsim.gui.results.no_target.groups import Grid
from nnsim.gui.results.no_target.pictures import Pairs
from nnsim.gui.theme import colours

SHARPNESS = 3  # pixels of a PNG to one of the window, which is about 300 an inch
_MOST_PIXELS = 40_000_000
_LONGEST = 4000  # side of a list or matrix that is shown whole
_MARGIN = 12

Paint = Callable[[QPainter], None]
Sitting = Iterator[tuple[QSize, Paint]]
"""Gets a widget ready, yields its size and how to paint it, and then puts it back as it was."""


@contextmanager
def _as_shown(widget: QWidget) -> Sitting:
    def paint(painter: QPainter) -> None:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)

    focused = widget.hasFocus()
    widget.clearFocus()  # its ring is no part of the figure
    try:
        yield widget.size(), paint
    finally:
        if focused:
            widget.setFocus()


@contextmanager
def _unscrolled(view: Bars | ConfusionMatrix) -> Sitting:
    """Grown until nothing is left to scroll to."""
    before, bars = view.geometry(), (view.horizontalScrollBar(), view.verticalScrollBar())
    limit, places = view.maximumSize(), [bar.value() for bar in bars]
    model = view.model()
    view.setMaximumSize(_LONGEST, _LONGEST)
    for bar in bars:
        bar.setValue(0)
    try:
        rows = model.rowCount()
        last = model.index(rows - 1, rows - 1 if isinstance(view, ConfusionMatrix) else 0)
        corner = view.viewport().mapTo(view, view.visualRect(last).bottomRight())
        needed = QSize(corner.x() + 16, corner.y() + 16)  # with the room kept for scroll bars
        if any(bar.maximum() for bar in bars):
            view.resize(view.size().expandedTo(needed))
            view.doItemsLayout()
        corner = view.viewport().mapTo(view, view.visualRect(last).bottomRight())
        with _as_shown(view) as (size, paint):
            yield size.boundedTo(QSize(corner.x() + 2, corner.y() + 2)), paint
    finally:
        view.setMaximumSize(limit)
        view.setGeometry(before)
        view.doItemsLayout()
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)


@contextmanager
def _plot(plot: Plot) -> Sitting:
    with plot.exporting():
        yield plot.viewport().size(), plot.paint_onto


@contextmanager
def _graph(view: Viewport) -> Sitting:
    """The whole graph, wherever the view is, with nothing selected."""
    scene = view.graph_scene
    area = scene.bounds([*scene.nodes, *scene.links]).adjusted(-8, -8, 8, 8).toAlignedRect()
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


# Each kind of figure, how it sits, and its name where its accessible name will not do.
_KINDS: dict[type[QWidget], tuple[Any, str]] = {
    Viewport: (_graph, "Network"),
    Diagram: (_as_shown, "Neurons"),
    Plot: (_plot, ""),
    ConfusionMatrix: (_unscrolled, ""),
    Bars: (_unscrolled, ""),
    Grid: (_as_shown, ""),
    Pairs: (_as_shown, "Pictures and their reconstructions"),
    Curve: (_as_shown, "Activation curve"),
    WeightPicture: (_as_shown, ""),
    Dots: (_as_shown, "Pattern"),
}


@dataclass(frozen=True)
class Figure:
    name: str
    widget: QWidget
    sitting: Any

    def image(self) -> QImage:
        with self.sitting(self.widget) as (size, paint):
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
        buffer, drawing = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 can clip
        drawing.setOutputDevice(buffer)
        drawing.setResolution(self.widget.logicalDpiX())
        drawing.setTitle(self.name)
        drawing.setDescription("Drawn by nnsim")
        with self.sitting(self.widget) as (size, paint):
            drawing.setSize(_framed(size))
            drawing.setViewBox(QRect(QPoint(), _framed(size)))
            self._paint(drawing, size, paint)
        return bytes(buffer.data().data())

    def _paint(self, device: QPaintDevice, size: QSize, paint: Paint) -> None:
        ground = colours().canvas if isinstance(self.widget, Diagram) else colours().panel
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRect(QPoint(), _framed(size) + QSize(1, 1)), QColor(ground))
            painter.translate(_MARGIN, _MARGIN)
            painter.setClipRect(QRect(QPoint(), size), Qt.ClipOperation.ReplaceClip)
            paint(painter)


def _framed(size: QSize) -> QSize:
    return size.grownBy(QMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN))


def figures_in(window: QWidget) -> list[Figure]:
    """Those now in view, from left to right in the upper half and then in the lower."""
    found = []
    for kind, (sitting, name) in _KINDS.items():
        for widget in window.findChildren(kind):
            empty = isinstance(widget, Bars | ConfusionMatrix) and not widget.model().rowCount()
            if widget.isVisible() and not widget.size().isEmpty() and not empty:
                found.append(Figure(name or widget.accessibleName(), widget, sitting))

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
