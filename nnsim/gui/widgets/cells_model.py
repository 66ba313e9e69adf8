"""A read-only table for Qt's views, whose cells are worked out only when they are in sight."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
Cell = Callable[[int], str]  # from a row to its text


class CellsModel(QAbstractTableModel):
    count = 0
    columns: tuple[tuple[str, Cell], ...] = ()  # each with its heading

    def show_cells(self, count: int, columns: Iterable[tuple[str, Cell]]) -> None:
        self.beginResetModel()
        self.count, self.columns = count, tuple(columns)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.columns[index.column()][1](index.row()) if role == Role.DisplayRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        named = role == Role.DisplayRole and side == Qt.Orientation.Horizontal
        return self.columns[section][0] if named and section < len(self.columns) else None
