"""The image panel: joins its parts to the document."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import (
    QLayout,
    QMenu,
    QSizePolicy,
    QWidget,
)

from nnsim.data.blob import Blob
from nnsim.data.columns.cells import label_key
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.pictures import Pictures
from nnsim.data.images.sources import is_one_picture
from nnsim.data.tables.summary import counted
from nnsim.gui.datasets.images.classes import ClassList
from nnsim.gui.datasets.images.editing import NOTHING, PictureCommands, source_of
from nnsim.gui.datasets.images.side_card import SideCard
from nnsim.gui.datasets.images.thumbnails import Thumbnails
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.document import Document
from nnsim.gui.pictures.choosing import choose_pictures
from nnsim.gui.pictures.view import Box
from nnsim.gui.shell.drops import accept_as_copy, dropped_paths
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import Banner, ElidedLabel, button
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.controls import drop_down

_NO_ROWS = np.zeros(0, np.int64)


class ImagePanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._dataset: ImageDataset | None = None
        self._source = self._album = Pictures([], [])
        self._recording_for = ""
        self.editing = PictureCommands(document, self)
        self.classes, self.thumbnails = ClassList(), Thumbnails(document.jobs)
        self.side = SideCard(document)
        self.total, self.heading = ElidedLabel(role="muted"), ElidedLabel(role="heading")
        self.refusal, self.notice = Banner(), Banner(closable=False)
        self.nothing = button("Add a “nothing” class", "plus")
        self.nothing.setToolTip("Record the empty scene, or an empty view gets some thing's name.")
        self.labels = drop_down("Labels from", "The column of the table that holds the classes.", 8)
        self.labels.hide()
        self.buttons: dict[QAction, QWidget] = {}
        self._make_actions()
        self._arrange()
        self.setFocusProxy(self.classes)
        self.setAcceptDrops(True)

        recorder = self.side.recorder
        self.classes.currentRowChanged.connect(self._show_class)
        self.classes.renamed.connect(self.editing.rename_class, Qt.ConnectionType.QueuedConnection)
        self.thumbnails.moved.connect(self._show_picture)
        self.editing.refused.connect(lambda why: self.refusal.show_message(why, "warning"))
        self.nothing.clicked.connect(lambda: self._add_class(NOTHING))
        take_labels = self.editing.take_labels_from
        self.labels.activated.connect(lambda: take_labels(self.labels.currentData()))
        self.side.edited.connect(document.edit_dataset)
        self.side.turned.connect(self._show_class)
        self.side.drawer.drawn.connect(self._add_drawing)
        recorder.began.connect(self._begin_recording)
        recorder.grew.connect(self._keep_recording)
        recorder.recorded.connect(self._add_recording)
        recorder.screen_.cropped.connect(self._crop)
        document.closing.connect(recorder.discard)
        self._move_menu.aboutToShow.connect(self._offer_classes)

    def _make_actions(self) -> None:
        def new(
            on: QWidget, text: str, act: Callable[[], object], icon: str | None, key: str, tip: str
        ) -> QAction:
            made = action(self, text, act, icon, key, tip)
            if on is not self:  # the panel's own keys work whenever it is in view
                made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            on.addAction(made)
            return made

        side, classes = self.side, self.classes
        self.add_class = new(self, "Add class", self._add_class, "plus", "Ctrl+I", "Add a class")
        self.rename = new(classes, "Rename", self._rename, "pen", "F2", "Rename the class")
        self.remove_class = new(
            classes, "Remove class", self._remove_class, "trash", "Del", "Remove the class"
        )
        self.add_files = new(
            self, "Add files…", self._choose_files, "picture", "Ctrl+Shift+I", "Add picture files"
        )
        record, draw = partial(self._make, side.recorder), partial(self._make, side.drawer)
        self.record = new(self, "Record", record, "camera", "Ctrl+R", "Record from the camera")
        self.draw = new(self, "Draw", draw, "pen", "Ctrl+E", "Draw examples")
        self.remove = new(
            self.thumbnails, "Remove", self._remove, "trash", "Del", "Remove the selected pictures"
        )
        for text, key, step in (("Class above", "Up", -1), ("Class below", "Down", 1)):
            new(side.recorder.hold, text, partial(classes.step, step), None, key, "")
        self._move_menu = QMenu("Move to", self)
        self.thumbnails.addAction(self._move_menu.menuAction())
        for each in (self.record, self.draw):
            each.setCheckable(True)

    def _arrange(self) -> None:
        def tools(first: QWidget, worded: tuple[QAction, ...], *plain: QAction) -> QLayout:
            row = hbox((first, 1), spacing=2)
            for each in (*worded, *plain):
                row.addWidget(tool := tool_button(each))
                self.buttons[each] = tool
                if each in worded:
                    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            return row

        left, middle = QWidget(), QWidget()
        left.setFixedWidth(186)
        title = ElidedLabel("Classes", "heading")
        top = tools(title, (), self.add_class, self.rename, self.remove_class)
        vbox(
            top, self.labels, self.classes, self.nothing, self.total, on=left, spacing=6, margins=0
        )
        top = tools(self.heading, (self.record, self.draw, self.add_files), self.remove)
        vbox(top, self.refusal, self.notice, (self.thumbnails, 1), on=middle, spacing=6, margins=0)
        for part, least in ((middle, 300), (self.side, 450)):
            part.setMinimumWidth(least)
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        hbox(left, (middle, 1), (self.side, 1), on=self, spacing=10, margins=(12, 8, 12, 10))

    @property
    def making(self) -> bool:
        return self.side.making

    def start_afresh(self) -> None:
        self.side.choice.set_index(0)
        self.side.show_settings()
        self.classes.setCurrentRow(0)
        self.refusal.clear()

    def follow(self) -> bool:
        if (found := source_of(self.document)) is None:
            return False
        dataset, source = found
        if dataset is not self._dataset or source is not self._source:
            self._dataset, self._source, self._album = dataset, source, dataset.album(source)
            self.refusal.clear()
            rows = self._album.by_class
            counts = {name: len(rows.get(name, ())) for name in dataset.classes(source)}
            self.classes.show_counts(counts)
            self.total.setText(counted(len(self._album), "picture"))
            self.side.show_skipped(source.skipped)
            self._offer_labels(dataset)
        self._show_class()
        return True

    def _offer_labels(self, dataset: ImageDataset) -> None:
        raw = self.document.loaded.raw
        assert isinstance(raw, Pictures)
        columns = raw.labels_file.label_columns if raw.labels_file else []
        self.labels.clear()
        for name in columns:
            self.labels.addItem(f"From “{name}”", name)
        if len(raw.by_class) > 1:
            self.labels.addItem("From the folders", None)
        chosen = dataset.label_column
        self.labels.setCurrentIndex(self.labels.findData(chosen) if chosen else len(columns))
        self.labels.setVisible(bool(columns))
        self.side.downsampling.contrast.setVisible(raw.narrow_range is not None)

    def _show_class(self) -> None:
        if self._dataset is None:
            return
        name, side, prepared = self.classes.chosen, self.side, self.document.prepared
        rows = self._album.by_class.get(name or "", _NO_ROWS)
        self.thumbnails.words = "Record, draw or drop pictures for this class."
        if name is None:
            self.thumbnails.words = "Add a class for each thing to be recognised."
        self.thumbnails.show_rows(self._album, rows, prepared.parts if prepared else None)
        self.heading.setText(name or "")
        recording, drawing = side.page is side.recorder, side.page is side.drawer
        side.heading.setText(f"{'Record' if recording else 'Draw'} “{name}”" * side.making)
        self.record.setChecked(recording)
        self.draw.setChecked(drawing)
        for each in (self.rename, self.remove_class, self.record, self.draw, self.add_files):
            each.setEnabled(name is not None)
        if name is None and side.making:
            side.show_settings()
        self.nothing.setVisible(recording and NOTHING not in map(label_key, self.classes.counts))
        self._advise()
        self._show_picture()

    def _advise(self) -> None:
        """What to do next."""
        if self.document.loading:
            return
        problem, counts = self.document.loaded.problem, self.classes.counts
        if not len(self._album) and counts and not self.side.making:
            words = "Record a few seconds of each class, then press Train."
            self.notice.show_message(words, "info", {"Turn the camera on": self.record.trigger})
        elif self.side.page is self.side.recorder and not all(counts.values()):
            words = "Hold the thing up and turn it slowly while you record. Then the next class."
            self.notice.show_message(words)
        elif self.side.making and not problem:
            self.notice.show_message("Press Train when each class has enough.")
        elif not problem and (guess := self._guessed_split()):
            self.notice.show_message(guess, "info", {"Change…": self.side.show_split})
        else:
            self.notice.show_message(problem, "info" if self.side.making else "warning")

    def _guessed_split(self) -> str:
        """In words, unless the Split page is in view and has them."""
        prepared, split = self.document.prepared, self._dataset and self._dataset.split
        if not (prepared and split and split.guessed) or self.side.split.isVisibleTo(self.side):
            return ""
        return split.explained(prepared.parts)

    def _show_picture(self) -> None:
        assert self._dataset is not None
        row = self.thumbnails.row
        if row is not None:
            self.document.example = row
        self.side.show_dataset(self._dataset, None if row is None else self._album.items[row])
        for each in (self.remove, self._move_menu.menuAction()):
            each.setEnabled(self.thumbnails.selectionModel().hasSelection())

    def _make(self, page: QWidget) -> None:
        if self.side.page is page:
            self.side.show_settings()
        else:
            self.side.turn_to(page)
            page.setFocus()

    def _add_class(self, name: str = "") -> None:
        self.editing.add_class(name)
        self.classes.setCurrentRow(self.classes.count() - 1)
        if not name:
            self._rename()

    def _rename(self) -> None:
        self.classes.setFocus()
        self.classes.editItem(self.classes.currentItem())

    def _remove_class(self) -> None:
        self.editing.remove_class(self.classes.chosen or "")

    def _selected(self) -> list[str]:
        return [self._album.items[row].key for row in self.thumbnails.selected]

    def _remove(self) -> None:
        self.editing.remove_pictures(self._selected())

    def _offer_classes(self) -> None:
        self._move_menu.clear()
        for name in self.classes.counts:
            if name != self.classes.chosen:
                move = partial(self.editing.move_pictures, self._selected(), name)
                self._move_menu.addAction(action(self._move_menu, name.replace("&", "&&"), move))

    def _choose_files(self) -> None:
        if (paths := choose_pictures(self)) and self.classes.chosen:
            self.editing.add_files(self.classes.chosen, paths)

    def _add_drawing(self, drawing: Blob) -> None:
        self.editing.add_pictures(self.classes.chosen or "", [drawing])

    def _begin_recording(self) -> None:
        self._recording_for = self.classes.chosen or ""

    def _keep_recording(self, frames: tuple[Blob, ...] | None) -> None:
        self.editing.keep_recording(self._recording_for, frames)

    def _add_recording(self, frames: list[Blob]) -> None:
        self.editing.add_recording(self._recording_for, frames)

    def _crop(self, box: Box) -> None:
        self.editing.edit("Crop the camera", lambda dataset, _: dataset.changed(box=box))

    def _dropped(self, event: QDropEvent) -> list[Path]:
        """Only pictures. A folder or any other file goes on to the window, which opens it."""
        paths = dropped_paths(event.mimeData())
        return paths if self.classes.chosen and any(map(is_one_picture, paths)) else []

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if self._dropped(event):
            accept_as_copy(event)
            over = self.classes.viewport().mapFrom(self, event.position().toPoint())
            item = self.classes.itemAt(over)
            if item and self.classes.viewport().rect().contains(over):
                self.classes.setCurrentItem(item)

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := self._dropped(event):
            accept_as_copy(event)
            self.editing.add_files(self.classes.chosen or "", paths)
