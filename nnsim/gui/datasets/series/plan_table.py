"""One series' forecast as numbers, beside the plan that it rests on."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from nnsim.data.columns.cells import parse_number
from nnsim.data.targets import plain_number
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.painting import translucent
from nnsim.gui.widgets.row_lists import alignment
from nnsim.project.forecasting.forecast import Forecast
from nnsim.tensors import Array

Flag, Check = Qt.ItemFlag, Qt.CheckState
_READ_ONLY = Flag.ItemIsEnabled | Flag.ItemIsSelectable


class PlanCell(NamedTuple):
    series: int
    step: int  # of the forecast, from 0
    column: str


def planned_names(forecast: Forecast) -> tuple[str, ...]:
    """Those that the user decides, which the holidays are not."""
    columns = forecast.series.columns
    return columns.known_ahead[: len(columns.known_ahead) - bool(columns.holidays)]


def _aligned(values: Array) -> list[str]:
    """With the decimals that give the largest four digits, so that they line up."""
    largest = np.nan_to_num(np.abs(values)).max() or 1
    decimals = max(3 - int(np.floor(np.log10(largest))), 0)
    return [f"{value:,.{decimals}f}" for value in values.tolist()]


class PlanTable(QTableWidget):
    """The planned columns come first. One that holds only 0 and 1 has tick boxes."""

    edited = Signal(object, float)  # the `PlanCell`s, and their new value
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Forecast | None, int, Collection[PlanCell]] = None, 0, ()
        self.setAccessibleName("Forecast")
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(56)
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 3px 0; }")
        self.itemChanged.connect(self._edit)
        theme.on_change(self._fill)

    def show_forecast(
        self, forecast: Forecast | None, series: int, changed: Collection[PlanCell]
    ) -> None:
        self._shown = forecast, series, changed
        self._fill()

    def _fill(self) -> None:
        forecast, series, _ = self._shown
        if forecast is None:
            self.setRowCount(0)
            self.setColumnCount(0)
            return
        numbers, planned = forecast.numbers(), planned_names(forecast)
        others = forecast.series.names[1 : len(numbers) - 2]
        self.setRowCount(forecast.times.shape[1])
        self.setColumnCount(len(planned) + len(numbers))
        self.setHorizontalHeaderLabels([*planned, "Prediction", "Lower", "Upper", *others])
        self.setVerticalHeaderLabels(
            list(map(forecast.series.spell, forecast.times[series].tolist()))
        )
        with QSignalBlocker(self):
            for column, name in enumerate(planned):
                self._fill_plan(forecast, column, name)
            for column, values in enumerate(numbers.values(), len(planned)):
                self.setColumnHidden(column, bool(np.isnan(values[series]).all()))
                for row, text in enumerate(_aligned(values[series])):
                    self.setItem(row, column, _item(text, _READ_ONLY))

    def _fill_plan(self, forecast: Forecast, column: int, name: str) -> None:
        _, series, changed = self._shown
        known = forecast.series.values[:, forecast.series.names.index(name)]
        switch = bool(((known == 0) | (known == 1) | np.isnan(known)).all())
        bold, tint = QFont(self.font()), translucent(theme.colours().accent, 22)
        bold.setBold(True)
        self.setColumnHidden(column, False)
        for row, value in enumerate(forecast.plan[series, :, column].tolist()):
            if switch:
                item = _item("", _READ_ONLY | Flag.ItemIsUserCheckable)
                item.setCheckState(Check.Checked if value > 0.5 else Check.Unchecked)
            else:
                item = _item(plain_number(value), _READ_ONLY | Flag.ItemIsEditable)
            item.setBackground(tint)
            item.setToolTip(
                plain_tooltip(f'The plan for "{name}". Select several to set them all.')
            )
            if PlanCell(series, row, name) in changed:
                item.setFont(bold)
                item.setBackground(translucent(theme.colours().accent, 60))
            typing = self.state() == self.State.EditingState
            if not (typing and (row, column) == (self.currentRow(), self.currentColumn())):
                self.setItem(row, column, item)

    def _edit(self, item: QTableWidgetItem) -> None:
        forecast, series, _ = self._shown
        assert forecast is not None
        value: float | None = float(item.checkState() == Check.Checked)
        if item.flags() & Flag.ItemIsEditable:
            value = parse_number(item.text(), forecast.series.table.understood.decimal or "point")
            value = parse_number(item.text()) if value is None else value
        if value is None:
            self.refused.emit(f'"{item.text()}" is not a number.')
            with QSignalBlocker(self):
                item.setText(plain_number(forecast.plan[series, item.row(), item.column()]))
            return
        together = self.selectedItems() if item.isSelected() else [item]
        name = planned_names(forecast)[item.column()]
        rows = [each.row() for each in together if each.column() == item.column()]
        self.edited.emit([PlanCell(series, row, name) for row in rows], value)


def _item(text: str, flags: Qt.ItemFlag) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setFlags(flags)
    item.setTextAlignment(alignment(numbers=True))
    return item
