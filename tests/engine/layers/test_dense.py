"""The compiled Dense layer against the NumPy program in the manual."""

import re

import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.sgd import Sgd
from nnsim.files import shipped
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec


@pytest.fixture(scope="module")
def manual():
    page = (shipped("docs") / "backpropagation.md").read_text(encoding="utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(program, names := {})
    return names


def test_the_program_learns_xor(manual):
    assert manual["loss"] < 0.001


@pytest.mark.parametrize(("batch", "inputs", "units", "outputs"), [(4, 2, 4, 1), (37, 19, 50, 3)])
def test_dense_takes_the_steps_of_the_program(manual, batch, inputs, units, outputs):
    rng = np.random.default_rng(0)
    x, targets = rng.normal(size=(batch, inputs)), rng.random((batch, outputs))
    graph = Graph.chain([Dense(units=units, activation="sigmoid")], Output(activation="sigmoid"))
    resolved = resolve(graph, DataSpec({MAIN_INPUT: TensorSpec((inputs,))}, TensorSpec((outputs,))))
    network, ids = Network(resolved, dtype=np.float64), [node.id for node in resolved.order[1:]]
    live = [network.weights[id][name] for id in ids for name in ("weights", "bias")]
    copies, gradient, tally = [a.copy() for a in live], np.zeros_like(network.flat), np.zeros(2)
    bound, loss = (
        network.bind(batch, gradient),
        Loss("squared", resolved.data.target, TensorSpec((outputs,))),
    )
    bound.inputs[MAIN_INPUT][...] = x
    compare = loss.bind(bound.output.data, targets, bound.output.gradient, tally)
    descend = Sgd(momentum=0).update(network.flat, gradient, np.array([0.5]), 0)
    step = Program([*bound.forward, compare, *bound.backward, descend])
    for _ in range(3):
        tally.fill(0)
        step()
        expected = manual["step"](x, targets, *copies, learning_rate=0.5)
        found = tally[0] / tally[1], *(bound.shown[id]["deltas"] for id in ids)
        for own, theirs in zip([*found, *live], [*expected, *copies], strict=True):
            np.testing.assert_allclose(own, theirs, rtol=1e-5, atol=1e-8)
