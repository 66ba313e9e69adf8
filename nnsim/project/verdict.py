"""One line in plain words on how a training is going."""

from dataclasses import dataclass
from math import isnan
from typing import Literal

import numpy as np

from nnsim.engine.trainer import Trainer

Mood = Literal["good", "neutral", "warning", "danger"]


@dataclass(frozen=True)
class Verdict:
    mood: Mood
    text: str


def judge(trainer: Trainer, dead_share: float) -> Verdict:
    """The most pressing thing that the error history and the neurons show."""
    if trainer.stop == "diverged":
        return Verdict(
            "danger",
            "Stopped: the error blew up, because the rate is too high or the inputs are not "
            "scaled. The last good weights are kept. Try a tenth of the rate.",
        )
    if len(trainer.history) < 3 and not trainer.stop:
        return Verdict("neutral", "Starting.")

    history = np.array(trainer.history[:: len(trainer.history) // 500 + 1])
    history[-1] = trainer.history[-1]
    training = history[:, 1]
    held_out = not isnan(history[0, 2])
    watched = history[:, 2] if held_out else training
    recent = max(2, len(history) // 4)
    kept = watched.min() if trainer.keeps_best() else watched[-1]
    useless = kept > 0.97 * trainer.baselines[held_out]
    improving = watched[-recent:].min() < 0.998 * watched[: len(history) - recent].min(
        initial=np.inf
    )
    ending = _ending(trainer)

    if _jumps_about(training[1:], trainer.baselines[False]):
        advice = "The error jumps about or climbs: the rate is too high. Try a third of it."
        return Verdict("warning", ending + advice)
    if dead_share > 0.5:
        advice = f"{dead_share:.0%} of one layer's units are dead: they give the same output for "
        return Verdict("warning", ending + advice + "every example. Lower the rate, or try SiLU.")
    if useless and (trainer.stop or not improving):
        advice = "No better than guessing the average. The inputs may not tell the target, or the "
        return Verdict("warning", ending + advice + "network needs a hidden layer or more epochs.")
    overfits = (
        held_out and watched[-1] > 1.1 * watched.min() and training[-1] < training[watched.argmin()]
    )
    if overfits and not (trainer.stop and trainer.keeps_best()):
        advice = "Overfitting: the training error falls while the validation error rises."
        cure = "" if trainer.keeps_best() else " Use fewer epochs, Dropout or weight decay."
        return Verdict("warning", ending + advice + cure)
    if trainer.stop:
        more = bool(improving) and trainer.stop in ("epochs", "asked")
        return Verdict("good", (ending + "It was still improving." * more).strip())
    return (
        Verdict("good", "Still improving.") if improving else Verdict("neutral", "Levelling off.")
    )


def _jumps_about(errors: np.ndarray, baseline: float) -> bool:
    """Rises that matter beside the error of guessing, in many of the latest epochs."""
    latest = errors[-12:]
    if len(latest) >= 2 and latest[-1] > 3 * baseline and latest[-1] > 0.9 * latest[0]:
        return True
    rises = np.diff(latest) > np.maximum(0.1 * latest[:-1], 0.03 * baseline)
    return len(latest) >= 6 and bool(rises.mean() > 0.25)


def _ending(trainer: Trainer) -> str:
    kept = f" Kept the best weights, from epoch {trainer.best_epoch:,}." * trainer.keeps_best()
    return {
        "settled": f"Stopped: no longer improving.{kept} ",
        "epochs": "Finished the epochs. ",
        "target": "Reached the target error. ",
        "asked": f"Stopped.{kept} ",
    }.get(trainer.stop or "", "")
