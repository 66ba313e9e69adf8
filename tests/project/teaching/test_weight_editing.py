from dataclasses import replace

import numpy as np
import pytest

import nnsim
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.rbf import RadialBasis
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.levenberg_marquardt import LevenbergMarquardt
from nnsim.engine.rules.perceptron import Perceptron
from nnsim.engine.rules.rprop import Rprop
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.files import shipped
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.teaching.backprop_walk import walk
from nnsim.project.teaching.neuron_values import Example, NeuronReader
from nnsim.project.teaching.weight_editing import (
    WeightEditor,
    WeightIndex,
    current,
    network_of,
    new_network,
)
from nnsim.project.teaching.wiring import Unit, Wiring
from nnsim.project.training_session import TrainingSession

XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0"
THREE = "a,b,y\n0,0,p\n0,1,q\n1,0,r\n1,1,p"
NUMBERS = "a,b,y\n0,0,0.5\n0,1,1.25\n1,0,2.5\n1,1,7.75"
TANH = Dense(units=3, activation="tanh")
FIRST, SECOND = WeightIndex("dense1", "weights", (0, 1)), WeightIndex("output", "weights", (2, 0))


def lesson(hidden=(TANH,), rule=None, table=XOR, output=None, **training):
    dataset = typed_dataset(table)
    training = Training(rule=rule or Sgd(rate=0.3), **{"epochs": 30} | training)
    return Project(dataset, Graph.chain(hidden, output), training), dataset.prepare(dataset.read())


def trained(project, prepared, resume=False):
    running = TrainingSession(project, prepared, resume)
    list(running)
    return project.with_run(running.finish())


def walked(project, prepared, row):
    editing = WeightEditor(project, prepared)
    network = network_of(project, editing.resolved, editing.weights)
    example = Example(prepared.encoded.examples, row, True)
    return walk(Wiring(editing.resolved, prepared.encoding), network, project.training, example)


def probs(project, prepared):
    return project.model.answer(prepared.raw).each[0].probs


def test_the_festival_neuron_answers_with_no_data_and_no_training():
    model = nnsim.load(shipped("samples") / "festival" / "project.nnsim")
    rows = {
        "good weather": [1, 0, 0, -9],
        "friend comes": [0, 1, 0, 0],
        "cheap ticket": [1, 0, 1, 9],
    }
    assert list(model.predict(rows)) == [1, 0, 1, 0]
    built = model.project.model
    assert not any(built.answer(built.encoding.read(rows)).unfamiliar)


@pytest.mark.parametrize("inputs, outputs", [([], ["y"]), (["a"], []), (["a", "A"], ["y"])])
def test_a_network_by_hand_needs_distinct_names(inputs, outputs):
    with pytest.raises(NnsimError):
        new_network(inputs, outputs)


def test_a_layer_added_to_a_network_by_hand_needs_no_training():
    project = new_network(["a"], ["y"], activation="linear")
    model = project.with_graph(Graph.chain([TANH], Output(activation="linear"))).model
    assert np.isfinite(model.answer(model.encoding.read({"a": 1})).each[0].values).all()


@pytest.mark.parametrize(
    "rule",
    [Sgd(decay=0.1), Adam(decay=0.1, averaging=True), Rprop(), LevenbergMarquardt()],
    ids=lambda rule: rule.kind,
)
def test_no_rule_moves_a_frozen_or_cut_connection(rule):
    project, prepared = lesson(rule=rule, table=NUMBERS)
    project = WeightEditor(WeightEditor(project, prepared).freeze(FIRST), prepared).cut(SECOND)
    before = project.weights
    for resume in (False, True):
        project = trained(project, prepared, resume)
        assert FIRST.of(project.weights) == FIRST.of(before) != 0
        assert SECOND.of(project.weights) == 0
    assert (project.weights["dense1"]["weights"][:, 0] != before["dense1"]["weights"][:, 0]).all()


@pytest.mark.parametrize("layer", [TANH, RadialBasis(units=3)], ids=lambda layer: layer.kind)
def test_train_starts_from_the_weights_on_show(layer):
    project, prepared = lesson([layer], Sgd(rate=1e-30), epochs=1)
    resolved = WeightEditor(project, prepared).resolved
    project = WeightEditor(project, prepared, current(project, resolved, prepared)).set(SECOND, 1.5)
    ended = trained(project, prepared)
    assert SECOND.of(ended.weights) == 1.5 and project.by_hand and not ended.by_hand
    for id, own in project.weights.items():
        for name, array in own.items():
            assert ended.weights[id][name] == pytest.approx(array, abs=1e-20)


def test_an_edit_after_training_is_no_runs_and_is_saved(tmp_path):
    project, prepared = lesson()
    project = trained(project, prepared)
    project_file.save(WeightEditor(project, prepared).cut(FIRST), tmp_path / "p.nnsim")
    edited = project_file.load(tmp_path / "p.nnsim")
    assert edited.current_run is None and edited.by_hand
    assert FIRST.of(edited.weights) == FIRST.of(edited.overrides.pinned) == 0
    assert FIRST.of(edited.runs[0].checkpoint.model.weights) == FIRST.of(project.weights) != 0
    assert not edited.brought_back(edited.runs[0]).overrides


