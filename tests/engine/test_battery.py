"""Every registered layer and rule, crossed with every check. Nothing here names a layer to skip."""

from dataclasses import dataclass, replace
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

from nnsim.data.tables.encoding import TableEncoding
from nnsim.engine import losses
from nnsim.engine.batch_loader import BatchLoader
from nnsim.engine.graph import Graph, Link
from nnsim.engine.inference import Inference
from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.network import Network
from nnsim.engine.overrides import WeightOverrides
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules import RULES
from nnsim.engine.shards import Shard
from nnsim.engine.trainer import Trainer, why_not
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Chunks, Program
from nnsim.project.model import Model
from nnsim.project.project import Checkpoint, Project
from nnsim.project.storage import project_file
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec
from tests.engine.held_examples import Held

# A layer is tried on each of these that it accepts. A new kind of input is one more line.
SPECS = [
    TensorSpec((4,)),  # a row of a table
    TensorSpec((5, 3)),  # a sequence: steps, channels
    TensorSpec((6, 5, 3)),  # a picture: height, width, channels
    TensorSpec((5, 3), ragged=True),  # sequences of differing lengths
    TensorSpec((5, 4), kind="ids"),  # a window of letters
    TensorSpec((5, 1200), kind="ids", ragged=True),  # words, of too many kinds to update them all
    TensorSpec((1200,), kind="sparse"),  # a bag of words
]
TARGETS = [
    TensorSpec((2,)),
    TensorSpec((3,), ((0, 3),), "ids"),
    TensorSpec((3,), ((0, 3),)),
    TensorSpec((1,), ((0, 1),)),
    TensorSpec((4,), ((1, 4),)),
]
STEP_TARGETS = [TensorSpec((5, 2)), TensorSpec((5, 3), ((0, 3),), "ids")]  # an answer at every step
ROWS = np.arange(50)


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]


def variants(kind):
    """With each choice of its common fields, and with the example values that its fields declare.

    A field that users do not see always takes its example, which keeps large layers small.
    """
    fields = kind.model_fields
    examples = {name: field.examples[0] for name, field in fields.items() if field.examples}
    unseen = {name: value for name, value in examples.items() if not fields[name].title}
    changes = [{}, examples] + [
        {name: choice}
        for name, field in fields.items()
        if field.title and not field.json_schema_extra["more"]
        for choice in choices(field.annotation)
    ]
    return list(dict.fromkeys(kind(**unseen | change) for change in changes))


def around(layer, spec, tail=()):
    """The layer behind one with weights, so that the gradient of its input has to be right too.

    A merging layer gets two branches of the same source.
    """
    lead = [TimeDelay(filters=3, width=1, activation="linear") if spec.ragged else BatchNorm()]
    if spec.kind != "dense":
        lead = []  # only the input gives these
    if layer.place == "last":
        return Graph.chain(lead, layer)
    if layer.place == "first":
        return Graph.chain(tail).with_layer("input", layer)
    if layer.precomputed:
        return Graph.chain([layer, BatchNorm(), *tail])
    if not (layer.merges and lead):
        return Graph.chain([*lead, layer, *tail])
    graph = Graph.chain([*lead, *lead, layer, *tail])
    return graph.linked(Link(source=graph.nodes[1].id, target=graph.nodes[3].id))


@dataclass(frozen=True)
class Case:
    layer: Layer
    spec: TensorSpec
    graph: Graph
    mirrored: bool = False  # on patterns that are their own target
    classes: bool = False  # the two outputs are each a yes or a no

    def resolved(self, target=TARGETS[0], **flags):
        target = TensorSpec((2,), ((0, 1), (1, 2))) if self.classes else target
        if self.mirrored:
            return resolve(self.graph, replace(DataSpec.mirroring(self.spec), signs=True))
        return resolve(self.graph, DataSpec({MAIN_INPUT: self.spec}, target, **flags))

    def __str__(self):
        spec = f"{self.spec}-{self.spec.kind}{'-ragged' * self.spec.ragged}"
        return f"{self.layer.kind}-{getattr(self.layer, 'activation', '')}-{spec}"


