"""What the tables that list one thing in each row have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView


def list_rows(table: QTableView, name: str, padding: int = 8) -> None:
    """Rows of one line, of which one is chosen at a time. Tab leaves the table."""
    table.setAccessibleName(name)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    across, down = table.horizontalHeader(), table.verticalHeader()
    across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    across.setTextElideMode(Qt.TextElideMode.ElideRight)
    across.setHighlightSections(False)
    down.hide()
    down.setHighlightSections(False)
    down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    down.setDefaultSectionSize(table.fontMetrics().height() + padding)
