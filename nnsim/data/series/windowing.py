"""From a panel to windows, and from the network's outputs to the series' own units.

Every way of seeing values gives each window a level and a scale: value = level + output × scale.

    plain         the training part's mean and standard deviation
    differences   the last value plus the mean difference, and the differences' standard deviation
    percent       the same, as shares of the last value
    relative      the window's own recent mean and mean deviation (instance normalisation)
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from nnsim.data.series.channels import Channel
from nnsim.data.series.examples import CONTEXT, PLAN, Stretches, Windows, window_statistics
from nnsim.data.series.panel import Panel
from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import MAIN_INPUT, Array, DataSpec, Rows, TensorSpec

MAX_WINDOW = 5000
Count = Annotated[int, Field(ge=1, le=MAX_WINDOW)]
Cycle = Literal["hour", "weekday", "day", "year"]  # "day" is the day of the month
_AT_ONCE = 2**16  # times
_MOST_WEIGHT = 4  # of a short series' example, beside a typical one's


class Cuts(NamedTuple):
    """The ages at which the validation and the test part begin."""

    validation: int
    test: int


def calendar_inputs(days: Array, cycles: Sequence[Cycle]) -> Array:
    """(times, inputs), for the first step to predict. The later steps follow from it."""
    dates = np.floor(days + 1e-9).astype(np.int64).astype("datetime64[D]")

    def waves(turns: Array, count: int) -> Array:
        angles = 2 * np.pi * turns[:, None] * np.arange(1, count + 1)
        return np.hstack([np.sin(angles), np.cos(angles)])

    def share(unit: str) -> Array:
        whole = dates.astype(f"datetime64[{unit}]")
        start, stop = whole.astype(dates.dtype), (whole + 1).astype(dates.dtype)
        return np.asarray((dates - start) / (stop - start))

    inputs: dict[Cycle, Callable[[], Array]] = {
        "hour": lambda: waves(days % 1, 6),
        "weekday": lambda: np.eye(7)[(dates.astype(np.int64) + 3) % 7],
        "day": lambda: waves(share("M"), 4),
        "year": lambda: waves(share("Y"), 3),
    }
    return np.hstack([np.empty((len(days), 0)), *(inputs[c]() for c in cycles)], dtype=np.float32)


class Windowing(Settings):
    """The network sees (window, columns), and predicts `ahead` steps of the unplanned ones."""

    channels: Annotated[tuple[Channel, ...], Field(min_length=1)]  # target, others, planned ones
    window: Count
    spacing: Count = 1
    ahead: Count
    season: Annotated[int, Field(ge=2)] | None
    stepwise: bool = True  # as in release 0.1.0, each output is the change from the step before it
    cycles: tuple[Cycle, ...] = ()  # of the calendar, which are inputs too
    floor: float | None = None  # 0 for a quantity that was never negative
    intermittent: bool = False  # many zeros: the mean is wanted, where the median would be 0
    cuts: Cuts = Cuts(0, 0)

    @property
    def relative(self) -> bool:
        return self.channels[0].values == "relative"

    @property
    def planned(self) -> int:
        return sum(channel.planned for channel in self.channels)

    @property
    def predicted(self) -> int:
        return len(self.channels) - self.planned

    @property
    def span(self) -> int:
        """The steps from a window's oldest value to its first target."""
        return (self.window - 1) * self.spacing + 1

    @property
    def reach(self) -> int:
        """The steps that a whole window takes. A change takes one more."""
        return self.span + any(c.values in ("differences", "percent") for c in self.channels)

    @property
    def needs(self) -> int:
        """The steps that must come before a prediction."""
        return 1 if self.relative else self.reach

    @property
    def specs(self) -> DataSpec:
        inputs = {MAIN_INPUT: TensorSpec((self.window, len(self.channels)))}
        summaries = (2 + 2 * self.planned) * self.relative
        if self.planned:
            inputs[PLAN] = TensorSpec((self.ahead, self.planned + summaries))
        if width := summaries + calendar_inputs(np.zeros(1), self.cycles).shape[1]:
            inputs[CONTEXT] = TensorSpec((width,))
        return DataSpec(inputs, TensorSpec((self.ahead * self.predicted,)), weighted=self.relative)

    def windows(
        self, panel: Panel, series: Rows, origins: Rows, cuts: Sequence[int] = ()
    ) -> Windows:
        """No example's targets cross a cut: an age at which a later part begins."""
        starts, ends = panel.bounds[series], panel.bounds[series + 1]
        stops = ends
        for cut in cuts:
            step = panel.presents[series] - cut
            stops = np.where(origins < step, np.minimum(stops, step), stops)

        lasts = panel.filled[np.minimum(origins, ends) - 1]
        lasts[origins <= starts] = np.nan
        seen, wanted = np.empty((2, *panel.values.shape))
        centres, spreads, levels, scales = np.empty((4, len(origins), len(self.channels)))
        summaries, weights = [np.empty((len(origins), 0))], np.ones(len(origins))
        for c, channel in enumerate(self.channels):
            seen[:, c] = channel.seen(panel.filled[:, c], panel.starts)
            wanted[:, c] = seen[:, c] if self.stepwise else channel.transform(panel.values[:, c])
            if channel.values != "relative":
                last = np.nan_to_num(lasts[:, c])
                unit = last if channel.values == "percent" and not self.stepwise else 1.0
                anchor = 0.0 if channel.values == "plain" or self.stepwise else last
                centres[:, c], spreads[:, c] = channel.offset, channel.scale
                levels[:, c], scales[:, c] = anchor + channel.offset * unit, channel.scale * unit
                continue
            statistics = np.empty((len(origins), 3))
            recent = min(max(self.ahead, self.season or 0), self.span)
            window_statistics(seen[:, c].copy(), starts, origins, self.span, recent, statistics)
            mean, latest, spread = statistics.T
            # What a plan changes is measured from the usual, and in one unit for all series.
            level = mean if self.planned else latest
            scale = spread
            if c or (self.planned and channel.shift is not None):
                scale = np.full(len(origins), channel.scale)
            levels[:, c], scales[:, c] = centres[:, c], spreads[:, c] = level, scale
            drift = (latest - mean) / np.where(scale, scale, 1)
            if not c:
                weights = self._share(level, scale)
                summaries += [np.log(self._share(level, spread) + 0.01), drift]
            elif channel.planned:
                summaries += [(mean - channel.offset) / channel.scale, drift]

        def only(columns: slice, *arrays: Array) -> list[Array]:
            return [np.ascontiguousarray(array[:, columns]) for array in arrays]

        if self.relative and cuts:
            weights = weights * _evened(panel, series, origins, max(cuts))
        plan, usual, units = only(slice(self.predicted, None), seen, centres, spreads)
        target, levels, scales = only(slice(self.predicted), wanted, levels, scales)
        absent = 0.0 if self.stepwise else np.nan
        return Windows(
            self.specs,
            Stretches(seen, origins - self.span, starts, origins, centres, spreads, self.spacing),
            Stretches(plan, origins, starts, ends, usual, units),
            Stretches(target, origins, starts, stops, levels, scales, absent=absent),
            lasts[:, : self.predicted],
            self._floors(panel, starts, np.minimum(origins, ends)),
            weights[:, None].astype(np.float32),
            np.column_stack(summaries).astype(np.float32),
            *self._calendar(panel, series, origins),
        )

    def _share(self, level: Array, spread: Array) -> Array:
        """The spread as a share of the level, with 1 for a typical one.

        As an example's weight, it makes the loss a percentage error.
        """
        target = self.channels[0]
        size = 1 if target.shift is not None else np.where(spread, np.abs(level) + spread, 1)
        return np.asarray(spread / size / target.scale)

    def _floors(self, panel: Panel, starts: Rows, origins: Rows) -> Array:
        """A series that has gone below the floor since the training part has none."""
        if self.floor is None:
            return np.full(len(origins), -np.inf)
        below = np.concatenate([[0], (panel.values[:, 0] < self.floor).cumsum()])
        return np.where(below[origins] > below[starts], -np.inf, self.floor)

    def _calendar(self, panel: Panel, series: Rows, origins: Rows) -> tuple[Array, Rows]:
        """Its inputs for each distinct origin, and each example's place among those."""
        if not self.cycles:
            return np.empty((1, 0), np.float32), np.zeros(len(origins), np.int64)
        if panel.clock is None:
            raise NnsimError("The calendar needs dates, and this series has none.")
        ticks, places = np.unique(panel.ticks(origins, series), return_inverse=True)
        pieces = np.array_split(panel.clock(ticks), len(ticks) // _AT_ONCE + 1)
        return np.concatenate([calendar_inputs(days, self.cycles) for days in pieces]), places

    def values(self, outputs: Array, windows: Windows, rows: Rows) -> Array:
        """(rows, steps, predicted), in the columns' own units."""
        steps = outputs.reshape(len(rows), outputs.shape[1] // self.predicted, self.predicted)
        targets = windows.targets
        values = targets.centres[rows, None] + steps * targets.scales[rows, None]
        for c, channel in enumerate(self.channels[: self.predicted]):
            own, last = values[..., c], windows.lasts[rows, c, None]
            if self.stepwise and channel.values == "differences":
                own = last + own.cumsum(axis=1)
            elif self.stepwise and channel.values == "percent":
                own = last * (1 + own).cumprod(axis=1)
            values[..., c] = channel.invert(own)
        values[..., 0] = np.maximum(values[..., 0], windows.floors[rows, None])
        return np.asarray(values)


def _evened(panel: Panel, series: Rows, origins: Rows, cut: int) -> Array:
    """Weights by which a long series counts for little more than a short one."""
    learnt = panel.presents[series] - origins > cut
    if not learnt.any():
        return np.ones(len(origins))
    counts = np.bincount(series[learnt], minlength=len(panel))[series]
    return np.asarray((np.median(counts[learnt]) / counts.clip(1)).clip(max=_MOST_WEIGHT))
