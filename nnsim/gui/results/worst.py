"""The examples that the model gets most wrong, or those of one cell of the confusion matrix."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHBoxLayout, QToolButton

from nnsim.data.dataset import Prepared
from nnsim.gui.results.bars import decimals_for, percent
from nnsim.gui.results.examples import Cell, ExampleList, Numbers
from nnsim.gui.widgets.basic import Card, ElidedLabel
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
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addWidget(self.show_all)
        self.body.addLayout(top)
        self.body.addWidget(self.list, 1)

    def show_score(
        self, score: Score, prepared: Prepared, rows: Rows, cell: tuple[int, int] | None
    ) -> None:
        places = self._places = (
            score.worst(cell) if isinstance(score, ClassScore) else score.worst()
        )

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
            spell = f"{{:.{decimals_for(10 * float(score.example_errors.mean()))}f}}".format
            columns = {
                "True": score.truth,
                "Answer": score.answer.values,
                "Error": score.example_errors,
            }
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
