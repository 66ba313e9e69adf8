"""Trying a series' model: a forecast past the end, with its band."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QHeaderView,
    QSpinBox,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
)

from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.series import Series
from nnsim.errors import NnsimError
from nnsim.gui.datasets.series.comparison import Comparison
from nnsim.gui.datasets.series.forecast_plot import ForecastPlot
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.try_it.batch import choose_table
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, Segmented, button, label
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.progress import OnProgress
from nnsim.project.evaluation.comparison import ComparedRun, rivals
from nnsim.project.inference.continuation import save_continuation
from nnsim.project.inference.forecasting import MAX_STEPS, NO_BETTER, Forecast, Forecaster
from nnsim.project.model import Model
from nnsim.project.project import Run
from nnsim.tensors import Array


def _aligned(values: Array) -> list[str]:
    """With the decimals that give the largest four digits, so that they line up."""
    largest = np.nan_to_num(np.abs(values)).max() or 1
    decimals = max(3 - int(np.floor(np.log10(largest))), 0)
    return [f"{value:,.{decimals}f}" for value in values.tolist()]


class TryForecast(TryPanel):
    modes = ("Forecast", "A whole file")

    def __init__(self, document: Document) -> None:
        super().__init__(document, numbers := Card())
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._file: Path | None = None  # continued in place of the project's own data
        self._forecaster: Forecaster | None = None
        self._rivals: dict[Run, Forecaster | None] = {}
        self.forecast: Forecast | None = None
        self._latest = LatestJob(document.jobs, self._failed)
        self.page = Segmented(["Values", "Compare runs"])
        self.page.setAccessibleName("What to show beside the plot")
        self.comparison = Comparison(document)
        self._comparing = LatestJob(document.jobs, self.comparison.show_nothing)

        self.steps = QSpinBox(minimum=1, maximum=MAX_STEPS, value=12)
        self.steps.setKeyboardTracking(False)
        self.steps.setAccessibleName("Steps to forecast")
        self.steps.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self._steps_chosen = False
        self.unit, self.status = label(), ElidedLabel(role="muted")
        self.file_button = button("Continue another file…", "open")
        self.save_button = button("Save the forecast…", "download")
        self.banner, self.plot = Banner(closable=False), ForecastPlot()
        self.note = label(role="muted", wrap=True)
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAccessibleName("Forecast")
        self.table.setTabKeyNavigation(False)
        self.table.setCornerButtonEnabled(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setMinimumSectionSize(56)
        self.table.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 3px 0; }")

        top = hbox(label("Forecast", "heading"), self.steps, self.unit, (self.status, 1))
        add(self.inputs.body, add(top, self.file_button), self.banner, (self.plot, 1), self.note)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.comparison)
        add(numbers.body, self.page, (self._pages, 1), self.save_button)

        self.steps.valueChanged.connect(self._choose_steps)
        self.file_button.clicked.connect(self._choose_file)
        self.save_button.clicked.connect(self._save)
        self.page.chosen.connect(self._compare)
        self.comparison.train_requested.connect(self.train_requested)
        document.changed.connect(self._follow_runs)

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        encoding = model.encoding
        assert isinstance(encoding, SeriesEncoding)
        if prepared is not self._prepared:
            self._rivals = {}
        self._model, self._prepared, self._forecaster = model, prepared, None
        self.unit.setText(f"{encoding.calendar.step_name}s ahead")
        if not self._steps_chosen:
            with QSignalBlocker(self.steps):
                self.steps.setValue(max(encoding.season or 0, 12))
        self._ask()

    def reset(self) -> None:
        self._steps_chosen = False
        self.page.set_index(0)
        self._compare()
        if self._file is not None:
            self._continue(None)

    def take(self, path: Path) -> bool:
        if self.isVisible():
            self._continue(path)
        return self.isVisible()

    def _continue(self, file: Path | None) -> None:
        self._file, self._forecaster, self._rivals = file, None, {}
        self._ask()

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
        others = forecast.series.names[1:] if forecast else ()
        self.table.setRowCount(len(times))
        self.table.setColumnCount(len(numbers))
        self.table.setHorizontalHeaderLabels(["Prediction", "Lower", "Upper", *others])
        self.table.setVerticalHeaderLabels(times)
        for column, values in enumerate(numbers.values()):
            self.table.setColumnHidden(column, bool(np.isnan(values).all()))
            for row, text in enumerate(_aligned(values)):
                self.table.setItem(row, column, item := QTableWidgetItem(text))
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._compare()

    def _rival_runs(self) -> list[Run]:
        project = self.document.project
        runs = rivals(project, project.current_run.number) if project.current_run else []
        return [run for run in runs if run.stop != "diverged"]

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_runs()

    def _follow_runs(self) -> None:
        if self.isVisible() and self.page.index() and self._rival_runs() != list(self._rivals):
            self._compare()

    def _compare(self) -> None:
        """Only on request, since every run has to learn the whole series first."""
        project, forecast, wanted = self.document.project, self.forecast, self.page.index()
        self._pages.setCurrentIndex(wanted)
        self.save_button.setVisible(not wanted)
        self._comparing.cancel()
        self.plot.show_runs([])
        known = self._rivals = {run: self._rivals.get(run) for run in self._rival_runs()}
        current = project.current_run
        if not wanted or forecast is None or current is None:
            self.comparison.show_nothing("" if current else "These weights are from no run.")
            return

        def work(on_progress: OnProgress) -> list[ComparedRun]:
            compared, series = [ComparedRun(current, forecast)], forecast.series
            for run, forecaster in known.items():
                try:
                    own = forecaster or Forecaster(project.brought_back(run), series, on_progress)
                    known[run] = own
                    compared.append(
                        ComparedRun(run, own.forecast(len(forecast.times), on_progress))
                    )
                except NnsimError as error:
                    raise NnsimError(f"Run {run.number} gives no forecast. {error}") from None
            return compared

        def arrive(compared: list[ComparedRun]) -> None:
            self.plot.show_runs(compared)
            self.comparison.show_runs(compared)

        self.comparison.show_nothing("Working it out…")
        self._comparing.start(work, arrive, "Comparing runs")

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
