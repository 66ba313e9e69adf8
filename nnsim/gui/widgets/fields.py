"""One control for each type of setting. A control reports what was entered; the form judges it."""

from collections.abc import Mapping
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QStyledItemDelegate,
)


class NumberField(QAbstractSpinBox):
    """A number as free text, since Qt's spin boxes have fixed decimals and follow the locale."""

    entered = Signal(object)
    stepped = Signal(object)

    def __init__(self, whole: bool, unset: str | None) -> None:
        super().__init__()
        self._whole = whole
        self._optional = unset is not None
        self._value: float | None = None
        self._shown = ""
        self.lineEdit().setPlaceholderText(unset or "")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self._enter)

    def show_value(self, value: float | None) -> None:
        self._value = value
        text = "" if value is None else format(Decimal(str(value)).normalize(), "f")
        self._shown = text if len(text) <= 10 else str(value)
        self.lineEdit().setText(self._shown)

    def isModified(self) -> bool:
        """As in a line edit. The one inside forgets its changes when Enter is pressed."""
        return self.text() != self._shown

    def _enter(self) -> None:
        text = self.text().strip()
        self.entered.emit(None if self._optional and not text else text)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self._enter()
        value = self._value or 0
        self.stepped.emit(value + steps if self._whole else _step(value, steps))

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance("0.00001") + 40
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


def _step(value: float, steps: int) -> float:
    """Step the leading digit, so that 0.003 and 300 both move by a useful amount."""
    number = Decimal(str(value))
    for _ in range(abs(steps)):
        # Going from 0.01 towards zero, the next stop is 0.009.
        ahead = number.next_toward(Decimal("Infinity").copy_sign(steps))
        number += Decimal(1).scaleb(ahead.adjusted() if number else -1).copy_sign(steps)
    return float(number)


class TextField(QLineEdit):
    entered = Signal(object)

    def __init__(self, unset: str | None) -> None:
        super().__init__(placeholderText=unset or "")
        self._optional = unset is not None
        self.editingFinished.connect(self._enter)

    def show_value(self, value: str | None) -> None:
        self.setText(value or "")

    def _enter(self) -> None:
        self.entered.emit(None if self._optional and not self.text() else self.text())


class ChoiceField(QComboBox):
    entered = Signal(object)

    def __init__(self, choices: dict[Any, str], unset: str | None) -> None:
        super().__init__()
        choices = choices if unset is None else {None: unset, **choices}
        self._values = list(choices)
        self.addItems(list(choices.values()))
        # The default delegate ignores the style sheet.
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(16)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.activated.connect(self._enter)

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))

    def _enter(self, index: int) -> None:
        self.entered.emit(self._values[index])


class SwitchField(QCheckBox):
    entered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self._enter)

    def show_value(self, value: bool) -> None:
        self.setChecked(value)

    def _enter(self) -> None:
        self.entered.emit(self.isChecked())


Field = NumberField | TextField | ChoiceField | SwitchField


def field_for(annotation: Any, unset: str | None, names: Mapping[str, str]) -> Field:
    """The control for a type. `unset` is its word for `None`, if the type allows that."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    unset = (unset or "none") if NoneType in options else None
    kinds = [option for option in options if option is not NoneType]
    if all(get_origin(kind) is Literal for kind in kinds):
        choices = [choice for kind in kinds for choice in get_args(kind)]
        return ChoiceField({c: names.get(c, str(c).replace("_", " ")) for c in choices}, unset)
    (kind,) = kinds
    if get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    if kind is bool:
        return SwitchField() if unset is None else ChoiceField({True: "yes", False: "no"}, unset)
    if kind in (int, float):
        return NumberField(kind is int, unset)
    if kind is str:
        return TextField(unset)
    raise TypeError(f"No control for a setting of type {annotation}.")
