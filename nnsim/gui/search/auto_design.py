"""Auto-design: a time budget, one button, and what the search finds."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy

from nnsim.gui.document import Document
from nnsim.gui.results.model_view import EmptyReason, data_absence
from nnsim.gui.search.control import SearchControl
from nnsim.gui.search.leaderboard import ImportanceCard, LeaderboardCard, SizeCard
from nnsim.gui.search.view import TaskView
from nnsim.gui.search.winner import WinnerCard
from nnsim.gui.training.control import TrainingControl
from nnsim.gui.widgets.basic import Card, Fold, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.project.search import why_not

BUDGETS = {
    "15 seconds": 15,
    "30 seconds": 30,
    "1 minute": 60,
    "2 minutes": 120,
    "5 minutes": 300,
    "15 minutes": 900,
    "1 hour": 3600,
    "8 hours": 8 * 3600,
}
_INVITATION = EmptyReason(
    "Let nnsim choose the network",
    "Choose a time and press Start. It tries layers, sizes and training settings, beginning with "
    "your own network, and adds the best to the project as a run. The test examples have no say, "
    "so they can judge the winner fairly.",
)
_TRUST = (
    "Runs the trials on a Dask cluster. It gets your data and can run code on this computer, so "
    "use only one that you trust like your own machine."
)
_OUTDATED = (
    "The data has changed since these networks were tried. Start again, or undo that change to "
    "go on with them."
)


class DesignView(TaskView):
    network_opened = Signal()
    results_wanted = Signal()

    def __init__(self, document: Document, training: TrainingControl) -> None:
        self.control = control = SearchControl(document, training)
        super().__init__(document, control, "design")
        self.budget = QComboBox()
        self.budget.setAccessibleName("Time budget")
        self.budget.addItems(list(BUDGETS))
        self.budget.setCurrentText("1 minute")
        self.start, self.stop = button("Start", "play", True), button("Stop", "stop", True)
        self.go_on = button("Continue search", "continue")
        self.again = button("Start again", "reset")
        for each, tip in (
            (self.stop, "End the search, and keep the best so far"),
            (self.go_on, "Search for this much longer, building on what was tried"),
            (self.again, "Forget these networks, and search from your network as it is now"),
        ):
            each.setToolTip(plain_tooltip(tip))
        self.cluster = QLineEdit(placeholderText="None: this computer")
        self.cluster.setAccessibleName("Cluster address")
        self.cluster.setAccessibleDescription(_TRUST)
        self.cluster.setToolTip(plain_tooltip("The scheduler's address, as tcp://host:8786"))
        self.winner, self.leaderboard = WinnerCard(), LeaderboardCard()
        self.sizes, self.importance = SizeCard(), ImportanceCard()
        self._arrange()

        for each in (self.start, self.again):
            each.clicked.connect(lambda: self._order(control.start))
        self.go_on.clicked.connect(lambda: self._order(control.go_on))
        self.stop.clicked.connect(control.stop)
        self.leaderboard.open.clicked.connect(self._open_candidate)
        table, plot = self.leaderboard.table, self.sizes.plot
        table.chosen.connect(lambda: plot.mark(table.key))
        plot.picked.connect(table.choose)
        document.closing.connect(self.leaderboard.forget)
        self.winner.use.clicked.connect(control.use_winner)
        self.winner.network.clicked.connect(self.network_opened)
        self.winner.results.clicked.connect(self.results_wanted)

    def _arrange(self) -> None:
        more = Card()
        self.cluster.setFixedWidth(240)
        trust = label(_TRUST, "muted", wrap=True)
        more.body.addLayout(hbox(label("Cluster address"), self.cluster, (trust, 1), spacing=8))
        # The toggle stays in the row of controls, and what it unfolds gets the full width below.
        self.more = Fold(more)
        self.column.insertWidget(0, more)
        more.hide()
        buttons = [self.stop, self.start, self.go_on, self.again]
        self.set_controls([label("Time", "muted"), self.budget], buttons, self.more)

        for card in (self.sizes, self.importance):  # equal halves, whatever they hold
            card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        left = vbox(self.winner, (self.leaderboard, 1))
        right = vbox((self.sizes, 1), (self.importance, 1))
        hbox((left, 7), (right, 3), on=self.contents, margins=0, spacing=8)

    def _order(self, search: Callable[[float, str], None]) -> None:
        seconds, cluster = BUDGETS[self.budget.currentText()], self.cluster.text().strip()
        self.document.with_current_data(partial(search, seconds, cluster))

    def _open_candidate(self) -> None:
        if candidate := self.leaderboard.candidate:
            self.control.open_candidate(candidate)
            self.network_opened.emit()

    def _obstacle(self) -> EmptyReason | None:
        if absence := data_absence(self.document):
            return absence
        assert self.document.prepared is not None
        reason = why_not(self.document.prepared)
        return EmptyReason("Auto-design cannot work on this data", reason) if reason else None

    def follow(self) -> EmptyReason | None:
        control, obstacle = self.control, self._obstacle()
        search, running, outdated = control.search, control.running, control.outdated
        begun = search is not None and bool(search.entries)
        self.stop.setVisible(running)
        self.stop.setText("Cut short" if control.finishing else "Stop")
        self.start.setVisible(not running and not begun)
        for each in (self.go_on, self.again):
            each.setVisible(not running and begun)
        for each in (self.start, self.again):
            each.setEnabled(obstacle is None)
        self.go_on.setEnabled(not outdated)
        for setting in (self.budget, self.cluster):
            setting.setEnabled(not running)
        self.doing.setText(self._doing())
        if control.problem:
            self.tell(control.problem, "error")
        elif begun and obstacle and not self.document.loading:
            self.tell(f"{obstacle.title}. {obstacle.text}", "warning")
        else:
            self.tell(_OUTDATED * (begun and outdated), "warning")
        if search is None or not (begun or running):
            return obstacle or _INVITATION
        self.winner.show_winner(control)
        self.leaderboard.show_search(search, control.winner, control.targets, not outdated)
        self.sizes.show_search(search)
        self.importance.show_shares(control.importance, running)
        return None

    def _doing(self) -> str:
        control = self.control
        if not control.running:
            cancelled = control.cancelled and self.go_on.isVisible()
            return "Cancelled, so no new winner was trained." * cancelled
        if control.stops and not control.finishing:
            return "Stopping"
        return control.doing
