"""The options that say how a table's columns make series."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nnsim.data.options import DataOptions, Option
from nnsim.data.series import holidays
from nnsim.data.series.columns import Columns
from nnsim.data.series.plan import with_planned
from nnsim.data.table import Table
from nnsim.data.tables.columns import find_column
from nnsim.errors import NnsimError

# Each sets the field of `Columns` that has its name.
_FIELDS = {
    "absent": Option("What a step with no row means.", "missing|zero", str),
    "hours": Option("Skip hours and weekdays that never have rows, or not.", "open|all", str),
    "repeats": Option("How a series' rows of one time are combined.", "sum|mean", str),
    "clock_changes": Option("Whether an hour that the clock repeats is two steps.", type=bool),
    "first_year": Option("The earliest year that two digits can mean.", "YEAR", int),
}
OPTIONS = {
    "time": Option("The column that puts it in order.", "COLUMN", str),
    "input": Option("A column that it is predicted from.", "COLUMN", list),
    "group": Option(
        "A column that tells series apart or, with a value, the one group of rows to keep.",
        "COLUMN[=VALUE]",
        list,
    ),
    "sum": Option("Add up the series into one.", type=bool, flag="--sum"),
    "planned": Option("A column that is known ahead, such as a price.", "COLUMN|none", list),
    "holidays": Option("A country whose holidays are an input, such as DE.", "COUNTRY|none", str),
    "calendar": Option("A cycle that is an input.", "hour|weekday|day|year|none", list),
    **_FIELDS,
}


def column_names(table: Table, wanted: Iterable[str | int]) -> tuple[str, ...]:
    return tuple(find_column(table, each).name for each in wanted)


def without_none(words: Sequence[Any]) -> list[Any]:
    return [word for word in words if str(word).casefold() != "none"]


def groups(table: Table, given: Any) -> tuple[tuple[str, ...], dict[str, str]]:
    """The key columns, and the one group to keep. Python may also give {column: value}."""
    known = {column.name for column in table.columns}
    pairs: list[tuple[Any, ...]]
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [
            tuple(each.rsplit("=", 1)) if "=" in str(each) and each not in known else (each, None)
            for each in ([given] if isinstance(given, str) else given)
        ]
    keys = column_names(table, [name for name, group in pairs if group is None])
    kept = [(find_column(table, name).name, str(g)) for name, g in pairs if g is not None]
    if len(kept) > 1:
        raise NnsimError("A series can keep one group. Give one COLUMN=VALUE.")
    return tuple(key for key in dict.fromkeys(keys) if key not in dict(kept)), dict(kept)


def is_summed(columns: Columns) -> bool:
    return columns.group_by is not None and columns.group is None and not columns.keys


def applied(columns: Columns, table: Table, options: DataOptions) -> Columns:
    """With the options that need no new guess."""
    columns = columns.changed(**options.given("missing", *_FIELDS))
    if (country := options.get("holidays")) is not None:
        code = holidays.country(country) if without_none([country]) else None
        columns = columns.changed(holidays=code)
    if (planned := options.get("planned")) is not None:
        names = column_names(table, without_none(planned))
        columns = with_planned(columns, table, list(dict.fromkeys(names)))
    return columns


def spelt(columns: Columns) -> dict[str, Any]:
    """The options that give these columns."""
    kept = [f"{columns.group_by}={columns.group}"] * (columns.group is not None)
    return columns.model_dump(include={"time", "holidays", *_FIELDS}) | {
        "target": [columns.target],
        "missing": list(columns.missing),
        "group": [*columns.keys, *kept],
        "sum": is_summed(columns) or None,
        "planned": list(columns.planned) or ["none"],
    }
