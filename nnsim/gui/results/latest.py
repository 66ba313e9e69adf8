"""Background work of which only the newest request matters."""

from collections.abc import Callable
from typing import Any

from nnsim.gui.jobs import Job, Jobs, Work


class Latest:
    """Runs one job at a time. A new request cancels the one under way and starts after it."""

    def __init__(self, jobs: Jobs, on_failed: Callable[[str], object]) -> None:
        self._jobs, self._on_failed = jobs, on_failed
        self._job: Job | None = None
        self._next: tuple[str, Work, Callable[[Any], object]] | None = None
        self._wanted = False

    def start(self, work: Work, on_done: Callable[[Any], object], title: str = "") -> None:
        self.cancel()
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
        if self._wanted:  # so it was the user who cancelled, in the status bar
            self._on_failed("Cancelled.")
        self._start_next()
