"""The Try it tab."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout

from nnsim.data.dataset import Prepared
from nnsim.gui.document import Document
from nnsim.gui.results.following import Absence, Following, model_absence
from nnsim.gui.try_it.batch import Batch
from nnsim.gui.try_it.single import Single
from nnsim.gui.widgets import Segmented
from nnsim.project.evaluation import same_outputs
from nnsim.project.model import Model


class TryItView(Following):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "try")
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self.mode = Segmented(["One example", "A whole file"])
        self.mode.setAccessibleName("What to answer")
        self.single, self.batch = Single(document), Batch(document)
        self._modes = QStackedLayout()
        column = QVBoxLayout(self.contents)
        column.setContentsMargins(12, 8, 12, 12)
        column.setSpacing(8)
        column.addWidget(self.mode)
        column.addLayout(self._modes, 1)
        self._modes.addWidget(self.single)
        self._modes.addWidget(self.batch)
        self.mode.chosen.connect(self._modes.setCurrentIndex)
        document.opened.connect(self._start_afresh)

    def follow(self) -> Absence | None:
        project, prepared = self.document.project, self.document.prepared
        model, before = project.model, self._model
        # With no model, a dropped file goes on to the window, which opens it as data.
        self.setAcceptDrops(model is not None)
        if model is None:
            return model_absence(self.document, "give it inputs of your own and see its answers")
        if prepared is not None and not project.learnt_from(prepared):
            prepared = None
        same = before and same_outputs(before, model) and before.encoding is model.encoding
        if not same or prepared is not self._prepared:
            self._model, self._prepared = model, prepared
            self.single.show_model(model, prepared)
            self.batch.show_model(model, prepared)
        return None

    def answer_file(self, path: Path) -> None:
        self._show_mode(1)
        self.batch.answer(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        first = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self.answer_file(Path(first.toLocalFile()))

    def _show_mode(self, index: int) -> None:
        self.mode.set_index(index)
        self._modes.setCurrentIndex(index)

    def _start_afresh(self) -> None:
        self._show_mode(0)
        self.batch.answer(None)
        self.single.reset()
