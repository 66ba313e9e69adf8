"""The kind of dataset that was guessed, and the way to choose another."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Dataset
from nnsim.data.kinds import DATASETS
from nnsim.data.options import DataOptions
from nnsim.errors import NnsimError
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import label
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.controls import drop_down
from nnsim.progress import OnProgress
from nnsim.project.create import new_project


def _reload(before: Dataset, kind: type[Dataset], known: Loaded, on_progress: OnProgress) -> Loaded:
    """The same source as another kind. A target that the user chose stays the target."""
    loaded = load(kind.from_source(before), on_progress, known, guess=True)
    targets = before.chosen_targets
    if targets and loaded.raw is not None and "target" in kind.options:
        with suppress(NnsimError):  # this kind cannot have such a target
            dataset = kind.from_source(before).with_options(loaded.raw, DataOptions(target=targets))
            return load(dataset, on_progress, loaded)
    return loaded


class ReadAs(QWidget):
    """Another kind also gets the network that suits it, all in one undo step."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._latest = LatestJob(document.jobs, lambda _: self._follow())
        tip = "The kind of dataset. Another kind starts with a network that suits it."
        self.kinds = drop_down("Read as", tip)
        for kind, declaration in DATASETS.items():
            self.kinds.addItem(declaration.title, kind)
        hbox(label("Read as", "muted"), self.kinds, on=self, margins=(16, 0, 0, 0))
        self.kinds.activated.connect(self._choose)
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        dataset = self._document.project.dataset
        self.kinds.setCurrentIndex(self.kinds.findData(dataset.kind if dataset else None))
        # Examples that are kept in the project would be lost to a kind that cannot hold them.
        typed = getattr(dataset, "typed", None)
        self.setEnabled(dataset is not None and (dataset.path is not None or typed is not None))

    def _choose(self) -> None:
        before, kind = self._document.project.dataset, DATASETS[self.kinds.currentData()]
        self._latest.cancel()
        if before is None or type(before) is kind:
            return
        if before.path is None and not set(before.source_fields) <= set(kind.source_fields):
            self._follow()
            return
        work = partial(_reload, before, kind, self._document.loaded)
        text = f"Read as {kind.title.lower()}"
        self._latest.start(work, partial(self._arrive, text, before), text)

    def _arrive(self, text: str, before: Dataset, loaded: Loaded) -> None:
        document = self._document
        if document.project.dataset is not before or loaded.dataset is None:
            self._follow()
            return
        new = new_project(loaded.dataset, loaded.prepared)
        document.loaded = loaded
        fresh = replace(document.project.reset(), dataset=new.dataset, training=new.training)
        document.edit(text, replace(fresh, graph=folded(new.graph)))
