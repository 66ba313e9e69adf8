"""The half of the Try it tab that answers one example at a time."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from nnsim.data.dataset import Prepared
from nnsim.engine.network import missing
from nnsim.gui.document import Document
from nnsim.gui.try_it.answer import AnswerCard
from nnsim.gui.widgets import Card
from nnsim.project.model import Model

TRIALS = {
    "series": "nnsim.gui.try_it.forecast:ForecastTrial",
    "images": "nnsim.gui.try_it.pictures:PictureTrial",
    "text": "nnsim.gui.try_it.texts:TextTrial",
    "letters": "nnsim.gui.try_it.writing:WritingTrial",
    "word-letters": "nnsim.gui.try_it.pronouncing:WordTrial",
    "patterns": "nnsim.gui.try_it.recall:RecallTrial",
}
"""By kind of encoding. Any other kind gets `Single`, and brings only an `Entry`."""


def learning_model(document: Document) -> Model | None:
    """With the live weights, while a network trains that is worth watching at work."""
    prepared, layout = document.prepared, document.layout
    if not (document.training and prepared and prepared.encoding.forms.stream) or layout.fault:
        return None
    weights = document.weights
    return None if missing(layout, weights) else Model(prepared.encoding, layout.graph, weights)


class Trial(QWidget):
    train_requested = Signal()

    modes: tuple[str, ...] = ("One example", "A whole file")  # none, if it answers no files
    takes_folders = False

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.inputs, self.answer = Card(), AnswerCard()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(8)
        for card, stretch in ((self.inputs, 7), (self.answer, 3)):
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            row.addWidget(card, stretch)

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        """`prepared` is the data that it learnt from, if that is at hand."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget what was entered."""
        raise NotImplementedError

    def take(self, path: Path) -> bool:
        """Answer a dropped file, if it is one example. If not, it is answered as many."""
        return False
