"""Giving a memory a damaged pattern, and watching it settle."""

import numpy as np
from PySide6.QtCore import QTimer

from nnsim.data.dataset import Prepared
from nnsim.data.patterns.codes import UNKNOWN, DrawingCode, dots, written
from nnsim.data.patterns.encoding import SPURIOUS, PatternEncoding, digest
from nnsim.data.table import Table
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import Card, ElidedLabel, button, label
from nnsim.gui.widgets.boxes import add, hbox, vbox
from nnsim.gui.widgets.patterns import Dots, Side
from nnsim.project.inference.memory_recall import recall_states
from nnsim.project.model import Model
from nnsim.tensors import Array

STEP_MS = 350
_DAMAGE = 0.15  # the share of dots that one press flips


class TryRecall(TryPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, state := Card(), stretch=8)
        self._model: Model | None = None
        self._stored: list[list[str]] = []
        self._next, self._at, self._rng = 0, 0, np.random.default_rng(0)
        self.states: list[Array] = []
        self._latest = LatestJob(document.jobs, self._refuse)
        self._timer = QTimer(self, interval=STEP_MS)

        self.sides, self.pictures = (Side(), Side()), (Dots(False), Dots(False))
        self.words = ElidedLabel(role="figure"), ElidedLabel(role="figure")
        self.fill, self.damage = button("Next stored", "shuffle"), button("Damage", "pen")
        self.swap = button("Other side", "reset")
        self.step, self.settle = button("Step", "step"), button("Settle", "play", primary=True)
        self.status, self.hint = label(wrap=True), label(role="muted", wrap=True)
        top = hbox((label("Cue", "heading"), 1), self.fill, self.swap, self.damage)
        add(self.inputs.body, top, (hbox(*((side, 1) for side in self.sides)), 1), self.hint)
        sides = zip(self.words, self.pictures, strict=True)
        self._shown = hbox(*((vbox(word, (picture, 1)), 1) for word, picture in sides))
        top = hbox((label("Neurons", "heading"), 1), self.step, self.settle)
        add(state.body, top, (self._shown, 1), self.status)

        for side in self.sides:
            side.edited.connect(self._ask)
        self.fill.clicked.connect(self._fill)
        self.swap.clicked.connect(self._swap)
        self.damage.clicked.connect(self._damage)
        self.step.clicked.connect(lambda: self._go(self._at + 1))
        self.settle.clicked.connect(self._settle)
        self._timer.timeout.connect(lambda: self._go(self._at + 1))

    @property
    def _encoding(self) -> PatternEncoding:
        assert self._model is not None and isinstance(self._model.encoding, PatternEncoding)
        return self._model.encoding

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        fresh = self._model is None or self._model.encoding != model.encoding
        self._model, self._stored = model, []
        if prepared and isinstance(prepared.raw, Table):
            cells = self._encoding.cells(prepared.raw)
            self._stored = [cells[row] for row in prepared.parts.training]
        paired, drawn = len(self._encoding.sides) > 1, isinstance(self._encoding.code, DrawingCode)
        for widget in (self.sides[1], self.pictures[1], self.swap):
            widget.setVisible(paired)
        self.sides[0].name.setVisible(paired)
        self._shown.setStretch(1, paired)
        self.words[0].setVisible(not drawn)
        self.words[1].setVisible(paired and not drawn)
        for picture, side in zip(self.pictures, self._encoding.sides, strict=False):
            picture.setAccessibleName(f"Neurons of {side}")
        for each in (self.fill, self.swap):
            each.setEnabled(bool(self._stored))
        self.hint.setText(
            ("Draw on it to change it." if drawn else f"Type {UNKNOWN} for a letter not known.")
            + " Leave one side empty to recall it from the other." * paired
        )
        self.reset() if fresh else self._ask()

    def reset(self) -> None:
        self._next = 0
        if self._model is not None:
            self._fill()

    def _cue(self) -> list[str]:
        return [side.cell() for side in self.sides[: len(self._encoding.sides)]]

    def _enter(self, cells: list[str]) -> None:
        code = self._encoding.code
        for side, name, cell in zip(self.sides, self._encoding.sides, cells, strict=False):
            side.show_cell(name, cell, code.shape if isinstance(code, DrawingCode) else None)
        self._ask()

    def _fill(self) -> None:
        first = self._stored[self._next % len(self._stored)][0] if self._stored else ""
        self._next += 1
        self._enter([first, ""])

    def _swap(self) -> None:
        left, right = self._stored[(self._next - 1) % len(self._stored)]
        self._enter(["", right] if self._cue()[0] else [left, ""])

    def _damage(self) -> None:
        self._enter([self._damaged(cell) if cell else cell for cell in self._cue()])

    def _damaged(self, cell: str) -> str:
        code, rng = self._encoding.code, self._rng
        if isinstance(code, DrawingCode):
            return written(dots(cell) * np.where(rng.random(code.shape) < _DAMAGE, -1, 1))
        place = int(rng.integers(len(cell)))
        others = [letter for letter in code.alphabet[1:] if letter != cell[place]] or [UNKNOWN]
        return cell[:place] + others[rng.integers(len(others))] + cell[place + 1 :]

    def _ask(self) -> None:
        model, cue = self._model, self._cue()
        assert model is not None
        self._timer.stop()
        self._latest.start(lambda _: recall_states(model, cue), self._arrive)

    def _arrive(self, states: list[Array]) -> None:
        self.states = states
        self._go(0)

    def _refuse(self, problem: str) -> None:
        self.states = []
        self.status.setText(problem)
        self.step.setEnabled(False)

    def _settle(self) -> None:
        if self.states:
            self._go(self._at + 1 if self._at + 1 < len(self.states) else 0)
            self._timer.start()

    def _go(self, at: int) -> None:
        encoding, last = self._encoding, len(self.states) - 1
        at = self._at = min(at, last)
        state = self.states[at].reshape(encoding.shape)
        before = self.states[max(at - 1, 0)].reshape(encoding.shape)
        changed = state != before
        cells = encoding.spelt(state)
        for side, cell in enumerate(cells):
            self.pictures[side].show_signs(state[side], changed[side] & (before[side] != 0))
            self.words[side].setText(cell)
        self.step.setEnabled(at < last)
        if at == last:
            self._timer.stop()
        moved = f"Step {at}: {changed.sum():,} of {state.size:,} neurons changed. " * (at > 0)
        if not state.any():
            self.status.setText("Give it a cue.")
        elif at < last:
            self.status.setText(moved or "This is the cue. Press Step or Settle.")
        elif digest(cells) in encoding.stored:
            self.status.setText(f"{moved}At rest, on a stored pattern.")
        else:
            self.status.setText(moved + SPURIOUS)