def branched():
    graph = Graph.chain([TANH, Concatenate(), Dropout()])
    graph, id = graph.added(TANH, (0, 0))
    graph = graph.linked(Link(source="input", target=id))
    return graph.linked(Link(source=id, target="concatenate1")), id


@pytest.mark.parametrize(
    "graph, id",
    [
        (Graph.chain([TANH, TANH]), "dense1"),
        branched(),
        (Graph.chain([Elman(units=3)]), "elman1"),
        (Graph.chain([Lstm(units=3)]), "lstm1"),
    ],
)
def test_adding_a_neuron_keeps_the_answers_and_removing_it_the_weights(graph, id):
    project, prepared = lesson()
    project = trained(replace(project, graph=graph), prepared)
    more = WeightEditor(project, prepared).add_neuron(id)
    assert more.graph.node(id).layer.units == 4
    assert probs(more, prepared) == pytest.approx(probs(project, prepared), abs=1e-6)
    again = WeightEditor(more, prepared).remove_neuron(id, 3)
    for node, own in project.weights.items():
        assert all(np.array_equal(again.weights[node][name], own[name]) for name in own)


def test_removing_a_neuron_moves_what_was_frozen_and_keeps_the_first_weights():
    project, prepared = lesson()
    project = WeightEditor(project, prepared).cut(SECOND)
    fewer = WeightEditor(project, prepared).remove_neuron("dense1", 0)
    start = current(fewer.reset(), WeightEditor(fewer, prepared).resolved)
    assert np.array_equal(start["dense1"]["weights"], project.weights["dense1"]["weights"][:, 1:])
    assert np.isnan(fewer.overrides.pinned["output"]["weights"]).ravel().tolist() == [True, False]


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": Sgd(rate=0.3, decay=0.05)},
        {"rule": Adam(), "table": THREE},
        {"hidden": [TANH, TANH], "table": NUMBERS},
        {"table": THREE, "loss": "squared"},
        {"hidden": [], "rule": Perceptron(), "output": Output(activation="step")},
    ],
)
@pytest.mark.parametrize("row", [1, 3])
def test_the_walk_tells_the_update_that_training_makes(settings, row):
    project, prepared = lesson(**settings, epochs=1)
    found = walked(project, prepared, row)
    alone = replace(prepared, parts=replace(prepared.parts, training=np.array([row])))
    running = TrainingSession(project, alone)
    before = running.trainer.network.snapshot()
    list(running)
    after = running.trainer.network.snapshot()
    changes = {line.places[0]: line.value for line in found.lines if line.phase == "Changes"}
    assert len(changes) == running.trainer.network.flat.size
    assert changes == {place: place.of(after) - place.of(before) for place in changes}
    applied = WeightEditor(project, prepared).step(found.seen.weights, found.after)
    assert all(place.of(applied.weights) == place.of(after) for place in changes)


def test_the_walk_has_the_textbook_numbers():
    project, prepared = lesson([Dense(units=1, activation="sigmoid")], Sgd(rate=0.5))
    for node, name, at, value in [
        ("dense1", "weights", (0, 0), 0.5),
        ("dense1", "weights", (1, 0), 1.5),
        ("output", "weights", (0, 0), 2),
    ]:
        project = WeightEditor(project, prepared).set(WeightIndex(node, name, at), value)
    numbers = {line.title: line.numbers for line in walked(project, prepared, 1).lines}
    assert numbers["Sum of h1"] == "(−1) × 0.5 + 1 × 1.5 + 0 = 1"
    assert numbers["Output of h1"] == "sigmoid(1) = 0.7311"
    assert numbers["Loss of this example"] == "1 × log(1 / 0.8119) = 0.2084"
    assert numbers["Delta of y"] == "0.8119 − 1 = −0.1881"
    assert numbers["Delta of h1"] == "2 × (−0.1881) × 0.1966 = −0.07398"
    assert numbers["Weight from b to h1"] == (
        "−0.5 × (−0.07398) × 1 = 0.03699, so the weight goes from 1.5 to 1.537"
    )


def test_with_dropout_the_walk_and_its_update_silence_the_same_neurons():
    project, prepared = lesson([Dense(units=12, activation="tanh"), Dropout(fraction=0.5)])
    found = walked(project, prepared, 1)
    assert 0 < np.count_nonzero(found.seen.values["dropout1"]) < 12
    assert {line.rule for line in found.lines if line.phase == "Changes"} == {
        "change = −learning rate × gradient, where gradient = delta × input"
    }


def test_context_units_hold_what_the_last_step_was_fed():
    project, prepared = lesson([Elman(units=3, memory=0.5)])
    editing = WeightEditor(project, prepared)
    wiring = Wiring(editing.resolved, prepared.encoding)
    looker = NeuronReader(wiring, network_of(project, editing.resolved, {}), prepared)
    seen, unit = (
        looker.look(editing.weights, Example(prepared.encoded.examples, 1)),
        Unit("elman1", 2),
    )
    terms = [seen.value(c.source) * c.place.of(seen.weights) for c in wiring.connections(unit)]
    assert len(terms) == 5 and np.tanh(sum(terms)) == pytest.approx(seen.value(unit), abs=1e-5)
