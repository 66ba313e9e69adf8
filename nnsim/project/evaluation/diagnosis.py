"""One line in plain words on how a training is going."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from typing import Literal

import numpy as np

from nnsim.engine.trainer import Trainer
from nnsim.tensors import Array

Mood = Literal["good", "neutral", "warning", "danger"]


@dataclass(frozen=True)
class Verdict:
    mood: Mood
    text: str
    needs_hidden_layer: bool = False


_BLEW_UP_BY_RATE = (
    "Stopped: the loss blew up (diverged), because the learning rate is too high or the inputs "
    "are not scaled. The last good weights are kept. Try a tenth of the learning rate."
)
_BLEW_UP = (
    "Stopped: the loss blew up (diverged). The last good weights are kept. Check that the inputs "
    "are scaled, or try another optimiser or learning rule."
)
_INSEPARABLE = (
    "No straight line separates these classes (they are not linearly separable), so a single "
    "layer can never get them all right. A hidden layer can bend the line."
)
_NO_PATTERN = "It found no pattern: the past of this series may not tell its future."
_LOW = 0.05  # of the loss of guessing: little is left to gain


def judge(
    trainer: Trainer,
    dead_share: float,
    inseparable: bool = False,
    series: bool = False,
    beats_guessing: Callable[[], bool] = lambda: False,
) -> Verdict:
    """The most pressing thing that the loss history and the neurons show.

    `beats_guessing` goes by the scores, which may show what the loss hardly does.
    """
    if trainer.stop == "diverged":
        return Verdict("danger", _BLEW_UP_BY_RATE if trainer.training.rule.has_rate else _BLEW_UP)
    ending = _ending(trainer)
    if inseparable:
        return Verdict("warning", _INSEPARABLE, needs_hidden_layer=True)
    if trainer.stop == "settled" and trainer.history[-1].training == 0:
        return Verdict("good", f"Stopped: a whole epoch passed without a mistake.{_kept(trainer)}")
    if len(trainer.history) < (2 if trainer.stop else 3):
        return Verdict("neutral", ending.strip() or "Starting.")

    losses = _Losses(trainer)
    if trouble := _trouble(trainer, losses, dead_share, series, beats_guessing):
        return Verdict("warning", ending + trouble)
    if trainer.stop in ("epochs", "asked") and losses.improving() and not _went_back(trainer):
        return Verdict("good", ending + "It was still improving.")
    if trainer.stop or losses.improving():
        return Verdict("good", ending.strip() or "Still improving.")
    return Verdict("neutral", "Levelling off.")


def judge_memory(example_errors: Array) -> Verdict:
    """From how far each stored pattern moves when the memory is given it."""
    if not (lost := int(np.count_nonzero(example_errors))):
        return Verdict("good", "Every stored pattern is stable: it stays as it is when given.")
    return Verdict(
        "warning",
        f"Over capacity: {lost:,} of the {len(example_errors):,} stored patterns "
        f"{'is' if lost == 1 else 'are'} not stable. Store fewer, or ones that are less alike. "
        "Pseudo-inverse storage holds more than Hebbian storage.",
    )


class _Losses:
    """The history, thinned so that judging a long run stays quick."""

    def __init__(self, trainer: Trainer) -> None:
        history = np.array(trainer.history[:: len(trainer.history) // 500 + 1])
        history[-1] = trainer.history[-1]
        self.held_out = not isnan(history[-1, 2])
        self.training: Array = history[:, 1]
        self.watched: Array = history[:, 2] if self.held_out else self.training
        self.guessing = trainer.baselines[1 if self.held_out else 0]
        self._training_guess = trainer.baselines[0]
        # The mean loss of few examples wanders by luck, by this share of the loss of guessing.
        count = len(trainer.latest_outputs()[0]) if self.held_out else np.inf
        self._noise = max(0.03, 0.25 / count**0.5)

    def low(self) -> bool:
        return bool(self.watched[-1] < _LOW * self.guessing)

    def improving(self) -> bool:
        """The last quarter of the run holds a clear new low."""
        recent = max(2, len(self.watched) // 4)
        earlier = self.watched[:-recent].min(initial=np.inf)
        return bool(self.watched[-recent:].min() < 0.998 * earlier)

    def jumping(self) -> bool:
        """Stuck far above the loss of guessing, or often rising by a good part of it."""
        latest, guessing = self.training[1:][-12:], self._training_guess
        if len(latest) >= 2 and latest[-1] > max(3 * guessing, 0.9 * latest[0]):
            return True
        rises = np.diff(latest) > np.maximum(0.1 * latest[:-1], 0.06 * guessing)
        return len(latest) >= 6 and bool(rises.mean() > 0.25)

    def overfitting(self) -> bool:
        """Since its best epoch, the validation loss has risen and the training loss fallen."""
        best = self.watched.argmin()
        # Near 0, a tenth more is only noise.
        enough = max(0.1 * self.watched[best], self._noise * self.guessing)
        risen = self.held_out and self.watched[-1] - self.watched[best] > enough
        return bool(risen and self.training[-1] < self.training[best])


def _trouble(
    trainer: Trainer, losses: _Losses, dead: float, series: bool, beats_guessing: Callable[[], bool]
) -> str | None:
    rule = trainer.training.rule
    if rule.has_rate and rule.descends and losses.jumping():
        return "The loss jumps about or climbs: the learning rate is too high. Try a third of it."
    if dead > 0.5 and not losses.low():  # one that does well just has units to spare
        return (
            f"{dead:.0%} of one layer's units are dead: they give the same output for every "
            f"example. {'Lower the learning rate, or try' if rule.has_rate else 'Try'} SiLU."
        )
    # A network that once beat guessing and then lost it has overfitted, which is said below.
    stuck = losses.watched.min() > 0.97 * losses.guessing
    if stuck and (trainer.stop or not losses.improving()) and not beats_guessing():
        if series:
            return _NO_PATTERN
        hidden = any(node.layer.place == "hidden" for node in trainer.network.resolved.order)
        return (
            "No better than guessing the average. The inputs may not tell the target, or the "
            f"network needs {'more units' if hidden else 'a hidden layer'} or more epochs."
        )
    if rule.descends and losses.overfitting() and not (trainer.stop and trainer.keeps_best()):
        cure = "" if trainer.keeps_best() else " Use fewer epochs, Dropout or weight decay."
        return "Overfitting: the training loss falls while the validation loss rises." + cure
    return None


def _went_back(trainer: Trainer) -> bool:
    """Whether the weights that are kept are not the last."""
    return trainer.keeps_best() and trainer.best_epoch < trainer.history[-1].epoch


def _kept(trainer: Trainer) -> str:
    if trainer.keeps_best() and not trainer.best_epoch:
        return " Kept the initial weights."
    return f" Kept the best weights, from epoch {trainer.best_epoch:,}." * trainer.keeps_best()


def _ending(trainer: Trainer) -> str:
    kept = _kept(trainer)
    return {
        "settled": f"Early stopping: the loss was no longer improving.{kept} ",
        "epochs": f"Finished the epochs.{kept * _went_back(trainer)} ",
        "target": "Reached the target loss. ",
        "asked": f"Stopped.{kept} ",
    }.get(trainer.stop or "", "")
