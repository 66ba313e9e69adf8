"""The vocabulary, to browse and search."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from nnsim.data.tables.summary import counted
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import spans
from nnsim.gui.widgets.basic import ElidedLabel, plain_tooltip, search_field
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.cells_model import Cell, CellsModel, Index, Role
from nnsim.gui.widgets.row_lists import list_rows

Align = Qt.AlignmentFlag
_HEADINGS = {
    "No.": "Its place among the network's inputs.",
    "Term": "A word, a prefix that ends in …, the shape of a number, or a pair of neighbours.",
    "Texts": "How many training texts hold it.",
}
_TERM, _TEXTS = 1, 2


class _Terms(CellsModel):
    def show(self, vocabulary: Vocabulary | None, places: list[int]) -> None:
        terms, counts = (vocabulary.terms, vocabulary.counts) if vocabulary else ((), ())
        cells: list[Cell] = [
            lambda row: str(places[row] + 1),
            lambda row: terms[places[row]],
            lambda row: f"{counts[places[row]]:,}",
        ]
        self.show_cells(len(places), zip(_HEADINGS, cells, strict=True))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        aligning = role == Role.TextAlignmentRole
        return _alignment(index.column()) if aligning else super().data(index, role)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and side == Qt.Orientation.Horizontal:
            return plain_tooltip(f"{list(_HEADINGS.values())[section]} Click to sort.")
        aligning = role == Role.TextAlignmentRole
        return _alignment(section) if aligning else super().headerData(section, side, role)


def _alignment(column: int) -> Qt.AlignmentFlag:
    return (Align.AlignLeft if column == _TERM else Align.AlignRight) | Align.AlignVCenter


class VocabularyView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._vocabulary: Vocabulary | None = None
        self._terms = _Terms(self)
        self._terms.show(None, [])
        self.search = search_field("Search the vocabulary")
        self.search.setClearButtonEnabled(True)
        self.search.setAcceptDrops(False)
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

        vbox(self.search, self.list, self.count, on=self, spacing=6, margins=0)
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
        by_count = header.sortIndicatorSection() == _TEXTS
        keys = np.array(vocabulary.counts)[places] if by_count else places
        sign = -1 if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else 1
        self._terms.show(vocabulary, places[np.argsort(sign * keys, kind="stable")].tolist())
        some = f"{len(places):,} of " * bool(wanted)
        self.count.setText(f"{some}{counted(len(vocabulary), 'term')}, from the training texts")