def cases_of(layer):
    """One for each spec from which a way leads to the output, at once or through one more layer."""
    plain = [kind() for kind in LAYERS.values() if kind.place == "hidden" and not kind.merges]
    for spec in SPECS:
        tries = (Case(layer, spec, around(layer, spec, tail)) for tail in [(), *zip(plain)])
        if case := next((case for case in tries if not case.resolved().fault), None):
            yield case
        elif layer.place == "last" and spec.kind == "dense":
            case = Case(layer, spec, Graph.chain([], layer), mirrored=True)
            if not case.resolved().fault:
                yield case


def has_usual_activation(layer):
    field = type(layer).model_fields.get("activation")
    return field is None or layer.activation == field.default


VARIANTS = [layer for kind in LAYERS.values() for layer in variants(kind)]
CASES = [
    case
    for layer in VARIANTS
    # An activation is the same on every spec, so the others are tried on the first.
    for case in list(cases_of(layer))[: None if has_usual_activation(layer) else 1]
]
# The oldest rules train only output neurons, straight after the input.
ALONE = [
    Case(layer, spec, Graph.chain([], layer), classes=True)
    for layer in (Output(), Output(activation="step"))
    for spec in SPECS
]
CASES += [case for case in ALONE if not case.resolved().fault]
every_case = pytest.mark.parametrize("case", CASES, ids=str)
every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
PAIRS = {
    (case, rule): rule().why_not(case.resolved(), len(ROWS))
    for case in CASES
    for rule in RULES.values()
}


def one_pair_for_each(*keys):
    """Of the cases and rules that go together, the first with each value of each key.

    Each of a rule's objections is tried once too.
    """
    chosen = {}
    for (case, rule), reason in PAIRS.items():
        for key in [(rule, reason)] if reason else [key(case, rule) for key in keys]:
            chosen.setdefault(key, (case, rule))
    pairs = list(dict.fromkeys(chosen.values()))
    return pytest.mark.parametrize("case, rule", pairs, ids=[f"{r.title}-{c}" for c, r in pairs])


# An activation's derivative is the same under every rule.
every_pair = one_pair_for_each(
    lambda case, rule: case, lambda case, rule: (rule, case.layer.kind, case.spec, case.classes)
)
some_pairs = one_pair_for_each(lambda case, rule: case, lambda case, rule: (rule, case.spec))


def network_for(resolved, **settings):
    """With random weights where a layer expects to be given them."""
    rng = np.random.default_rng(3)
    given = {
        id: {
            name: (rng.normal(size=p.shape) / np.sqrt(np.prod(p.shape[:-1] or 100))).astype("f4")
            for name, p in resolved.parameters[id].items()
        }
        for id in resolved.precomputed().values()
    }
    return Network(resolved, given, **settings)


def examples_for(case):
    """The target, between 0 and 1 so that every activation can reach it, follows the input."""
    rng, shape = np.random.default_rng(0), case.resolved().specs["input"].shape
    mean = rng.normal(size=len(ROWS))
    # The first channel shows it everywhere, so that it outlasts pooling.
    inputs = rng.normal(0, 0.3, size=(len(ROWS), *shape))
    inputs[..., 0] += mean.reshape(-1, *[1] * (len(shape) - 1))
    if case.spec.kind == "ids":
        inputs = np.digitize(inputs[..., 0], [-0.7, 0, 0.7])
    if case.spec.kind == "sparse":
        inputs[:, 1:] *= rng.random(inputs[:, 1:].shape) < 0.005
    targets = 0.5 + 0.4 * np.tanh(np.stack([mean, -mean], axis=1))
    if case.classes:
        targets = targets.round()
    if case.mirrored:  # one pattern and its opposite, with noise
        pattern = rng.choice([-1, 1], shape)
        inputs = np.multiply.outer(np.sign(mean), pattern) + rng.normal(0, 0.1, inputs.shape)
        targets = inputs
    lengths = rng.integers(1, shape[0] + 1, len(ROWS))
    return Held(case.resolved().data, {MAIN_INPUT: inputs}, targets, lengths)


