"""The commands that change the cells of a typed table."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from nnsim.data.tables import typed_table
from nnsim.data.tables.dataset import TableDataset
from nnsim.errors import NnsimError
from nnsim.gui.datasets.guessing import Guesser
from nnsim.gui.datasets.tables.grid import Grid
from nnsim.gui.datasets.tables.model import TableModel
from nnsim.gui.shell import icons
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.boxes import hbox

Keys = QKeySequence.StandardKey


class CellCommands(QWidget):
    """A row of buttons. Every command is also in the grid's menu, and has a key."""

    refused = Signal(str)
    rename_wanted = Signal()

    def __init__(self, grid: Grid, model: TableModel, guesser: Guesser) -> None:
        super().__init__()
        self._grid, self._model, self._guesser = grid, model, guesser
        self.commands: dict[str, QAction] = {}
        row = hbox(on=self, spacing=2, margins=0)
        commands: list[tuple[str, QKeySequence | Keys, Callable[[], object], str]] = [
            ("Cut", Keys.Cut, self._cut, ""),
            ("Paste", Keys.Paste, self._paste, "paste"),
            ("Clear cells", QKeySequence("Del"), self._clear, ""),
            ("Insert row", QKeySequence("Ctrl+I"), self._insert_row, ""),
            ("Add column", QKeySequence("Ctrl+Shift+I"), self._add_column, "plus"),
            ("Rename column", QKeySequence("Shift+F2"), self.rename_wanted.emit, ""),
            ("Remove row", QKeySequence("Ctrl+Del"), self._remove_rows, "minus"),
            ("Remove column", QKeySequence("Ctrl+Shift+Del"), self._remove_columns, "trash"),
        ]
        for text, keys, act, icon in commands:
            action = self.commands[text] = QAction(text, self)
            action.setShortcut(keys)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda _=False, act=act: self._run(act))
            grid.addAction(action)
            if icon:
                action.setIcon(icons.icon(icon))
                action.setToolTip(plain_tooltip(f"{text} ({action.shortcut().toString()})"))
                button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                button.setDefaultAction(action)
                row.addWidget(button)
        self.commands["Clear cells"].setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        model.entered.connect(self._enter)
        grid.column_header.sectionDoubleClicked.connect(self.commands["Rename column"].trigger)

    def offer(self, editable: bool) -> None:
        self.setVisible(editable)
        for action in self.commands.values():
            action.setVisible(editable)

    def rename(self, old: str, new: str) -> None:
        self._edit("Rename column", typed_table.renamed, old, new)

    def _run(self, act: Callable[[], object]) -> None:
        # Taking the focus enters the cell that is being typed, before its row or column moves.
        self._grid.setFocus()
        act()

    def _edit(self, text: str, change: Callable[..., TableDataset], *arguments: object) -> None:
        # At once and not in a job: the next key must find this one's cell and row in place.
        try:
            self._guesser.edit(
                text, lambda: change(self._model.shown.dataset, *arguments), now=True
            )
        except NnsimError as error:
            self.refused.emit(str(error))

    def _enter(self, row: int, column: int, text: str) -> None:
        self._edit("Type in a cell", typed_table.with_block, row, column, [[text]])

    def _paste(self) -> None:
        rows, columns = self._grid.block
        if text := QApplication.clipboard().text():
            self._edit("Paste", typed_table.with_pasted, rows.start, columns.start, text)
        else:
            self.refused.emit("There is nothing to paste. Copy some cells first.")

    def _cut(self) -> None:
        self._grid.copy()
        self._clear()

    def _clear(self) -> None:
        rows, columns = self._grid.block
        blanks = [[""] * len(columns)] * len(rows)
        self._edit("Clear cells", typed_table.with_block, rows.start, columns.start, blanks)

    def _insert_row(self) -> None:
        self._edit("Insert row", typed_table.with_new_row, self._grid.row)

    def _remove_rows(self) -> None:
        rows, columns = self._grid.block
        self._edit("Remove row", typed_table.without_rows, rows)
        self._grid.go_to(rows.start, columns.start)

    def _add_column(self) -> None:
        place = typed_table.place_for_new_column(self._model.shown.dataset)
        self._edit("Add column", typed_table.with_new_column, place)
        self._grid.go_to(0, place)

    def _remove_columns(self) -> None:
        rows, columns = self._grid.block
        self._edit("Remove column", typed_table.without_columns, columns)
        self._grid.go_to(rows.start, columns.start)
