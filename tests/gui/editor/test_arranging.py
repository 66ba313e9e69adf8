from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QRectF

from nnsim.engine.graph import SPACING, Graph, Link
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.gui.editor import edits
from nnsim.gui.editor.auto_layout import tidied
from nnsim.gui.editor.geometry import ROW, WIDTH, crossed, link_path


def places(graph):
    return {node.id: node.position for node in graph.nodes}


def overlapping(graph):
    pairs = combinations(places(graph).values(), 2)
    return any(abs(a[0] - b[0]) < WIDTH and abs(a[1] - b[1]) < ROW - 20 for a, b in pairs)


@st.composite
def graphs(draw, cycles=False):
    graph = Graph.chain([Add()] * draw(st.integers(0, 7)))
    ids = [node.id for node in graph.nodes]
    pairs = list(combinations(ids, 2))
    if cycles:
        pairs += [pair[::-1] for pair in pairs]
    chosen = draw(st.lists(st.sampled_from(pairs), unique=True, max_size=12))
    return graph.changed(links=[Link(source=a, target=b) for a, b in chosen])


@given(graphs())
def test_tidy_leads_every_link_to_the_right(graph):
    at = places(tidied(graph))
    assert all(at[link.source][0] < at[link.target][0] for link in graph.links)


@given(graphs(cycles=True))
def test_tidy_only_moves_nodes_and_keeps_them_apart(graph):
    assert tidied(graph).same_network(graph)
    assert not overlapping(tidied(graph))


def test_tidy_straightens_a_chain():
    chain = Graph.chain([Dense(), Dropout()])
    assert tidied(chain.moved({"dense1": (900, -300), "output": (-50, 40)})) == chain


def test_tidy_spreads_branches_evenly():
    graph = Graph.chain([Dense(), Add()]).added(Dense(), (0, 500))[0]
    graph = graph.linked(Link(source="input", target="dense2"))
    at = places(tidied(graph.linked(Link(source="dense2", target="add1"))))
    assert [at[id][1] for id in ("input", "dense1", "dense2", "add1")] == [0, -ROW / 2, ROW / 2, 0]


def test_neighbours_make_room_only_where_there_is_none():
    link = Link(source="input", target="dense1")
    graph, _ = edits.added_on(Graph.chain([Dense()]), Dropout(), link)
    assert places(graph) == places(Graph.chain([Dropout(), Dense()]))
    again, _ = edits.added_on(graph.removed(["dropout1"]), Dropout(), link)
    assert places(again) == places(graph)


@given(graphs(), st.data())
def test_a_new_layer_follows_its_source_and_takes_over_its_links(graph, data):
    source = data.draw(st.sampled_from([node.id for node in graph.nodes[:-1]]))
    after, id = edits.added_after(tidied(graph), Dense(), source)
    assert (after.sources(id), after.targets(id)) == ([source], graph.targets(source))


def test_a_layer_before_an_unlinked_output_feeds_it():
    graph, id = edits.added_after(Graph.chain().changed(links=()), Dense(), None)
    assert graph.links == (Link(source=id, target="output"),)
    assert not overlapping(graph)


def test_copies_never_cover_each_other():
    graph = Graph.chain([Dense(), Dropout()])
    piece = edits.piece_of(graph, ["input", "dense1", "dropout1"])
    for _ in range(3):
        graph, ids = edits.pasted(graph, piece)
    assert ids == ["dense4", "dropout4"]
    assert not overlapping(graph)


def test_a_link_arches_over_a_node_in_its_way():
    node = QRectF(SPACING, 0, WIDTH, 100)
    ends = QPointF(WIDTH, 24), QPointF(2 * SPACING, 24)
    assert crossed(link_path(*ends), [node])
    assert not crossed(link_path(*ends, [node]), [node])
