"""Predicted against actual over time, beside the answers that take no network."""

import numpy as np
import pyqtgraph as pg

from nnsim.data.series.series import Series
from nnsim.gui.shell import theme
from nnsim.gui.widgets.plots import pen
from nnsim.gui.widgets.time_plot import TimePlot, draw
from nnsim.project.evaluation.metrics import SeriesScore
from nnsim.tensors import Array, Rows

_AT_FIRST = 200  # values in view; among more, the lines cannot be told apart


class OverTime(TimePlot):
    heading = "Predicted against actual, one step ahead"

    def __init__(self) -> None:
        super().__init__(legend=True)
        self._shown: tuple[SeriesScore, Array, Rows] | None = None  # with times and series
        self._own = np.zeros(0, bool)  # which examples are of the series in view
        self._series: Series | None = None
        self.rivals = {name: self.line() for name in ("last value", "last season")}
        self.actual, self.predicted = self.line("Actual"), self.line("Predicted")
        self.ring = pg.ScatterPlotItem(size=14, brush=None)
        self.addItem(self.ring, ignoreBounds=True)
        theme.on_change(self._draw)

    def show_score(self, score: SeriesScore, series: Series, rows: Rows) -> str:
        points = series.points[rows]
        self._shown = score, series.times[points], series.owners[points]
        for name, line in self.rivals.items():
            self.plotItem.legend.removeItem(line)
            line.setVisible(name in score.answer.rivals)
            if name in score.answer.rivals:
                self.plotItem.legend.addItem(line, name.capitalize())
        self.name(series)
        self._series = series
        self.ring.clear()
        self._show_series_of(int(np.nan_to_num(np.abs(score.truth - score.answer.values)).argmax()))
        which = "The series of the example that is chosen in the list. " * (len(series.keys) > 1)
        return f"{which}Scroll to zoom, and drag to move."

    def _show_series_of(self, place: int) -> None:
        assert self._shown is not None
        owners = self._shown[2]
        self._own = owners == owners[place]
        self._draw()
        times = self.actual.xData
        self.span(times[0], times[-1], times[-_AT_FIRST:][0])

    def mark(self, place: int) -> None:
        """Ring one example, and bring it into view."""
        assert self._shown is not None
        score, times, _ = self._shown
        if not self._own[place]:
            self._show_series_of(place)
        self.ring.setData([times[place]], [score.truth[place]])
        low, high = self.plotItem.viewRange()[0]
        if not low <= times[place] <= high:
            self.plotItem.vb.translateBy(x=times[place] - (low + high) / 2)

    def _draw(self) -> None:
        if self._shown is None or self._series is None or self.closed:
            return
        (score, times, owners), own, c = self._shown, self._own, theme.colours()
        colours = (c.negative, c.series[2])
        for (name, values), colour in zip(score.answer.rivals.items(), colours, strict=False):
            draw(self.rivals[name], times[own], values[own], colour, 1, dashed=True)
        series, actual = self._series, (times[own], score.truth[own])
        if len(series.keys) > 1:  # among very many series, only some of the values are examples
            within = (series.times >= times.min()) & (series.times <= times.max())
            within &= series.owners == owners[own][0]
            actual = series.times[within], series.values[within, 0]
        draw(self.actual, *actual, c.text, 1.5)
        few = 2 * own.sum() < len(actual[0])
        draw(self.predicted, times[own], score.answer.values[own], c.positive)
        lines = self.predicted, *self.rivals.values()
        for line, colour in zip(lines, (c.positive, *colours), strict=True):
            line.setSymbol("o" if few else None)
            if few:  # dots, since a line through them would mislead
                line.setPen(None)
                line.setSymbolPen(None)
                line.setSymbolBrush(colour)
        self.plotItem.legend.update()
        self.ring.setPen(pen(c.negative))
