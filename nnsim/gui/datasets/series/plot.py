"""A series with its parts shaded, and a window that can be dragged along it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from nnsim.data.series.series import Series
from nnsim.data.series.windowing import Cuts
from nnsim.gui.shell import theme
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.plots import pen
from nnsim.gui.widgets.time_plot import TimePlot, draw
from nnsim.tensors import Array, Rows

_UNCUT = Cuts(0, 0)
_FEW_DOTS = 24  # more of them would hide the line, unless they are small


class SeriesPlot(TimePlot):
    dragged = Signal(int)  # the point that the window's target was brought to

    def __init__(self) -> None:
        super().__init__()
        self._series: Series | None = None
        self._points, self._times = np.zeros(0, np.int64), np.zeros(0)  # of the one in view
        self._placing = False
        self._reach = 0.0  # from the first target to the last, in time
        self.parts = [pg.LinearRegionItem(movable=False, pen=pg.mkPen(None)) for _ in range(3)]
        self.window_box = pg.LinearRegionItem()
        for edge in self.window_box.lines:
            edge.setMovable(False)
        self.taps, self.targets = pg.ScatterPlotItem(pen=None), pg.ScatterPlotItem(pen=None)
        for item in (*self.parts, self.window_box):
            self.addItem(item, ignoreBounds=True)
        self.curve = self.line()
        for item in (self.taps, self.targets):
            self.addItem(item, ignoreBounds=True)
        self.window_box.sigRegionChanged.connect(self._drag)
        self.window_box.sigRegionChangeFinished.connect(self._drag)
        self.scene().sigMouseClicked.connect(self._click)
        theme.on_change(self._draw)

    def show_series(self, series: Series | None, which: int = 0, cuts: Cuts = _UNCUT) -> None:
        before = self._times[[0, -1]].tolist() if self._series else None
        self._series = series
        for item in (*self.parts, self.curve):
            item.setVisible(series is not None)
        self.show_window(np.zeros(0, np.int64), np.zeros(0, np.int64))
        if series is None:
            return
        self._points = np.flatnonzero(series.owners == which)
        times = self._times = series.times[self._points]
        panel = series.panel
        ends = panel.starts[which], panel.ends[which]
        edges = self._times_at(np.clip([ends[0], *panel.presents[which] - cuts, ends[1]], *ends))
        for part, start, stop in zip(self.parts, edges, edges[1:], strict=False):
            part.setRegion((start, stop))
        self.name(series)
        self._draw()
        if before != times[[0, -1]].tolist():
            self.span(times[0], times[-1])

    def _times_at(self, steps: Rows) -> Array:
        assert self._series is not None
        return np.interp(steps, self._series.steps[self._points], self._times)

    def show_window(self, taps: Rows, targets: Rows) -> None:
        """Both are steps."""
        series, shown = self._series, len(taps) > 0
        for item in (self.window_box, self.taps, self.targets):
            item.setVisible(shown)
        if series is None or not shown:
            return
        inputs, wanted = self._times_at(taps), self._times_at(targets)
        for dots, times, steps in ((self.taps, inputs, taps), (self.targets, wanted, targets)):
            values = series.actual[steps, 0]
            known = ~np.isnan(values)
            dots.setData(times[known], values[known], size=7 if len(steps) <= _FEW_DOTS else 4)
        self._reach = wanted[-1] - wanted[0]
        if not self.window_box.moving:
            self._placing = True
            self.window_box.setRegion((inputs[0], wanted[-1]))
            self._placing = False
            self._bring_into_view(inputs[0], wanted[-1])

    def _bring_into_view(self, start: float, stop: float) -> None:
        low, high = self.plotItem.viewRange()[0]
        if start < low or stop > high:
            self.plotItem.vb.translateBy(x=(start + stop - low - high) / 2)

    def _drag(self) -> None:
        if not self._placing:
            self._go(self.window_box.getRegion()[1] - self._reach)

    def _click(self, event: Any) -> None:
        self._go(self.plotItem.vb.mapSceneToView(event.scenePos()).x())

    def _go(self, time: float) -> None:
        if self._series is not None and self.window_box.isVisible():
            self.dragged.emit(round(float(np.interp(time, self._times, self._points))))

    def _draw(self) -> None:
        if self._series is None or self.closed:
            return
        c = theme.colours()
        draw(self.curve, self._times, self._series.values[self._points, 0], c.text, 1.5)
        for part, colour in zip(self.parts, c.series, strict=False):
            part.setBrush(translucent(colour, 26))
            part.update()
        self.window_box.setBrush(translucent(c.accent, 50))
        self.window_box.setHoverBrush(translucent(c.accent, 80))
        for edge in self.window_box.lines:
            edge.setPen(pen(c.accent, 1))
        self.taps.setBrush(c.accent)
        self.targets.setBrush(c.negative)
