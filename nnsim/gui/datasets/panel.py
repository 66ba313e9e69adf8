"""What the Data tab asks of the panel for one kind of dataset."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import Card
from nnsim.gui.widgets.boxes import add, hbox, vbox
from nnsim.gui.widgets.controls import scrolling

_SIDE_WIDTH = 296


class Panel(QWidget):
    """The tab calls these only while it is in view, and only for a dataset of the panel's kind."""

    remedy: QWidget | None = None
    """Settings that may help where the data cannot be read. The tab shows them by the message."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    def set_side_by_side(self, main: QLayout, *cards: Sequence[QWidget]) -> None:
        """Put the examples on the left, and cards of settings in a scrolling column beside them."""
        self.cards = vbox(on=(holder := QWidget()), spacing=8, margins=(0, 0, 0, 8))
        for settings in cards:
            self.cards.addWidget(card := Card())
            add(card.body, *settings).setSpacing(4)
        self.cards.addStretch()
        side = scrolling(holder)
        side.setFixedWidth(_SIDE_WIDTH)
        hbox((main, 1), side, on=self, spacing=10, margins=(12, 8, 12, 0))

    @property
    def making(self) -> bool:
        """Whether the user is making examples, and so will want to try the model at once."""
        return False

    def follow(self) -> bool:
        """Show the document as it is now. False if there are no examples to show."""
        raise NotImplementedError

    def start_afresh(self) -> None:
        """Forget the selection, since another project was opened."""
