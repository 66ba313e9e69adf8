"""What comes round again in a date: the hour, the weekday and the season."""

from typing import Literal

import numpy as np

from nnsim.tensors import Array

Cycle = Literal["hour", "weekday", "season"]
HOUR, DAY, YEAR = 3600, 86_400, 31_556_952  # seconds
# The cycles with one input for each step: its length, and the names from 1970-01-01 00:00 on.
STEPS = {
    "hour": (HOUR, [f"{hour:02}:00" for hour in range(24)]),
    "weekday": (
        DAY,
        ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"],
    ),
}
# The cycles that are waves: the period and name of each. A wave is a sine and a cosine.
WAVES = {"hour": [(DAY, "time of day")], "season": [(YEAR, "season"), (YEAR // 2, "half-year")]}
_ROWS_PER_HOUR = 10


def seconds_of(days: Array) -> Array:
    """Whole seconds since 1970, so that 08:00 is not 07:59:59.9999."""
    return np.asarray(np.floor(np.nan_to_num(days) * DAY + 0.5), np.int64)


def cycles_in(days: Array) -> tuple[Cycle, ...]:
    """Those that the dates go through. Monthly dates have no weekday that matters."""
    seconds = seconds_of(days[~np.isnan(days)])
    dates = np.unique(seconds // DAY)
    hours = np.count_nonzero(np.bincount(seconds // HOUR % 24))
    months = dates.astype("M8[D]").astype("M8[M]").astype(np.int64) % 12
    monthly = np.median(np.diff(dates)) >= 28 if len(dates) > 1 else True
    found: dict[Cycle, object] = {
        "hour": hours > 2 and len(seconds) >= _ROWS_PER_HOUR * hours,
        "weekday": len(dates) >= 7 and not monthly and np.ptp(dates % 7),
        "season": len(dates) > 3 and np.ptp(dates) >= 300 and np.ptp(months),
    }
    return tuple(cycle for cycle, present in found.items() if present)
