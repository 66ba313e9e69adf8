"""The Try it tab."""

from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QStackedLayout

from nnsim.data.dataset import Encoding, Prepared
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.document import Document
from nnsim.gui.results.model_view import EmptyReason, ModelView, model_absence
from nnsim.gui.shell.drops import accept_as_copy, dropped_paths
from nnsim.gui.try_it.batch import BatchPanel
from nnsim.gui.try_it.panel import TryPanel, learning_model
from nnsim.gui.widgets.basic import Segmented
from nnsim.gui.widgets.boxes import vbox
from nnsim.project.evaluation.evaluate import same_outputs
from nnsim.project.model import Model


class TryItView(ModelView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "try")
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self.mode = Segmented(TryPanel.modes)
        self.mode.setAccessibleName("What to answer")
        self.batch = BatchPanel(document)
        self.panel: TryPanel | None = None  # for one example, if the kind of dataset has one
        self._panels: dict[str, TryPanel] = {}
        self._modes = QStackedLayout()
        vbox(self.mode, (self._modes, 1), on=self.contents, spacing=8, margins=(12, 8, 12, 12))
        self._modes.addWidget(self.batch)
        self.mode.chosen.connect(self._show_mode)
        self.batch.train_requested.connect(self.train_requested)
        document.opened.connect(self._start_afresh)

    def follow(self) -> EmptyReason | None:
        project, prepared = self.document.project, self.document.prepared
        model, before = project.model or learning_model(self.document), self._model
        # With no model, a dropped file goes on to the window, which opens it as data.
        self.setAcceptDrops(False)
        if model is None:
            return model_absence(self.document, "give it inputs of your own and see its answers")
        if prepared is not None and not project.learnt_from(prepared):
            prepared = None
        same = before and same_outputs(before, model) and before.encoding is model.encoding
        if not same or prepared is not self._prepared:
            self._model, self._prepared = model, prepared
            self._choose_panel(model.encoding)
            if self.panel is not None:
                self.panel.show_model(model, prepared)
            self.batch.show_model(model, prepared)
        self.setAcceptDrops(self.panel is None or bool(self.panel.modes))
        return None

    def answer_file(self, path: Path) -> None:
        one = self.panel is not None and self.panel.take(path)
        self._show_mode(0 if one else 1)
        if not one:
            self.batch.answer(path)

    def _choose_panel(self, encoding: Encoding) -> None:
        views = views_of(encoding.dataset_kind)
        name = views.try_it if isinstance(views.try_it, str) else views.try_it[encoding.kind]
        if name and name not in self._panels:
            new = self._panels[name] = resolve_name(name)(self.document)
            new.train_requested.connect(self.train_requested)
            self._modes.addWidget(new)
        self.panel = self._panels.get(name)
        modes = self.panel.modes if self.panel else ()
        for choice, words in zip(self.mode.buttons, modes, strict=False):
            choice.setText(words)
        self.mode.setVisible(bool(modes))
        if not modes:
            self.mode.set_index(0)
        self.batch.offer_folders(views.folders)
        self._show_mode(self.mode.index())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if dropped_paths(event.mimeData()):
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.answer_file(dropped_paths(event.mimeData())[0])

    def _show_mode(self, index: int) -> None:
        self.mode.set_index(index)
        self._modes.setCurrentWidget(self.panel if self.panel and not index else self.batch)

    def _start_afresh(self) -> None:
        self._show_mode(0)
        self.batch.answer(None)
        for panel in self._panels.values():
            panel.reset()
