"""Type an opening, and the network writes on. While it trains, it writes with the live weights."""

from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSlider

from nnsim.data.dataset import Prepared
from nnsim.data.letters.sources import Prose, composed
from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.targets import Answer, Answers
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.try_it.panel import TryPanel, learning_model
from nnsim.gui.widgets.basic import ElidedLabel, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.progress import OnProgress
from nnsim.project.inference.text_generation import TEMPERATURE, TextGenerator
from nnsim.project.model import Model

_LETTERS = 400
_REFRESH_MS = 1500  # long enough to read a little, and to leave training nearly all the time


def _generate(
    model: Model, opening: str, temperature: float, seed: int, on_progress: OnProgress
) -> tuple[str, Answers]:
    """The generated text, and the probabilities that its first letter was drawn from."""
    generator = TextGenerator(model, opening)
    encoding, probs = model.encoding, generator.probs[None]
    assert isinstance(encoding, StreamEncoding)
    text = "".join(islice(generator.letters(temperature, seed), _LETTERS))
    first = Answer(encoding.targets[0], encoding.ids(text[0]), probs)
    return text, Answers((first,), np.array([generator.unfamiliar], object))


class TryGeneration(TryPanel):
    modes = ()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._model: Model | None = None
        self._seed = 0
        self._latest = LatestJob(document.jobs, self.answer.show_problem)
        self._timer = QTimer(self, interval=_REFRESH_MS, singleShot=True)
        self.opening = QLineEdit(placeholderText="Type an opening, and the network writes on")
        self.opening.setAccessibleName("Opening")
        self.temperature = QSlider(Qt.Orientation.Horizontal)
        self.temperature.setAccessibleName("Temperature, in tenths")
        self.temperature.setRange(0, 20)
        self.temperature.setPageStep(2)
        self.temperature.setValue(round(10 * TEMPERATURE))
        self.temperature.setFixedWidth(130)
        tip = "At 0 it always takes the likeliest letter. The higher, the more random its choice."
        self.temperature.setToolTip(plain_tooltip(tip))
        self.degrees, self.status = label(), ElidedLabel(role="muted")
        self.again = button("Write again", "shuffle")
        self.page = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.page.setAccessibleName("What the network wrote")
        top = hbox((self.opening, 1), self.degrees, self.temperature, self.again)
        add(self.inputs.body, top, (self.page, 1), self.status)

        self.opening.textEdited.connect(self._ask)
        self.opening.returnPressed.connect(self._draw_again)
        self.temperature.valueChanged.connect(self._ask)
        self.again.clicked.connect(self._draw_again)
        self._timer.timeout.connect(self._ask)
        document.weights_changed.connect(self._follow_training)
        document.closing.connect(self._forget)

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        self._model = model
        self._ask()

    def reset(self) -> None:
        self._seed = 0
        self.opening.clear()
        self._ask()

    def _forget(self) -> None:
        """What it writes becomes the document's example, which must not reach the next project."""
        self._model = None
        self._timer.stop()
        self._latest.cancel()

    def _follow_training(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _draw_again(self) -> None:
        self._seed += 1
        self._ask()

    def _ask(self) -> None:
        temperature, opening = self.temperature.value() / 10, composed(self.opening.text())
        self.degrees.setText(f"Temperature {temperature:.1f}")
        live = learning_model(self.document)
        model = live or self._model
        if model is None or not isinstance(model.encoding, StreamEncoding):
            return
        self.status.setText(
            "Training: it writes anew every moment, with the weights as they are."
            if live
            else "Each letter is drawn by its probability, and then read back in."
        )
        work = partial(_generate, model, opening, temperature, self._seed)
        self._latest.start(work, lambda written: self._show(opening, *written))

    def _show(self, opening: str, text: str, first: Answers) -> None:
        self.document.example = Prose(opening + text)
        self.page.clear()
        cursor, typed = QTextCursor(self.page.document()), QTextCharFormat()
        typed.setFontWeight(QFont.Weight.Bold)
        cursor.insertText(opening, typed)
        cursor.insertText(text, QTextCharFormat())
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.answer.show_answers(first, (), {})
