"""Edits that also decide where nodes go. Each takes a graph and returns a new one."""

from collections.abc import Collection, Iterable, Sequence

from pydantic import field_validator

from nnsim.engine.graph import SPACING, Graph, Link, Node, Position
from nnsim.engine.layer import Layer
from nnsim.gui.editor.geometry import GRID, ROW, WIDTH
from nnsim.settings import Settings


def added_on(graph: Graph, layer: Layer, link: Link) -> tuple[Graph, str]:
    graph, id = graph.added(layer, (0, 0))
    return inserted(graph, id, link), id


def inserted(graph: Graph, id: str, link: Link) -> Graph:
    """With a link led through an unlinked node. What follows moves right to make room."""
    (left, high), (right, low) = (graph.node(end).position for end in (link.source, link.target))
    if right < left and low > high:  # at the break of a folded line, there is room at its end
        return _settled(graph.inserted(id, link), id, (left + SPACING, high))
    graph = _pushed(graph, [link.target], left + 2 * SPACING - right, keep=link.source)
    middle = max(left + SPACING, (left + right) / 2), (high + low) / 2
    return _settled(graph.inserted(id, link), id, middle)


def added_after(graph: Graph, layer: Layer, source: str | None) -> tuple[Graph, str]:
    """With a new layer that follows a node, or else comes just before the output."""
    output = graph.output
    if source is None or source == output.id:
        source = next(iter(graph.sources(output.id)), None)
        if source is not None:
            return added_on(graph, layer, Link(source=source, target=output.id))
        graph, id = graph.added(layer, output.position)
        graph = _pushed(graph, [output.id], SPACING, keep=id)
        return graph.linked(Link(source=id, target=output.id)), id

    (x, y), targets = graph.node(source).position, graph.targets(source)
    nearest = min((graph.node(target).position[0] for target in targets), default=x)
    graph, id = _pushed(graph, targets, x + 2 * SPACING - nearest, keep=source).added(layer, (x, y))
    links = [link.changed(source=id) if link.source == source else link for link in graph.links]
    graph = graph.changed(links=[*links, Link(source=source, target=id)])
    return _settled(graph, id, (x + SPACING, y)), id


def added_at(graph: Graph, layer: Layer, position: Position) -> tuple[Graph, str]:
    """With a new, unlinked layer in the first free space at or below a position."""
    graph, id = graph.added(layer, position)
    return _settled(graph, id, position), id


def cleared(graph: Graph) -> Graph:
    """With only its ends, and room between them for a few layers."""
    graph = graph.removed(node.id for node in graph.nodes)
    inputs = [node.id for node in graph.nodes if node.layer.place == "first"]
    places: dict[str, Position] = {id: (0, row * ROW) for row, id in enumerate(inputs)}
    return graph.moved(places | {graph.output.id: (4 * SPACING, 0)})


class Piece(Settings):
    """Some hidden layers and the links among them: what the clipboard holds."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]

    @field_validator("nodes")
    @classmethod
    def _hidden_only(cls, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(node for node in nodes if node.layer.place == "hidden")


def piece_of(graph: Graph, ids: Collection[str]) -> Piece:
    return Piece(
        nodes=tuple(node for node in graph.nodes if node.id in ids),
        links=tuple(link for link in graph.links if link.source in ids and link.target in ids),
    )


def pasted(graph: Graph, piece: Piece) -> tuple[Graph, list[str]]:
    """With a copy of the piece in the first free space at or below where it came from."""
    drop = _drop_needed([node.position for node in piece.nodes], graph.nodes)
    ids: dict[str, str] = {}
    for node in piece.nodes:
        graph, ids[node.id] = graph.added(node.layer, (node.position[0], node.position[1] + drop))
    inner = (link for link in piece.links if link.source in ids and link.target in ids)
    links = dict.fromkeys(Link(source=ids[link.source], target=ids[link.target]) for link in inner)
    return graph.changed(links=(*graph.links, *links)), list(ids.values())


def shifted(graph: Graph, ids: Iterable[str], across: float, down: float) -> Graph:
    chosen = set(ids)
    places = {node.id: node.position for node in graph.nodes if node.id in chosen}
    return graph.moved({id: (x + across, y + down) for id, (x, y) in places.items()})


def _pushed(graph: Graph, ids: Iterable[str], distance: float, keep: str) -> Graph:
    """With these nodes, and all that they feed, further right."""
    if distance <= 0:
        return graph
    found, waiting = {keep}, list(ids)
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += graph.targets(id)
    return shifted(graph, found - {keep}, distance, 0)


def _settled(graph: Graph, id: str, position: Position) -> Graph:
    """With a node at a position, or as far below it as is needed to cover no other."""
    x, y = (round(part / GRID) * GRID for part in position)
    drop = _drop_needed([(x, y)], [node for node in graph.nodes if node.id != id])
    return graph.moved({id: (x, y + drop)})


def _drop_needed(positions: Sequence[Position], others: Sequence[Node]) -> float:
    gaps = [
        other.position[1] - y
        for x, y in positions
        for other in others
        if abs(other.position[0] - x) < WIDTH + GRID
    ]
    drop = 0.0
    for gap in sorted(gaps):
        if abs(gap - drop) < ROW - 2 * GRID:
            drop = gap + ROW
    return drop
