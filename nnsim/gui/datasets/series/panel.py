"""The series panel: joins its parts to the document."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from nnsim.data.dataset import Prepared
from nnsim.data.series.dataset import VALUES, SeriesDataset
from nnsim.data.series.series import Series
from nnsim.data.series.summary import example, notices
from nnsim.data.table import Table
from nnsim.data.tables.notices import Notice
from nnsim.errors import NnsimError
from nnsim.gui.datasets.guessing import Guesser
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.series.columns import ColumnChoices
from nnsim.gui.datasets.series.plot import SeriesPlot
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.datasets.tables.notices import NoticeBoard
from nnsim.gui.datasets.tables.reading import ReadingControl
from nnsim.gui.document import Document, Loaded
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import Card, ElidedLabel, label
from nnsim.gui.widgets.boxes import add, hbox, vbox
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.progress import OnProgress
from nnsim.tensors import Rows


class SeriesPanel(Panel):
    remedy: ReadingControl

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._loaded: Loaded | None = None
        self._prepared: Prepared | None = None
        self._points: Rows = np.zeros(0, np.int64)  # those that are examples, in time order
        self._guesser, self._summarising = Guesser(document), LatestJob(document.jobs)

        self.choices, self.notice_board, self.plot = ColumnChoices(), NoticeBoard(), SeriesPlot()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Example")
        self.place = label(role="heading")
        self.lines = ElidedLabel(), ElidedLabel(role="muted")
        self.form = SettingsForm(("window", "spacing", "ahead", "values"), names=VALUES)
        self.chosen = label(role="muted", wrap=True)
        self.split = SplitControl(document, shuffled=False)
        self.reading = ReadingControl("How the file was read")
        self.remedy = ReadingControl("Read it another way")
        self._arrange()
        self.setFocusProxy(self.slider)

        self.choices.edited.connect(self._guesser.edit)
        self.notice_board.mended.connect(self._mend)
        self.plot.dragged.connect(self._go_to)
        self.slider.valueChanged.connect(self._show_example)
        self.form.edited.connect(partial(document.edit_dataset, "Change the window"))
        self.reading.edited.connect(self._guesser.reread)
        self.notice_board.reread.connect(self.reading.choose)
        self.remedy.edited.connect(self._guesser.reread)

    def _arrange(self) -> None:
        card, walk = Card(), hbox((self.place, 1), (self.slider, 1))
        add(card.body, (self.plot, 1), walk, *self.lines).setSpacing(2)
        main = vbox(self.choices, self.notice_board, (card, 1), spacing=6, margins=(0, 0, 0, 8))
        self.set_side_by_side(main, [self.form, self.chosen], [self.split, self.reading])

    @property
    def _dataset(self) -> SeriesDataset:
        dataset = self.document.project.dataset
        assert isinstance(dataset, SeriesDataset)
        return dataset

    def start_afresh(self) -> None:
        self.slider.setValue(0)

    def follow(self) -> bool:
        dataset, loaded = self._dataset, self.document.loaded
        self.remedy.show_reading(dataset.reading, None)
        table, read = loaded.raw, loaded.dataset
        if not (isinstance(table, Table) and isinstance(read, SeriesDataset) and read.columns):
            return False
        self.form.show_settings(dataset)
        if loaded is not self._loaded:
            self._loaded = loaded
            self._show(read, table, loaded)
        return dataset.reads_like(read)

    def _show(self, dataset: SeriesDataset, table: Table, loaded: Loaded) -> None:
        prepared = loaded.prepared
        raw = prepared.raw if prepared else None
        used = raw.names[1:] if isinstance(raw, Series) else dataset.inputs or ()
        self.choices.show_columns(dataset, table, used)
        self.chosen.setText(" ".join(prepared.remarks) if prepared else "")
        self.split.show_split(dataset.split, prepared.parts if prepared else None)
        self.reading.show_reading(dataset.reading, table)
        self.reading.setVisible(dataset.path is not None)

        def summarise(_: OnProgress) -> tuple[Series | None, list[Notice]]:
            series = raw if isinstance(raw, Series) else None
            with suppress(NnsimError):  # a series that is too short can still be drawn
                series = series or dataset.series(table)
            return series, notices(dataset, table, prepared, loaded.problem)

        def arrive(found: tuple[Series | None, list[Notice]]) -> None:
            series, self._prepared = found[0], prepared
            self.notice_board.show_notices(found[1])
            self.plot.show_series(series, dataset.bounds(series.length if series else 0))
            parts = [rows for _, rows in prepared.parts] if prepared else [self._points[:0]]
            self._points = np.concatenate(parts)
            self.slider.setEnabled(prepared is not None)
            self.slider.setMaximum(max(len(self._points) - 1, 0))
            self._show_example()

        self._summarising.start(summarise, arrive)

    def _go_to(self, point: int) -> None:
        self.slider.setValue(int(self._points.searchsorted(point)))
        self._show_example()

    def _show_example(self) -> None:
        prepared, place, texts = self._prepared, self.slider.value(), ["", ""]
        self.place.setText("")
        if prepared is not None:
            series, point = prepared.raw, int(self._points[place])
            assert isinstance(series, Series)
            shown, when = example(prepared, point), series.spell(series.times[point])
            self.plot.show_window(shown.taps, shown.targets)
            part = prepared.parts.of(point)
            self.place.setText(f"Example {point + 1:,} of {series.length:,} · {when} · {part}")
            texts = [*shown.lines, "Drag the window along the plot. Scroll to zoom."]
            self.document.example = point
        for line, text in zip(self.lines, texts, strict=False):
            line.setText(text)

    def _mend(self, _: str, fields: Mapping[str, object]) -> None:
        self.document.edit_dataset("Mend the series", self._dataset.choosing(**fields))
