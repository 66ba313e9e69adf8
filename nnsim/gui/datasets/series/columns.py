"""The choice of a series' target, time, group and other inputs."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.series.guessing import number_columns
from nnsim.data.table import Table
from nnsim.gui.datasets.controls import drop_down
from nnsim.gui.widgets.basic import button, label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, add, hbox

_MOST_LISTED = 1000


class ColumnChoices(QWidget):
    """`edited` carries a name for the undo step, and a function that makes the new dataset."""

    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[SeriesDataset, Table] | None = None
        self.target, self.time, self.group = map(drop_down, ("Target", "Time column", "Group"))
        self.inputs, self.menu = button("Inputs"), QMenu(self)
        self.inputs.setMenu(self.menu)
        self.inputs.setToolTip(plain_tooltip("The columns whose past the network sees."))
        self._group_label = label("for", "muted")
        row = hbox(
            label("Predict", "muted"),
            self.target,
            label("by", "muted"),
            self.time,
            on=self,
            margins=0,
        )
        add(row, self._group_label, self.group, self.inputs, STRETCH)
        for box in (self.target, self.time, self.group):
            box.setMaximumWidth(180)
        self.target.activated.connect(self._rearrange)
        self.time.activated.connect(self._rearrange)
        self.group.activated.connect(self._choose_group)

    def show_columns(self, dataset: SeriesDataset, table: Table, used: tuple[str, ...]) -> None:
        """`used` are the inputs beside the target."""
        self._shown, columns = (dataset, table), dataset.columns
        assert columns is not None
        numbers = [name for name in number_columns(table) if name != columns.time]
        times = [c.name for c in table.columns if c.type in ("date", "number")]
        times = [name for name in times if name != columns.target]
        _fill(self.target, {name: name for name in numbers}, columns.target)
        _fill(self.time, {None: "Row order"} | {name: name for name in times}, columns.time)
        groups: dict[str | None, str] = {}
        if columns.group_by in {column.name for column in table.columns}:
            labels = table.column(columns.group_by or "").categories()[1][:_MOST_LISTED]
            groups = {None: f"Every {columns.group_by}, added up"} | {each: each for each in labels}
        _fill(self.group, groups, columns.group)
        for widget in (self.group, self._group_label):
            widget.setVisible(bool(groups))

        others = [name for name in numbers if name not in (columns.target, columns.group_by)]
        self.inputs.setVisible(bool(others))
        self.inputs.setText(f"with {len(used)} of {len(others)} other columns")
        self.menu.clear()
        guessed = dataset.inputs is None
        self._offer("Those that help", guessed, used if guessed else None)
        self.menu.addSeparator()
        for name in others[:_MOST_LISTED]:
            toggled = tuple(each for each in others if (each in used) != (each == name))
            self._offer(name, name in used, toggled)

    def _offer(self, text: str, ticked: bool, inputs: tuple[str, ...] | None) -> None:
        assert self._shown is not None
        choice = self.menu.addAction(text.replace("&", "&&"))
        choice.setCheckable(True)
        choice.setChecked(ticked)
        make = partial(self._shown[0].changed, inputs=inputs)
        choice.triggered.connect(lambda: self.edited.emit("Change the inputs", make))

    def _rearrange(self) -> None:
        assert self._shown is not None
        (dataset, table), time = self._shown, self.time.currentData()
        chosen = None if time is None else table.column(time), self.target.currentData()
        make = partial(dataset.rearranged, table, *chosen)
        self.edited.emit("Change the series' columns", make)

    def _choose_group(self) -> None:
        assert self._shown is not None
        make = partial(self._shown[0].choosing, group=self.group.currentData())
        self.edited.emit("Choose a group", make)


def _fill(box: QComboBox, choices: Mapping[str | None, str], chosen: str | None) -> None:
    box.clear()
    for value, text in choices.items():
        box.addItem(text, value)
    box.setCurrentIndex(list(choices).index(chosen) if chosen in choices else -1)
