"""Whether a number target is learnt as its logarithm, and whether its answers stay above zero."""

import re
from typing import Literal

import numpy as np

from nnsim.data.split import TINY
from nnsim.data.targets import NumberTarget, TagsTarget, Target
from nnsim.errors import NnsimError
from nnsim.tensors import Array

Transform = Literal["auto", "log", "non-negative", "none"]

_SKEWNESS = 2.0  # that of the exponential distribution
_TAIL = 4.0  # times the median, that the largest twentieth of the values must pass
_ENDS = 0.02, 1.0  # the quantiles of the positive values that give the shift and the knee
_SIGNED = re.compile(
    r"(?<![a-z])(temp|temperature|celsius|fahrenheit|°[cf]|profit|balance|change|growth|delta"
    r"|diff|difference|anomaly|lat|latitude|lon|longitude)s?(?![a-z])"
)
"""Quantities that can be negative, even if these values happen not to be."""
_AMOUNT = re.compile(r"(?<![a-z])(cost|price|fee|due|owed|salary|wage|pay|count|duration)s?$")
"""As the last word, these say what is measured: `oil_change_cost` is a cost."""
_CLEAR = 0.25  # standard deviations above zero; values that come closer seem to be stopped by it


def guess_transform(name: str, values: Array) -> Transform:
    """From the training values. A few of them say nothing of what others could be."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    if len(values) < TINY or values.min() < 0:
        return "none"
    if _is_skewed(values):
        return "log"
    signed = _SIGNED.search(words) and not _AMOUNT.search(words)
    return "none" if signed and values.min() > _CLEAR * values.std() else "non-negative"


def _is_skewed(values: Array) -> bool:
    """With a long tail, rather than a few outliers. Mostly zeros would only teach it to say 0."""
    positive = values[values > 0]
    if len(positive) <= len(values) / 2:
        return False
    median, tail = np.quantile(positive, [0.5, 0.95])
    if tail < _TAIL * median:
        return False
    centred = (positive - positive.mean()) / positive.max()
    return bool(np.mean(centred**3) > _SKEWNESS * centred.std() ** 3)


def transformed_target(name: str, values: Array, transform: Transform) -> NumberTarget:
    """Fitted to the training values, but not yet scaled."""
    transform = guess_transform(name, values) if transform == "auto" else transform
    target = NumberTarget(name=name, offset=0, scale=1, mean=float(values.mean()))
    if transform != "log":
        return target if transform == "none" else target.changed(lowest=0)
    if values.min() < 0 or not values.any():
        raise NnsimError(
            f'The target "{name}" has no logarithm, as its values are negative or all 0. Choose '
            "another transform."
        )
    # Rounded, so that no example's own value is kept.
    shift, large = (float(f"{each:.0e}") for each in np.quantile(values[values > 0], _ENDS))
    # Zeros lie far below the other logarithms, and would drag a mean down with them.
    zeros = bool(np.mean(values == 0) > 0.01)
    return target.changed(shift=shift, knee=large + shift, lowest=0, median=zeros)


def target_note(target: Target) -> str:
    """What was guessed or chosen about a target. Empty for one that is learnt just as it is."""
    if isinstance(target, TagsTarget):
        several = f'"{target.name}" lists tags: an answer may have several of the {target.width}.'
        return several + " An empty cell means no tags." * target.optional
    if not isinstance(target, NumberTarget) or target.lowest is None:
        return ""
    if target.shift is None:
        return f'No answer for "{target.name}" is below 0.'
    return (
        f'"{target.name}" is learnt as its logarithm, which suits skewed values: small and large '
        "ones then have a like percentage error, and no answer is below 0."
    )
