"""The half of the Try it tab that answers one example at a time."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Prepared
from nnsim.engine.network import missing
from nnsim.gui.document import Document
from nnsim.gui.try_it.answer import AnswerCard
from nnsim.gui.widgets.basic import Card
from nnsim.gui.widgets.controls import cards_side_by_side
from nnsim.project.model import Model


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

    def __init__(self, document: Document, other: Card | None = None, stretch: int = 3) -> None:
        """`other` takes the place of the answer's card, with `stretch` against the inputs' 7."""
        super().__init__()
        self.document = document
        self.inputs, self.answer = Card(), AnswerCard()
        cards_side_by_side(self, (self.inputs, 7), (other or self.answer, stretch))

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        """`prepared` is the data that it learnt from, if that is loaded."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget what was entered."""
        raise NotImplementedError

    def take(self, path: Path) -> bool:
        """Answer a dropped file, if it is one example. If not, it is answered as many."""
        return False
