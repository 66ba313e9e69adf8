"""The one way to keep long work from freezing the window: a thread, with progress and cancel."""

import gc
from collections.abc import Callable
from time import monotonic
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QThread, QTimer, Signal, Slot

from nnsim.errors import Cancelled, NnsimError
from nnsim.log import NO_MEMORY, Fault
from nnsim.progress import OnProgress

Work = Callable[[OnProgress], Any]
_PROGRESS_SECONDS = 0.05


class Job(QThread):
    """Runs `work`, which gets a progress callback that raises once the job is cancelled."""

    progressed = Signal()

    def __init__(
        self,
        title: str,
        work: Work,
        on_done: Callable[[Any], object],
        on_failed: Callable[[str], object] | None,
        on_cancelled: Callable[[], object] | None,
    ) -> None:
        super().__init__()
        self.title = title
        self.doing: str = title
        self.fraction: float | None = None
        self.cancelled = False
        self.on_done, self.on_failed, self.on_cancelled = on_done, on_failed, on_cancelled
        self.result: Any = None
        self.failure: str | None = None
        self.fault: Fault | None = None
        self._work, self._reported = work, 0.0

    def cancel(self) -> None:
        """Neither `on_done` nor `on_failed` is called after this."""
        self.cancelled = True

    def run(self) -> None:
        try:
            self.result = self._work(self._report)
        except Cancelled:
            self.cancelled = True
        except NnsimError as error:
            self.failure = str(error)
        except MemoryError:
            self.failure = NO_MEMORY
        except BaseException as error:  # a panic in a Rust library is no Exception
            self.fault = Fault.logged(error)
            self.failure = self.fault.summary

    def _report(self, doing: str, fraction: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.doing, self.fraction = doing, fraction
        if monotonic() - self._reported > _PROGRESS_SECONDS:
            self._reported = monotonic()
            self.progressed.emit()


class Jobs(QObject):
    """Starts jobs, and calls their callbacks on the window's thread."""

    changed = Signal()  # a job began, got further or ended
    failed = Signal(str)  # for jobs with no `on_failed` of their own
    faulted = Signal(object)  # the `Fault`, after a failure that was unexpected

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._collector = QTimer(self, interval=1000)
        self._collector.timeout.connect(self._collect)

    def start(
        self,
        title: str,
        work: Work,
        on_done: Callable[[Any], object],
        on_failed: Callable[[str], object] | None = None,
        on_cancelled: Callable[[], object] | None = None,
    ) -> Job:
        """`work` must not touch Qt objects. A job with a title shows in the status bar."""
        job = Job(title, work, on_done, on_failed, on_cancelled)
        job.progressed.connect(self.changed)
        job.finished.connect(self._finished)
        self.running.append(job)
        self._hold_collector()
        job.start()
        self.changed.emit()
        return job

    def close(self) -> None:
        """Cancel every job and wait for its thread. No callback follows."""
        jobs, self.running = self.running, []
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.wait()
        self._hold_collector()

    def _hold_collector(self) -> None:
        """Collect garbage only on this thread while jobs run: Qt objects must not die on theirs."""
        if not self.running:
            self._collector.stop()
            gc.enable()
        elif not self._collector.isActive():
            gc.disable()
            self._collector.start()

    @Slot()
    def _collect(self) -> None:
        gc.collect(1)

    def finish(self, job: Job) -> None:
        """Wait for a job that has been told to end, and call its callback now."""
        if job not in self.running:
            return
        job.wait()
        self.running.remove(job)
        self._hold_collector()
        job.deleteLater()
        try:
            if job.cancelled:
                if job.on_cancelled:
                    job.on_cancelled()
            elif job.failure is None:
                job.on_done(job.result)
            else:
                (job.on_failed or self.failed.emit)(job.failure)
                if job.fault:
                    self.faulted.emit(job.fault)
        finally:
            self.changed.emit()

    def wait_for(self, job: Job) -> None:
        """Like `finish`, but the window goes on painting. It takes no input meanwhile."""
        while job in self.running and not job.wait(15):
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.finish(job)

    @Slot()
    def _finished(self) -> None:
        if isinstance(job := self.sender(), Job):
            self.finish(job)
