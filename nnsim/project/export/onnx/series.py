"""A series' encoding: whole columns in, and for each row a prediction from the rows before it."""

import numpy as np

from nnsim.data.series.channels import Channel
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.targets import NumberTarget
from nnsim.project.export.onnx.builder import BATCH, END, PREDICTION, Builder, Tensor
from nnsim.project.export.onnx.cells import fits_float32, number_input
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.targets import outputs_of
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT

f64 = np.float64


def series(b: Builder, encoding: SeriesEncoding, model: Model) -> None:
    """There is one window more than there are rows: the last is for the steps that follow."""
    (first, *others), target = encoding.channels, encoding.targets[0]
    assert isinstance(target, NumberTarget)
    narrow = [fits_float32(abs(target.offset) + target.scale, target.scale)]
    narrow += [fits_float32(abs(each.offset) + each.scale, each.scale) for each in others]
    befores, seen = [], []
    for channel, fits in zip(encoding.channels, narrow, strict=True):
        name, missing = channel.name, encoding.columns.missing
        levels = _filled(b, number_input(b, name, "Each step's value", missing, fits, column=name))
        befores.append(b.join([np.array([np.nan]), levels]))
        seen.append(b.column(_encoded(b, channel, b.cut(befores[-1], 0, -1), levels)))
    before = befores[0]  # (rows + 1,): the target's last value before each window's answer

    steps = b("Range", 0, b("Size", before), 1)
    places = b("Add", b.column(steps), np.arange(encoding.window) * encoding.spacing)
    windows = b("Gather", b("Pad", b.join(seen), [encoding.span, 0, 0, 0]), places)
    outputs = b.cast(outputs_of(b, model, {MAIN_INPUT: Flow(windows)}), f64)
    own = b("Gather", outputs, np.arange(encoding.ahead) * len(encoding.channels), axis=1)
    changes = b("Add", b("Mul", own, f64(first.scale)), f64(first.offset))
    oldest = b("Gather", before, b("Max", b("Sub", steps, encoding.reach - 1), 0))
    changes = b("Where", b.column(b("IsNaN", oldest)), f64(np.nan), changes)

    def step(level: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        return (level := _decoded(b, first, level, change)), level

    type = np.float32 if narrow[0] else f64
    each = b.cut(_decoded(b, first, before, b("Gather", changes, 0, axis=1)), 0, -1)
    holds = f"Each row's {first.name}, from the rows before. NaN for the first {encoding.reach:,}."
    b.output(PREDICTION, b.cast(each, type), type, (BATCH,), holds)
    last = b.cut(before, -1, END)
    _, following = b.scan(step, last, b.column(b("Gather", changes, -1)), f64, f64)
    holds = f"The {first.name} of the steps after the last row."
    b.output("next", b.cast(b("Squeeze", following, [1]), type), type, (encoding.ahead,), holds)
    _say_what_stays_outside(b, encoding)


def _filled(b: Builder, values: Tensor) -> Tensor:
    """A missing value is the last one before it, if there is one."""
    present = b("Not", b("IsNaN", values))
    known = b.join([np.array([np.nan]), b("Compress", values, present, axis=0)])
    return b("Gather", known, b("CumSum", b.cast(present, np.int64), 0))


def _encoded(b: Builder, channel: Channel, before: Tensor, now: Tensor) -> Tensor:
    changed = now if channel.values == "plain" else b("Sub", now, before)
    if channel.values == "percent":
        changed = b("Div", changed, b("Where", b("Equal", before, f64(0)), f64(np.nan), before))
    unknown = b("IsNaN", changed)
    if channel.values == "percent":
        changed = b("Clip", changed, f64(-2 * channel.limit), f64(2 * channel.limit))
    scaled = b("Div", b("Sub", changed, f64(channel.offset)), f64(channel.scale))
    return b("Where", unknown, 0.0, b("Clip", b.cast(scaled, np.float32), -1e15, 1e15))


def _decoded(b: Builder, channel: Channel, before: Tensor, change: Tensor) -> Tensor:
    if channel.values == "plain":
        return change
    return b("Add", before, b("Mul", change, before) if channel.values == "percent" else change)


def _say_what_stays_outside(b: Builder, encoding: SeriesEncoding) -> None:
    columns, calendar = encoding.columns, encoding.calendar
    if columns.group_by and columns.group is None:
        b.outside.append(f'Add up the rows of each time, over every "{columns.group_by}".')
    elif columns.group_by:
        b.outside.append(f'Keep the rows whose "{columns.group_by}" is "{columns.group}".')
    if columns.time is not None:
        gaps = ", and a missing value for each that is absent" * calendar.regular
        b.outside.append(
            f'Put the rows in the order of "{columns.time}", with one for each '
            f"{calendar.step_name}{gaps}. Add up rows of the same time."
        )
        b.settings["calendar"] = calendar.model_dump(exclude={"day"})
