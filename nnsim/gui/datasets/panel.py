"""What the Data tab asks of the panel for one kind of dataset."""

from PySide6.QtWidgets import QWidget

from nnsim.gui.document import Document


class Panel(QWidget):
    """The tab calls these only while it is in view, and only for a dataset of the panel's kind."""

    remedy: QWidget | None = None
    """Settings that may help where the data cannot be read. The tab shows them by the message."""

    reads_folders = False

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    @property
    def making(self) -> bool:
        """Whether the user is making examples, and so will want to try the model at once."""
        return False

    def follow(self) -> bool:
        """Show the document as it is now. False if there are no examples to show."""
        raise NotImplementedError

    def start_afresh(self) -> None:
        """Forget the selection, since another project was opened."""
