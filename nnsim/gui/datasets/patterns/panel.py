"""The list of what a memory is to store, and the means to type or draw it."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.patterns.codes import dots, is_drawing, written
from nnsim.data.patterns.dataset import PatternDataset, cells_of
from nnsim.data.table import Table, unique_names
from nnsim.errors import NnsimError
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.document import Document, load
from nnsim.gui.widgets.basic import Banner, Card, Segmented, button, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.patterns import PatternList, Side
from nnsim.progress import silent
from nnsim.project.create import with_template

_NEW_DRAWING = 8, 8


class PatternPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._names: list[str] = []
        self._rows: list[list[str]] = []
        self.medium, self.pairing = Segmented(["Words", "Drawings"]), Segmented(["Alone", "Pairs"])
        self.medium.setAccessibleName("What is stored")
        self.medium.setToolTip("The other kind starts with an empty list. Ctrl+Z brings it back.")
        self.pairing.setAccessibleName("Alone or in pairs")
        self.add, self.remove = button("Add", "plus"), button("Remove", "minus")
        self.banner, self.list = Banner(closable=False), PatternList("Patterns to store")
        self.sides = Side(), Side()

        top = hbox(label("Store", "heading"), self.medium, self.pairing, self.add, self.remove)
        top.addStretch()
        editor = Card("The chosen pattern")
        editor.body.addLayout(hbox(*((side, 1) for side in self.sides)), 1)
        main = hbox((self.list, 2), (editor, 3))
        vbox(top, self.banner, (main, 1), on=self, margins=(12, 8, 12, 12))

        for side in self.sides:
            side.edited.connect(self._change)
        self.list.currentCellChanged.connect(self._show_chosen)
        self.add.clicked.connect(self._add)
        self.remove.clicked.connect(self._remove)
        self.medium.chosen.connect(self._choose_medium)
        self.pairing.chosen.connect(self._choose_pairing)

    @property
    def _drawn(self) -> tuple[int, ...] | None:
        first = self._rows[0][0] if self._rows else ""
        return dots(first).shape if is_drawing(first) else None

    def follow(self) -> bool:
        loaded = self.document.loaded
        if not isinstance(loaded.dataset, PatternDataset) or not isinstance(loaded.raw, Table):
            return False
        try:
            rows = cells_of(loaded.raw)
        except NnsimError:
            return False
        self._names = [column.name for column in loaded.raw.columns][:2]
        self._rows = rows or [[""] * len(self._names)]
        self.medium.set_index(self._drawn is not None)
        self.pairing.set_index(len(self._names) - 1)
        remarks = loaded.prepared.remarks if loaded.prepared else ()
        self.banner.show_message(loaded.problem or " ".join(remarks))
        chosen = min(max(self.list.currentRow(), 0), len(self._rows) - 1)
        self.list.show_rows(self._names, self._rows)
        self.list.setCurrentCell(chosen, 0)
        self._show_chosen()
        return True

    def _show_chosen(self) -> None:
        self.sides[1].setVisible(len(self._names) > 1)
        row = self._rows[min(self.list.currentRow(), len(self._rows) - 1)]
        for side, name, cell in zip(self.sides, self._names, row, strict=False):
            side.show_cell(name, cell, self._drawn)

    def _blank(self, drawn: tuple[int, ...] | None) -> str:
        return written(-np.ones(drawn)) if drawn else ""

    def _edit(
        self, text: str, rows: Sequence[Sequence[str]], names: Sequence[str] = (), merge: str = ""
    ) -> None:
        document, before = self.document, self.document.project.dataset
        assert isinstance(before, PatternDataset)
        dataset = before.holding(names or self._names, rows)
        if dataset == before:
            return
        document.loaded = load(dataset, silent, document.loaded)
        project = document.project.with_dataset(dataset)
        if names:  # each arrangement has the memory that suits it
            template = "bam" if len(names) > 1 else "hopfield"
            project = with_template(project, template, document.loaded.prepared)
        document.edit(text, project, merge or None)

    def _change(self) -> None:
        rows, chosen = list(self._rows), self.list.currentRow()
        rows[chosen] = [side.cell() for side in self.sides[: len(self._names)]]
        self._edit("Change a pattern", rows, merge="" if self._drawn else f"pattern {chosen}")

    def _add(self) -> None:
        self._edit("Add a pattern", [*self._rows, [self._blank(self._drawn)] * len(self._names)])
        self.list.setCurrentCell(len(self._rows) - 1, 0)
        (self.sides[0].pad if self._drawn else self.sides[0].word).setFocus()

    def _remove(self) -> None:
        rows = [row for top, row in enumerate(self._rows) if top != self.list.currentRow()]
        self._edit("Remove a pattern", rows or [[self._blank(self._drawn)] * len(self._names)])

    def _choose_medium(self, drawn: int) -> None:
        if drawn != (self._drawn is not None):
            blank = self._blank(_NEW_DRAWING if drawn else None)
            self._edit("Start other patterns", [[blank] * len(self._names)])

    def _choose_pairing(self, paired: int) -> None:
        if paired != len(self._names) - 1:
            names = unique_names([self._names[0], "partner"])[: 1 + paired]
            rows = [[row[0], self._blank(self._drawn)][: 1 + paired] for row in self._rows]
            self._edit("Store pairs" if paired else "Store patterns alone", rows, names)
