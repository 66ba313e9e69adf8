"""The diagram as a widget: choosing neurons and connections by pointer or keyboard."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from nnsim.engine.overrides import NO_OVERRIDES, WeightOverrides
from nnsim.gui.editor.geometry import font
from nnsim.gui.neurons.geometry import BIAS_ROOM, HEADING, MOST_CIRCLES, TWO_LINES, Geometry
from nnsim.gui.neurons.painter import NAME_WIDTH, Drawing, Emphasis, weight_of
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.project.teaching.backprop_walk import number
from nnsim.project.teaching.neuron_values import NeuronValues
from nnsim.project.teaching.weight_editing import WeightIndex
from nnsim.project.teaching.wiring import Column, Unit

Key = Qt.Key
_ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
    Key.Key_PageUp: (0, -20),
    Key.Key_PageDown: (0, 20),
}


class Diagram(QWidget):
    chosen = Signal(object, object)  # a neuron or None, and one of its connections or None
    typed = Signal(str)  # a digit, which begins a new value for the chosen one
    activated = Signal()  # the chosen one, by Enter or a double click

    def __init__(self) -> None:
        super().__init__()
        self.seen: NeuronValues | None = None
        self.emphasis, self._overrides = Emphasis(), NO_OVERRIDES
        self._placed: Geometry | None = None
        self._own_width = 0  # with no inspector beside it
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.installEventFilter(self)  # for tooltips; see `Viewport.eventFilter`
        self.setMinimumSize(300, 160)
        self.setAccessibleName("Neurons. Arrow keys choose one, and Enter edits it")

    def show_seen(
        self, seen: NeuronValues | None, emphasis: Emphasis, overrides: WeightOverrides
    ) -> None:
        if seen and emphasis.unit and emphasis.unit != self.emphasis.unit:
            self.setAccessibleDescription(_about(seen, emphasis.unit))
        self.seen, self.emphasis, self._overrides = seen, emphasis, overrides
        self.update()

    def show_chosen(self, place: WeightIndex | None) -> None:
        self.emphasis = replace(self.emphasis, chosen=place)
        self.update()

    @property
    def placed(self) -> Geometry:
        assert self.seen is not None
        wiring, size, known = self.seen.wiring, QSizeF(self.size()), self._placed
        if self.emphasis.unit is None or self.emphasis.walking:
            self._own_width = self.width()
        if known is None or known.wiring is not wiring or known.size != size:
            left = self._room(wiring.columns[wiring.inputs[0]], "−0.00")
            target = "" if self.seen.targets is None else ", target 0.00"
            right = self._room(wiring.columns[wiring.output], f"−0.00{target}")
            lost = self._own_width - self.width()
            known = self._placed = Geometry(wiring, size, left, right, lost)
        return known

    def _room(self, column: Column, value: str) -> float:
        """For the names beside a column, and the values that follow them where rows are tight."""
        if column.size > MOST_CIRCLES:
            return 28
        width = QFontMetrics(font(11, bold=True)).horizontalAdvance
        name = max(width(column.name(index)) for index in range(column.size))
        tight = (self.height() - HEADING - BIAS_ROOM - 10) / column.size < TWO_LINES
        needed = name + width(value) if tight else max(name, width(value) * 0.9)
        return min(needed, NAME_WIDTH + 40 * tight, self.width() / 4) + 16

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(c.canvas))
            if self.hasFocus():
                painter.setPen(QColor(mix(c.canvas, c.accent, 0.5)))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            self.paint_onto(painter)

    def paint_onto(self, painter: QPainter) -> None:
        if self.seen:
            Drawing(painter, self.placed, self.seen, self.emphasis, self._overrides).draw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.seen:
            unit = self.placed.unit_at(event.position())
            wire = None if unit else self.placed.wire_at(event.position())
            self.chosen.emit(*((wire.target, wire.place) if wire else (unit, None)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.activated.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        hit = self.seen and (self.placed.unit_at(at) or self.placed.wire_at(at))
        self.setCursor(Qt.CursorShape.PointingHandCursor if hit else Qt.CursorShape.ArrowCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        unit, key = self.emphasis.unit, event.key()
        if self.seen and key in _ARROWS:
            first = Unit(self.seen.wiring.inputs[0], 0)
            self.chosen.emit(self.placed.beside(unit, *_ARROWS[key]) if unit else first, None)
        elif key in (Key.Key_Return, Key.Key_Enter, Key.Key_Space):
            self.activated.emit()
        elif event.text().isdigit() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.typed.emit(event.text())
        elif key == Key.Key_Escape:
            self.chosen.emit(None, None)
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.seen:
            at, words = QPointF(event.pos()), ""
            if unit := self.placed.unit_at(at):
                words = _about(self.seen, unit)
            elif (wire := self.placed.wire_at(at)) and wire.place:
                what, value = weight_of(self.seen, wire, wire.place)
                words = f"{what} {number(value)}. Click to change it."
            QToolTip.showText(event.globalPos(), plain_tooltip(words), self)
            return True
        return False


def _about(seen: NeuronValues, unit: Unit) -> str:
    return f"{seen.wiring.name(unit)} = {number(seen.value(unit))}"
