"""Background work of which only the newest request matters."""

from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from nnsim.gui.jobs import Job, Jobs, Work
from nnsim.progress import OnProgress, silent


class LatestJob:
    """Runs one job at a time. A new request cancels the one under way and starts after it."""

    def __init__(self, jobs: Jobs, on_failed: Callable[[str], object] | None = None) -> None:
        self._jobs, self._on_failed = jobs, on_failed
        self._job: Job | None = None
        self._next: tuple[str, Work, Callable[[Any], object]] | None = None
        self._wanted = False

    def start(
        self, work: Work, on_done: Callable[[Any], object], title: str = "", *, now: bool = False
    ) -> None:
        """`now` is for work so small that waiting for a thread would only make the view flicker."""
        self.cancel()
        if now:
            on_done(work(silent))
        else:
            self._next = title, work, on_done
            self._start_next()

    def cancel(self) -> None:
        self._next, self._wanted = None, False
        if self._job is not None:
            self._job.cancel()

    def _start_next(self) -> None:
        if self._next is None or self._job in self._jobs.running:
            return
        (title, work, on_done), self._next, self._wanted = self._next, None, True
        self._job = self._jobs.start(title, work, on_done, self._on_failed, self._cancelled)

    def _cancelled(self) -> None:
        if self._wanted and self._on_failed:  # so it was the user who cancelled, in the status bar
            self._on_failed("Cancelled.")
        self._start_next()


class JobStream(QObject):
    """For requests that may come faster than they are met, such as a camera's frames.

    Unlike `LatestJob`, it finishes the one under way, so results keep coming. At most one request
    and one result wait: a newer one takes their place, so neither lag nor memory can grow.
    """

    arrived = Signal(object)
    failed = Signal(str)
    _ready = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._job: Job | None = None
        self._round = 0
        self._requests: deque[tuple[int, Callable[[], object]]] = deque(maxlen=1)
        self._results: deque[tuple[int, object]] = deque(maxlen=1)
        self._ready.connect(self._deliver)

    def offer(self, work: Callable[[], object]) -> None:
        self._requests.append((self._round, work))
        self._start()

    def forget(self) -> None:
        """No result of what was offered so far arrives."""
        self._round += 1
        self._requests.append((self._round, lambda: None))

    def _start(self, _: object = None) -> None:
        if self._requests and self._job not in self._jobs.running:
            self._job = self._jobs.start("", self._work, self._start, self._fail)

    def _work(self, on_progress: OnProgress) -> None:
        # Only this thread takes requests, so one that is seen is still there to take.
        while self._requests:
            on_progress("", None)
            round, work = self._requests.pop()
            self._results.append((round, work()))
            self._ready.emit()

    def _fail(self, problem: str) -> None:
        self.failed.emit(problem)
        self._start()

    @Slot()
    def _deliver(self) -> None:
        if self._results:
            round, result = self._results.pop()
            if round == self._round and result is not None:
                self.arrived.emit(result)
