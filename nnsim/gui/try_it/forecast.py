"""Trying a series' model: a forecast past the end, with its band."""

from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
)

from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.series import Series
from nnsim.data.targets import plain_number
from nnsim.gui import theme
from nnsim.gui.document import Document
from nnsim.gui.latest import Latest
from nnsim.gui.time_plot import TimePlot, draw, tint
from nnsim.gui.try_it.batch import choose_table
from nnsim.gui.try_it.trial import Trial
from nnsim.gui.widgets import Banner, Card, ElidedLabel, button, label
from nnsim.progress import OnProgress
from nnsim.project.continuing import save_continuation
from nnsim.project.forecasting import MAX_STEPS, NO_BETTER, Forecast, Forecaster
from nnsim.project.model import Model


class ForecastPlot(TimePlot):
    def __init__(self) -> None:
        super().__init__(legend=True)
        self._forecast: Forecast | None = None
        self.lower, self.upper = pg.PlotCurveItem(pen=None), pg.PlotCurveItem(pen=None)
        self.band = pg.FillBetweenItem(self.lower, self.upper)
        for item in (self.lower, self.upper, self.band):
            self.addItem(item)
        self.past, self.future = self.line("So far"), self.line("Forecast")
        theme.on_change(self._draw)

    def show_forecast(self, forecast: Forecast | None) -> None:
        self._forecast = forecast
        self._draw()
        if forecast is not None:
            times = forecast.series.times[: forecast.series.length]
            self.name(forecast.series)
            self.span(times[0], forecast.times[-1], times[-max(4 * len(forecast.times), 48) :][0])

    def _draw(self) -> None:
        if self.closed:
            return
        for item in (self.lower, self.upper, self.past, self.future):
            item.setData([], [])
        if (forecast := self._forecast) is None:
            return
        series, c = forecast.series, theme.colours()
        times, values = series.times[: series.length], series.values[: series.length, 0]
        draw(self.past, times, values, c.text, 1.5)
        # The forecast and its band set out from the last value.
        ahead = np.append(times[-1], forecast.times)
        middle = np.append(values[-1], forecast.values[:, 0])
        draw(self.future, ahead, middle, c.positive)
        self.plotItem.legend.update()
        if np.isfinite(margins := np.append(0, forecast.margins)).all():
            self.lower.setData(ahead, middle - margins)
            self.upper.setData(ahead, middle + margins)
            self.band.setBrush(tint(c.positive, 50))


