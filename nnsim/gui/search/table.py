"""A few columns of words, one row for each thing, that can change while the user is choosing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.row_lists import alignment, list_rows

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class Column(NamedTuple):
    heading: str
    numbers: bool = False  # set to the right
    wide: bool = False  # shares the room that the others leave
    tip: str = ""


class Row(NamedTuple):
    key: int  # stays with the thing when its place changes
    cells: Sequence[str]
    strong: bool = False
    muted: bool = False


class _Model(QAbstractTableModel):
    columns: Sequence[Column] = ()
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Role.DisplayRole:
            return row.cells[index.column()]
        if role == Role.TextAlignmentRole:
            return alignment(self.columns[index.column()].numbers)
        if role == Role.ToolTipRole:
            return plain_tooltip(row.cells[index.column()])
        if role == Role.ForegroundRole and row.muted:
            return QColor(colours().muted)
        if role == Role.FontRole and row.strong:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def headerData(self, section: int, _: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if section >= len(self.columns):
            return None
        if role == Role.TextAlignmentRole:
            return alignment(self.columns[section].numbers)
        if role == Role.ToolTipRole:
            return plain_tooltip(self.columns[section].tip)
        return self.columns[section].heading if role == Role.DisplayRole else None


class Table(QTableView):
    chosen = Signal()  # another row, or none
    opened = Signal()  # by Enter or a double click

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        list_rows(self, name, padding=12)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setShowGrid(False)
        self.setProperty("role", "plain")
        self.horizontalHeader().setSectionsClickable(False)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.doubleClicked.connect(self.opened)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    @property
    def key(self) -> int | None:
        """Of the chosen row."""
        chosen = self.selectionModel().selectedRows()
        return self.rows[chosen[0].row()].key if chosen else None

    def choose(self, key: int | None) -> None:
        place = next((place for place, row in enumerate(self.rows) if row.key == key), None)
        if place is not None:
            self.selectRow(place)

    def show_rows(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        """The chosen thing stays chosen, and the view stays where it was scrolled to."""
        if (columns, rows) == (self._model.columns, self.rows):
            return
        key, scrolled = self.key, self.verticalScrollBar().value()
        self.blockSignals(True)
        self._model.beginResetModel()
        self._model.columns, self._model.rows = columns, rows
        self._model.endResetModel()
        self._fit_columns()
        self.choose(key)
        self.verticalScrollBar().setValue(scrolled)
        self.blockSignals(False)
        if self.key != key:
            self.chosen.emit()

    def _fit_columns(self) -> None:
        # Qt's own fitting asks the model for every role of every cell, which costs frames.
        header, width = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        for place, column in enumerate(self._model.columns):
            if column.wide:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
                continue
            longest = max((row.cells[place] for row in self.rows), key=len, default="")
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(place, max(width(column.heading), width(longest) * 9 // 8) + 20)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)
