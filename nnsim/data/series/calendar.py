"""The rhythm of a series' times: what one step is, where steps are missing, and what comes next."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from nnsim.data.columns.dates import spell_date
from nnsim.data.targets import plain_number
from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

MEAN_MONTH = 30.44  # days
DAY = 86_400  # seconds
_EPOCH = np.datetime64(0, "D")
_LAST_DAY = 2_932_896  # 9999-12-31
_LONGEST_GAP = 1000  # steps; filling a longer one would tell a window nothing more
_STEP_NAMES = {("month", 1): "month", ("month", 3): "quarter", ("month", 12): "year"}
_STEP_NAMES |= {("day", 1): "hour", ("day", 24): "day", ("day", 168): "week"}  # by hours


def _dates(days: Array) -> Array:
    return np.floor(days).astype("datetime64[D]")


def _months(days: Array) -> Array:
    return _dates(days).astype("datetime64[M]").astype(np.int64)


def month_starts(months: Array) -> Array:
    """Days since 1970, for months since 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)


def weekday(days: Array) -> Rows:
    """0 for Monday."""
    return np.asarray((np.floor(days).astype(np.int64) + 3) % 7)


def week_and_second(days: Array) -> tuple[Rows, Rows]:
    """Each time's week, and its seconds since that Monday began."""
    return np.divmod(np.round((days + 3) * DAY).astype(np.int64), 7 * DAY)


