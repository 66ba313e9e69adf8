"""Finds the calendar of times as people record them: with gaps, business days and opening hours."""

import numpy as np

from nnsim.data.series.calendar import DAY, Calendar, week_and_second, weekday
from nnsim.tensors import Array, Rows

_LEAST_FILL = 0.35  # with fewer of its steps recorded, a window would be mostly filling
_RARE = 0.05  # of the usual count: a shop that opens on one Sunday a year is closed on Sundays
_HOUR = 1 / 24


def find_calendar(times: Array, dated: bool, closes: bool = True, sparse: bool = False) -> Calendar:
    """For ascending, distinct times.

    If it `closes`, hours and weekdays that have no rows are no steps. If it is `sparse`, most
    steps may have no row.
    """
    if len(times) < 2:
        return Calendar(unit="day" if dated else "number")
    usual = (dated and Calendar.twice_a_month(times)) or Calendar.fitted(times, dated)
    # Where many steps have no row, the usual gap is several steps long.
    finest = Calendar.fitted(times, dated, quantile=0.05)
    calendar = finest if _fits(finest, times) and not _fits(usual, times) else usual
    if calendar.unit == "weekday":
        calendar = Calendar(unit="day")
    if closes and calendar.unit == "day" and calendar.step < 7:
        opened = (_business_days if calendar.step >= 1 else _opening_hours)(calendar, times)
        least = 1.03 * calendar.fill(times) if _fits(calendar, times) else 0.9
        calendar = opened if opened.fill(times) > least else calendar
    fill = calendar.fill(times)
    gappy = _fits(calendar, times) and (sparse or not closes or fill >= _LEAST_FILL)
    return calendar.changed(regular=gappy or (fill >= 2 / 3 and calendar.is_even(times)))


def _fits(calendar: Calendar, times: Array) -> bool:
    """Whether nearly all the times are whole steps apart."""
    gaps = np.diff(calendar.counts(times))
    return bool(np.mean((np.abs(gaps - gaps.round()) < 0.1) & (gaps > 0.5)) >= 0.97)


def _in_use(counts: Rows) -> Array:
    return np.asarray(counts > _RARE * np.median(counts[counts > 0]))


def _open_days(times: Array) -> Array:
    """(7,). A weekday is closed only if it is too unlikely to have had no row by chance."""
    days = np.unique(np.floor(times))
    used, span = _in_use(np.bincount(weekday(days), minlength=7)), days[-1] - days[0] + 1
    fill = min(len(days) / (span * used.mean()), 1)
    return used if span > 10 and (1 - fill) ** (span / 7) < 0.005 else np.ones(7, bool)


def _business_days(calendar: Calendar, times: Array) -> Calendar:
    if (used := _open_days(times)).all():
        return calendar
    return Calendar(unit="weekday", weekdays="".join("01"[int(each)] for each in used))


def _opening_hours(calendar: Calendar, times: Array) -> Calendar:
    seconds, span = week_and_second(times)[1], times[-1] - times[0]
    hours, counts = np.unique(seconds % DAY, return_counts=True)
    if len(hours) > 1440 or np.median(counts) < 3:
        return calendar
    slots = (DAY * np.flatnonzero(_open_days(times))[:, None] + hours[_in_use(counts)]).ravel()
    seen = np.bincount(seconds, minlength=7 * DAY)[slots]
    used = _in_use(seen)
    # Some days may have shorter hours, unless those could have had no row by chance.
    fill = min(seen[used].sum() / max(used.sum() * span / 7, 1), 1)
    if span > 13 and len(slots) * (1 - fill) ** (span / 7) < 0.05:
        slots = slots[used]
    opened = calendar.changed(slots=slots.tolist())
    return opened if opened.fill(times) >= min(_LEAST_FILL, 2 * calendar.fill(times)) else calendar


def clock_repeats(times: Array, owners: Rows) -> Array:
    """For times in order within each series: which are in an hour that the clock showed twice.

    Clocks go back in the small hours of a weekend (Friday in a few countries), in autumn on either
    side of the equator. Each time of that hour then comes twice, and the hours around it once.
    """
    same = (np.diff(times) == 0) & (np.diff(owners) == 0)
    found = np.zeros(len(times), bool)
    if not len(rows := np.flatnonzero(_either_end(same))):
        return found
    hours = hour_starts(times[rows])
    months = np.floor(hours).astype("M8[D]").astype("M8[M]").astype(np.int64) % 12 + 1
    likely = np.isin((hours % 1 * 24).round(), (23, 0, 1, 2, 3))
    likely &= np.isin(months, (2, 3, 4, 9, 10, 11)) & (weekday(hours + _HOUR) >= 4)
    thrice = np.flatnonzero(same[1:] & same[:-1]) + 1
    likely &= ~np.isin(times[rows], times[thrice])
    # With the hours around it repeated too, those rows were simply entered twice.
    distinct = np.unique(hours)
    crowded = distinct[_either_end(np.diff(distinct) < 4 * _HOUR)]
    # Daily rows are all at midnight, and the clock does not repeat a day.
    after = np.minimum(rows + 2, len(times) - 1)
    hourly = np.median(np.abs(times[after] - times[np.maximum(rows - 2, 0)])) < 5 * _HOUR
    found[rows] = likely & ~np.isin(hours, crowded) & hourly & (len(distinct) < len(times) / 24)
    return found


def _either_end(pairs: Array) -> Array:
    """For a fact about each two neighbours: which items are one of such a two."""
    return np.asarray(np.append(pairs, False) | np.append(False, pairs))


def hour_starts(times: Array) -> Array:
    return np.asarray(np.floor(times * 24 + 1e-6) / 24)