def trainer_for(case, rule, seed=0, epochs=3, pace=1, **settings):
    """None where the rule objects to the graph, which it must do in words and by refusing."""
    sized = {"batch_size": 8} if "batch_size" in rule.model_fields else {}
    if "rate" in rule.model_fields:
        sized["rate"] = pace * rule().rate
    training = Training(rule=rule(**sized), epochs=epochs, seed=seed)
    arguments = (
        network_for(case.resolved(), seed=seed, **settings),
        training,
        examples_for(case),
        ROWS,
        ROWS[:0],
    )
    if reason := why_not(case.resolved(), training, len(ROWS)):
        with pytest.raises(NnsimError) as refusal:
            Trainer(*arguments)
        assert str(refusal.value) == reason
        return None
    return Trainer(*arguments)


def test_every_layer_is_tried_on_some_spec():
    assert {case.layer for case in CASES} == set(VARIANTS)


@every_rule
def test_every_rule_trains_some_case(rule):
    assert any(trainer_for(case, rule) for case in CASES)


@pytest.mark.parametrize("kind", [*LAYERS.values(), *RULES.values()])
def test_declarations_describe_themselves(kind):
    assert kind.title and kind.__doc__
    assert all(field.description for field in kind.model_fields.values() if field.title)


def suitable_losses(resolved):
    for name in get_args(losses.Name):
        try:
            yield losses.Loss(name, resolved.specs[resolved.graph.output.id], resolved.data.target)
        except NnsimError:
            assert name == "cross-entropy"


def random_values(spec, count, rng):
    if spec.kind == "ids":
        return rng.integers(-1, spec.shape[-1], size=(count, *spec.held))
    values = rng.normal(size=(count, *spec.shape))
    for start, stop in spec.probs:
        classes = np.eye(max(stop - start, 2))
        values[:, start:stop] = classes[rng.integers(len(classes), size=count), : stop - start]
    return values * (rng.random(values.shape) < 0.02) if spec.kind == "sparse" else values


def check_gradients(resolved, loss, training):
    rng, network = np.random.default_rng(1), network_for(resolved, dtype=np.float64)
    network.flat += rng.normal(0, 0.1, network.flat.shape)
    data, whole = resolved.data, Shard(0, 5, 5)
    inputs, target = (
        random_values(data.inputs[MAIN_INPUT], 5, rng),
        random_values(data.target, 5, rng),
    )
    if data.target.kind == "ids" and not data.weighted:
        target = abs(target)
    shares = rng.integers(3, size=(5, *data.target.shape[:-1]))
    if data.target.kind == "ids":
        shares *= target >= 0
    examples = Held(data, {MAIN_INPUT: inputs}, target, np.array([2, 5, 0, 4, 1]), shares)

    def bind(gradient=None):
        bound = network.bind(5, gradient, np.random.default_rng(2) if training else None)
        batch, calls = BatchLoader(examples, np.arange(5)).forward(bound, whole, True)
        for value in bound.values.values():
            if value.lengths is not None and value.gradient is not None:
                value.gradient.fill(7)  # as an earlier batch of longer sequences would leave it
        return bound, Program(calls), (bound.output.data, batch.target, batch.weights)

    def measured(_, forward, compared):
        forward()
        return loss(*compared)

    # Binding anew with one seed repeats whatever is drawn at random or carried over.
    reused = bind()
    repeats = measured(*reused) == measured(*reused) == measured(*reused)

    gradient = np.full_like(network.flat, np.nan)
    bound, forward, compared = bind(gradient)
    forward()
    Program(loss.bind_shard(*compared, bound.output.gradient, np.zeros(2), whole))()
    Program(bound.backward)(2)  # twice: backward must overwrite, not add

    # One random direction for each array tests all its numbers at the price of two passes.
    for id, arrays in network.views(gradient).items():
        for name, claimed in arrays.items():
            weights, losses = network.weights[id][name], []
            kept, direction = weights.copy(), rng.normal(size=weights.shape)
            for step in (1e-6, -1e-6):
                weights[...] = kept + step * direction
                losses.append(measured(*(reused if repeats else bind())))
            weights[...] = kept
            expected = (losses[0] - losses[1]) / 2e-6
            assert (claimed * direction).sum() == pytest.approx(expected, rel=2e-4, abs=2e-5), (
                f"{name} of {id}"
            )


@every_case
@pytest.mark.parametrize("training", [False, True], ids=["answering", "training"])
def test_gradients_match_finite_differences(case, training):
    # Only the last layer can tell one kind of target from another.
    for target in TARGETS if isinstance(case.layer, Output) else TARGETS[-1:]:
        resolved = case.resolved(target)
        for loss in suitable_losses(resolved):
            check_gradients(resolved, loss, training)


