"""The picture layers against plain NumPy, and what can be seen inside them."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from nnsim.engine.graph import Graph
from nnsim.engine.inference import Inference
from nnsim.engine.layers.conv import Convolution, tiles
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.pooling import AveragePool, GlobalPool, MaxPool
from nnsim.engine.network import Network
from nnsim.engine.probe import Probe
from nnsim.engine.resolved_graph import resolve
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, TensorSpec


def layout_of(layers, shape, outputs=2):
    return resolve(
        Graph.chain(layers), DataSpec({MAIN_INPUT: TensorSpec(shape)}, TensorSpec((outputs,)))
    )


def windows(pictures, size, stride):
    """(batch, down, across, channels, size, size)"""
    return sliding_window_view(pictures, (size, size), axis=(1, 2))[:, ::stride, ::stride]


def both_ways(layer, pictures, rng):
    """The layer's weights, output, that output's gradient, the input's and the weights'."""
    network = Network(layout_of([layer], pictures.shape[1:]))
    network.flat[:] = rng.normal(size=network.flat.shape)
    gradient = np.zeros_like(network.flat)
    bound = network.bind(len(pictures), gradient, everywhere=True)
    bound.inputs[MAIN_INPUT][...] = pictures
    bound.output.gradient[...] = rng.normal(size=bound.output.data.shape)
    Program([*bound.forward, *bound.backward])()
    id = network.resolved.order[1].id
    value, d_pictures = bound.values[id], bound.values["input"].gradient
    return network.weights[id], value.data, value.gradient, d_pictures, network.views(gradient)[id]


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("seed", range(40))
def test_convolution_of_any_shape(seed):
    rng = np.random.default_rng(seed)
    channels, filters = map(int, rng.choice([1, 3, 7, 16, 19, 32, 48, 70], 2))
    size, stride, padding = map(int, rng.integers([1, 1, 0], [6, 4, 3]))
    pictures = rng.normal(size=(rng.integers(1, 4), *rng.integers(5, 15, 2), channels))
    layer = Convolution(
        filters=filters, size=size, stride=stride, padding=padding, activation="linear"
    )
    weights, out, d_out, d_pictures, d_weights = both_ways(layer, pictures, rng)

    framed = np.pad(pictures, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
    patches = windows(framed, size, stride)
    assert_close(out, np.einsum("bhwcij,ijcf->bhwf", patches, weights["weights"]) + weights["bias"])
    assert_close(d_weights["weights"], np.einsum("bhwcij,bhwf->ijcf", patches, d_out))
    assert_close(d_weights["bias"], d_out.sum(axis=(0, 1, 2)))
    of_framed, (down, across) = np.zeros_like(framed), out.shape[1:3]
    for i, j in np.ndindex(size, size):
        reached = of_framed[:, i::stride, j::stride][:, :down, :across]
        reached += d_out @ weights["weights"][i, j].T
    height, width = pictures.shape[1:3]
    assert_close(d_pictures, of_framed[:, padding:, padding:][:, :height, :width])


@pytest.mark.parametrize("channels", [1, 16, 37])
@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (MaxPool(), lambda x: windows(x, 2, 2).max(axis=(4, 5))),
        (MaxPool(size=3, stride=2), lambda x: windows(x, 3, 2).max(axis=(4, 5))),
        (AveragePool(size=3), lambda x: windows(x, 3, 3).mean(axis=(4, 5))),
        (GlobalPool(), lambda x: x.mean(axis=(1, 2))),
        (GlobalPool(keep="largest"), lambda x: x.max(axis=(1, 2))),
    ],
)
def test_pooling_passes_each_gradient_back_once_even_in_ties(layer, expected, channels):
    rng = np.random.default_rng(0)
    pictures = rng.integers(-2, 1, (2, 7, 9, channels)).astype(float)
    _, out, d_out, d_pictures, _ = both_ways(layer, pictures, rng)
    assert_close(out, expected(pictures))
    assert_close(d_pictures.sum(axis=(1, 2)), d_out.reshape(2, -1, channels).sum(axis=1))


@pytest.mark.parametrize(
    ("layers", "shape", "fault"),
    [
        ([Convolution()], (7,), "Convolution works on pictures, but gets a list of 7 numbers"),
        ([Dense(), GlobalPool()], (8, 8, 1), "Global pooling works on pictures"),
        (
            [Convolution(size=5)],
            (4, 9, 1),
            "5×5 pixels at a time, but the picture here is only 4×9",
        ),
        ([MaxPool(), MaxPool()], (3, 3, 1), "only 1×1"),
    ],
)
def test_faults_say_what_does_not_fit(layers, shape, fault):
    assert fault in layout_of(layers, shape).fault


def test_tiles_keep_each_picture_apart():
    stack = np.arange(9 * 2 * 3).reshape(9, 2, 3)
    grid = tiles(stack)
    assert grid.shape == (5, 19)
    np.testing.assert_array_equal(grid[3:, 4:7], stack[6])
    assert np.isfinite(grid).sum() == stack.size


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_probe_gives_the_answer_and_the_gradient_of_the_score(outputs):
    resolved = layout_of([Convolution(activation="tanh"), Dense()], (6, 6, 1), outputs)
    network, rng = Network(resolved, dtype=np.float64), np.random.default_rng(0)
    picture, step = rng.random((6, 6, 1)), 1e-6 * rng.normal(size=(6, 6, 1))
    examples = ArrayExamples(np.stack([picture, picture + step]), np.zeros((2, outputs)))
    answers = Inference(network, examples, np.arange(2), targets=False).run()
    scores = answers[:, 1] - answers[:, [0, 2]].mean(axis=1) if outputs > 1 else answers[:, 0]

    probe = Probe(network)
    np.testing.assert_allclose(probe.show(examples), answers[0])
    assert (probe.gradient("input", 1) * step).sum() == pytest.approx(np.diff(scores)[0], rel=1e-3)
    assert probe.maps("conv1").shape == (4, 4, 16)
    assert probe.maps("dense1") is None


def test_the_heat_map_shows_what_speaks_for_each_class():
    resolved = layout_of([Convolution(filters=2, size=1), GlobalPool()], (8, 8, 2))
    same = {"weights": np.eye(2), "bias": np.zeros(2)}
    weights = {"conv1": same | {"weights": np.eye(2)[None, None]}, "output": same}
    picture = np.zeros((1, 8, 8, 2), np.float32)
    picture[0, 1, 2, 0] = picture[0, 6, 5, 1] = 0.5
    probe = Probe(Network(resolved, weights))
    probe.show(ArrayExamples(picture, np.zeros((1, 2))))
    for unit in (0, 1):
        np.testing.assert_allclose(probe.heat(unit), 2 * picture[0, ..., unit])
