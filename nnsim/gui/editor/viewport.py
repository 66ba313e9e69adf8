"""Looking at the scene: zoom, pan and fit."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

from nnsim.gui.editor.painter import paint_floor
from nnsim.gui.editor.scene import Part, Scene

LEAST_ZOOM, MOST_ZOOM = 0.03, 3.0
ZOOM_STEP = 1.25
MARGIN = 24  # pixels kept clear around the graph
TOOLS_WIDTH = 136


class Viewport(QGraphicsView):
    """Keeps the whole graph in view until the user zooms or pans, and again after `fit`."""

    moved = Signal()

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.graph_scene = scene
        self._fitted = True
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(self.ViewportAnchor.NoAnchor)
        self.viewport().installEventFilter(self)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def visible_area(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def fit(self) -> None:
        bounds = self._bounds()
        if bounds.isEmpty():
            return
        # The tools in the corner get either a strip below the graph or one beside it.
        rooms = (2 * MARGIN, 4 * MARGIN), (2 * TOOLS_WIDTH, MARGIN)
        zoom = max(
            min((self.width() - across) / bounds.width(), (self.height() - down) / bounds.height())
            for across, down in rooms
        )
        self._set_zoom(min(zoom, 1.0))
        self.centerOn(bounds.center())
        self._fitted = True
        self.moved.emit()

    def keep_in_view(self) -> None:
        """After an edit: fit again if the graph has outgrown the view, or left it altogether."""
        area, bounds = self.visible_area(), self._bounds()
        if area.contains(bounds) if self._fitted else area.intersects(bounds):
            return
        spare = min(area.width() - bounds.width(), area.height() - bounds.height()) * self.zoom
        if self._fitted and spare > 2 * MARGIN:
            # The least move will do, and leaves things near where the user last saw them.
            self.ensureVisible(bounds, MARGIN, MARGIN)
            self.moved.emit()
        else:
            self.fit()

    def reveal(self, parts: Iterable[Part]) -> None:
        bounds = self.graph_scene.bounds(parts)
        if not (bounds.isEmpty() or self.visible_area().contains(bounds)):
            self.ensureVisible(bounds, MARGIN, MARGIN)
            self.moved.emit()

    def zoom_in(self) -> None:
        self.zoom_by(ZOOM_STEP, self.rect().center())

    def zoom_out(self) -> None:
        self.zoom_by(1 / ZOOM_STEP, self.rect().center())

    def zoom_by(self, factor: float, anchor: QPoint) -> None:
        held = self.mapToScene(anchor)
        self._set_zoom(self.zoom * factor)
        self.pan(self.mapFromScene(held) - anchor)

    def pan(self, pixels: QPoint) -> None:
        self._fitted = False
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        across.setValue(across.value() + pixels.x())
        down.setValue(down.value() + pixels.y())
        self.moved.emit()

    def _set_zoom(self, zoom: float) -> None:
        zoom = min(max(zoom, LEAST_ZOOM), MOST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))

    def _bounds(self) -> QRectF:
        return self.graph_scene.bounds([*self.graph_scene.nodes, *self.graph_scene.links])

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position().toPoint())
            return
        pixels = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
        sideways = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not pixels.x()
        self.pan(-(pixels.transposed() if sideways else pixels))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A filter, because painting would run inside an override of `viewportEvent`, and PySide
        crashes on an exception in painting that was called from Python."""
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_by(1 + event.value(), event.position().toPoint())
            return True
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted:
            self.fit()
        self.moved.emit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        paint_floor(painter, QRectF(rect), self.zoom)
