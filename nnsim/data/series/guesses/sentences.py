"""What was guessed about a series, in words, with the way to change each guess."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nnsim.data.columns.dates import FIRST_YEAR
from nnsim.data.options import DataOptions
from nnsim.data.series.calendar import DAY, Calendar
from nnsim.data.series.guesses.counts import names_a_level
from nnsim.data.series.series import Series
from nnsim.data.tables.summary import counted

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OTHER_WAY = {"sum": ("mean", "Average them"), "mean": ("sum", "Add them up")}


class Guess(NamedTuple):
    text: str
    advice: str  # for the command line
    mends: dict[str, dict[str, object]]  # by what a button says: new fields for the `Columns`
    option: str = ""  # with this option given, it is no guess


def guesses(series: Series) -> list[Guess]:
    return [*_of_time(series), *_of_rows(series), *_of_plan(series)]


def guess_sentences(series: Series, options: DataOptions) -> list[str]:
    """For the command line."""
    return [f"{g.text} {g.advice}" for g in guesses(series) if options.get(g.option) is None]


def _of_time(series: Series) -> Iterator[Guess]:
    columns = series.columns
    if columns.parts:
        text = f"The time is made of {_listed([columns.time or '', *columns.parts.values()])}."
        yield Guess(text, "Leave one out with --ignore.", {})
    if (first := columns.first_year) != FIRST_YEAR:
        yield Guess(
            f"Its two-digit years are read as {first} to {first + 99}.",
            "Change that with --first-year.",
            {f"Read them as {FIRST_YEAR} to {FIRST_YEAR + 99}": {"first_year": FIRST_YEAR}},
            "first_year",
        )
    if times := _open_times(series.calendar):
        yield Guess(
            f"The rows keep to {times}, and so does the forecast.",
            "For all hours and days, give --hours all.",
            {"Use all hours and days": {"hours": "all"}},
            "hours",
        )
    if series.clock_changes and columns.clock_changes:
        yield Guess(
            f"The clock went back {counted(series.clock_changes, 'time')}. "
            "An hour that it repeated counts as two hours.",
            "To count it as one, give --no-clock-changes.",
            {"Count it as one": {"clock_changes": False}},
            "clock_changes",
        )


def _of_rows(series: Series) -> Iterator[Guess]:
    columns, name = series.columns, series.names[0]
    absent = f"{counted(series.absent_steps, series.calendar.step_name)} with no row"
    if columns.absent == "zero" and series.absent_steps:
        yield Guess(
            f'"{name}" is taken to be zero for {absent}.',
            "If those values are unknown, give --absent missing.",
            {"Treat them as missing": {"absent": "missing"}},
            "absent",
        )
    elif series.absent_steps and not (names_a_level(name) or (series.values[:, 0] <= 0).any()):
        yield Guess(
            f'"{name}" is taken to be unknown for {absent}.',
            "If it was zero then, give --absent zero.",
            {"Treat them as zero": {"absent": "zero"}},
            "absent",
        )
    if series.repeated_times and columns.group_by and columns.group is None:
        text = f'The series of each "{columns.group_by}" are added up into one.'
        yield Guess(text, "To keep them apart, give --group.", {}, "sum")
    elif series.repeated_times:
        other, button = _OTHER_WAY[columns.repeats]
        advice = f"Change that with --repeats {other}."
        yield Guess(series.merging, advice, {button: {"repeats": other}}, "repeats")


def _of_plan(series: Series) -> Iterator[Guess]:
    if planned := series.columns.planned:
        one, steps = len(planned) == 1, series.panel.plan_length
        reach = f" The plan covers {counted(steps, series.calendar.step_name)}." * (steps > 0)
        yield Guess(
            f"{_listed(planned)} {'is' if one else 'are'} taken to be known ahead.{reach}",
            "Choose with --planned, or give --planned none.",
            {"Use no plan": {"planned": (), "levels": {}}},
            "planned",
        )


def _open_times(calendar: Calendar) -> str:
    """Such as `09:00 to 17:00 on Monday to Friday`, or nothing if it never closes."""
    days, seconds = np.divmod(np.array(calendar.slots, int), DAY)
    used = np.unique(days).tolist() or [i for i in range(7) if calendar.weekdays[i] == "1"]
    parts = []
    if len(seconds) and len(np.unique(seconds)) * calendar.step < 0.999:
        ends = (f"{each // 3600:02}:{each // 60 % 60:02}" for each in (min(seconds), max(seconds)))
        parts.append("the hours from {} to {}".format(*ends))
    if len(used) < 7:
        run = len(used) > 2 and used[-1] - used[0] == len(used) - 1
        names = [_DAYS[day] for day in used]
        parts.append(f"{names[0]} to {names[-1]}" if run else _listed(names, ""))
    return ", ".join(parts) or "their opening hours" * bool(calendar.slots)


def _listed(names: Sequence[str], quote: str = '"') -> str:
    *first, last = (f"{quote}{name}{quote}" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
