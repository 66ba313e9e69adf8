"""The passages of a text, or the words, each with the part of the split that it is in."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QTableView

from nnsim.data.split import PartName
from nnsim.gui.datasets.split import paint_part_dot
from nnsim.gui.results.bars import ROOT, Index
from nnsim.gui.results.examples import Cell
from nnsim.gui.widgets.row_lists import list_rows

PartOf = Callable[[int], PartName | None]


def _dot(part: PartName) -> QPixmap:
    dot = QPixmap(20, 20)
    dot.setDevicePixelRatio(2)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        paint_part_dot(painter, QPointF(5, 5), part)
    return dot


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.show(0, {}, lambda row: None)

    def show(self, count: int, columns: Mapping[str, Cell], part_of: PartOf) -> None:
        self.beginResetModel()
        self._count, self._part_of = count, part_of
        self._columns: list[tuple[str, Cell]] = [
            ("Part", lambda row: (part_of(row) or "left out").capitalize()),
            *columns.items(),
        ]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._columns[index.column()][1](index.row())
        if role == Qt.ItemDataRole.DecorationRole and not index.column():
            return _dot(part) if (part := self._part_of(index.row())) else None
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._columns[section][0] if named and section < len(self._columns) else None


class Lines(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.source = _Model(self)
        self.setModel(self.source)
        list_rows(self, "Passages or words")
        self.setShowGrid(False)
        across = self.horizontalHeader()
        across.setStretchLastSection(True)
        across.setDefaultSectionSize(108)
