"""Type a word, and see the symbol for each of its letters."""

import random
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from nnsim.data.dataset import Prepared
from nnsim.data.letters.sources import WordLetters, Words, bare_words, composed
from nnsim.data.letters.words import WordAnswer
from nnsim.data.targets import Answer, Answers
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.results.bars import percent
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import ElidedLabel, button, label
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.gui.widgets.letter_grid import LetterGrid
from nnsim.project.model import Model


class TryWords(TryPanel):
    modes = ("One word", "A whole file")

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._answers: Answers | None = None
        self._truth: tuple[str, ...] = ()  # while an example of the data is entered
        self._latest = LatestJob(document.jobs, self.answer.show_problem)
        self.word = QLineEdit(placeholderText="Type a word", maxLength=100)
        self.word.setAccessibleName("Word")
        self.example_button = button("Fill from an example", "shuffle")
        self.spoken, self.grid = ElidedLabel(role="figure"), LetterGrid("Letter by letter", 44)
        self.grid.setSelectionBehavior(LetterGrid.SelectionBehavior.SelectColumns)
        self.grid.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.hint = label("Choose a letter to see what else it might be.", "muted")
        top = hbox(label("Word", "heading"), (self.word, 1), self.example_button)
        add(self.inputs.body, top, self.spoken, (self.grid, 1), self.hint)

        self.word.textEdited.connect(lambda: self._enter(self.word.text()))
        self.example_button.clicked.connect(self._fill)
        self.grid.currentCellChanged.connect(self._show_letter)

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        self._model, self._prepared = model, prepared
        self.example_button.setEnabled(prepared is not None)
        self._enter(self.word.text(), self._truth)

    def reset(self) -> None:
        self._enter("")

    def _fill(self) -> None:
        assert self._prepared is not None and isinstance(self._prepared.raw, WordLetters)
        raw = self._prepared.raw
        number, _ = raw.locate(int(random.choice(self._prepared.parts.fairest[1])))
        self._enter(raw.words.words[number], raw.words.symbols[number])

    def _enter(self, text: str, truth: tuple[str, ...] = ()) -> None:
        if text != self.word.text():
            self.word.setText(text)
        self._truth, words = truth, bare_words([text] if truth else composed(text).split())
        self.hint.setVisible(len(words) > 0)
        if self._model is None or not len(words):
            self._latest.cancel()
            self._answers = None
            self.spoken.setText("")
            self.grid.show_cells([])
            self.answer.show_nothing("Type a word, and the network gives each letter a symbol.")
        else:
            self.document.example = words
            self._latest.start(partial(self._model.answer, words), partial(self._show, words))

    def _show(self, words: Words, answers: Answers) -> None:
        self._answers, (answer,) = answers, answers.each
        assert isinstance(answer, WordAnswer)
        confidence = np.asarray(answer.letters.confidence)
        rows = {
            "Letter": list("".join(words.words)),
            "Symbol": answer.letters.texts(),
            "Probability": [percent(min(share, 0.9999), 0) for share in confidence.tolist()],
        }
        if self._truth:
            rows["True symbol"] = list(self._truth)
        self.spoken.setText("   ".join(answer.texts()))
        self.grid.show_cells(list(rows.values()), list(rows), lambda row, _: row == 1)
        self.grid.setCurrentCell(0, int(confidence.argmin()))

    def _show_letter(self, _: int, place: int) -> None:
        if self._answers is None or place < 0:
            return
        (words,) = self._answers.each
        assert isinstance(words, WordAnswer) and words.letters.probs is not None
        one = Answer(words.target, words.letters.values[[place]], words.letters.probs[[place]])
        why = self._answers.unfamiliar[[words.bounds.searchsorted(place, "right") - 1]]
        self.answer.show_answers(Answers((one,), why), (), {})
