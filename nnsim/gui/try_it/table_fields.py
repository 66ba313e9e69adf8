"""The field for one input column: a number or date with a slider, or a choice."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QWidget,
)

from nnsim.data.tables import entries
from nnsim.data.tables.features import CategoryFeature, Feature, FlagFeature, NumberFeature
from nnsim.data.targets import plain_number
from nnsim.errors import NnsimError
from nnsim.gui.widgets import ElidedLabel, plain_tooltip

_STEPS = 100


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
        self.edit = QLineEdit(placeholderText="missing")
        self.edit.setAcceptDrops(False)  # a file dropped here is for the tab to answer
        self.edit.setAccessibleName(self.name)
        self.edit.setAccessibleDescription(f"From {low} to {high} in the training data")
        self.edit.setFixedWidth(
            self.fontMetrics().horizontalAdvance("0" * (11 if dated else 9)) + 16
        )
        self.hint = ElidedLabel(f"{low} to {high}", "muted")
        self.hint.setToolTip(plain_tooltip(self.edit.accessibleDescription()))
        self.problem = ElidedLabel(role="error")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName(f"{self.name}, within the training range")
        self._guard_from_wheel(self.slider)

        self._grid.addWidget(self.hint, 0, 1, Qt.AlignmentFlag.AlignRight)
        self._grid.setColumnStretch(0, 1)
        row = QHBoxLayout()
        row.setSpacing(8)
        for part in (self.edit, self.slider, self.problem):
            row.addWidget(part, 1)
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
            self.slider.blockSignals(True)
            self.slider.setValue(round(fraction * _STEPS))
            self.slider.blockSignals(False)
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
        self.choices = QComboBox(minimumContentsLength=6, maxVisibleItems=16)
        self.choices.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choices.setAccessibleName(self.name)
        for each in feature.labels:
            self.choices.addItem(each, each)
        self.choices.addItem("(missing)", "")
        self._guard_from_wheel(self.choices)
        self._grid.addWidget(self.choices, 1, 0)
        self.choices.activated.connect(self._chosen)

    def show_cell(self, cell: str) -> None:
        if self.choices.findData(cell) < 0:  # from an example, and not among the training rows
            self.choices.addItem(cell, cell)
        self.choices.setCurrentIndex(self.choices.findData(cell))

    def _chosen(self) -> None:
        self.edited.emit(self.choices.currentData())


def field_for(feature: Feature) -> InputField:
    return NumberInput(feature) if isinstance(feature, NumberFeature) else ChoiceInput(feature)
