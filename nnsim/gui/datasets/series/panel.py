"""The series panel: joins its parts to the document."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from nnsim.data.dataset import Prepared
from nnsim.data.series.dataset import VALUES, SeriesDataset
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import cuts_at
from nnsim.data.series.series import Series
from nnsim.data.series.summary import example, notices
from nnsim.data.series.windowing import Cuts
from nnsim.data.table import Table
from nnsim.data.tables.notices import Notice
from nnsim.errors import NnsimError
from nnsim.gui.datasets.guessing import Guesser
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.series.columns import ColumnChoices
from nnsim.gui.datasets.series.plot import SeriesPlot
from nnsim.gui.datasets.series.series_list import Listed, SeriesList
from nnsim.gui.datasets.series.time_choices import Choices, TimeChoices, choices_for
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.datasets.tables.notices import NoticeBoard
from nnsim.gui.datasets.tables.reading import ReadingControl
from nnsim.gui.document import Document, Loaded
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import Card, ElidedLabel, count_of, label
from nnsim.gui.widgets.boxes import add, hbox, vbox
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.progress import OnProgress
from nnsim.tensors import Rows


class _Summary(NamedTuple):
    notices: list[Notice]
    prepared: Prepared | None = None
    series: Series | None = None
    listed: Listed | None = None
    offered: Mapping[str, Choices] = {}


class SeriesPanel(Panel):
    remedy: ReadingControl

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._loaded: Loaded | None = None
        self._summary = _Summary([])
        self._points: Rows = np.zeros(0, np.int64)  # the chosen series' examples, in time order
        self._guesser, self._summarising = Guesser(document), LatestJob(document.jobs)

        self.choices, self.notice_board, self.plot = ColumnChoices(), NoticeBoard(), SeriesPlot()
        self.list, self.time = SeriesList(document), TimeChoices()
        self.list.setFixedWidth(190)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Example")
        self.place = ElidedLabel(role="heading")
        self.lines = ElidedLabel(), ElidedLabel(role="muted")
        self.form = SettingsForm(("window", "spacing", "ahead", "values"), names=VALUES)
        self.chosen = label(role="muted", wrap=True)
        self.split = SplitControl(document, shuffled=False)
        self.reading = ReadingControl("How the file was read")
        self.remedy = ReadingControl("Read it another way")
        self._arrange()
        self.setFocusProxy(self.slider)

        self.choices.edited.connect(self._guesser.edit)
        self.notice_board.mended.connect(lambda _, fields: self._choose("Mend the series", fields))
        self.time.chosen.connect(partial(self._choose, "Change how time is read"))
        self.list.chosen.connect(self._show_series)
        self.plot.dragged.connect(self._go_to)
        self.slider.valueChanged.connect(self._show_example)
        self.form.edited.connect(partial(document.edit_dataset, "Change the window"))
        self.reading.edited.connect(self._guesser.reread)
        self.notice_board.reread.connect(self.reading.choose)
        self.remedy.edited.connect(self._guesser.reread)

    def _arrange(self) -> None:
        card, walk = Card(), hbox((self.place, 1), (self.slider, 1))
        chosen = vbox((self.plot, 1), walk, *self.lines, spacing=2)
        add(card.body, hbox(self.list, (chosen, 1), spacing=12))
        main = vbox(self.choices, self.notice_board, (card, 1), spacing=6, margins=(0, 0, 0, 8))
        self.set_side_by_side(main, [self.time, self.form, self.chosen], [self.split, self.reading])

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
        prepared, columns = loaded.prepared, dataset.columns
        assert columns is not None
        raw = prepared.raw if prepared and isinstance(prepared.raw, Series) else None
        self.choices.show_columns(dataset, table, raw)
        self.chosen.setText(" ".join(prepared.remarks) if prepared else "")
        self.split.show_split(dataset.split, prepared.parts if prepared else None)
        self.reading.show_reading(dataset.reading, table)
        self.reading.setVisible(dataset.path is not None)

        def summarise(_: OnProgress) -> _Summary:
            said = notices(dataset, table, prepared, loaded.problem)
            with suppress(NnsimError):  # a series that is too short can still be drawn
                series = raw or dataset.series(table)
                offered = choices_for(series, columns)
                return _Summary(said, prepared, series, Listed(series), offered)
            return _Summary(said)

        def arrive(summary: _Summary) -> None:
            self._summary = summary
            self.notice_board.show_notices(summary.notices)
            if summary.series:  # or the choice that led to the problem could not be taken back
                self.time.show_choices(summary.offered, columns)
            self.list.show_listed(summary.listed)
            self._show_series()

        self._summarising.start(summarise, arrive)

    def _show_series(self) -> None:
        _, prepared, series, *_ = self._summary
        self._points, cuts = self._points[:0], Cuts(0, 0)
        if prepared is not None and series is not None:
            dataset, encoding = prepared.dataset, prepared.encoding
            assert isinstance(dataset, SeriesDataset) and isinstance(encoding, SeriesEncoding)
            cuts = encoding.cuts
            if encoding.stepwise:
                cuts = cuts_at(series, *dataset.bounds(series.length))
            points = np.concatenate([rows for _, rows in prepared.parts])
            self._points = points[series.owners[points] == self.list.index]
        self.plot.show_series(series, self.list.index, cuts)
        self.slider.setEnabled(len(self._points) > 0)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(self._points) - 1, 0))
        self._show_example()

    def _go_to(self, point: int) -> None:
        self.slider.setValue(int(self._points.searchsorted(point)))
        self._show_example()

    def _show_example(self) -> None:
        _, prepared, series, *_ = self._summary
        place, texts = [self.list.label], ["", ""]
        if prepared is not None and series is not None and len(self._points):
            point = int(self._points[self.slider.value()])
            shown = example(prepared, point)
            self.plot.show_window(shown.taps, shown.targets)
            place = [self.list.label or f"Example {point + 1:,} of {series.length:,}"]
            unit = f"{series.time_name} " * bool(self.list.label and not series.dated)
            place += [unit + series.spell(series.times[point]), prepared.parts.of(point) or ""]
            texts = [*shown.lines, "Drag the window along the plot. Scroll to zoom."]
            self.document.example = point
        elif prepared is not None and series is not None:
            values = count_of(series.panel.lengths[self.list.index], "value")
            texts[0] = f"It has {values}, and gives no example. It gets a forecast all the same."
        self.place.setText(" · ".join(place))
        for line, text in zip(self.lines, texts, strict=False):
            line.setText(text)

    def _choose(self, text: str, fields: Mapping[str, object]) -> None:
        self.document.edit_dataset(text, self._dataset.choosing(**fields))
