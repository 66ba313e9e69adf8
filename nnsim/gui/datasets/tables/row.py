"""The selected row twice: as it was read, and as the numbers that the network gets."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from nnsim.data.tables.summary import EncodedCell
from nnsim.gui.datasets.tables.headers import smaller, write
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.cells_model import ROOT, Index, Role
from nnsim.gui.widgets.painting import rounded_box

_PAD = 7
_LONGEST_RUN = 3
_MOST_LINES = 30
_WIDEST_TITLE = 260


def _spelt(value: float) -> str:
    return f"{round(value, 3) + 0.0:.7g}"


def _chips(cell: EncodedCell) -> list[tuple[str, float]]:
    """The numbers as text. A long run of equal ones, as among categories, is one chip: 0 ×12."""
    chips = []
    for value, run in groupby(round(value, 3) for _, value in cell.numbers):
        count, text = len(list(run)), _spelt(value)
        chips += [(f"{text} ×{count}", value)] if count > _LONGEST_RUN else [(text, value)] * count
    return chips


def _in_words(cell: EncodedCell) -> str:
    numbers = cell.numbers
    if long := len(numbers) > _MOST_LINES:
        numbers = tuple(number for number in numbers if number[1])
    lines = [f"{holds}: {_spelt(value)}" for holds, value in numbers]
    return "\n".join([f"{cell.column} = {cell.raw} becomes", *lines, *["all others: 0"] * long])


class _Cells(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[EncodedCell] = ()
        self.smoothed: Mapping[str, str] = {}  # what that means, by target

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.cells)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        cell = self.cells[index.row()]
        words = f"{_in_words(cell)}\n\n{self.smoothed.get(cell.column, '')}".strip()
        return plain_tooltip(words) if role == Role.ToolTipRole else words


class _CellPainter(QStyledItemDelegate):
    def __init__(self, model: _Cells, view: QListView) -> None:
        super().__init__(view)
        self._model, self._view = model, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        cell, metrics = self._model.cells[index.row()], self._view.fontMetrics()
        small = QFontMetrics(smaller(self._view.font()))
        title = metrics.horizontalAdvance(f"{self._name(cell)}{cell.raw or 'missing'}") + 10
        chips = sum(small.horizontalAdvance(text) + 12 for text, _ in _chips(cell))
        return QSize(max(min(title, _WIDEST_TITLE), chips) + 2 * _PAD, 2 * metrics.height() + 14)

    def _name(self, cell: EncodedCell) -> str:
        kind = "smoothed target" if cell.column in self._model.smoothed else "target"
        return f"{kind} {cell.column}" if cell.is_target else cell.column

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, cell, metrics = colours(), self._model.cells[index.row()], self._view.fontMetrics()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(c.accent if selected else c.border)
        painter.setBrush(QColor(mix(c.panel, c.accent, 0.08 * cell.is_target)))
        card = QRect(option.rect)
        card.setHeight(self.sizeHint(option, index).height())
        painter.drawRoundedRect(card.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

        line = card.adjusted(_PAD, 4, -_PAD, 0)
        line.setHeight(metrics.height())
        raw = cell.raw or "missing"
        room = max(line.width() - metrics.horizontalAdvance(raw) - 6, line.width() // 2)
        name = QRect(line)
        name.setWidth(min(metrics.horizontalAdvance(self._name(cell)) + 2, room))
        write(painter, name, self._name(cell), c.muted)
        beside = line.adjusted(name.width() + 5, 0, 2, 0)
        write(painter, beside, raw, c.text if cell.raw else c.faint)

        painter.setFont(smaller(self._view.font()))
        grey = mix(c.panel, c.muted, 0.1)
        chip = line.translated(0, line.height() + 4)
        for text, value in _chips(cell):
            chip.setWidth(painter.fontMetrics().horizontalAdvance(text) + 10)
            tint = c.positive if value > 0 else c.negative
            rounded_box(painter, chip.toRectF(), 3, mix(grey, tint, min(abs(value), 2) * 0.22))
            write(painter, chip, text, c.text if value else c.muted, Qt.AlignmentFlag.AlignCenter)
            chip.translate(chip.width() + 2, 0)
        painter.restore()


class RowStrip(QWidget):
    """A card for each column in use. Given more height, the cards wrap onto more lines."""

    def __init__(self) -> None:
        super().__init__()
        self._model = _Cells()
        self.title = label(role="heading")
        self.cards = QListView()
        self.cards.setAccessibleName("The selected row as the network gets it")
        self.cards.setProperty("role", "plain")
        self.cards.setFlow(QListView.Flow.LeftToRight)
        self.cards.setResizeMode(QListView.ResizeMode.Adjust)
        self.cards.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.cards.setSpacing(2)
        self.cards.setModel(self._model)
        self.cards.setItemDelegate(_CellPainter(self._model, self.cards))

        about = label("Network gets", "muted")
        words = vbox(self.title, about, STRETCH, spacing=4, margins=(0, 6, 0, 0))
        hbox(words, (self.cards, 1), on=self, spacing=10, margins=0)
        self.set_lines(1)

    @property
    def cells(self) -> Sequence[EncodedCell]:
        return self._model.cells

    def set_lines(self, lines: int) -> None:
        self.cards.setWrapping(lines > 1)
        self.setFixedHeight(lines * (2 * self.fontMetrics().height() + 18) + 11)

    def show_row(self, row: int, cells: Sequence[EncodedCell], smoothed: Mapping[str, str]) -> None:
        self.title.setText(f"Row {row + 1:,}")
        self._model.beginResetModel()
        self._model.cells, self._model.smoothed = cells, smoothed
        self._model.endResetModel()

    def point_at(self, column: str) -> None:
        places = [place for place, cell in enumerate(self.cells) if cell.column == column]
        self.cards.setAutoScroll(False)  # a table whose target comes first would open at the end
        self.cards.setCurrentIndex(self._model.index(places[0]) if places else ROOT)
        self.cards.setAutoScroll(True)

    def reveal(self) -> None:
        self.cards.scrollTo(self.cards.currentIndex())
