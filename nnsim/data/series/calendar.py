"""The rhythm of a series' times: what one step is, where steps are missing, and what comes next."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from nnsim.data.dates import spell_date
from nnsim.data.targets import plain_number
from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

MEAN_MONTH = 30.44  # days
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


class Calendar(Settings):
    """Times are days since 1970, or plain numbers such as years."""

    unit: Literal["number", "day", "weekday", "month"] = "number"
    step: Annotated[float, Field(gt=0)] = 1.0  # in units
    weekdays: Annotated[str, Field(pattern="^[01]{7}$")] = "1111111"  # those in use, from Monday
    day: int = 1  # of the month; 31 is always the last
    regular: bool = True  # if not, each row is one step, however far it is from the last
    fingerprinted = "unit step weekdays day regular"

    @classmethod
    def of(cls, times: Array, dated: bool) -> Self:
        """For ascending, distinct times."""
        calendar = cls._fitted(times, dated) if len(times) > 1 else cls()
        gaps = np.diff(calendar._counts(times))
        # Readings from office hours alone would be mostly filling.
        dense = gaps.clip(max=_LONGEST_GAP).sum() <= 1.5 * len(gaps)
        return calendar.changed(regular=bool(dense) and calendar.is_even(times))

    @classmethod
    def _fitted(cls, times: Array, dated: bool) -> Self:
        gaps = np.diff(times)
        usual = float(np.quantile(gaps, 0.5, method="lower"))
        if not dated:
            return cls(step=float(f"{gaps[np.abs(gaps / usual - 1) < 0.2].mean():.9g}"))
        months = round(usual / MEAN_MONTH)
        if months and abs(usual - MEAN_MONTH * months) < 2.2:
            days = np.floor(times) - month_starts(_months(times)) + 1
            ends = (_months(times + 1) > _months(times)).mean() > 0.5
            return cls(unit="month", step=months, day=31 if ends else int(np.median(days)))
        if usual == 1 and times[-1] - times[0] >= 10:
            used = np.bincount((np.floor(times).astype(np.int64) + 3) % 7, minlength=7) > 0
            if not used.all():
                return cls(unit="weekday", weekdays="".join("01"[int(each)] for each in used))
        return cls(unit="day", step=max(round(usual * 86_400_000), 1) / 86_400_000)

    @property
    def dated(self) -> bool:
        return self.unit != "number"

    @property
    def season(self) -> int | None:
        """The steps in a year, a week or a day: the shortest that holds several."""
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
        gaps = np.diff(self._counts(times))
        return bool(np.count_nonzero(np.abs(gaps - 1) < 0.2) >= 0.7 * len(gaps))

    def steps(self, times: Array) -> Rows:
        """Each time's step from 0, leaving room for those that are absent."""
        if not self.regular:
            return np.arange(len(times))
        gaps = np.diff(self._counts(times)).round().clip(1, _LONGEST_GAP).astype(np.int64)
        return np.concatenate([[0], gaps.cumsum()])[: len(times)]

    def after(self, time: float, count: int) -> Array:
        """The times of the next steps."""
        ahead, last = np.arange(1, count + 1), np.array([time])
        if self.unit == "month":
            months = _months(last) + ahead * int(self.step)
            times = np.minimum(month_starts(months) + self.day, month_starts(months + 1)) - 1
        elif self.unit == "weekday":
            dates = np.busday_offset(_dates(last), ahead, "backward", self.weekdays)
            times = dates.astype(np.float64) + time % 1
        else:
            times = time + ahead * self.step
        if self.dated and times[-1] > _LAST_DAY:
            raise NnsimError("That would go past the year 9999. Ask for fewer steps.")
        return np.asarray(times)

    def spell(self, time: float) -> str:
        return spell_date(time) if self.dated else plain_number(time, 12)

    def _counts(self, times: Array) -> Array:
        if self.unit == "month":
            return _months(times) / self.step
        if self.unit == "weekday":
            return np.asarray(np.busday_count(_EPOCH, _dates(times), self.weekdays))
        return times / self.step
