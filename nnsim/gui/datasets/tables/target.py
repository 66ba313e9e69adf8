"""What the network is to predict, at the head of the panel."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.tables.summary import counted, task
from nnsim.gui.datasets.tables.model import Shown
from nnsim.gui.widgets.basic import ElidedLabel, label
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.controls import drop_down


class TargetChooser(QWidget):
    chosen = Signal(str)  # a column's name, or "" for no target

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        tip = "The target. For several, give more columns the role Target."
        self.choice = drop_down("Column to predict", tip, letters=16)
        self.choice.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.task = ElidedLabel()
        self.about = ElidedLabel(role="muted")
        heading = label("Predict", "heading")
        hbox(heading, self.choice, self.task, (self.about, 1), on=self, spacing=10, margins=0)
        self.choice.activated.connect(lambda index: self.chosen.emit(self._names[index]))

    def show_targets(self, shown: Shown) -> None:
        dataset = shown.dataset
        names = [column.name for column in dataset.columns]
        names += [""] * ("no_target" in dataset.options)
        if names != self._names:
            self._names = names
            self.choice.clear()
            self.choice.addItems([name or "Nothing (no target)" for name in names])
        targets = dataset.with_role("target")
        self.choice.setPlaceholderText(", ".join(t.name for t in targets) or "Choose a column")
        self.choice.setCurrentIndex(names.index(targets[0].name) if len(targets) == 1 else -1)
        if dataset.no_target:
            self.choice.setCurrentIndex(len(names) - 1)
        self.task.setText(task(shown.prepared.encoding.targets) if shown.prepared else "")
        self.task.setVisible(shown.prepared is not None)
        inputs = counted(len(dataset.with_role("input")), "column")
        guessed = targets and not shown.editable and not any(t.chosen for t in targets)
        rows = counted(len(shown.table), "row")
        about = rows if shown.editable else f"from {inputs} · {rows}"
        self.about.setText(about + (" · the target is a guess" if guessed else ""))
