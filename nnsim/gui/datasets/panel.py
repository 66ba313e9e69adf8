"""What the Data tab asks of the panel for one kind of dataset."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLayout, QScrollArea, QWidget

from nnsim.gui.document import Document

_SIDE_WIDTH = 296


class Panel(QWidget):
    """The tab calls these only while it is in view, and only for a dataset of the panel's kind."""

    remedy: QWidget | None = None
    """Settings that may help where the data cannot be read. The tab shows them by the message."""

    reads_folders = False

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    def set_side_by_side(self, main: QLayout, settings: QWidget) -> None:
        """Put the examples on the left, and the settings in a scrolling column beside them."""
        side = QScrollArea(widgetResizable=True)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setFixedWidth(_SIDE_WIDTH)
        side.setWidget(settings)

        both = QHBoxLayout(self)
        both.setContentsMargins(12, 8, 12, 0)
        both.setSpacing(10)
        both.addLayout(main, 1)
        both.addWidget(side)

    @property
    def making(self) -> bool:
        """Whether the user is making examples, and so will want to try the model at once."""
        return False

    def follow(self) -> bool:
        """Show the document as it is now. False if there are no examples to show."""
        raise NotImplementedError

    def start_afresh(self) -> None:
        """Forget the selection, since another project was opened."""
