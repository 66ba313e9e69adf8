"""The bar that steps forward and back through one learning step."""

from typing import get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from nnsim.gui.editor.geometry import font
from nnsim.gui.neurons.painter import Emphasis
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import ElidedLabel, Segmented, button, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.project.teaching.backprop_walk import Line, Phase, Walk
from nnsim.project.teaching.wiring import Unit

_PHASES = get_args(Phase)


class WalkBar(QFrame):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFixedHeight(98)
        self.walk: Walk | None = None
        self.at = 0
        self.back = action(self, "Back", lambda: self.go(self.at - 1), None, "Alt+Left", "Back")
        self.next = action(self, "Next", lambda: self.go(self.at + 1), None, "Alt+Right", "Next")
        self.back.setText("‹ Back")
        self.next.setText("Next ›")
        self.phases = Segmented(_PHASES)
        self.phases.setAccessibleName("Part of the learning step")
        self.apply = button("Apply this step", primary=True)
        self.count, self.remark = label(role="muted"), ElidedLabel(role="muted")
        self.title, self.rule = label(role="heading"), ElidedLabel(role="muted")
        self.numbers = label(wrap=True)
        self.numbers.setFont(font(14))
        self.numbers.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.numbers.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.phases.chosen.connect(lambda index: self.go(self._first(_PHASES[index]) or 0))

        steppers = [tool_button(self.back), tool_button(self.next)]
        for tool in steppers:
            tool.setAutoRepeat(True)
        top = hbox(*steppers, self.count, self.phases, (self.remark, 1), self.apply, spacing=6)
        middle = hbox(self.title, (self.rule, 1), spacing=10)
        vbox(top, middle, (self.numbers, 1), on=self, margins=(12, 6, 10, 2), spacing=3)

    @property
    def line(self) -> Line | None:
        return self.walk.lines[self.at] if self.walk and self.walk.lines else None

    def show_walk(self, walk: Walk | None, problem: str = "") -> None:
        self.walk = walk
        for phase, choice in zip(_PHASES, self.phases.buttons, strict=True):
            choice.setEnabled(self._first(phase) is not None)
        self.apply.setEnabled(bool(walk and walk.after))
        self.remark.setText(walk.remark if walk else "")
        self.go(self.at)
        if self.line is None:
            self.numbers.setText(problem)

    def go(self, at: int) -> None:
        count = len(self.walk.lines) if self.walk else 0
        self.at = min(max(at, 0), count - 1) if count else self.at
        line = self.line
        self.back.setEnabled(bool(line and self.at))
        self.next.setEnabled(self.at < count - 1)
        self.count.setText(f"{self.at + 1:,} of {count:,}" if line else "")
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{count:,} of {count:,}"))
        self.title.setText(line.title[:70] if line else "")
        self.rule.setText(line.rule if line else "")
        if line:
            self.numbers.setText(line.numbers)
            self.phases.set_index(_PHASES.index(line.phase))
        self.moved.emit()

    def go_to(self, unit: Unit) -> None:
        """To a neuron's first line in this part of the step."""
        if self.walk and (now := self.line):
            lines = enumerate(self.walk.lines)
            own = (i for i, line in lines if (line.phase, line.unit) == (now.phase, unit))
            self.go(next(own, self.at))

    def emphasis(self) -> Emphasis:
        """What has been worked out so far, with this line's neuron and connections lit."""
        if not self.walk or not (line := self.line):
            return Emphasis()
        done, ahead = self.walk.lines[: self.at + 1], self.walk.lines[self.at + 1 :]
        deltas = {each.unit: each.value for each in done if each.unit and each.phase == "Deltas"}
        used = {Unit(place.node, place.at[-1]) for place in line.places} | {line.unit}
        deltas = {unit: delta for unit, delta in deltas.items() if unit in used}
        return Emphasis(
            line.unit,
            frozenset(line.places),
            line.places[0] if line.phase == "Changes" else None,
            frozenset(each.unit for each in ahead if each.unit and each.phase == "Outputs"),
            deltas,
            walking=True,
        )

    def _first(self, phase: str) -> int | None:
        lines = self.walk.lines if self.walk else []
        return next((i for i, line in enumerate(lines) if line.phase == phase), None)
