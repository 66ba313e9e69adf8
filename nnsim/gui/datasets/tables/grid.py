"""The cells, with a spreadsheet's keys where the table is typed."""

from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from nnsim.data.tables.typed_table import as_clipboard_text
from nnsim.gui.datasets.tables.headers import PAD, ColumnHeader, RowHeader, write
from nnsim.gui.datasets.tables.model import Shown, TableModel
from nnsim.gui.datasets.tables.summaries import Summaries
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.cells_model import Index, Role

Key = Qt.Key
_ENTER = (Key.Key_Return, Key.Key_Enter)
_MOVES = (*_ENTER, Key.Key_Tab, Key.Key_Backtab, Key.Key_Up, Key.Key_Down)


class _CellDelegate(QStyledItemDelegate):
    left_by = Signal(int)  # the key that ended the typing

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        # Qt's own painting sets a number hard against the text in the next column.
        c, state = colours(), option.state
        selected = state & QStyle.StateFlag.State_Selected
        ground = mix(c.panel, c.accent, 0.18) if selected else index.data(Role.BackgroundRole)
        painter.save()
        painter.fillRect(option.rect, ground)
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(c.accent)
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        font = QFont(option.font)
        font.setItalic(index.data(Role.FontRole).italic())
        painter.setFont(font)
        colour = (index.data(Role.ForegroundRole) or QColor(c.text)).name()
        align = Qt.AlignmentFlag(index.data(Role.TextAlignmentRole))
        write(painter, option.rect.adjusted(PAD, 0, -PAD, 0), index.data(), colour, align)
        painter.restore()

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # Qt calls this at every change of the model, which must not undo what is being typed.
        if not (isinstance(editor, QLineEdit) and editor.isModified()):
            super().setEditorData(editor, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not (pressed and isinstance(event, QKeyEvent) and event.key() in _MOVES):
            return super().eventFilter(editor, event)
        # Qt would queue the commit on Enter, and a fast typist's next key would join this cell.
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, self.EndEditHint.NoHint)
        self.left_by.emit(event.key())
        return True


class Grid(QTableView):
    moved = Signal()  # another cell is the current one

    def __init__(self, model: TableModel, summaries: Summaries) -> None:
        super().__init__()
        self._model = model
        self._widened: list[int] = []
        self._tabbed_from: int | None = None  # the column that Enter returns to
        self.setAccessibleName("Table")
        self.column_header, self.row_header = ColumnHeader(model, summaries), RowHeader(model)
        self.setHorizontalHeader(self.column_header)
        self.setVerticalHeader(self.row_header)
        self.setModel(model)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        delegate = _CellDelegate(self)
        self.setItemDelegate(delegate)

        self.installEventFilter(self)
        delegate.left_by.connect(self._move)
        self.column_header.picked.connect(self._pick_column)
        self.row_header.picked.connect(self._pick_row)
        self.selectionModel().currentChanged.connect(self._moved)

    @property
    def row(self) -> int:
        return max(self.currentIndex().row(), 0)

    @property
    def column(self) -> int:
        return max(self.currentIndex().column(), 0)

    @property
    def block(self) -> tuple[range, range]:
        """The selected rows and columns."""
        selection = self.selectionModel().selection()
        if selection.isEmpty():
            return range(self.row, self.row + 1), range(self.column, self.column + 1)
        part = selection.first()
        return range(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1)

    def show_table(self, shown: Shown) -> None:
        self._model.show(shown)
        several, one = self.SelectionMode.ContiguousSelection, self.SelectionMode.SingleSelection
        self.setSelectionMode(several if shown.editable else one)
        if not self.currentIndex().isValid():
            self.go_to(0, 0)
        self.updateGeometries()
        self._share_width()
        self._update_headers()

    def go_to(self, row: int, column: int) -> None:
        """The nearest cell that there is."""
        row = min(max(row, 0), self._model.rowCount() - 1)
        index = self._model.index(row, min(max(column, 0), self._model.columnCount() - 1))
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(index, flag)

    def copy(self) -> None:
        rows, columns = self.block
        cells = ([self._model.cell(row, column) for column in columns] for row in rows)
        QApplication.clipboard().setText(as_clipboard_text(cells))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in _ENTER:
            self._move(event.key())
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Tab walks along a row that is being typed, past blank cells too. Elsewhere it leaves.
        if watched is self and isinstance(event, QKeyEvent) and event.type() == event.Type.KeyPress:
            last = self._model.rowCount() - 1, self._model.columnCount() - 1
            end = {Key.Key_Tab.value: last, Key.Key_Backtab.value: (0, 0)}.get(event.key())
            held = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            typing = self._model.shown.editable and (
                self.row == last[0] or self._tabbed_from is not None
            )
            if end and end != (self.row, self.column) and typing and not held:
                self._move(event.key())
                return True
        return super().eventFilter(watched, event)

    def _move(self, key: int) -> None:
        row, column, width = self.row, self.column, self._model.columnCount()
        start = column if self._tabbed_from is None else self._tabbed_from
        if key in (Key.Key_Tab, Key.Key_Backtab):
            step = 1 if key == Key.Key_Tab else -1
            self.go_to(*divmod(max(row * width + column + step, 0), width))
            self._tabbed_from = start if self.row == row else None
        else:
            self.go_to(row + (-1 if key == Key.Key_Up else 1), start if key in _ENTER else column)

    def _moved(self) -> None:
        self._tabbed_from = None
        self.column_header.current, self.row_header.current = self.column, self.row
        self._update_headers()
        self.moved.emit()

    def _pick_column(self, column: int) -> None:
        # The focus goes first, so that a half-typed setting is entered for the column it was for.
        self.setFocus()
        scrolled = self.verticalScrollBar().value()
        self.go_to(self.row, column)
        self.verticalScrollBar().setValue(scrolled)

    def _pick_row(self, row: int) -> None:
        self.setFocus()
        self.go_to(row, self.column)

    def _update_headers(self) -> None:
        self.column_header.viewport().update()
        self.row_header.viewport().update()

    def _share_width(self) -> None:
        narrowest = self.fontMetrics().horizontalAdvance("ignored · category") + 12
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        width = min(max(room // max(self._model.columnCount(), 1), narrowest), narrowest * 3 // 2)
        if width != self.column_header.defaultSectionSize():
            self.column_header.setDefaultSectionSize(width)
        # Texts that are learnt from get what the other columns can spare.
        count = self._model.columnCount()
        columns = self._model.shown.dataset.columns if count else ()
        texts = [i for i, c in enumerate(columns) if (c.type, c.role) == ("text", "input")]
        for place in self._widened:
            self.column_header.resizeSection(place, width)
        for place in texts:
            spare = (room - (count - len(texts)) * width) // len(texts)
            self.column_header.resizeSection(place, max(spare, narrowest * 3 // 2))
        self._widened = texts
