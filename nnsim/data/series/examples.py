"""Windows on many series. They are never stored: each is cut and normalised into its batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.jit.kernels import Call, kernel
from nnsim.tensors import MAIN_INPUT, Array, Batch, DataSpec, Rows, copy_rows

PLAN, CONTEXT = "plan", "context"  # the inputs beside the window


@kernel
def _cut(
    values: Array,
    firsts: Rows,
    starts: Rows,
    stops: Rows,
    centres: Array,
    scales: Array,
    spacing: int,
    absent: float,
    rows: Rows,
    out: Array,
) -> None:
    for i in range(len(rows)):
        row = rows[i]
        for c in range(values.shape[1]):
            centre, scale = centres[row, c], scales[row, c]
            for tap in range(out.shape[1]):
                step = firsts[row] + tap * spacing
                value = values[step, c] if starts[row] <= step < stops[row] else np.nan
                if np.isnan(value):
                    out[i, tap, c] = absent
                elif scale:
                    out[i, tap, c] = min(max((value - centre) / scale, -1e15), 1e15)
                else:  # a window that never changes
                    out[i, tap, c] = 0


@kernel
def _repeat(values: Array, places: Rows, column: int, rows: Rows, out: Array) -> None:
    """Writes each example's row of `values` at every step, from `column` on."""
    for i in range(len(rows)):
        for step in range(out.shape[1]):
            for j in range(values.shape[1]):
                out[i, step, column + j] = values[places[rows[i]], j]


@kernel
def window_statistics(
    values: Array, starts: Rows, origins: Rows, span: int, recent: int, out: Array
) -> None:
    """Of each window: its mean, its `recent` steps' mean, and its mean absolute deviation."""
    for i in range(len(origins)):
        first, stop = max(origins[i] - span, starts[i]), origins[i]
        total, latest, count, few, deviation = 0.0, 0.0, 0, 0, 0.0
        for step in range(first, stop):
            if not np.isnan(values[step]):
                total, count = total + values[step], count + 1
                if step >= stop - recent:
                    latest, few = latest + values[step], few + 1
        mean = total / max(count, 1)
        for step in range(first, stop):
            if not np.isnan(values[step]):
                deviation += abs(values[step] - mean)
        deviation /= max(count, 1)
        out[i, 0], out[i, 1] = mean, latest / few if few else mean
        out[i, 2] = deviation if deviation > 1e-9 * abs(mean) else 0.0  # else it is rounding


class Stretches(NamedTuple):
    """For each example, steps from `firsts` on, each as (value - centre) / scale."""

    values: Array  # (steps, columns)
    firsts: Rows  # (examples,)
    starts: Rows  # steps before these are absent
    stops: Rows  # and so are these and later ones
    centres: Array  # (examples, columns)
    scales: Array
    spacing: int = 1
    absent: float = 0.0


@dataclass(frozen=True, eq=False)
class Windows:
    """An example is an origin: the first step to predict."""

    specs: DataSpec
    past: Stretches
    plan: Stretches
    targets: Stretches  # NaN, which the loss leaves out, where missing or in a later part
    lasts: Array  # (examples, predicted): the values just before, in their own units
    floors: Array  # (examples,): the least that the target can be
    weights: Array  # (examples, 1): in the loss
    summaries: Array  # (examples, some): what normalising took out of the window
    calendar: Array  # (ticks, some)
    places: Rows  # (examples,): in `calendar`

    def __len__(self) -> int:
        return len(self.places)

    def fill(self, batch: Batch) -> list[Call]:
        calls, rows = [], batch.rows
        summaries = self.summaries, np.arange(len(self))
        if (out := batch.inputs.get(MAIN_INPUT)) is not None:
            calls.append(_cut.bind(*self.past, rows, out))
        if (out := batch.inputs.get(PLAN)) is not None:
            calls.append(_cut.bind(*self.plan, rows, out))
            calls.append(_repeat.bind(*summaries, self.plan.values.shape[1], rows, out))
        if (out := batch.inputs.get(CONTEXT)) is not None:
            out = out.reshape(len(rows), 1, -1)
            calls.append(_repeat.bind(*summaries, 0, rows, out))
            calls.append(
                _repeat.bind(self.calendar, self.places, self.summaries.shape[1], rows, out)
            )
        if batch.target is not None:
            out = batch.target.reshape(len(rows), -1, self.targets.values.shape[1])
            calls.append(_cut.bind(*self.targets, rows, out))
        if batch.weights is not None:
            calls.append(copy_rows.bind(self.weights, rows, batch.weights.reshape(-1, 1)))
        return calls


@dataclass(frozen=True, eq=False)
class SeriesExamples(Windows):
    """One for each row, with what it takes to answer it."""

    leads: Rows  # (examples,): which of the predicted steps is the row's own, or -1 for no answer
    season_before: Array  # (examples,): the seasonal naive forecast
