"""Guesses which hundred years a column's two-digit years are in."""

import re
from datetime import date

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns.dates import FIRST_YEAR

_PAST = re.compile(r"birth|born|geb|naiss|nacim|death|died|(?<![a-z])dob(?![a-z])", re.IGNORECASE)
_FUTURE = re.compile(
    r"matur|expir|retire|deadline|(?<![a-z])(due|ends?|until)(?![a-z])", re.IGNORECASE
)
_AHEAD = 15  # years from now; a later date is unlikely, unless the column's name says otherwise
_BEHIND = 60  # years before now that the hundred may end
_PULL = 0.2  # years of span that it costs to end them one year further from now


def guess_first_year(name: str, days: NDArray[np.float64]) -> int:
    """From the dates as FIRST_YEAR gives them, which stays unless some are far in the future.

    Otherwise the century turns where that leaves the years closest together. They are put in the
    middle of the hundred, so that new rows may be a little earlier or later.
    """
    known = np.floor(days[~np.isnan(days)]).astype(np.int64).astype("M8[D]")
    years, now = np.unique(known.astype("M8[Y]").astype(np.int64)) + 1970, date.today().year
    latest = now if _PAST.search(name) else now + _AHEAD
    if _FUTURE.search(name) or not (years > latest).any():
        return FIRST_YEAR
    ends = np.arange(now - _BEHIND, latest + 1)
    readings = ends[:, None] - (ends[:, None] - years) % 100  # (ends, years)
    best = readings[np.argmin(np.ptp(readings, axis=1) + _PULL * np.abs(ends - now))]
    return int(best.min() - (99 - np.ptp(best)) // 2)
