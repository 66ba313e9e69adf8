"""What was understood of a file, with a way to say otherwise."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.table import AUTOMATIC, Reading, Table
from nnsim.gui.widgets.basic import Fold, button
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.controls import drop_down
from nnsim.gui.widgets.settings_form import SettingsForm


class ReadingControl(Fold):
    """`edited` carries the choices that the user has made; the rest are still guessed."""

    edited = Signal(object)

    def __init__(self, title: str) -> None:
        contents = QWidget()
        super().__init__(contents, title)
        self._chosen = self._shown = AUTOMATIC
        self.sheet = drop_down("Sheet", letters=10)
        self.form = SettingsForm(hide=("sheet",))
        self.automatic = button("Guess all again")
        vbox(self.sheet, self.form, self.automatic, on=contents, spacing=6, margins=0)

        self.sheet.activated.connect(self._choose_sheet)
        self.form.edited.connect(self._change)
        self.automatic.clicked.connect(self._forget)

    def show_reading(self, chosen: Reading, table: Table | None) -> None:
        """With no table, nothing was understood, and only the user's choices show."""
        self._chosen, self._shown = chosen, table.understood if table is not None else chosen
        unused = [name for name, value in self._shown if value is None and table is not None]
        self.form.leave_out(unused)
        self.form.show_settings(self._shown)
        sheets = table.sheets if table is not None else ()
        if self.sheet.property("sheets") != list(sheets):
            self.sheet.setProperty("sheets", list(sheets))
            self.sheet.clear()
            for sheet in sheets:
                self.sheet.addItem(f"Sheet: {sheet}", sheet)
        self.sheet.setCurrentIndex(self.sheet.findData(self._shown.sheet))
        self.sheet.setVisible(bool(sheets))
        self.automatic.setVisible(chosen != AUTOMATIC)

    def _change(self, after: Reading) -> None:
        fields = {name: value for name, value in after if value != getattr(self._shown, name)}
        self.choose(fields)

    def choose(self, fields: Mapping[str, object]) -> None:
        self.edited.emit(self._chosen.changed(**fields))

    def _choose_sheet(self) -> None:
        # Another sheet has its header elsewhere.
        self.edited.emit(Reading(sheet=self.sheet.currentData()))

    def _forget(self) -> None:
        self.edited.emit(AUTOMATIC)
