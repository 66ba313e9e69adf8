"""The passages of a text, or the words, each with the part of the split that it is in."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QTableView

from nnsim.data.split import PartName
from nnsim.gui.datasets.split import paint_part_dot
from nnsim.gui.widgets.cells_model import Cell, CellsModel, Index, Role
from nnsim.gui.widgets.row_lists import list_rows

PartOf = Callable[[int], PartName | None]


def _dot(part: PartName) -> QPixmap:
    dot = QPixmap(20, 20)
    dot.setDevicePixelRatio(2)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        paint_part_dot(painter, QPointF(5, 5), part)
    return dot


class _Model(CellsModel):
    def show(self, count: int, columns: Mapping[str, Cell], part_of: PartOf) -> None:
        self._part_of = part_of
        part: dict[str, Cell] = {"Part": lambda row: (part_of(row) or "left out").capitalize()}
        self.show_cells(count, {**part, **columns}.items())

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DecorationRole and not index.column():
            return _dot(part) if (part := self._part_of(index.row())) else None
        return super().data(index, role)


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
