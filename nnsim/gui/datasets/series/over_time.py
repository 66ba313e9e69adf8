"""Predicted against actual over time, beside the answers that take no network."""

import pyqtgraph as pg

from nnsim.data.series.series import Series
from nnsim.gui.shell import theme
from nnsim.gui.widgets.plots import pen
from nnsim.gui.widgets.time_plot import TimePlot, draw
from nnsim.project.evaluation.metrics import SeriesScore
from nnsim.tensors import Array, Rows

_AT_FIRST = 200  # values in view; among more, the lines cannot be told apart


class OverTime(TimePlot):
    heading, leads_to_forecast = "Predicted against actual, one step ahead", True

    def __init__(self) -> None:
        super().__init__(legend=True)
        self._shown: tuple[SeriesScore, Array] | None = None
        self.rivals = {name: self.line() for name in ("last value", "last season")}
        self.actual, self.predicted = self.line("Actual"), self.line("Predicted")
        self.ring = pg.ScatterPlotItem(size=14, brush=None)
        self.addItem(self.ring, ignoreBounds=True)
        theme.on_change(self._draw)

    def show_score(self, score: SeriesScore, series: Series, rows: Rows) -> str:
        times = series.times[series.points[rows]]
        self._shown = score, times
        for name, line in self.rivals.items():
            self.plotItem.legend.removeItem(line)
            line.setVisible(name in score.answer.rivals)
            if name in score.answer.rivals:
                self.plotItem.legend.addItem(line, name.capitalize())
        self.name(series)
        self.ring.clear()
        self._draw()
        self.span(times[0], times[-1], times[-_AT_FIRST:][0])
        return "Scroll to zoom, and drag to move."

    def mark(self, place: int) -> None:
        """Ring one example, and bring it into view."""
        assert self._shown is not None
        score, times = self._shown
        self.ring.setData([times[place]], [score.truth[place]])
        low, high = self.plotItem.viewRange()[0]
        if not low <= times[place] <= high:
            self.plotItem.vb.translateBy(x=times[place] - (low + high) / 2)

    def _draw(self) -> None:
        if self._shown is None or self.closed:
            return
        (score, times), c = self._shown, theme.colours()
        colours = (c.negative, c.series[2])
        for (name, values), colour in zip(score.answer.rivals.items(), colours, strict=False):
            draw(self.rivals[name], times, values, colour, 1, dashed=True)
        draw(self.actual, times, score.truth, c.text, 1.5)
        draw(self.predicted, times, score.answer.values, c.positive)
        self.plotItem.legend.update()
        self.ring.setPen(pen(c.negative))
