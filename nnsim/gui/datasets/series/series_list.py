"""The list from which one of several series is chosen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnsim.data.series.series import Series
from nnsim.gui.document import Document
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.widgets.basic import ElidedLabel, search_field
from nnsim.gui.widgets.boxes import vbox
from nnsim.tensors import Array


class Figure(NamedTuple):
    """A column of the list."""

    heading: str
    tip: str
    values: Array  # (series,), NaN where there is none
    spell: Callable[[float], str]


class Listed:
    """The list's contents. For thousands of series, make them in a job."""

    def __init__(self, series: Series, figures: Sequence[Figure] = (), by: int | None = None):
        """They are in the file's order, or `by` the figure at that place, the largest first."""
        self.keys, self.figures, self.by = series.keys, figures, by
        cells = [list(map(series.label, range(len(series.keys))))]
        for figure in figures:
            cells.append(["–" if np.isnan(x) else figure.spell(x) for x in figure.values.tolist()])
        self.rows = [Row(place, row) for place, row in enumerate(zip(*cells, strict=True))]


class SeriesList(QWidget):
    """It hides itself where there is one series. The choice follows the user from tab to tab."""

    chosen = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._listed: Listed | None = None
        self._by: int | None = None
        self.index = 0  # of the chosen series
        self.search, self.table = search_field("Search the series"), Table("Series")
        self.search.setClearButtonEnabled(True)
        self.count = ElidedLabel(role="muted")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names often differ at the end
        self.table.horizontalHeader().setSectionsClickable(True)
        vbox(self.search, (self.table, 1), self.count, on=self, spacing=4, margins=0)
        self.hide()

        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.chosen.connect(self._choose)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        document.opened.connect(self.search.clear)

    @property
    def label(self) -> str:
        """Of the chosen series, if there are several."""
        rows = self._listed.rows if self._listed else ()
        return rows[self.index].cells[0] if len(rows) > 1 else ""

    def show_listed(self, listed: Listed | None) -> None:
        """It does not emit `chosen`."""
        if listed is not self._listed:
            self._listed, self._by = listed, listed.by if listed else None
            self.table.clearSelection()
            self._fill()
            self.index = self.table.rows[0].key if self.table.rows else 0
            self._recall()
        self.setVisible(bool(self.label))

    def showEvent(self, event: QShowEvent) -> None:
        before = self.index
        self._recall()
        if self.index != before:
            self.chosen.emit()

    def _recall(self) -> None:
        if self._listed and self._document.series_key in self._listed.keys:
            self.index = self._listed.keys.index(self._document.series_key)
        with QSignalBlocker(self.table):
            self.table.clearSelection()
            self.table.choose(self.index)

    def _fill(self) -> None:
        figures, rows = (self._listed.figures, self._listed.rows) if self._listed else ((), [])
        total, order = len(rows), ""
        if self._by is not None:
            ranked = np.argsort(-figures[self._by].values, kind="stable")
            rows = [rows[place] for place in ranked.tolist()]
            order = f", highest {figures[self._by].heading} first"
        if words := self.search.text().casefold().replace(",", " ").split():
            rows = _found(rows, words)
        columns = [Column(figure.heading, True, tip=figure.tip) for figure in figures]
        self.table.show_rows([Column("Series", wide=True), *columns], rows)
        self.count.setText(f"{len(rows):,} of " * bool(words) + f"{total:,} series{order}")

    def _find(self, text: str) -> None:
        self._fill()
        if text:
            self.table.selectRow(0)
        else:
            self._recall()

    def _sort(self, column: int) -> None:
        self._by = column - 1 if column else None
        self._fill()
        self.table.selectRow(0)

    def _choose(self) -> None:
        if self._listed and (index := self.table.key) is not None:
            self.index, self._document.series_key = index, self._listed.keys[index]
            self.chosen.emit()


def _found(rows: Sequence[Row], words: list[str]) -> list[Row]:
    """Those with all the words. "store 2" finds store 2 first, then store 21, then brand 2."""
    phrase = " ".join(words)
    names = ((row.cells[0].casefold().replace(",", ""), row) for row in rows)
    found = [(name, row) for name, row in names if all(word in name for word in words)]
    found.sort(key=lambda each: (f" {phrase} " not in f" {each[0]} ", phrase not in each[0]))
    return [row for _, row in found]
