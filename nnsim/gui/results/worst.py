"""The examples that the model gets most wrong, or those of one cell of the confusion matrix."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QToolButton

from nnsim.data.dataset import Prepared
from nnsim.gui.results.bars import decimals_for, percent
from nnsim.gui.results.examples import ExampleList, Numbers
from nnsim.gui.widgets.basic import Card, ElidedLabel
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.gui.widgets.cells_model import Cell
from nnsim.project.evaluation.metrics import ClassScore, Score, TagsScore
from nnsim.tensors import Array, Rows

_WIDEST_ANSWER = 84  # so that a long class leaves the answer in view beside the true one


class WorstRows(Card):
    chosen = Signal(int)  # the example's place in the score

    def __init__(self) -> None:
        super().__init__()
        self._places: Rows = np.zeros(0, np.int64)
        self.heading = ElidedLabel(role="heading")
        self.show_all = QToolButton()
        self.show_all.setText("Show all")
        self.show_all.setStyleSheet("padding: 0 4px")
        self.list = ExampleList("Worst rows", _WIDEST_ANSWER)
        self.list.selectionModel().currentRowChanged.connect(self._choose)
        top = hbox((self.heading, 1), self.show_all)
        add(self.body, top, (self.list, 1))

    def show_score(
        self, score: Score, prepared: Prepared, rows: Rows, cell: tuple[int, int] | None
    ) -> None:
        places = score.worst(cell) if isinstance(score, ClassScore) else score.worst()
        self._places = places

        def named(values: Array) -> Cell:
            return lambda position: score.target.texts(values[places[[position]]])[0]

        def number(values: Array, spell: Callable[[float], str]) -> Cell:
            return Numbers(lambda position: spell(values[places[position]]))

        heading = "Worst examples first"
        if (confidence := score.answer.confidence) is not None:
            added = {"True": named(score.truth), "Answer": named(score.answer.values)}
            if isinstance(score, TagsScore):
                true, given = score.truth, score.answer.values
                added = {"Missed": named(true & ~given), "Extra": named(given & ~true)}
            added["Probability"] = number(confidence, percent)
        else:
            errors = score.example_errors
            spell = f"{{:.{decimals_for(10 * float(errors.mean()))}f}}".format
            columns = {"True": score.truth, "Answer": score.answer.values, "Error": errors}
            added = {name: number(values, spell) for name, values in columns.items()}
        if cell is not None:
            actual, answered = score.target.texts(np.array(cell))
            heading = f"“{actual}” answered as “{answered}”: {len(places):,}"
        self.heading.setText(heading)
        self.show_all.setVisible(cell is not None)
        self.list.show_examples(prepared.encoding, prepared.raw, rows[places], added)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(int(self._places[index.row()]))
