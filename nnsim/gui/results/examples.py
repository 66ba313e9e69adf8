"""A list of raw examples with their answers, quick at any length."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QTableView

from nnsim.data.dataset import Encoding, Raw
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.cells_model import Cell, CellsModel, Index, Role
from nnsim.gui.widgets.row_lists import list_rows
from nnsim.tensors import Rows

_MOST_FITTED = 30
_WIDEST = 220
_PICTURE = 48
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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


class _Model(CellsModel):
    def show(self, listing: Listing, rows: Rows, added: Mapping[str, Cell]) -> None:
        def by_position(cell: Cell) -> Cell:
            return lambda position: cell(int(rows[position]))

        self._listing, self._rows, self._added = listing, rows, len(added)
        own = [(name, by_position(cell)) for name, cell in listing.columns.items()]
        self.show_cells(len(rows), [*added.items(), *own])

    def _has_numbers(self, column: int) -> bool:
        return column < len(self.columns) and isinstance(self.columns[column][1], Numbers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DecorationRole and self._listing.picture and not index.column():
            return QIcon(QPixmap.fromImage(self._listing.picture(int(self._rows[index.row()]))))
        if role == Role.TextAlignmentRole and self._has_numbers(index.column()):
            return _RIGHT
        if role == Role.ToolTipRole:
            return plain_tooltip(super().data(index))
        if role == Role.BackgroundRole and index.column() < self._added:
            return QColor(mix(colours().panel, colours().accent, 0.07))
        return super().data(index, role)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = side == Qt.Orientation.Horizontal
        if role == Role.TextAlignmentRole and across and self._has_numbers(section):
            return _RIGHT
        if role == Role.DisplayRole and not across and section < self.count:
            return self._listing.place(int(self._rows[section]))
        return super().headerData(section, side, role)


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
        listing: Listing = resolve_name(views_of(encoding.dataset_kind).listing)(raw, encoding)
        self.has_prose = bool(listing.prose)
        elide = Qt.TextElideMode  # a picture's path ends in what tells it apart
        self.setTextElideMode(elide.ElideMiddle if listing.picture else elide.ElideRight)
        down = self.verticalHeader()
        height = _PICTURE + 4 if listing.picture else self.fontMetrics().height() + 8
        down.setDefaultSectionSize(height)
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
