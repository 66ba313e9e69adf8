"""Where the parts of a panel begin, and which origins in them are learnt.

An origin is the first step that an example predicts. Parts go by age: see `Panel.ages`.
"""

import numpy as np

from nnsim.data.series.panel import Panel
from nnsim.data.series.series import Series
from nnsim.data.series.windowing import Cuts, Windowing
from nnsim.data.split import Split
from nnsim.tensors import Array, Rows

TINY = 20  # with fewer values than this, none can be spared
SPLIT = Split(validation=0.15, test=0.2)
MOST_EXAMPLES, MOST_AHEAD = 400_000, 400
_MOST_VALIDATED, _MOST_TESTED = 5000, 20_000  # origins, among many series
_MOST_TARGETS = 1_000_000  # of one series' validation part, which are all held at once
_NEW = 8  # times shorter
_ENOUGH = 1000  # values, to judge by


def typical_length(panel: Panel) -> int:
    """The median, without those that are new: far shorter than the series of a typical value."""
    lengths = np.sort(panel.lengths)
    usual = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
    return int(np.median(lengths[lengths >= usual / _NEW]))


def choose_cuts(panel: Panel, ahead: int, shares: Split = SPLIT) -> Cuts:
    """Shares of the typical length. Unless those are set, many series keep one horizon and two."""
    if panel.lengths.sum() < TINY:
        return Cuts(0, 0)
    length = typical_length(panel)
    test = length - int(length * (1 - shares.test) + 1e-9)
    validation = round(length * shares.validation)
    enough = max(ahead, _ENOUGH // len(panel))
    if len(panel) > 1 and shares.test == SPLIT.test:
        test = min(test, 2 * enough)
    if len(panel) > 1 and shares.validation == SPLIT.validation:
        validation = min(validation, enough)
    return Cuts(test + validation, test)


def cuts_at(series: Series, validation_from: int, test_from: int) -> Cuts:
    """For one series whose parts begin at these points."""
    ends = (series.steps[point - 1] + 1 if point else 0 for point in (validation_from, test_from))
    return Cuts(*(max(int(series.panel.presents[0] - end), 0) for end in ends))


def after_gap(panel: Panel) -> Array:
    """For each step: whether the two before it are both missing. One alone, a holiday, is usual."""
    missing = np.concatenate([[False, False], np.isnan(panel.values[:, 0])])
    return np.asarray(missing[:-2] & missing[1:-1])


def origins_between(panel: Panel, encoding: Windowing, oldest: int | None, newest: int) -> Rows:
    """The steps with a target and enough before them, whose ages are over `newest`."""
    steps = np.arange(len(panel.values))
    usable = ~np.isnan(panel.values[:, 0]) & (steps - panel.starts[panel.owners] >= encoding.needs)
    usable &= panel.ages > newest
    return steps[usable if oldest is None else usable & (panel.ages <= oldest)]


def training_origins(panel: Panel, encoding: Windowing, newest: int) -> Rows:
    """With relative values, the latest ten horizons of each series, as far as that is enough."""
    origins = _learnable(panel, encoding, None, newest)
    if encoding.relative:
        owners = panel.owners[origins]
        # A spread from two or three values would blow the targets up.
        least = min(encoding.span // 4, (typical_length(panel) - newest) // 3)
        later = np.searchsorted(owners, owners, "right") - np.arange(len(origins))
        latest = max(10 * encoding.ahead, 50_000 // len(panel))
        origins = origins[(later <= latest) & (origins - panel.starts[owners] >= least)]
    return _thinned(origins, MOST_EXAMPLES) if len(panel) > 1 else origins


def validation_origins(panel: Panel, encoding: Windowing, oldest: int, newest: int) -> Rows:
    origins = _learnable(panel, encoding, oldest, newest)
    if len(panel) > 1:
        return _thinned(origins, _MOST_VALIDATED)
    return origins if encoding.stepwise else _thinned(origins, _MOST_TARGETS // encoding.ahead)


def latest_origins(panel: Panel, encoding: Windowing, oldest: int) -> Rows:
    """Those of the test part."""
    origins = origins_between(panel, encoding, oldest, 0)
    return _thinned(origins, _MOST_TESTED) if len(panel) > 1 else origins


def _learnable(panel: Panel, encoding: Windowing, oldest: int | None, newest: int) -> Rows:
    origins = origins_between(panel, encoding, oldest, newest)
    if not encoding.relative:  # a change across a long gap would be an outlier
        origins = origins[~after_gap(panel)[origins]]
    if encoding.stepwise:  # only whole horizons
        origins = origins[panel.ages[origins] >= newest + encoding.ahead]
        gaps = np.concatenate([[0], np.isnan(panel.values[:, 0]).cumsum()])
        origins = origins[gaps[origins + encoding.ahead] == gaps[origins]]
    return origins


def _thinned(origins: Rows, most: int) -> Rows:
    """At random, as every seventh origin might always be a Monday."""
    if len(origins) <= most:
        return origins
    return np.sort(np.random.default_rng(0).choice(origins, most, replace=False))
