"""Edits of a dataset that are worked out in the background."""

from collections.abc import Callable

from nnsim.data.dataset import Dataset
from nnsim.data.table import Reading
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.latest_job import LatestJob


class Guesser:
    """Makes the edits after which the guesses are made anew, each as one undo step."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._latest = LatestJob(document.jobs)

    def edit(self, text: str, make: Callable[[], Dataset], *, now: bool = False) -> None:
        """`make` runs in the job too, so it may be slow."""
        document = self._document
        before, known = document.project.dataset, document.loaded

        def arrive(loaded: Loaded) -> None:
            if document.project.dataset is before and loaded.dataset is not None:
                document.edit_dataset(text, loaded.dataset, loaded)

        self._latest.start(lambda report: load(make(), report, known, True), arrive, text, now=now)

    def reread(self, reading: Reading) -> None:
        if dataset := self._document.project.dataset:
            self.edit("Read the file another way", lambda: dataset.changed(reading=reading))
