"""Concatenate: the inputs side by side. Each gets back its own stretch of the gradient."""

from dataclasses import replace
from typing import Literal

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.errors import NnsimError
from nnsim.jit.kernels import kernel
from nnsim.tensors import Array, DataSpec, TensorSpec, by_last_axis


@kernel
def copy_columns(source: Array, start: int, out: Array, out_start: int, width: int) -> None:
    for row in range(len(out)):
        part, into = source[row, start:], out[row, out_start:]
        for j in range(width):
            into[j] = part[j]


class Concatenate(Layer):
    """Puts branches side by side, so that the next layer sees all of them."""

    kind: Literal["concatenate"] = "concatenate"
    title = "Concatenate"
    group = "Merging"
    merges = True

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if len({(spec.shape[:-1], spec.ragged) for spec in inputs}) > 1:
            sizes = " and ".join(map(str, inputs))
            raise NnsimError(
                f"Only the last size may differ, but Concatenate gets {sizes}. "
                "Pad the smaller branch, or flatten both."
            )
        width = sum(spec.shape[-1] for spec in inputs)
        return replace(inputs[0], shape=(*inputs[0].shape[:-1], width))

    def bind(self, ctx: BindContext) -> Calls:
        calls, start = Calls(), 0
        for source in ctx.inputs:
            width = source.data.shape[-1]
            part, whole = by_last_axis(source.data), by_last_axis(ctx.output.data)
            calls.forward.append(copy_columns.bind(part, 0, whole, start, width))
            if ctx.output.gradient is not None and source.gradient is not None:
                part, whole = by_last_axis(source.gradient), by_last_axis(ctx.output.gradient)
                calls.backward.append(copy_columns.bind(whole, start, part, 0, width))
            start += width
        return Calls(ctx.real_steps(calls.forward), ctx.real_steps(calls.backward))
