"""The text or the words, one example taken apart, the alphabet, and the settings."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QTableView, QWidget

from nnsim.data.dataset import Prepared
from nnsim.data.letters.alphabet import visible
from nnsim.data.letters.dataset import LetterDataset
from nnsim.data.letters.sources import Prose, WordLetters
from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.letters.words import WindowExamples, WordEncoding
from nnsim.gui.datasets.label_smoothing import LabelSmoothingControl
from nnsim.gui.datasets.letters.lines import Lines
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.document import Document, Loaded
from nnsim.gui.results.bars import Bar, Bars
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, Segmented, label
from nnsim.gui.widgets.boxes import STRETCH, add, hbox, vbox
from nnsim.gui.widgets.controls import scrolling
from nnsim.gui.widgets.letter_grid import LetterGrid
from nnsim.gui.widgets.settings_form import SettingsForm

_PER_LINE = 10  # letters of a passage


class LetterPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._loaded: Loaded | None = None
        self._prepared: Prepared | None = None
        self.problem = Banner(closable=False)
        self.total, self.lines = ElidedLabel(role="heading"), Lines()
        self.jump = Segmented(["Training", "Validation", "Test"])
        self.jump.setAccessibleName("Go to a part")
        self.caption = label(role="muted", wrap=True)
        self.example = LetterGrid("The example", 22, True)
        self.example.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.side = Segmented(["Settings", "Alphabet"])
        self.side.setAccessibleName("Settings or alphabet")
        self.alphabet = Bars("Letters of the training part, with their counts")
        self.form, self.split = SettingsForm(only=["window"]), SplitControl(document)
        self.smoothing, self.remarks = (
            LabelSmoothingControl(document),
            label(role="muted", wrap=True),
        )
        self._arrange()
        self.setFocusProxy(self.lines)

        self.lines.selectionModel().currentRowChanged.connect(self._show_example)
        self.example.currentCellChanged.connect(self._choose_letter)
        self.jump.chosen.connect(self._go_to)
        self.form.edited.connect(partial(document.edit_dataset, "Change the window"))

    def _arrange(self) -> None:
        left = vbox(hbox((self.total, 1), self.jump), self.problem, (self.lines, 1))
        example, side, pages, settings = Card("Example"), Card(), QStackedWidget(), QWidget()
        add(example.body, self.caption, (self.example, 1))
        vbox(
            self.form,
            self.split,
            self.smoothing,
            self.remarks,
            STRETCH,
            on=settings,
            spacing=10,
            margins=0,
        )
        pages.addWidget(scrolling(settings))
        pages.addWidget(self.alphabet)
        add(side.body, self.side, (pages, 1))
        self.side.chosen.connect(pages.setCurrentIndex)
        example.setFixedWidth(340)
        side.setFixedWidth(280)
        hbox((left, 1), example, side, on=self, spacing=8, margins=(12, 8, 12, 10))

    def follow(self) -> bool:
        loaded, dataset = self.document.loaded, self.document.project.dataset
        assert isinstance(dataset, LetterDataset)
        if loaded.raw is None or not isinstance(loaded.dataset, LetterDataset):
            return False
        prepared = loaded.prepared
        self.form.show_settings(dataset)
        self.split.show_split(dataset.split, prepared.parts if prepared else None)
        self.split.new_split.setVisible(bool(dataset.of_words))  # a text is split in order
        self.split.form.leave_out(() if dataset.of_words else ("seed",))
        self.smoothing.show_dataset(dataset, prepared)
        self.smoothing.setVisible(bool(dataset.of_words))
        if loaded is not self._loaded:
            self._loaded, self._prepared = loaded, prepared
            self.problem.show_message(loaded.problem, "warning")
            counted = "letters, and keeps words whole" if dataset.of_words else "passages, in order"
            remarks = [f"The split counts {counted}.", *loaded.raw.skipped]
            remarks += prepared.remarks if prepared else ()
            self.remarks.setText("\n\n".join(remarks))
            unit = "words" if dataset.of_words else "letters"
            self.total.setText(f"{len(loaded.raw):,} {unit}")
            self._show_lines(prepared)
        return True

    def start_afresh(self) -> None:
        self.lines.selectRow(0)

    def _show_lines(self, prepared: Prepared | None) -> None:
        before, counts = self.lines.currentIndex().row(), {}
        if prepared is None:
            self.lines.source.show(0, {}, lambda row: None)
        elif isinstance(prepared.raw, WordLetters):
            counts = self._show_words(prepared, prepared.raw)
        else:
            counts = self._show_passages(prepared)
        most = max(counts.values(), default=1)
        ranked = sorted(counts.items(), key=lambda pair: -pair[1])
        self.alphabet.show_bars([Bar(visible(x), n / most, f"{n:,}") for x, n in ranked if n])
        self.side.buttons[1].setText(f"Alphabet ({len(self.alphabet.bars)})")
        for place, choice in enumerate(self.jump.buttons):
            choice.setEnabled(prepared is not None and len(list(prepared.parts)[place][1]) > 0)
        self.lines.selectRow(min(max(before, 0), self.lines.source.rowCount() - 1))
        self._show_example()

    def _show_words(self, prepared: Prepared, letters: WordLetters) -> dict[str, int]:
        words, encoding, examples = letters.words, prepared.encoding, prepared.encoded.examples
        assert isinstance(encoding, WordEncoding) and isinstance(examples, WindowExamples)
        self.lines.source.show(
            len(words),
            {"Word": words.words.__getitem__, "Symbols": lambda i: " ".join(words.symbols[i])},
            lambda row: prepared.parts.of(words.bounds[row]),
        )
        self.jump.hide()
        ids = examples.ids[examples.firsts[prepared.parts.training] + encoding.middle]
        return dict(zip(encoding.alphabet, np.bincount(ids[ids >= 0]).tolist(), strict=False))

    def _show_passages(self, prepared: Prepared) -> dict[str, int]:
        encoding = prepared.encoding
        assert isinstance(encoding, StreamEncoding)
        self.lines.source.show(
            len(prepared.encoded.examples),
            {"Passage": lambda row: self._passage(row)[:-1].replace("\n", " ↵ ")},
            prepared.parts.of,
        )
        self.jump.show()
        return dict(zip(encoding.alphabet, encoding.targets[0].counts, strict=True))

    def _passage(self, row: int) -> str:
        """With the letter that follows it."""
        prepared = self._prepared
        if not (prepared and isinstance(prepared.raw, Prose)):
            return ""
        assert isinstance(prepared.encoding, StreamEncoding)
        window = prepared.encoding.window
        return prepared.raw.text[row * window : (row + 1) * window + 1]

    def _show_example(self) -> None:
        prepared, row = self._prepared, self.lines.currentIndex().row()
        if prepared is None or row < 0:
            self.caption.clear()
            self.example.show_cells([])
        elif isinstance(prepared.raw, WordLetters):
            encoding, words = prepared.encoding, prepared.raw.words
            assert isinstance(encoding, WordEncoding)
            word, width = words.words[row], encoding.window
            padded = " " * encoding.middle + word + " " * width
            windows = [padded[place : place + width] for place in range(len(word))]
            self.caption.setText(
                "Each letter is one example. The network sees a row, and is to give the symbol "
                "on its left for the marked letter."
            )
            marked = encoding.middle
            self.example.show_cells(windows, words.symbols[row], lambda _, at: at == marked)
            self.document.example = int(words.bounds[row])
        else:
            letters = [visible(letter) for letter in self._passage(row)]
            pairs = letters[:-1], letters[1:]
            starts = range(0, len(letters) - 1, _PER_LINE)
            lines = [each[start : start + _PER_LINE] for start in starts for each in pairs]
            self.caption.setText(
                "The network reads one letter at a time. After each, its target is the next."
            )
            self.example.show_cells(
                lines, ["Reads", "Target"] * len(starts), lambda at, _: at % 2 > 0
            )
            self.document.example = row
            parts = [name for name, _ in prepared.parts]
            self.jump.set_index(parts.index(prepared.parts.of(row) or "training"))

    def _choose_letter(self, place: int) -> None:
        if place >= 0 and self._prepared and isinstance(raw := self._prepared.raw, WordLetters):
            self.document.example = int(raw.words.bounds[self.lines.currentIndex().row()]) + place

    def _go_to(self, part: int) -> None:
        assert self._prepared is not None
        self.lines.selectRow(int(list(self._prepared.parts)[part][1][0]))
        self.lines.scrollTo(self.lines.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
