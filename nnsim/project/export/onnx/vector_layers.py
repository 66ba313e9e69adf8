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


def _sums(b: Builder, ctx: NodeContext) -> Tensor:
    (source,), x, weights = ctx.sources, ctx.x, ctx.weights["weights"]
    if ctx.spec.is_sequence or len(source.shape) == 1:
        sums = weighted(b, x, source, weights)
    elif source.kind == "ids":  # each step has rows of its own
        steps, symbols = source.shape
        rows = b("Where", b("Less", x, 0), -1, b("Add", x, np.arange(steps) * symbols))
        sums = b.total(weighted(b, rows, source, weights), 1)
    else:
        sums = b("MatMul", b("Flatten", x), weights)
    return b("Add", sums, ctx.weights["bias"])


def dense(b: Builder, layer: Dense, ctx: NodeContext) -> Flow:
    sums, width = _sums(b, ctx), ctx.spec.shape[-1]
    return ctx.giving(activated(b, sums, layer.activation, width, layer.slope))


def output(b: Builder, layer: Output, ctx: NodeContext) -> Flow:
    sums, width = _sums(b, ctx) if layer.weighs else ctx.x, ctx.spec.shape[-1]
    if layer.activation in ("auto", "softmax"):
        return ctx.giving(probs(b, sums, ctx.spec.probs, width))
    return ctx.giving(activated(b, sums, layer.activation, width, layer.slope))


def activation(b: Builder, layer: Activation, ctx: NodeContext) -> Flow:
    return ctx.giving(activated(b, ctx.x, layer.activation, ctx.spec.shape[-1], layer.slope))


def dropout(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    return ctx.giving(ctx.x)


def flatten(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    return Flow(b("Flatten", ctx.x))


def batch_norm(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    gain = ctx.weights["scale"] / np.sqrt(ctx.weights["variance"] + np.float32(EPSILON))
    centred = b("Sub", ctx.x, ctx.weights["mean"])
    return ctx.giving(b("Add", b("Mul", centred, gain), ctx.weights["shift"]))


def add(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    return ctx.giving(b.chained("Add", [each.data for each in ctx.inputs]))


def concatenate(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    return ctx.giving(b.join([each.data for each in ctx.inputs]))


def _squared_distances(b: Builder, x: Tensor, points: Array) -> Tensor:
    """(batch, points), as |x|² - 2 x · point + |point|².

    That needs no array of every difference, but cancels digits, and so is done in float64.
    """
    x, transposed = b.cast(b("Flatten", x), np.float64), b.cast(b.constant(points.T), np.float64)
    own = b.total(b("Mul", x, x), keep=True)
    squares = b("Add", own, np.square(points, dtype=np.float64).sum(axis=1))
    return b("Sub", squares, b("Mul", b("MatMul", x, transposed), np.float64(2)))


def radial_basis(b: Builder, layer: RadialBasis, ctx: NodeContext) -> Flow:
    if layer.prototypes == "examples":
        b.remarks.append(
            f"The weights of {layer.title} are training examples, and are in the file."
        )
    squared = b.cast(_squared_distances(b, ctx.x, ctx.weights["centres"]), np.float32)
    exponents = b("Div", squared, -2 * (ctx.weights["widths"] ** 2 + np.float32(NARROWEST)))
    return Flow(b("Exp", b("Clip", exponents, -float(FURTHEST), 0.0)))


def competing(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    prototypes = by_last_axis(ctx.weights["prototypes"])
    winners = b("ArgMin", _squared_distances(b, ctx.x, prototypes), axis=1, keepdims=0)
    return Flow(b("Gather", prototypes, winners), winners=winners)


def _signs(b: Builder, sums: Tensor) -> Tensor:
    return b("Where", b("Greater", b("Abs", sums), float(TIE)), b("Sign", sums), 0.0)


def hopfield(b: Builder, layer: Memory, ctx: NodeContext) -> Flow:
    mutual, units = b.constant(ctx.weights["mutual"]), np.arange(ctx.spec.size)

    def turn(states: Tensor, unit: Tensor) -> tuple[Tensor, Tensor]:
        sums = b("MatMul", states, b.column(b("Gather", mutual, unit)))
        return b("Where", b("Equal", units, unit), _signs(b, sums), states), b.constant(0.0)

    first, turns = b("Sign", b("Flatten", ctx.x)), b("Tile", units, [layer.rounds])
    return Flow(b.scan(turn, first, turns, item_type=np.int64)[0])


def bidirectional(b: Builder, layer: Memory, ctx: NodeContext) -> Flow:
    def respond(sources: Tensor, name: str, own: Tensor) -> Tensor:
        known = b("Greater", b.total(b("Abs", sources), keep=True), 0.0)
        return b("Where", known, _signs(b, b("MatMul", sources, ctx.weights[name].T)), own)

    def there_and_back(states: Tensor, unused: Tensor) -> tuple[Tensor, Tensor]:
        middle = len(ctx.weights["backward"])
        left = b.cut(states, 0, middle)
        right = respond(left, "forward", b.cut(states, middle, END))
        return b.join([respond(right, "backward", left), right]), unused

    first = b("Sign", b("Flatten", ctx.x))
    return Flow(b.scan(there_and_back, first, np.zeros(layer.rounds, np.float32))[0])
