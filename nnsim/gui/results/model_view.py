"""What the tabs that use the model share: following it while in view, and saying why it is away."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import EmptyState, button


class EmptyReason(NamedTuple):
    """Why a view is empty, and what to do about it."""

    title: str
    text: str
    training_helps: bool = False


def data_absence(document: Document) -> EmptyReason | None:
    dataset = document.project.dataset
    if dataset is None:
        return EmptyReason("There is no data", "Open or type some in the Data tab.")
    if document.loading:
        return EmptyReason(f"Loading {dataset.name}…", "")
    if document.prepared is None:
        unread = document.loaded.raw is None
        title = "The data is not available" if unread else "The data needs a fix"
        return EmptyReason(title, f"{document.loaded.problem} Mend this in the Data tab.")
    return None


def model_absence(document: Document, promise: str) -> EmptyReason | None:
    """`promise` completes "Train the network to …"."""
    project = document.project
    if project.model is not None:
        return None
    if document.training:
        return EmptyReason("Training is under way", "This tab fills in when the run ends.")
    if absence := data_absence(document):
        return absence
    if document.resolved.fault:
        return EmptyReason(
            "The network has a fault", "The Network tab shows where. Mend it, then train."
        )
    if project.checkpoint is not None:
        text = "Its weights no longer fit. Train it again, or undo the change."
        return EmptyReason("The network was changed after training", text, True)
    if project.runs and project.runs[-1].dataset != project.dataset:
        text = "That reset the weights. Train again, or bring back an earlier run."
        return EmptyReason("The data settings were changed after training", text, True)
    return EmptyReason("Not trained yet", f"Train the network to {promise}.", True)


class ModelView(QWidget):
    """Shows `contents` or an empty state, and does no work while out of view."""

    train_requested = Signal()

    def __init__(self, document: Document, icon: str) -> None:
        super().__init__()
        self.document = document
        self.train_button = button("Train", "play", primary=True)
        self.train_button.clicked.connect(self.train_requested)
        self.empty = EmptyState(icon, "", "", [self.train_button])
        self.page = self.contents = QWidget()  # `follow` may put another page in its place
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.contents)
        document.changed.connect(self.refresh)
        document.weights_changed.connect(self._follow_training)

    def follow(self) -> EmptyReason | None:
        """Bring the contents up to date with the document, or say why there are none."""
        raise NotImplementedError

    def refresh(self) -> None:
        if not self.isVisible():
            return
        absence = self.follow()
        if absence:
            self.empty.show_text(absence.title, absence.text)
            self.train_button.setVisible(absence.training_helps)
        self._pages.setCurrentWidget(self.empty if absence else self.page)

    def _follow_training(self) -> None:
        if self._pages.currentWidget() is self.empty:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
