"""Pooling over time: a sequence becomes one value for each channel, and an empty one zeros.

The gradient of a maximum goes to the step that won; that of an average is shared among all.
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.engine.ops.sequences import GROUP, WANTS, lengths_of, steps_of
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
def _to_chosen(errors: Array, lengths: Rows, chosen: Array, of_values: Array) -> None:
    for i in range(len(errors)):
        for step in range(lengths[i]):
            for c in range(errors.shape[1]):
                of_values[i, step, c] = errors[i, c] if chosen[i, c] == step else 0


@kernel
def _average(values: Array, lengths: Rows, out: Array) -> None:
    out.fill(0)
    for i in range(len(values)):
        share = out.dtype.type(1 / max(lengths[i], 1))
        for step in range(lengths[i]):
            for c in range(out.shape[1]):
                out[i, c] += share * values[i, step, c]


@kernel
def _to_all(errors: Array, lengths: Rows, of_values: Array) -> None:
    for i in range(len(errors)):
        share = errors.dtype.type(1 / max(lengths[i], 1))
        for step in range(lengths[i]):
            for c in range(errors.shape[1]):
                of_values[i, step, c] = share * errors[i, c]


class TimePool(Layer):
    """Sums up a sequence of any length in one number for each channel.

    After Time delay, the largest value says whether a pattern was found, wherever it was.
    """

    kind: Literal["timepool"] = "timepool"
    title = "Pooling over time"
    group = GROUP
    wants = WANTS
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
        averaging, largest = self.keep == "average", self.keep == "largest"
        calls = Calls()
        calls.forward.append(
            _average.bind(source.data, lengths, output.data)
            if averaging
            else _choose.bind(source.data, lengths, largest, chosen, output.data)
        )
        if output.gradient is not None and source.gradient is not None:
            calls.backward.append(
                _to_all.bind(output.gradient, lengths, source.gradient)
                if averaging
                else _to_chosen.bind(output.gradient, lengths, chosen, source.gradient)
            )
        return calls

    def summary(self) -> str:
        return self.keep.capitalize()
