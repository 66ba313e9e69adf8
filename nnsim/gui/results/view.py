"""The Results tab."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QStackedWidget, QWidget

from nnsim.data.dataset import Prepared
from nnsim.data.split import PartName
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.results.chart import Chart
from nnsim.gui.results.importance import FeatureImportance
from nnsim.gui.results.model_view import EmptyReason, ModelView, data_absence, model_absence
from nnsim.gui.results.own_page import OwnPage
from nnsim.gui.results.summary import Summary
from nnsim.gui.results.worst import WorstRows
from nnsim.gui.widgets.basic import ElidedLabel, Segmented, button, count_of, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.controls import drop_down
from nnsim.project.evaluation.evaluate import Evaluation, evaluate_rows, importance, same_outputs
from nnsim.project.evaluation.metrics import ClassScore, Score, rescored
from nnsim.project.model import Model

_PARTS: dict[PartName, str] = {
    "test": "that the network never saw. New examples like them should do about as well.",
    "validation": "that were not learnt from, but that chose when to stop: a little flattering.",
    "training": "that the network learnt from. New examples will usually do worse.",
}
_REFITTED = "as answered while they were held out. The final network has learnt them too."
_HELD_OUT = " They were held out until the refit on all rows."
_TALL = 600  # from this height on, the rows get the full width below the other cards


@dataclass(eq=False)
class _Findings:
    """What has been worked out so far for one model and one set of data, by part."""

    model: Model
    model_before_refit: Model  # answers the parts that a refit learnt too
    prepared: Prepared
    evaluations: dict[PartName, Evaluation] = field(default_factory=dict)
    importances: dict[PartName, dict[str, tuple[float, ...]]] = field(default_factory=dict)
    asked: tuple[PartName, str] | None = None  # what the job is for
    problem: str = ""
    on_own_page: bool = False  # whether the kind's own page has been told of them


class _Shown(NamedTuple):
    prepared: Prepared
    evaluation: Evaluation
    score: Score  # of the chosen target, at its present threshold


def _has_named_inputs(prepared: Prepared) -> bool:
    examples, row = prepared.encoded.examples, prepared.parts.training[:1]
    return any(prepared.encoding.scrambled(examples, row, np.random.default_rng(0)))


class ResultsView(ModelView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "results")
        self._findings: _Findings | None = None
        self._chosen_part: PartName | None = None
        self._shown: _Shown | None = None
        self._latest = LatestJob(document.jobs, self._failed)

        self.own: OwnPage | None = None  # of the dataset's kind, if it has one
        self._own_pages: dict[str, OwnPage] = {}
        self.mode, self.next_step = Segmented(["", ""]), button("", "try")
        self.mode.setAccessibleName("Which results")
        self.part = Segmented([name.capitalize() for name in _PARTS])
        self.part.setAccessibleName("Part of the data")
        self.target = drop_down("Target")
        self.target.setMaximumWidth(260)
        self.note = ElidedLabel(role="muted")
        self.summary, self.chart = Summary(), Chart(document)
        self.known_groups = label(wrap=True)
        self.known_groups.setContentsMargins(0, 8, 0, 0)
        self.summary.body.insertWidget(self.summary.body.count() - 1, self.known_groups)
        self.worst, self.importance = WorstRows(), FeatureImportance()

        self._choices, self._general, self._modes = QWidget(), QWidget(), QStackedWidget()
        hbox(self.part, self.target, (self.note, 1), on=self._choices, margins=0)
        self._controls = QStackedWidget()
        self._controls.addWidget(self._choices)
        top = hbox(self.mode, (self._controls, 1), self.next_step)
        self._grid = QGridLayout(self._general)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._modes.addWidget(self._general)
        self._tall = False
        self._named_inputs = True  # pixels have no names, so they have no card
        vbox(top, (self._modes, 1), on=self.contents, spacing=8, margins=(12, 8, 12, 12))
        self._arrange()

        self.mode.chosen.connect(self.refresh)
        self.part.chosen.connect(self._choose_part)
        self.target.currentIndexChanged.connect(self.refresh)
        self.chart.matrix.cell_changed.connect(self._list_rows)
        self.worst.show_all.clicked.connect(self.chart.matrix.clearSelection)
        self.worst.chosen.connect(self._mark)
        document.opened.connect(self._start_afresh)

    @cached_property
    def unsupervised(self) -> ModelView:
        from nnsim.gui.results.unsupervised.view import UnsupervisedResults

        view = UnsupervisedResults(self.document)
        view.train_requested.connect(self.train_requested)
        self._pages.addWidget(view)
        return view

    def follow(self) -> EmptyReason | None:
        self.page = self.unsupervised if self.document.resolved.data.mirrored else self.contents
        if self.page is not self.contents:
            self._latest.cancel()
            self._findings = None
            return None
        model, prepared = self.document.project.model, self.document.prepared
        if absence := self._absence():
            self._latest.cancel()
            self._findings = None
            return absence
        assert model is not None and prepared is not None
        found = self._findings
        if not (found and found.prepared is prepared and same_outputs(found.model, model)):
            before_refit = self.document.project.model_before_refit or model
            found = self._findings = _Findings(model, before_refit, prepared)
            self._offer_choices(prepared)
            self._named_inputs = _has_named_inputs(prepared)
            self._arrange()
        if own := self._choose_page(prepared):
            own.show_model(prepared, changed=not found.on_own_page)
            found.on_own_page = True
            return None
        if found.problem:
            return EmptyReason("The results could not be worked out", found.problem)
        part = self._part(prepared)
        self._ask(found, part)
        if not found.evaluations:
            return EmptyReason("Working out the results…", "")
        # While another part is worked out, the last one stays: its controls keep the focus.
        if part in found.evaluations:
            self._show(found, part, model)
        return None

    def hideEvent(self, event: QHideEvent) -> None:
        self._latest.cancel()
        if self._findings is not None:
            self._findings.asked = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._tall != (self.height() >= _TALL):
            self._tall = not self._tall
            self._arrange()

    def _choose_page(self, prepared: Prepared) -> OwnPage | None:
        """Returns the kind's own page, if that is the one to show."""
        name = views_of(prepared.dataset.kind).results
        if name and name not in self._own_pages:
            self._own_pages[name] = resolve_name(name)(self.document)
            self._modes.addWidget(self._own_pages[name])
            self._controls.addWidget(self._own_pages[name].controls)
        if own := self._own_pages.get(name):
            for choice, words in zip(self.mode.buttons, own.modes, strict=True):
                choice.setText(words)
            self.next_step.setText(own.next_step[0])
            self.next_step.setToolTip(own.next_step[1])
        self.own, shown = own, None if self.mode.index() else own
        self.mode.setVisible(own is not None)
        self.next_step.setVisible(own is not None)
        self._controls.setCurrentWidget(shown.controls if shown else self._choices)
        self._modes.setCurrentWidget(shown or self._general)
        return shown

    def _absence(self) -> EmptyReason | None:
        document = self.document
        if absence := model_absence(document, "see how good its answers are"):
            return absence
        if absence := data_absence(document):
            return absence._replace(text=f"{absence.text} Try it works without the data.".strip())
        if document.prepared and not document.project.learnt_from(document.prepared):
            if document.project.by_hand:
                text = "They were not made for this data, so there is no fair test of them here."
                return EmptyReason("These weights were set by hand", text, True)
            if document.project.current_run is None:
                text = "So there is no fair test of them here. Try it works all the same."
                return EmptyReason("These weights were learnt from other data", text)
            return EmptyReason(
                "The data changed after training",
                "Examples that the network learnt from may now be in the test part, so no fair "
                "test exists. Train it again on the data as it is now.",
                True,
            )
        return None

    def _part(self, prepared: Prepared) -> PartName:
        chosen = self._chosen_part
        return chosen if chosen and len(dict(prepared.parts)[chosen]) else prepared.parts.fairest[0]

    def _offer_choices(self, prepared: Prepared) -> None:
        for name, choice in zip(_PARTS, self.part.buttons, strict=True):
            choice.setEnabled(len(dict(prepared.parts)[name]) > 0)
        names, before = [t.name for t in prepared.encoding.targets], self.target.currentText()
        with QSignalBlocker(self.target):
            self.target.clear()
            self.target.addItems(names)
            self.target.setCurrentIndex(names.index(before) if before in names else 0)
        self.target.setVisible(len(names) > 1)

    def _ask(self, found: _Findings, part: PartName) -> None:
        """Start on what is still missing: the answers first, as feature importance is slower."""
        wanted = (part, "inputs" if part in found.evaluations else "answers")
        done = found.importances if self._named_inputs else found.evaluations
        if part in done or found.asked == wanted:
            return
        found.asked = wanted
        model = found.model_before_refit if found.prepared.parts.is_refit(part) else found.model
        data, rows = found.prepared, dict(found.prepared.parts)[part]

        def keep(store: dict[PartName, Any], result: object) -> None:
            store[part] = result
            self.refresh()

        if part in found.evaluations:
            work = partial(importance, model, data, rows)
            self._latest.start(work, partial(keep, found.importances))
        else:
            evaluate = partial(evaluate_rows, model, data.encoded, data.truths, rows)
            self._latest.start(evaluate, partial(keep, found.evaluations))

    def _show(self, found: _Findings, part: PartName, model: Model) -> None:
        index, evaluation = self.target.currentIndex(), found.evaluations[part]
        target, growth = model.encoding.targets[index], found.importances.get(part)
        shown = self._shown
        if not (shown and shown.evaluation is evaluation and shown.score.target == target):
            score = rescored(evaluation.scores[index], target)
            self._shown = _Shown(found.prepared, evaluation, score)
            self.part.set_index(list(_PARTS).index(part))
            self.note.setText(self._note(found, part))
            self.summary.show_score(score)
            self._show_known_groups(found, part)
            self.chart.show_score(score, found.prepared, evaluation.rows)
            self._list_rows()
            self._arrange()
        if growth is None:
            self.importance.show_message("Shuffling each input in turn…")
        else:
            self.importance.show_growth(
                {name: each[index] for name, each in growth.items()}, target
            )

    def _note(self, found: _Findings, part: PartName) -> str:
        parts, checkpoint = dict(found.prepared.parts), self.document.project.checkpoint
        split = found.prepared.parts
        refitted = split.is_refit(part) and found.model_before_refit is not found.model
        about = _REFITTED if refitted else _PARTS[part]
        if split.held_out and part != "training":
            about = f"from {split.held_out}.{_HELD_OUT * refitted}"
        note = f"{count_of(len(found.evaluations[part].rows), 'example')} {about}"
        if found.prepared.parts.tiny:
            note = f"There is no test part: the data is too small to spare any. {note}"
        elif not len(parts["test"]):
            note = f"There is no test part; set one in the Data tab. {note}"
        if self.document.project.by_hand:
            note = f"These weights were changed by hand, and are no run's. {note}"
        elif checkpoint and not checkpoint.model.graph.same_network(found.model.graph):
            note = f"The network was changed after training, and uses the old weights. {note}"
        return note

    def _show_known_groups(self, found: _Findings, part: PartName) -> None:
        run = self.document.project.current_run
        figure = run.known_groups if run and part != "training" else ""
        known = found.prepared.parts.known_groups
        self.known_groups.setText(f"This is for new groups. On {known}: {figure}." * bool(figure))
        self.known_groups.setVisible(bool(figure))

    def _list_rows(self) -> None:
        if self._shown is not None:
            prepared, evaluation, score = self._shown
            cell = self.chart.matrix.cell if isinstance(score, ClassScore) else None
            self.worst.show_score(score, prepared, evaluation.rows, cell)

    def _mark(self, place: int) -> None:
        assert self._shown is not None
        score, matrix = self._shown.score, self.chart.matrix
        if isinstance(score, ClassScore):
            cell = matrix.model().index(int(score.truth[place]), int(score.answer.values[place]))
            matrix.scrollTo(cell, matrix.ScrollHint.PositionAtCenter)
        elif self.chart.plot is not None:
            self.chart.plot.mark(place)

    def _choose_part(self, index: int) -> None:
        self._chosen_part = list(_PARTS)[index]
        self.refresh()

    def _start_afresh(self) -> None:
        self._chosen_part = None
        self.mode.set_index(0)
        self.chart.matrix.clearSelection()
        self.refresh()

    def _failed(self, problem: str) -> None:
        if self._findings is not None:
            self._findings.problem = problem
            self.refresh()

    def _arrange(self) -> None:
        cards, grid = (self.summary, self.chart, self.worst, self.importance), self._grid
        for card in cards:
            grid.removeWidget(card)
            # The stretch alone shares out the width, so that no card jumps as its text changes.
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        beside = [card for card in cards if not (self._tall and card is self.worst)]
        for place, card in enumerate(beside):
            grid.addWidget(card, 0, place)
        if self._tall:
            grid.addWidget(self.worst, 1, 0, 1, 3)
        stretches = [25, 52, 23, 0] if self._tall else [19, 30, 31, 20]
        score = self._shown and self._shown.score
        if isinstance(score, ClassScore) and len(score.target.classes) <= 4 and not self._tall:
            stretches = [18, 28, 35, 19]  # a small matrix can spare room for the names in the list
        self.importance.setHidden(not self._named_inputs)
        if not self._named_inputs:
            stretches = [25, 75, 0, 0] if self._tall else [21, 44, 35, 0]
        if self.worst.list.has_prose and not self._tall:
            stretches = [18, 26, 42, 14] if self._named_inputs else [19, 28, 53, 0]
        for place, stretch in enumerate(stretches):
            grid.setColumnStretch(place, stretch)
        grid.setRowStretch(0, 5)
        grid.setRowStretch(1, 3 if self._tall else 0)
