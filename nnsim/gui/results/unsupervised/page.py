"""What the pages for data with no target share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from nnsim.data.dataset import Prepared
from nnsim.engine.network import Network
from nnsim.gui.plane.shading import class_colour
from nnsim.gui.results.bars import shortened
from nnsim.gui.shell import theme
from nnsim.gui.widgets.plots import Plot, pen
from nnsim.gui.widgets.row_lists import list_rows
from nnsim.project.inference.clusters import Trait
from nnsim.tensors import Array, Rows

MOST_DOTS = 1000
_WIDEST_NAME = 70


class Page(QWidget):
    """Cards side by side, which follow the weights while they are learnt."""

    def work_out(self, network: Network, prepared: Prepared, live: bool, judged: Network) -> Any:
        """Runs in a job. While the weights are `live`, it should be quick.

        `judged` is for scores on held-out examples, which a refitted `network` has learnt.
        """
        raise NotImplementedError

    def show_found(self, found: Any) -> None:
        raise NotImplementedError


def some_rows(prepared: Prepared) -> Rows:
    count = len(prepared.encoded.unfamiliar)
    return np.arange(0, count, -(-count // MOST_DOTS))


class Table(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        list_rows(self, name)
        self.horizontalHeader().setStretchLastSection(True)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setColumnCount(len(headings))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(headings))
        for top, cells in enumerate(rows):
            for left, cell in enumerate(cells):
                self.setItem(top, left, QTableWidgetItem(cell))
        self.resizeColumnsToContents()


class Cloud(Plot):
    """Examples as dots, coloured by a category that the network never saw, if there is one."""

    def __init__(self) -> None:
        super().__init__(legend=True)
        # Outside the axes, where it hides no example and its dots pass for none.
        self.plotItem.legend.setParentItem(self.plotItem)
        self._margins = self.plotItem.layout.getContentsMargins()
        self.dots: list[Any] = []
        self._labels: tuple[str, ...] | None = None
        self.net, self.neurons = pg.PlotCurveItem(), pg.ScatterPlotItem(size=6, pen=None)
        for item in (self.net, self.neurons):
            item.setZValue(1)
            self.addItem(item)

    def show_points(self, points: Array, rows: Rows, traits: Sequence[Trait]) -> None:
        c = theme.colours()
        trait = next((t for t in traits if not t.seen and len(t.labels or ()) <= 10), None)
        labels = (trait.labels or ()) if trait else ()
        if labels != self._labels:
            self._labels = labels
            while self.dots:
                self.removeItem(self.dots.pop())
            metrics = self.fontMetrics()
            names = [shortened(name, labels, metrics, _WIDEST_NAME) for name in labels]
            for name in (*names, None):
                self.dots.append(pg.ScatterPlotItem(size=5, pen=None, name=name))
                self.addItem(self.dots[-1])
            self._make_room(names)
        codes = np.nan_to_num(trait.values[rows], nan=len(labels)) if trait else 0 * rows
        for code, dots in enumerate(self.dots):
            rest = c.faint if labels else c.series[0]
            colour = class_colour(code, c).name() if code < len(labels) else rest
            dots.setBrush(pg.mkBrush(colour + "b0"))
            dots.setSymbol("o" if code < len(c.series) else "t")
            dots.setData(pos=points[codes == code])
        self.plotItem.legend.update()

    def _make_room(self, names: Sequence[str]) -> None:
        """For the legend: a few names in a line above, and more in a column beside."""
        (left, top, right, bottom), metrics = self._margins, self.fontMetrics()
        in_line = len(names) <= 3
        if in_line:
            top += (metrics.height() + 8) * bool(names)
        else:
            right += max(map(metrics.horizontalAdvance, names)) + 44
        self.plotItem.legend.setColumnCount(3 if in_line else 1)
        self.plotItem.legend.setVisible(bool(names))
        self.plotItem.layout.setContentsMargins(left, top, right, bottom)

    def show_neurons(self, places: Array) -> None:
        """(rows, columns, 2) are joined up as a net; (neurons, 2) stand alone."""
        ink, ends = theme.colours().text, np.zeros((0, 2))
        if places.ndim == 3:
            pairs = (places[:-1], places[1:]), (places[:, :-1], places[:, 1:])
            ends = np.concatenate([np.stack(pair, axis=2).reshape(-1, 2) for pair in pairs])
        self.net.setData(*ends.T, connect="pairs", pen=pen(theme.colours().muted, 1))
        self.neurons.setData(pos=places.reshape(-1, 2), brush=ink, size=4 if len(ends) else 12)
