"""Cross-validation of the project's network: each fold, the mean and standard deviation."""

from collections.abc import Sequence
from threading import Event

from PySide6.QtWidgets import QSpinBox

from nnsim.data.dataset import Raw
from nnsim.engine.trainer import why_not
from nnsim.gui.document import Document
from nnsim.gui.results.model_view import EmptyReason, data_absence
from nnsim.gui.search.background_task import BackgroundTask, trains_alike
from nnsim.gui.search.fold_plot import FoldPlot
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.search.view import Headline, TaskView
from nnsim.gui.widgets.basic import Card, button, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.progress import OnProgress
from nnsim.project.evaluation.cross_validation import MOST_FOLDS, cross_validate, mean_in_words
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.evaluation.metrics import short_headline
from nnsim.project.project import Project

_INVITATION = EmptyReason(
    "How good is this network, luck aside?",
    "One small test part can be lucky. Cross-validation cuts the examples into folds, and tests "
    "on each in turn a network that has learnt afresh from the others. Your weights and runs stay "
    "as they are.",
)
_FIRST_FOLD = EmptyReason("Training on the first fold…", "Each fold shows here once it is done.")
_OUTDATED = "The network, its training or the data has changed since these figures."
_FLATTERED = (
    "Auto-design chose this network for doing well on most of these same examples, so "
    "cross-validation flatters it. The fair figure is that of the test examples, in Results."
)
_COLUMNS = [
    Column("Fold", numbers=True),
    Column("Examples", numbers=True),
    Column("Result"),
    Column("Baseline", wide=True),
]


class CrossValidationTask(BackgroundTask):
    project: Project | None = None  # whose network is being tested, or was
    count = 0
    _raw: Raw | None = None  # that was cut into folds
    evaluations: Sequence[Evaluation] = ()  # of the folds that are done

    @property
    def outdated(self) -> bool:
        now, then = self._document.project, self.project
        same = self._document.loaded.holds(self._raw)
        return then is not None and not (same and trains_alike(now, then))

    def start(self, count: int) -> None:
        project, raw = self._document.project, self._document.loaded.raw
        if self.running or raw is None:
            return
        done: list[Evaluation] = []

        def work(on_progress: OnProgress) -> None:
            cross_validate(project, raw, count, on_progress, done.append)

        self.project, self.count, self.evaluations = project, count, done
        self._raw = raw
        self._begin("Cross-validation", work, lambda _: None)

    def forget(self) -> None:
        self.project, self.evaluations, self._raw = None, (), None
        super().forget()


class CrossValidationView(TaskView):
    def __init__(self, document: Document, engine_ready: Event) -> None:
        self.validating = CrossValidationTask(document, engine_ready)
        super().__init__(document, self.validating, "folds")
        self._shown: tuple[Evaluation, ...] = ()
        self.count = QSpinBox(minimum=2, maximum=MOST_FOLDS, value=5)
        self.count.setAccessibleName("Folds")
        self.count.setMinimumWidth(72)
        self.start, self.cancel = button("Cross-validate", "play", True), button("Cancel", "stop")
        self.set_controls([label("Folds", "muted"), self.count], [self.cancel, self.start])
        self.summary, self.table, self.plot = Headline(), Table("Each fold"), FoldPlot()
        each, picture = Card("Each fold"), Card("Folds, mean and standard deviation")
        each.body.addWidget(self.table, 1)
        picture.body.addWidget(self.plot, 1)
        left = vbox(self.summary, (each, 1))
        hbox((left, 3), (picture, 2), on=self.contents, margins=0, spacing=8)
        self.start.clicked.connect(self.begin)
        self.cancel.clicked.connect(self.validating.cancel)

    def begin(self) -> None:
        self.document.with_current_data(self._begin)

    def _begin(self) -> None:
        if self._obstacle() is None:
            self.count.interpretText()
            self.validating.start(self.count.value())

    def _obstacle(self) -> EmptyReason | None:
        document = self.document
        if absence := data_absence(document):
            return absence
        assert document.prepared is not None
        count = len(document.prepared.parts.training)
        reason = why_not(document.resolved, document.project.training, count)
        return EmptyReason("This network cannot be trained yet", reason) if reason else None

    def follow(self) -> EmptyReason | None:
        validating, obstacle = self.validating, self._obstacle()
        running, done = validating.running, tuple(validating.evaluations)
        self.start.setVisible(not running)
        self.start.setEnabled(obstacle is None)
        self.cancel.setVisible(running)
        self.count.setEnabled(not running)
        self.doing.setText(validating.doing or "Cancelled." * validating.cancelled)
        if validating.problem:
            self.tell(validating.problem, "error")
        elif done and obstacle and not self.document.loading:
            self.tell(f"{obstacle.title}. {obstacle.text}", "warning")
        elif done and validating.outdated:
            self.tell(_OUTDATED, "warning")
        else:
            self.tell(_FLATTERED * self.document.project.is_searched, "warning")
        if not done:
            return _FIRST_FOLD if running else obstacle or _INVITATION
        if done != self._shown:
            self._shown = done
            self._show(done)
        return None

    def _show(self, done: Sequence[Evaluation]) -> None:
        count, project = self.validating.count, self.validating.project
        assert project is not None and project.dataset is not None
        targets = [each.target for each in done[0].scores]
        so_far = f"{len(done)} of " * (len(done) < count)
        learnt = "what came before it" if project.dataset.in_order else "the other folds"
        std = " After ± is the standard deviation: how much the folds differ." * (len(done) > 1)
        self.summary.show_figure(
            f"Mean of {so_far}{count} folds",
            mean_in_words(done),
            f"Each fold was answered by a network that learnt only from {learnt}.{std}",
        )

        def row(number: int, fold: Evaluation) -> Row:
            result = short_headline(fold.headline(), targets)
            baseline = "; ".join(each.baseline() for each in fold.scores)
            return Row(number, (str(number), f"{len(fold.rows):,}", result, baseline))

        self.table.show_rows(_COLUMNS, [row(*each) for each in enumerate(done, 1)])
        self.plot.show_folds([fold.scores[0] for fold in done], count)
