"""Mappings of the layers that work on lists of numbers, and of maps and memories."""

import numpy as np

from nnsim.engine.layer import Layer
from nnsim.engine.layers.activation import Activation
from nnsim.engine.layers.associative_memory import TIE, Memory
from nnsim.engine.layers.batchnorm import EPSILON
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.rbf import FURTHEST, NARROWEST, RadialBasis
from nnsim.project.export.onnx.activations import activated, probs
from nnsim.project.export.onnx.builder import END, Builder, Tensor
from nnsim.project.export.onnx.context import Flow, NodeContext, weighted
from nnsim.tensors import Array, by_last_axis


def _sums(b: Builder, at: NodeContext) -> Tensor:
    (source,), x, weights = at.sources, at.x, at.weights["weights"]
    if at.spec.is_sequence or len(source.shape) == 1:
        sums = weighted(b, x, source, weights)
    elif source.kind == "ids":  # each step has rows of its own
        steps, symbols = source.shape
        rows = b("Where", b("Less", x, 0), -1, b("Add", x, np.arange(steps) * symbols))
        sums = b.total(weighted(b, rows, source, weights), 1)
    else:
        sums = b("MatMul", b("Flatten", x), weights)
    return b("Add", sums, at.weights["bias"])


def dense(b: Builder, layer: Dense, at: NodeContext) -> Flow:
    return at.giving(activated(b, _sums(b, at), layer.activation, at.spec.shape[-1], layer.slope))


def output(b: Builder, layer: Output, at: NodeContext) -> Flow:
    sums, width = _sums(b, at) if layer.weighs else at.x, at.spec.shape[-1]
    if layer.activation in ("auto", "softmax"):
        return at.giving(probs(b, sums, at.spec.probs, width))
    return at.giving(activated(b, sums, layer.activation, width, layer.slope))


def activation(b: Builder, layer: Activation, at: NodeContext) -> Flow:
    return at.giving(activated(b, at.x, layer.activation, at.spec.shape[-1], layer.slope))


def dropout(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    return at.giving(at.x)


def flatten(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    return Flow(b("Flatten", at.x))


def batch_norm(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    gain = at.weights["scale"] / np.sqrt(at.weights["variance"] + np.float32(EPSILON))
    centred = b("Sub", at.x, at.weights["mean"])
    return at.giving(b("Add", b("Mul", centred, gain), at.weights["shift"]))


def add(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    return at.giving(b.chained("Add", [each.data for each in at.inputs]))


def concatenate(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    return at.giving(b.join([each.data for each in at.inputs]))


def _squared_distances(b: Builder, x: Tensor, points: Array) -> Tensor:
    """(batch, points), as |x|² - 2 x · point + |point|².

    That needs no array of every difference, but cancels digits, and so is done in float64.
    """
    x, transposed = b.cast(b("Flatten", x), np.float64), b.cast(b.constant(points.T), np.float64)
    own = b.total(b("Mul", x, x), keep=True)
    squares = b("Add", own, np.square(points, dtype=np.float64).sum(axis=1))
    return b("Sub", squares, b("Mul", b("MatMul", x, transposed), np.float64(2)))


def radial_basis(b: Builder, layer: RadialBasis, at: NodeContext) -> Flow:
    if layer.prototypes == "examples":
        b.remarks.append(
            f"The weights of {layer.title} are training examples, and are in the file."
        )
    squared = b.cast(_squared_distances(b, at.x, at.weights["centres"]), np.float32)
    exponents = b("Div", squared, -2 * (at.weights["widths"] ** 2 + np.float32(NARROWEST)))
    return Flow(b("Exp", b("Clip", exponents, -float(FURTHEST), 0.0)))


def competing(b: Builder, layer: Layer, at: NodeContext) -> Flow:
    prototypes = by_last_axis(at.weights["prototypes"])
    winners = b("ArgMin", _squared_distances(b, at.x, prototypes), axis=1, keepdims=0)
    return Flow(b("Gather", prototypes, winners), winners=winners)


def _signs(b: Builder, sums: Tensor) -> Tensor:
    return b("Where", b("Greater", b("Abs", sums), float(TIE)), b("Sign", sums), 0.0)


def hopfield(b: Builder, layer: Memory, at: NodeContext) -> Flow:
    mutual, units = b.constant(at.weights["mutual"]), np.arange(at.spec.size)

    def turn(states: Tensor, unit: Tensor) -> tuple[Tensor, Tensor]:
        sums = b("MatMul", states, b.column(b("Gather", mutual, unit)))
        return b("Where", b("Equal", units, unit), _signs(b, sums), states), b.constant(0.0)

    first, turns = b("Sign", b("Flatten", at.x)), b("Tile", units, [layer.rounds])
    return Flow(b.scan(turn, first, turns, item_type=np.int64)[0])


def bidirectional(b: Builder, layer: Memory, at: NodeContext) -> Flow:
    def respond(sources: Tensor, name: str, own: Tensor) -> Tensor:
        known = b("Greater", b.total(b("Abs", sources), keep=True), 0.0)
        return b("Where", known, _signs(b, b("MatMul", sources, at.weights[name].T)), own)

    def there_and_back(states: Tensor, unused: Tensor) -> tuple[Tensor, Tensor]:
        middle = len(at.weights["backward"])
        left = b.cut(states, 0, middle)
        right = respond(left, "forward", b.cut(states, middle, END))
        return b.join([respond(right, "backward", left), right]), unused

    first = b("Sign", b("Flatten", at.x))
    return Flow(b.scan(there_and_back, first, np.zeros(layer.rounds, np.float32))[0])
