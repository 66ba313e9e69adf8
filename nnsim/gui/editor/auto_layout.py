"""Arranging a graph in columns, from input on the left to output on the right."""

from collections import defaultdict
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from statistics import mean

from nnsim.engine.graph import SPACING, Graph, Position
from nnsim.gui.editor.geometry import ROW

_LONGEST_LINE, _FOLDED_LINE = 6, 5
_WIDE = SPACING + 20  # long networks are for pictures, whose shapes take room on a link


def tidied(graph: Graph) -> Graph:
    """Each node goes one column after its last source, as nearly level with its sources as it can.

    Nodes that are not on the way to the output are arranged the same way, below the rest.
    """
    used = graph.upstream(graph.output.id)
    used |= {node.id for node in graph.nodes if node.layer.place == "first"}
    column = _columns(graph)
    # Ties keep the order from top to bottom that the user gave them.
    ids = [node.id for node in sorted(graph.nodes, key=lambda node: node.position[1])]
    rows = _rows(graph, [id for id in ids if id in used], column)
    spare = _rows(graph, [id for id in ids if id not in used], column)
    drop = max(rows.values()) + 1 - min(spare.values(), default=0)
    rows |= {id: row + drop for id, row in spare.items()}
    positions: dict[str, Position] = {id: (column[id] * SPACING, rows[id] * ROW) for id in ids}
    return folded(graph.moved(positions))


def folded(graph: Graph) -> Graph:
    """A long straight line of layers, broken into lines like text so that it stays readable."""
    if len(graph.nodes) <= _LONGEST_LINE or len({node.position[1] for node in graph.nodes}) > 1:
        return graph
    line = sorted(graph.nodes, key=lambda node: node.position[0])
    if len(graph.links) >= len(line):  # branches would cross the breaks
        return graph
    length = min(_FOLDED_LINE, (len(line) + 1) // 2)
    places = {node.id: divmod(place, length) for place, node in enumerate(line)}
    return graph.moved({id: (x * _WIDE, y * ROW) for id, (y, x) in places.items()})


def _columns(graph: Graph) -> dict[str, int]:
    sources = {node.id: graph.sources(node.id) for node in graph.nodes}
    sorter = TopologicalSorter(sources)
    with suppress(CycleError):  # the sorter still hands out every node before the cycle
        sorter.prepare()
    waves: list[tuple[str, ...]] = []
    while ready := sorter.get_ready():
        waves.append(ready)
        sorter.done(*ready)
    column = {id: number for number, wave in enumerate(waves) for id in wave}
    rest = [id for id in sources if id not in column]
    column |= {id: number for number, id in enumerate(rest, len(waves))}
    # An output that nothing leads into yet still belongs at the right.
    used = graph.upstream(graph.output.id)
    if len(used) == 1:
        column[graph.output.id] = max(column.values()) + 1
    return column


def _rows(graph: Graph, ids: list[str], column: dict[str, int]) -> dict[str, float]:
    columns = defaultdict(list)
    for id in ids:
        columns[column[id]].append(id)
    rows: dict[str, float] = {}
    for _, members in sorted(columns.items()):
        wanted = {
            id: mean([rows[source] for source in graph.sources(id) if source in rows] or [0.0])
            for id in members
        }
        members.sort(key=wanted.__getitem__)
        spread = [wanted[members[0]]]
        for id in members[1:]:
            spread.append(max(wanted[id], spread[-1] + 1))
        # Crowding pushed them all one way; move the column back, to the nearest half row.
        back = round(2 * (mean(spread) - mean(wanted.values()))) / 2
        rows |= {id: row - back for id, row in zip(members, spread, strict=True)}
    return rows
