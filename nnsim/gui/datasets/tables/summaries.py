"""The summaries of columns, each made when it is first looked at."""

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim.data.table import Table
from nnsim.data.tables.summary import Summary, summarise
from nnsim.gui.datasets.tables.model import Shown
from nnsim.gui.jobs import Jobs

_Key = tuple[object, ...]


class Summaries(QObject):
    arrived = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._table: Table | None = None
        self._known: dict[_Key, Summary | None] = {}  # None while a job is at it
        self._wanted: dict[_Key, tuple[Shown, int]] = {}
        # One paint asks for many columns, and one job answers them all.
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._start)

    def of(self, shown: Shown, index: int) -> Summary | None:
        """None if it is not ready. `arrived` follows when it is."""
        if shown.table is not self._table:
            self._table, self._known, self._wanted = shown.table, {}, {}
        settings = shown.dataset.columns[index]
        key = index, settings.changed(role="input", chosen=False, reason="", note="")
        if key not in self._known:
            self._known[key] = _summary(shown, index) if shown.small else None
            if not shown.small:
                self._wanted[key] = shown, index
                self._soon.start()
        return self._known[key]

    def _start(self) -> None:
        wanted, known, self._wanted = self._wanted, self._known, {}

        def arrive(made: dict[_Key, Summary]) -> None:
            known.update(made)
            self.arrived.emit()

        self._jobs.start("", lambda _: {key: _summary(*at) for key, at in wanted.items()}, arrive)


def _summary(shown: Shown, index: int) -> Summary:
    return summarise(shown.dataset.columns[index], shown.table.columns[index])
