"""The confusion matrix. Precision and recall are in its headers, so they never scroll away."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView

from nnsim.gui.datasets.tables.headers import smaller
from nnsim.gui.results.bars import percent, shortened
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import label, plain_tooltip
from nnsim.gui.widgets.cells_model import ROOT, Index, Role
from nnsim.project.evaluation.metrics import ClassScore
from nnsim.tensors import Array

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_Align = Qt.AlignmentFlag
_LONGEST_NAME, _LONGEST_TURNED = 130, 64
_NARROWEST_LEVEL = 64  # in narrower columns, names that do not fit are turned upright


class _Model(QAbstractTableModel):
    classes: tuple[str, ...] = ()
    counts: Array = np.zeros((0, 0), np.int64)
    precision: Array = np.zeros(0)
    recall: Array = np.zeros(0)

    def share(self, section: int, side: Qt.Orientation) -> float:
        return float((self.precision if side == _ACROSS else self.recall)[section])

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.classes)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.classes)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        true, answered = index.row(), index.column()
        count = f"{self.counts[true, answered]:,}"
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            words = f"{self.classes[true]} answered as {self.classes[answered]}: {count}"
            return plain_tooltip(words) if role == Role.ToolTipRole else words
        return count if role == Role.DisplayRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or section >= len(self.classes):
            return None
        name, share = self.classes[section], percent(self.share(section, side))
        if side == _ACROSS:
            words, meaning = f"{name}: precision {share}", "answers of this class that are right"
        else:
            words, meaning = f"{name}: recall {share}", "examples of this class that are found"
        if role == Role.ToolTipRole:
            return plain_tooltip(f"{words}\nThe share of the {meaning}.")
        return words


class _Header(QHeaderView):
    def __init__(self, side: Qt.Orientation, model: _Model) -> None:
        super().__init__(side)
        self._model = model
        self.turned = False
        self.thickness = 0
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)

    def sizeHint(self) -> QSize:
        return QSize(self.thickness, self.thickness)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        metrics = self.fontMetrics()
        share = percent(self._model.share(section, self.orientation()), 0)
        painter.save()
        painter.setPen(QColor(colours().muted))
        if self.orientation() == _DOWN:
            align = _Align.AlignRight | _Align.AlignVCenter
            painter.drawText(rect.adjusted(0, 0, -6, 0), align, share)
            room = rect.adjusted(0, 0, -metrics.horizontalAdvance(">99%") - 12, 0)
        else:
            if metrics.horizontalAdvance("100%") + 8 > rect.width():  # or they would touch
                painter.setFont(smaller(self.font()))
            align = _Align.AlignHCenter | _Align.AlignBottom
            painter.drawText(rect.adjusted(0, 0, 0, -3), align, share)
            painter.setFont(self.font())
            room = rect.adjusted(2, 0, -2, -metrics.height() - 4)
            if self.turned:
                painter.translate(room.bottomLeft())
                painter.rotate(-90)
                room = QRect(0, 0, room.height(), room.width())
                align = _Align.AlignLeft | _Align.AlignVCenter
        classes = self._model.classes
        painter.setPen(QColor(colours().text))
        name = shortened(classes[section], classes, metrics, room.width() + 1)
        painter.drawText(room, align, name)
        painter.restore()


class _Painter(QStyledItemDelegate):
    """Right answers are in one colour and wrong ones in the other, deeper for more of the row."""

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        c, row = colours(), self._model.counts[index.row()]
        count = row[index.column()]
        hue = c.positive if index.row() == index.column() else c.negative
        fill = mix(c.panel, hue, 0.16 + 0.42 * count / row.sum()) if count else c.window
        ringed = option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        width = 2 if option.state & QStyle.StateFlag.State_Selected else 1
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(c.text), width) if ringed else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 4, 4)
        painter.setPen(QColor(c.text if count else c.faint))
        painter.drawText(option.rect, _Align.AlignCenter, f"{count:,}")
        painter.restore()


class ConfusionMatrix(QTableView):
    """Cells grow to fill the room, and shrink only as far as their counts stay readable."""

    cell_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self._across, self._down = _Header(_ACROSS, self._model), _Header(_DOWN, self._model)
        self._corner = label("Answer →\nTrue ↓", "muted")
        self._corner.setParent(self)
        self._corner.setAlignment(_Align.AlignBottom | _Align.AlignRight)
        self.setHorizontalHeader(self._across)
        self.setVerticalHeader(self._down)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setAccessibleName("Confusion matrix")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setStyleSheet("ConfusionMatrix, QTableCornerButton::section { border: none; }")
        self.selectionModel().selectionChanged.connect(self.cell_changed)

    @property
    def cell(self) -> tuple[int, int] | None:
        """The true and the answered class of the selected cell."""
        return next(((index.row(), index.column()) for index in self.selectedIndexes()), None)

    def show_score(self, score: ClassScore) -> None:
        """The selection stays for as long as the classes do."""
        model = self._model
        other_classes = score.target.classes != model.classes
        if other_classes:
            model.beginResetModel()
        model.classes, model.counts = score.target.classes, score.confusion()
        model.precision, model.recall = score.precision_and_recall()
        if other_classes:
            model.endResetModel()
        self._fit()
        for part in (self, self._across, self._down):
            part.viewport().update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """The focus shows as a ring round a cell, so there must be one."""
        if not self.currentIndex().isValid():
            choice = self.selectionModel()
            choice.setCurrentIndex(self._model.index(0, 0), choice.SelectionFlag.NoUpdate)
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason:
            self.scrollTo(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        classes, metrics = self._model.classes, self.fontMetrics()
        if not classes:
            return
        advance, line = metrics.horizontalAdvance, metrics.height()
        longest = max(map(advance, classes))
        left = min(longest, _LONGEST_NAME, self.width() // 4) + advance(">99%") + 14
        left = max(left, self._corner.sizeHint().width() + 6)
        # Room for a scroll bar is always left, so that its coming and going changes nothing.
        bar = self.verticalScrollBar().sizeHint().width() + 2
        least = max(advance(f"{self._model.counts.max():,}") + 8, advance("100%"))
        width = max(min((self.width() - left - bar) // len(classes), 200), least)
        self._across.turned = width < min(longest + 4, _NARROWEST_LEVEL)
        top = line + 6 + (min(longest, _LONGEST_TURNED) if self._across.turned else line)
        height = max(min((self.height() - top - bar) // len(classes), width), line + 4)
        self._across.thickness, self._down.thickness = top, left
        self._across.setDefaultSectionSize(width)
        self._down.setDefaultSectionSize(height)
        self._corner.setGeometry(0, 0, left - 6, top - 3)
        self.updateGeometries()
