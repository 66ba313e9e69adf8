from types import SimpleNamespace

import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.pooling import MaxPool
from nnsim.engine.resolved_graph import resolve
from nnsim.project.evaluation.comparison import ComparedRun, explain, network_name
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec


def entry(number, checkpoint, *ahead):
    run = SimpleNamespace(number=number, figures={"training": {"mae": checkpoint}})
    return ComparedRun(run, SimpleNamespace(example_errors=np.array(ahead, float)))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (entry(2, 5, 10, 20.5), "Runs 1 and 2 forecast about equally well."),
        (entry(2, 5, 9, 60), "one step ahead (MAE 9 against 10), but its errors pile up"),
        (entry(2, 8, 20, 40), "Run 1 is better. Run 2 is worse even on what it learnt (MAE 8"),
        (entry(2, 2, 20, 40), "Run 1 is better. Run 2 does well on what it learnt (MAE 2"),
        (entry(2, 2, 4, 8), "Run 2 is better. Run 1 is worse"),
    ],
)
def test_the_reason_follows_from_the_errors(other, words):
    assert words in explain(entry(1, 5, 10, 20), [entry(3, 50, 90, 90), other])


def test_a_network_is_named_by_the_layer_that_works_most_not_by_its_weights():
    graph = Graph.chain([Convolution(filters=8), MaxPool(), Dense(units=16)])
    resolved = resolve(graph, DataSpec({MAIN_INPUT: TensorSpec((16, 16, 3))}, TensorSpec((2,))))
    run = SimpleNamespace(checkpoint=SimpleNamespace(model=SimpleNamespace(resolved=resolved)))
    assert network_name(run) == "Convolution, 3 layers"
