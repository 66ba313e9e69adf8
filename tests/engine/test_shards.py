import numpy as np
import pytest

from nnsim.engine import shards
from nnsim.engine.graph import Graph
from nnsim.engine.inference import Inference
from nnsim.engine.layers.batchnorm import BatchNorm
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.layers.pooling import MaxPool
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, TensorSpec

rng = np.random.default_rng(0)
EXAMPLES = ArrayExamples(rng.random((120, 20, 20, 3), "f4"), rng.random((120, 2), "f4"))
ROWS = np.arange(120)
LAYERS = [Convolution(), BatchNorm(), Convolution(), MaxPool(size=4), Dense(), BatchNorm()]


def trained(layers=LAYERS, **rule):
    network = Network(resolve(Graph.chain(layers), EXAMPLES.specs))
    # Batches of 45, 45 and 19: the shards are uneven.
    training = Training(rule=Sgd(rate=0.002, batch_size=45, **rule), epochs=2)
    list(trainer := Trainer(network, training, EXAMPLES, ROWS[:109], ROWS[109:]))
    return trainer


def test_shards_learn_and_answer_as_a_whole_batch_does(monkeypatch):
    cut = trained()
    assert [len(cut.network.resolved.shards(size)) for size in (45, 19)] == [8, 8]
    answers = Inference(cut.network, EXAMPLES, ROWS, targets=False).run()
    monkeypatch.setattr(shards, "MOST_SHARDS", 1)
    whole = trained()
    np.testing.assert_allclose(cut.history, whole.history, rtol=1e-4)
    for id, arrays in whole.weights().items():
        for name, array in arrays.items():
            np.testing.assert_allclose(cut.weights()[id][name], array, atol=2e-5)
    np.testing.assert_allclose(
        answers, Inference(cut.network, EXAMPLES, ROWS, False).run(), atol=1e-5
    )


@pytest.mark.parametrize("layers", [LAYERS, [Dense(units=150), Dense(units=333)]])
def test_the_number_of_cores_changes_no_bit(monkeypatch, same_weights, layers):
    def weights(cores):
        monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
        return trained([Dropout(), *layers], averaging=True, decay=0.1).weights()

    assert same_weights(weights(1), weights(2))
    assert same_weights(weights(1), weights(5))


@pytest.mark.parametrize(
    ("layers", "shape"), [([Dense(units=512)], (3072,)), ([Convolution(filters=4)], (8, 8, 1))]
)
def test_dense_and_small_networks_stay_whole(layers, shape):
    resolved = resolve(
        Graph.chain(layers), DataSpec({MAIN_INPUT: TensorSpec(shape)}, TensorSpec((2,)))
    )
    assert len(resolved.shards(128)) == 1


def test_a_fault_in_any_shard_reaches_the_caller():
    def fail():
        raise ValueError("no such picture")

    with pytest.raises(ValueError, match="no such picture"):
        Program(shards.together([[list], [list], [fail], [list]]))()
