"""Background work of which only the latest request matters."""

from collections.abc import Callable
from typing import Any

from nnsim.data.dataset import Dataset
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.jobs import Job, Jobs, Work
from nnsim.progress import silent


class Latest:
    """Runs one job at a time: a new one cancels the one before."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    def run(
        self, work: Work, on_done: Callable[[Any], object], title: str = "", *, now: bool = False
    ) -> None:
        """`now` is for work so small that waiting for a thread would only make the view flicker."""
        self.cancel()
        if now:
            on_done(work(silent))
        else:
            self._job = self._jobs.start(title, work, on_done)

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()
        self._job = None


class Guesser:
    """Makes the edits after which the guesses are made anew, each as one undo step."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._latest = Latest(document.jobs)

    def edit(self, text: str, make: Callable[[], Dataset], *, now: bool = False) -> None:
        """`make` runs in the job too, so it may be slow."""
        document = self._document
        before, known = document.project.dataset, document.loaded

        def arrive(loaded: Loaded) -> None:
            if document.project.dataset is before and loaded.dataset is not None:
                document.edit_dataset(text, loaded.dataset, loaded)

        self._latest.run(lambda report: load(make(), report, known, True), arrive, text, now=now)
