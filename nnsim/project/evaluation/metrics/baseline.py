"""What every kind of score says alike: how it stands to its baseline, and its mean over folds."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from nnsim.data.targets import UNNAMED, Target

CLEAR_GAIN = 0.05  # a smaller share of the baseline's error is easily luck
Standing = tuple[bool, str]
"""Whether the network clearly beats the baseline, and a sentence that says how they compare."""


def against_baseline(error: float, baseline: float, mistakes: bool = False) -> Standing:
    """Of mean absolute errors or, with `mistakes`, of counts or shares of wrong answers."""
    if not error < baseline:
        return False, "The network does not beat the baseline."
    gain = 1 - error / baseline
    if gain < CLEAR_GAIN:
        return False, "The network is barely better than the baseline."
    percent = int(round(100 * gain, 6))  # rounded down: 100% is said only where no error is left
    if not mistakes:
        return True, f"The network's error is {percent}% smaller than the baseline's."
    if not error:
        return True, "The network makes no mistakes on these examples."
    return True, f"The network makes {percent}% fewer mistakes than the baseline."


def mean_and_std(
    values: Sequence[float],
    spell: Callable[[float], str],
    spell_std: Callable[[float], str] | None = None,
) -> str:
    """The mean and, of several, their standard deviation."""
    mean = spell(float(np.mean(values)))
    if len(values) < 2:
        return mean
    return f"{mean} ± {(spell_std or spell)(float(np.std(values, ddof=1)))}"


def named(target: Target, figure: str) -> str:
    """A figure, under the target's name if that says anything."""
    return figure if target.name == UNNAMED else f"{target.name}: {figure}"


def short_headline(headline: str, targets: Sequence[Target]) -> str:
    """For a column of headlines: abbreviated, and without the name of an only target."""
    if len(targets) == 1:  # headlines saved by 0.1.0 have no colon, and end with "on average"
        headline = re.sub(rf"^{re.escape(targets[0].name)}:? ", "", headline)
    short = headline.replace(" on average", "").replace("mean absolute error", "MAE")
    return short.replace(" at a threshold of ", " at ")


def at_threshold(threshold: float) -> str:
    """To follow a figure, since it holds at that threshold only."""
    return f" at a threshold of {threshold * 100:g}%" * (threshold != 0.5)
