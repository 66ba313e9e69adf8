"""Saying, when a saved project opens, that its data has gone or is not what it learnt from."""

from functools import partial

from PySide6.QtCore import Signal

from nnsim.files import is_there
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import Banner


class SourceNotice(Banner):
    search_wanted = Signal(bool)  # true for a folder

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("The project's data")
        self._document = document
        self._told = ""  # so that a message that was closed stays closed
        document.changed.connect(self._follow)
        document.weights_changed.connect(self._follow)
        document.closing.connect(partial(self._tell, ""))

    def _follow(self) -> None:
        document, project = self._document, self._document.project
        dataset, run = project.dataset, project.current_run
        if dataset is None or dataset.path is None or document.training:
            self._tell("")
        elif document.loading:
            return
        elif document.loaded.raw is None and not is_there(dataset.path):
            answers = " The model still answers without it." * (project.model is not None)
            words = f"{dataset.path.name} is no longer in {dataset.path.parent}.{answers}"
            self._tell(words, folder=not dataset.path.suffix)
        elif document.loaded.raw is not None and run and run.dataset == dataset:
            same = document.prepared is not None and project.learnt_from(document.prepared)
            words = (
                f"{dataset.path.name} has changed since run {run.number}. The model still answers "
                "as it learnt to. Train again to learn from the data as it is now."
            )
            self._tell("" if same else words)
        else:
            self._tell("")

    def _tell(self, words: str, folder: bool | None = None) -> None:
        if words != self._told:
            self._told = words
            find = {"Find the data…": partial(self.search_wanted.emit, folder)}
            self.show_message(words, "warning", None if folder is None else find)
