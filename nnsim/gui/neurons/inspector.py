"""One neuron in full: its inputs, weights, sum, activation curve and output."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from nnsim.engine.overrides import NO_OVERRIDES, WeightOverrides
from nnsim.gui.editor.figures import Curve
from nnsim.gui.shell import icons
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import ElidedLabel, label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.fields import NumberField
from nnsim.gui.widgets.row_lists import alignment, list_rows
from nnsim.project.teaching.backprop_walk import number
from nnsim.project.teaching.neuron_values import NeuronValues, takes_typed_inputs
from nnsim.project.teaching.weight_editing import LARGEST, WeightIndex, is_pinned
from nnsim.project.teaching.wiring import Connection, Unit

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_HEADINGS = ("From", "Input", "Weight", "Product")
WEIGHT = 2
_ROW = 22
_ROOT = QModelIndex()


class _Connections(QAbstractTableModel):
    entered = Signal(object, str, int)  # the place, what was typed, and its sign as a weight

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Connection] = []
        self.seen: NeuronValues | None = None
        self.unit: Unit | None = None
        self.overrides = NO_OVERRIDES

    def show_unit(self, seen: NeuronValues, unit: Unit, overrides: WeightOverrides) -> None:
        same = self.seen and self.seen.wiring is seen.wiring and unit == self.unit
        rows = self.rows if same else seen.wiring.connections(unit)
        if anew := rows != self.rows:
            self.beginResetModel()
        self.seen, self.unit, self.overrides, self.rows = seen, unit, overrides, rows
        if anew:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.TextAlignmentRole:
            return alignment(numbers=section > 0)
        across = orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if across and role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = Qt.ItemFlag.ItemIsEditable if index.column() == WEIGHT else Qt.ItemFlag(0)
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | editable

    def _sign(self, row: int) -> int:
        """A threshold is minus the bias."""
        assert self.seen and self.unit
        return -1 if not self.rows[row].source and self.seen.wiring.has_threshold(self.unit) else 1

    def data(self, index: Index, role: int = 0) -> Any:
        seen, column = self.seen, index.column()
        if role == Role.TextAlignmentRole:
            return alignment(numbers=column > 0)
        assert seen is not None
        source, place = self.rows[index.row()]
        if role == Role.ToolTipRole and not column:
            return plain_tooltip(self.data(index))
        if role in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            sign, weight = self._sign(index.row()), place.of(seen.weights)
            if role == Role.EditRole:
                return f"{sign * weight + 0:.6g}"
            if not column:
                return seen.wiring.name(source) if source else "Bias" if sign > 0 else "Threshold"
            given = seen.value(source)
            value = (sign * given, sign * weight, given * weight)[column - 1]
            return number(round(value, 4) if role == Role.DisplayRole else value)
        if role == Role.ForegroundRole and column == WEIGHT:
            c, weight = colours(), self._sign(index.row()) * place.of(seen.weights)
            return QColor(c.negative if weight < 0 else c.positive if weight else c.text)
        is_icon = role == Role.DecorationRole and not column
        if is_icon and is_pinned(self.overrides, seen.weights, place):
            return icons.icon("freeze" if place.of(seen.weights) else "cut", "muted")
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.entered.emit(self.rows[index.row()].place, str(value), self._sign(index.row()))
        return True


class _Typing(QStyledItemDelegate):
    """An editor that is left as it opened sets nothing, even if training has moved the weight."""

    def setModelData(self, editor: QWidget, model: Any, index: Index) -> None:
        if editor.property("modified"):
            editor.setProperty("modified", False)
            super().setModelData(editor, model, index)


class NeuronInspector(QFrame):
    weight_entered = Signal(object, float)
    input_entered = Signal(int, float)
    freeze_asked = Signal(object, bool)
    cut_asked = Signal(object)
    place_chosen = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFixedWidth(300)
        self.title, self.about = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.sum, self.output = ElidedLabel(), ElidedLabel(role="heading")
        self.problem = label(role="error", wrap=True)
        self.curve, self.value = Curve(), NumberField(False, None)
        self.value.setAccessibleName("Value of this input")
        self._model, self.table = _Connections(), QTableView()
        self.freeze = action(self, "Freeze", self._freeze, "freeze", "F", "Keep it as it is")
        self.cut = action(self, "Cut", self._cut, "cut", "X", "Set it to 0 and keep it there")
        self.less = action(self, "Lower", lambda: self._nudge(-1), "minus", "-", "Lower by 0.1")
        self.more = action(self, "Raise", lambda: self._nudge(1), "plus", "+", "Raise by 0.1")
        self.actions_on_connection = [self.less, self.more, self.freeze, self.cut]
        self._tools = QWidget()
        self._make_table()
        self._arrange()
        self._enable()
        self._model.entered.connect(self._enter_weight)
        self.value.entered.connect(self._enter_input)
        self.value.stepped.connect(lambda value: self._enter_input(str(value), stepped=True))

    @property
    def place(self) -> WeightIndex | None:
        chosen = self.table.selectionModel().selectedRows()
        return self._model.rows[chosen[0].row()].place if chosen else None

    def show_unit(
        self, seen: NeuronValues, unit: Unit, place: WeightIndex | None, overrides: WeightOverrides
    ) -> list[WeightIndex]:
        """Gives the places of its weights."""
        wiring, model = seen.wiring, self._model
        moved = unit != model.unit
        model.show_unit(seen, unit, overrides)
        places = [each.place for each in model.rows]
        if place != self.place and place in places:
            self.table.setCurrentIndex(model.index(places.index(place), WEIGHT))
        self.table.setColumnHidden(WEIGHT + 1, not wiring.multiplies(unit))
        self.table.setMaximumHeight(max(_ROW * len(places) + 36, self.table.minimumHeight()))
        self.table.viewport().update()
        column, function = wiring.columns[unit.column], wiring.function(unit)
        value = seen.value(unit)
        self.title.setText(f"{wiring.name(unit)}  ·  {column.title}")
        is_input = unit.column in wiring.inputs
        typed = is_input and takes_typed_inputs(wiring)
        if typed and (moved or not self.value.isModified()):
            self.value.show_value(float(f"{value:.6g}"))
        if moved:
            self.problem.hide()
        about = wiring.about(column)
        if typed:
            about = "The number as the network gets it, after any scaling. Type another to try it."
        elif column.is_context:
            about = "A context unit: it holds what the layer gave in the step before."
        self.about.setText(about)
        total = float(seen.sums[unit.column][unit.number]) if unit.column in seen.sums else None
        if total is not None:
            self.sum.setText(self._sum(seen, unit, total))
        self.output.setText(f"Output {number(value)}")
        if function:
            self.curve.show_function(*function)
            self.curve.show_point(None if total is None else (total, value))
        for widget, wanted in (
            (self.table, model.rows),
            (self._tools, model.rows),
            (self.about, not model.rows),
            (self.value, typed),
            (self.sum, total is not None),
            (self.output, not typed),
            (self.curve, function),
        ):
            widget.setVisible(bool(wanted))
        self._enable()
        return places

    def _sum(self, seen: NeuronValues, unit: Unit, total: float) -> str:
        rows = self._model.rows
        if not rows or rows[-1].source:
            return f"Sum {number(total)}"
        bias = rows[-1].place.of(seen.weights)
        rest = f"+ bias {number(bias)}"
        if seen.wiring.has_threshold(unit):
            rest = f"− threshold {number(-bias)}"
        return f"Sum {number(total - bias)} {rest} = {number(total)}"

    def edit(self, first: str = "") -> None:
        """Put the cursor in the input's value or the chosen weight, and type `first` there."""
        if not self.isVisible():
            return
        if self.value.isVisible():
            self.value.setFocus()
            self.value.selectAll()
        elif self._model.rows:
            index = self._model.index(max(self.table.currentIndex().row(), 0), WEIGHT)
            self.table.setFocus()
            self.table.setCurrentIndex(index)
            self.table.edit(index)
        if first and (field := self.focusWidget()):
            press = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, first)
            QApplication.sendEvent(field, press)

    def say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _make_table(self) -> None:
        table, triggers = self.table, self.table.editTriggers()
        table.setModel(self._model)
        table.setItemDelegate(_Typing(table))
        list_rows(table, "Connections into this neuron")
        table.setEditTriggers(triggers)
        table.setShowGrid(False)
        table.setMinimumHeight(70)
        table.verticalHeader().setMinimumSectionSize(20)
        table.verticalHeader().setDefaultSectionSize(_ROW)
        header = table.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideNone)
        header.setDefaultSectionSize(62)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(lambda index: index.column() == WEIGHT and table.edit(index))
        table.activated.connect(lambda _: self.edit())
        table.selectionModel().selectionChanged.connect(self._choose)

    def _arrange(self) -> None:
        for each in self.actions_on_connection:
            each.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addActions(self.actions_on_connection)
        nudges = [tool_button(self.less), tool_button(self.more)]
        for tool in nudges:
            tool.setAutoRepeat(True)
        pins = (tool_button(each, with_text=True) for each in (self.freeze, self.cut))
        hbox(*nudges, STRETCH, *pins, on=self._tools, margins=0, spacing=2)
        top = hbox((self.title, 1), tool_button(action(self, "Close", self.closed.emit, "close")))
        inputs = self.about, self.value, (self.table, 1000), self._tools, self.problem
        output = self.sum, self.curve, self.output
        vbox(top, *inputs, *output, (STRETCH, 1), on=self, margins=(10, 4, 10, 8), spacing=4)
        self.problem.hide()

    def _choose(self) -> None:
        self._enable()
        self.place_chosen.emit(self.place)

    def _is_pinned(self) -> bool:
        seen, place = self._model.seen, self.place
        return bool(seen and place and is_pinned(self._model.overrides, seen.weights, place))

    def _enable(self) -> None:
        for each in self.actions_on_connection:
            each.setEnabled(self.isVisible() and self.place is not None)
        self.freeze.setText("Unfreeze" if self._is_pinned() else "Freeze")

    def showEvent(self, event: QShowEvent) -> None:
        self._enable()

    def hideEvent(self, event: QHideEvent) -> None:
        """The diagram has these actions' keys too, which must not change what is out of sight."""
        self._enable()

    def _freeze(self) -> None:
        self.freeze_asked.emit(self.place, not self._is_pinned())

    def _cut(self) -> None:
        self.cut_asked.emit(self.place)

    def _nudge(self, direction: int) -> None:
        index = self._model.index(self.table.currentIndex().row(), WEIGHT)
        value = round(float(index.data(Role.EditRole)) + direction / 10, 4)
        self._model.setData(index, value)

    def _number(self, text: str) -> float | None:
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            value = float("nan")
        fits = abs(value) <= LARGEST
        self.say("" if fits else "Type a number such as 0.5 or -2, up to a million.")
        return value if fits else None

    def _enter_weight(self, place: WeightIndex, text: str, sign: int) -> None:
        if (value := self._number(text)) is not None:
            self.weight_entered.emit(place, sign * value)

    def _enter_input(self, text: str, stepped: bool = False) -> None:
        unit, changed = self._model.unit, stepped or self.value.isModified()
        if unit and changed and (value := self._number(text)) is not None:
            self.value.show_value(value)
            self.input_entered.emit(unit.number, value)
