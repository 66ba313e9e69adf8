"""The open project, its undo history and its loaded data. Views follow this and keep no state."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from nnsim.data.changes import Stamps, beside, stamps_beside, stamps_of
from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.kinds import refined
from nnsim.data.options import DataOptions
from nnsim.engine.graph import Graph
from nnsim.engine.network import Weights, fitting
from nnsim.engine.resolved_graph import NO_DATA, ResolvedGraph, resolve
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.gui.jobs import Job, Jobs
from nnsim.progress import OnProgress, silent
from nnsim.project.create import following, with_data
from nnsim.project.project import Project
from nnsim.project.storage.backups import FileVersion

EMPTY = Project(None, Graph.chain(), Training())


@dataclass(frozen=True)
class Loaded:
    """A dataset as far as it could be taken: read, and perhaps prepared."""

    dataset: Dataset | None = None
    raw: Raw | None = None
    prepared: Prepared | None = None
    problem: str = ""  # why `raw` or `prepared` is missing
    stamps: Stamps = ()  # of its files, as they were read

    def holds(self, raw: Raw | None) -> bool:
        """Whether these are the same examples, even if they were read again."""
        if self.raw is None or raw is None:
            return False
        return self.raw is raw or self.raw.fingerprint == raw.fingerprint


def load(
    dataset: Dataset,
    on_progress: OnProgress,
    known: Loaded,
    guess: bool = False,
    guess_kind: bool = False,
) -> Loaded:
    """Read the data, unless `known` has it already, and prepare it."""
    raw = known.raw if known.dataset and dataset.reads_like(known.dataset) else None
    stamps = stamps_of(dataset.path, on_progress) if raw is None else known.stamps
    try:
        if raw is None:
            raw = dataset.read(on_progress)
            stamps += stamps_beside(raw, on_progress)
        if guess_kind:
            dataset = refined(dataset, raw, DataOptions())
        if guess:
            dataset = dataset.guessed(raw)
        prepared = dataset.prepare(raw, on_progress)
        _ = prepared.fingerprint  # slow on large data, so not left for the window's thread
        return Loaded(dataset, raw, prepared, stamps=stamps)
    except NnsimError as error:
        return Loaded(dataset, raw, None, str(error), stamps)


def load_afresh(dataset: Dataset, on_progress: OnProgress) -> Loaded:
    """From disk, with new guesses if the settings no longer fit what is there."""
    loaded = load(dataset, on_progress, Loaded())
    misfit = loaded.raw is not None and loaded.prepared is None
    return load(dataset, on_progress, loaded, guess=True) if misfit else loaded


class _Edit(QUndoCommand):
    def __init__(self, document: "Document", text: str, after: Project, merge: str | None) -> None:
        # What follows a line break is for the Undo menu item, where & would mark a shortcut.
        text = " ".join(text.splitlines())
        super().__init__(f"{text}\n{text.replace('&', '&&')}")
        self._document, self._merge = document, merge
        self._before, self._after = document.project, after

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._document._show(self._after)

    def undo(self) -> None:
        self._document._show(self._before)


class Document(QObject):
    """`changed` follows every edit, undo and redo, and also each time data finishes loading."""

    changed = Signal()
    closing = Signal()  # this project is about to give way to another
    opened = Signal()  # another project took the place of this one; sent after `changed`
    weights_changed = Signal()  # live weights arrived, or training ended
    unfinished_changed = Signal()
    told = Signal(str)  # that the data had changed on disk

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = EMPTY
        self.file: FileVersion | None = None  # the project's, as it was opened or last saved
        self.undo_stack = QUndoStack(self)
        self.jobs = Jobs(self)
        self.loaded = Loaded()  # lags behind `project.dataset` while `loading`
        self.example: int | Raw = 0  # the one looked at last: a row of the data, or one tried
        self.series_key: tuple[str, ...] = ()  # of the series chosen last, among several
        self.camera: str | None = None  # its id; "" is any, and None that none was asked for yet
        self._title = ""
        self._loading: Job | None = None
        self._checking: Job | None = None
        self._live: Weights | None = None
        self._resolved: ResolvedGraph | None = None
        self.unfinished: dict[str, Callable[[Project], Project]] = {}

    def open(
        self,
        project: Project,
        file: FileVersion | None = None,
        loaded: Loaded | None = None,
        title: str = "",
    ) -> None:
        """Start afresh with another project. Its data is loaded unless it is given.

        `title` is its name for as long as it has neither a file nor a dataset.
        """
        self.closing.emit()
        self.withdraw_order()
        self._title = title
        self.file, self.loaded, self._live = file, loaded or Loaded(), None
        self.project, self.example, self.camera = project, 0, None
        self.series_key = ()
        self.unfinished.clear()
        self.undo_stack.clear()
        self._load()
        self.changed.emit()
        self.opened.emit()

    def edit(self, text: str, project: Project, merge: str | None = None) -> None:
        """One undo step, named by `text`. Successive edits with the same `merge` become one."""
        if project is not self.project:
            self.undo_stack.push(_Edit(self, text, project, merge))

    def edit_graph(self, text: str, graph: Graph, merge: str | None = None) -> None:
        if graph != self.project.graph:
            self.edit(text, self.project.with_graph(graph), merge)

    def edit_dataset(self, text: str, dataset: Dataset, loaded: Loaded | None = None) -> None:
        """Give `loaded` where a job has loaded this dataset already, as `load(guess=True)` does."""
        if loaded is not None:
            self.loaded = loaded
        if dataset != self.project.dataset:
            self.edit(text, with_data(self.project, dataset, self.loaded.prepared))
        elif loaded is not None:
            self.edit(text, following(self.project, loaded.prepared))
            self._load()
            self.changed.emit()

    def keep_unfinished(self, name: str, change: Callable[[Project], Project] | None) -> None:
        """Have autosaves include work that is no edit yet, or with None no longer.

        `change` is called on another thread.
        """
        if change is not None:
            self.unfinished[name] = change
        elif self.unfinished.pop(name, None) is None:
            return
        self.unfinished_changed.emit()

    def with_current_data(self, order: Callable[[], object]) -> None:
        """Carry out an order to learn, after reading the data again if it changed on disk."""
        self.withdraw_order()
        dataset, known = self.project.dataset, self.loaded
        if dataset is None or dataset.path is None or self.loading:
            order()
            return

        def is_current(on_progress: OnProgress) -> bool:
            now = stamps_of(dataset.path, on_progress) + stamps_beside(known.raw, on_progress)
            return now == known.stamps

        def work(on_progress: OnProgress) -> Loaded:
            if is_current(on_progress):
                return known
            loaded = load_afresh(dataset, on_progress)
            return replace(known, stamps=loaded.stamps) if loaded.holds(known.raw) else loaded

        def arrive(loaded: Loaded) -> None:
            if self.project.dataset != dataset or self.loaded is not known:  # edited meanwhile
                self.with_current_data(order)
            elif loaded.raw is known.raw:
                self.loaded = loaded
                order()
            else:
                self._take_changed(loaded, order)

        # A folder may hold a million files, so only one file is checked without a job.
        if not (dataset.path.is_dir() or beside(known.raw)) and is_current(silent):
            order()
        else:
            self._checking = self.jobs.start(f"Checking {dataset.name} for changes", work, arrive)

    def withdraw_order(self) -> None:
        """Drop one that still waits for the data to be checked."""
        if self._checking is not None:
            self._checking.cancel()
        self._checking = None

    def _take_changed(self, loaded: Loaded, order: Callable[[], object]) -> None:
        assert loaded.dataset is not None and loaded.dataset.path is not None
        words = f"{loaded.dataset.path.name} had changed on disk, so it was read again."
        fits = loaded.dataset == self.project.dataset
        self.edit_dataset("Read the data again", loaded.dataset, loaded)
        if not fits:  # the guess may be another target, which nobody has asked to learn
            self.told.emit(f"{words} Its columns differ: check the Data tab, then start again.")
            return
        order()
        if loaded.prepared is not None:
            self.told.emit(words)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def name(self) -> str:
        dataset = self.project.dataset
        unsaved = dataset.name if dataset else self._title or "Untitled"
        return self.path.stem if self.path else unsaved

    @property
    def loading(self) -> bool:
        return self._loading is not None

    @property
    def prepared(self) -> Prepared | None:
        """The project's data, if it is loaded and can be learnt from."""
        return None if self.loading else self.loaded.prepared

    @property
    def resolved(self) -> ResolvedGraph:
        """The graph against the data's specs or, if the data is away, those that it last had."""
        source = self.loaded.prepared or (self.project.checkpoint and self.project.checkpoint.model)
        specs = source.encoding.specs if source else NO_DATA
        known = self._resolved
        if known is None or known.graph is not self.project.graph or known.data != specs:
            known = self._resolved = resolve(self.project.graph, specs)
        return known

    @property
    def end_names(self) -> tuple[str, str]:
        """What the input and output nodes are called: the data, and its targets."""
        dataset = self.project.dataset
        source = self.loaded.prepared or (self.project.checkpoint and self.project.checkpoint.model)
        targets = [target.name for target in source.encoding.targets] if source else []
        return dataset.name if dataset else "", ", ".join(targets)

    @property
    def weights(self) -> Weights:
        """For drawing, by node: live during training, and none for a layer that has not learnt."""
        return fitting(self.resolved, self.project.weights if self._live is None else self._live)

    @property
    def training(self) -> bool:
        """Whether a run is under way, paused or not."""
        return self._live is not None

    def show_live_weights(self, weights: Weights | None) -> None:
        self._live = weights
        self.weights_changed.emit()

    def close(self) -> None:
        self.jobs.close()
        self._loading = None

    def _show(self, project: Project) -> None:
        before, self.project = self.project, project
        if project.dataset is not before.dataset:
            if not isinstance(self.example, int):
                self.example = 0  # what was tried may not suit the data as it is now read
            self._load()
        self.changed.emit()

    def _load(self) -> None:
        if self._loading is not None:
            self._loading.cancel()
        self._loading = None
        dataset, known = self.project.dataset, self.loaded
        if dataset is None:
            self.loaded = Loaded()
        elif dataset != known.dataset:

            def arrive(loaded: Loaded) -> None:
                if self._loading is job:
                    self.loaded, self._loading = loaded, None
                    # Part of the edit that led here, so no undo step of its own.
                    self.project = following(self.project, loaded.prepared)
                    self.changed.emit()

            job = self._loading = self.jobs.start(
                f"Loading {dataset.name}",
                lambda on_progress: load(dataset, on_progress, known),
                arrive,
                lambda problem: arrive(Loaded(dataset, problem=problem)),
                lambda: arrive(Loaded(dataset, problem="Loading was cancelled.")),
            )
