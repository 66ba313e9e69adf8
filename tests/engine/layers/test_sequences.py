"""What sequences, streams and sparse rows promise, beyond right gradients."""

import numpy as np
import pytest

from nnsim.engine.batch_loader import BatchLoader
from nnsim.engine.graph import Graph, Link
from nnsim.engine.inference import Inference
from nnsim.engine.layers.activation import Activation
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.embedding import Embedding
from nnsim.engine.layers.gru import Gru
from nnsim.engine.layers.input import Input
from nnsim.engine.layers.jordan import Jordan
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.layers.timepool import TimePool
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.engine.ops import projection
from nnsim.engine.probe import Probe
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.shards import Shard
from nnsim.engine.stepper import Stepper
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, StreamExamples, TensorSpec
from tests.engine.held_examples import Held

RECURRENT = [Lstm(units=5), Gru(units=18), Elman(units=5, memory=0.5), Jordan(units=5, memory=0.3)]
NUMBERS, YES_OR_NO = TensorSpec((2,)), TensorSpec((1,), ((0, 1),))


def network_of(layers, specs, seed=0):
    return Network(resolve(Graph.chain(layers), specs), seed=seed)


def trained(network, examples, rule, epochs, count=None):
    rows = np.arange(count or len(examples))
    list(trainer := Trainer(network, Training(rule=rule, epochs=epochs), examples, rows, rows[:0]))
    return trainer.network


def answers(network, examples):
    return Inference(network, examples, np.arange(len(examples)), False).run()


def answers_and_gradient(layers, examples, rows):
    """The padding of every buffer is spoilt first, so that reading it would show."""
    network = network_of(layers, examples.specs)
    gradient, whole = np.zeros_like(network.flat), Shard(0, len(rows), len(rows))
    bound = network.bind(len(rows), gradient)
    for value in bound.values.values():
        for array in (value.data, value.gradient):
            if array is not None and value.lengths is not None:
                array.fill(np.nan)
    batch, forward = BatchLoader(examples, rows).forward(bound, whole, True)
    loss, output = Loss("auto", examples.specs.target, examples.specs.target), bound.output
    compared = output.data, batch.target, batch.weights, output.gradient, np.zeros(2), whole
    Program([*forward, *loss.bind_shard(*compared), *bound.backward])()
    return output.data, gradient


@pytest.mark.parametrize(
    "layers",
    [
        *([layer, Dropout(), layer] for layer in RECURRENT),
        *([Dense(), Activation(), TimePool(keep=keep)] for keep in ("largest", "average", "last")),
        [TimeDelay(padding=1), TimeDelay(width=2, padding=2), TimePool(keep="average")],
    ],
    ids=lambda layers: "-".join(layer.kind for layer in layers),
)
def test_padding_changes_no_answer_and_no_gradient(layers):
    rng, lengths = np.random.default_rng(0), np.array([3, 7, 1, 7, 4])
    x, y = rng.normal(size=(5, 12, 3)), rng.normal(size=(5, 2))
    specs = DataSpec({MAIN_INPUT: TensorSpec((12, 3), ragged=True)}, NUMBERS)
    together = answers_and_gradient(layers, Held(specs, {MAIN_INPUT: x}, y, lengths), np.arange(5))
    alone = [
        answers_and_gradient(layers, ArrayExamples(x[:, :n].astype("f4"), y.astype("f4")), [row])
        for row, n in enumerate(lengths)
    ]
    np.testing.assert_allclose(together[0], [outputs[0] for outputs, _ in alone], atol=1e-5)
    np.testing.assert_allclose(together[1], np.mean([g for _, g in alone], axis=0), atol=1e-5)


def test_padding_has_no_part_in_a_loss_at_every_step():
    rng, lengths = np.random.default_rng(0), np.array([3, 6, 1])
    x, y = rng.normal(size=(3, 20, 3)), rng.normal(size=(3, 20, 2))

    def gradient(steps):
        specs = DataSpec({MAIN_INPUT: TensorSpec((steps, 3), ragged=True)}, TensorSpec((steps, 2)))
        examples = Held(specs, {MAIN_INPUT: x[:, :steps]}, y[:, :steps], lengths)
        return answers_and_gradient([Lstm()], examples, np.arange(3))[1]

    assert np.abs(gradient(6)).max() > 0.01
    np.testing.assert_allclose(gradient(20), gradient(6), atol=1e-6, equal_nan=False)


