"""The record of a search, which decides what to try next."""

from dataclasses import dataclass, replace
from math import exp, inf, isnan
from typing import TYPE_CHECKING

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.project.search.candidate import Candidate, Design, Outcome
from nnsim.project.search.selection import spared
from nnsim.project.search.space import SearchSpace

if TYPE_CHECKING:
    from nnsim.project.search.study import FamilyStudy

_FIRST_SHARE = 0.25  # of the time, that the first trial may take
_USUAL_SHARE = 0.04  # and any other, unless the first took about as long
_MOST_COST = 20  # times that of its start, for a variation
_FEWEST_FOR_CUTOFF = 6
_RECENT = 5000  # trials that set the cutoffs, so that hours of searching do not slow each one
_SPARING = 100  # trials between two clearings of the residuals, which can be megabytes each


@dataclass(frozen=True)
class Ticket:
    candidate: Candidate
    seconds: float  # that it may take
    asked: int | None = None  # its family's number for it


class Leaderboard:
    def __init__(
        self, starts: dict[str, Design], prepared: Prepared, held: set[str], seed: int
    ) -> None:
        self.candidates: tuple[Candidate, ...] = ()
        self._starts, self._prepared, self._held, self._seed = starts, prepared, held, seed
        self._families: dict[str, FamilyStudy] = {}
        self._seconds: dict[str, float] = {}  # that each start took
        self._rng, self._count = np.random.default_rng(seed), 0
        self._waiting: list[str] = []
        self._retried: set[str] = set()

    def begin(self) -> None:
        """When a search is continued, starts that lacked the time get another go."""
        self._waiting = [origin for origin in self._starts if origin not in self._families]

    @property
    def is_spent(self) -> bool:
        """Whether no start is left to try, and none has come through to be varied."""
        return not self._waiting and not self._families

    def next(self, budget: float) -> Ticket | None:
        """None where nothing can be tried until a trial has ended."""
        first = self._seconds.get(next(iter(self._starts)), inf)
        seconds = min(_FIRST_SHARE * budget, max(_USUAL_SHARE * budget, 3 * first))
        if self._waiting:
            origin = self._waiting.pop(0)
            return Ticket(self._enter(origin, self._starts[origin], False), seconds)
        if not self._families:
            return None
        origin = self._promising()
        most = min(max(seconds / (self._seconds[origin] + 1e-3), 1.2), _MOST_COST)
        if (found := self._families[origin].ask(most)) is None:
            return None
        asked, design = found
        # A seed each, so that the trials show what an ensemble would gain.
        training = design.training.changed(seed=(self._seed + self._count) % 2**31)
        candidate = self._enter(origin, replace(design, training=training), True)
        return Ticket(candidate, 2 * seconds, asked)

    def _enter(self, origin: str, design: Design, varied: bool) -> Candidate:
        self._count += 1
        dataset = self._prepared.dataset.changed(**design.data)
        candidate = Candidate(self._count, origin, varied, design, dataset)
        self.candidates = (*self.candidates, candidate)
        return candidate

    def _promising(self) -> str:
        """Mostly the start that has led furthest. The first keeps a share, as the likeliest."""
        origins = sorted(self._families, key=lambda origin: self._families[origin].best)
        errors = [self._families[origin].best for origin in origins]
        gaps = [error / (errors[0] + 1e-30) - 1 for error in errors]
        weights = np.array([0.5**rank * exp(-max(gap, 0) / 0.1) for rank, gap in enumerate(gaps)])
        weights += [0.5 * (origin == next(iter(self._starts))) for origin in origins]
        return origins[self._rng.choice(len(origins), p=weights / weights.sum())]

    def cutoffs(self, ticket: Ticket, folds: int) -> list[float]:
        """For each check, the error above which a variation is dropped (pruned)."""
        checked = [each.outcome.checks for each in self.candidates[-_RECENT:] if each.varied]
        cutoffs = []
        for check in range(folds if ticket.candidate.varied else 0):
            errors = [own[check] for own in checked if len(own) > check]
            if len(errors) < _FEWEST_FOR_CUTOFF:
                break
            # An unfinished training, or one of a few folds, says less than several folds do.
            cutoffs.append(float(np.quantile(errors, 0.5 if folds > 1 and not check else 0.7)))
        return cutoffs

    def record(self, ticket: Ticket, outcome: Outcome, lost: bool = False) -> None:
        from nnsim.project.search.study import FamilyStudy

        candidate, origin = replace(ticket.candidate, outcome=outcome), ticket.candidate.origin
        updated = [candidate if old is ticket.candidate else old for old in self.candidates]
        spare = set(spared(updated) if candidate.number % _SPARING == 0 else ())
        self.candidates = tuple(_lightened(each) if each in spare else each for each in updated)
        if lost and ticket.asked is not None:
            self._families[origin].forget(ticket.asked)
        elif ticket.asked is not None:
            estimate = self._estimate(outcome)
            self._families[origin].tell(ticket.asked, estimate, outcome.state == "done")
        elif outcome.state == "done" and outcome.specs:
            epochs = outcome.epochs
            if (training := candidate.training).rule.planned:
                epochs = round(outcome.shortened * (training.epochs or training.most_epochs or 1))
            start = candidate.design, outcome.specs, max(epochs, 2)
            space = SearchSpace(*start, self._prepared, self._held)
            self._families[origin] = FamilyStudy(space, outcome.error, self._seed)
            self._seconds[origin] = outcome.seconds
        elif lost and origin not in self._retried:
            self._retried.add(origin)
            self._waiting.insert(0, origin)

    def _estimate(self, outcome: Outcome) -> float:
        """What a dropped trial would have scored, had it kept its distance from the others."""
        if outcome.state != "dropped":
            return outcome.error if outcome.state == "done" else np.nan
        check = len(outcome.checks) - 1
        done = [each for each in self.candidates[-_RECENT:] if each.state == "done"]
        known = [e.outcome.checks for e in done if e.varied and e.outcome.checks[check]]
        return outcome.error * float(np.median([own[-1] / own[check] for own in known] or [1]))

    def withdraw(self, ticket: Ticket) -> None:
        """For a trial that was under way when the search ended."""
        self.candidates = tuple(each for each in self.candidates if each is not ticket.candidate)
        if ticket.asked is not None:
            self._families[ticket.candidate.origin].forget(ticket.asked)

    def ranked(self) -> list[Candidate]:
        scored = [candidate for candidate in self.candidates if not isnan(candidate.error)]
        return sorted(scored, key=lambda each: (each.state != "done", each.error))

    def importance(self) -> dict[str, float]:
        families = sorted(self._families.values(), key=lambda family: family.best)
        return next(filter(None, (family.importance() for family in families)), {})


def _lightened(candidate: Candidate) -> Candidate:
    return replace(candidate, outcome=replace(candidate.outcome, residuals=None))
