"""Pooling over time: a sequence becomes one value for each channel, and an empty one zeros.

The gradient of a maximum goes to the step that won; that of an average is shared among all.
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls
from nnsim.engine.ops.sequences import SequenceLayer, lengths_of, steps_of
from nnsim.jit.kernels import kernel
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, Rows, TensorSpec


@kernel
def _choose(values: Array, lengths: Rows, largest: int, chosen: Array, out: Array) -> None:
    """The last step's value, or the largest."""
    for i in range(len(values)):
        last = lengths[i] - 1
        for c in range(out.shape[1]):
            out[i, c], chosen[i, c] = values[i, last, c] if last >= 0 else 0, last
        for step in range(last if largest else 0):
            for c in range(out.shape[1]):
                wins = values[i, step, c] > out[i, c]
                out[i, c] = values[i, step, c] if wins else out[i, c]
                chosen[i, c] = step if wins else chosen[i, c]


@kernel
def _to_chosen(d_out: Array, lengths: Rows, chosen: Array, d_values: Array) -> None:
    for i in range(len(d_out)):
        for step in range(lengths[i]):
            for c in range(d_out.shape[1]):
                d_values[i, step, c] = d_out[i, c] if chosen[i, c] == step else 0


@kernel
def _average(values: Array, lengths: Rows, out: Array) -> None:
    out.fill(0)
    for i in range(len(values)):
        share = out.dtype.type(1 / max(lengths[i], 1))
        for step in range(lengths[i]):
            for c in range(out.shape[1]):
                out[i, c] += share * values[i, step, c]


@kernel
def _to_all(d_out: Array, lengths: Rows, d_values: Array) -> None:
    for i in range(len(d_out)):
        share = d_out.dtype.type(1 / max(lengths[i], 1))
        for step in range(lengths[i]):
            for c in range(d_out.shape[1]):
                d_values[i, step, c] = share * d_out[i, c]


class TimePool(SequenceLayer):
    """Sums up a sequence of any length in one number for each channel.

    After Time delay, the largest value says whether a pattern was found, wherever it was.
    """

    kind: Literal["timepool"] = "timepool"
    title = "Pooling over time"
    reads_steps = True

    keep: Annotated[
        Literal["largest", "average", "last"],
        setting(
            "Keep", "Each channel's largest value, its average, or its value at the last step."
        ),
    ] = "largest"

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        steps_of(self.title, inputs[0])
        return TensorSpec(inputs[0].shape[-1:])

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output = ctx.inputs, ctx.output
        lengths, chosen = lengths_of(source), np.zeros(output.data.shape, np.int32)
        d_out, d_in = output.gradient, source.gradient
        if self.keep == "average":
            calls = Calls([_average.bind(source.data, lengths, output.data)])
            if d_out is not None and d_in is not None:
                calls.backward = [_to_all.bind(d_out, lengths, d_in)]
            return calls
        largest = self.keep == "largest"
        calls = Calls([_choose.bind(source.data, lengths, largest, chosen, output.data)])
        if d_out is not None and d_in is not None:
            calls.backward = [_to_chosen.bind(d_out, lengths, chosen, d_in)]
        return calls

    def summary(self) -> str:
        return self.keep.capitalize()
