"""Many examples at once: a file, or the dataset's own examples that have no target."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QStackedLayout, QWidget

from nnsim.data.dataset import Prepared, Raw
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.encoding import AbsentColumns
from nnsim.data.targets import Answers
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.results.examples import ExampleList
from nnsim.gui.shell.file_controller import choose_output
from nnsim.gui.widgets.basic import Banner, ElidedLabel, EmptyState, button, count_of, first_few
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.cells_model import Cell
from nnsim.progress import OnProgress
from nnsim.project.evaluation.evaluate import unanswered_rows
from nnsim.project.inference.save_answers import save_answers
from nnsim.project.model import Model
from nnsim.tensors import Rows

_INVITATION = (
    "Drop a file here",
    "It needs the same inputs as the training data; the target may be absent. "
    "Every row gets an answer, and you can save them as CSV or as a workbook.",
)
_FOLDER_INVITATION = (
    "Drop a folder or a zip here",
    "Everything in it, to any depth, gets an answer. You can save them as CSV or as a workbook.",
)


@dataclass(frozen=True, eq=False)
class _Answered:
    model: Model
    raw: Raw
    rows: Rows
    answers: Answers
    columns: dict[str, list[str]]  # as they are saved


def _answer(
    model: Model, source: Path | Prepared, on_progress: OnProgress
) -> _Answered | AbsentColumns:
    if isinstance(source, Path):
        try:
            raw = model.encoding.read(source, on_progress)
            rows, answers = np.arange(len(raw)), model.answer(raw, on_progress)
        except AbsentColumns as absent:  # raised, only its words would reach the window
            return absent
    else:
        raw, rows = source.raw, unanswered_rows(source)
        answers = model.answer_encoded(source.encoded, rows, on_progress)
    return _Answered(model, raw, rows, answers, answers.columns())


def choose_table(parent: QWidget, title: str, near: Path, word: str) -> Path | None:
    """Where to save a table. What came from a workbook is offered as one."""
    kinds, suffix = ["CSV (*.csv)", "Excel workbook (*.xlsx)"], ".csv"
    if near.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        kinds, suffix = kinds[::-1], ".xlsx"
    offer = near.with_name(f"{near.stem}-{word}{suffix}")
    return choose_output(parent, title, offer, ";;".join(kinds))


class BatchPanel(QWidget):
    train_requested = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._source: Path | Prepared | None = None
        self._answered: _Answered | None = None
        self._latest = LatestJob(document.jobs, self._failed)

        self.file_button = button("Choose a file…", "open")
        self.folder_button = button("Choose a folder…", "open")
        self._invitation = _INVITATION
        self.blank_button = button("Rows with no target", "table")
        self.save_button = button("Save the answers…", "download", primary=True)
        self.status = ElidedLabel(role="muted")
        self.banner = Banner()
        self.empty = EmptyState("upload", *_INVITATION)
        self.list = ExampleList("Answers", widest_added=360)
        self.file_button.clicked.connect(self._choose_file)
        self.folder_button.clicked.connect(self._choose_folder)
        self.blank_button.clicked.connect(lambda: self.answer(self._prepared))
        self.save_button.clicked.connect(self._save)

        top = hbox(
            self.folder_button,
            self.file_button,
            self.blank_button,
            (self.status, 1),
            self.save_button,
        )
        self._pages = QStackedLayout()
        vbox(top, self.banner, (self._pages, 1), on=self, spacing=8, margins=0)
        # Only now: a page with no parent would flash up as a window and take the focus.
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.list)

    def offer_folders(self, offered: bool) -> None:
        self.folder_button.setVisible(offered)
        self._invitation = _FOLDER_INVITATION if offered else _INVITATION

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        """Answers again, so that what is shown and saved is always this model's."""
        self._model, self._prepared = model, prepared
        blank = len(unanswered_rows(prepared)) if prepared else 0
        self.blank_button.setText(f"Answer the {count_of(blank, 'row')} with no target")
        self.blank_button.setVisible(blank > 0)
        if isinstance(self._source, Prepared):
            self._source = prepared if blank else None
        self.answer(self._source)

    def answer(self, source: Path | Prepared | None) -> None:
        """None only clears the answers."""
        self._source = source
        self._clear()
        if source is not None and self._model is not None:
            title = f"Answering {self._name}"
            self.empty.show_text(f"{title}…", "")
            self._latest.start(partial(_answer, self._model, source), self._show, title)

    @property
    def _name(self) -> str:
        return self._source.name if isinstance(self._source, Path) else "the rows with no target"

    def _clear(self) -> None:
        self._latest.cancel()
        self._answered = None
        self.banner.clear()
        self.status.setText("")
        self.save_button.setEnabled(False)
        self.empty.show_text(*self._invitation)
        self._pages.setCurrentWidget(self.empty)

    def _failed(self, problem: str) -> None:
        self.answer(None)
        self.banner.show_message(problem, "error")

    def _offer_to_ignore(self, absent: AbsentColumns) -> None:
        """New rows often lack what the old ones had, such as a comment or a later measurement."""
        source, dataset = self._source, self._document.project.dataset
        self._failed(str(absent))
        if self._prepared is None or not isinstance(dataset, TableDataset):
            return
        if not set(absent.names) < {column.name for column in dataset.with_role("input")}:
            return

        def train() -> None:
            self._source = source  # the new model answers it
            self.banner.clear()
            ignored = (dataset.column(name).choose(role="ignored") for name in absent.names)
            self._document.edit_dataset("Ignore columns", dataset.with_columns(*ignored))
            self.train_requested.emit()

        them = "them" if len(absent.names) > 1 else "it"
        self.banner.show_message(str(absent), "error", {f"Train without {them}": train})

    def _show(self, done: _Answered | AbsentColumns) -> None:
        if isinstance(done, AbsentColumns):
            self._offer_to_ignore(done)
            return
        self._answered = done
        added: dict[str, Cell] = {name: cells.__getitem__ for name, cells in done.columns.items()}
        status = f"{count_of(len(done.rows), 'row')} answered"
        if isinstance(self._source, Path):
            status += f" from {self._name}"
            self.banner.show_message(first_few((*done.raw.doubts, *done.raw.skipped)))
        if strange := int(np.count_nonzero(done.answers.unfamiliar)):
            status += f"; {strange:,} unfamiliar"
            added["why unfamiliar"] = lambda position: str(done.answers.unfamiliar[position])
        self.status.setText(status)
        self.list.show_examples(done.model.encoding, done.raw, done.rows, added)
        self._pages.setCurrentWidget(self.list)
        self.save_button.setEnabled(True)

    def _paths(self) -> list[Path]:
        """The user's files that are in play, the one being answered first."""
        dataset = self._document.project.dataset
        paths = (self._source, dataset and dataset.path, self._document.path)
        return [path for path in paths if isinstance(path, Path)]

    def _choose_file(self) -> None:
        folder = next((str(path.parent) for path in self._paths()), "")
        name, _ = QFileDialog.getOpenFileName(self, "Choose a file to answer", folder)
        if name:
            self.answer(Path(name))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder to answer"):
            self.answer(Path(name))

    def _save(self) -> None:
        done, inputs = self._answered, self._paths()
        assert done is not None
        near = inputs[0] if inputs else Path.home() / self._document.name
        if not (path := choose_table(self, "Save the answers", near, "answers")):
            return
        inputs += self._document.project.sources
        saved = f"Saved {count_of(len(done.rows), 'row')} to {path}."
        self._document.jobs.start(
            f"Saving {path.name}",
            partial(save_answers, done.model, done.raw, done.answers, path, done.rows, inputs),
            lambda remark: self.banner.show_message(f"{saved} {remark}".strip()),
            lambda problem: self.banner.show_message(problem, "error"),
        )
