"""The network as a picture, from the input at the top to the output at the bottom."""

from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from nnsim.engine.graph import Node
from nnsim.engine.resolved_graph import ResolvedGraph

WIDTH, HEIGHT = 204, 46  # of a layer's box
_GAP, _TRACK, _STEP = 18, 14, 80  # between boxes, for a passing link, and from row to row


class Box(NamedTuple):
    x: float
    y: float
    node: Node


class Wire(NamedTuple):
    path: str
    x: float  # of its label
    y: float
    shape: str


class Picture(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    wires: list[Wire]


def shape_of(resolved: ResolvedGraph, id: str) -> str:
    return " × ".join(f"{side:,}" for side in resolved.specs[id].shape)


def picture(resolved: ResolvedGraph) -> Picture:
    """A link that passes a row has a track of its own there, so that it runs through no box."""
    depth: dict[str, int] = {}
    for node in resolved.order:
        depth[node.id] = max((depth[id] + 1 for id in resolved.sources[node.id]), default=0)
    above: dict[str, list[str]] = {node.id: [] for node in resolved.order}
    routes = []
    for node in resolved.order:
        for source in resolved.sources[node.id]:
            tracks = {f"{source} {row}": row for row in range(depth[source] + 1, depth[node.id])}
            depth |= tracks
            routes.append([source, *tracks, node.id])
            for upper, lower in pairwise(routes[-1]):
                above.setdefault(lower, []).append(upper)

    middle: dict[str, float] = {}
    widest = 0.0
    for row in range(max(depth.values()) + 1):
        members = [id for id in depth if depth[id] == row]
        members.sort(key=lambda id: mean([middle[upper] for upper in above[id]] or [0]))
        widths = [(WIDTH if id in resolved.sources else _TRACK) + _GAP for id in members]
        widest, left = max(widest, sum(widths)), -sum(widths) / 2
        for id, width in zip(members, widths, strict=True):
            middle[id], left = left + width / 2, left + width

    def top(id: str) -> tuple[float, float]:
        return middle[id] + widest / 2, depth[id] * _STEP + 2

    wires = []
    for route in routes:
        path, label = "", None
        for (x, y), (to_x, to_y) in pairwise(map(top, route)):
            half = (y + HEIGHT + to_y) / 2
            path += f"{'L' if path else 'M'}{x} {y + HEIGHT}C{x} {half} {to_x} {half} {to_x} {to_y}"
            label = label or ((x + to_x) / 2, half)
        assert label is not None
        wires.append(Wire(path, *label, shape_of(resolved, route[0])))
    boxes = [Box(top(node.id)[0] - WIDTH / 2, top(node.id)[1], node) for node in resolved.order]
    return Picture(widest, max(depth.values()) * _STEP + HEIGHT + 4, boxes, wires)
