"""Plots over time, with dates on the axis where a series has them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from nnsim.data.columns.dates import spell_date
from nnsim.data.series.series import Series
from nnsim.gui.widgets.plots import Axis, Plot, pen
from nnsim.tensors import Array

# For each kind of tick: NumPy's unit, its days, its round multiples, and the letters to show.
_TICKS = (
    ("s", 1 / 86400, (1, 5, 15, 30), 19),
    ("m", 1 / 1440, (1, 5, 15, 30), 16),
    ("h", 1 / 24, (1, 3, 6, 12), 16),
    ("D", 1.0, (1, 2, 7, 14), 10),
    ("M", 30.44, (1, 3, 6), 7),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 500, 5000), 4),
)
_DAYS = -719_162, 2_932_896  # the years 1 to 9999
_SMOOTH = 1500  # points; a wide line through more is slow to draw


class _TimeAxis(Axis):
    dated = False
    _letters = 10

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self.dated:
            return super().tickValues(low, high, size)
        low, high = np.clip(sorted((low, high)), *_DAYS)
        for unit, days, multiples, self._letters in _TICKS:
            room = max(2.0, size / (7 * self._letters + 40))
            if every := next((n for n in multiples if (high - low) / (n * days) <= room), 0):
                ends = (np.array([low, high]) * 86400).astype("datetime64[s]")
                first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
                counts = np.arange(first - (first + 1970 * (unit == "Y")) % every, last + 1, every)
                ticks = counts.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)
                return [(1.0, [tick for tick in (ticks / 86400).tolist() if low <= tick <= high])]
        return []

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if not self.dated:
            return [f"{value:.10g}" for value in values]  # a year has no comma
        return [f"{spell_date(value)} 00:00:00"[: self._letters] for value in values]


class TimePlot(Plot):
    """The wheel and dragging move along time, and the values in view set the height."""

    def __init__(self, legend: bool = False) -> None:
        axis = _TimeAxis("bottom")
        super().__init__(legend=legend, bottom=axis)
        self._time_axis = axis
        self.plotItem.setMouseEnabled(True, False)
        self.plotItem.vb.setAutoVisible(y=True)
        if legend:
            self.put_legend_above()

    def name(self, series: Series) -> None:
        self._time_axis.dated = series.dated
        self.name_axes(series.time_name, series.names[0])

    def span(self, first: float, last: float, start: float | None = None) -> None:
        """Allow these times, and show those from `start` on."""
        margin = 0.01 * (last - (first if start is None else start)) or 1
        self.plotItem.vb.setLimits(xMin=first - margin, xMax=last + margin)
        self.plotItem.setXRange(first if start is None else start, last, padding=0.01)
        self.plotItem.enableAutoRange(axis="y")

    def line(self, name: str | None = None) -> Any:
        item = pg.PlotDataItem(name=name, connect="finite")
        self.addItem(item)
        item.setDownsampling(auto=True, method="peak")
        item.setClipToView(True)
        return item


def draw(
    line: Any, times: Array, values: Array, colour: str, width: float = 2, dashed: bool = False
) -> None:
    line.setData(times, values, pen=pen(colour, width if len(times) < _SMOOTH else 1, dashed))
