"""`nnsim.data.series.windowing` as ONNX operators, for one series.

Every row is an origin, and so is the step after the last row. Numbers are float64 until they are
scaled for the network.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.series.channels import Channel
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.examples import CONTEXT, PLAN
from nnsim.project.export.onnx.builder import Builder, Operand, Tensor
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.series_calendar import cycle_inputs
from nnsim.tensors import MAIN_INPUT, Rows

f64 = np.float64
NAN, ZERO, ONE = f64(np.nan), f64(0), f64(1)


class Unit(NamedTuple):
    """The network sees (value - centre) / scale. Each is a number, or (origins, 1)."""

    centre: Operand
    scale: Operand


class Windows:
    """The network's `inputs` at each origin, and the way back from its outputs."""

    def __init__(
        self, b: Builder, encoding: SeriesEncoding, columns: Sequence[Tensor], days: Tensor | None
    ) -> None:
        """`columns` has (rows,) for each channel, with NaN where missing."""
        self._b, self._encoding, self._target = b, encoding, columns[0]
        begun = b("Greater", _counted(b, is_known(b, columns[0])), 0)
        self.earlier = b.join([[0], _counted(b, begun)])  # (origins,): steps of the series
        self._origins = b.column(b("Range", 0, b("Size", self.earlier), 1))
        if encoding.columns.keys:  # see `carried_in`, which is for one series
            columns = [b("Where", begun, each, NAN) for each in columns]
        filled = [b("Where", begun, _filled(b, each), NAN) for each in columns]
        self._last = b.column(b.join([np.array([NAN]), filled[0]]))

        window, plan, context, self._units = [], [], [], list[Unit]()
        for c, (channel, values) in enumerate(zip(encoding.channels, filled, strict=True)):
            seen, unit = _seen(b, channel, values), Unit(f64(channel.offset), f64(channel.scale))
            if channel.values == "relative":
                unit, summaries = self._relative(channel, seen, is_target=not c)
                context += summaries
            taps = np.arange(encoding.window) * encoding.spacing - encoding.span
            window.append(_scaled(b, self._at(seen, taps), unit))
            if channel.planned:
                plan.append(_scaled(b, self._at(seen, np.arange(encoding.ahead)), unit))
            self._units.append(unit)

        self.inputs = {MAIN_INPUT: Flow(b.join(window))}
        if plan:
            plan += [b("Expand", b.column(each), [encoding.ahead, 1]) for each in context]
            self.inputs[PLAN] = Flow(b.join(plan))
        if context := context + (cycle_inputs(b, days, encoding.cycles) if days else []):
            self.inputs[CONTEXT] = Flow(b.join(context))

    def _at(self, values: Tensor, offsets: Rows) -> Tensor:
        """(origins, offsets), with NaN outside the rows."""
        b = self._b
        padded = b.join([np.array([NAN]), values, np.array([NAN])])
        places = b("Max", b("Add", self._origins, offsets + 1), 0)
        return b("Gather", padded, b("Min", places, b("Size", self.earlier)))

    def _relative(
        self, channel: Channel, seen: Tensor, is_target: bool
    ) -> tuple[Unit, list[Tensor]]:
        """Each window's own unit, and what the network is told of it."""
        b, encoding = self._b, self._encoding
        past = self._at(seen, np.arange(-encoding.span, 0))
        recent = min(max(encoding.ahead, encoding.season or 0), encoding.span)
        mean = _mean(b, past)
        latest = _mean(b, b.cut(past, -recent, encoding.span))
        spread = _mean(b, b("Abs", b("Sub", past, mean)))
        varies = b("Greater", spread, b("Mul", b("Abs", mean), f64(1e-9)))
        spread = b("Where", varies, spread, ZERO)

        level, usual = mean if encoding.planned else latest, f64(channel.scale)
        own = is_target and not (encoding.planned and channel.shift is not None)
        scale = spread if own else usual
        drift = b("Div", b("Sub", latest, mean), b("Where", varies, spread, ONE) if own else usual)
        summaries = []
        if is_target:
            size = b("Where", varies, b("Add", b("Abs", level), spread), ONE)
            share = spread if channel.shift is not None else b("Div", spread, size)
            summaries = [b("Log", b("Add", b("Div", share, usual), f64(0.01))), drift]
        elif channel.planned:
            summaries = [b("Div", b("Sub", mean, f64(channel.offset)), usual), drift]
        return Unit(level, scale), [b.cast(each, np.float32) for each in summaries]

    def values(self, outputs: Tensor) -> Tensor:
        """(origins, ahead): the target, in its own units."""
        b, encoding, last = self._b, self._encoding, self._last
        channel, unit = encoding.channels[0], self._units[0]
        own = b("Gather", outputs, np.arange(encoding.ahead) * encoding.predicted, axis=1)
        values = b("Add", b("Mul", b.cast(own, f64), unit.scale), unit.centre)

        def changed(level: Tensor, change: Tensor) -> Tensor:
            percent = channel.values == "percent"
            return b("Add", level, b("Mul", change, level) if percent else change)

        if channel.values in ("differences", "percent") and encoding.stepwise:
            first, steps = b("Squeeze", last, [1]), b("Transpose", values)
            _, levels = b.scan(lambda *pair: (now := changed(*pair), now), first, steps, f64, f64)
            values = b("Transpose", levels)
        elif channel.values in ("differences", "percent"):
            values = changed(last, values)
        if channel.shift is not None:
            values = b("Sub", b("Exp", b("Min", values, f64(700))), f64(channel.shift))
        if encoding.floor is None:
            return values
        floor = f64(encoding.floor)
        below = b.join([[0], _counted(b, b("Less", self._target, floor))])
        return b("Where", b.column(b("Equal", below, 0)), b("Max", values, floor), values)


