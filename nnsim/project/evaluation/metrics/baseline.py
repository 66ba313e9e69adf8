"""What every kind of score says alike: how it stands to its baseline, and its mean over folds."""

from collections.abc import Callable, Sequence

import numpy as np

CLEAR_GAIN = 0.05  # a smaller share of the baseline's error is easily luck
Standing = tuple[bool, str]
"""Whether the network clearly beats the baseline, and a sentence that says how they compare."""


def against_baseline(error: float, baseline: float, mistakes: bool = False) -> Standing:
    """The errors are sizes of misses or, with `mistakes`, counts or shares of wrong answers."""
    if not error < baseline:
        return False, "The network does not beat the baseline."
    gain = 1 - error / baseline
    if gain < CLEAR_GAIN:
        return False, "The network is barely better than the baseline."
    # Rounded down, so that 100% is said only where no error is left.
    percent = int(round(100 * gain, 6))
    if not mistakes:
        return True, f"The network's error is {percent}% smaller than the baseline's."
    if not error:
        return True, "The network makes no mistakes on these examples."
    return True, f"The network makes {percent}% fewer mistakes than the baseline."


def mean_and_spread(
    values: Sequence[float],
    spell: Callable[[float], str],
    spell_spread: Callable[[float], str] | None = None,
) -> str:
    """The mean and, of several, their standard deviation."""
    mean = spell(float(np.mean(values)))
    if len(values) < 2:
        return mean
    return f"{mean} ± {(spell_spread or spell)(float(np.std(values, ddof=1)))}"


def at_threshold(threshold: float) -> str:
    """To follow a figure, since it holds at that threshold only."""
    return f" at a threshold of {threshold * 100:g}%" * (threshold != 0.5)


def threshold_figure(threshold: float) -> dict[str, float]:
    return {"threshold": threshold} if threshold != 0.5 else {}
