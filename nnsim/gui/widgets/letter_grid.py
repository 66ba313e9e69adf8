"""Letters in cells, so that each can be seen beside what belongs to it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.painting import translucent


class LetterGrid(QTableWidget):
    def __init__(self, name: str, cell: int, stretched: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView::item { padding: 0; }")
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.hide()
        for header in (across, down):
            header.setHighlightSections(False)
            header.setMinimumSectionSize(cell)
            header.setDefaultSectionSize(cell)
        mode = QHeaderView.ResizeMode
        across.setSectionResizeMode(mode.Stretch if stretched else mode.ResizeToContents)
        down.setSectionResizeMode(mode.Fixed)

    def show_cells(
        self,
        rows: Sequence[Sequence[str]],
        names: Sequence[str] = (),
        marked: Callable[[int, int], bool] = lambda row, column: False,
    ) -> None:
        """`names` head the rows. Cells that are `marked` stand out."""
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(max(map(len, rows), default=0))
        self.setVerticalHeaderLabels(names)
        self.verticalHeader().setVisible(bool(names))
        tint = translucent(colours().accent, 45)
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                if marked(row, column):
                    item.setBackground(tint)
                self.setItem(row, column, item)

    def texts(self, row: int) -> list[str]:
        items = (self.item(row, column) for column in range(self.columnCount()))
        return [item.text() for item in items if item]
