"""Guesses how a column of dates is read, and which inputs it gives."""

from nnsim.data.columns.dates import FIRST_YEAR
from nnsim.data.split import TINY
from nnsim.data.table import Column
from nnsim.data.tables.calendar import cycles_in


def date_meaning(column: Column, of_birth: bool) -> dict[str, object]:
    """Its settings. The weekday and season of a birth say nothing, nor do those of a few rows."""
    first, notes = column.first_year, []
    if column.holds_months:
        notes.append("Its numbers are read as a year and a month.")
    if first != FIRST_YEAR:
        notes.append(f"Its two-digit years are read as {first} to {first + 99}.")
    calendar = len(column) >= TINY and not of_birth
    if calendar and not column.problem:
        cycles = cycles_in(column.days(first_year=first, local=True))
        listed = " and ".join(", ".join(cycles).rsplit(", ", 1))
        notes += [f"It also gives the {listed}."] * bool(cycles)
    if not (calendar or column.type == "date"):
        return {}
    return {"type": "date", "calendar": calendar, "first_year": first, "note": " ".join(notes)}
