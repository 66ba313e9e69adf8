"""The Results of a series: how its forecasts did on the test part."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QStackedLayout, QStackedWidget, QWidget

from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.targets import plain_number
from nnsim.gui.datasets.series.forecast_plot import ForecastPlot, Other, Outlook
from nnsim.gui.datasets.series.horizon import HorizonPlot, StepsField, usual_steps
from nnsim.gui.datasets.series.series_list import Figure, Listed, SeriesList
from nnsim.gui.datasets.series.waiting import Waiting
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.results.own_page import OwnPage
from nnsim.gui.results.summary import Summary
from nnsim.gui.widgets.basic import Card, ElidedLabel, EmptyState, Segmented, button, label
from nnsim.gui.widgets.boxes import STRETCH, add, hbox, vbox
from nnsim.gui.widgets.controls import cards_side_by_side
from nnsim.progress import OnProgress
from nnsim.project.forecasting.backtest import Backtest, backtest
from nnsim.project.forecasting.calibration import COVERAGE
from nnsim.tensors import Array, Rows

_JOB = "Back-testing"
_MAE = "Mean absolute error: how far off a forecast is, on average."
_MASE = (
    "Mean absolute scaled error: the error divided by the naive forecast's error in the series' "
    "own past. It does not grow with the size of the series."
)
_WAPE = "Weighted absolute percentage error: all errors added up, as a share of the actual total."
_PLAINLY = (
    "The error, divided by the naive forecast's past error. Under 1 is good.",
    "All errors added up, as a share of the actual total.",
    f"The share of actual values inside the band. It aims at {COVERAGE:.0%}.",
)


def mase_figure(values: Array) -> Figure:
    return Figure("MASE", _MASE, values, "{:.2f}".format)


def _listed(tested: Backtest) -> Listed:
    figures = [
        Figure("MAE", _MAE, tested.by_series(), partial(plain_number, digits=3)),
        mase_figure(tested.by_series(measure="mase")),
        Figure("WAPE", _WAPE, tested.by_series(measure="wape"), "{:.0%}".format),
    ]
    return Listed(tested.series, figures, by=1)


class BacktestPage(OwnPage):
    modes = ("Back-test", "One step ahead")
    next_step = "Forecast", "Continue the series past its end, in Try it"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.tested: Backtest | None = None
        self._prepared: Prepared | None = None
        self._asked = False
        self._latest = LatestJob(document.jobs, self._failed)
        self.summary, self.list = Summary(), SeriesList(document)
        self.view = Segmented(["By horizon", "Against actual"])
        self.view.setAccessibleName("What to plot")
        self.steps, self.caption = StepsField("Steps to back-test"), ElidedLabel(role="muted")
        self.scope = ElidedLabel(role="muted")
        self.by_horizon, self.plot = HorizonPlot(), ForecastPlot("Actual")
        self.origin = QSlider(Qt.Orientation.Horizontal)
        self.origin.setFixedWidth(110)
        self.origin.setToolTip("The origin: the time that the forecast starts from")
        self.origin.setAccessibleName("Origin of the forecast")
        self.figures = [ElidedLabel(role="heading") for _ in _PLAINLY]
        self.again = button("Try again")
        self.empty = EmptyState("results", "", "", [self.again])
        self.waiting, self._cards, self._list_card = Waiting(document.jobs, _JOB), QWidget(), Card()
        self._arrange()

        self.view.chosen.connect(self._show_view)
        self.steps.chosen.connect(self._ask)
        self.list.chosen.connect(self._choose_series)
        self.origin.valueChanged.connect(self._draw_origin)
        self.again.clicked.connect(self._ask)
        document.opened.connect(self._start_afresh)

    def _arrange(self) -> None:
        self._pages, self._plots, chart = QStackedLayout(self), QStackedWidget(), Card()
        for page in (self.waiting, self.empty, self._cards):
            self._pages.addWidget(page)
        self._plots.addWidget(self.by_horizon)
        self._plots.addWidget(self.plot)
        tiles = [
            (vbox(figure, label(words, "muted", wrap=True), STRETCH, spacing=0), 1)
            for figure, words in zip(self.figures, _PLAINLY, strict=True)
        ]
        hbox(8, label("Up to"), self.steps, 8, (self.scope, 1), on=self.controls, margins=0)
        top = hbox(self.view, (self.caption, 1), self.origin, spacing=10)
        add(chart.body, top, (self._plots, 1), hbox(*tiles, spacing=16)).setSpacing(4)
        self._list_card.body.addWidget(self.list)
        cards_side_by_side(self._cards, (self.summary, 22), (chart, 49), (self._list_card, 29))

    def show_model(self, prepared: Prepared, changed: bool) -> None:
        if changed:
            encoding = prepared.encoding
            assert isinstance(encoding, SeriesEncoding)
            self._prepared, self.tested = prepared, None
            self.steps.suggest(usual_steps(encoding), encoding.calendar.step_name)
        if changed or not self._asked:
            self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.tested is None:
            self._latest.cancel()
            self._asked = False

    def _start_afresh(self) -> None:
        self.steps.forget()
        self.view.set_index(0)

    def _ask(self) -> None:
        assert self._prepared is not None
        project, raw, steps = self.document.project, self._prepared.raw, self.steps.value

        def work(on_progress: OnProgress) -> tuple[Backtest, Listed] | None:
            tested = backtest(project, raw, steps, on_progress)
            return (tested, _listed(tested)) if tested else None

        if self.tested is None:
            self._pages.setCurrentWidget(self.waiting)
            self.scope.setText("")
        self._asked = True
        self._latest.start(work, self._show, _JOB)

    def _failed(self, problem: str, again: bool = True) -> None:
        self.tested = None
        self.empty.show_text("There is no back-test", problem)
        self.again.setVisible(again)
        self._pages.setCurrentWidget(self.empty)

    def _show(self, found: tuple[Backtest, Listed] | None) -> None:
        if found is None:
            self._failed("It needs a test part: add rows, or set one in the Data tab.", False)
            return
        tested, listed = found
        self.tested, figures = tested, tested.figures()
        baselines = {name: tested.figures(of)["mae"] for of, name in tested.baselines().items()}
        self.summary.show_errors(tested.series.names[0], figures["mae"], baselines, "Forecast")
        beats, sentence = tested.standing()
        self.summary.standing.show_message(sentence, "info" if beats else "warning")
        blend = tested.calibration.blend_in_words(tested.season)
        self.summary.details.setText(" ".join(blend) or "No naive forecast is blended in.")
        shown = {"MASE {:.2f}": "mase", "WAPE {:.1%}": "wape", "Band coverage {:.0%}": "coverage"}
        figures["coverage"] = tested.coverage
        for tile, (form, name) in zip(self.figures, shown.items(), strict=True):
            value = figures[name]
            tile.setText(form.partition("{")[0] + "–" if np.isnan(value) else form.format(value))
        self.scope.setText(
            f"Forecasts of values that the network had not learnt: {tested.scope()}."
        )
        self.steps.suggest(tested.steps, tested.series.calendar.step_name)
        self.by_horizon.show_backtest(tested)
        self.list.show_listed(listed)
        self._list_card.setVisible(bool(self.list.label))
        if tested.steps == 1:  # one point would be no curve
            self.view.set_index(1)
        self.view.setVisible(tested.steps > 1)
        self._show_view()
        self._pages.setCurrentWidget(self._cards)

    def _choose_series(self) -> None:
        self.view.set_index(1)
        self._show_view()

    def _forecasts(self) -> Rows:
        """The chosen series' places among all the forecasts, the earliest first."""
        assert self.tested is not None
        return np.flatnonzero(self.tested.trials.candidates.series == self.list.index)

    def _show_view(self) -> None:
        if self.tested is None:
            return
        count = len(self._forecasts()) * self.view.index()
        self._plots.setCurrentIndex(self.view.index())
        self.plot.plotItem.setVisible(bool(count))
        self.origin.setVisible(count > 1)
        with QSignalBlocker(self.origin):
            self.origin.setRange(0, max(count - 1, 0))
            self.origin.setValue(0)
        if count:
            self._draw_origin()
        elif self.view.index():
            self.caption.setText("This series has no values to be tested on.")
        else:
            self.caption.setText("Over all the series" * bool(self.list.label))

    def _draw_origin(self) -> None:
        tested = self.tested
        assert tested is not None
        place = self._forecasts()[self.origin.value()]
        outlook = Outlook(*(each[place] for each in (tested.times, *tested.prediction)))
        of, name = list(tested.baselines().items())[-1]
        naive = Other(name.capitalize(), getattr(tested.trials.candidates, of)[place])
        self.plot.show_forecast(tested.series, self.list.index, outlook, [naive])
        self.plot.plotItem.showLabel("bottom", False)  # room is short
        start = tested.series.spell(outlook.times[0])
        self.caption.setText(f"{self.list.label or 'Forecast'} from {start}")
