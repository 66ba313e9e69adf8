"""The field for one input column: a number or date with a slider, a choice, or tags."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QSizePolicy, QSlider, QWidget

from nnsim.data.columns.tags import split_tags
from nnsim.data.tables import entries
from nnsim.data.tables.features import (
    CategoryFeature,
    Feature,
    FlagFeature,
    NumberFeature,
    TagsFeature,
)
from nnsim.data.targets import plain_number
from nnsim.errors import NnsimError
from nnsim.gui.widgets.basic import ElidedLabel, button, plain_tooltip
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.controls import drop_down

_STEPS = 100
_MOST_OFFERED = 100  # tags in a menu


class InputField(QWidget):
    edited = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self._grid.addWidget(ElidedLabel(name), 0, 0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_cell(self, cell: str) -> None:
        raise NotImplementedError

    def _guard_from_wheel(self, control: QWidget) -> None:
        control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Scrolling the form must not change the values that pass under the pointer.
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


class NumberInput(InputField):
    def __init__(self, feature: NumberFeature) -> None:
        super().__init__(feature.column.name)
        self._feature = feature
        dated = feature.column.type == "date"
        low, high = (
            entries.spell(feature, end).split()[0] if dated else plain_number(end, 4)
            for end in (feature.lowest, feature.highest)
        )
        high = f"{high} {feature.column.shown_unit}".rstrip()
        letters = 18 if "hour" in feature.cycles else 11 if dated else 9
        self.edit = QLineEdit(placeholderText="missing")
        self.edit.setAcceptDrops(False)  # a file dropped here is for the tab to answer
        self.edit.setAccessibleName(self.name)
        self.edit.setAccessibleDescription(f"From {low} to {high} in the training data")
        self.edit.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * letters) + 16)
        self.hint = ElidedLabel(f"{low} to {high}", "muted")
        self.hint.setToolTip(plain_tooltip(self.edit.accessibleDescription()))
        self.problem = ElidedLabel(role="error")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName(f"{self.name}, within the training range")
        self._guard_from_wheel(self.slider)

        self._grid.addWidget(self.hint, 0, 1, Qt.AlignmentFlag.AlignRight)
        self._grid.setColumnStretch(0, 1)
        row = hbox((self.edit, 1), (self.slider, 1), (self.problem, 1), spacing=8)
        self._grid.addLayout(row, 1, 0, 1, 2)
        self.edit.textEdited.connect(self._typed)
        self.slider.valueChanged.connect(self._slid)

    def show_cell(self, cell: str) -> None:
        self.edit.setText(cell)
        self.edit.setCursorPosition(0)
        self._check(cell)

    def _check(self, cell: str) -> None:
        problem = ""
        try:
            fraction = entries.fraction_along(self._feature, entries.read_cell(self._feature, cell))
        except NnsimError as error:
            problem = str(error)
        else:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(fraction * _STEPS))
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.slider.setVisible(not problem)

    def _typed(self, cell: str) -> None:
        self._check(cell)
        self.edited.emit(cell)

    def _slid(self, step: int) -> None:
        self.edit.setText(entries.cell_along(self._feature, step / _STEPS))
        self.edited.emit(self.edit.text())


class ChoiceInput(InputField):
    def __init__(self, feature: FlagFeature | CategoryFeature) -> None:
        super().__init__(feature.column.name)
        self.choices = drop_down(self.name, letters=6)
        for each in feature.labels:
            self.choices.addItem(each, each)
        self.choices.addItem("(missing)", "")
        self._guard_from_wheel(self.choices)
        self._grid.addWidget(self.choices, 1, 0)
        self.choices.activated.connect(lambda: self.edited.emit(self.choices.currentData()))

    def show_cell(self, cell: str) -> None:
        if self.choices.findData(cell) < 0:  # from an example, and not among the training rows
            self.choices.addItem(cell, cell)
        self.choices.setCurrentIndex(self.choices.findData(cell))


class TagsInput(InputField):
    """Tags are typed, or ticked in a menu."""

    def __init__(self, feature: TagsFeature) -> None:
        super().__init__(feature.column.name)
        self._feature, self._separator = feature, feature.column.separator or ","
        self.edit = QLineEdit(placeholderText="no tags")
        self.edit.setAcceptDrops(False)
        self.edit.setAccessibleName(self.name)
        self.menu = QMenu(self)
        self.choose = button("Tags")
        self.choose.setAccessibleName(f"Tags of {self.name}")
        self.choose.setMenu(self.menu)
        row = hbox((self.edit, 1), self.choose, spacing=8)
        self._grid.addLayout(row, 1, 0)
        for tag in feature.labels[:_MOST_OFFERED]:
            action = self.menu.addAction(tag.replace("&", "&&"))
            action.setCheckable(True)
            action.setData(tag)
        self.edit.textEdited.connect(self.edited)
        self.edit.textChanged.connect(self._tick)
        self.menu.triggered.connect(self._toggle)

    def show_cell(self, cell: str) -> None:
        self.edit.setText(cell)
        self.edit.setCursorPosition(0)

    def _tags(self) -> dict[str, str]:
        key = self._feature.column.spelling.key
        return {key(tag): tag for tag in split_tags(self.edit.text(), self._separator)}

    def _tick(self) -> None:
        tags = self._tags()
        for action in self.menu.actions():
            action.setChecked(self._feature.column.spelling.key(action.data()) in tags)

    def _toggle(self, action: QAction) -> None:
        tags, key = self._tags(), self._feature.column.spelling.key(action.data())
        if tags.pop(key, None) is None:
            tags[key] = action.data()
        self.edit.setText(self._separator.join(tags.values()))
        self.edited.emit(self.edit.text())


def field_for(feature: Feature) -> InputField:
    if isinstance(feature, TagsFeature):
        return TagsInput(feature)
    return NumberInput(feature) if isinstance(feature, NumberFeature) else ChoiceInput(feature)
