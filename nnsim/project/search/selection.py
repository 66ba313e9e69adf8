"""Which candidates make the winner, and how long that will take to train."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from nnsim.project.ensemble import can_join
from nnsim.project.search.candidate import YOURS, Candidate

MOST_MEMBERS = 8
_CANDIDATES = 12  # a choice among more would fit the luck of the folds


@dataclass(frozen=True)
class Plan:
    members: tuple[Candidate, ...] = ()  # with none, the user's network is trained as it is
    seconds: float = inf
    stretch: float = 1.0  # times the epochs that its trial had time for
    error: float = inf  # on the folds


def choose(candidates: Sequence[Candidate], scale: float, seconds: float) -> Plan:
    """An ensemble may take `seconds` to train, and each member `scale` times its trial's time."""
    done = sorted((e for e in candidates if e.state == "done"), key=lambda each: each.error)
    starts = {each.origin: each for each in candidates if not each.varied}  # the latest of each
    first = starts.get(YOURS)
    if first is None or first.state == "running":  # the others may all be worse
        return Plan()
    if first.state == "cut" and not (done and _beats_early(done[0], first)):
        return Plan((first,))
    if not done:
        return Plan()
    best = done[0]
    if first.state == "done" and not _clearly_beats(best, first):
        best = first

    stretch = 1 / min(starts[best.origin].outcome.shortened, best.outcome.shortened)
    members, least = [best], best.error
    if stretch == 1:  # otherwise the time is better spent on more epochs
        ensembles = [_greedy(group, scale, seconds) for group in _groups(done)[:4]]
        error, chosen = min(ensembles, key=lambda pair: pair[0], default=(inf, []))
        if len(chosen) > 1 and error <= best.error:
            members, least = chosen, error
    total = members[0].outcome.setup + stretch * scale * sum(each.seconds for each in members)
    return Plan(tuple(members), total, stretch, least)


def spared(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whose residuals no later choice will read, as ranks can only get worse."""
    held = [each for each in candidates if each.outcome.residuals is not None]
    held.sort(key=lambda each: each.error)
    needed = {*held[:1], *(each for group in _groups(held) for each in group)}
    return [each for each in held if each.varied and each not in needed]


def _groups(ranked: Sequence[Candidate]) -> list[list[Candidate]]:
    """The candidates for an ensemble, by the data that they read."""
    groups: dict[str, list[Candidate]] = {}
    for candidate in ranked:
        if candidate.outcome.residuals is not None and can_join(candidate.graph):
            groups.setdefault(repr(candidate.design.data), []).append(candidate)
    return [group[:_CANDIDATES] for group in groups.values()]


def _greedy(group: list[Candidate], scale: float, seconds: float) -> tuple[float, list[Candidate]]:
    """Ensemble selection (Caruana and others, 2004): add whichever most helps the mean so far.

    One may be taken again, and is then trained from other initial weights. Every seat is filled,
    since that cancels the luck of training, which a trial's one set of answers cannot show.
    """
    residuals = np.stack([np.asarray(each.outcome.residuals).ravel() for each in group])
    products = residuals @ residuals.T
    costs = np.array([scale * candidate.seconds for candidate in group])
    counts, chosen = np.zeros(len(group)), [0]
    counts[0] = 1
    while len(chosen) < MOST_MEMBERS:
        growth = 2 * products @ counts + products.diagonal()  # of the summed residuals' square
        growth[costs + costs @ counts > seconds] = inf
        if not np.isfinite(growth.min()):
            break
        chosen.append(int(growth.argmin()))
        counts[chosen[-1]] += 1
    share = counts @ products @ counts / len(chosen) ** 2 / (products[0, 0] or 1)
    return group[0].error * float(np.sqrt(share)), [group[place] for place in sorted(chosen)]


def _clearly_beats(candidate: Candidate, other: Candidate) -> bool:
    """By more than the standard error of the difference, where that is known."""
    mine, theirs = candidate.outcome.residuals, other.outcome.residuals
    if mine is None or theirs is None or len(mine) != len(theirs):
        return candidate.error < other.error
    gains = np.square(theirs).sum(axis=1) - np.square(mine).sum(axis=1)
    return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))


def _beats_early(candidate: Candidate, cut: Candidate) -> bool:
    """On the folds that both got through. One that was cut had more to learn, so it takes more."""
    checks = candidate.outcome.checks
    return checks[min(len(cut.outcome.checks), len(checks)) - 1] < 0.9 * cut.error
