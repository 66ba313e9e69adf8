"""Trying a series' model: a forecast past the end, with its band and its plan."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFileDialog, QStackedWidget

from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.series import Series
from nnsim.data.targets import plain_number
from nnsim.errors import NnsimError
from nnsim.gui.datasets.series.backtest import mase_figure
from nnsim.gui.datasets.series.comparison import Comparison
from nnsim.gui.datasets.series.forecast_plot import ForecastPlot, Other, Outlook
from nnsim.gui.datasets.series.horizon import StepsField, usual_steps
from nnsim.gui.datasets.series.plan_table import PlanCell, PlanTable, planned_names
from nnsim.gui.datasets.series.series_list import Listed, SeriesList
from nnsim.gui.datasets.series.waiting import Waiting
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.try_it.batch import choose_table
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, Segmented, button, label
from nnsim.gui.widgets.boxes import STRETCH, add, hbox
from nnsim.progress import OnProgress
from nnsim.project.evaluation.comparison import ComparedRun, network_name, rivals
from nnsim.project.forecasting.forecast import Forecast
from nnsim.project.forecasting.forecaster import NO_BETTER, Forecaster
from nnsim.project.inference.continuation import save_continuation
from nnsim.project.model import Model
from nnsim.project.project import Run

_JOB = "Forecasting"


class _Found(NamedTuple):
    forecaster: Forecaster
    listed: Listed
    unedited: Forecast  # with the file's own plan
    forecast: Forecast
    edits: dict[PlanCell, float]  # that `forecast` has followed

    def with_edits(self, edits: dict[PlanCell, float], on_progress: OnProgress) -> "_Found":
        """`edits` include those that it has, or are none."""
        unedited, plan = self.unedited, self.forecast.series
        if not edits:
            return self._replace(forecast=unedited, edits={})
        if not self.edits.keys() <= edits.keys():
            return self.with_edits({}, on_progress).with_edits(edits, on_progress)
        firsts = unedited.origins - unedited.series.panel.starts
        for (series, step, column), value in edits.items() - self.edits.items():
            on_progress("Changing the plan", None)
            place = plan.panel.starts[series] + firsts[series] + step
            plan = plan.with_plan(series, int(place), column, value)
        forecast = self.forecaster.forecast(unedited.times.shape[1], plan, on_progress)
        return self._replace(forecast=forecast, edits=edits)


def _planned_steps(encoding: SeriesEncoding, series: object) -> int:
    """As far as the plan goes, or else the horizon that was learnt."""
    planned = series.panel.plan_length if isinstance(series, Series) else 0
    return planned or usual_steps(encoding)


class TryForecast(TryPanel):
    modes = ("Forecast", "A whole file")

    def __init__(self, document: Document) -> None:
        super().__init__(document, numbers := Card())
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._file: Path | None = None  # continued in place of the project's own data
        self._found: _Found | None = None
        self._edits: dict[PlanCell, float] = {}
        self._rivals: dict[Run, Forecaster | None] = {}
        self._compared: list[ComparedRun] = []
        self._latest = LatestJob(document.jobs, self._failed)
        self.page = Segmented(["Values", "Compare runs"])
        self.page.setAccessibleName("What to show beside the plot")
        self.comparison = Comparison(document)
        self._comparing = LatestJob(document.jobs, self.comparison.show_nothing)

        self.steps, self.status = StepsField("Steps to forecast"), ElidedLabel(role="muted")
        self.file_button = button("Continue another file…", "open")
        self.save_button = button("Save the forecast…", "download")
        self.reset_button = button("Reset the plan")
        self.banner, self.note = Banner(closable=False), label(role="muted", wrap=True)
        self.list, self.table = SeriesList(document), PlanTable()
        self.list.setFixedWidth(220)
        self.plot, self.waiting = ForecastPlot(), Waiting(document.jobs, _JOB)
        self.effect = label(role="muted", wrap=True)

        self._plots, self._pages = QStackedWidget(), QStackedWidget()
        self._plots.addWidget(self.waiting)
        self._plots.addWidget(self.plot)
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.comparison)
        top = hbox(label("Forecast", "heading"), self.steps, (self.status, 1), self.file_button)
        middle = hbox(self.list, (self._plots, 1), spacing=12)
        add(self.inputs.body, top, self.banner, (middle, 1), self.note)
        top = hbox(self.page, STRETCH, self.reset_button)
        add(numbers.body, top, (self._pages, 1), self.effect, self.save_button)

        self.steps.chosen.connect(self._ask)
        self.list.chosen.connect(self._draw)
        self.table.edited.connect(self._edit_plan)
        self.table.refused.connect(partial(self.banner.show_message, level="error"))
        self.reset_button.clicked.connect(self._reset_plan)
        self.file_button.clicked.connect(self._choose_file)
        self.save_button.clicked.connect(self._save)
        self.page.chosen.connect(self._compare)
        self.comparison.train_requested.connect(self.train_requested)
        document.changed.connect(self._follow_runs)

    @property
    def forecast(self) -> Forecast | None:
        return self._found.forecast if self._found else None

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        if prepared is not self._prepared:
            self._rivals, self._edits = {}, {}
        self._model, self._prepared, self._found = model, prepared, None
        self._ask()

    def reset(self) -> None:
        self.steps.forget()
        self.page.set_index(0)
        self._compare()
        if self._file is not None:
            self._continue(None)

    def take(self, path: Path) -> bool:
        if self.isVisible():
            self._continue(path)
        return self.isVisible()

    def _continue(self, file: Path | None) -> None:
        self._file, self._found, self._rivals, self._edits = file, None, {}, {}
        self._ask()

    def _edit_plan(self, cells: list[PlanCell], value: float) -> None:
        self._edits = self._edits | dict.fromkeys(cells, value)
        self._ask()

    def _reset_plan(self) -> None:
        self._edits = {}
        self._ask()

    def _choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a series to continue")[0]:
            self.take(Path(name))

    def _ask(self) -> None:
        model, known, edits = self._model, self._found, self._edits
        project, file, prepared = self.document.project, self._file, self._prepared
        self._latest.cancel()
        self.save_button.setEnabled(False)
        if known is None:
            self._show(None)
        if model is None or not (file or prepared):
            self.banner.show_message("Drop the series to continue here, or choose its file.")
            return
        encoding, own = model.encoding, prepared.raw if prepared and not file else None
        assert isinstance(encoding, SeriesEncoding)
        if known is None:
            self.steps.suggest(_planned_steps(encoding, own), encoding.calendar.step_name)
        wanted = self.steps.value if self.steps.typed or known else 0
        forecaster = known.forecaster if known and known.forecaster.suits(wanted) else None

        def work(on_progress: OnProgress) -> _Found:
            if known and known.unedited.times.shape[1] == wanted:
                return known.with_edits(edits, on_progress)
            series = known.unedited.series if known else own or encoding.read(file, on_progress)
            assert isinstance(series, Series)
            steps = wanted or _planned_steps(encoding, series)
            learnt = forecaster or Forecaster(project, series, steps, on_progress)
            forecast = learnt.forecast(steps, None, on_progress)
            listed = Listed(series, [mase_figure(forecast.series_errors)], by=0)
            return _Found(learnt, listed, forecast, forecast, {}).with_edits(edits, on_progress)

        def arrive(found: _Found) -> None:
            self.steps.suggest(found.forecast.times.shape[1], encoding.calendar.step_name)
            self._show(found)

        if forecaster is None:
            self._plots.setCurrentWidget(self.waiting)
        self._latest.start(work, arrive, _JOB)

    def _failed(self, problem: str) -> None:
        self._show(None)
        self.banner.show_message(problem, "error", {"Try again": self._ask})

    def _show(self, found: _Found | None) -> None:
        self._found = found
        remarks = found.forecast.remarks if found else ()
        self._plots.setCurrentWidget(self.plot if found else self.waiting)
        self.list.show_listed(found.listed if found else None)
        self.save_button.setEnabled(found is not None)
        self.save_button.setText("Save all forecasts…" if self.list.label else "Save the forecast…")
        self.banner.show_message(NO_BETTER * (NO_BETTER in remarks), "warning")
        self.note.setText(" ".join(remark for remark in remarks if remark != NO_BETTER))
        if found and isinstance(row := self.layout(), QBoxLayout):
            row.setStretch(1, 3 + min(len(planned_names(found.forecast)), 2))
        self._compare()

    def _draw(self) -> None:
        """The chosen series."""
        found, which, values = self._found, self.list.index, not self.page.index()
        edits, forecast = found.edits if found else {}, self.forecast
        self.table.show_forecast(forecast, which, edits)
        self.save_button.setVisible(values)
        self.reset_button.setVisible(values and bool(edits))
        self.effect.setVisible(values and bool(forecast and planned_names(forecast)))
        of = [self.list.label, self._file.name if self._file and found else ""]
        self.status.setText("of " * any(of) + " in ".join(filter(None, of)))
        if found is None or forecast is None:
            return
        names = [f"Run {run.number}: {network_name(run)}" for run, _ in self._compared]
        runs = zip(names[1:], self._compared[1:], strict=True)
        others = [Other(name, other.values[which], run) for name, (run, other) in runs]
        self.effect.setText("Change the plan in the tinted cells, and the forecast follows.")
        if values and any(cell.series == which for cell in edits):
            others = [Other("Before your changes", before := found.unedited.values[which])]
            means = (plain_number(each.mean(), 4) for each in (before, forecast.values[which]))
            self.effect.setText("Your changes take the mean forecast from {} to {}.".format(*means))
        parts = forecast.times, forecast.values, forecast.lower, forecast.upper
        outlook = Outlook(*(each[which] for each in parts))
        self.plot.show_forecast(forecast.series, which, outlook, others, *names[:1])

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
        self._comparing.cancel()
        self._compared = []
        self._draw()
        known = self._rivals = {run: self._rivals.get(run) for run in self._rival_runs()}
        current = project.current_run
        if not (wanted and forecast and current and self._found):
            self.comparison.show_nothing("" if current else "These weights are from no run.")
            return
        unedited = self._found.unedited.series

        def work(on_progress: OnProgress) -> list[ComparedRun]:
            compared, series = [ComparedRun(current, forecast)], forecast.series
            steps = forecast.times.shape[1]
            for run, own in known.items():
                try:
                    if own is None or not own.suits(steps):
                        own = Forecaster(project.brought_back(run), unedited, steps, on_progress)
                    known[run] = own
                    compared.append(ComparedRun(run, own.forecast(steps, series, on_progress)))
                except NnsimError as error:
                    raise NnsimError(f"Run {run.number} gives no forecast. {error}") from None
            return compared

        def arrive(compared: list[ComparedRun]) -> None:
            self._compared = compared
            self._draw()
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
