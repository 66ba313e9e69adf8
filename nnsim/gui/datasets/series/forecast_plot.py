"""A series with its forecast and band, and the forecasts of other runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from nnsim.gui.shell import theme
from nnsim.gui.training.loss_plot import run_colour
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.time_plot import TimePlot, draw
from nnsim.project.evaluation.comparison import ComparedRun, network_name
from nnsim.project.inference.forecasting import Forecast


class ForecastPlot(TimePlot):
    def __init__(self) -> None:
        super().__init__(legend=True)
        self._forecast: Forecast | None = None
        self.others: list[tuple[ComparedRun, Any]] = []  # each with its line
        self.lower, self.upper = pg.PlotCurveItem(pen=None), pg.PlotCurveItem(pen=None)
        self.band = pg.FillBetweenItem(self.lower, self.upper)
        for item in (self.lower, self.upper, self.band):
            self.addItem(item)
        self.past, self.future = self.line("So far"), self.line("Forecast")
        theme.on_change(self._draw)

    def show_forecast(self, forecast: Forecast | None) -> None:
        self._forecast = forecast
        self.plotItem.setVisible(forecast is not None)  # empty axes would show made-up numbers
        self._draw()
        if forecast is not None:
            times = forecast.series.times[: forecast.series.length]
            self.name(forecast.series)
            self.span(times[0], forecast.times[-1], times[-max(2 * len(forecast.times), 48) :][0])

    def show_runs(self, compared: Sequence[ComparedRun]) -> None:
        """Name the forecast on show after the first, and draw the others beside it."""
        for _, line in self.others:
            self.removeItem(line)
        names = [f"Run {run.number}: {network_name(run)}" for run, _ in compared]
        self.plotItem.legend.removeItem(self.future)
        self.plotItem.legend.addItem(self.future, names[0] if names else "Forecast")
        self.others = list(zip(compared[1:], map(self.line, names[1:]), strict=True))
        self._draw()

    def _draw(self) -> None:
        if self.closed:
            return
        for item in (self.lower, self.upper, self.past, self.future):
            item.setData([], [])
        if (forecast := self._forecast) is None:
            return
        series, c = forecast.series, theme.colours()
        times, values = series.times[: series.length], series.values[: series.length, 0]
        draw(self.past, times, values, c.text, 1.5)
        # The forecast and its band set out from the last value.
        ahead = np.append(times[-1], forecast.times)
        middle = np.append(values[-1], forecast.values[:, 0])
        draw(self.future, ahead, middle, c.positive)
        for (run, other), line in self.others:
            draw(line, ahead, np.append(values[-1], other.values[:, 0]), run_colour(run), 1.5)
        self.plotItem.legend.update()
        if np.isfinite(margins := np.append(0, forecast.margins)).all():
            self.lower.setData(ahead, middle - margins)
            self.upper.setData(ahead, middle + margins)
            self.band.setBrush(translucent(c.positive, 50))
