"""A table for Qt's views. Only what is in sight is ever looked at."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QFont

from nnsim.data.columns.cells import is_number
from nnsim.data.columns.units import split_unit
from nnsim.data.dataset import Prepared
from nnsim.data.split import PartName
from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.cells_model import ROOT, Index, Role

_QUICK_CELLS = 20_000
_LONGEST_SHOWN = 200
_SHORT = 12  # so many letters fit in any column


@dataclass(frozen=True, eq=False)
class Shown:
    """What the panel shows. `dataset` has settings for each column of `table`, in order."""

    dataset: TableDataset
    table: Table
    prepared: Prepared | None  # of the settings before, while new ones are being applied

    @property
    def editable(self) -> bool:
        return self.dataset.typed is not None

    @property
    def small(self) -> bool:
        """Whether looking at every cell takes no time that anyone would notice."""
        return len(self.table) * len(self.table.columns) <= _QUICK_CELLS


def column_ground(settings: ColumnSettings) -> str:
    c = theme.colours()
    return theme.mix(c.panel, c.accent, 0.08) if settings.role == "target" else c.panel


class TableModel(QAbstractTableModel):
    """A typed table has one more row, which is empty. `entered` asks for a cell to be changed."""

    entered = Signal(int, int, str)
    shown: Shown

    def __init__(self) -> None:
        super().__init__()
        self._rows = self._columns = 0

    def show(self, shown: Shown) -> None:
        """Without a reset, which would close the cell that is being typed in."""
        rows, columns = len(shown.table) + shown.editable, len(shown.table.columns)
        # Shrink under the old table and grow under the new, so that every index is always valid.
        if rows < self._rows:
            self.beginRemoveRows(ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()
        if columns < self._columns:
            self.beginRemoveColumns(ROOT, columns, self._columns - 1)
            self._columns = columns
            self.endRemoveColumns()
        self.shown = shown
        if columns > self._columns:
            self.beginInsertColumns(ROOT, self._columns, columns - 1)
            self._columns = columns
            self.endInsertColumns()
        if rows > self._rows:
            self.beginInsertRows(ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._columns

    def cell(self, row: int, column: int) -> str:
        table = self.shown.table
        return table.columns[column].cell(row).strip() if row < len(table) else ""

    def part(self, row: int) -> PartName | None:
        return self.shown.prepared.parts.of(row) if self.shown.prepared else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.shown.editable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.cell(index.row(), index.column()):
            self.entered.emit(index.row(), index.column(), value)
        return True

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole:
            return QColor(column_ground(self.shown.dataset.columns[index.column()]))
        if role == Role.TextAlignmentRole:
            number = self.shown.dataset.columns[index.column()].type == "number"
            side = Qt.AlignmentFlag.AlignRight if number else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole:
            cell = self.cell(index.row(), index.column())
            return plain_tooltip(cell[: 5 * _LONGEST_SHOWN]) if len(cell) > _SHORT else None
        if role not in (Role.DisplayRole, Role.EditRole, Role.ForegroundRole, Role.FontRole):
            return None
        settings = self.shown.dataset.columns[index.column()]
        cell = self.cell(index.row(), index.column())
        if role == Role.EditRole:
            return cell
        missing = index.row() < len(self.shown.table) and settings.counts_as_missing(cell)
        if role == Role.DisplayRole:
            return cell[:_LONGEST_SHOWN] or ("missing" if missing else "")
        if role == Role.FontRole:
            font = QFont()
            font.setItalic(missing)
            return font
        if missing or settings.role == "ignored":
            return QColor(theme.colours().faint)
        stray = settings.type == "number" and not is_number(
            split_unit(cell)[0] if settings.unit else cell
        )
        return QColor(theme.colours().danger) if stray else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        """The headers paint themselves. These words are for screen readers."""
        if role != Role.DisplayRole:
            return None
        if side == Qt.Orientation.Vertical:
            return f"{section + 1} {self.part(section) or ''}".strip()
        if section >= self._columns:
            return None
        settings = self.shown.dataset.columns[section]
        return f"{settings.name}, {settings.role}, {settings.type}"
