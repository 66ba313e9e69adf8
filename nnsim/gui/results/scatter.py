"""Predicted against actual."""

from typing import Any, Protocol

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from nnsim.gui.shell import theme
from nnsim.gui.widgets.plots import Plot, pen
from nnsim.project.evaluation.metrics import NumberScore
from nnsim.tensors import Array, Rows

_MOST_DOTS = 3000  # more would hide each other and draw slowly, so their density is shown
_SQUARES = 110


def _places(score: NumberScore) -> Array:
    """(2, examples): actual and predicted. On logarithmic axes, zeros lie along the edge."""
    both, shift = np.stack([score.truth, score.answer.values]), score.target.shift
    return both if shift is None else np.log10(np.maximum(both, shift / 5))


class RegressionPlot(Protocol):
    """A widget that shows how good the answers for a numeric target are."""

    heading: str

    def show_score(self, score: Any, raw: Any, rows: Rows) -> str:
        """Returns the caption."""

    def mark(self, place: int) -> None:
        """Ring one example."""


class Scatter(Plot):
    heading = "Predicted against actual"

    def __init__(self) -> None:
        super().__init__()
        self._score: NumberScore | None = None
        self.dots = pg.ScatterPlotItem(pen=None)
        self.density = pg.ImageItem(axisOrder="col-major")
        self.diagonal = pg.InfiniteLine((0, 0), angle=45)
        self.ring = pg.ScatterPlotItem(size=14, brush=None)
        for item in (self.density, self.dots, self.diagonal, self.ring):
            self.addItem(item)
        theme.on_change(self._draw)

    def show_score(self, score: NumberScore, raw: object, rows: Rows) -> str:
        self._score = score
        self.name_axes(f"Actual {score.target.name}", f"Predicted {score.target.name}")
        for side in ("bottom", "left"):
            self.getAxis(side).setLogMode(score.target.shift is not None)
        self.ring.clear()
        self._draw()
        log = " Both axes are logarithmic." * (score.target.shift is not None)
        crowded = " Stronger colour is more examples." * (len(score.truth) > _MOST_DOTS)
        return f"A perfect answer lies on the dashed line.{log}{crowded}"

    def mark(self, place: int) -> None:
        if self._score is not None:
            self.ring.setData(*(values[[place]] for values in _places(self._score)))

    def _draw(self) -> None:
        if self._score is None or self.closed:
            return
        c, (truth, answers) = theme.colours(), _places(self._score)
        actual, predicted = truth[np.isfinite(answers)], answers[np.isfinite(answers)]
        both = np.concatenate([truth, predicted])
        margin = 0.05 * np.ptp(both) or 1.0
        low, high = both.min() - margin, both.max() + margin
        self.plotItem.setRange(xRange=(low, high), yRange=(low, high), padding=0)
        self.diagonal.setPen(pen(c.muted, 1, dashed=True))
        self.ring.setPen(pen(c.negative))

        colour, crowded = QColor(c.positive), len(actual) > _MOST_DOTS
        self.density.setVisible(crowded)
        if crowded:
            self.dots.clear()
            counts = np.histogram2d(actual, predicted, _SQUARES, [(low, high)] * 2)[0]
            pixels = np.empty((_SQUARES, _SQUARES, 4), np.uint8)
            pixels[..., :3] = colour.red(), colour.green(), colour.blue()
            # A lone example, which is often the interesting one, must still show.
            pixels[..., 3] = (counts > 0) * (80 + 175 * np.log1p(counts) / np.log1p(counts.max()))
            self.density.setImage(pixels, levels=(0, 255), rect=(low, low, high - low, high - low))
        else:
            few = len(actual) < 300
            colour.setAlpha(190 if few else 110)
            self.dots.setData(actual, predicted, size=8 if few else 5, brush=colour, pen=None)