def is_known(b: Builder, values: Tensor) -> Tensor:
    return b("Not", b("IsNaN", values))


def _counted(b: Builder, flags: Tensor) -> Tensor:
    """How many are true so far."""
    return b("CumSum", b.cast(flags, np.int64), 0)


def _filled(b: Builder, values: Tensor) -> Tensor:
    """A missing value is the last one before it, if there is one."""
    present = is_known(b, values)
    known = b.join([np.array([NAN]), b("Compress", values, present, axis=0)])
    return b("Gather", known, _counted(b, present))


def _mean(b: Builder, rows: Tensor) -> Tensor:
    """(origins, 1): of each row's known values, or 0 if it has none."""
    known = is_known(b, rows)
    count = b("Max", b.total(b.cast(known, f64), keep=True), ONE)
    return b("Div", b.total(b("Where", known, rows, ZERO), keep=True), count)


def _seen(b: Builder, channel: Channel, now: Tensor) -> Tensor:
    """See `Channel.seen`. What Max and Clip make of NaN differs among runtimes."""
    if channel.shift is not None:
        logs = b("Log", b("Max", b("Add", now, f64(channel.shift)), f64(channel.limit)))
        now = b("Where", is_known(b, now), logs, NAN)
    if channel.values not in ("differences", "percent"):
        return now
    before = b.cut(b.join([np.array([NAN]), now]), 0, -1)
    change = b("Sub", now, before)
    if channel.values == "differences":
        return change
    share = b("Div", change, b("Where", b("Equal", before, ZERO), NAN, before))
    most = f64(2 * channel.limit)
    return b("Where", is_known(b, share), b("Clip", share, -most, most), NAN)


def _scaled(b: Builder, values: Tensor, unit: Unit) -> Tensor:
    """(origins, steps, 1), with 0 where missing, or in a window that never changes."""
    scaled = b("Div", b("Sub", values, unit.centre), unit.scale)
    usable = b("And", is_known(b, values), b("Greater", unit.scale, ZERO))
    return b.column(b("Where", usable, b("Clip", b.cast(scaled, np.float32), -1e15, 1e15), 0.0))
