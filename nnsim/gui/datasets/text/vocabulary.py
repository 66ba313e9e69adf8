"""The vocabulary, to browse and search."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget

from nnsim.data.tables.summary import counted
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import spans
from nnsim.gui.results.bars import ROOT, Index
from nnsim.gui.shell import icons
from nnsim.gui.widgets.basic import ElidedLabel, plain_tooltip
from nnsim.gui.widgets.row_lists import list_rows

Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
_HEADINGS = {
    "No.": "Its place among the network's inputs.",
    "Term": "A word, a prefix that ends in …, the shape of a number, or a pair of neighbours.",
    "Texts": "How many training texts hold it.",
}
_TERM, _TEXTS = 1, 2


class _Terms(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.vocabulary: Vocabulary | None = None
        self.places: list[int] = []

    def show(self, vocabulary: Vocabulary | None, places: list[int]) -> None:
        self.beginResetModel()
        self.vocabulary, self.places = vocabulary, places
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.places)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _alignment(index.column())
        if role != Role.DisplayRole or self.vocabulary is None:
            return None
        place, known = self.places[index.row()], self.vocabulary
        return (str(place + 1), known.terms[place], f"{known.counts[place]:,}")[index.column()]

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        heading, meaning = list(_HEADINGS.items())[section]
        by_role: dict[int, object] = {
            Role.DisplayRole: heading,
            Role.ToolTipRole: plain_tooltip(f"{meaning} Click to sort."),
            Role.TextAlignmentRole: _alignment(section),
        }
        return by_role.get(role)


def _alignment(column: int) -> Qt.AlignmentFlag:
    return (Align.AlignLeft if column == _TERM else Align.AlignRight) | Align.AlignVCenter


class VocabularyView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._vocabulary: Vocabulary | None = None
        self._terms = _Terms(self)
        self.search = QLineEdit(placeholderText="Search the vocabulary", clearButtonEnabled=True)
        self.search.setAcceptDrops(False)
        self.search.setAccessibleName("Search the vocabulary")
        self.search.addAction(
            icons.icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition
        )
        self.count = ElidedLabel(role="muted")
        self.list = QTableView()
        list_rows(self.list, "Vocabulary", padding=6)
        self.list.setModel(self._terms)
        self.list.setStyleSheet("QTableView::item { padding: 0 4px; }")
        across = self.list.horizontalHeader()
        across.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("000,000") + 18)
        across.setSectionResizeMode(_TERM, QHeaderView.ResizeMode.Stretch)
        across.setSortIndicator(_TEXTS, Qt.SortOrder.DescendingOrder)
        across.setSortIndicatorShown(True)

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        for widget in (self.search, self.list, self.count):
            column.addWidget(widget)
        self.search.textChanged.connect(self._list)
        across.sortIndicatorChanged.connect(self._list)

    def show_vocabulary(self, vocabulary: Vocabulary | None) -> None:
        if vocabulary is not self._vocabulary:
            self._vocabulary = vocabulary
            self._list()

    def _list(self) -> None:
        vocabulary, header = self._vocabulary, self.list.horizontalHeader()
        if vocabulary is None or vocabulary.is_empty:
            self._terms.show(None, [])
            self.count.setText("No vocabulary yet" if vocabulary is None else "No terms are in use")
            return
        wanted = " ".join(word for *_, word in spans(self.search.text()))
        places = np.flatnonzero([wanted in term for term in vocabulary.terms])
        keys = (
            np.array(vocabulary.counts)[places]
            if header.sortIndicatorSection() == _TEXTS
            else places
        )
        sign = -1 if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else 1
        self._terms.show(vocabulary, places[np.argsort(sign * keys, kind="stable")].tolist())
        some = f"{len(places):,} of " * bool(wanted)
        self.count.setText(f"{some}{counted(len(vocabulary), 'term')}, from the training texts")
