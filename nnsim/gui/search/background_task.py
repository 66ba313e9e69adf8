"""One long job on the open project, which ends with that project."""

from collections.abc import Callable
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Signal

from nnsim.gui.document import Document
from nnsim.gui.jobs import Job, Work
from nnsim.progress import OnProgress
from nnsim.project.project import Project


def trains_alike(one: Project, other: Project) -> bool:
    """Whether the two have the same data, network and training settings."""
    same = (one.dataset, one.training) == (other.dataset, other.training)
    return same and one.overrides is other.overrides and one.graph.same_network(other.graph)


class BackgroundTask(QObject):
    changed = Signal()  # it began, got further or ended

    def __init__(self, document: Document, engine_ready: Event) -> None:
        super().__init__()
        self._document, self._engine_ready = document, engine_ready
        self.job: Job | None = None
        self.problem = ""  # why the last job failed
        self.cancelled = False  # whether the user cancelled the last job
        document.closing.connect(self.forget)

    @property
    def running(self) -> bool:
        return self.job is not None

    @property
    def doing(self) -> str:
        if self.job is None:
            return ""
        return "Starting" if self.job.doing == self.job.title else self.job.doing

    def cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()

    def forget(self) -> None:
        """Nothing of the job under way arrives."""
        self.cancel()
        self._end()

    def _begin(self, title: str, work: Work, on_done: Callable[[Any], object]) -> None:
        ready = self._engine_ready

        def when_ready(on_progress: OnProgress) -> Any:
            # Otherwise each process would compile the same kernels.
            while not ready.is_set():
                on_progress("Preparing the engine", None)
                ready.wait(0.05)
            return work(on_progress)

        def done(result: Any) -> None:
            on_done(result)
            self._end()

        def failed(problem: str) -> None:
            self._end(problem)

        def cancelled() -> None:
            if self.job is job:
                self._end(cancelled=True)

        self.problem, self.cancelled = "", False
        job = self.job = self._document.jobs.start(title, when_ready, done, failed, cancelled)
        job.progressed.connect(self.changed)
        self.changed.emit()

    def _end(self, problem: str = "", cancelled: bool = False) -> None:
        self.job, self.problem, self.cancelled = None, problem, cancelled
        self.changed.emit()
