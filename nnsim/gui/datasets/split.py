"""The split of any kind of dataset: how many examples each part has, and its settings."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from nnsim.data.dataset import Dataset, Raw
from nnsim.data.split import NEAR_COPIES, PartName, Parts, Split
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import Fold, button, label, plain_tooltip
from nnsim.gui.widgets.settings_form import SettingsForm

_PARTS: tuple[PartName, ...] = ("training", "validation", "test")
_BAR = 8


def paint_part_dot(painter: QPainter, centre: QPointF, part: PartName) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_colour(part))
    painter.drawEllipse(centre, 3, 3)


def _colour(part: PartName) -> QColor:
    return QColor(colours().series[_PARTS.index(part)])


class SplitBar(QWidget):
    """The parts in proportion, each with its name and count below."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: dict[PartName, int] = {}
        self.setAccessibleName("Examples in each part")
        self.setFixedHeight(_BAR + 6 + 2 * self.fontMetrics().height())
        self.setToolTip(
            plain_tooltip(
                "The network learns from the training examples. The validation examples say "
                "when to stop (early stopping). The test examples judge the result."
            )
        )

    def show_parts(self, parts: Parts | None) -> None:
        self.counts = {name: len(rows) for name, rows in parts or ()}
        self.setAccessibleDescription(", ".join(f"{n} {part}" for part, n in self.counts.items()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_bar(painter)
            line, third = self.fontMetrics().height(), self.width() / 3
            for index, part in enumerate(_PARTS):
                box = QRectF(index * third + 11, _BAR + 6, third - 11, line)
                paint_part_dot(painter, QPointF(box.left() - 8, box.center().y()), part)
                painter.setPen(colours().muted)
                painter.drawText(box, part.capitalize())
                painter.setPen(colours().text)
                count = f"{self.counts[part]:,}" if self.counts else "–"
                painter.drawText(box.translated(0, line), count)

    def _paint_bar(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        total, left = sum(self.counts.values()), 0.0
        shares = [(_colour(part), n / total) for part, n in self.counts.items() if n]
        for colour, share in shares or [(QColor(colours().border), 1.0)]:
            width = share * (self.width() + 2)
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(left, 0, max(width - 2, 1), _BAR), 3, 3)
            left += width


class SplitControl(QWidget):
    """`edited` carries a name for the undo step and the new `Split`."""

    edited = Signal(str, object)

    def __init__(self, dealt: bool = True) -> None:
        """A split that is not `dealt` follows the order of the examples, and has no seed."""
        super().__init__()
        self._split = Split()
        self.new_split = button("New split", "shuffle")
        self.new_split.setToolTip(plain_tooltip("Shuffle and split anew. This resets the weights."))
        self._offered: tuple[Dataset, Raw] | None = None
        self.by = QComboBox()
        self.by.setAccessibleName("Split by")
        self.by.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.by.setToolTip(
            plain_tooltip(
                "Test the network as it will be used: on later rows, or on new patients, shops or "
                "other groups. A random split would test it on near-copies of what it learnt, "
                "which is data leakage."
            )
        )
        self.by.hide()
        self.note = label(role="muted", wrap=True)
        self.bar = SplitBar()
        self.form = SettingsForm(hide=() if dealt else ("seed",))
        self.fold = Fold(self.form, "Fractions and seed" if dealt else "Fractions")

        top = QHBoxLayout()
        top.addWidget(label("Split", "heading"), 1)
        top.addWidget(self.new_split)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addLayout(top)
        column.addWidget(self.by)
        column.addWidget(self.note)
        column.addWidget(self.bar)
        column.addWidget(self.fold)
        self.new_split.setHidden(not dealt)

        self.new_split.clicked.connect(self._deal)
        self.by.activated.connect(self._choose)
        self.form.edited.connect(self._change)

    def show_split(self, split: Split, parts: Parts | None) -> None:
        self._split = split
        self.form.show_settings(split)
        self.bar.show_parts(parts)
        self.form.leave_out(() if split.by not in (None, NEAR_COPIES) else ("refit",))
        self.new_split.setEnabled(parts is not None and not (parts.tiny or parts.in_time))
        how = split.explained(parts) if parts else ""
        if parts and len(parts.known):
            how += f" Another {len(parts.known):,} rows test the known groups."
        self.note.setText("Guessed. " * split.guessed + how)
        self.note.setVisible(bool(how))

    def offer(self, dataset: Dataset, raw: Raw | None) -> None:
        """List what the dataset can be split by."""
        self._offered = None if raw is None else (dataset, raw)
        choices = {} if raw is None else dataset.split_choices(raw)
        self.by.clear()
        self.by.addItem("At random", None)
        for name, text in choices.items():
            self.by.addItem(text, name)
        self.by.setCurrentIndex(max(self.by.findData(dataset.split.by), 0))
        self.by.setVisible(bool(choices))

    def _choose(self) -> None:
        if self._offered and (by := self.by.currentData()) != self._split.by:
            dataset, raw = self._offered
            self.edited.emit("Change the split", dataset.with_split_by(raw, by).split)

    def _deal(self) -> None:
        self.edited.emit("New split", self._split.changed(seed=(self._split.seed + 1) % 2**31))

    def _change(self, split: Split) -> None:
        self.edited.emit("Change the split", split)
