"""The worked examples of the classic rules, and the coding of classes."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.cli.answering import summary
from nnsim.data.targets import ClassTarget, target_spec
from nnsim.engine.layers.output import Output
from nnsim.engine.resolved_graph import resolve
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.project.evaluation import remedies
from nnsim.project.evaluation.evaluate import evaluate
from nnsim.project.evaluation.metrics import score
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession


def gate(outputs):
    return pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "out": list(outputs)})


def started(table, **options):
    return start(table, Options(target=["out"], **options))


def run_of(project, prepared):
    running = TrainingSession(project, prepared)
    list(running)
    return running.finish()


def accuracy(run):
    return run.figures["training"]["accuracy"]


def corners(count=3):
    """Classes round a circle, each of which a line can cut off."""
    rng, classes = np.random.default_rng(0), np.arange(20 * count) % count
    points = np.exp(2j * np.pi * classes / count) + rng.normal(0, 0.05, len(classes))
    return pd.DataFrame({"x": points.real, "y": points.imag, "out": [f"c{c}" for c in classes]})


@pytest.mark.parametrize("outputs", ["nnny", "nyyy"], ids=["and", "or"])
@pytest.mark.parametrize("rule", ["perceptron", "widrow-hoff"])
def test_one_neuron_learns_and_and_or(outputs, rule):
    for seed in range(10):
        run = run_of(*started(gate(outputs), net="perceptron", rule=rule, seed=seed))
        assert accuracy(run) == 1 and "without a mistake" in run.verdict.text


@pytest.mark.parametrize("net", ["perceptron", "linear"])
def test_xor_is_not_learnt_and_a_hidden_layer_mends_it(net):
    project, prepared = started(gate("nyyn"), net=net)
    run = run_of(project, prepared)
    assert accuracy(run) < 1 and "No straight line separates" in run.verdict.text
    resolved = resolve(project.graph, prepared.encoding.specs)
    mended = remedies.hidden_layer(project, resolved, 4).project
    assert accuracy(run_of(mended, prepared)) == 1


@pytest.mark.parametrize("table", [gate("nnny"), corners()], ids=["two", "three"])
@pytest.mark.parametrize("net", ["perceptron", "linear"])
def test_a_bad_run_on_separable_data_is_not_blamed_on_the_data(table, net):
    run = run_of(*started(table, net=net, rate=1e-9, epochs=5, seed=3))
    assert accuracy(run) < 1 and not run.verdict.needs_hidden_layer


def test_a_class_between_two_others_defeats_only_independent_outputs():
    table = pd.DataFrame({"x": range(6), "out": list("aabbcc")})
    assert run_of(*started(table, net="perceptron")).verdict.needs_hidden_layer
    assert not run_of(*started(table, net="linear", epochs=1)).verdict.needs_hidden_layer


def test_radial_basis_functions_learn_xor():
    assert accuracy(run_of(*started(gate("nyyn"), net="rbf"))) == 1


def test_two_spirals():
    i = np.arange(97)
    arm = 6.5 * (104 - i) / 104 * np.exp(1j * i * np.pi / 16)
    points = np.r_[arm, -arm]
    table = pd.DataFrame({"x": points.real, "y": points.imag, "out": np.repeat(["a", "b"], 97)})
    options = {"rule": "lm", "scaling": "standard", "validation": 0, "test": 0}
    assert accuracy(run_of(*started(table, net="dense:16:tanh dense:16:tanh", **options))) == 1


@pytest.mark.parametrize("option, words", [("rate", "no rate"), ("batch_size", "no batch size")])
def test_an_option_that_the_rule_lacks_is_refused(option, words):
    with pytest.raises(NnsimError, match=f"RPROP has {words}"):
        nnsim.train(gate("nyyn"), target="out", rule="rprop", **{option: 2})


def target(count, **fields):
    return ClassTarget(name="t", classes=tuple("abcdefgh"[:count]), commonest=0, **fields)


@pytest.mark.parametrize("softening", [0, 0.1])
@pytest.mark.parametrize(
    "count, coding, width",
    [(2, "auto", 1), (2, "one-per-class", 2), (5, "auto", 5), (5, "binary", 3), (8, "binary", 3)],
)
def test_a_coding_decodes_to_its_class(count, coding, width, softening):
    coded, truth = target(count, coding=coding, softening=softening), np.arange(count, dtype=float)
    answer = coded.decode(coded.encode(truth))
    assert target_spec([coded]).shape == (width,) and answer.values.tolist() == truth.tolist()
    assert answer.confidence.min() > 0.95


def test_none_and_several_are_counted():
    outputs = np.float32([[1, 0, 0], [0, 0, 0], [0, 1, 1], [0, 0, 0], [1, 1, 1]])
    figures = score(target(3).decode(outputs), np.zeros(5)).figures()
    assert (figures["none_fired"], figures["several_fired"]) == (2, 2)
    answer = target(5, coding="binary").decode(outputs)  # 111 is no class
    assert answer.values[:4].tolist() == [4, 0, 3, 0]
    assert score(answer, np.zeros(5)).figures()["none_fired"] == 1


@pytest.mark.parametrize(
    "coding, activation, counted",
    [("auto", "auto", False), ("auto", "sigmoid", True), ("binary", "auto", True)],
)
def test_a_saved_model_counts_firing_only_for_independent_outputs(
    coding, activation, counted, tmp_path
):
    project, prepared = started(corners(5), net="dense:8:tanh", rule="rprop", epochs=100)
    project = project.with_dataset(project.dataset.changed(coding=coding))
    project = project.with_graph(project.graph.with_layer("output", Output(activation=activation)))
    prepared = project.dataset.prepare(prepared.raw)
    project_file.save(
        project.with_run(run_of(project, prepared)).model_alone(), tmp_path / "m.nnsim"
    )
    evaluation = evaluate(project_file.load(tmp_path / "m.nnsim").model, prepared.raw)
    assert evaluation.figures()["accuracy"] > 0.95
    assert ("none_fired" in evaluation.figures()) == counted
    assert ("of the examples" in summary(evaluation)) == counted
