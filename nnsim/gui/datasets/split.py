"""The split of any kind of dataset: how many examples each part has, and its settings."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Dataset, Raw
from nnsim.data.split import PartName, Parts, Split
from nnsim.gui.document import Document
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import Fold, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.controls import drop_down
from nnsim.gui.widgets.painting import rounded_box
from nnsim.gui.widgets.settings_form import SettingsForm

_PARTS: tuple[PartName, ...] = ("training", "validation", "test")
_BAR = 8
_PARTS_EXPLAINED = (
    "The network learns from the training examples. The validation examples say when to stop "
    "(early stopping). The test examples judge the result."
)
_SPLIT_BY = (
    "Test the network as it will be used: on later rows, or on new patients, shops or other "
    "groups. A random split would test it on near-copies of what it learnt, which is data leakage."
)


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
        self.setToolTip(plain_tooltip(_PARTS_EXPLAINED))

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
        total, left = sum(self.counts.values()), 0.0
        shares = [(_colour(part), n / total) for part, n in self.counts.items() if n]
        for colour, share in shares or [(QColor(colours().border), 1.0)]:
            width = share * (self.width() + 2)
            rounded_box(painter, QRectF(left, 0, max(width - 2, 1), _BAR), 3, colour)
            left += width


class SplitControl(QWidget):
    def __init__(self, document: Document, shuffled: bool = True) -> None:
        """A split that is not `shuffled` follows the order of the examples, and has no seed."""
        super().__init__()
        self._document, self._split = document, Split()
        self.new_split = button("New split", "shuffle")
        self.new_split.setToolTip(plain_tooltip("Shuffle and split anew. This resets the weights."))
        self._offered: tuple[Dataset, Raw] | None = None
        self.by = drop_down("Split by", _SPLIT_BY, letters=0)
        self.by.hide()
        self.note = label(role="muted", wrap=True)
        self.bar = SplitBar()
        self.form = SettingsForm(hide=() if shuffled else ("seed",))
        self.fold = Fold(self.form, "Fractions and seed" if shuffled else "Fractions")

        top = hbox((label("Split", "heading"), 1), self.new_split)
        vbox(top, self.by, self.note, self.bar, self.fold, on=self, spacing=6, margins=0)
        self.new_split.setHidden(not shuffled)

        self.new_split.clicked.connect(self._shuffle)
        self.by.activated.connect(self._choose)
        self.form.edited.connect(self._change)

    def show_split(self, split: Split, parts: Parts | None) -> None:
        self._split = split
        self.form.show_settings(split)
        self.bar.show_parts(parts)
        self.form.leave_out(() if split.by is not None else ("refit",))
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
            self._change(dataset.with_split_by(raw, by).split)

    def _shuffle(self) -> None:
        self._change(self._split.changed(seed=(self._split.seed + 1) % 2**31), "New split")

    def _change(self, split: Split, text: str = "Change the split") -> None:
        if dataset := self._document.project.dataset:
            self._document.edit_dataset(text, dataset.changed(split=split))
