"""Plots that look like the rest of the window.

pyqtgraph is slow to import, so nothing that the start page needs may import this module.
"""

import html
import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsPathItem, QStyleOptionGraphicsItem

from nnsim.axis_ticks import linear_ticks, log_ticks, tick_text
from nnsim.gui.shell import theme
from nnsim.gui.widgets.painting import translucent

# Smooth curves, drawn as separate segments: stroking one long, wide path is many times slower.
pg.setConfigOptions(antialias=True, segmentedLineMode="on")


def pen(colour: str, width: float = 2.0, dashed: bool = False) -> QPen:
    """A pen whose width does not change with the plot's range."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    line = QPen(QColor(colour), width * _screen_scale(), style)
    line.setCosmetic(True)
    return line


def _screen_scale() -> float:
    """Qt measures such a pen in the screen's own pixels, so at 200% it would be half as wide."""
    return QGuiApplication.primaryScreen().devicePixelRatio()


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
        return [(1.0, (log_ticks if self.logMode else linear_ticks)(low, high, room))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(10**value if self.logMode else value) for value in values]


class _Legend(pg.LegendItem):  # type: ignore[misc]
    def addItem(self, item: Any, name: str) -> None:
        super().addItem(item, html.escape(name))

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.fillRect(self.boundingRect(), translucent(theme.colours().panel, 215))


def _paint_item(painter: QPainter, item: Any, origin: QTransform) -> None:
    """As shapes, where the screen would get pixels that were drawn earlier."""
    # Paths go in the picture's units: SVG keeps six digits, too few for the hours of a date.
    if isinstance(item, pg.PlotCurveItem):
        if item.opts["pen"] is not None:
            line = QPen(item.opts["pen"])
            line.setCosmetic(False)
            line.setWidthF(line.widthF() / _screen_scale())
            line.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(item.sceneTransform().map(item.getPath()), line)
        return
    if isinstance(item, QGraphicsPathItem):
        painter.setPen(item.pen())
        painter.setBrush(item.brush())
        painter.drawPath(item.sceneTransform().map(item.path()))
        return
    painter.setTransform(item.sceneTransform() * origin)
    if isinstance(item, pg.AxisItem):
        if specs := item.generateDrawSpecs(painter):
            item.drawPicture(painter, *specs)
        return
    option = QStyleOptionGraphicsItem()
    option.exposedRect = item.boundingRect()
    if dots := isinstance(item, pg.ScatterPlotItem):
        item.setExportMode(True, {"antialias": True})
    item.paint(painter, option, None)
    if dots:
        item.setExportMode(False)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A plot with named axes that fits its data. Items given a `name` appear in the legend.

    It recolours its own frame when the theme changes. The items in it are its owner's to recolour.
    """

    def __init__(
        self, x: str = "", y: str = "", legend: bool = False, bottom: Axis | None = None
    ) -> None:
        axes = {"left": Axis("left"), "bottom": bottom or Axis("bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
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

    def put_legend_above(self) -> None:
        """For lines that fill the whole width."""
        names = self.plotItem.legend
        names.setColumnCount(4)
        names.setParentItem(self.plotItem)
        names.anchor((1, 0), (1, 0), (-8, -4))
        self.plotItem.layout.setContentsMargins(4, 26, 12, 4)

    def set_log(self, log: bool) -> None:
        """Put the vertical axis on a log scale."""
        self.plotItem.setLogMode(y=log)

    def paint_onto(self, painter: QPainter) -> None:
        """For a file, item by item. In SVG, the scene's own painting leaves wrong clips behind."""
        self.scene().prepareForPaint()
        box, origin = self.plotItem.vb, painter.transform()
        whole, inside = QRectF(self.viewport().rect()), box.sceneBoundingRect()
        for item in self.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible() and not item.flags() & item.GraphicsItemFlag.ItemHasNoContents:
                painter.save()
                painter.setClipRect(inside if box.childGroup.isAncestorOf(item) else whole)
                painter.setOpacity(item.effectiveOpacity())
                _paint_item(painter, item, origin)
                painter.restore()
        painter.setClipRect(whole)
        self.drawForeground(painter, whole)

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