class ForecastTrial(Trial):
    modes = ("Forecast", "A whole file")

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._file: Path | None = None  # continued in place of the project's own data
        self._forecaster: Forecaster | None = None
        self.forecast: Forecast | None = None
        self._latest = Latest(document.jobs, self._failed)

        self.steps = QSpinBox(minimum=1, maximum=MAX_STEPS, value=12)
        self.steps.setKeyboardTracking(False)
        self.steps.setAccessibleName("Steps to forecast")
        self.steps.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self._steps_chosen = False
        self.unit, self.status = label(), ElidedLabel(role="muted")
        self.file_button = button("Continue another file…", "open")
        self.save_button = button("Save the forecast…", "download", primary=True)
        self.banner, self.plot = Banner(closable=False), ForecastPlot()
        self.note = ElidedLabel(role="muted")
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAccessibleName("Forecast")
        self.table.setTabKeyNavigation(False)
        self.table.setCornerButtonEnabled(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setResizeContentsPrecision(20)
        self.table.horizontalHeader().setStretchLastSection(True)

        top = QHBoxLayout()
        for widget in (label("Forecast", "heading"), self.steps, self.unit, self.status):
            top.addWidget(widget, int(widget is self.status))
        top.addWidget(self.file_button)
        self.inputs.body.addLayout(top)
        for part in (self.banner, self.plot, self.note):
            self.inputs.body.addWidget(part, int(part is self.plot))
        numbers = Card()
        numbers.setSizePolicy(self.answer.sizePolicy())
        numbers.body.addWidget(self.table, 1)
        numbers.body.addWidget(self.save_button)
        row = self.layout()
        assert row is not None
        row.replaceWidget(self.answer, numbers)
        self.answer.hide()

        self.steps.valueChanged.connect(self._choose_steps)
        self.file_button.clicked.connect(self._choose_file)
        self.save_button.clicked.connect(self._save)

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        encoding = model.encoding
        assert isinstance(encoding, SeriesEncoding)
        self._model, self._prepared, self._forecaster = model, prepared, None
        self.unit.setText(f"{encoding.calendar.step_name}s ahead")
        if not self._steps_chosen:
            self.steps.blockSignals(True)
            self.steps.setValue(max(encoding.season or 0, 12))
            self.steps.blockSignals(False)
        self._ask()

    def reset(self) -> None:
        self._steps_chosen = False
        if self._file is not None:
            self._file = self._forecaster = None
            self._ask()

    def take(self, path: Path) -> bool:
        if self.isVisible():
            self._file, self._forecaster = path, None
            self._ask()
        return self.isVisible()

    def _choose_steps(self) -> None:
        self._steps_chosen = True
        self._ask()

    def _choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a series to continue")[0]:
            self.take(Path(name))

    def _ask(self) -> None:
        model, known, steps = self._model, self._forecaster, self.steps.value()
        project, file, prepared = self.document.project, self._file, self._prepared
        self._latest.cancel()
        self.save_button.setEnabled(False)
        if known is None:
            self._show(None)
        if model is None or not (file or prepared):
            self.banner.show_message("Drop the series to continue here, or choose its file.")
            return

        def work(on_progress: OnProgress) -> tuple[Forecaster, Forecast]:
            forecaster = known
            if forecaster is None:
                series = prepared.raw if prepared and not file else model.encoding.read(file)
                assert isinstance(series, Series)
                forecaster = Forecaster(project, series, on_progress)
            return forecaster, forecaster.forecast(steps, on_progress)

        def arrive(found: tuple[Forecaster, Forecast]) -> None:
            self._forecaster = found[0]
            self._show(found[1])

        self.status.setText("Working it out…")
        self._latest.start(work, arrive, "Forecasting")

    def _failed(self, problem: str) -> None:
        self._show(None)
        self.banner.show_message(problem, "error", {"Try again": self._ask})

    def _show(self, forecast: Forecast | None) -> None:
        self.forecast = forecast
        remarks = forecast.remarks if forecast else ()
        self.plot.show_forecast(forecast)
        self.save_button.setEnabled(forecast is not None)
        self.status.setText(f"of {self._file.name}" if self._file and forecast else "")
        self.banner.show_message(NO_BETTER * (NO_BETTER in remarks), "warning")
        self.note.setText(" ".join(remark for remark in remarks if remark != NO_BETTER))
        numbers = forecast.numbers() if forecast else {}
        times = list(map(forecast.series.spell, forecast.times.tolist())) if forecast else []
        self.table.setRowCount(len(times))
        self.table.setColumnCount(len(numbers))
        self.table.setHorizontalHeaderLabels(list(numbers))
        self.table.setVerticalHeaderLabels(times)
        for column, values in enumerate(numbers.values()):
            self.table.setColumnHidden(column, bool(np.isnan(values).all()))
            for row, value in enumerate(values.tolist()):
                self.table.setItem(row, column, QTableWidgetItem(plain_number(value, 4)))

    def _save(self) -> None:
        forecast, dataset = self.forecast, self.document.project.dataset
        assert forecast is not None
        inputs = [self._file, dataset.path if dataset else None, self.document.path]
        near = next(filter(None, inputs), Path.home() / self.document.name)
        inputs += self.document.project.sources
        if path := choose_table(self, "Save the forecast", near, "forecast"):
            self.document.jobs.start(
                f"Saving {path.name}",
                lambda _: save_continuation(forecast, path, inputs),
                lambda remark: self.status.setText(f"Saved to {path}. {remark}".strip()),
                partial(self.banner.show_message, level="error"),
            )
