"""The half of the Try it tab that answers one example at a time."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from nnsim.data.dataset import Prepared
from nnsim.gui.document import Document
from nnsim.gui.try_it.answer import AnswerCard
from nnsim.gui.widgets import Card
from nnsim.project.model import Model

TRIALS = {
    "images": "nnsim.gui.try_it.pictures:PictureTrial",
    "text": "nnsim.gui.try_it.texts:TextTrial",
}
"""By kind of encoding. Any other kind gets `Single`, and brings only an `Entry`."""


class Trial(QWidget):
    train_requested = Signal()

    modes = ("One example", "A whole file")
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
