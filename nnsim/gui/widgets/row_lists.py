"""What the lists and tables with one thing in each row have in common."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QListWidget, QListWidgetItem, QTableView


class PlainList(QListWidget):
    """A list with no frame, which scrolls only up and down."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "plain")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def add_heading(self, text: str, font: QFont, height: int) -> None:
        heading = QListWidgetItem(text, self)
        heading.setFont(font)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setSizeHint(QSize(0, height))
        heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)


def alignment(numbers: bool) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if numbers else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def list_rows(table: QTableView, name: str, padding: int = 8) -> None:
    """Rows of one line, of which one is chosen at a time. Tab leaves the table."""
    table.setAccessibleName(name)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    across, down = table.horizontalHeader(), table.verticalHeader()
    across.setDefaultAlignment(alignment(numbers=False))
    across.setTextElideMode(Qt.TextElideMode.ElideRight)
    across.setHighlightSections(False)
    down.hide()
    down.setHighlightSections(False)
    down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    down.setDefaultSectionSize(table.fontMetrics().height() + padding)
