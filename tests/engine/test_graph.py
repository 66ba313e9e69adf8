import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.network import Network, missing
from nnsim.engine.resolved_graph import NO_DATA, resolve, why_not_link
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.tensors import ArrayExamples

rng = np.random.default_rng(0)
EXAMPLES = ArrayExamples(rng.random((9, 3), np.float32), rng.random((9, 2), np.float32))
SPECS = EXAMPLES.specs
CHAIN = Graph.chain([Dense(units=4), Add(), Dense(units=5)])


def link(source, target):
    return Link(source=source, target=target)


def order(graph):
    return [node.id for node in resolve(graph, SPECS).checked().order]


def test_inserting_and_removing_a_layer_keep_the_chain_whole():
    graph, id = CHAIN.added(Dropout(), (0, 0))
    assert resolve(graph, SPECS).unused == {id} and order(graph) == order(CHAIN)
    graph = graph.inserted(id, link("input", "dense1"))
    assert order(graph) == ["input", id, "dense1", "add1", "dense2", "output"]
    assert order(graph.removed([id, "add1", "dense1", "output"])) == ["input", "dense2", "output"]


def test_a_link_replaces_the_old_one_unless_the_layer_merges():
    assert CHAIN.linked(link("input", "dense2")).sources("dense2") == ["input"]
    assert CHAIN.linked(link("input", "add1")).sources("add1") == ["dense1", "input"]


def test_moving_keeps_the_network_and_changing_keeps_the_weights_that_fit():
    assert CHAIN.moved({"dense1": (5, 5)}).same_network(CHAIN)
    wider = CHAIN.with_layer("dense2", Dense(units=6))
    assert not wider.same_network(CHAIN)
    weights = Network(resolve(CHAIN, SPECS)).snapshot()
    assert missing(resolve(wider, SPECS), weights) == ["dense2", "output"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"nodes": CHAIN.nodes * 2}, "same id"),
        ({"links": [link("input", "nothing")]}, "not there"),
        ({"nodes": CHAIN.nodes[:1], "links": ()}, "exactly one output"),
    ],
)
def test_a_graph_that_is_not_whole_cannot_be_made(change, cause):
    with pytest.raises(NnsimError, match=cause):
        CHAIN.changed(**change)


@pytest.mark.parametrize(
    ("graph", "id", "cause"),
    [
        (CHAIN.linked(link("dense2", "add1")), "add1", "cycle (Add → Dense → Add)"),
        (CHAIN.linked(link("dense1", "dense1")), "dense1", "cycle (Dense → Dense)"),
        (CHAIN.linked(link("input", "add1")), "add1", "gets 4 and 3"),
        (CHAIN.unlinked([link("add1", "dense2")]), "dense2", "Nothing is linked"),
        (CHAIN.changed(links=[*CHAIN.links, link("input", "dense2")]), "dense2", "Too many"),
        (Graph.chain([Dense(units=16384)] * 2), "dense2", "the limit is"),
    ],
)
def test_a_fault_is_on_its_node_and_names_the_cause(graph, id, cause):
    resolved = resolve(graph, SPECS)
    assert cause in resolved.faults[id] and cause in resolved.fault
    with pytest.raises(NnsimError):
        Network(resolved)


def test_without_data_the_fault_is_on_the_input():
    assert list(resolve(CHAIN, NO_DATA).faults) == ["input"]


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("dense2", "dense1", "cycle"),
        ("output", "add1", "last layer"),
        ("dense1", "input", "first layer"),
        ("input", "dense1", "already"),
        ("input", "add1", "one size"),
    ],
)
def test_a_link_that_cannot_work_is_refused_with_the_reason(source, target, cause):
    assert cause in why_not_link(CHAIN, link(source, target), SPECS)


@st.composite
def graphs(draw):
    """A chain of any hidden layers, with any further links that the editor would allow."""
    kinds = st.sampled_from([kind for kind in LAYERS.values() if kind.place == "hidden"])
    graph = Graph.chain([kind() for kind in draw(st.lists(kinds, max_size=7))])
    ids = st.sampled_from([node.id for node in graph.nodes])
    for new in draw(st.lists(st.builds(link, ids, ids), min_size=6, max_size=20)):
        if why_not_link(graph, new, SPECS) is None:
            graph = graph.linked(new)
    return graph


@given(graphs())
def test_any_valid_graph_trains_a_step(graph):
    resolved = resolve(graph, SPECS)
    assume(not resolved.fault)
    network, rows = Network(resolved), np.arange(9)
    before = network.flat.copy()
    list(trainer := Trainer(network, Training(epochs=1), EXAMPLES, rows, rows[:0]))
    assert trainer.stop == "epochs"
    assert np.isfinite(network.flat).all() and (network.flat != before).any()
