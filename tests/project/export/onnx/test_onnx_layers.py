"""Every case of the engine's battery, run by the engine and by onnxruntime."""

from dataclasses import replace

import numpy as np
import pytest

from nnsim.engine.inference import Inference
from nnsim.engine.layers import LAYERS
from nnsim.engine.network import Network
from nnsim.project.export.onnx.builder import BATCH, PREDICTION, Builder
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.network import MAPPINGS, run
from nnsim.tensors import MAIN_INPUT
from tests.engine.held_examples import Held
from tests.engine.test_battery import CASES, STEP_TARGETS, TARGETS
from tests.project.export.onnx.feeding import session_of

COUNT = 12


def graphs(case):
    """With each kind of target that fits: one answer, one at each step, and a stream."""
    tries = [case.resolved(TARGETS[4])]
    if not case.spec.ragged:
        tries += [case.resolved(STEP_TARGETS[0]), case.resolved(STEP_TARGETS[1], stream=True)]
    return [resolved for resolved in tries if not resolved.fault] or [case.resolved()]


def random_weights(resolved, rng):
    def drawn(name, shape):
        values = rng.normal(size=shape) / np.prod(shape[:-1]).clip(1, 400) ** 0.5
        return (np.abs(values) + 1 if name in ("variance", "widths") else values).astype(np.float32)

    return {
        id: {name: drawn(name, param.shape) for name, param in params.items()}
        for id, params in resolved.parameters.items()
    }


@pytest.mark.parametrize("case", [c for c in CASES if c.layer.kind in MAPPINGS], ids=str)
def test_a_mapping_gives_what_the_layer_gives(case):
    rng, spec = np.random.default_rng(0), case.spec
    x = rng.normal(size=(COUNT, *spec.held)).astype(np.float32)
    if spec.kind == "ids":
        x = rng.integers(-1, spec.shape[-1], x.shape)
    elif spec.kind == "sparse" or case.mirrored:
        x *= rng.random(x.shape) < 0.4
    lengths = np.arange(COUNT) % (spec.shape[0] + 1)

    for resolved in graphs(case):
        weights, b = random_weights(resolved, rng), Builder()
        flow, feed = Flow(b.input("x", x.dtype.type, (BATCH, *spec.held), "")), {"x": x}
        if spec.ragged:
            flow = replace(flow, lengths=b.input("lengths", np.int64, (BATCH,), ""))
            feed["lengths"] = lengths
        id = resolved.graph.output.id
        outputs = run(b, resolved, weights, {MAIN_INPUT: flow})[id].data
        b.output(PREDICTION, outputs, np.float32, (BATCH, *resolved.specs[id].shape), "")
        session = session_of(b.finish().SerializeToString())
        (got,) = session.run(None, feed)
        (none,) = session.run(None, {name: values[:0] for name, values in feed.items()})
        assert none.shape == (0, *got.shape[1:])

        examples = Held(resolved.data, {MAIN_INPUT: x}, np.zeros((COUNT, 1)), lengths)
        network, rows = Network(resolved, weights), np.arange(COUNT)
        parts = rows[:, None] if resolved.data.stream else [rows]  # no state is to be carried on
        wanted = np.concatenate(
            [Inference(network, examples, p, targets=False).run() for p in parts]
        )
        assert got.shape == wanted.shape
        assert np.abs(got - wanted).max() < 1e-5 * max(np.abs(wanted).max(), 1)


def test_every_layer_has_an_onnx_mapping():
    missing = sorted(LAYERS.keys() - MAPPINGS.keys() - {"input"})
    assert not missing, f"Add {missing} to MAPPINGS in nnsim/project/export/onnx/network.py"


def test_every_mapping_is_of_a_layer_and_is_tried():
    assert MAPPINGS.keys() <= {case.layer.kind for case in CASES} <= LAYERS.keys()
