"""One class for each thing that can be under way on the canvas. Points are in the scene's units.

A gesture only previews. It changes the graph once, when it finishes, so it is one undo step.
"""

from abc import ABC, abstractmethod
from collections import deque

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from nnsim.engine.graph import Link, Position
from nnsim.engine.layer import Layer
from nnsim.engine.resolved_graph import why_not_link
from nnsim.gui.editor import edits, geometry
from nnsim.gui.editor.editing_view import EditingView
from nnsim.gui.editor.items import LinkItem
from nnsim.gui.editor.painter import paint_band
from nnsim.gui.editor.scene import Part


class Gesture(ABC):
    pans = True  # the view, while the pointer is held at its edge

    def __init__(self, canvas: EditingView) -> None:
        self.canvas = canvas
        self.scene = canvas.graph_scene
        self.target: Part | None = None

    @abstractmethod
    def move(self, point: QPointF) -> None:
        """Follow the pointer."""

    def finish(self) -> None:  # noqa: B027
        """Take effect. This comes after `clear`, unless the gesture was cancelled."""

    def clear(self) -> None:
        """Take the preview away."""
        if self.target is not None:
            self.scene.item(self.target).light(None)

    def is_drag(self, start: QPointF, point: QPointF) -> bool:
        """Whether the pointer has come too far for a click."""
        pixels = QLineF(start, point).length() * self.canvas.zoom
        return pixels >= QApplication.startDragDistance() / 2

    def aim(self, target: Part | None, colour: str = "accent") -> None:
        """Light up what the gesture would act on."""
        if self.target is not None:
            self.scene.item(self.target).light(None)
        self.target = target
        if target is not None:
            self.scene.item(target).light(colour)


class Pan(Gesture):
    pans = False

    def __init__(self, canvas: EditingView, point: QPointF) -> None:
        super().__init__(canvas)
        self._held = point
        canvas.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def move(self, point: QPointF) -> None:
        self.canvas.pan(((self._held - point) * self.canvas.zoom).toPoint())


class _Band(QGraphicsRectItem):
    def paint(self, painter: QPainter, *_: object) -> None:
        paint_band(painter, self.rect())


class RubberBand(Gesture):
    """Adds what it touches to the selection that it started with."""

    def __init__(self, canvas: EditingView, point: QPointF) -> None:
        super().__init__(canvas)
        self._start = point
        self._kept = self.scene.selection
        self._band = _Band()
        self._band.setZValue(2)
        self.scene.addItem(self._band)

    def move(self, point: QPointF) -> None:
        area = QRectF(self._start, point).normalized()
        self._band.setRect(area)
        nodes = [id for id, item in self.scene.nodes.items() if item.box().intersects(area)]
        # Links only when no node is caught: deleting layers should join their neighbours.
        links = [link for link, item in self.scene.links.items() if item.touches(area)]
        self.scene.select([*self._kept, *(nodes or links)])

    def clear(self) -> None:
        self.scene.removeItem(self._band)


class MoveNodes(Gesture):
    """Drags the selected nodes. A single unlinked one can be let go on a link to insert it."""

    def __init__(self, canvas: EditingView, point: QPointF, id: str) -> None:
        super().__init__(canvas)
        self._start, self._id = point, id
        self._origins = {id: self.scene.nodes[id].pos() for id in self.scene.selected_nodes}
        self._places: dict[str, Position] = {}
        graph = self.scene.graph
        loose = graph.node(id).layer.place == "hidden" and not graph.sources(id) + graph.targets(id)
        self._inserts = loose and len(self._origins) == 1

    def move(self, point: QPointF) -> None:
        if not (self._places or self.is_drag(self._start, point)):
            return
        offset = point - self._start
        self._places = {id: geometry.snapped(at + offset) for id, at in self._origins.items()}
        self.scene.place(self._places)
        if self._inserts:
            self.aim(self.scene.link_in(self.scene.nodes[self._id].box(), point))

    def clear(self) -> None:
        super().clear()
        self.scene.place({})

    def finish(self) -> None:
        graph, title = self.scene.graph, self.scene.nodes[self._id].text.title
        if isinstance(self.target, Link):
            self.canvas.edit(f"Insert {title}", edits.inserted(graph, self._id, self.target))
        elif self._places:
            what = title if len(self._places) == 1 else "layers"
            self.canvas.edit(f"Move {what}", graph.moved(self._places))
        else:
            self.scene.select([self._id])


