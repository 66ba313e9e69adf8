"""The changes to classes and pictures. Each is one undo step, and no file is ever touched."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from nnsim.data.blob import Blob
from nnsim.data.columns.cells import label_key
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.data.images.pictures import Pictures
from nnsim.data.images.pixels import Levels
from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import first_few
from nnsim.progress import OnProgress
from nnsim.project.project import Project

NOTHING = "nothing"


def source_of(document: Document) -> tuple[ImageDataset, Pictures] | None:
    """The dataset as it is now and the pictures that it was read from, if they are at hand."""
    dataset, loaded = document.project.dataset, document.loaded
    if not isinstance(dataset, ImageDataset):
        return None
    if isinstance(loaded.raw, Pictures) and loaded.dataset and dataset.reads_like(loaded.dataset):
        return dataset, dataset.source(loaded.raw)
    return None


def _kept(
    paths: Sequence[Path], levels: Levels | None, on_progress: OnProgress
) -> tuple[list[Blob], list[str]]:
    blobs, problems = [], []
    for place, path in enumerate(paths):
        on_progress(path.name, place / len(paths))
        try:
            blobs.append(keep(path, levels=levels))
        except NnsimError as error:
            problems.append(str(error))
    return blobs, problems


class PictureCommands(QObject):
    refused = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._projects = 0
        document.opened.connect(self._count_project)

    def edit(self, text: str, change: Callable[[ImageDataset, Pictures], ImageDataset]) -> bool:
        """`change` gets the dataset as it is by now, so that no other edit is lost."""
        if (found := source_of(self._document)) is None:
            self.refused.emit("The data is not at hand, so it cannot be changed.")
            return False
        try:
            self._document.edit_dataset(text, change(*found))
        except NnsimError as error:
            self.refused.emit(str(error))
            return False
        return True

    def take_labels_from(self, column: str | None) -> None:
        if isinstance(raw := self._document.loaded.raw, Pictures):
            self.edit("Change the labels", lambda it, _: it.with_label_column(raw, column))

    def add_class(self, name: str = "") -> None:
        def change(dataset: ImageDataset, source: Pictures) -> ImageDataset:
            taken = set(map(label_key, dataset.classes(source)))
            names = (f"Class {number}" for number in count(len(taken) + 1))
            free = next(each for each in names if label_key(each) not in taken)
            return dataset.with_class(source, name or free)

        self.edit("Add a class", change)

    def rename_class(self, old: str, new: str) -> None:
        self.edit("Rename a class", lambda it, source: it.with_class_renamed(source, old, new))

    def remove_class(self, name: str) -> None:
        self.edit("Remove a class", lambda it, source: it.without_class(source, name))

    def add_pictures(self, label: str, blobs: Sequence[Blob], to_learn: bool = False) -> bool:
        return self.edit("Add pictures", lambda it, _: it.with_pictures(label, blobs, to_learn))

    def add_recording(self, label: str, frames: Sequence[Blob]) -> None:
        self.edit("Record", lambda it, _: it.with_recording(label, frames))

    def keep_recording(self, label: str, frames: Sequence[Blob] | None) -> None:
        """So that a crash does not lose a recording that is still under way."""

        def add(project: Project) -> Project:
            if not (frames and isinstance(project.dataset, ImageDataset)):
                return project
            return project.with_dataset(project.dataset.with_recording(label, frames))

        self._document.keep_unfinished("recording", add if frames else None)

    def add_files(self, label: str, paths: Sequence[Path]) -> None:
        project, found = self._projects, source_of(self._document)
        levels = found[1].levels if found else None

        def arrive(result: tuple[list[Blob], list[str]]) -> None:
            blobs, problems = result
            if project == self._projects and blobs:
                self.add_pictures(label, blobs)
            if project == self._projects and problems:
                self.refused.emit(first_few(problems))

        self._document.jobs.start("Adding pictures", partial(_kept, paths, levels), arrive)

    def move_pictures(self, keys: Sequence[str], label: str) -> None:
        self.edit("Move pictures", lambda it, _: it.with_moved(keys, label))

    def remove_pictures(self, keys: Sequence[str]) -> None:
        self.edit("Remove pictures", lambda it, _: it.without_pictures(keys))

    def _count_project(self) -> None:
        self._projects += 1
