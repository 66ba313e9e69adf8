"""The loss plot: the current run's two curves, over the runs chosen for comparison."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyqtgraph as pg

from nnsim.engine.training_settings import EpochLoss
from nnsim.gui.shell import theme
from nnsim.gui.widgets.plots import Plot, pen
from nnsim.project.project import Run
from nnsim.tensors import Array

_MOST_POINTS = 400  # drawn for each curve
_AHEAD = 0.2  # room for the epochs to come, as a share of those so far


def run_colour(run: Run) -> str:
    """The first two colours of the series are the current run's."""
    colours = theme.colours().series[2:]
    return colours[(run.number - 1) % len(colours)]


def thinned(epochs: Array, losses: Array) -> tuple[Array, Array]:
    """At most about _MOST_POINTS points: the lowest and highest of each stretch, in order."""
    size = 2 * len(losses) // _MOST_POINTS + 1
    if size <= 2:
        return epochs, losses
    stretches = losses[: len(losses) // size * size].reshape(-1, size)
    starts = np.arange(len(stretches)) * size
    ends = [0, len(losses) - 1]
    kept = np.unique([*ends, *(starts + stretches.argmin(1)), *(starts + stretches.argmax(1))])
    return epochs[kept], losses[kept]


class Trace:
    """A curve that grows without end, in bounded room and at a bounded cost for each new point."""

    def __init__(self) -> None:
        self.epochs, self.losses = np.empty(0), np.empty(0)

    def extend(self, epochs: Array, losses: Array) -> None:
        epochs, losses = thinned(epochs, _drawable(losses))
        epochs, losses = np.append(self.epochs, epochs), np.append(self.losses, losses)
        if len(epochs) > 2 * _MOST_POINTS:
            # Stretches double in width as the run grows, so each is made of whole earlier ones.
            width = 2 ** np.ceil(np.log2(max(2 * epochs.max() / _MOST_POINTS, 1)))
            stretches = epochs // width
            order = np.lexsort((losses, stretches))
            edges = np.flatnonzero(np.diff(stretches[order]))
            extremes = order[np.r_[0, edges, edges + 1, -1]]
            kept = np.unique(np.r_[0, extremes, len(epochs) - 1])
            epochs, losses = epochs[kept], losses[kept]
        self.epochs, self.losses = epochs, losses


class LossPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Epoch", "Loss", legend=True)
        legend = self.plotItem.legend  # beside the axis's name, where it hides no curve
        legend.setColumnCount(2)
        legend.setParentItem(self.plotItem)
        legend.anchor((1, 1), (1, 1), (-8, 8))
        legend.setFlag(legend.GraphicsItemFlag.ItemHasNoContents)  # no backing over the ticks
        self.plotItem.vb.setLimits(minXRange=4, xMin=-0.5)  # no fractions of an epoch
        self._traces = Trace(), Trace()  # training and validation
        self._others: dict[Run, pg.PlotDataItem] = {}
        self.training = self.plot(name="Training")
        self.validation = self.plot(name="Validation")
        self._kept = pg.InfiniteLine(label="kept", labelOpts={"position": 0.55})
        self.addItem(self._kept, ignoreBounds=True)
        self.show_run(None)
        self._recolour()
        theme.on_change(self._recolour)

    def show_run(self, run: Run | None) -> None:
        """None leaves the plot empty, ready for `extend`."""
        self._traces = Trace(), Trace()
        # An empty plot would keep the range of the last run.
        self.plotItem.vb.setRange(xRange=(0, 10), yRange=(0, 1), disableAutoRange=False)
        self.plotItem.vb.enableAutoRange()
        self._draw(run.history if run else [])
        self._kept.setVisible(run is not None and 0 < run.kept_epoch < run.epochs)
        self._kept.setValue(run.kept_epoch if run else 0)

    def extend(self, points: Sequence[EpochLoss]) -> None:
        # Read flat, since NumPy is many times slower on a list of tuples.
        rows = np.fromiter(chain.from_iterable(points), float).reshape(-1, 3)
        box = self.plotItem.vb
        if not self._has_room_for(rows):
            box.enableAutoRange()
        self._draw(rows)
        if any(box.autoRangeEnabled()) and len(self._traces[0].epochs) > 1:
            # Axes that stay put for a while are easier to read, and halve the cost of a frame.
            (left, right), losses = box.viewRange()
            box.setRange(xRange=(left, right + _AHEAD * (right - left)), yRange=losses, padding=0)

    def set_log(self, log: bool) -> None:
        self.plotItem.vb.enableAutoRange()
        super().set_log(log)

    def _has_room_for(self, rows: Array) -> bool:
        (_, right), (low, high) = self.plotItem.vb.viewRange()
        losses = _drawable(rows[:, 1:])
        heights = np.log10(losses) if self.plotItem.getAxis("left").logMode else losses
        return not ((rows[:, 0] > right).any() or (heights < low).any() or (heights > high).any())

    def _draw(self, points: Sequence[EpochLoss] | Array) -> None:
        epochs, *losses = np.reshape(points, (-1, 3)).T
        for trace, own in zip(self._traces, losses, strict=True):
            trace.extend(epochs, own)
        training, validation = self._traces
        held_out = not np.isnan(validation.losses[:1]).any()
        begun = len(training.epochs) > 1  # one point is no line, and gives the axis no range
        self.training.setData(*(training.epochs, training.losses) if begun else ())
        validated = begun and held_out
        self.validation.setData(*(validation.epochs, validation.losses) if validated else ())
        # Left until painting, a change of range would cause a second paint.
        self.plotItem.vb.prepareForPaint()
        if held_out != self.validation.isVisible():
            self.validation.setVisible(held_out)
            legend = self.plotItem.legend
            legend.removeItem(self.validation)
            if held_out:
                legend.addItem(self.validation, "Validation")

    def compare_with(self, runs: Sequence[Run]) -> None:
        """Each is drawn by its validation loss or, if it has none, its training loss."""
        self.plotItem.vb.enableAutoRange()
        for gone in self._others.keys() - set(runs):
            self.removeItem(self._others.pop(gone))
        for run in set(runs) - self._others.keys():
            epochs, training, validation = run.history.T
            losses = training if np.isnan(validation[0]) else validation
            self._others[run] = self.plot(*thinned(epochs, _drawable(losses)))
            self._others[run].setZValue(-1)
        self._recolour()

    def _recolour(self) -> None:
        colours = theme.colours()
        self.training.setPen(pen(colours.series[0]))
        self.validation.setPen(pen(colours.series[1]))
        self._kept.setPen(pen(colours.muted, 1, dashed=True))
        self._kept.label.setColor(colours.muted)
        for run, curve in self._others.items():
            curve.setPen(pen(run_colour(run), 1))


def _drawable(losses: Array) -> Array:
    """A loss of exactly 0 has no place on a log scale."""
    return np.maximum(losses, 1e-12)
