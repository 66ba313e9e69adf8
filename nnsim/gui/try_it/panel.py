"""The half of the Try it tab that answers one example at a time."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from nnsim.data.dataset import Prepared
from nnsim.engine.network import missing
from nnsim.gui.document import Document
from nnsim.gui.try_it.answer import AnswerCard
from nnsim.gui.widgets.basic import Card
from nnsim.project.model import Model

TRIALS = {
    "series": "nnsim.gui.datasets.series.try_it:TryForecast",
    "images": "nnsim.gui.datasets.images.try_it:TryPictures",
    "text": "nnsim.gui.datasets.text.try_it:TryText",
    "letters": "nnsim.gui.datasets.letters.try_generation:TryGeneration",
    "word-letters": "nnsim.gui.datasets.letters.try_words:TryWords",
    "patterns": "nnsim.gui.datasets.patterns.try_it:TryRecall",
}
"""By kind of encoding. Any other kind gets `Single`, and brings only an `Entry`."""


def learning_model(document: Document) -> Model | None:
    """With the live weights, while a network trains that is worth watching at work."""
    prepared, resolved = document.prepared, document.resolved
    if not (document.training and prepared and prepared.encoding.specs.stream) or resolved.fault:
        return None
    weights = document.weights
    return None if missing(resolved, weights) else Model(prepared.encoding, resolved.graph, weights)


class TryPanel(QWidget):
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
