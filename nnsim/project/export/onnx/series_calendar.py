"""A series' calendar as ONNX operators. Times are float64 days since 1970."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.series.calendar import DAY, Calendar, month_starts
from nnsim.data.series.windowing import Cycle
from nnsim.project.export.onnx.builder import Builder, Tensor

f64 = np.float64
_ERA = 146_097  # days in 400 years, after which dates and weekdays repeat
_IN_ERA = {"M": 4800, "Y": 400}  # months and years


def _parted(b: Builder, days: Tensor) -> tuple[Tensor, Tensor]:
    """The day of the era, and the time of day. A missing time counts as 1970-01-01."""
    days = b("Where", b("IsNaN", days), f64(0), days)
    days = b("Add", days, f64(5 * _ERA))  # so that a cast rounds down before 1970 too
    whole = b.cast(b("Add", days, f64(1e-9)), np.int64)
    return b("Mod", whole, _ERA), b("Sub", days, b.cast(whole, f64))


def _weekdays(b: Builder, dates: Tensor) -> Tensor:
    return b("Mod", b("Add", dates, 3), 7)


def _period(b: Builder, dates: Tensor, unit: str) -> tuple[Tensor, Tensor]:
    """Each date's month or year of the era, and the days on which all of those start."""
    count = _IN_ERA[unit]
    starts = b.constant(np.arange(count + 1).astype(f"M8[{unit}]").astype("M8[D]").astype("i8"))
    # Three days later, the estimate from their mean length is right or one too high.
    place = b("Min", b("Div", b("Mul", b("Add", dates, 3), count), _ERA), count - 1)
    early = b("Less", dates, b("Gather", starts, place))
    return b("Sub", place, b.cast(early, np.int64)), starts


def step_after(b: Builder, calendar: Calendar, time: Tensor) -> Tensor:
    """See `Calendar.shifted`. Each is (1,), and the answer may be some eras off."""
    date, hour = _parted(b, time)
    if calendar.slots:
        slots = np.array(calendar.slots) / DAY
        now = b("Add", b.cast(_weekdays(b, date), f64), hour)
        passed = b.total(b.cast(b("Less", slots - 0.5 / DAY, now), np.int64))
        return b("Add", time, b("Sub", b("Gather", np.append(slots, slots[0] + 7), passed), now))
    if calendar.unit == "month":
        months, (place, starts) = month_starts(np.arange(_IN_ERA["M"])), _period(b, date, "M")
        if calendar.second_day:  # the table then has two places for each month
            late = b("GreaterOrEqual", b("Sub", date, b("Gather", starts, place)), calendar.day)
            place = b("Add", b("Mul", place, 2), b.cast(late, np.int64))
            months = np.add.outer(months, [0, calendar.day]).ravel()
        following = calendar.shifted(months, np.ones(len(months), np.int64))
        return b("Where", b("IsNaN", time), time, b("Gather", following, place))
    week = np.arange(7.0) - 3  # from Monday
    gaps = calendar.shifted(week, np.ones(7, np.int64)) - week
    return b("Add", time, b("Gather", gaps, _weekdays(b, date)))


def cycle_inputs(b: Builder, days: Tensor, cycles: Sequence[Cycle]) -> list[Tensor]:
    """See `calendar_inputs`. Blocks of (times, inputs), for `days` of (times,)."""
    dates, hours = _parted(b, b.column(days))

    def waves(turns: Tensor, count: int) -> list[Tensor]:
        angles = b.cast(b("Mul", turns, 2 * np.pi * np.arange(1, count + 1)), np.float32)
        return [b("Sin", angles), b("Cos", angles)]

    def share(unit: str) -> Tensor:
        place, starts = _period(b, dates, unit)
        start, stop = (b("Gather", starts, b("Add", place, later)) for later in (0, 1))
        return b("Div", *(b.cast(b("Sub", each, start), f64) for each in (dates, stop)))

    inputs = []
    for cycle in cycles:
        if cycle == "hour":
            inputs += waves(hours, 6)
        elif cycle == "weekday":
            inputs.append(b.cast(b("Equal", _weekdays(b, dates), np.arange(7)), np.float32))
        else:
            inputs += waves(share("M"), 4) if cycle == "day" else waves(share("Y"), 3)
    return inputs
