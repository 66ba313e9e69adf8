"""Getting the pretrained weights. Nothing is downloaded before the user says so here."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog

from nnsim.gui.document import Document
from nnsim.gui.jobs import Job, Work
from nnsim.gui.shell.template_menu import use_template
from nnsim.gui.widgets.basic import Banner, Level
from nnsim.project import pretrained, templates


class WeightsOffer(Banner):
    settled = Signal()  # training can go ahead

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("across")
        self._document = document
        self._job: Job | None = None
        self._offered = False
        self.closed.connect(self._withdraw)
        document.opened.connect(self._withdraw)
        document.changed.connect(self._follow)
        document.jobs.changed.connect(self._show_progress)

    def offer(self) -> None:
        if self._job is None:
            words = f"This network needs {pretrained.DESCRIPTION}. They are fetched once and kept."
            self._ask(f"{words} Your pictures stay on this computer.", "info", "Download")
            self.buttons[0].setFocus()

    def _ask(self, words: str, level: Level, fetch: str) -> None:
        self._offered = True
        choices: dict[str, Callable[[], object]] = {
            fetch: self._fetch,
            "Choose a folder…": self._choose_folder,
            "Use a small network instead": self._fall_back,
        }
        self.show_message(words, level, choices)

    def _fetch(self) -> None:
        offline = "The weights could not be downloaded. This computer may be offline."
        self._start(pretrained.fetch, lambda why: offline if "offline" in why else why)

    def _choose_folder(self) -> None:
        title = f"The folder with {pretrained.FILE}"
        if name := QFileDialog.getExistingDirectory(self, title):
            self._start(lambda _: pretrained.use_folder(Path(name)), str)

    def _start(self, work: Work, explain: Callable[[str], str]) -> None:
        def failed(why: str) -> None:
            self._job = None
            self._ask(explain(why), "warning", "Try the download")

        def cancelled() -> None:
            if self._job is job:
                self._job = None
                self.offer()

        job = self._job = self._document.jobs.start(
            "Pretrained weights", work, self._done, failed, cancelled
        )
        self.show_message("Getting the weights…", "info", {"Cancel": job.cancel})

    def _show_progress(self) -> None:
        if self._job is not None and self._job.fraction is not None:
            have, whole = self._job.fraction * pretrained.MEGABYTES, pretrained.MEGABYTES
            self.reword(f"Getting the weights: {have:.0f} of {whole} MB. Training starts next.")

    def _done(self, _: object = None) -> None:
        self._withdraw()
        self.settled.emit()

    def _fall_back(self) -> None:
        if dataset := self._document.project.dataset:
            use_template(self._document, templates.family_of(dataset).fallback)
            self._done()

    def _follow(self) -> None:
        if self._offered and not self._job and not pretrained.is_needed(self._document.project):
            self._withdraw()

    def _withdraw(self) -> None:
        job, self._job, self._offered = self._job, None, False
        if job is not None:
            job.cancel()
        self.clear()
