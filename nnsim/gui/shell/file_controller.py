"""Starting, opening and saving projects, without ever losing the open one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnsim.data.dataset import Dataset
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.errors import NnsimError
from nnsim.files import is_there, numbered, refuse_overwrite
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.jobs import Job
from nnsim.gui.shell.autosave_files import Draft
from nnsim.progress import OnProgress
from nnsim.project.create import dataset_at, new_project
from nnsim.project.project import Project
from nnsim.project.storage import backups, embedded_data, project_file
from nnsim.project.storage.backups import FileVersion, Saved
from nnsim.project.storage.samples import Sample

_MOST_RECENT = 8
_PROJECTS = f"nnsim projects (*{project_file.SUFFIX})"
Opened = tuple[Project, Loaded | None]


class FileController(QObject):
    leaving = Signal()  # the open project may be about to go: anything unfinished must be put in it
    arriving = Signal()  # another project is about to open
    tab_wanted = Signal(str)  # by the sample that has just opened
    sample_opened = Signal(object)
    failed = Signal(str)
    told = Signal(str)
    filed = Signal()  # the project's file or the recent files changed

    def __init__(self, document: Document, preferences: QSettings, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._preferences, self._window = document, preferences, window
        self._opening: Job | None = None
        self._saving: Job | None = None
        self._saves, self._asking = 0, False
        self.unfinished: Callable[[], str] = str  # says what leaving would lose besides edits

    @property
    def recent(self) -> list[Path]:
        names = self._preferences.value("recent", [], list)
        assert isinstance(names, list)
        return [Path(name) for name in names]

    def choose_and_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open", str(self.folder))[0]:
            self.open(Path(name))

    def choose_folder(self) -> None:
        title = "Open a folder with a subfolder of pictures for each class"
        if name := QFileDialog.getExistingDirectory(self._window, title, str(self.folder)):
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """A saved project, or data to start one from."""
        path = path.absolute()
        if project_file.is_project(path):
            self._open(path.name, partial(_from_file, path), path, remember=path)
        else:
            self._open(path.name, lambda told: _from_data(dataset_at(path), told), remember=path)

    def open_sample(self, sample: Sample) -> None:
        """It gets no path, so that saving cannot change the sample."""

        def arrived() -> None:
            if sample.card.tab:
                self.tab_wanted.emit(sample.card.tab)
            self.sample_opened.emit(sample)

        self._open(sample.card.title, partial(_from_sample, sample), then=arrived)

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
        from nnsim.gui.neurons.build_dialog import BuildDialog

        dialog = BuildDialog(self._window)
        if dialog.exec() and (project := dialog.project):
            show = partial(self.tab_wanted.emit, "Neurons")
            self._open("Untitled", lambda _: (project, None), then=show)
        dialog.deleteLater()

    def recover(self, draft: Draft, take: Callable[[Draft], object]) -> None:
        """Open an autosave as the project that it came from. `take` is then given it."""
        origin = draft.origin

        def arrived() -> None:
            if origin.file and origin.file.outdated:
                self.told.emit(
                    f'"{origin.name}" was saved again, without this work. '
                    "Save will ask for a name, so that you can keep both."
                )
            else:
                self._document.file = origin.file
            take(draft)
            self.filed.emit()

        self._open(origin.name, partial(_from_file, draft.path), then=arrived)

    def save(self) -> None:
        if self._document.path:
            self._save(self._document.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        name = f"{self._document.name}{project_file.SUFFIX}"
        path = self._document.path or _unused(self.folder / name)
        if chosen := choose_output(self._window, "Save the project", path, _PROJECTS):
            self._save(chosen)

    def save_with_data(self) -> None:
        """A copy to hand out. The open project goes on following its file."""
        document, project, own = self._document, self._document.project, self._document.path
        suggestion = self.folder / f"{document.name}-lesson{project_file.SUFFIX}"

        def work(path: Path, on_progress: OnProgress) -> str:
            refuse_overwrite(path, own, *project.sources)
            copy = embedded_data.with_data_inside(project, on_progress)
            remark = backups.save(copy, path, None, on_progress, repeatable=False).remark
            words = f"Saved a copy to {path}, with the whole table inside, ignored columns too."
            return f"{words} {remark}".rstrip()

        if path := choose_output(self._window, "Save with the data inside", suggestion, _PROJECTS):
            document.jobs.start("Saving", partial(work, path), self.told.emit)

    def may_leave(self) -> bool:
        """Whether the open project is saved, or the user has agreed to lose the changes."""
        if self._asking:  # as when a file finishes opening behind the question
            return False
        self._asking = True
        try:
            self.leaving.emit()
            self._await_save()
            return self._agrees()
        finally:
            self._asking = False

    def _agrees(self) -> bool:
        stack, unfinished = self._document.undo_stack, self.unfinished()
        if stack.isClean() and not unfinished:
            return True
        choice, name = QMessageBox.StandardButton, self._document.name
        words = f'Leave "{name}"?' if stack.isClean() else f'Save the changes to "{name}"?'
        question = self._question("Unsaved work", words, unfinished)
        question.setStandardButtons(choice.Discard | choice.Cancel)
        if not stack.isClean():
            question.addButton(choice.Save)
            question.setDefaultButton(choice.Save)
        answer = question.exec()
        question.deleteLater()
        if answer != choice.Save:
            return answer == choice.Discard
        self.save()
        self._await_save()
        return stack.isClean()

    def _open(
        self,
        name: str,
        work: Callable[[OnProgress], Opened],
        path: Path | None = None,
        remember: Path | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        # The open project goes only once the new one has been read whole.
        def arrive(opened: Opened) -> None:
            saves = self._saves
            if not self.may_leave():
                return
            if path is not None and path == self._document.path and self._saves > saves:
                return  # what was read is older than what has just been saved, and is open
            self.arriving.emit()
            self._document.open(opened[0], file, opened[1], name)
            self._remember(remember)
            if then:
                then()

        self.stop_opening()
        self._await_save()
        file = FileVersion.of(path) if path else None
        self._opening = self._document.jobs.start(f"Opening {name}", work, arrive, self.failed.emit)

    def stop_opening(self) -> None:
        if self._opening is not None:
            self._opening.cancel()

    def _save(self, path: Path) -> None:
        self._await_save()  # or an earlier save could finish last
        document, file, words = self._document, self._document.file, ""
        if file and file.is_at(path) and file.outdated:
            theirs, beside = FileVersion.of(path), _unused(path)
            answer = self._ask_about_conflict(path, beside)
            if answer == QMessageBox.ButtonRole.AcceptRole:
                path, words = beside, f"Saved as {beside.name}. {path.name} is left as it was."
            elif answer == QMessageBox.ButtonRole.DestructiveRole:
                file = theirs
            else:
                return
        project = document.project
        work = partial(backups.save, project, path, file, repeatable=False)

        def saved(result: Saved) -> None:
            document.file = result.version
            if result.remark or words:
                self.told.emit(result.remark or words)
            self._saves += 1
            if document.project is project:
                document.undo_stack.setClean()
            else:  # it was edited meanwhile
                document.undo_stack.resetClean()
            self._remember(path)

        self._saving = document.jobs.start(f"Saving {path.name}", work, saved, self.failed.emit)

    def _ask_about_conflict(self, path: Path, beside: Path) -> QMessageBox.ButtonRole:
        question = self._question(
            "The file has changed",
            f"{path.name} was changed by another window or command since you opened it here.",
            f"Keep both saves your work as {beside.name}. Replace loses those other changes.",
        )
        role = QMessageBox.ButtonRole
        keep = question.addButton("Keep both", role.AcceptRole)
        question.addButton("Replace", role.DestructiveRole)
        question.addButton(QMessageBox.StandardButton.Cancel)
        question.setDefaultButton(keep)
        question.exec()
        question.deleteLater()
        return question.buttonRole(question.clickedButton())

    def _question(self, title: str, *paragraphs: str) -> QMessageBox:
        question = QMessageBox(self._window)
        question.setWindowTitle(title)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText("\n\n".join(filter(None, paragraphs)))
        return question

    def _await_save(self) -> None:
        if self._saving is not None:
            self._document.jobs.wait_for(self._saving)
            self._saving = None

    def _remember(self, path: Path | None) -> None:
        if path is not None:
            paths = [path, *(other for other in self.recent if other != path)]
            self._preferences.setValue("recent", list(map(str, paths[:_MOST_RECENT])))
        self.filed.emit()

    @property
    def folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.home()


def choose_output(parent: QWidget, title: str, suggestion: Path, kinds: str) -> Path | None:
    """The dialog adds the suffix itself, so that its question about replacing a file is true."""
    dialog = QFileDialog(parent, title, str(suggestion), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.filterSelected.connect(
        lambda kind: dialog.setDefaultSuffix(kind.rpartition(".")[2][:-1])
    )
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _unused(path: Path) -> Path:
    return next(each for each in numbered(path) if not is_there(each))


def _readable(project: Project) -> Project:
    return project.with_graph(folded(project.graph))


def _from_file(path: Path, on_progress: OnProgress) -> Opened:
    return _readable(project_file.load(path, on_progress)), None


def _from_sample(sample: Sample, on_progress: OnProgress) -> Opened:
    project = _readable(project_file.load(sample.project))
    return project, load(project.dataset, on_progress, Loaded()) if project.dataset else None


def _from_data(dataset: Dataset, on_progress: OnProgress) -> Opened:
    """Data that is read but cannot be learnt from yet still opens, with its problem in place."""
    loaded = load(dataset, on_progress, Loaded(), guess=True, guess_kind=True)
    if loaded.raw is None or loaded.dataset is None:
        raise NnsimError(loaded.problem)
    return _readable(new_project(loaded.dataset, loaded.prepared)), loaded
