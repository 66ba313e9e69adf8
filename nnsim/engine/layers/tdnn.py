"""Time delay (Waibel and others, 1989): a dense layer applied to every window of a sequence.

    output at step t = f(the inputs of steps t to t + width - 1 · weights + bias)

The sequence is first put in a frame, which holds its padding. In a stream, it begins with the
last steps of the batch before instead, so that each output sees its own step and earlier ones only.
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnsim.engine.activations import ACTIVATIONS, ActivationField, SlopeField
from nnsim.engine.initialisation import Activated, InitialisationField, RangeField
from nnsim.engine.layer import BindContext, Calls, Param, Tensor
from nnsim.engine.ops.arrays import clear
from nnsim.engine.ops.projection import bind_windows, connections
from nnsim.engine.ops.sequences import SequenceLayer, lengths_of, mark_spans, spans_of, steps_of
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Spans, aligned, kernel
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, Rows, TensorSpec, as_rows, by_last_axis


@kernel
def _frame(
    values: Array,
    lengths: Rows,
    carried: Rows,
    channels: int,
    before: int,
    after: int,
    blank: int,
    framed_lengths: Rows,
    frames: Array,
) -> None:
    """Sequences are flat here: `before` and `after` count steps of `channels` numbers."""
    for i in range(len(values)):
        frame, start, size = frames[i], before * channels, lengths[i] * channels
        for j in range(start):
            frame[j] = frame[framed_lengths[i] * channels + j] if carried[i] else blank
        row, into = values[i], frame[start:]
        for j in range(size):
            into[j] = row[j]
        for j in range(size, min(size + after * channels, len(into))):
            into[j] = blank
        framed_lengths[i] = lengths[i]


@kernel
def _unframe(frames: Array, lengths: Rows, channels: int, before: int, out: Array) -> None:
    for i in range(len(out)):
        row, into = frames[i, before * channels :], out[i]
        for j in range(lengths[i] * channels):
            into[j] = row[j]


@kernel
def _count_windows(lengths: Rows, change: int, out: Rows) -> None:
    """A sequence shorter than the window still gets one."""
    for i in range(len(lengths)):
        out[i] = max(lengths[i] + change, 1)


class TimeDelay(SequenceLayer, Activated):
    """A 1D convolution: slides filters along a sequence, and marks where each finds its pattern.

    A filter uses the same weights at every step, so it knows a pattern wherever that comes. Follow
    it with Pooling over time when only whether it came matters.
    """

    kind: Literal["tdnn"] = "tdnn"
    title = "Time delay"
    family = "sequence"
    takes = ("dense", "ids")
    reads_steps = resizes = True

    filters: Annotated[int, setting("Filters", "How many patterns to find.", ge=1, le=2048)] = 16
    width: Annotated[
        int, setting("Width", "The steps that a filter sees at once.", ge=1, le=512)
    ] = 3
    activation: ActivationField = "relu"
    padding: Annotated[
        int,
        setting(
            "Padding",
            "Steps of zeros put at each end, so that a pattern is found at the very edge too. A "
            "stream has no ends, and gets none.",
            ge=0,
            le=511,
        ),
        Field(examples=[2]),
    ] = 0
    slope: SlopeField = 1.0
    first_weights: InitialisationField = "suited"
    weight_range: RangeField = 0.5

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        steps = steps_of(self.title, inputs[0]) + 2 * self.padding
        if data.stream:
            return TensorSpec((inputs[0].shape[0], self.filters), ragged=inputs[0].ragged)
        if self.width > steps:
            raise NnsimError(
                f"{self.title} looks at {self.width} steps at a time, but the sequence here has "
                f"only {steps}. Use a smaller width, padding or a longer window."
            )
        return TensorSpec((steps - self.width + 1, self.filters), ragged=inputs[0].ragged)

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        weights = connections(inputs[0], self.width * inputs[0].shape[-1], self.filters)
        return {"weights": weights, "bias": Param((self.filters,))}

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output, batch = ctx.inputs, ctx.output, ctx.shard.size
        lengths, steps = lengths_of(source), source.data.shape[1]
        channels, framed_steps = source.data[0, 0].size, ctx.spec.shape[0] + self.width - 1
        before = self.padding if ctx.carried is None else self.width - 1
        after = max(self.padding, self.width)
        frames = aligned((batch, framed_steps, channels), source.data.dtype.type)
        d_frames = None if source.gradient is None else ctx.buffer(*frames.shape)
        calls = bind_windows(ctx, Tensor(frames, d_frames), self.width, *self.function())

        carried = np.zeros(batch, np.int64) if ctx.carried is None else ctx.carried
        blank = -1 if ctx.sources[0].kind == "ids" else 0
        sizes = channels, before, after, blank, np.zeros(batch, np.int64)
        framing = [_frame.bind(as_rows(source.data), lengths, carried, *sizes, as_rows(frames))]
        if output.lengths is not None:
            change = ctx.spec.shape[0] - steps
            framing += [_count_windows.bind(lengths, change, output.lengths), *spans_of(output)]
        calls.forward = framing + calls.forward
        if source.gradient is not None and d_frames is not None:
            used, d_in = Spans.room_for(batch), as_rows(source.gradient)
            calls.backward = [
                mark_spans.bind(lengths, framed_steps, before + after, used.bounds),
                used.only(clear(d_frames), by_last_axis(d_frames)),
                *calls.backward,
                _unframe.bind(as_rows(d_frames), lengths, channels, before, d_in),
            ]
        return calls

    def summary(self) -> str:
        return f"{self.filters} of {self.width} steps, {ACTIVATIONS[self.activation].title}"
