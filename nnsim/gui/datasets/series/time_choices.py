"""The guesses about how a series' time is recorded, each shown only where it matters."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from nnsim.data.series import holidays
from nnsim.data.series.series import Columns, Series
from nnsim.gui.datasets.series.columns import fill
from nnsim.gui.widgets.basic import label
from nnsim.gui.widgets.controls import drop_down

Choices = Mapping[Any, str]

# By field of `Columns`: its title, and what it means.
_FIELDS = {
    "absent": (
        "No row means",
        "A till writes no row for a day on which nothing was sold: that is zero. "
        "A sensor that was off leaves a missing value, which is not learnt.",
    ),
    "clock_changes": (
        "Repeated hour",
        "When summer time ends, the clock shows one hour twice. Those are two steps of the series.",
    ),
    "repeats": ("Repeated rows", "How several rows with the same time make one value."),
    "hours": ("Steps cover", "Hours and weekdays that never have a row can be skipped, as closed."),
    "holidays": ("Holidays", "A country's public holidays become an input that is known ahead."),
}


def choices_for(series: Series, columns: Columns) -> dict[str, Choices]:
    """By field, for those that make a difference. It may be slow, so call it in a job."""
    calendar, offered = series.calendar, dict[str, Choices]()
    daily = calendar.unit in ("day", "weekday") and calendar.step <= 7
    if series.absent_steps or columns.absent == "zero":
        offered["absent"] = {"missing": "Missing", "zero": "Zero"}
    if series.clock_changes or columns.clock_changes:
        offered["clock_changes"] = {True: "Two hours", False: "One hour"}
    if series.repeated_times:
        offered["repeats"] = {"sum": "Their sum", "mean": "Their mean"}
    if calendar.slots or calendar.unit == "weekday" or columns.hours == "all":
        unit = "hours" if calendar.slots or calendar.step < 1 else "days"
        offered["hours"] = {"open": f"Opening {unit}", "all": f"All {unit}"}
    if daily or columns.holidays:
        chosen = {columns.holidays: columns.holidays} if columns.holidays else {}  # maybe a region
        offered["holidays"] = {None: "None", **chosen, **holidays.countries()}
    return offered


class TimeChoices(QWidget):
    chosen = Signal(object)  # the changed fields of the `Columns`

    def __init__(self) -> None:
        super().__init__()
        self._rows = QFormLayout(self, horizontalSpacing=12, verticalSpacing=6)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self.fields: dict[str, QComboBox] = {}
        for name, (title, tip) in _FIELDS.items():
            box = self.fields[name] = drop_down(title, tip, letters=6)
            box.activated.connect(lambda _, n=name, b=box: self.chosen.emit({n: b.currentData()}))
            words = label(title, "muted")
            words.setToolTip(box.toolTip())
            words.setMinimumSize(108, box.sizeHint().height())
            self._rows.addRow(words, box)
        self.hide()

    def show_choices(self, offered: Mapping[str, Choices], columns: Columns) -> None:
        for name, box in self.fields.items():
            fill(box, offered.get(name, {}), getattr(columns, name))
            self._rows.setRowVisible(box, name in offered)
        self.setVisible(bool(offered))
