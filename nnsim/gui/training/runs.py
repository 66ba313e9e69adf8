"""The list of runs: tick one to overlay its curve, or bring it back."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidgetItem, QWidget

from nnsim.gui.document import Document
from nnsim.gui.shell import theme
from nnsim.gui.training.loss_plot import run_colour
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.painting import dot_icon
from nnsim.gui.widgets.row_lists import PlainList
from nnsim.project.evaluation.best_run import best_run, reference_run, scored_alike
from nnsim.project.evaluation.comparison import network_name, rivals
from nnsim.project.evaluation.metrics import short_headline
from nnsim.project.project import Run

_SHORT_SCORE = 24  # letters


class RunList(QWidget):
    comparison_changed = Signal()
    bringing_back = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._runs: list[Run] = []
        self._current: int | None = None  # the number of the run that the plot shows in full
        self._ticks: dict[int, bool] = {}  # the user's, by run number
        self.list = PlainList("Runs")
        self.list.setIconSize(QSize(10, 10))
        self._hint = label(role="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        tip = "Go back to this run's data settings, network and weights"
        self.bring_back = action(self, "Bring back", self._bring_back, key="Return", tip=tip)
        self.delete = action(self, "Delete run", self._delete, "trash", "Del", "Delete this run")

        actions = [self.bring_back, self.delete]
        for each in actions:
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.addActions(actions)
        top = hbox((label("Runs", "heading"), 1), *map(tool_button, actions))
        vbox(top, (self.list, 1), self._hint, STRETCH, on=self, margins=0, spacing=4)

        self.list.itemChanged.connect(self._ticked)
        self.list.itemDoubleClicked.connect(self.bring_back.trigger)
        self.list.currentRowChanged.connect(self._enable)
        document.opened.connect(self._forget_ticks)
        theme.on_change(self._fill)
        self._fill()

    def show_runs(self, current: int | None) -> None:
        runs = sorted(self._document.project.runs, key=lambda run: -run.number)
        if (runs, current) != (self._runs, self._current):
            self._runs, self._current = runs, current
            self._fill()

    def compared(self) -> list[Run]:
        """Losses on other data or of another kind are not comparable, so those start unticked."""
        others = [run for run in self._runs if run.number != self._current]
        alike = rivals(self._document.project, self._current)
        return [run for run in others if self._ticks.get(run.number, run in alike)]

    def _fill(self) -> None:
        project = self._document.project
        compared, best, reference = self.compared(), best_run(project), reference_run(project)
        self.list.blockSignals(True)
        self.list.clear()
        for run in self._runs:
            is_current = run.number == self._current
            marks = ["current"] * is_current + ["best"] * (run is best)
            marks += ["diverged"] * (run.stop == "diverged")
            marks += ["other examples"] * bool(reference and not scored_alike(run, reference))
            title = " · ".join([f"Run {run.number}", *marks])
            score = short_headline(run.headline, run.checkpoint.model.encoding.targets)
            if len(score) > _SHORT_SCORE:  # a line for each figure, so that none is cut off
                score = score.replace("; ", "\n").replace(", ", "\n")
            item = QListWidgetItem(f"{title}\n{score} · {network_name(run)}")
            own = theme.colours().series[_part(run) == "validation"]  # the curve that is compared
            item.setIcon(dot_icon(own if is_current else run_colour(run)))
            item.setToolTip(plain_tooltip(_description(run)))
            ticked = is_current or run in compared
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            if is_current:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
            self.list.addItem(item)
        self.list.blockSignals(False)
        self.list.setVisible(bool(self._runs))
        parts = " or ".join(sorted({_part(run) for run in self._runs}, reverse=True))
        first = "Each training is kept here, to compare or bring back."
        self._hint.setText(f"Scored on {parts} examples" if parts else first)
        self._enable()
        self.comparison_changed.emit()

    def _selected(self) -> Run | None:
        return self._runs[row] if (row := self.list.currentRow()) >= 0 else None

    def _enable(self) -> None:
        for each in (self.bring_back, self.delete):
            each.setEnabled(self._selected() is not None)

    def _ticked(self, item: QListWidgetItem) -> None:
        number = self._runs[self.list.row(item)].number
        self._ticks[number] = item.checkState() == Qt.CheckState.Checked
        self.comparison_changed.emit()

    def _forget_ticks(self) -> None:
        self._ticks.clear()

    def _bring_back(self) -> None:
        if run := self._selected():
            self.bringing_back.emit()
            project = self._document.project.brought_back(run)
            self._document.edit(f"Bring back run {run.number}", project)

    def _delete(self) -> None:
        if run := self._selected():
            self._document.edit(f"Delete run {run.number}", self._document.project.without_run(run))


def _part(run: Run) -> str:
    return "validation" if "validation" in run.figures else "training"


def judged_headline(run: Run) -> str:
    return f"{run.headline}, on the {_part(run)} examples"


def _description(run: Run) -> str:
    nodes = run.checkpoint.model.resolved.order
    hidden = [node.layer for node in nodes if node.layer.place == "hidden"]
    layers = ", ".join(f"{layer.title} {layer.summary()}".strip() for layer in hidden[:8])
    rule = run.training.rule
    rate = f", learning rate {rule.model_dump()['rate']:g}" if rule.has_rate else ""
    return (
        f"{layers or 'No hidden layer'}{', …' * (len(hidden) > 8)}\n"
        f"{rule.title}{rate}; {run.duration}\n"
        f"{judged_headline(run)}\n"
        f"{run.verdict.text}"
    )
