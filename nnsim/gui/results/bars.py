"""Named horizontal bars, as a list that scrolls and that screen readers can read."""

from collections.abc import Collection, Iterable, Sequence
from math import floor, inf, log10
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QSizePolicy, QStyle, QStyledItemDelegate

from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.cells_model import ROOT, Index
from nnsim.gui.widgets.painting import rounded_box
from nnsim.tensors import Array

_MOST_IN_FIXED_ORDER = 6


class Bar(NamedTuple):
    name: str
    fraction: float  # of the full width
    text: str
    strong: bool = True  # in the accent colour
    brief: str = ""  # in place of a name that does not fit


def percent(share: float, decimals: int = 1) -> str:
    """Only all is 100% and only none is 0%: rounding never claims either."""
    if np.isnan(share):
        return "–"
    if share in (0, 1):
        return f"{share:.0%}"
    least = 10 ** -(decimals + 2)
    if share < least:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if share > 1 - least else f"{share:.{decimals}%}"


def decimals_for(size: float) -> int:
    """That show three digits of it. Numbers in a column share them, so that they line up."""
    return min(max(2 - floor(log10(size)), 0), 12) if 0 < size < inf else 2


def shortened(name: str, among: Iterable[str], metrics: QFontMetrics, width: int) -> str:
    """On one line. It keeps its beginning, unless another name that it is `among` has the same."""
    line, modes = " ".join(name.split()), Qt.TextElideMode
    short = metrics.elidedText(line, modes.ElideRight, width)
    if short != line and any(other != name and other.startswith(short[:-1]) for other in among):
        return metrics.elidedText(line, modes.ElideMiddle, width)
    return short


class _Model(QAbstractListModel):
    bars: Sequence[Bar] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.bars)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        bar = self.bars[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(f"{bar.name}: {bar.text}")
        return f"{bar.name}: {bar.text}" if role == Qt.ItemDataRole.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "Bars") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(0, self._view.row_height)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        bar, c, metrics = self._view.bars[index.row()], colours(), option.fontMetrics
        words = QRectF(option.rect.adjusted(0, 1, -2, 0))
        words.setHeight(metrics.height())
        room = int(words.width()) - metrics.horizontalAdvance(bar.text) - 10
        name = self._view.name_within(bar, room)
        painter.save()
        painter.setPen(QColor(c.text if bar.strong else c.muted))
        painter.drawText(words, Qt.AlignmentFlag.AlignLeft, name)
        painter.drawText(words, Qt.AlignmentFlag.AlignRight, bar.text)

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        focused = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(QColor(c.accent) if focused else Qt.PenStyle.NoPen)
        track = QRectF(words.left(), words.bottom() + 3, words.width(), 6)
        painter.setBrush(QColor(c.border))
        painter.drawRoundedRect(track, 3, 3)
        track.setWidth(track.width() * min(max(bar.fraction, 0), 1))
        rounded_box(painter, track, 3, c.accent if bar.strong else c.faint)
        painter.restore()


class Bars(QListView):
    """Asks for the height of its first `most_rows` bars, and scrolls through the rest."""

    def __init__(self, name: str, most_rows: int = 8) -> None:
        super().__init__()
        self._model, self._most_rows = _Model(self), most_rows
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setProperty("role", "plain")
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    @property
    def bars(self) -> Sequence[Bar]:
        return self._model.bars

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 19

    def name_within(self, bar: Bar, width: int) -> str:
        metrics = self.fontMetrics()
        if bar.brief and metrics.horizontalAdvance(bar.name) > width:
            return shortened(bar.brief, (each.brief for each in self.bars), metrics, width)
        return shortened(bar.name, (each.name for each in self.bars), metrics, width)

    def show_bars(self, bars: Sequence[Bar]) -> None:
        if bars and len(bars) == len(self.bars):  # as with live answers: keep the scroll position
            self._model.bars = bars
            self._model.dataChanged.emit(self._model.index(0), self._model.index(len(bars) - 1))
            return
        self._model.beginResetModel()
        self._model.bars = bars
        self._model.endResetModel()
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(160, self.row_height * min(len(self.bars), self._most_rows))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self.row_height * min(len(self.bars), 3))


class ProbabilityBars(Bars):
    """One for each class or tag. A few keep their places; many are listed likeliest first."""

    def __init__(self) -> None:
        super().__init__("Probability of each class", _MOST_IN_FIXED_ORDER)

    def show_probs(self, classes: Sequence[str], probs: Array, chosen: Collection[int]) -> None:
        # A network is never certain; a probability of exactly 0 or 1 is a float's rounding.
        shares = probs.astype(np.float64).clip(1e-9, 1 - 1e-9).tolist()
        bars = [
            Bar(name, share, percent(share), place in chosen)
            for place, (name, share) in enumerate(zip(classes, shares, strict=True))
        ]
        if len(bars) > _MOST_IN_FIXED_ORDER:
            bars.sort(key=lambda bar: -bar.fraction)
        self.show_bars(bars)
