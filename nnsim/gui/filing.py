"""Starting, opening and saving projects, without ever losing the open one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnsim.data.dataset import Dataset
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.tables.typed import typed_dataset
from nnsim.errors import NnsimError
from nnsim.files import refuse_overwrite
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.editor.tidy import folded
from nnsim.gui.jobs import Job
from nnsim.progress import OnProgress
from nnsim.project import lesson, storage
from nnsim.project.project import Project
from nnsim.project.samples import Sample
from nnsim.project.starting import dataset_at, new_project

_MOST_RECENT = 8
_PROJECTS = f"nnsim projects (*{storage.SUFFIX})"
Opened = tuple[Project, Loaded | None]


class Filing(QObject):
    leaving = Signal()  # the open project may be about to go: anything unfinished must be put in it
    arriving = Signal()  # another project is about to open
    tab_wanted = Signal(str)  # by the sample that has just opened
    failed = Signal(str)
    told = Signal(str)
    filed = Signal()  # the project's file or the recent files changed

    def __init__(self, document: Document, preferences: QSettings, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._preferences, self._window = document, preferences, window
        self._opening: Job | None = None

    @property
    def recent(self) -> list[Path]:
        names = self._preferences.value("recent", [], list)
        assert isinstance(names, list)
        return [Path(name) for name in names]

    def choose_and_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open", str(self._folder()))[0]:
            self.open(Path(name))

    def choose_folder(self) -> None:
        title = "Open a folder with a subfolder of pictures for each class"
        if name := QFileDialog.getExistingDirectory(self._window, title, str(self._folder())):
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """A saved project, or data to start one from."""
        path = path.absolute()
        if storage.is_project(path):
            self._open(path.name, lambda _: (storage.load(path), None), path, remember=path)
        else:
            self._open(
                path.name, lambda report: _from_data(dataset_at(path), report), remember=path
            )

    def open_sample(self, sample: Sample) -> None:
        """It gets no path, so that saving cannot change the sample."""
        self._open(sample.card.title, partial(_from_sample, sample), tab=sample.card.tab)

    def start_with_camera(self) -> None:
        dataset = ImageDataset(name="Camera", added=("Class 1", "Class 2", "Class 3"))
        self._open("a new project", partial(_from_data, dataset))

    def type_table(self) -> None:
        self._open("a new table", lambda report: _from_data(typed_dataset(None), report))

    def paste_table(self) -> None:
        text = QGuiApplication.clipboard().text()
        if text.strip():
            self._open("the clipboard", lambda report: _from_data(typed_dataset(text), report))
        else:
            self.failed.emit("The clipboard is empty. Copy some cells in a spreadsheet first.")

    def build_by_hand(self) -> None:
        from nnsim.gui.neurons.building import BuildDialog

        dialog = BuildDialog(self._window)
        if dialog.exec() and (project := dialog.project):
            self._open("a new network", lambda _: (project, None), tab="Neurons")
        dialog.deleteLater()

    def save(self) -> bool:
        path = self._document.path
        return self._save(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self._document.path or self._folder() / f"{self._document.name}{storage.SUFFIX}"
        chosen = choose_output(self._window, "Save the project", path, _PROJECTS)
        return chosen is not None and self._save(chosen)

    def export_model(self) -> None:
        """The model alone, with no examples, recordings or paths."""
        words = "Exported the model to {}, without any examples or recordings."
        self._save_copy("Export the model", "model", storage.export_model, words)

    def save_with_data(self) -> None:
        """A copy to hand out. The open project goes on following its file."""

        def write(project: Project, path: Path) -> None:
            storage.save(lesson.with_data_inside(project), path)

        words = "Saved a copy to {}, with the whole table inside, ignored columns too."
        self._save_copy("Save with the data inside", "lesson", write, words)

    def _save_copy(
        self, title: str, ending: str, write: Callable[[Project, Path], None], words: str
    ) -> None:
        document, project = self._document, self._document.project
        suggestion = self._folder() / f"{document.name}-{ending}{storage.SUFFIX}"
        own = document.path, project.dataset.path if project.dataset else None

        def work(path: Path, on_progress: OnProgress) -> None:
            refuse_overwrite(path, *own)
            write(project, path)

        if path := choose_output(self._window, title, suggestion, _PROJECTS):
            told = words.format(path)
            document.jobs.start("Saving", partial(work, path), lambda _: self.told.emit(told))

    def may_leave(self) -> bool:
        """Whether the open project is saved, or the user has agreed to lose the changes."""
        self.leaving.emit()
        if self._document.undo_stack.isClean():
            return True
        choice = QMessageBox.StandardButton
        question = QMessageBox(self._window)
        question.setWindowTitle("Unsaved work")
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(f'Save the changes to "{self._document.name}"?')
        question.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        question.button(choice.Save).setProperty("primary", True)
        answer = question.exec()
        question.deleteLater()
        return self.save() if answer == choice.Save else answer == choice.Discard

    def _open(
        self,
        name: str,
        work: Callable[[OnProgress], Opened],
        path: Path | None = None,
        remember: Path | None = None,
        tab: str = "",
    ) -> None:
        # The open project goes only once the new one has been read whole.
        def arrive(opened: Opened) -> None:
            if self.may_leave():
                self.arriving.emit()
                self._document.open(opened[0], path, opened[1])
                self._remember(remember)
                if tab:
                    self.tab_wanted.emit(tab)

        if self._opening is not None:
            self._opening.cancel()
        self._opening = self._document.jobs.start(f"Opening {name}", work, arrive, self.failed.emit)

    def _save(self, path: Path) -> bool:
        try:
            storage.save(self._document.project, path)
        except NnsimError as error:
            self.failed.emit(str(error))
            return False
        self._document.path = path
        self._document.undo_stack.setClean()
        self._remember(path)
        return True

    def _remember(self, path: Path | None) -> None:
        if path is not None:
            paths = [path, *(other for other in self.recent if other != path)]
            self._preferences.setValue("recent", list(map(str, paths[:_MOST_RECENT])))
        self.filed.emit()

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.home()


def choose_output(parent: QWidget, title: str, suggestion: Path, kinds: str) -> Path | None:
    """The dialog adds the suffix itself, so that its question about replacing a file is true."""
    dialog = QFileDialog(parent, title, str(suggestion), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _readable(project: Project) -> Project:
    return project.with_graph(folded(project.graph))


def _from_sample(sample: Sample, on_progress: OnProgress) -> Opened:
    project = _readable(storage.load(sample.project))
    return project, load(project.dataset, on_progress, Loaded()) if project.dataset else None


def _from_data(dataset: Dataset, on_progress: OnProgress) -> Opened:
    """Data that is read but cannot be learnt from yet still opens, with its problem in place."""
    loaded = load(dataset, on_progress, Loaded(), guess=True, guess_kind=True)
    if loaded.raw is None or loaded.dataset is None:
        raise NnsimError(loaded.problem)
    return _readable(new_project(loaded.dataset, loaded.prepared)), loaded
