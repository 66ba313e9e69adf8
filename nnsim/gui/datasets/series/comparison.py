"""Forecasts of several runs side by side: their errors, and which is better."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.targets import plain_number
from nnsim.gui.document import Document
from nnsim.gui.results.bars import Bar, Bars
from nnsim.gui.shell.template_menu import TemplateMenu
from nnsim.gui.widgets.basic import button, label
from nnsim.gui.widgets.boxes import vbox
from nnsim.project.evaluation.comparison import ComparedRun, explain, network_name


class Comparison(QWidget):
    train_requested = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.measure, self.verdict = label(role="muted", wrap=True), label(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.bars = Bars("Error of each run's forecasts")
        self.another, menu = button("Train another network", "play"), TemplateMenu(document, self)
        self.another.setMenu(menu)
        menu.used.connect(self.train_requested)
        vbox(
            self.measure, self.bars, (self.verdict, 1), self.another, on=self, spacing=4, margins=0
        )

    def show_runs(self, compared: Sequence[ComparedRun]) -> None:
        """The current run's comes first."""
        if not all(len(each.forecast.example_errors) for each in compared):
            self.show_nothing("Too few values were held out to compare forecasts by.")
            return
        ranked = sorted(compared, key=lambda each: each.error)
        self.bars.show_bars(
            [
                Bar(
                    f"Run {each.run.number} · {network_name(each.run)}",
                    each.error / (ranked[-1].error or 1),
                    f"MAE {plain_number(each.error, 3)}",
                    each is ranked[0],
                )
                for each in ranked
            ]
        )
        current, *others = compared
        steps = len(current.forecast.example_errors)
        unit = current.forecast.series.calendar.step_name
        reach = f"1 to {steps:,} {unit}s" if steps > 1 else f"1 {unit}"
        self.measure.setText(f"Mean absolute error on held-out values, {reach} ahead")
        alone = "Train another network on the same data, and both forecasts show here."
        self.verdict.setText(explain(current, others) if others else alone)

    def show_nothing(self, why: str) -> None:
        self.bars.show_bars([])
        self.measure.setText(why)
        self.verdict.clear()
