"""The row that puts a wrongly answered picture in its right class."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from nnsim.gui.widgets.basic import button, label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox

_MOST_BUTTONS = 10
_ROOM = 440  # for all the buttons' words together


class Correction(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[str] = ()
        self.buttons: dict[str, QPushButton] = {}
        self.list = QComboBox(placeholderText="Choose its class", maxVisibleItems=20)
        self.list.setAccessibleName("The right class")
        self.list.setMaximumWidth(260)
        self.list.textActivated.connect(self._choose)
        question = label("Wrong? Add it to ", "muted")
        self._row = hbox(question, self.list, STRETCH, on=self, spacing=4, margins=0)

    def show_classes(self, classes: Sequence[str]) -> None:
        self.setVisible(bool(classes))
        if classes == self._classes:
            return
        self._classes, many = classes, len(classes) > _MOST_BUTTONS
        while self.buttons:
            old = self.buttons.popitem()[1]
            old.hide()
            old.deleteLater()
        self.list.clear()
        self.list.addItems(classes if many else ())
        self.list.setVisible(many)
        for name in () if many else classes:
            room = _ROOM // len(classes)
            short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
            new = self.buttons[name] = button(short)
            new.setMinimumWidth(30)
            new.setAccessibleName(f"Add to {name}")
            new.setToolTip(plain_tooltip(new.accessibleName()))
            new.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
            self._row.insertWidget(self._row.count() - 1, new)

    def _choose(self, name: str) -> None:
        self.list.setCurrentIndex(-1)
        self.chosen.emit(name)
