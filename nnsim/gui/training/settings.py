"""The dock's left part: the optimiser or learning rule with its settings, stopping, and speed."""

from inspect import getdoc
from typing import cast, get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea, QWidget

from nnsim.engine.rule import Rule
from nnsim.engine.rules import RULES
from nnsim.engine.training_settings import Training
from nnsim.gui.document import Document
from nnsim.gui.training.worker import EPOCHS_A_SECOND
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.project.project import Pace

_PACES: tuple[Pace, ...] = get_args(Pace)
_WIDTHS = 244, 228


class TrainingSettings(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self._document = document
        self.rule, self.pace = QComboBox(), QComboBox()
        self.rule.setAccessibleName("Optimiser or learning rule")
        for kind, rule in RULES.items():
            role = "Optimiser" if rule.is_optimiser else "Learning rule"
            self.rule.addItem(f"{role}: {rule.title}", kind)
        self.pace.setAccessibleName("Speed")
        self.pace.setToolTip("Slow it down to watch. The weights come out the same.")
        for pace in _PACES:
            limited = f"{EPOCHS_A_SECOND[pace]:g} epochs a second"
            self.pace.addItem("Full speed" if pace == "full" else limited)
        self.rule_form, self.training_form = SettingsForm(), SettingsForm()

        contents = QWidget()
        grid = QGridLayout(contents)
        grid.setContentsMargins(0, 0, 8, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(6)
        columns = (self.rule, self.rule_form), (self.pace, self.training_form)
        for column, widgets in enumerate(columns):
            for row, widget in enumerate(widgets):
                widget.setFixedWidth(_WIDTHS[column])
                grid.addWidget(widget, row, column)
        grid.setRowStretch(1, 1)
        self.setWidget(contents)
        self.setFixedWidth(sum(_WIDTHS) + 34)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self.rule.activated.connect(self._choose_rule)
        self.pace.activated.connect(self._choose_pace)
        self.rule_form.edited.connect(self._edit_rule)
        self.training_form.edited.connect(self._edit_training)
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        self._offer_rules()
        self.rule.setCurrentIndex(self.rule.findData(project.training.rule.kind))
        self.rule.setToolTip(_tip(type(project.training.rule)))
        self.pace.setCurrentIndex(_PACES.index(project.pace))
        self.rule_form.show_settings(project.training.rule)
        self.training_form.show_settings(project.training)

    def _offer_rules(self) -> None:
        """Dim those that cannot train this graph, and say why."""
        prepared, resolved = self._document.prepared, self._document.resolved
        items = cast(QStandardItemModel, self.rule.model())
        for index, rule in enumerate(RULES.values()):
            reason = None
            if prepared is not None and not resolved.fault:
                reason = rule.checked().why_not(resolved, len(prepared.parts.training))
            item = items.item(index)
            item.setEnabled(reason is None)
            item.setToolTip(plain_tooltip(reason) if reason else _tip(rule))
            item.setAccessibleDescription(reason or "")

    def _choose_rule(self) -> None:
        if (kind := self.rule.currentData()) != self._document.project.training.rule.kind:
            self._edit_rule(RULES[kind].checked())

    def _choose_pace(self, index: int) -> None:
        if _PACES[index] != self._document.project.pace:
            self._document.edit("Change the speed", self._document.project.with_pace(_PACES[index]))

    def _edit_rule(self, rule: Rule) -> None:
        self._edit_training(self._document.project.training.changed(rule=rule))

    def _edit_training(self, training: Training) -> None:
        self._document.edit("Change the training", self._document.project.with_training(training))


def _tip(rule: type[Rule]) -> str:
    return plain_tooltip(" ".join((getdoc(rule) or "").split()))