@pytest.mark.parametrize("layer", [*RECURRENT, TimeDelay(width=4)], ids=lambda layer: layer.kind)
def test_carried_state_equals_one_long_pass(layer):
    ids = np.random.default_rng(0).integers(7, size=401)
    whole, cut = StreamExamples(ids, 7, 400), StreamExamples(ids, 7, 5)
    network = network_of([layer, layer], cut.specs)
    expected = answers(network_of([layer, layer], whole.specs), whole)[0]
    # 80 stretches make two lanes, and the second starts with no state.
    found = answers(network, cut).reshape(400, 7)
    np.testing.assert_allclose(found[:200], expected[:200], atol=1e-5)
    stepper = Stepper(network)
    for start, wanted in ((0, expected), (200, found[200:])):
        stepper.reset()
        np.testing.assert_allclose([stepper.step(id) for id in ids[start:400]], wanted, atol=1e-5)


def test_training_carries_state_from_batch_to_batch():
    # What follows a 0 shows only in the batch before: without that, the loss stays at ln 2 / 2.
    examples, rows = StreamExamples(np.tile([0, 1, 0, 2], 200), 3, 2), np.arange(400)
    training = Training(rule=Adam(rate=0.01, batch_size=4), epochs=8)
    list(trainer := Trainer(network_of([Lstm()], examples.specs), training, examples, rows, rows))
    assert min(max(point.training, point.validation) for point in trainer.history) < 0.05


def test_an_lstm_recalls_a_symbol_across_50_steps():
    rng = np.random.default_rng(0)
    ids = rng.integers(4, 8, size=(1200, 51))
    ids[:, 0] = rng.integers(4, size=1200)
    specs = DataSpec(
        {MAIN_INPUT: TensorSpec((51, 8), kind="ids")}, TensorSpec((4,), ((0, 4),), "ids")
    )
    examples = Held(specs, {MAIN_INPUT: ids}, ids[:, 0])
    network = trained(network_of([Lstm()], specs), examples, Adam(rate=0.01), 20, count=1000)
    assert (answers(network, examples).argmax(axis=1) == ids[:, 0])[1000:].all()


def test_context_units_follow_their_formula():
    examples = ArrayExamples(
        np.random.default_rng(0).random((1, 6, 2), "f4"), np.zeros((1, 2), "f4")
    )
    for layer, copied in ((Elman(memory=0.5), "state"), (Jordan(memory=0.5), "readout")):
        probe = Probe(network := network_of([layer], examples.specs))
        probe.show(examples)
        shown, weights = probe.steps(f"{layer.kind}1"), network.weights[f"{layer.kind}1"]
        before = np.vstack([0 * shown["context"][:1], shown["context"][:-1]])
        sums = examples.inputs[0] @ weights["weights"] + before @ weights["feedback"]
        np.testing.assert_allclose(shown["state"], np.tanh(sums), atol=1e-5)
        np.testing.assert_allclose(shown["context"], shown[copied] + 0.5 * before, atol=1e-5)


def test_an_lstm_shows_its_gates_for_the_real_steps():
    specs = DataSpec({MAIN_INPUT: TensorSpec((9, 4), kind="ids", ragged=True)}, NUMBERS)
    examples = Held(specs, {MAIN_INPUT: np.ones((1, 9))}, np.zeros((1, 2)), np.array([4]))
    probe = Probe(network_of([Embedding(), Lstm(units=3)], specs))
    probe.show(examples)
    shown = probe.steps("lstm1")
    assert {array.shape for array in shown.values()} == {(4, 3)}
    cell, taken = shown["cell"], shown["input gate"] * shown["candidate"]
    np.testing.assert_allclose(
        cell[1:], shown["forget gate"][1:] * cell[:-1] + taken[1:], atol=1e-6
    )
    np.testing.assert_allclose(shown["state"], shown["output gate"] * np.tanh(cell), atol=1e-6)
    assert probe.gradient("embedding1", 0)[:4].any()


def bags(count=60, words=1500):
    rng = np.random.default_rng(0)
    x = (rng.random((count, words)) * (rng.random((count, words)) < 0.004)).astype("f4")
    y = rng.normal(size=(count, 2)).astype("f4")
    specs = DataSpec({MAIN_INPUT: TensorSpec((words,), kind="sparse")}, NUMBERS)
    return Held(specs, {MAIN_INPUT: x}, y), ArrayExamples(x, y)


