"""Mappings of the layers that work on sequences, which are (batch, steps, channels).

A recurrent layer runs on through the padding of a ragged sequence, and what it gives there is
never read.
"""

from typing import Any

import numpy as np

from nnsim.engine.layer import Layer
from nnsim.engine.layers.elman import WithContext
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.layers.timepool import TimePool
from nnsim.engine.ops.recurrence import Recurrent
from nnsim.project.export.onnx.activations import activated
from nnsim.project.export.onnx.builder import END, Builder, Operand, Tensor
from nnsim.project.export.onnx.context import Flow, NodeContext, rows_of, weighted
from nnsim.tensors import Array


def last_step(b: Builder, steps: Tensor, lengths: Tensor | None) -> Tensor:
    """Zeros for an empty sequence."""
    if lengths is None:
        return b("Gather", steps, -1, axis=1)
    after_zeros = b("Pad", steps, [0, 1, 0, 0, 0, 0])
    return b("GatherND", after_zeros, b.column(lengths), batch_dims=1)


def _blanked(b: Builder, ctx: NodeContext, blank: Operand) -> Tensor:
    """The input, with one value in all of its padding."""
    (source,), lengths = ctx.sources, ctx.inputs[0].lengths
    if lengths is None:
        return ctx.x
    real = b("Less", np.arange(source.shape[0]), b.column(lengths))
    return b("Where", real if source.kind == "ids" else b.column(real), ctx.x, blank)


def embedding(b: Builder, layer: Layer, ctx: NodeContext) -> Flow:
    return ctx.giving(rows_of(b, ctx.weights["weights"], ctx.x))


def time_delay(b: Builder, layer: TimeDelay, ctx: NodeContext) -> Flow:
    (source,), lengths, width = ctx.sources, ctx.inputs[0].lengths, layer.width
    before, after = (width - 1, 0) if ctx.stream else (layer.padding, layer.padding)
    taps = ctx.weights["weights"].reshape(width, -1, layer.filters)
    if source.kind == "ids":
        ids = b("Pad", _blanked(b, ctx, -1), [0, before, 0, after], -1)
        shifted = [b.cut(ids, tap, tap + 1 - width or END) for tap in range(width)]
        parts = [rows_of(b, *each) for each in zip(taps, shifted, strict=True)]
        sums = b("Add", b.chained("Add", parts), ctx.weights["bias"])
    else:
        channels = b("Transpose", _blanked(b, ctx, 0.0), perm=[0, 2, 1])
        maps = b("Conv", channels, taps.transpose(), ctx.weights["bias"], pads=[before, after])
        sums = b("Transpose", maps, perm=[0, 2, 1])
    if lengths is not None:  # a sequence shorter than the window still gets one
        lengths = b("Max", b("Add", lengths, before + after + 1 - width), 1)
    return Flow(activated(b, sums, layer.activation, layer.filters, layer.slope), lengths)


def time_pool(b: Builder, layer: TimePool, ctx: NodeContext) -> Flow:
    lengths = ctx.inputs[0].lengths
    if layer.keep == "last":
        return Flow(last_step(b, ctx.x, lengths))
    if lengths is None:
        operator = "ReduceMax" if layer.keep == "largest" else "ReduceMean"
        return Flow(b(operator, ctx.x, [1], keepdims=0))
    counts = b.column(b.cast(lengths, np.float32))
    if layer.keep == "average":
        return Flow(b("Div", b.total(_blanked(b, ctx, 0.0), 1), b("Max", counts, 1.0)))
    largest = b("ReduceMax", _blanked(b, ctx, -np.inf), [1], keepdims=0)
    return Flow(b("Where", b("Greater", counts, 0.0), largest, 0.0))


def _swapped(b: Builder, x: Tensor) -> Tensor:
    """ONNX loops through time with the steps first."""
    return b("Transpose", x, perm=[1, 0, 2])


def _given(b: Builder, ctx: NodeContext, by_step: Tensor) -> Flow:
    steps = _swapped(b, by_step)
    return ctx.giving(steps if ctx.spec.is_sequence else last_step(b, steps, ctx.inputs[0].lengths))


def _gated(b: Builder, ctx: NodeContext, operator: str, order: list[int], **options: Any) -> Flow:
    """`order` says which of nnsim's gates ONNX has first, second and so on."""

    def reordered(weights: Array) -> Array:
        gates = np.split(weights, len(order), axis=-1)
        return np.concatenate([gates[gate] for gate in order], axis=-1)

    x = ctx.x
    weights, feedback, bias = (reordered(ctx.weights[n]) for n in ("weights", "feedback", "bias"))
    if ctx.sources[0].kind == "ids":
        # The operator has to multiply by something: it gets the narrower of one-hot rows and sums.
        plain = np.eye(min(weights.shape), dtype=np.float32)
        table, weights = (plain, weights) if len(plain) == len(weights) else (weights, plain)
        x = rows_of(b, table, x)
    arrays = weights.T[None], feedback.T[None], np.append(bias, np.zeros_like(bias))[None]
    # onnxruntime ends the whole process on an empty batch, so that gets one blank example.
    batch = b("Shape", x, end=1)
    x = b("Pad", x, b.join([[0, 0, 0], b("Max", b("Sub", 1, batch), 0), [0, 0]]))
    states = b(operator, _swapped(b, x), *arrays, hidden_size=len(feedback), **options)
    return _given(b, ctx, b("Slice", b("Squeeze", states, [1]), [0], batch, [1]))


def lstm(b: Builder, layer: Recurrent, ctx: NodeContext) -> Flow:
    return _gated(b, ctx, "LSTM", [0, 2, 1, 3])  # input, output, forget, candidate


def gru(b: Builder, layer: Recurrent, ctx: NodeContext) -> Flow:
    return _gated(b, ctx, "GRU", [1, 0, 2], linear_before_reset=1)  # update, reset, candidate


def with_context(b: Builder, layer: WithContext, ctx: NodeContext) -> Flow:
    """Elman, and with a readout Jordan. ONNX's own RNN has no memory depth."""
    weights = ctx.weights

    def step(context: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
        sums = b("Add", sums, b("MatMul", context, weights["feedback"]))
        given = activated(b, sums, layer.activation, layer.units)
        if "readout" in weights:
            given = b("Add", b("MatMul", given, weights["readout"]), weights["readout_bias"])
        return b("Add", given, b("Mul", context, float(layer.memory))), given

    sums = b("Add", weighted(b, ctx.x, ctx.sources[0], weights["weights"]), weights["bias"])
    first = b.filled(sums, 0.0, ctx.spec.shape[-1])
    return _given(b, ctx, b.scan(step, first, _swapped(b, sums))[1])
