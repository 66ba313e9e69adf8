"""Type a message, and see its answer and the words that counted."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from nnsim.data.readers import table_from_cells
from nnsim.data.table import Table
from nnsim.data.targets import NumberTarget
from nnsim.data.text.encoding import TextEncoding
from nnsim.errors import NnsimError
from nnsim.gui.datasets.tables.try_it import TableForm
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.shell.theme import colours
from nnsim.gui.try_it.example_input import ExampleInput
from nnsim.gui.try_it.single import SingleExamplePanel
from nnsim.gui.widgets.basic import ElidedLabel, label
from nnsim.gui.widgets.boxes import vbox
from nnsim.progress import OnProgress
from nnsim.project.inference.word_attribution import WordWeight, word_weights

_FAINTEST = 0.15  # of the strongest word's weight: weaker ones are not marked
_NAMED = 6
_MOST_MARKED = 2000
_LEGEND = "Blue words speak for the answer and orange ones against. Grey ones are unknown."


class TextBox(QPlainTextEdit):
    """The marks lie over the text and are no part of it, so nothing typed is ever markup."""

    def __init__(self, name: str) -> None:
        super().__init__(placeholderText="Type a message", tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a file dropped here is for the tab to answer
        self.setStyleSheet(f"QPlainTextEdit {{ font-size: {self.fontMetrics().height()}px; }}")

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)

    def mark(self, words: Sequence[WordWeight], strongest: float) -> None:
        # Qt counts an emoji as two characters.
        places = [0, *accumulate(1 + (sign > "\uffff") for sign in self.toPlainText())]
        marks = []
        for word in words[:_MOST_MARKED]:
            look = QTextCharFormat()
            if word.weight is None:
                look.setForeground(QColor(colours().faint))
            elif abs(word.weight) > _FAINTEST * strongest:
                tint = QColor(colours().positive if word.weight > 0 else colours().negative)
                tint.setAlphaF(0.08 + 0.42 * abs(word.weight) / strongest)
                look.setBackground(tint)
            else:
                continue
            cursor = QTextCursor(self.document())
            cursor.setPosition(places[word.start])
            cursor.setPosition(places[word.stop], QTextCursor.MoveMode.KeepAnchor)
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor, mark.format = cursor, look
        self.setExtraSelections(marks)


class TextForm(ExampleInput):
    """A box for each column of text, and a field for each other column."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, TextBox] = {}
        self.others = TableForm()
        self.towards, self.against = ElidedLabel(), ElidedLabel()
        self._holder = QWidget()
        self._column = vbox(
            (self._holder, 1),
            self.towards,
            self.against,
            ElidedLabel(_LEGEND, "muted"),
            (self.others, 1),
            on=self,
            spacing=4,
            margins=0,
        )
        self.others.edited.connect(self.edited)

    def show_encoding(self, encoding: TextEncoding) -> None:
        self.others.show_encoding(encoding)
        self.others.setVisible(bool(encoding.features))
        names = [column.name for column in encoding.text_columns]
        if names == list(self.boxes):
            return
        old, self._holder = self._holder, QWidget()
        self._column.replaceWidget(old, self._holder)
        old.hide()
        old.deleteLater()
        column = vbox(on=self._holder, margins=0)
        self.boxes = {name: TextBox(name) for name in names}
        for name, box in self.boxes.items():
            if len(encoding.input_columns) > 1:
                column.addWidget(label(name))
            column.addWidget(box)
            box.textChanged.connect(self.edited)

    def raw(self) -> Table:
        cells = {name: box.toPlainText() for name, box in self.boxes.items()}
        cells |= {column.name: column.cell(0) for column in self.others.raw().columns}
        return table_from_cells(list(cells), [list(cells.values())])

    def fill(self, raw: Table, row: int) -> None:
        self.others.fill(raw, row)
        for name, box in self.boxes.items():
            box.show_text(raw.column(name).cell(row).strip())

    def reset(self) -> None:
        self.others.reset()
        for box in self.boxes.values():
            box.show_text("")

    def show_weights(self, words: Sequence[WordWeight], towards: str, against: str) -> None:
        weights = {word.word: word.weight for word in words if word.weight}
        strongest = max(map(abs, weights.values()), default=0)
        for name, box in self.boxes.items():
            box.mark([word for word in words if word.column == name], strongest)
        ranked = sorted(weights, key=lambda word: -abs(weights[word]))
        for line, title, sign in ((self.towards, towards, 1), (self.against, against, -1)):
            named = [word for word in ranked if sign * weights[word] > _FAINTEST * strongest]
            line.setText(f"{title}:  {' · '.join(named[:_NAMED])}" if named else "")


class TryText(SingleExamplePanel):
    form: TextForm
    form_class = TextForm
    modes = ("One text", "A whole file")
    invitation = "The answer follows as you type."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._attributing = LatestJob(document.jobs)

    def _ask(self) -> None:
        form, model = self.form, self._model
        assert model is not None
        super()._ask()
        self._attributing.cancel()
        if self._row is None and not any(box.toPlainText() for box in form.boxes.values()):
            form.show_weights([], "", "")
            if form.others.isHidden():
                self._latest.cancel()
                self.answer.show_nothing("Type a message, or fill one in from the examples.")
            return
        try:
            raw = form.raw()
        except NnsimError:  # the answer's card says why
            return
        if model is self.document.project.model:  # not one left from the project before
            self.document.example = raw

        def attribute(on_progress: OnProgress) -> tuple[list[WordWeight], str, str]:
            answer = model.answer(raw).each[0]
            if isinstance(answer.target, NumberTarget):
                return word_weights(model, raw, 0, on_progress), "Raising it", "Lowering it"
            words = word_weights(model, raw, answer.values[0], on_progress)
            return words, f"For {answer.texts()[0] or 'no tags'}", "Against"

        self._attributing.start(attribute, lambda found: form.show_weights(*found))
