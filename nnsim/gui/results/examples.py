"""A list of raw examples with their answers, quick at any length."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QTableView

from nnsim.data.dataset import Encoding, Raw
from nnsim.gui.results.bars import ROOT, Index
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.row_lists import list_rows
from nnsim.tensors import Rows

Cell = Callable[[int], str]

LISTINGS = {
    "table": "nnsim.gui.datasets.tables.listing:listing",
    "series": "nnsim.gui.datasets.series.listing:listing",
    "images": "nnsim.gui.datasets.images.listing:listing",
    "text": "nnsim.gui.datasets.text.listing:listing",
    "letters": "nnsim.gui.datasets.letters.listing:listing",
    "word-letters": "nnsim.gui.datasets.letters.listing:listing",
}
"""By kind of encoding: a function from raw examples and that encoding to a `Listing`."""

_MOST_FITTED = 30
_WIDEST = 220
_PICTURE = 48


@dataclass(frozen=True)
class Numbers:
    """A `Cell` for a column of numbers, which line up on the right."""

    cell: Cell

    def __call__(self, position: int) -> str:
        return self.cell(position)


class Listing(NamedTuple):
    """How one kind of example is shown. Each function takes the example's index."""

    place: Cell  # where the user finds it in the source
    columns: Mapping[str, Cell]
    picture: Callable[[int], QImage] | None = None
    prose: tuple[str, ...] = ()  # the columns that hold sentences, and need the room


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self._count = 0
        self._columns: list[tuple[str, Cell]] = []
        self._added = 0
        self._place: Cell = str
        self._listing, self._rows = Listing(str, {}), np.zeros(0, np.int64)

    def show(self, listing: Listing, rows: Rows, added: Mapping[str, Cell]) -> None:
        def by_position(cell: Cell) -> Cell:
            return lambda position: cell(int(rows[position]))

        self.beginResetModel()
        own = [(name, by_position(cell)) for name, cell in listing.columns.items()]
        self._columns, self._added = [*added.items(), *own], len(added)
        self._count, self._place = len(rows), by_position(listing.place)
        self._listing, self._rows = listing, rows
        self.endResetModel()

    def _has_numbers(self, column: int) -> bool:
        return column < self._added and isinstance(self._columns[column][1], Numbers)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        cell = self._columns[index.column()][1]
        if role == Qt.ItemDataRole.DisplayRole:
            return cell(index.row())
        if role == Qt.ItemDataRole.DecorationRole and self._listing.picture and not index.column():
            return QIcon(QPixmap.fromImage(self._listing.picture(int(self._rows[index.row()]))))
        if role == Qt.ItemDataRole.TextAlignmentRole and self._has_numbers(index.column()):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(cell(index.row()))
        if role == Qt.ItemDataRole.BackgroundRole and index.column() < self._added:
            return QColor(mix(colours().panel, colours().accent, 0.07))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == Qt.ItemDataRole.TextAlignmentRole and across and self._has_numbers(section):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if across:
            return self._columns[section][0] if section < len(self._columns) else None
        return self._place(section) if section < self._count else None


class ExampleList(QTableView):
    def __init__(self, name: str, widest_added: int = _WIDEST) -> None:
        super().__init__()
        self._model, self._widest_added = _Model(self), widest_added
        self._headings: list[str] = []
        self.has_prose = False
        self.setModel(self._model)
        list_rows(self, name)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setStyleSheet("QHeaderView::section { padding: 3px; }")
        self.setIconSize(QSize(_PICTURE, _PICTURE))
        for header in (across, down):
            header.setResizeContentsPrecision(20)

    def show_examples(
        self, encoding: Encoding, raw: Raw, rows: Rows, added: Mapping[str, Cell]
    ) -> None:
        """The `added` columns come first. Their functions take a position in `rows`."""
        listing: Listing = resolve_name(LISTINGS[encoding.kind])(raw, encoding)
        self.has_prose = bool(listing.prose)
        elide = Qt.TextElideMode  # a picture's path ends in what tells it apart
        self.setTextElideMode(elide.ElideMiddle if listing.picture else elide.ElideRight)
        down = self.verticalHeader()
        down.setDefaultSectionSize(
            _PICTURE + 4 if listing.picture else self.fontMetrics().height() + 8
        )
        down.setVisible(listing.picture is None)
        self._model.show(listing, rows, added)
        headings = [*added, *listing.columns]
        if headings != self._headings and len(rows):
            self._headings = headings
            for column in range(min(len(headings), _MOST_FITTED)):
                self.resizeColumnToContents(column)
                widest = _WIDEST * (3 if headings[column] in listing.prose else 1)
                if column < len(added) and not listing.picture:
                    widest = self._widest_added
                self.setColumnWidth(column, min(self.columnWidth(column) + 6, widest))
