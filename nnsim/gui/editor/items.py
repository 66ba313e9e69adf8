"""The things on the canvas. They hold what to paint; gestures decide what happens to them.

Each is a rectangle item only so that Qt can ask for its bounds without calling into Python.
"""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from nnsim.engine.graph import Position
from nnsim.engine.layer import Layer
from nnsim.gui.editor import geometry
from nnsim.gui.editor.node_text import NodeText, same_sample, weight_sample
from nnsim.gui.editor.painter import paint_link, paint_node, paint_picture
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.heatmap import heat_map
from nnsim.tensors import Array


class Item(QGraphicsRectItem):
    def __init__(self) -> None:
        super().__init__()
        self.selected = False
        self.lit: str | None = None  # the name of a theme colour, while a gesture aims at it

    def set_selected(self, selected: bool) -> None:
        if selected != self.selected:
            self.selected = selected
            self.update()

    def light(self, colour: str | None) -> None:
        self.lit = colour
        self.update()

    def ring(self) -> str | None:
        name = self.lit or ("accent" if self.selected else None)
        return str(getattr(colours(), name)) if name else None


class NodeItem(Item):
    def __init__(self, text: NodeText) -> None:
        super().__init__()
        self.hovered = self._raised = False
        self.position: Position = 0, 0
        self.picture = PictureItem(self)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.show_text(text)

    def show_text(self, text: NodeText) -> None:
        self.text = text
        self._body = geometry.body(text)
        self._box = self._body.translated(*self.position)
        self.setRect(self._body.adjusted(-8, -6 - geometry.LOOP * text.feedback, 8, 6))
        self.setToolTip(plain_tooltip(text.subtitle))
        self.picture.setVisible(text.has_picture)
        self.update()

    def place(self, position: Position, raised: bool) -> None:
        if (position, raised) != (self.position, self._raised):
            self.position, self._raised = position, raised
            self._box = self._body.translated(*position)
            self.setPos(*position)
            self.setZValue(raised)

    def set_hovered(self, hovered: bool) -> None:
        self.hovered = hovered
        self.update()

    def box(self) -> QRectF:
        return self._box

    def port(self, output: bool) -> QPointF:
        return self.pos() + (geometry.OUT_PORT if output else geometry.IN_PORT)

    def paint(self, painter: QPainter, *_: object) -> None:
        paint_node(painter, self.text, self.ring(), self.hovered)


class PictureItem(QGraphicsRectItem):
    """An item of its own, so that new weights do not repaint the rest of the node."""

    def __init__(self, node: NodeItem) -> None:
        super().__init__(geometry.PICTURE, node)
        self.sample: Array | None = None
        self._tiled = False
        self._image: QImage | None = None
        self._layer: Layer | None = None
        self._weights: Mapping[str, Array] | None = None

    def show_weights(self, layer: Layer, weights: Mapping[str, Array] | None) -> None:
        if layer is self._layer and weights is self._weights:
            return
        self._layer, self._weights = layer, weights
        sample = weight_sample(layer, weights, 12, 46)
        if not same_sample(sample, self.sample):
            self.sample, self._tiled = sample, layer.tiled
            self.redraw()

    def redraw(self) -> None:
        self._image = None if self.sample is None else heat_map(self.sample, 1, gaps=True)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        paint_picture(painter, geometry.PICTURE, self._image, self._tiled)


class LinkItem(Item):
    def __init__(self) -> None:
        super().__init__()
        self.path = QPainterPath()
        self.text = ""
        self.unused = False
        self.route: object = None  # all that its looks were last worked out from
        self._words, self._pill = "", QRectF()

    def show_link(self, path: QPainterPath, text: str = "", unused: bool = False) -> None:
        if (path, text, unused) != (self.path, self.text, self.unused):
            self.path, self.text, self.unused = path, text, unused
            self._words = geometry.wrapped(path, text)
            self._pill = geometry.pill(path, self._words)
            self.setRect(path.boundingRect().adjusted(-6, -6, 6, 6).united(self.box()))
            self._stack()
            self.update()

    def light(self, colour: str | None) -> None:
        super().light(colour)
        self._stack()

    def _stack(self) -> None:
        """Lit, it shows above a dragged node. Else long links lie lowest, under others' shapes."""
        self.setZValue(2 if self.lit else -1 - self.path.length())

    def box(self) -> QRectF:
        return self._pill.adjusted(-1, -1, 1, 1)

    def touches(self, area: QRectF) -> bool:
        if not self.rect().intersects(area):
            return False
        return self.box().intersects(area) or bool(geometry.crossed(self.path, [area]))

    def paint(self, painter: QPainter, *_: object) -> None:
        paint_link(painter, self.path, self._words, self._pill, self.ring(), self.unused)
