"""The Try it tab."""

from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout

from nnsim.data.dataset import Prepared
from nnsim.gui.document import Document
from nnsim.gui.results.model_view import EmptyReason, ModelView, model_absence
from nnsim.gui.shell.drops import accept_as_copy, dropped_paths
from nnsim.gui.try_it.batch import BatchPanel
from nnsim.gui.try_it.panel import TRIALS, TryPanel, learning_model
from nnsim.gui.try_it.single import SingleExamplePanel
from nnsim.gui.widgets.basic import Segmented
from nnsim.project.evaluation.evaluate import same_outputs
from nnsim.project.model import Model


class TryItView(ModelView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "try")
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self.mode = Segmented(TryPanel.modes)
        self.mode.setAccessibleName("What to answer")
        self.single, self.batch = SingleExamplePanel(document), BatchPanel(document)
        self.trial: TryPanel = self.single
        self.trials: dict[str, TryPanel] = {}
        self._modes = QStackedLayout()
        column = QVBoxLayout(self.contents)
        column.setContentsMargins(12, 8, 12, 12)
        column.setSpacing(8)
        column.addWidget(self.mode)
        column.addLayout(self._modes, 1)
        self._modes.addWidget(self.single)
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
            self._choose_trial(model.encoding.kind)
            self.trial.show_model(model, prepared)
            self.batch.show_model(model, prepared)
        self.setAcceptDrops(bool(self.trial.modes))
        return None

    def answer_file(self, path: Path) -> None:
        one = self.trial.take(path)
        self._show_mode(0 if one else 1)
        if not one:
            self.batch.answer(path)

    def _choose_trial(self, kind: str) -> None:
        if kind in TRIALS and kind not in self.trials:
            new = self.trials[kind] = resolve_name(TRIALS[kind])(self.document)
            new.train_requested.connect(self.train_requested)
            self._modes.addWidget(new)
        self.trial = self.trials.get(kind, self.single)
        for choice, words in zip(self.mode.buttons, self.trial.modes, strict=False):
            choice.setText(words)
        self.mode.setVisible(bool(self.trial.modes))
        if not self.trial.modes:
            self.mode.set_index(0)
        self.batch.offer_folders(self.trial.takes_folders)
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
        self._modes.setCurrentWidget(self.batch if index else self.trial)

    def _start_afresh(self) -> None:
        self._show_mode(0)
        self.batch.answer(None)
        for trial in (self.single, *self.trials.values()):
            trial.reset()
