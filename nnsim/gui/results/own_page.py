"""A page of Results that one kind of dataset brings, beside the general one."""

from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Prepared
from nnsim.gui.document import Document


class OwnPage(QWidget):
    modes: tuple[str, str]
    """What the switch calls this page, and the general one."""

    next_step: tuple[str, str]
    """The text and the tooltip of the button that leads on to Try it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.controls = QWidget()  # shown beside the switch

    def show_model(self, prepared: Prepared, changed: bool) -> None:
        """Called while it is in view, for a model that has learnt from `prepared`.

        `changed` is whether the model or the data differs from that of the last call.
        """
        raise NotImplementedError
