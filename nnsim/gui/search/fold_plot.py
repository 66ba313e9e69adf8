"""Each fold's figure as a dot, with the mean as a line and the standard deviation as a band."""

from collections.abc import Sequence
from math import inf

import numpy as np
import pyqtgraph as pg

from nnsim.gui.shell import theme
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.plots import Axis, Plot, pen
from nnsim.project.evaluation.metrics import (
    ClassScore,
    LetterScore,
    ReconstructionScore,
    Score,
    TagsScore,
)


class _Whole(Axis):
    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        return [(1.0, list(range(1, int(high) + 1, int(high * 28 / max(size, 1)) + 1)))]


class FoldPlot(Plot):
    def __init__(self) -> None:
        super().__init__(bottom=_Whole("bottom"))
        self.band = pg.LinearRegionItem(orientation="horizontal", movable=False, pen=pg.mkPen(None))
        self.mean = pg.InfiniteLine(angle=0)
        self.dots = pg.ScatterPlotItem(pen=None, size=10)
        for item in (self.band, self.mean, self.dots):
            self.addItem(item)
        self._recolour()
        theme.on_change(self._recolour)

    def show_folds(self, scores: Sequence[Score], count: int) -> None:
        """Of one target, for the first few of `count` folds."""
        values, first = np.array([each.errors()[0] for each in scores]), scores[0]
        most = inf
        if isinstance(first, LetterScore):
            name = "Bits a letter"
        elif isinstance(first, ClassScore) and first.rare:
            name, most = f"{first.target.name}, AUC", 1
            values = np.array([each.figures().get("rare_auc", np.nan) for each in scores])
        elif isinstance(first, ClassScore | TagsScore):
            name, values, most = f"{first.target.name}, accuracy (%)", 100 * (1 - values), 100
        elif isinstance(first, ReconstructionScore):
            name = "Reconstruction error"
        else:
            name = f"{first.target.name}, mean absolute error"
        self.name_axes("Fold", name)
        known = np.flatnonzero(~np.isnan(values))  # a fold with no rare example has no AUC
        self.dots.setData(known + 1, values[known])
        values = values[known] if len(known) else np.array([0.5])
        mean, std = values.mean(), values.std(ddof=len(values) > 1)
        self.mean.setValue(mean)
        low, high = min(values.min(), mean - std), max(values.max(), mean + std)
        low, high = max(low, 0), min(high, most)  # the band may reach where no figure can
        self.band.setRegion((max(mean - std, low), min(mean + std, high)))
        if low == high:
            low, high = 0.98 * low, min(1.02 * high or 1, most)
        margin = 0.04 * (high - low)
        self.setRange(xRange=(0.5, count + 0.5), yRange=(low - margin, high + margin), padding=0)

    def _recolour(self) -> None:
        if self.closed:
            return
        colour = theme.colours().positive
        self.band.setBrush(translucent(colour, 32))
        self.mean.setPen(pen(colour, 1.5, dashed=True))
        self.dots.setBrush(colour)
