"""The items that show a graph, kept in step with it, and which of them are selected."""

from collections.abc import Iterable, Mapping
from functools import reduce

from PySide6.QtCore import QLineF, QObject, QPointF, QRectF, Signal
from PySide6.QtWidgets import QGraphicsScene

from nnsim.engine.graph import Graph, Link
from nnsim.engine.network import Weights
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.gui.editor import geometry
from nnsim.gui.editor.items import LinkItem, NodeItem
from nnsim.gui.editor.node_text import text_of
from nnsim.gui.shell import theme

Part = str | Link  # a node, by its id, or a link

REACH = 1e6  # so far that panning meets no edge


class Scene(QGraphicsScene):
    selected = Signal()

    def __init__(self, resolved: ResolvedGraph, parent: QObject) -> None:
        super().__init__(geometry.around(QPointF(), REACH), parent)
        self.setItemIndexMethod(self.ItemIndexMethod.NoIndex)
        self.resolved = resolved
        self.nodes: dict[str, NodeItem] = {}
        self.links: dict[Link, LinkItem] = {}
        self.selection: frozenset[Part] = frozenset()
        theme.on_change(self._recolour)

    @property
    def graph(self) -> Graph:
        return self.resolved.graph

    def show_graph(self, resolved: ResolvedGraph, names: Mapping[str, str]) -> None:
        self.resolved, graph = resolved, resolved.graph
        for id in self.nodes.keys() - {node.id for node in graph.nodes}:
            self.removeItem(self.nodes.pop(id))
        for link in self.links.keys() - set(graph.links):
            self.removeItem(self.links.pop(link))
        for node in graph.nodes:
            text = text_of(node, self.resolved, names)
            if node.id not in self.nodes:
                self.nodes[node.id] = NodeItem(text)
                self.addItem(self.nodes[node.id])
            elif self.nodes[node.id].text != text:
                self.nodes[node.id].show_text(text)
        for link in graph.links:
            if link not in self.links:
                self.links[link] = LinkItem()
                self.addItem(self.links[link])
        self.place({})
        self.select(part for part in self.selection if part in self.nodes or part in self.links)

    def place(self, dragged: Mapping[str, tuple[float, float]]) -> None:
        """Put every node where the graph has it, or where it is being dragged, and join them."""
        for node in self.graph.nodes:
            self.nodes[node.id].place(dragged.get(node.id, node.position), node.id in dragged)
        # Links must not dodge a node that is being brought to them.
        still = [item for id, item in self.nodes.items() if id not in dragged]
        for link, item in self.links.items():
            source, target = self.nodes[link.source], self.nodes[link.target]
            left, right = source.position[0] + geometry.WIDTH, target.position[0] - geometry.WIDTH
            near = still if left < right else []
            between = [node.box() for node in near if left < node.position[0] < right]
            spec = self.resolved.specs.get(link.source, "")
            unused = link.target in self.resolved.unused
            route = source.position, target.position, between, spec, unused
            if route != item.route:
                item.route = route
                path = geometry.link_path(source.port(True), target.port(False), between)
                item.show_link(path, str(spec), unused)

    def show_weights(self, weights: Weights, area: QRectF) -> None:
        """Refresh the pictures within an area."""
        for node in self.graph.nodes:
            item = self.nodes[node.id]
            if item.text.has_picture and item.box().intersects(area):
                item.picture.show_weights(node.layer, weights.get(node.id))

    def _recolour(self) -> None:
        for item in self.nodes.values():
            item.update()
            item.picture.redraw()
        self.update()

    def item(self, part: Part) -> NodeItem | LinkItem:
        return self.links[part] if isinstance(part, Link) else self.nodes[part]

    def bounds(self, parts: Iterable[Part]) -> QRectF:
        return reduce(QRectF.united, (self.item(part).box() for part in parts), QRectF())

    def parts(self) -> list[Part]:
        """Every node and link, from left to right and then from the top down."""

        def order(part: Part) -> tuple[float, float]:
            centre = self.item(part).box().center()
            return centre.x(), centre.y()

        parts: list[Part] = [*self.nodes, *self.links]
        return sorted(parts, key=order)

    def select(self, parts: Iterable[Part]) -> None:
        before, self.selection = self.selection, frozenset(parts)
        for part in before ^ self.selection:
            if part in self.nodes or part in self.links:
                self.item(part).set_selected(part in self.selection)
        if before != self.selection:
            self.selected.emit()

    def spoken(self, part: Part) -> str:
        """What a screen reader says for a node or a link."""
        if isinstance(part, Link):
            source, target = (self.nodes[id].text.title for id in (part.source, part.target))
            return f"Link from {source} to {target}."
        text = self.nodes[part].text
        sentences = [text.title, text.subtitle]
        for word, ids in (("From", self.graph.sources(part)), ("To", self.graph.targets(part))):
            if ids:
                sentences.append(f"{word} {' and '.join(self.nodes[id].text.title for id in ids)}")
        return " ".join([*(f"{each}." for each in sentences if each), text.note]).strip()

    @property
    def only_selected(self) -> Part | None:
        return next(iter(self.selection)) if len(self.selection) == 1 else None

    @property
    def selected_nodes(self) -> list[str]:
        return [node.id for node in self.graph.nodes if node.id in self.selection]

    @property
    def selected_links(self) -> list[Link]:
        return [link for link in self.graph.links if link in self.selection]

    def node_at(self, point: QPointF, reach: float = 0) -> str | None:
        area = geometry.around(point, reach + 0.5)
        hits = (id for id in reversed(self.nodes) if self.nodes[id].box().intersects(area))
        return next(hits, None)

    def port_at(self, point: QPointF, reach: float) -> tuple[str, bool] | None:
        """The node with a port near a point, and whether that port is its output."""
        for id, item in reversed(self.nodes.items()):
            for output, there in ((True, item.text.gives_output), (False, item.text.takes_input)):
                if there and QLineF(point, item.port(output)).length() <= reach:
                    return id, output
        return None

    def link_in(self, area: QRectF, point: QPointF) -> Link | None:
        """Of the links that cross an area, the one whose middle is nearest to a point."""
        return min(
            (link for link, item in self.links.items() if item.touches(area)),
            key=lambda link: QLineF(point, self.links[link].box().center()).length(),
            default=None,
        )
