"""A series with a forecast and its band, and other forecasts to compare it with."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg

from nnsim.data.series.series import Series
from nnsim.gui.shell import theme
from nnsim.gui.training.loss_plot import run_colour
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.time_plot import TimePlot, draw
from nnsim.project.project import Run
from nnsim.tensors import Array


class Outlook(NamedTuple):
    """One forecast of one series. Each is (steps,)."""

    times: Array
    values: Array
    lower: Array
    upper: Array


class Other(NamedTuple):
    name: str
    values: Array
    run: Run | None = None  # gives its colour; without one it is dashed


class ForecastPlot(TimePlot):
    def __init__(self, actual: str = "So far") -> None:
        super().__init__(legend=True)
        self._shown: tuple[Array, Array, Outlook] | None = None
        self.others: list[tuple[Other, Any]] = []  # each with its line
        self.lower, self.upper = pg.PlotCurveItem(pen=None), pg.PlotCurveItem(pen=None)
        self.band = pg.FillBetweenItem(self.lower, self.upper)
        for item in (self.lower, self.upper, self.band):
            self.addItem(item)
        self.past, self.future = self.line(actual), self.line("Forecast")
        self.future.setZValue(1)
        theme.on_change(self._draw)

    def show_forecast(
        self,
        series: Series,
        which: int,
        outlook: Outlook,
        others: Sequence[Other] = (),
        name: str = "",
    ) -> None:
        """`name` is the forecast's. The view stays where it is while only the values change."""
        own = (series.owners == which) & ~np.isnan(series.values[:, 0])
        times, before = series.times[own], self._shown
        self._shown = times, series.values[own, 0], outlook
        for _, line in self.others:
            self.removeItem(line)
        self.plotItem.legend.removeItem(self.future)
        self.plotItem.legend.addItem(self.future, name or "Forecast")
        self.others = [(other, self.line(other.name)) for other in others]
        self.name(series)
        self._draw()
        same_past = before and np.array_equal(before[0], times)
        if not (before and same_past and np.array_equal(before[2].times, outlook.times)):
            known = np.append(times[times < outlook.times[0]], outlook.times[0])
            start, stop = known[-max(2 * len(outlook.times), 48) - 1 :][0], outlook.times[-1]
            later = times[times > stop]  # in a back-test
            self.span(known[0], later.max(initial=stop), start)
            self.plotItem.setXRange(start, later[:6].max(initial=stop), padding=0.01)

    def _draw(self) -> None:
        if self._shown is None or self.closed:
            return
        (times, values, outlook), c = self._shown, theme.colours()
        draw(self.past, times, values, c.text, 1.5)
        # The forecast and its band set out from the last value, which a new series lacks.
        earlier = times < outlook.times[0]
        ahead, last = np.append(times[earlier][-1:], outlook.times), values[earlier][-1:]
        draw(self.future, ahead, np.append(last, outlook.values), c.positive)
        for other, line in self.others:
            colour = run_colour(other.run) if other.run else c.negative
            draw(line, ahead, np.append(last, other.values), colour, 1.5, dashed=not other.run)
        self.plotItem.legend.update()
        banded = np.isfinite(outlook.lower).all()
        for edge, limit in ((self.lower, outlook.lower), (self.upper, outlook.upper)):
            edge.setData(*(ahead, np.append(last, limit)) if banded else ([], []))
        self.band.setBrush(translucent(c.positive, 50))
