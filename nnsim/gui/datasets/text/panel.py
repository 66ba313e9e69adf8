"""The table panel, with the encoding of words, the vocabulary and a sentence as its vector."""

from collections.abc import Mapping

from PySide6.QtWidgets import QLineEdit

from nnsim.data.tables.notices import Notice
from nnsim.data.tables.summary import EncodedCell
from nnsim.data.text.dataset import TextDataset
from nnsim.data.text.encoding import TextEncoding, text_of
from nnsim.data.text.summary import encoded_text
from nnsim.gui.datasets.tables.model import Shown
from nnsim.gui.datasets.tables.panel import TablePanel
from nnsim.gui.datasets.text.vocabulary import VocabularyView
from nnsim.gui.document import Document
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.widgets.basic import Card, label
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.project.create import new_project

_OF_VOCABULARY = ("pairs", "stems", "dictionary", "min_texts", "select_terms")
_FIELDS = ("encoding", "weighting", "length", *_OF_VOCABULARY)
_NAMES = {"bag": "bag of words", "sequence": "word sequence", "tf-idf": "TF-IDF"}
_ALL_TERMS = {"select_terms": False}
_VOCABULARY_WIDTH = 260
_LONGEST = 30_000  # characters that a line edit takes


class TextPanel(TablePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._from_row: tuple[object, int] | None = None  # what filled the sentence last
        self.form = SettingsForm(only=_FIELDS, names=_NAMES)
        self.vocabulary = VocabularyView()
        self.vocabulary.setFixedWidth(_VOCABULARY_WIDTH)
        self.sentence = QLineEdit(placeholderText="Type a sentence to see its vector")
        self.sentence.setAcceptDrops(False)
        self.sentence.setAccessibleName("A sentence to show as its vector")
        self.about = label(role="muted")

        card = Card("Words")
        card.body.addWidget(self.form)
        self.cards.insertWidget(0, card)
        self.beside_grid.addWidget(self.vocabulary)
        line = hbox((self.sentence, 1), self.about, spacing=10)
        self.main.insertLayout(self.main.indexOf(self.strip), line)

        self.form.edited.connect(self._change_words)
        self.sentence.textEdited.connect(self._show_vector)

    @property
    def _text_encoding(self) -> TextEncoding | None:
        encoding = (prepared := self.model.shown.prepared) and prepared.encoding
        return encoding if isinstance(encoding, TextEncoding) else None

    def _show(self, shown: Shown) -> None:
        super()._show(shown)
        encoding = self._text_encoding
        self.form.show_settings(shown.dataset)
        self.vocabulary.show_vocabulary(encoding.dictionary if encoding else None)
        self.sentence.setEnabled(encoding is not None)
        self.about.setVisible(encoding is not None)

    def _show_notices(self, found: list[Notice]) -> None:
        encoding = self._text_encoding
        if encoding and encoding.selection:
            mends = {"Use all the words": _ALL_TERMS}
            selected = Notice(encoding.selection, "info", encoding.text_columns[0].name, mends)
            found = [selected, *found]
        super()._show_notices(found)

    def _change_column(self, name: str, fields: Mapping[str, object]) -> None:
        if fields == _ALL_TERMS:
            dataset = self.model.shown.dataset.changed(**fields)
            self.document.edit_dataset("Use all the words", dataset)
        else:
            super()._change_column(name, fields)

    def _show_encoded(self) -> None:
        table, encoding = self.model.shown.table, self._text_encoding
        row = min(self.grid.row, len(table) - 1)
        if encoding and self._from_row != (table, row):
            self._from_row = table, row
            self.sentence.setText(" ".join(text_of(encoding.texts(table), row)[:_LONGEST].split()))
            self.sentence.setCursorPosition(0)
            self.document.example = row
        self._show_vector()

    def _show_vector(self) -> None:
        encoding, text = self._text_encoding, self.sentence.text()

        def arrive(found: tuple[list[EncodedCell], str]) -> None:
            self.strip.show_row(0, found[0], {})
            self.strip.title.setText("Vector")
            self.about.setText(found[1])

        if encoding is not None:
            self._encoding.start(lambda _: encoded_text(encoding, text), arrive)

    def _change_words(self, dataset: TextDataset) -> None:
        project = self.document.project.with_dataset(dataset)
        if dataset.encoding != project.graph.wants().get("encoding", "bag"):
            # No network reads both a bag and a sequence, so it follows, in the same undo step.
            suggested = new_project(dataset, self.document.loaded.prepared)
            project = project.with_graph(folded(suggested.graph)).with_training(suggested.training)
        self.document.edit("Change the encoding", project)
