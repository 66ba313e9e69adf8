"""The classes, each with its number of pictures."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QStyledItemDelegate, QWidget

from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.cells_model import Index

_COUNT = Qt.ItemDataRole.UserRole


class _Painter(QStyledItemDelegate):
    renamed = Signal(str, str)

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        metrics = option.fontMetrics
        room = option.rect.width() - metrics.horizontalAdvance(f"{index.data(_COUNT):,}") - 28
        option.text = metrics.elidedText(option.text, Qt.TextElideMode.ElideRight, room)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        painter.setPen(QColor(colours().muted))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -8, 0), right, f"{index.data(_COUNT):,}")

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """The list changes only by following the document."""
        assert isinstance(editor, QLineEdit)
        if editor.text() != index.data():
            self.renamed.emit(index.data(), editor.text())


class ClassList(QListWidget):
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.counts: Mapping[str, int] = {}
        painter = _Painter(self)
        painter.renamed.connect(self.renamed)
        self.setItemDelegate(painter)
        self.setAccessibleName("Classes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def chosen(self) -> str | None:
        return self.currentItem().text() if self.currentRow() >= 0 else None

    def step(self, rows: int) -> None:
        self.setCurrentRow(min(max(self.currentRow() + rows, 0), self.count() - 1))

    def show_counts(self, counts: Mapping[str, int]) -> None:
        """Quietly. Items are reused, so that a name being typed is not lost."""
        chosen, place, self.counts = self.chosen, max(self.currentRow(), 0), counts
        with QSignalBlocker(self):
            while self.count() > len(counts):
                self.takeItem(self.count() - 1)
            for index, (name, count) in enumerate(counts.items()):
                item = self.item(index) or QListWidgetItem(self)
                item.setData(_COUNT, count)
                item.setText(name)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{name}: {count:,} pictures")
                item.setToolTip(plain_tooltip(f"{name}\nDouble-click or press F2 to rename it."))
            names = list(counts)
            self.setCurrentRow(
                names.index(chosen) if chosen in names else min(place, len(names) - 1)
            )
