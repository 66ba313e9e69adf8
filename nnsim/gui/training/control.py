"""Train, pause, step, continue, stop and reset: the actions, and the worker that they steer."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from nnsim.engine.trainer import why_not
from nnsim.engine.training_settings import Training
from nnsim.gui.document import Document
from nnsim.gui.jobs import Job
from nnsim.gui.training.worker import Snapshot, Worker
from nnsim.gui.widgets.actions import action
from nnsim.project import memory_limits
from nnsim.project.project import Project, Run

FRAME_MS = 31


class TrainingControl(QObject):
    began = Signal()
    points_arrived = Signal(object)  # a list of new points of the loss history
    changed = Signal()  # the state or the snapshot
    refused = Signal(str, str)  # why training cannot start, and the tab where it can be mended

    def __init__(self, document: Document, engine_ready: Event, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self.engine_ready = document, engine_ready
        self.worker: Worker | None = None
        self.snapshot: Snapshot | None = None  # of the run under way, or the one just ended
        self._job: Job | None = None
        self._waiting: Callable[[], None] | None = None  # an order given while the data loads
        self._best: Run | None = None  # as the document knows it
        self._rule = document.project.training.rule  # as the worker was last told it
        self._started = 0  # runs, so that each has its own undo step
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._drain)

        new = partial(action, self)
        self.train = new("&Train", self._train, "play", "F5", "Start a new run from fresh weights")
        self.stop = new("St&op", self._stop, "stop", "Shift+F5", "End the run and keep its best")
        self.pause = new("&Pause", self._pause, "pause", "F6", "Hold the run where it is")
        self.go_on = new("&Continue", self._go_on, "continue", "F7", "Go on from these weights")
        self.step = new("&Step", self._step, "step", "F8", "Make one update of the weights")
        self.reset = new("&Reset", self._reset, "reset", "F9", "Forget the weights; runs are kept")
        self.all = [self.train, self.stop, self.pause, self.go_on, self.step, self.reset]
        # Queued, because ending a run is an edit, which must not be made inside another.
        document.changed.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self._enable()

    @property
    def paused(self) -> bool:
        return self.worker is not None and self.worker.pausing

    def end_now(self) -> None:
        """Stop a run, and have it in the project before this returns."""
        self._waiting = None
        self._document.withdraw_order()
        if self._job is not None:
            self._stop()
            self._document.jobs.finish(self._job)
        self.snapshot = None

    def _train(self) -> None:
        self.end_now()
        self._start(resume=False)

    def _go_on(self) -> None:
        if self.worker is None:
            self._start(resume=True)
        else:
            self.worker.resume()
            self._wake()

    def _pause(self) -> None:
        if self.worker is not None:
            self.worker.pause()
            self._wake()

    def _step(self) -> None:
        if self.worker is None:
            self._start(resume=True, one_step=True)
        else:
            self.worker.step()
            self._wake()

    def _stop(self) -> None:
        if self.worker is not None:
            self.worker.stop()

    def _reset(self) -> None:
        self.end_now()
        if self._document.project.checkpoint:
            self._document.edit("Reset the weights", self._document.project.reset())

    def _start(self, resume: bool, one_step: bool = False) -> None:
        self._document.with_current_data(partial(self._begin, resume, one_step))

    def _begin(self, resume: bool, one_step: bool) -> None:
        document, project = self._document, self._document.project
        if document.loading:
            self._waiting = lambda: self._start(resume, one_step)
            return
        prepared = document.prepared
        if prepared is None:
            self.refused.emit(document.loaded.problem or "There is no data to train on.", "Data")
            return
        if resume and not one_step and not project.learnt_from(prepared):
            return  # the data has just turned out to be other than these weights learnt from
        resolved, training = document.resolved, project.training
        reason = why_not(resolved, training, len(prepared.parts.training))
        reason = reason or memory_limits.why_not(memory_limits.needs(resolved, training, prepared))
        if reason:
            self.refused.emit(reason, "Network")
            return
        self.worker, self.snapshot = Worker(project, prepared, resume, self.engine_ready), None
        self._rule = project.training.rule
        if one_step:
            self.worker.step()
        self._job = document.jobs.start("", self.worker.work, self._ended, self._failed)
        self._started += 1
        self.began.emit()
        self._wake()

    def _wake(self) -> None:
        self._timer.start()
        self._enable()
        self.changed.emit()

    @Slot()
    def _drain(self) -> None:
        worker = self.worker
        if worker is None:
            return
        if worker.resting:
            self._timer.stop()
        if points := [worker.points.popleft() for _ in range(len(worker.points))]:
            self.points_arrived.emit(points)
        if (latest := worker.latest) is not self.snapshot and latest is not None:
            self.snapshot = latest
            self._document.show_live_weights(latest.weights)
            self.changed.emit()
        if worker.paused_runs:
            self._keep(worker.paused_runs.popleft())
        self._keep_best(worker.best)

    def _keep_best(self, run: Run | None) -> None:
        if run is not self._best:
            self._best = run
            change = None if run is None else partial(Project.with_run, run=run)
            self._document.keep_unfinished("training", change)

    def _keep(self, run: Run) -> None:
        # Pauses and the end of one run are a single undo step.
        project = self._document.project.with_run(run)
        self._document.edit(f"Run {run.number}", project, merge=f"run {self._started}")

    def _ended(self, run: Run | None) -> None:
        if self.worker is not None:
            self.worker.paused_runs.clear()
        self._drain()
        self.worker = self._job = None
        self._timer.stop()
        if run is not None:
            self._keep(run)
        self._keep_best(None)
        self._document.show_live_weights(None)
        self._enable()
        self.changed.emit()

    def _failed(self, reason: str) -> None:
        self._ended(self.worker.best if self.worker else None)
        self.refused.emit(reason, "")

    @Slot()
    def _follow(self) -> None:
        """Pass on a new learning rate or pace. Any other change to the training ends the run."""
        project, worker = self._document.project, self.worker
        if worker is not None:
            worker.pace, started = project.pace, worker.project
            same = project.dataset == started.dataset and project.graph.same_network(started.graph)
            same = same and project.overrides is started.overrides
            if not same or _but_for_rate(project.training) != _but_for_rate(started.training):
                worker.stop()
            elif project.training.rule != self._rule:  # an ensemble's branches have their own rates
                self._rule = project.training.rule
                worker.rate = self._rule.model_dump().get("rate")
        elif self._waiting and not self._document.loading:
            order, self._waiting = self._waiting, None
            order()
        self._enable()

    def _enable(self) -> None:
        project, active = self._document.project, self.worker is not None
        has_data = project.dataset is not None
        self.train.setEnabled(has_data and not active)
        self.stop.setEnabled(active)
        self.pause.setEnabled(active and not self.paused)
        prepared = self._document.prepared
        can_go_on = prepared is not None and project.learnt_from(prepared)
        self.go_on.setEnabled(self.paused if active else can_go_on)
        self.step.setEnabled(has_data)
        self.reset.setEnabled(active or (has_data and project.checkpoint is not None))


def _but_for_rate(training: Training) -> object:
    return training.model_dump(exclude={"rule": {"rate"}})
