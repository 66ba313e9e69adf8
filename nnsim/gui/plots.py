"""Plots that look like the rest of the window.

pyqtgraph is slow to import, so nothing that the start page needs may import this module.
"""

import html
import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from nnsim.gui import theme

# Smooth curves, drawn as separate segments: stroking one long, wide path is many times slower.
pg.setConfigOptions(antialias=True, segmentedLineMode="on")


def pen(colour: str, width: float = 2.0, dashed: bool = False) -> QPen:
    """A pen whose width does not change with the plot's range."""
    line = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    line.setCosmetic(True)
    return line


class Axis(pg.AxisItem):  # type: ignore[misc]
    """One level of ticks, each with a plain number and a grid line."""

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph leaves no room past the ends, and drops the numbers there."""
        box: QRectF = super().boundingRect()
        return box.adjusted(0, -8, 0, 8) if self.orientation == "left" else box

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        room = max(2.0, size / (80 if self.orientation == "bottom" else 32))
        if not (0 < high - low < math.inf):
            return []
        if not self.logMode:
            return [(1.0, _round_numbers(low, high, room))]
        # In log mode the range is in powers of ten, and must stay within a float's.
        low, high = max(low, -300), min(high, 300)
        if high - low < 1:
            values = _round_numbers(10**low, 10**high, room)
            return [(1.0, [math.log10(value) for value in values])]
        digits = (1, 2, 5) if 3 * (high - low) <= room * 1.5 else (1,)
        powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / room))
        ticks = (power + math.log10(digit) for power in powers for digit in digits)
        return [(1.0, [tick for tick in ticks if low <= tick <= high])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [_tick_text(10**value if self.logMode else value) for value in values]


def _round_numbers(low: float, high: float, most: float) -> list[float]:
    least = (high - low) / most
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * digit for digit in (1, 2, 5, 10, 20) if power * digit >= least)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _tick_text(value: float) -> str:
    return f"{value:,.9g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


class _Legend(pg.LegendItem):  # type: ignore[misc]
    def addItem(self, item: Any, name: str) -> None:
        super().addItem(item, html.escape(name))

    def paint(self, painter: QPainter, *_: object) -> None:
        backing = QColor(theme.colours().panel)
        backing.setAlpha(215)
        painter.fillRect(self.boundingRect(), backing)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A plot with named axes that fits its data. Items given a `name` appear in the legend.

    It recolours its own frame when the theme changes. The items in it are its owner's to recolour.
    """

    def __init__(
        self,
        x: str = "",
        y: str = "",
        legend: bool = False,
        parent: QWidget | None = None,
        bottom: Axis | None = None,
    ) -> None:
        axes = {"left": Axis("left"), "bottom": bottom or Axis("bottom")}
        super().__init__(parent, axisItems=axes, enableMenu=False)
        self._axes = axes
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.layout.setContentsMargins(4, 10, 12, 4)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setGrid(255)
            axis.setZValue(-1000)
            axis.setStyle(tickLength=0, tickTextOffset=6, hideOverlappingLabels=False)
        if legend:
            self.plotItem.legend = _Legend(offset=(-4, 1), verSpacing=-6, horSpacing=6)
            self.plotItem.legend.setParentItem(self.plotItem.vb)
        self.name_axes(x, y)
        self._restyle()
        theme.on_change(self._restyle)

    def name_axes(self, x: str, y: str) -> None:
        self._axes["bottom"].setLabel(html.escape(x), color=theme.colours().muted)
        self._axes["left"].setLabel(html.escape(y), color=theme.colours().muted)
        self.setAccessibleName(f"Plot of {y} against {x}")

    def set_log(self, log: bool) -> None:
        """Put the vertical axis on a log scale."""
        self.plotItem.setLogMode(y=log)

    def _restyle(self) -> None:
        if self.closed:  # pyqtgraph takes a plot apart when it is closed
            return
        colours = theme.colours()
        self.setBackground(colours.panel)
        for axis in self._axes.values():
            axis.setPen(colours.outline)
            axis.setTickPen(colours.border)
            axis.setTextPen(colours.muted)
        if (legend := self.plotItem.legend) is not None:
            legend.setLabelTextColor(colours.text)
            for _, words in legend.items:
                words.setText(words.text)