class Calendar(Settings):
    """Times are days since 1970, or plain numbers such as years."""

    unit: Literal["number", "day", "weekday", "month"] = "number"
    step: Annotated[float, Field(gt=0)] = 1.0  # in units
    weekdays: Annotated[str, Field(pattern="^[01]{7}$")] = "1111111"  # those in use, from Monday
    day: int = 1  # of the month; 31 is always the last
    second_day: int = 0  # with two steps in a month, such as the 1st and the 15th
    regular: bool = True  # if not, each row is one step, however far it is from the last
    # Opening hours: the steps of a week, in seconds since Monday began. With none, all are steps.
    slots: tuple[Annotated[int, Field(ge=0, lt=7 * DAY)], ...] = ()
    fingerprinted = "unit step weekdays day regular"

    @classmethod
    def of(cls, times: Array, dated: bool) -> Self:
        """For ascending, distinct times."""
        calendar = cls.fitted(times, dated) if len(times) > 1 else cls()
        return calendar.changed(regular=calendar.fill(times) >= 2 / 3 and calendar.is_even(times))

    @classmethod
    def fitted(cls, times: Array, dated: bool, quantile: float = 0.5) -> Self:
        """With this quantile of the gaps between the times as its step."""
        gaps = np.diff(times)
        usual = float(np.quantile(gaps, quantile, method="lower"))
        if not dated:
            return cls(step=float(f"{gaps[np.abs(gaps / usual - 1) < 0.2].mean():.9g}"))
        months = round(usual / MEAN_MONTH)
        if months and abs(usual - MEAN_MONTH * months) < 2.2:
            days = np.floor(times) - month_starts(_months(times)) + 1

            ends = (_months(times + 1) > _months(times)).mean() > 0.5
            return cls(unit="month", step=months, day=31 if ends else int(np.median(days)))
        if usual == 1 and times[-1] - times[0] >= 10:
            used = np.bincount(weekday(times), minlength=7) > 0
            if not used.all():
                return cls(unit="weekday", weekdays="".join("01"[int(each)] for each in used))
        return cls(unit="day", step=max(round(usual * 86_400_000), 1) / 86_400_000)

    @classmethod
    def twice_a_month(cls, times: Array) -> Self | None:
        """If the times keep to two days of the month, which fortnights would drift away from."""
        last = _months(times + 1) > _months(times)
        days = np.unique(np.where(last, 31, times - month_starts(_months(times)) + 1))
        if len(times) < 6 or len(days) != 2 or (days % 1).any() or not 10 <= np.ptp(days) <= 20:
            return None
        return cls(unit="month", step=0.5, day=int(days[0]), second_day=int(days[1]))

    @property
    def dated(self) -> bool:
        return self.unit != "number"

    @property
    def season(self) -> int | None:
        """The steps in a year, a week or a day: the shortest that holds several."""
        if self.slots:  # a day's, if every open day has as many
            daily = np.unique(np.array(self.slots) // DAY, return_counts=True)[1]
            season = int(daily[0]) if daily[0] > 1 and not np.ptp(daily) else len(self.slots)
            return season if season > 1 else None
        if self.unit == "weekday":
            return self.weekdays.count("1")
        if self.unit == "number" or not self.regular:
            return None
        cycles = (12,) if self.unit == "month" else (1, 7, 365.25)
        return next((round(c / self.step) for c in cycles if c / self.step >= 2), None)

    @property
    def step_name(self) -> str:
        if self.unit == "weekday":
            return "business day"
        size = round(self.step * (24 if self.unit == "day" else 1), 3)
        return _STEP_NAMES.get((self.unit, int(size)), "step") if size % 1 == 0 else "step"

    def is_even(self, times: Array) -> bool:
        """Whether most of these times come one step after the last."""
        gaps = np.diff(self.counts(times))
        return bool(np.count_nonzero(np.abs(gaps - 1) < 0.2) >= 0.7 * len(gaps))

    def fill(self, times: Array) -> float:
        """The share of the steps between these times that have one."""
        gaps = np.diff(self.counts(times))
        return len(gaps) / max(float(gaps.clip(max=_LONGEST_GAP).sum()), 1e-9) if len(gaps) else 1.0

    def steps(self, times: Array, apart: bool = True) -> Rows:
        """Each time's step from 0, leaving room for those that are absent.

        Unless they are kept `apart`, times that are less than a step apart may share one.
        """
        if not self.regular:
            return np.arange(len(times))
        counts = self.counts(times)
        if not apart:
            return np.asarray((counts - counts[0]).round().astype(np.int64))
        gaps = np.diff(counts).round().clip(1, _LONGEST_GAP).astype(np.int64)
        return np.concatenate([[0], gaps.cumsum()])[: len(times)]

    def after(self, time: float, count: int) -> Array:
        """The times of the next steps."""
        return self.shifted(np.full(count, time), np.arange(1, count + 1))

    def shifted(self, times: Array, steps: Rows) -> Array:
        """Each time, so many steps later or earlier."""
        if self.slots:
            weeks, slots = np.divmod(self.counts(times) + steps, len(self.slots))
            moved = ((7 * weeks - 3) * DAY + np.array(self.slots)[slots]) / DAY
        elif self.unit == "month":
            months, days = _months(times) + steps * int(self.step), np.array(self.day)
            if self.second_day:
                months, second = np.divmod(self.counts(times).astype(np.int64) + steps, 2)
                days = np.where(second, self.second_day, self.day)
            moved = np.minimum(month_starts(months) + days, month_starts(months + 1)) - 1
        elif self.unit == "weekday":
            dates = np.busday_offset(_dates(times), steps, "backward", self.weekdays)
            moved = dates.astype(np.float64) + times % 1
        else:
            moved = times + steps * self.step
        if self.dated and moved.max(initial=0) > _LAST_DAY:
            raise NnsimError("That would go past the year 9999. Ask for fewer steps.")
        return np.where(steps == 0, times, moved)

    def spell(self, time: float) -> str:
        return spell_date(time) if self.dated else plain_number(time, 12)

    def counts(self, times: Array) -> Array:
        """How many steps each time is from a fixed one."""
        if self.slots:
            weeks, seconds = week_and_second(times)
            return weeks * len(self.slots) + np.searchsorted(self.slots, seconds, "right") - 1
        if self.unit == "month":
            second = times - month_starts(_months(times)) >= self.day
            return np.asarray(_months(times) / self.step + second * bool(self.second_day))
        if self.unit == "weekday":
            return np.asarray(np.busday_count(_EPOCH, _dates(times), self.weekdays))
        return times / self.step
