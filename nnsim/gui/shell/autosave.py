"""Keeping a copy of unsaved work."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.jobs import Job
from nnsim.gui.shell.autosave_files import Draft, Origin
from nnsim.log import LOG
from nnsim.progress import OnProgress, silent

DELAY_MS = 2000  # from a change to its autosave
RETRY_MS = 20_000
_WRITING_SHARE = 0.1  # of the time, so that a large project is written less often


class Autosave(QObject):
    """There is an autosave for just as long as there is work that is in no file of the user's."""

    troubled = Signal(str)  # why work is not being autosaved, or "" once it is again

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.draft: Draft | None = None
        self._job: Job | None = None
        self._behind = self._closed = self._failing = False
        self._rest_ms = 0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        document.changed.connect(self._follow)
        document.unfinished_changed.connect(self._follow)
        document.undo_stack.cleanChanged.connect(self._follow)
        document.closing.connect(self._drop)

    def adopt(self, draft: Draft) -> None:
        """Recovered work goes on in the same file, so that it is never without one."""
        self._drop()
        self.draft = draft
        self._document.undo_stack.resetClean()

    def write_now(self) -> None:
        """For when the process may be about to end."""
        self._end_job()
        if self._unsaved() and not self._closed:
            try:
                self._writer()(silent)
            except NnsimError as error:
                LOG.error("Autosave failed. %s", error)

    def close(self, keep: bool = False) -> None:
        """`keep` the autosave unless the user has saved the work or given it up."""
        if keep:
            self.write_now()
        self._closed = True
        self._end_job()
        if keep and self.draft and self._unsaved():
            self.draft.release()
            self.draft = None
        self._drop()

    def _unsaved(self) -> bool:
        return bool(self._document.unfinished) or not self._document.undo_stack.isClean()

    def _follow(self) -> None:
        if not self._closed:
            self._behind = True
            self._schedule()

    def _schedule(self) -> None:
        if not self._unsaved():
            self._drop()
        elif self._behind and not (self._job or self._closed or self._timer.isActive()):
            self._timer.start(max(DELAY_MS, self._rest_ms))

    def _drop(self) -> None:
        draft, self.draft = self.draft, None
        self._timer.stop()
        self._tell("")
        if self._job is not None:
            self._job.cancel()  # should it write the file all the same, its end deletes it again
        if draft is not None:
            draft.delete()

    def _end_job(self) -> None:
        if self._job is not None:
            self._job.cancel()
            self._document.jobs.finish(self._job)

    def _writer(self) -> Callable[[OnProgress], None]:
        """Writes the work as it is at this moment, on any thread."""
        document = self._document
        draft = self.draft = self.draft or Draft.new()
        project, changes = document.project, list(document.unfinished.values())
        origin = Origin.of(document.name, document.file)

        def write(on_progress: OnProgress) -> None:
            whole = project
            for change in changes:
                whole = change(whole)
            draft.write(whole, origin, on_progress)

        return write

    def _start(self) -> None:
        began = monotonic()

        def ended(problem: str | None = None) -> None:
            self._job = None
            spent_ms = (monotonic() - began) * 1000
            self._rest_ms = RETRY_MS if problem else round(spent_ms / _WRITING_SHARE)
            if draft is self.draft:
                self._behind |= bool(problem)
                self._tell(problem or "")
            elif draft is not None:
                draft.delete()
            self._schedule()

        draft, self._behind = self.draft, False
        try:
            write = self._writer()
        except NnsimError as error:
            ended(str(error))
        else:
            draft = self.draft
            self._job = self._document.jobs.start("", write, ended, ended, ended)

    def _tell(self, problem: str) -> None:
        if bool(problem) != self._failing:
            self._failing = bool(problem)
            self.troubled.emit(
                problem and f"Autosave failed, so save your work yourself. {problem}"
            )
