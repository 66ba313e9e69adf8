"""The choice of a series' target, time, keys and other inputs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.series.guesses.columns import number_columns
from nnsim.data.series.plan import with_planned
from nnsim.data.series.series import Series
from nnsim.data.table import Table
from nnsim.gui.widgets.basic import label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox
from nnsim.gui.widgets.controls import drop_down

_MOST_LISTED, _WIDEST = 1000, 180
Names = tuple[str, ...]


class _ColumnMenu(QPushButton):
    """A menu in which any number of columns are ticked."""

    def __init__(self, name: str, tip: str, choose: Callable[[Any], None]) -> None:
        super().__init__()
        self._choose = choose
        self.setAccessibleName(name)
        self.setToolTip(plain_tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(80)  # long names must not widen the window
        self.setMenu(QMenu(self))

    def show_columns(
        self, text: str, names: Sequence[str], ticked: Names, *first: tuple[str, bool, Names | None]
    ) -> None:
        """A `first` item is its words, whether it is ticked, and what it chooses."""
        self.setVisible(bool(names))
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _WIDEST + 20)
        self.setText(short.replace("&", "&&"))
        self.menu().clear()
        for item in first:
            self._offer(*item)
            self.menu().addSeparator()
        for name in names[:_MOST_LISTED]:
            toggled = tuple(each for each in names if (each in ticked) != (each == name))
            self._offer(name, name in ticked, toggled)

    def _offer(self, text: str, ticked: bool, chosen: Names | None) -> None:
        choice = self.menu().addAction(text.replace("&", "&&"))
        choice.setCheckable(True)
        choice.setChecked(ticked)
        choice.triggered.connect(lambda: self._choose(chosen))


class ColumnChoices(QWidget):
    """`edited` carries a name for the undo step, and a function that makes the new dataset."""

    edited = Signal(str, object)
    _dataset: SeriesDataset
    _table: Table

    def __init__(self) -> None:
        super().__init__()
        self.target, self.time, self.group = map(drop_down, ("Target", "Time column", "Group"))
        self.keys = _ColumnMenu(
            "Keys", "The columns that tell one series from another.", self._choose_keys
        )
        self.inputs = _ColumnMenu(
            "Inputs", "The columns whose past the network sees.", self._choose_inputs
        )
        self.planned = _ColumnMenu(
            "Known ahead",
            "The columns that you plan, such as prices. The network sees their future values too.",
            self._choose_planned,
        )
        order = label("Predict", "muted"), self.target, label("by", "muted"), self.time
        hbox(*order, self.keys, self.group, self.inputs, self.planned, STRETCH, on=self, margins=0)
        for box in (self.target, self.time, self.group):
            box.setMaximumWidth(_WIDEST)
        self.target.activated.connect(self._rearrange)
        self.time.activated.connect(self._rearrange)
        self.group.activated.connect(self._choose_group)

    def show_columns(self, dataset: SeriesDataset, table: Table, series: Series | None) -> None:
        """`series` is as it was prepared, if it could be."""
        self._dataset, self._table, columns = dataset, table, dataset.columns
        assert columns is not None
        numbers = [name for name in number_columns(table) if name != columns.time]
        times = [c.name for c in table.columns if c.type in ("date", "number")]
        times = [name for name in times if name != columns.target]
        fill(self.target, {name: name for name in numbers}, columns.target)
        fill(self.time, {None: "Row order"} | {name: name for name in times}, columns.time)
        groups: dict[str | None, str] = {}
        if columns.group_by in {column.name for column in table.columns}:
            labels = table.column(columns.group_by or "").categories()[1][:_MOST_LISTED]
            groups = {None: f"Every {columns.group_by}, added up"} | {each: each for each in labels}
        fill(self.group, groups, columns.group)
        self.group.setVisible(bool(groups))

        taken = {columns.target, columns.time, *columns.parts.values()}
        free = [column.name for column in table.columns if column.name not in taken]
        keys, planned = columns.keys, columns.planned
        # Where each row has a time of its own, there is nothing to tell apart.
        alone = series and columns.time and not (keys or columns.group or series.repeated_times)
        text = f"for each {', '.join(keys)}" if keys else "as one series"
        self.keys.show_columns(text, [] if alone else free, keys, ("Add them up", not keys, ()))

        free = [name for name in free if name not in (*keys, columns.group_by)]
        others = [name for name in free if name in numbers and name not in planned]
        used = tuple(n for n in others if n in (series.names if series else dataset.inputs or ()))
        guessed = dataset.inputs is None
        text = f"with {len(used)} of {len(others)} other columns"
        helpful = "Those that help", guessed, used if guessed else None
        self.inputs.show_columns(text, others, used, helpful)

        plannable = [name for name in free if table.column(name).type in ("number", "category")]
        text = f"known ahead: {', '.join(planned) or 'none'}"
        self.planned.show_columns(text, plannable, planned)

    def _rearrange(self) -> None:
        table, time = self._table, self.time.currentData()
        chosen = None if time is None else table.column(time), self.target.currentData()
        make = partial(self._dataset.rearranged, table, *chosen)
        self.edited.emit("Change the series' columns", make)

    def _choose_group(self) -> None:
        make = partial(self._dataset.choosing, group=self.group.currentData())
        self.edited.emit("Choose a group", make)

    def _choose_keys(self, keys: Names) -> None:
        self.edited.emit("Change the keys", partial(self._dataset.grouped, self._table, keys))

    def _choose_inputs(self, inputs: Names | None) -> None:
        self.edited.emit("Change the inputs", partial(self._dataset.changed, inputs=inputs))

    def _choose_planned(self, planned: Names) -> None:
        dataset, table, columns = self._dataset, self._table, self._dataset.columns
        assert columns is not None
        self.edited.emit(
            "Change what is known ahead",
            lambda: dataset.changed(columns=with_planned(columns, table, planned)),
        )


def fill(box: QComboBox, choices: Mapping[Any, str], chosen: object) -> None:
    box.clear()
    for value, text in choices.items():
        box.addItem(text, value)
    box.setCurrentIndex(list(choices).index(chosen) if chosen in choices else -1)