@pytest.mark.parametrize("stream", [False, True], ids=["apart", "stream"])
@pytest.mark.parametrize("target", STEP_TARGETS, ids=["numbers", "classes"])
def test_gradients_with_a_weighted_answer_at_every_step(target, stream):
    cases = [
        Case(layer, spec, around(layer, spec))
        for layer in filter(has_usual_activation, VARIANTS)
        for spec in SPECS
    ]
    graphs = [case.resolved(target, weighted=True, stream=stream) for case in cases]
    graphs = [resolved for resolved in graphs if not resolved.fault]
    tried = {type(node.layer) for resolved in graphs for node in resolved.order}
    assert tried >= {kind for kind in LAYERS.values() if kind.feedback}
    for resolved in graphs:
        for loss in suitable_losses(resolved):
            check_gradients(resolved, loss, training=True)


@every_case
def test_shapes_are_as_resolved_and_an_answer_ignores_its_batch(case):
    resolved, examples = case.resolved(), examples_for(case)
    network = network_for(resolved)
    for id, value in network.bind(3).values.items():
        assert value.data.shape == (3, *resolved.specs[id].held)
    together = Inference(network, examples, ROWS, targets=False).run()
    alone = Inference(network, examples, ROWS[7:8], targets=False).run()
    assert together.shape == (len(ROWS), resolved.data.target.size)
    np.testing.assert_allclose(alone[0], together[7], atol=1e-5)


@some_pairs
def test_save_and_load(case, rule, tmp_path, same_weights):
    trainer = trainer_for(case, rule)
    list(trainer or ())
    network = trainer.network if trainer else network_for(case.resolved())
    encoding = TableEncoding(targets=(), features=(), target_columns=(), names=(), had_header=True)
    checkpoint = Checkpoint(Model(encoding, case.graph, network.snapshot()), "", 1)
    project = Project(None, case.graph, Training(rule=rule()), checkpoint=checkpoint)
    project_file.save(project, tmp_path / "a.nnsim")
    loaded = project_file.load(tmp_path / "a.nnsim")
    assert (loaded.graph, loaded.training) == (project.graph, project.training)
    again = Network(case.resolved(), loaded.weights, seed=99)
    assert same_weights(again.snapshot(), network.snapshot())


@every_pair
def test_one_seed_gives_one_result_however_the_run_is_cut(case, rule, same_weights, monkeypatch):
    def weights(seed=0, seconds=1e3, stepping=False):
        monkeypatch.setattr(Chunks, "SECONDS", seconds)
        trainer = trainer_for(case, rule, seed, epochs=2)
        if trainer is None:
            return network_for(case.resolved(), seed=seed).snapshot()
        trainer.stepping = stepping
        for _ in trainer:
            if stepping:  # watching must not disturb it either
                trainer.dead_share(), trainer.latest_outputs()
        return trainer.weights()

    whole = weights()
    assert same_weights(whole, weights(seconds=0))
    assert same_weights(whole, weights(stepping=True))
    if network_for(case.resolved()).flat.any():  # from all zeros, nothing need be left to chance
        assert not same_weights(whole, weights(seed=1))


@one_pair_for_each(lambda case, rule: (rule, case.spec))
def test_pinned_weights_stay_as_they_are(case, rule):
    resolved = case.resolved()
    plain = network_for(resolved)
    marks = plain.views(np.where(np.arange(len(plain.flat)) % 3, np.nan, plain.flat))
    if trainer := trainer_for(case, rule, overrides=WeightOverrides(pinned=marks)):
        list(trainer)
        np.testing.assert_array_equal(trainer.network.flat[::3], plain.flat[::3])
        assert not np.array_equal(trainer.network.flat, plain.flat)


@every_pair
def test_it_learns_unless_the_rule_objects(case, rule):
    def learns(trainer):
        list(trainer)
        return trainer.stop == "epochs" and trainer.history[-1].training < trainer.baselines[0] / 2

    epochs = max(120 // rule.stride, 6)
    if trainer := trainer_for(case, rule, epochs=epochs):
        # Many inputs that move together are too steep a slope for a rule's usual rate.
        assert learns(trainer) or learns(trainer_for(case, rule, epochs=epochs, pace=0.05))
