"""Loss against size: a dot for each network, and a line along the best for each size."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from nnsim.gui.shell import theme
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.plots import Axis, Plot, pen


class Dot(NamedTuple):
    key: int
    parameters: int
    loss: float
    yours: bool = False


class _Sizes(Axis):
    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        # Its numbers are short, so they can stand closer than on other axes.
        return super().tickValues(low, high, 1.4 * size)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [_short(10**value) for value in values]


class SizePlot(Plot):
    picked = Signal(int)  # a dot's key

    def __init__(self) -> None:
        super().__init__(bottom=(sizes := _Sizes("bottom")))
        sizes.setLogMode(True)  # the axis alone: the dots are given as logarithms
        self._dots: Sequence[Dot] = ()
        self._marked: int | None = None
        self.front = pg.PlotCurveItem()
        self.dots = pg.ScatterPlotItem(pen=None, size=8)
        self.yours = pg.ScatterPlotItem(pen=None, size=13, symbol="d")
        self.ring = pg.ScatterPlotItem(size=17, brush=None)
        self.tag = pg.TextItem("Yours")  # in the plot, so that a saved figure has it too
        for item in (self.front, self.ring, self.dots, self.yours, self.tag):
            self.addItem(item)
        self.dots.sigClicked.connect(self._pick)
        self.yours.sigClicked.connect(self._pick)
        theme.on_change(self._draw)

    def show_dots(self, dots: Sequence[Dot], loss_name: str) -> None:
        dots = [dot for dot in dots if math.isfinite(dot.loss)]
        if dots != self._dots or not dots:
            self._dots = dots
            self.name_axes("Parameters", loss_name)
            self._draw()

    def mark(self, key: int | None) -> None:
        self._marked = key
        self._place(self.ring, [dot for dot in self._dots if dot.key == key])

    def _draw(self) -> None:
        if self.closed:
            return
        c = theme.colours()
        self.dots.setBrush(translucent(c.positive, 170))
        self.yours.setBrush(c.negative)
        self.ring.setPen(pen(c.text, 1.5))
        self._place(self.dots, [dot for dot in self._dots if not dot.yours])
        self._place(self.yours, yours := [dot for dot in self._dots if dot.yours])
        self.tag.setVisible(bool(yours))
        self.mark(self._marked)
        if not self._dots:
            self.front.setData([], [])
            self.plotItem.setRange(xRange=(1, 5), yRange=(0, 1))
            return
        by_size = sorted(self._dots, key=lambda dot: (dot.parameters, dot.loss))
        sizes = np.array([_size(dot) for dot in by_size])
        losses = np.array([dot.loss for dot in by_size])
        best = np.minimum.accumulate(losses)
        self.front.setData(sizes.repeat(2)[1:], best.repeat(2)[:-1], pen=pen(c.faint, 1))
        # A network that learnt nothing would squeeze the good ones into a line, so it may fall out.
        low, middle = losses.min(), np.median(losses)
        usual = losses[losses <= middle + 6 * (middle - low)].max()
        high = max(usual, low, *(dot.loss for dot in yours))
        margin = 0.08 * (high - low) or 0.1 * high or 1
        across = sizes[0] - 0.3, sizes[-1] + 0.3
        self.plotItem.setRange(xRange=across, yRange=(low - margin, high + margin), padding=0)
        for dot in yours[:1]:  # on the side that has room
            self.tag.setColor(c.negative)
            self.tag.setAnchor((1.1 if 2 * _size(dot) > sizes[0] + sizes[-1] else -0.1, 0.5))
            self.tag.setPos(_size(dot), dot.loss)

    def _place(self, item: Any, dots: Sequence[Dot]) -> None:
        keys = [dot.key for dot in dots]
        item.setData(x=[_size(dot) for dot in dots], y=[dot.loss for dot in dots], data=keys)

    def _pick(self, _: object, points: Any, event: object) -> None:
        self.picked.emit(points[0].data())


def _short(count: float) -> str:
    size, suffix = next((pair for pair in ((1e6, "M"), (1e3, "k")) if count > pair[0] - 1), (1, ""))
    return f"{count / size:.3g}{suffix}"


def _size(dot: Dot) -> float:
    return math.log10(max(dot.parameters, 1))
