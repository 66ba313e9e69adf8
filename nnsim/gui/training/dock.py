"""The training dock: settings, the loss plot with one line on what is happening, and the runs."""

from time import monotonic

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from nnsim.data.dataset import Prepared
from nnsim.engine.graph import Graph
from nnsim.engine.trainer import why_not
from nnsim.gui.document import Document
from nnsim.gui.shell import icons
from nnsim.gui.training.control import TrainingControl
from nnsim.gui.training.loss_plot import LossPlot
from nnsim.gui.training.runs import RunList, judged_headline
from nnsim.gui.training.settings import TrainingSettings
from nnsim.gui.training.worker import Snapshot
from nnsim.gui.widgets.basic import IconLabel, button, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.project import memory_limits
from nnsim.project.evaluation import remedies
from nnsim.project.evaluation.diagnosis import Verdict
from nnsim.project.project import Run

_LOOKS = {
    "good": ("check", "good"),
    "neutral": ("info", "muted"),
    "warning": ("warning", "warning"),
    "danger": ("warning", "danger"),
}
# Between status lines at full pace. Each lays the window out again, and nobody reads faster.
_STATUS_SECONDS = 0.25
_TOP = Qt.AlignmentFlag.AlignTop


class TrainingDock(QFrame):
    status_changed = Signal(str)  # for the status bar

    def __init__(self, document: Document, control: TrainingControl) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setAccessibleName("Training")
        self._document, self._control = document, control
        self._plotted: Run | None = None
        self._said: Verdict | None = None
        self._status_due = 0.0
        self._estimate: tuple[object, Graph, dict[str, int]] | None = None
        self.settings, self.runs = TrainingSettings(document), RunList(document)
        self.plot = LossPlot()
        self._mood = IconLabel(icons.icon("info"))
        self.verdict = label(wrap=True)
        self.log = QCheckBox("Log scale")
        self.remedy = button("")
        self._remedy: remedies.Remedy | None = None
        self._arrange()

        self.remedy.clicked.connect(self._take_remedy)
        self.log.toggled.connect(self.plot.set_log)
        self.runs.comparison_changed.connect(self._compare)
        self.runs.bringing_back.connect(control.end_now)
        control.began.connect(self._begin)
        control.points_arrived.connect(self.plot.extend)
        control.changed.connect(self._follow)
        document.changed.connect(self._follow)
        self._follow()

    def _arrange(self) -> None:
        self.plot.setMinimumHeight(110)
        self.runs.setFixedWidth(232)
        mood, *buttons = ((w, 0, _TOP) for w in (self._mood, self.remedy, self.log))
        top = hbox(mood, (self.verdict, 1), *buttons, margins=(8, 4, 12, 0), spacing=8)
        middle = vbox(top, (self.plot, 1), spacing=0)
        hbox(self.settings, (middle, 1), self.runs, on=self, margins=(12, 10, 12, 4), spacing=8)

    def _begin(self) -> None:
        self._plotted, self._status_due = None, 0.0
        self.plot.show_run(None)

    def _compare(self) -> None:
        self.plot.compare_with(self.runs.compared())

    def _follow(self) -> None:
        self._remedy = None
        if self._control.worker is None:
            self._show_ended(self._document.project.current_run)
            self._advise()
        else:
            self._show_live()
        self._show_remedy()

    def _advise(self) -> None:
        """Say beforehand why Train would be refused, and find what would mend that or the run."""
        document = self._document
        project, prepared, resolved = document.project, document.prepared, document.resolved
        if prepared is None or resolved.fault:  # those show on the data and on the node
            return
        count = len(prepared.parts.training)
        if reason := why_not(resolved, project.training, count):
            self._say(Verdict("warning", reason))
            self._remedy = remedies.for_refusal(project, resolved, count)
            return
        size, reason = self._memory(prepared)
        run = project.current_run
        if run is None or not project.graph.same_network(run.checkpoint.model.graph):
            self.status_changed.emit(f"Training will need about {size} of memory")
        if reason:
            self._say(Verdict("warning", reason))
        elif self._said and self._said.needs_hidden_layer:
            self._remedy = remedies.hidden_layer(project, resolved, count)

    def _memory(self, prepared: Prepared) -> tuple[str, str | None]:
        """What a run needs, and why it cannot fit. Moving a node changes neither."""
        project, resolved = self._document.project, self._document.resolved
        settings = project.training, prepared.fingerprint
        known = self._estimate
        if known is None or known[0] != settings or not known[1].same_network(project.graph):
            needs = memory_limits.needs(resolved, project.training, prepared)
            known = self._estimate = settings, project.graph, needs
        return memory_limits.in_words(sum(known[2].values())), memory_limits.why_not(known[2])

    def _show_remedy(self) -> None:
        if self._remedy:
            self.remedy.setText(self._remedy.title)
        self.remedy.setVisible(self._remedy is not None)
        self.log.setVisible(self._remedy is None)  # the sentence needs the room

    def _take_remedy(self) -> None:
        if self._remedy:
            self._document.edit(*self._remedy)

    def _show_live(self) -> None:
        control, snapshot = self._control, self._control.snapshot
        self.runs.show_runs(snapshot.number if snapshot else None)
        if snapshot is None:
            compiling = "Preparing the engine. The first time, this takes a few seconds."
            ready = control.engine_ready.is_set()
            self._say(Verdict("neutral", "Starting." if ready else compiling))
            return
        progress, verdict = snapshot.progress, snapshot.verdict
        if snapshot.paused:
            verdict = Verdict("neutral", "Paused. Look around, then Step or Continue.")
        elif progress.preparing is not None:
            doing = f"Computing features, once for each example: {progress.preparing:.0%}"
            verdict = Verdict("neutral", doing)
        elif progress.refitting is not None:
            verdict = Verdict("good", f"{snapshot.refitting}: {progress.refitting:.0%}")
        self._say(verdict)
        racing = self._document.project.pace == "full" and not snapshot.paused
        if not racing or monotonic() >= self._status_due:
            self._status_due = monotonic() + _STATUS_SECONDS
            self._show_status(snapshot)

    def _show_status(self, snapshot: Snapshot) -> None:
        progress = snapshot.progress
        # A fraction shows how far single steps have come.
        exact = f"{progress.epochs:,.3f}".rstrip("0").rstrip(".")
        facts = [f"Epoch {exact}" if snapshot.paused else f"Epoch {int(progress.epochs):,}"]
        if progress.examples:
            facts.append(f"{_short(progress.examples / progress.seconds)} examples/s")
        self.status_changed.emit(" · ".join(filter(None, [*facts, snapshot.headline])))

    def _show_ended(self, run: Run | None) -> None:
        project = self._document.project
        self.runs.show_runs(run.number if run else None)
        if run is not self._plotted or run is None:
            self._plotted = run
            self.plot.show_run(run)
        if run is None:
            again = "This network is trained already. Train starts afresh; Undo brings it back."
            if project.by_hand:
                again = (
                    "These weights were set by hand. Train starts from those you set; Continue "
                    "goes on from all as they are."
                )
            first = "Press Train, and watch the loss fall here."
            self._say(Verdict("neutral", again if project.model else first))
            self.status_changed.emit("")
            return
        prepared, changed = self._document.prepared, ""
        if not project.graph.same_network(run.checkpoint.model.graph):
            changed = "network"
        elif prepared is not None and not project.learnt_from(prepared):
            changed = "data"
        outdated = f"The {changed} has changed since run {run.number}. Press Train."
        self._say(Verdict("neutral", outdated) if changed else run.verdict)
        self.status_changed.emit(f"Run {run.number} · {run.duration} · {judged_headline(run)}")

    def _say(self, verdict: Verdict) -> None:
        if verdict != self._said:
            self._said = verdict
            self._mood.set_icon(icons.icon(*_LOOKS[verdict.mood]))
            self.verdict.setText(verdict.text)


def _short(count: float) -> str:
    size, suffix = next((pair for pair in ((1e6, "M"), (1e3, "k")) if count >= pair[0]), (1, ""))
    return f"{count / size:.{int(count < 10 * size)}f}{suffix}"
