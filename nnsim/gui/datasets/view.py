"""The Data tab: the panel for the dataset's kind, or why there is nothing to show."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QVBoxLayout, QWidget

from nnsim.data.dataset import Dataset
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.document import Document, Loaded, load_afresh
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import EmptyState, button

_MODEL_ALONE = (
    "This file holds a model alone",
    "It has no data to show or train on. Ask it for answers under Try it.",
)
_BY_HAND = "This network has no data", "Its weights are set by hand, under Neurons."


class DataView(QStackedWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Data")
        self._document = document
        self._reading = LatestJob(document.jobs)
        self.panels: dict[str, Panel] = {}

        self.no_data = EmptyState("table", *_MODEL_ALONE)
        self.loading = EmptyState("table", "Loading", "")
        self.retry = button("Try again", "reset")
        self.find_file = button("Find the file…", "open")
        self.find_folder = button("Find the folder…", "open")
        self.unreadable = EmptyState(
            "warning", "The data cannot be read", "", [self.retry, self.find_file, self.find_folder]
        )
        self._failure = QWidget()
        self._remedies = QVBoxLayout(self._failure)
        self._remedies.addStretch()
        self._remedies.addWidget(self.unreadable)
        self._remedies.addStretch()
        for page in (self.no_data, self.loading, self._failure):
            self.addWidget(page)

        self.retry.clicked.connect(self._retry)
        self.find_file.clicked.connect(lambda: self.find_data(folder=False))
        self.find_folder.clicked.connect(lambda: self.find_data(folder=True))
        document.changed.connect(self._follow)
        document.opened.connect(self._start_afresh)

    @property
    def making(self) -> bool:
        panel = self.currentWidget()
        return self.isVisible() and isinstance(panel, Panel) and panel.making

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        dataset = self._document.project.dataset
        if dataset is None:
            self.no_data.show_text(*_BY_HAND if self._document.project.by_hand else _MODEL_ALONE)
            self.setCurrentWidget(self.no_data)
        elif (panel := self._panel(dataset.kind)).follow():
            self.setCurrentWidget(panel)
        elif self._document.loading:
            self.loading.show_text("Loading", dataset.name)
            self.setCurrentWidget(self.loading)
        else:
            self.unreadable.text.setText(self._document.loaded.problem)
            for each in (self.retry, self.find_file):
                each.setVisible(dataset.path is not None)
            self.find_folder.setVisible(dataset.path is not None and views_of(dataset.kind).folders)
            for other in self.panels.values():
                if other.remedy:
                    other.remedy.setVisible(other is panel and dataset.path is not None)
            self.setCurrentWidget(self._failure)

    def _panel(self, kind: str) -> Panel:
        if kind not in self.panels:
            panel = self.panels[kind] = resolve_name(views_of(kind).panel)(self._document)
            self.addWidget(panel)
            if panel.remedy:
                self._remedies.insertWidget(2, panel.remedy, 0, Qt.AlignmentFlag.AlignHCenter)
        return self.panels[kind]

    def _start_afresh(self) -> None:
        for panel in self.panels.values():
            panel.start_afresh()

    def _retry(self) -> None:
        if dataset := self._document.project.dataset:
            self._read("Read the data again", dataset)

    def find_data(self, folder: bool) -> None:
        dataset = self._document.project.dataset
        assert dataset is not None and dataset.path is not None
        title = f"Find {dataset.path.name}"
        near = str(dataset.path.parent)
        if name := (
            QFileDialog.getExistingDirectory(self, title, near)
            if folder
            else QFileDialog.getOpenFileName(self, title, near)[0]
        ):
            self._read("Find the file", dataset.changed(path=Path(name)))

    def _read(self, text: str, dataset: Dataset) -> None:
        document, before = self._document, self._document.project.dataset

        def arrive(loaded: Loaded) -> None:
            if document.project.dataset is not before or loaded.dataset is None:
                return
            same = loaded.prepared and document.project.learnt_from(loaded.prepared)
            if same and loaded.dataset != before:
                # The file has only moved, so the weights stay.
                document.loaded = loaded
                document.edit(text, document.project.with_data_moved(loaded.dataset))
            else:
                document.edit_dataset(text, loaded.dataset, loaded)

        self._reading.start(partial(load_afresh, dataset), arrive, f"Loading {dataset.name}")
