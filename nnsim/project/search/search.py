"""A search under way: it keeps the workers busy, watches the clock, and trains the winner."""

import pickle
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, isfinite
from time import monotonic, sleep
from uuid import uuid4

from nnsim.data.dataset import Prepared, Raw
from nnsim.data.series.series import Series
from nnsim.data.tables.summary import counted
from nnsim.data.targets import LetterTarget, NumberTarget, plain_number
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.jit.threads import cores
from nnsim.project.create import Options
from nnsim.project.evaluation.cross_validation import check_folds, goes_forward
from nnsim.project.evaluation.horizon import evaluate_test
from nnsim.project.pretrained import given_weights
from nnsim.project.project import Project
from nnsim.project.search import search_data, space
from nnsim.project.search.candidate import YOURS, Candidate, Outcome
from nnsim.project.search.leaderboard import Leaderboard, Ticket
from nnsim.project.search.selection import Plan, choose
from nnsim.project.search.time_budget import paced
from nnsim.project.search.trial import Task, attempt, hold
from nnsim.project.search.winner import Winner, designed
from nnsim.project.search.workers import LocalWorkers, Workers
from nnsim.project.training_session import TrainingSession
from nnsim.tensors import Array

MOST_SECONDS = 7 * 24 * 3600
_PARTS = 5
_TICK = 0.1  # seconds between reports
_FOR_ENSEMBLE, _FOR_SLOW, _FOR_UNKNOWN = 0.2, 0.65, 0.4  # shares of the time, for the winner
_UNSTAFFED = 30.0  # seconds to wait for a cluster that has lost all its workers
_SPARE = 1.2  # times the winner's expected time
_GRACE = 0.04  # share of the time by which an ensemble may overrun, rather than stay unfinished
_LEAST_SHARE = 0.08
_AFTER_STOP = 3.0  # seconds that an ensemble may take to train once the user has had enough
_LIGHT = 1e9  # multiply-adds of an epoch that can be afforded on every fold


@dataclass(frozen=True)
class Status:
    doing: str
    fraction: float
    final: bool = False  # the winner is being trained
    workers: int = 0


@dataclass(frozen=True)
class _Budget:
    since: float
    seconds: float
    trials: float

    def fraction(self, tried: int) -> float:
        return min(max((monotonic() - self.since) / self.seconds, tried / self.trials), 1)

    def end(self, leaving: float = 0) -> float:
        """With a little kept back for saving."""
        return inf if self.seconds == inf else self.since + 0.98 * self.seconds - 0.2 - leaving


def check_budget(seconds: object, trials: object) -> None:
    in_range = isinstance(seconds, int | float) and 1 <= seconds <= MOST_SECONDS
    if seconds is not None and not in_range:
        raise NnsimError(f"Seconds must be from 1 to {MOST_SECONDS:,}, unlike {seconds!r}.")
    if trials is not None and not (isinstance(trials, int) and trials >= 1):
        raise NnsimError(f"Trials must be a whole number from 1, unlike {trials!r}.")