class DrawLink(Gesture):
    """Draws a link from a node's output, or backwards from its input, to any part of another."""

    name = "Link layers"
    advice = ""  # on how to go on

    def __init__(self, canvas: EditingView, id: str, forwards: bool = True) -> None:
        super().__init__(canvas)
        self._graph = self.scene.graph  # what the link is added to
        self._id, self._forwards = id, forwards
        self._left_home = False
        self._refusal: str | None = None
        self._wire = LinkItem()
        self.scene.addItem(self._wire)

    def move(self, point: QPointF) -> None:
        over = self.scene.node_at(point, self.canvas.reach)
        self._left_home |= over != self._id
        if not self._left_home:
            over = None
        if over != self.target:
            self.choose(over)
        if over is None:
            self._stretch_to(point)

    def choose(self, id: str | None) -> None:
        self._refusal = self._why_not_to(id) if id else None
        self.aim(id, "danger" if self._refusal else "accent")
        self._explain()
        if id is not None:
            self._stretch_to(self.scene.nodes[id].port(output=not self._forwards))

    def _why_not_to(self, other: str) -> str | None:
        return why_not_link(self._graph, self._link(other), self.scene.resolved.data)

    def _link(self, other: str) -> Link:
        source, target = (self._id, other) if self._forwards else (other, self._id)
        return Link(source=source, target=target)

    def _stretch_to(self, point: QPointF) -> None:
        port = self.scene.nodes[self._id].port(self._forwards)
        start, end = (port, point) if self._forwards else (point, port)
        boxes = (item.box() for item in self.scene.nodes.values())
        self._wire.show_link(geometry.link_path(start, end, boxes))
        self._wire.light("danger" if self._refusal else "accent")

    def _explain(self) -> None:
        if self._refusal:
            self.canvas.say(self._refusal, "error", self.target)
        else:
            self.canvas.say(f"{self._replacement()} {self.advice}".strip(), "info", self.target)

    def _replacement(self) -> str:
        """Whoever leads a second branch into a layer may well mean to keep both."""
        if not isinstance(self.target, str):
            return ""
        node = self._graph.node(self._link(self.target).target)
        if node.layer.merges or not self._graph.sources(node.id):
            return ""
        return (
            f"{node.layer.title} takes one link, so this one replaces the other. "
            "To join branches, put Concatenate before it."
        )

    def clear(self) -> None:
        super().clear()
        self.scene.removeItem(self._wire)
        self.canvas.say("")

    def finish(self) -> None:
        if self._refusal:
            self._explain()
        elif isinstance(self.target, str):
            replacement = self._replacement()
            self.canvas.edit(self.name, self._graph.linked(self._link(self.target)))
            self.canvas.say(replacement, "info", self.target)


class MoveLink(DrawLink):
    """Picks up the nearer end of a link. Let go over no other layer, it goes back."""

    name = "Move a link"

    def __init__(self, canvas: EditingView, point: QPointF, link: Link) -> None:
        item = canvas.graph_scene.links[link]
        to_source, to_target = (QLineF(point, item.path.pointAtPercent(t)).length() for t in (0, 1))
        forwards = to_target <= to_source
        super().__init__(canvas, link.source if forwards else link.target, forwards)
        self._graph = self._graph.unlinked([link])
        self._start, self._old, self._item = point, link, item

    def move(self, point: QPointF) -> None:
        if self.is_drag(self._start, point):
            self._item.hide()
        if not self._item.isVisible():
            super().move(point)

    def clear(self) -> None:
        super().clear()
        self._item.show()

    def finish(self) -> None:
        if isinstance(self.target, str) and self._link(self.target) != self._old:
            super().finish()


class LinkByKeys(DrawLink):
    """The same without a button held: the arrow keys choose the other node."""

    pans = False
    advice = "Arrow keys choose a layer. Enter links to it; Esc cancels."

    def __init__(self, canvas: EditingView, id: str) -> None:
        super().__init__(canvas, id)
        nodes = [part for part in self.scene.parts() if isinstance(part, str)]
        self._others = deque(nodes[nodes.index(id) + 1 :] + nodes[: nodes.index(id)])
        possible = (n for n, other in enumerate(self._others) if not self._why_not_to(other))
        self.step(next(possible, 0))

    def step(self, by: int) -> None:
        self._others.rotate(-by)
        self.canvas.reveal([self._others[0]])
        self.choose(self._others[0])


class DropLayer(Gesture):
    """A layer on its way from the palette, to the floor or into a link."""

    def __init__(self, canvas: EditingView, layer: Layer) -> None:
        super().__init__(canvas)
        self._layer = layer
        self._point = QPointF()

    def move(self, point: QPointF) -> None:
        self._point = point
        # Generous, so that anywhere between two nodes, or on one, finds the link beside it.
        near = QRectF(-geometry.WIDTH / 2, -80, geometry.WIDTH, 120).translated(point)
        self.aim(self.scene.link_in(near, point))

    def finish(self) -> None:
        if self._layer.place == "last":
            self.canvas.ending_wanted.emit(self._layer)
            return
        if isinstance(self.target, Link):
            graph, id = edits.added_on(self.scene.graph, self._layer, self.target)
        else:
            middle = geometry.OUT_PORT - QPointF(geometry.WIDTH / 2, 0)
            corner = geometry.snapped(self._point - middle)
            graph, id = edits.added_at(self.scene.graph, self._layer, corner)
        self.canvas.edit(f"Add {self._layer.title}", graph, [id])
