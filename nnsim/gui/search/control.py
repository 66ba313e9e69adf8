"""Starting, stopping and continuing a search, and putting what it finds in the project."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from threading import Event
from time import monotonic

from PySide6.QtCore import QTimer, Signal, Slot

from nnsim.data.dataset import Dataset, Raw
from nnsim.data.targets import Target
from nnsim.engine.graph import SPACING, Graph
from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.editor.auto_layout import tidied
from nnsim.gui.search.background_task import BackgroundTask, trains_alike
from nnsim.gui.training.control import TrainingControl
from nnsim.progress import OnProgress
from nnsim.project.project import Project, Run
from nnsim.project.search import Candidate, Search, Status, Winner

_IMPORTANCE_SHARE = 0.02  # of the time may go on working out hyperparameter importance
_MOST_GIVEN = 0.1  # seconds that a search waits for a busy window
_DOUBLE_CLICK = 1.0  # seconds within which a second Stop is impatience, which must spoil nothing


def fanned(ensemble: Graph) -> Graph:
    """Tidied, with every branch ending in one column and room for the links to fan out and in."""
    graph = tidied(ensemble)
    (join,) = graph.sources(graph.output.id)
    ends, last = graph.sources(join), graph.node(join).position[0] - SPACING
    places = {}
    for node in graph.nodes:
        x, y = node.position
        x = last if node.id in ends else x
        gaps = (node.layer.place != "first" and not node.layer.precomputed) + (x > last)
        places[node.id] = x + gaps * SPACING / 2, y
    return graph.moved(places)


class SearchControl(BackgroundTask):
    _gave_way = Signal()

    def __init__(self, document: Document, training: TrainingControl) -> None:
        super().__init__(document, training.engine_ready)
        self._training = training
        self.search: Search | None = None
        self.status: Status | None = None
        self.importance: dict[str, float] = {}
        self.winner: Winner | None = None
        self.run: Run | None = None  # the winner's, as numbered in the project
        self.targets: Sequence[Target] = ()
        self._stopped = 0.0
        self.stops = 0  # how often the user has asked
        self._before = document.project  # as it was when the search last set off
        self._datasets: list[Dataset | None] = []  # that the search started from, or has given
        self._raw: Raw | None = None  # that it started from
        self._caught_up = Event()
        self._gave_way.connect(self._catch_up)

    @property
    def outdated(self) -> bool:
        """Whether the data or its settings have changed since the search began."""
        document = self._document
        same = document.project.dataset in self._datasets and document.loaded.holds(self._raw)
        return self.search is not None and not same

    @property
    def finishing(self) -> bool:
        """Whether the trials are over, and the winner is being trained."""
        return self.running and self.status is not None and self.status.final

    @property
    def winner_is_kept(self) -> bool:
        return self.run in self._document.project.runs

    @property
    def winner_in_use(self) -> bool:
        project = self._document.project
        if self.run is None or project.current_run is not self.run:
            return False
        return project.graph.same_network(self.run.checkpoint.model.graph)

    def start(self, seconds: float, cluster: str) -> None:
        document = self._document
        if self.running or document.prepared is None or document.loaded.raw is None:
            return
        try:
            search = Search(document.project, document.prepared, document.loaded.raw)
        except NnsimError as error:
            self._end(str(error))
            return
        self.forget()
        self.search, self._datasets = search, [document.project.dataset]
        self._raw = document.loaded.raw
        self.targets = document.prepared.encoding.targets
        self.go_on(seconds, cluster)

    def go_on(self, seconds: float, cluster: str) -> None:
        if self.running or self.outdated or (search := self.search) is None:
            return

        def work(on_progress: OnProgress) -> Winner | None:
            due, told = 0.0, 0
            with closing(search.run(seconds, cluster=cluster or None)) as statuses:
                for status in statuses:
                    on_progress(status.doing, status.fraction)
                    self.status = status
                    self._give_way()
                    while told < self.stops:
                        search.stop()
                        told += 1
                    if (began := monotonic()) > due and not status.final:
                        self._update_importance(search)
                        rest = (monotonic() - began) / _IMPORTANCE_SHARE
                        due = monotonic() + min(max(rest, 1), 10)
            self._update_importance(search)
            return search.winner

        self.status, self.stops, self._before = None, 0, self._document.project
        self._begin("Auto-design", work, self._add_winner)

    def stop(self) -> None:
        """End the trials, and have the best so far trained. Asked again, cut that short too."""
        if not self.stops or (self.finishing and monotonic() > self._stopped + _DOUBLE_CLICK):
            self.stops, self._stopped = self.stops + 1, monotonic()
        self.changed.emit()

    def forget(self) -> None:
        self.search = self.status = self.winner = self.run = self._raw = None
        self.importance, self._datasets = {}, []
        super().forget()

    def open_candidate(self, candidate: Candidate) -> None:
        self._training.end_now()
        project = candidate.into(self._document.project)
        self._datasets.append(project.dataset)
        text = "Open a network from Auto-design"
        self._document.edit(text, project.with_graph(tidied(project.graph)))

    def use_winner(self) -> None:
        if self.run is not None and not self.winner_in_use:
            self._training.end_now()
            project = self._with_run(self.run)
            self._document.edit("Use the winner of Auto-design", project.brought_back(self.run))

    def _give_way(self) -> None:
        """Choosing a trial holds Python's lock, so the window does its own work before the next."""
        self._caught_up.clear()
        self._gave_way.emit()
        self._caught_up.wait(_MOST_GIVEN)

    @Slot()
    def _catch_up(self) -> None:
        QTimer.singleShot(0, self._caught_up.set)  # after the painting that is due

    def _update_importance(self, search: Search) -> None:
        importance = search.importance()
        if search is self.search:
            self.importance = importance

    def _add_winner(self, winner: Winner | None) -> None:
        """It takes the place of the user's network only if they have not worked on that since."""
        if winner is None or winner is self.winner:
            return
        now, before = self._document.project, self._before
        idle = self._training.worker is None
        untouched = idle and now.checkpoint is before.checkpoint and trains_alike(now, before)
        # Nor does one whose training was cut short take the place of a trained one.
        takes_over = untouched and (winner.run.stop != "asked" or now.model is None)
        checkpoint, graph = winner.run.checkpoint, winner.run.checkpoint.model.graph
        model = checkpoint.model.with_graph(fanned(graph) if winner.members[1:] else tidied(graph))
        self.winner = winner
        self._datasets.append(winner.run.dataset)
        project = self._with_run(replace(winner.run, checkpoint=replace(checkpoint, model=model)))
        assert self.run is not None
        project = project.brought_back(self.run) if takes_over else project
        self._document.edit("Auto-design", project)

    def _with_run(self, run: Run) -> Project:
        """The project with the winner among its runs, under a number that is free."""
        assert self.winner is not None
        project = self.winner.noted_in(self._document.project)
        if run not in project.runs:
            number = project.next_run_number
            if (worker := self._training.worker) is not None:  # its run is not in the project yet
                number = max(number, worker.project.next_run_number + 1)
            run = replace(run, checkpoint=replace(run.checkpoint, run=number))
            project = replace(project, runs=(*project.runs, run))
        self.run = run
        return project
