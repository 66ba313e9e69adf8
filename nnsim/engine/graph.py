"""Layers and the links between them: a plain immutable value with no weights."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from nnsim.engine.layer import Layer
from nnsim.engine.layers import AnyLayer
from nnsim.engine.layers.input import Input
from nnsim.engine.layers.output import Output
from nnsim.settings import Settings

MAX_NODES = 1000
MAX_LINKS = 10_000
SPACING = 210.0  # from one node of a chain to the next, on the canvas

Position = tuple[float, float]


class Node(Settings):
    id: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,63}$")]
    layer: AnyLayer
    position: Position = (0.0, 0.0)


class Link(Settings):
    source: str
    target: str


class Graph(Settings):
    """A merging layer takes its inputs in the order of their links."""

    nodes: Annotated[tuple[Node, ...], Field(max_length=MAX_NODES)]
    links: Annotated[tuple[Link, ...], Field(max_length=MAX_LINKS)] = ()

    @model_validator(mode="after")
    def _whole(self) -> Self:
        ids = {node.id for node in self.nodes}
        if len(ids) < len(self.nodes):
            raise ValueError("Two layers have the same id.")
        if any(link.source not in ids or link.target not in ids for link in self.links):
            raise ValueError("A link leads to a layer that is not there.")
        if sum(node.layer.place == "last" for node in self.nodes) != 1:
            raise ValueError("A graph has exactly one output layer.")
        return self

    @classmethod
    def chain(cls, hidden: Sequence[Layer] = (), output: Layer | None = None) -> "Graph":
        """Input, the hidden layers one after another, and output."""
        nodes: list[Node] = []
        for step, layer in enumerate([Input(), *hidden, output or Output()]):
            name = _unused_id(layer, nodes)
            nodes.append(Node.checked(id=name, layer=layer, position=(step * SPACING, 0.0)))
        links = [Link(source=a.id, target=b.id) for a, b in pairwise(nodes)]
        return cls.checked(nodes=nodes, links=links)

    def node(self, id: str) -> Node:
        return next(node for node in self.nodes if node.id == id)

    @property
    def output(self) -> Node:
        return next(node for node in self.nodes if node.layer.place == "last")

    def sources(self, id: str) -> list[str]:
        return [link.source for link in self.links if link.target == id]

    def targets(self, id: str) -> list[str]:
        return [link.target for link in self.links if link.source == id]

    def upstream(self, id: str) -> set[str]:
        """The node and every node whose output reaches it."""
        sources: dict[str, list[str]] = {}
        for link in self.links:
            sources.setdefault(link.target, []).append(link.source)
        found, waiting = {id}, [id]
        while waiting:
            fresh = set(sources.get(waiting.pop(), ())) - found
            found |= fresh
            waiting += fresh
        return found

    def wants(self) -> dict[str, object]:
        """The settings of the dataset that the layers in use ask for."""
        used = self.upstream(self.output.id)
        layers = [node.layer for node in self.nodes if node.id in used]
        return {name: value for layer in layers for name, value in layer.wants.items()}

    def same_network(self, other: "Graph") -> bool:
        """Whether the two differ in nothing but where their nodes are drawn."""
        mine, theirs = ({node.id: node.layer for node in graph.nodes} for graph in (self, other))
        return mine == theirs and self.links == other.links

    def added(self, layer: Layer, position: Position) -> tuple["Graph", str]:
        """The graph with one more node, not yet linked, and that node's id."""
        node = Node.checked(id=_unused_id(layer, self.nodes), layer=layer, position=position)
        return self.changed(nodes=(*self.nodes, node)), node.id

    def linked(self, link: Link) -> "Graph":
        """With one more link. Into a layer that takes one input, it replaces the link there."""
        merges = self.node(link.target).layer.merges
        kept = [old for old in self.links if old != link and (merges or old.target != link.target)]
        return self.changed(links=(*kept, link))

    def unlinked(self, links: Iterable[Link]) -> "Graph":
        gone = set(links)
        return self.changed(links=[link for link in self.links if link not in gone])

    def inserted(self, id: str, link: Link) -> "Graph":
        """With the link led through a node."""
        into, onward = Link(source=link.source, target=id), Link(source=id, target=link.target)
        links = [onward if old == link else old for old in self.links]
        return self.changed(links=links).linked(into)

    def removed(self, ids: Iterable[str]) -> "Graph":
        """Without these hidden layers. What one of them fed is fed by its first source instead."""
        gone = [id for id in ids if self.node(id).layer.place == "hidden"]
        pairs = [(link.source, link.target) for link in self.links]
        for id in gone:
            before = next((source for source, target in pairs if target == id), id)
            pairs = [(before if source == id else source, target) for source, target in pairs]
            pairs = [pair for pair in dict.fromkeys(pairs) if id not in pair]
        return self.changed(
            nodes=[node for node in self.nodes if node.id not in gone],
            links=[Link(source=source, target=target) for source, target in pairs],
        )

    def with_layer(self, id: str, layer: Layer) -> "Graph":
        return self.changed(nodes=[n.changed(layer=layer) if n.id == id else n for n in self.nodes])

    def moved(self, positions: Mapping[str, Position]) -> "Graph":
        nodes = [n.changed(position=to) if (to := positions.get(n.id)) else n for n in self.nodes]
        return self.changed(nodes=nodes)


def _unused_id(layer: Layer, nodes: Sequence[Node]) -> str:
    """`dense1`, `dense2` and so on; the input and output are just `input` and `output`."""
    taken = {node.id for node in nodes}
    if layer.place != "hidden" and layer.kind not in taken:
        return layer.kind
    return next(name for number in count(1) if (name := f"{layer.kind}{number}") not in taken)
