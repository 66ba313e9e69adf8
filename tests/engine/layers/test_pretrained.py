"""The pretrained layer, narrow and with random weights."""

import gc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from nnsim.engine import feature_cache
from nnsim.engine.graph import Graph, Link
from nnsim.engine.inference import Inference
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.pooling import GlobalPool
from nnsim.engine.layers.pretrained import Pretrained, from_timm
from nnsim.engine.network import Network, fixed
from nnsim.engine.probe import Probe
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, TensorSpec

rng = np.random.default_rng(0)
PICTURES, ROWS = rng.random((20, 45, 38, 3), "f4"), np.arange(20)
GRAPH = Graph.chain([Pretrained(width=4)])
STATE = {}


def plain_resnet(x):
    """As timm defines it. The first call makes up `STATE` as it goes."""

    def windows(x, size, stride):
        framed = np.pad(x, [(0, 0), (size // 2,) * 2, (size // 2,) * 2, (0, 0)])
        return sliding_window_view(framed, (size, size), axis=(1, 2))[:, ::stride, ::stride]

    def convolve(x, name, norm, filters, size, stride):
        drawn = rng.normal(0, (size**2 * x.shape[-1]) ** -0.5, (filters, x.shape[-1], size, size))
        weights = STATE.setdefault(f"{name}.weight", drawn)
        scale, variance, shift, mean = (
            STATE.setdefault(f"{norm}.{part}", rng.uniform(low, low + 1, filters))
            for part, low in {
                "weight": 0.5,
                "running_var": 0.5,
                "bias": 0,
                "running_mean": 0,
            }.items()
        )
        sums = np.einsum("bhwcij,fcij->bhwf", windows(x, size, stride), weights)
        return (sums - mean) / np.sqrt(variance + 1e-5) * scale + shift

    x = (x - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    x = windows(convolve(x, "conv1", "bn1", 4, 7, 2).clip(0), 3, 2).max(axis=(4, 5))
    for stage, block in np.ndindex(4, 2):
        at, filters = f"layer{stage + 1}.{block}", 4 << stage
        stride = 2 if stage and not block else 1
        y = convolve(x, f"{at}.conv1", f"{at}.bn1", filters, 3, stride).clip(0)
        y = convolve(y, f"{at}.conv2", f"{at}.bn2", filters, 3, 1)
        if stride == 2:
            x = convolve(x, f"{at}.downsample.0", f"{at}.downsample.1", filters, 1, 2)
        x = (x + y).clip(0)
    return x.mean(axis=(1, 2))


FEATURES = plain_resnet(PICTURES[:2])
WEIGHTS = {"pretrained1": from_timm(STATE, width=4)}


class Counted:
    """Counts the pictures that it gives out, and darkens them at random for training."""

    def __init__(self, augmented=False):
        self._plain, self.given = ArrayExamples(PICTURES, PICTURES[:, 0, 0, :2].copy()), Counter()
        self.specs = replace(self._plain.specs, augmented=augmented)

    def __len__(self):
        return len(PICTURES)

    def fill(self, batch):
        def give():
            self.given.update(set(batch.rows.tolist()))
            if batch.rng and self.specs.augmented:
                batch.inputs[MAIN_INPUT][...] *= batch.rng.random()

        return [*self._plain.fill(batch), *([give] if batch.inputs else [])]


def trainer_on(examples, graph=GRAPH):
    network = Network(resolve(graph, examples.specs), WEIGHTS)
    return Trainer(network, Training(epochs=5), examples, ROWS[:16], ROWS[16:])


def trained(examples, graph=GRAPH):
    list(trainer := trainer_on(examples, graph))
    return trainer.weights()


def test_it_computes_what_the_unfolded_network_does():
    examples = Counted()
    sweep = Inference(Network(resolve(GRAPH, examples.specs), WEIGHTS), examples, ROWS[:2], False)
    features = sweep.keep("pretrained1")
    sweep.run()
    assert FEATURES.std() > 0.1
    np.testing.assert_allclose(features, FEATURES, atol=1e-4)


def test_its_weights_are_shared_and_not_trained():
    resolved, weights = resolve(GRAPH, Counted().specs), trained(Counted())
    assert resolved.weight_count() == 32 * 2 + 2
    assert list(fixed(resolved, weights)) == ["pretrained1"]
    for name, array in weights["pretrained1"].items():
        assert array is WEIGHTS["pretrained1"][name]
        assert not array.flags.writeable


@pytest.mark.parametrize(("augmented", "copies"), [(False, 0), (True, feature_cache.MOST_COPIES)])
def test_features_are_computed_once_for_all_runs(augmented, copies, same_weights):
    examples = Counted(augmented)
    first = trained(examples)
    assert same_weights(first, trained(examples))
    assert examples.given[5] == 1 + copies
    assert examples.given[18] == 1  # validation pictures are never varied
    assert same_weights(first, trained(Counted())) != augmented


def test_a_run_stopped_while_preparing_leaves_nothing_wrong(same_weights):
    examples = Counted(augmented=True)
    for progress in (trainer := trainer_on(examples)):
        if progress.preparing > 0.4:
            break
    assert trainer.dead_share() == 0
    assert same_weights(trained(examples), trained(Counted(augmented=True)))


def test_other_weights_get_other_features_and_features_go_with_their_examples():
    gc.collect()
    examples, before = Counted(), len(feature_cache._KEPT)
    other = {"pretrained1": from_timm(STATE | {"bn1.bias": -STATE["bn1.bias"]}, width=4)}
    networks = [Network(resolve(GRAPH, examples.specs), weights) for weights in (WEIGHTS, other)]
    assert not np.allclose(*[Inference(each, examples, ROWS, False).run() for each in networks])
    del examples
    gc.collect()
    assert len(feature_cache._KEPT) == before


def test_cached_features_answer_as_the_probe_does_beside_another_branch():
    graph, pool = Graph.chain([Pretrained(width=4), Concatenate()]).added(GlobalPool(), (0, 0))
    graph = graph.linked(Link(source="input", target=pool))
    graph = graph.linked(Link(source=pool, target="concatenate1"))
    examples = Counted()
    network = Network(resolve(graph, examples.specs), trained(examples, graph))
    probe, answers = Probe(network), Inference(network, examples, ROWS, False).run()
    np.testing.assert_allclose(probe.show(examples, 7), answers[7], atol=1e-5)
    assert probe.heat(0).ndim == 2


def test_what_is_wrong_is_said():
    specs, grey = Counted().specs, DataSpec({MAIN_INPUT: TensorSpec((9, 9, 1))}, TensorSpec((2,)))
    assert GRAPH.wants() == {"size": 160, "colour": True}
    assert "needs colour" in resolve(GRAPH, grey).fault
    assert "straight after" in resolve(Graph.chain([BatchNorm(), Pretrained()]), specs).fault
    with pytest.raises(NnsimError, match="weights have not been loaded"):
        Network(resolve(GRAPH, specs))
    with pytest.raises(NnsimError, match="not the weights of timm/resnet18"):
        from_timm(STATE)