@pytest.mark.parametrize(
    ("rule", "words"),
    [(Sgd(momentum=0, batch_size=8, clip=0.5), 1500), (Adam(), projection.MOST_UPDATED)],
    ids=["by row", "whole"],
)
def test_sparse_equals_dense(rule, words):
    pair = bags(words=words)
    sparse, dense = (trained(network_of([Dense()], e.specs), e, rule, 5) for e in pair)
    for name, array in dense.weights["dense1"].items():
        np.testing.assert_allclose(sparse.weights["dense1"][name], array, atol=1e-4)
    np.testing.assert_allclose(answers(sparse, pair[0]), answers(dense, pair[1]), atol=1e-4)


def test_only_the_words_that_come_are_updated():
    examples, plain = bags()
    network = network_of([Dense(activation="tanh")], examples.specs)
    before = network.snapshot()["dense1"]["weights"]
    after = trained(network, examples, Adam(decay=0.1, averaging=True), 3).weights["dense1"]
    assert ((before != after["weights"]).any(axis=1) == plain.inputs.any(axis=0)).all()


def test_words_beside_numbers():
    rng = np.random.default_rng(0)
    words, numbers = rng.random((200, 5)) < 0.4, rng.normal(size=(200, 1))
    specs = DataSpec(
        {MAIN_INPUT: TensorSpec((5,), kind="sparse"), "size": TensorSpec((1,))}, TensorSpec((1,))
    )
    examples = Held(specs, {MAIN_INPUT: words, "size": numbers}, words[:, :1] + numbers)
    graph, id = Graph.chain([Dense(), Concatenate()]).added(Input(name="size"), (0, 0))
    network = Network(resolve(graph.linked(Link(source=id, target="concatenate1")), specs))
    network = trained(network, examples, Adam(rate=0.02), 60)
    np.testing.assert_allclose(answers(network, examples), examples.targets, atol=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_time_delay_knows_a_shifted_pattern_and_a_dense_network_does_not(seed):
    rng = np.random.default_rng(seed)
    others = [f"{number:010b}" for number in rng.integers(1024, size=60)]
    texts = ["0011100100"] * 30 + [t for t in others if "111001" not in t][:30] + ["0000111001"]
    x = np.array([list(text) for text in texts], "f4")  # a table, whose columns are read as steps
    examples = ArrayExamples(x, (np.arange(61) < 30).astype("f4")[:, None], YES_OR_NO.probs)

    def probs(*layers):
        network = network_of(layers, examples.specs, seed)
        return answers(trained(network, examples, Adam(rate=0.01), 300, 60), examples)[:, 0]

    delayed, dense = probs(TimeDelay(filters=8, width=6, padding=5), TimePool()), probs(Dense())
    assert delayed[30:60].max() < 0.5 < min(delayed[0], dense[0])
    assert dense[-1] < 0.5 < delayed[-1]


def test_clipping_limits_the_step():
    examples = ArrayExamples(np.ones((4, 3, 1), "f4"), np.full((4, 2), 100, "f4"))
    for clip, length in ((None, 1), (0.25, 0.25)):
        start = (network := network_of([Elman()], examples.specs)).flat.copy()
        trained(network, examples, Sgd(rate=0.1, clip=clip), 1)
        assert np.linalg.norm(network.flat - start) == pytest.approx(0.1 * length, rel=1e-3)


@pytest.mark.parametrize(
    ("layers", "spec", "words"),
    [
        ([Lstm()], TensorSpec((4, 4, 3)), "works on sequences"),
        ([Dense()], TensorSpec((5, 3), ragged=True), "differ in length"),
        ([BatchNorm(), Lstm()], TensorSpec((5, 3), ragged=True), "differing lengths"),
        ([Dropout()], TensorSpec((5, 3), kind="ids"), "Put an Embedding"),
        ([Dropout()], TensorSpec((5,), kind="sparse"), "Put a Dense"),
        ([Embedding()], TensorSpec((5, 3)), "needs letters or words"),
        ([TimeDelay(width=6)], TensorSpec((5, 3)), "has only 5"),
    ],
)
def test_what_does_not_fit_says_why(layers, spec, words):
    assert words in resolve(Graph.chain(layers), DataSpec({MAIN_INPUT: spec}, NUMBERS)).fault