class Search:
    """Iterate over `run` to search, and then take the `winner`. Another `run` continues."""

    def __init__(
        self,
        project: Project,
        prepared: Prepared,
        raw: Raw,
        options: Options | None = None,
        folds: int | None = None,
    ) -> None:
        """`raw` is what the dataset's `read` gave. What `options` set is not searched."""
        if reason := search_data.why_not(prepared):
            raise NnsimError(reason)
        if folds is not None:
            check_folds(folds)
        self._project, self._prepared, self._raw = project, prepared, raw
        self._starts = dict(space.starts(project, prepared, options := options or Options()))
        held = space.held_settings(options)
        self._leaderboard = Leaderboard(self._starts, prepared, held, project.training.seed)
        self._name, self._stops = f"nnsim-{uuid4().hex}", 0
        self.winner: Winner | None = None

        resolved = resolve(self._starts[YOURS].graph, prepared.encoding.specs)
        count = len(prepared.parts.learnable)
        light = resolved.fault or resolved.work() * count < _LIGHT
        usual = _PARTS if light and count < 4000 else 2 if light and count < 15_000 else 1
        self._parts = folds or min(_PARTS, prepared.parts.learnable_groups or _PARTS)
        self._folds = folds or min(usual, self._parts)
        # Small data cannot spare its validation examples, nor a series its latest.
        self._refit = usual == _PARTS or goes_forward(prepared) or prepared.parts.refit

    @property
    def entries(self) -> tuple[Candidate, ...]:
        return self._leaderboard.candidates

    def ranked(self) -> list[Candidate]:
        """Those with an error, best first, and those that finished before those that did not."""
        return self._leaderboard.ranked()

    def importance(self) -> dict[str, float]:
        """Each hyperparameter's share in what set good trials apart. Empty while there are few."""
        return self._leaderboard.importance()

    @property
    def measure(self) -> str:
        """What a candidate's `error` is."""
        first, *others = self._prepared.encoding.targets
        if others:
            return "Combined error"
        if isinstance(first, LetterTarget):
            return "Bits per letter"
        if isinstance(series := self._prepared.raw, Series) and len(series.panel) > 1:
            return "RMSSE"
        if isinstance(first, NumberTarget):
            return "RMSE" if first.shift is None else "RMSE of the logarithm"
        return "Probability error"

    @property
    def judged(self) -> str:
        """On what."""
        if goes_forward(self._prepared):
            return f"{self._folds} fold{'s' * (self._folds > 1)}, forward in time"
        by = f' by "{self._prepared.parts.by}"' * (self._prepared.parts.by is not None)
        if self._folds == self._parts:
            return f"{self._parts}-fold cross-validation{by}"
        return f"{self._folds / self._parts:.0%} of the examples, held out{by}"

    def stop(self) -> None:
        """End the trials, so that the winner is trained. Asked again, that is cut short too."""
        self._stops += 1

    def run(
        self,
        seconds: float | None = None,
        cluster: str | None = None,
        trials: int | None = None,
        workers: int | None = None,
        since: float | None = None,
    ) -> Generator[Status, None, None]:
        """For `seconds` from the monotonic time `since`, or for `trials`, or else a minute."""
        check_budget(seconds, trials)
        budget = _Budget(since or monotonic(), seconds or (inf if trials else 60), trials or inf)
        try:
            yield Status("Starting the workers", 0)
            executor = self._workers(cluster, workers)
            try:
                with suppress(NnsimError):  # loads the winner's kernels while the workers start
                    TrainingSession(self._project, self._prepared)
                yield from self._try(executor, budget)
            finally:
                executor.shutdown(cancel_futures=True)
            yield from self._train(budget)
        finally:
            self._stops = 0

    @cached_property
    def _pickled_data(self) -> bytes:
        specs, side = self._prepared.encoding.specs, 0
        given: dict[str, Mapping[str, Array]] = {}
        for design in self._starts.values():
            given |= given_weights(resolve(design.graph, specs), self._project.weights)
            size = getattr(self._prepared.dataset.changed(**design.data), "size", 0)
            side = max(side, size * (1 if "size" in design.graph.wants() else 2))
        return pickle.dumps(search_data.gather(self._prepared, self._raw, given, side))

    def _workers(self, cluster: str | None, count: int | None) -> Workers:
        if not cluster:
            return LocalWorkers(count or cores(), partial(hold, self._name, self._pickled_data))
        try:
            from nnsim.project.search.dask_workers import Cluster
        except ImportError:
            raise NnsimError("A cluster needs Dask: pip install distributed") from None
        return Cluster(cluster.strip(), self._name, self._pickled_data)

    def _plan(self, budget: _Budget) -> Plan:
        seconds = _FOR_ENSEMBLE * budget.seconds
        seconds = min(seconds, _AFTER_STOP) if self._stops else seconds
        return choose(self.entries, (2.6 if self._refit else 1.2) / self._folds, seconds)

    def _try(self, executor: Workers, budget: _Budget) -> Iterator[Status]:
        in_flight = dict[Future[Outcome], Ticket]()
        begun, workers, looked, staffed, end = 0, 0, -inf, monotonic(), inf
        self._leaderboard.begin()
        try:
            while not self._stops:
                if (now := monotonic()) > looked + min(0.01 * budget.seconds, 1):
                    plan, workers, looked = self._plan(budget), executor.count(), now
                    share = _FOR_SLOW if plan.members else _FOR_UNKNOWN
                    end = budget.end(min(_SPARE * plan.seconds, share * budget.seconds))
                    staffed = now if workers else staffed
                if now > end or (not workers and now > staffed + _UNSTAFFED):
                    return
                # One waits in line, so that no worker idles while the next is being chosen.
                room = len(in_flight) < workers + (workers > 1) and begun < budget.trials
                if ticket := self._leaderboard.next(budget.seconds) if room else None:
                    cutoffs = self._leaderboard.cutoffs(ticket, self._folds)
                    cut = self._parts, self._folds
                    task = Task(self._name, ticket.candidate.design, *cut, cutoffs, ticket.seconds)
                    in_flight[executor.submit(attempt, task)], begun = ticket, begun + 1
                    continue
                spent = begun >= budget.trials or self._leaderboard.is_spent
                if spent and workers and not in_flight:
                    return
                sleep(0 if in_flight else _TICK)
                for future in wait(in_flight, _TICK, FIRST_COMPLETED).done:
                    try:
                        outcome, lost = future.result(), False
                    except Exception as error:  # the worker's, or the loss of the worker
                        outcome, lost = Outcome("failed", note=str(error)), True
                    self._leaderboard.record(in_flight.pop(future), outcome, lost)
                fraction = budget.fraction(begun - len(in_flight))
                tried = sum(each.state != "running" for each in self.entries)
                yield Status(f"Tried {counted(tried, 'network')}", fraction, workers=workers)
        finally:
            for ticket in in_flight.values():
                self._leaderboard.withdraw(ticket)

    def _train(self, budget: _Budget) -> Iterator[Status]:
        plan, allowed = self._plan(budget), min(self._stops, 1)
        status = Status("Training the winner", budget.fraction(0), final=True)
        yield status
        project, prepared = designed(plan, self._project, self._refit), self._prepared
        if project.dataset is not None and project.dataset != prepared.dataset:
            prepared = project.dataset.prepare(self._raw)
        parts, scoring, shown = prepared.parts, 0.0, monotonic()
        # Answering takes under half as long as learning, and the run's figures take this many.
        scored = min(len(parts.training), 10_000) * 1.5 + len(parts.validation) + len(parts.test)

        # However late it is, the first network gets some time: an untrained one is of no use.
        least = min(plan.seconds / max(len(plan.members), 1), _LEAST_SHARE * budget.seconds)
        floor = began = -inf
        grace = _GRACE * budget.seconds if len(plan.members) > 1 else 0

        def start(training: Training) -> TrainingSession:
            return TrainingSession(project.with_training(training), prepared)

        def until() -> float:
            return max(budget.end(scoring) + grace, floor)

        for session, progress in paced(start, project.training, until):  # noqa: B007  used below
            if progress.examples and isfinite(budget.seconds):
                each = max(len(plan.members), 1) * progress.seconds / progress.examples
                scoring = min(0.4 * each * scored, 0.3 * budget.seconds)
            if began == -inf:  # only now are its kernels ready
                began = monotonic()
                floor = began + least
            if self._stops > allowed and monotonic() > min(floor, began + 1):
                break
            if monotonic() > shown + _TICK:
                shown = monotonic()
                yield Status(status.doing, budget.fraction(0) or 1, final=True)
        trainer = session.trainer
        trainer.wants_best |= trainer.stop is None
        if progress.refitting is not None and not trainer.refitted:
            trainer.stop = "asked"
        run = session.finish()
        found = plan.members, len(self.entries), self._comparison(plan)
        test = session.evaluations.get("test")
        if test and isinstance(prepared.raw, Series):
            judged = project.with_run(run).brought_back(run).model_for(prepared.parts, "test")
            test = evaluate_test(judged or run.checkpoint.model, prepared)
        self.winner = Winner(*found, run, session.evaluations, prepared, test)

    def _comparison(self, plan: Plan) -> str:
        yours = [each for each in self.entries if each.is_yours]
        if not (yours and yours[-1].state == "done" and plan.members):
            return ""
        found, own = plan.error, yours[-1].error
        if found >= 0.995 * own:
            return "Nothing clearly beat your network."
        errors = f"{plain_number(found, 3)} against {plain_number(own, 3)}"
        return (
            f"In the search its error was {1 - found / own:.0%} smaller than your "
            f"network's ({errors}). Expect a smaller gain on new data."
        )
