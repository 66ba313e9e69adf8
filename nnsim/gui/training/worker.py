"""The loop that trains on a job's thread. It owns the weights and touches no Qt object.

Every point of the loss history goes on a queue; only the latest snapshot sits in a slot. The
window drains both on a timer.
"""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Condition, Event
from time import perf_counter

from nnsim.data.dataset import Prepared
from nnsim.engine.network import Weights
from nnsim.engine.training_settings import EpochLoss, Progress
from nnsim.errors import Cancelled
from nnsim.progress import OnProgress
from nnsim.project.evaluation.diagnosis import Verdict
from nnsim.project.project import Pace, Project, Run
from nnsim.project.training_session import TrainingSession

EPOCHS_A_SECOND: dict[Pace, float] = {"full": float("inf"), "fast": 100, "slow": 10}
_LOOKING_SHARE = 0.02  # of the time may go on each of snapshots and words
_STARTING = Verdict("neutral", "Starting.")
BEST_SECONDS = 5.0  # at least, from one copy of the run for the autosave to the next


@dataclass(frozen=True)
class Snapshot:
    number: int  # of the run
    progress: Progress
    weights: Weights
    verdict: Verdict = _STARTING
    headline: str = ""
    paused: bool = False
    refitting: str = ""  # what it is doing while its progress has `refitting`


class Worker:
    """`work` runs on the job's thread; the other methods are for the window's."""

    def __init__(self, project: Project, prepared: Prepared, resume: bool, ready: Event) -> None:
        self.project, self.prepared = project, prepared
        self.points: deque[EpochLoss] = deque()
        self.latest: Snapshot | None = None
        self.paused_runs: deque[Run] = deque(maxlen=1)  # so that a pause can be tried and saved
        self.best: Run | None = None  # what to keep should the run never end
        self.pace = project.pace
        self.rate: float | None = None  # a new learning rate, until the loop takes it up
        self.pausing = False
        self._waiting = False
        self._resume, self._ready = resume, ready
        self._steps, self._stopping = 0, False
        self._orders = Condition()
        self._weights_due = self._words_due = self._best_due = 0.0

    @property
    def resting(self) -> bool:
        """Whether nothing more will come from it before the next order."""
        with self._orders:
            return self._waiting and not self._wanted()

    def pause(self) -> None:
        self._order(pausing=True)

    def step(self) -> None:
        self._order(pausing=True, step=True)

    def resume(self) -> None:
        self._order(pausing=False)

    def stop(self) -> None:
        with self._orders:
            self._stopping = True
            self._orders.notify()

    def _order(self, pausing: bool, step: bool = False) -> None:
        with self._orders:
            self.pausing, self._steps = pausing, self._steps + 1 if step else 0
            self._orders.notify()

    def work(self, on_progress: OnProgress) -> Run | None:
        """Gives no run if it was stopped before it learnt anything."""
        while not self._ready.wait(0.05):
            if self._stopping:
                return None
        session = TrainingSession(self.project, self.prepared, self._resume)
        self.points.extend(session.trainer.history)
        session.trainer.stepping = self.pausing
        learnt, epoch_began = 0, perf_counter()
        self._best_due = epoch_began + BEST_SECONDS
        for progress in session:
            if progress.point:
                self.points.append(progress.point)
            if session.trainer.stop and progress.refitting is None:
                continue  # to the end, or to the refit with the validation data
            self._publish(session)
            self._note_best(session)
            if progress.point and self.pace != "full":
                self._rest(epoch_began + 1 / EPOCHS_A_SECOND[self.pace])
                epoch_began = perf_counter()
            if self.pausing:
                self._hold(session, stepped=session.trainer.stepping and progress.examples > learnt)
            if self._stopping:
                break
            learnt, session.trainer.stepping = progress.examples, self.pausing
            if (rate := self.rate) is not None:
                session.set_rate(rate)
                self.rate = None if self.rate == rate else self.rate
        if self._stopping and not session.progress.examples:
            return None
        run = session.finish(on_progress)
        weights = run.checkpoint.model.weights
        self.latest = Snapshot(run.number, session.progress, weights, run.verdict, run.headline)
        return run

    def _publish(self, session: TrainingSession, paused: bool = False) -> None:
        """Refresh what is due. A part that is slow to make is made less often."""
        began, known = perf_counter(), self.latest
        # Validation outputs are whole only at the end of an epoch.
        speaks = session.progress.point and began >= self._words_due
        if known and not (paused or speaks) and began < self._weights_due:
            return
        weights, progress = session.trainer.network.snapshot(), session.progress
        copied = perf_counter()
        self._weights_due = copied + max(1 / 40, (copied - began) / _LOOKING_SHARE)
        known = known or Snapshot(session.number, progress, weights, refitting=session.refitting)
        self.latest = known = replace(known, progress=progress, weights=weights, paused=paused)
        if speaks:
            self.latest = replace(known, verdict=session.verdict(), headline=session.headline())
            self._words_due = copied + max(0.25, (perf_counter() - copied) / _LOOKING_SHARE)

    def _note_best(self, session: TrainingSession) -> None:
        began = perf_counter()
        if began < self._best_due or not session.progress.examples:
            return

        def give_way(doing: str, fraction: float | None) -> None:
            if self._stopping or self.pausing:
                raise Cancelled

        with suppress(Cancelled):
            self.best = session.best_so_far(give_way)
        ended = perf_counter()
        self._best_due = ended + max(BEST_SECONDS, (ended - began) / _LOOKING_SHARE)

    def _rest(self, until: float) -> None:
        with self._orders:
            self._orders.wait_for(lambda: self.pausing or self._stopping, until - perf_counter())

    def _wanted(self) -> bool:
        return self._stopping or self._steps > 0 or not self.pausing

    def _hold(self, session: TrainingSession, stepped: bool) -> None:
        """Wait until there is something to do."""
        with self._orders:
            self._steps = max(0, self._steps - stepped)
        if self._wanted():
            return
        self._publish(session, paused=True)

        def give_way(doing: str, fraction: float | None) -> None:
            if self._wanted():
                raise Cancelled

        with suppress(Cancelled):
            if session.progress.examples and self.latest:
                run, self.best = session.so_far(give_way), None
                self.paused_runs.append(run)
                self.latest = replace(self.latest, verdict=run.verdict, headline=run.headline)
        with self._orders:
            self._waiting = True
            self._orders.wait_for(self._wanted)
            self._waiting = False
        self._publish(session)
