"""Training against the clock."""

from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TypeVar

from nnsim.engine.training_settings import Progress, Training

_Learner = TypeVar("_Learner", bound=Iterable[Progress])


def paced(
    start: Callable[[Training], _Learner],
    training: Training,
    until: Callable[[], float],
    shortens: bool = True,
) -> Iterator[tuple[_Learner, Progress]]:
    """Ends when the time is up, at the latest.

    A learning rate schedule only works whole, so one that is too long restarts with fewer epochs.
    """
    learner, began = start(training), monotonic()
    shortens = shortens and training.rule.planned and not training.branches
    for progress in learner:
        yield learner, progress
        now, end = monotonic(), until()
        if now > end:
            return
        if not progress.epochs:
            began = now
        elif shortens and now - began > 0.1 * (end - began):
            shortens, name = False, "epochs" if training.epochs else "most_epochs"
            affordable = (end - now) * progress.epochs / (now - began)
            if 0.9 * affordable >= 1 and affordable < getattr(training, name) - progress.epochs:
                fewer = training.changed(**{name: int(0.9 * affordable)})
                yield from paced(start, fewer, until, shortens=False)
                return
