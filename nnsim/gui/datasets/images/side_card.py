"""The card beside the thumbnails: the dataset's settings, or the means of making examples."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.pictures import Picture
from nnsim.gui.datasets.images.editing import source_of
from nnsim.gui.datasets.images.previews import Augmentation, Downsampling, Preview
from nnsim.gui.datasets.images.recorder import Drawer, Recorder
from nnsim.gui.datasets.label_smoothing import LabelSmoothingControl
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import Card, ElidedLabel, Segmented, button, label
from nnsim.gui.widgets.boxes import STRETCH, add, hbox, vbox
from nnsim.gui.widgets.controls import scrolling

_MOST_SKIPPED = 1000


class SideCard(Card):
    edited = Signal(str, object)
    turned = Signal()  # to another page

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: tuple[ImageDataset, Picture | None] | None = None
        self._offered: ImageDataset | None = None
        self._skipped: tuple[str, ...] = ()
        self.downsampling = Downsampling(document.jobs)
        self.augmentation = Augmentation(document.jobs)
        self.split, self.smoothing = SplitControl(document), LabelSmoothingControl(document)
        self.remarks = label(role="muted", wrap=True)
        self.skipped = QListWidget()
        self.skipped.setWordWrap(True)
        self.skipped.setAccessibleName("Skipped files")
        self.skipped.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recorder, self.drawer = Recorder(document), Drawer()
        self.choice = Segmented(["Downsampling", "Augmentation", "Split", "Skipped"])
        self.choice.setAccessibleName("Settings")
        self.heading, self.done = ElidedLabel(role="heading"), button("Done")

        vbox(self.split, self.smoothing, self.remarks, STRETCH, on=(split := QWidget()), margins=0)
        self._pages = QStackedWidget()
        settings = (self.downsampling, self.augmentation, scrolling(split), self.skipped)
        for page in (*settings, self.recorder, self.drawer):
            self._pages.addWidget(page)
        top = hbox(self.choice, (self.heading, 1), self.done)
        add(self.body, top, (self._pages, 1))

        self.choice.chosen.connect(self.show_settings)
        self.done.clicked.connect(self.show_settings)
        self.downsampling.edited.connect(self.edited)
        self.augmentation.edited.connect(self.edited)
        self.show_settings()

    @property
    def page(self) -> QWidget:
        return self._pages.currentWidget() or self.downsampling

    @property
    def making(self) -> bool:
        return self.page in (self.recorder, self.drawer)

    def show_settings(self) -> None:
        self.turn_to(self._pages.widget(self.choice.index()) or self.downsampling)

    def show_split(self) -> None:
        self.choice.set_index(2)
        self.show_settings()

    def turn_to(self, page: QWidget) -> None:
        self._pages.setCurrentWidget(page)
        self.choice.setVisible(not self.making)
        self.done.setVisible(self.making)
        self._preview()
        self.turned.emit()

    def show_dataset(self, dataset: ImageDataset, picture: Picture | None) -> None:
        self._shown, prepared = (dataset, picture), self._document.loaded.prepared
        self.split.show_split(dataset.split, prepared.parts if prepared else None)
        self.smoothing.show_dataset(dataset, prepared)
        if self._offered is not dataset and (found := source_of(self._document)):
            self._offered = dataset
            self.split.offer(*found)
        self.remarks.setText("\n\n".join(prepared.remarks if prepared else ()))
        self.recorder.screen_.show_box(dataset.box)
        self._preview()

    def show_skipped(self, skipped: tuple[str, ...]) -> None:
        tab = self.choice.buttons[-1]
        tab.setText(f"Skipped ({len(skipped):,})")
        tab.setVisible(bool(skipped))
        if skipped != self._skipped:
            self._skipped = skipped
            self.skipped.clear()
            self.skipped.addItems(skipped[:_MOST_SKIPPED])
            if len(skipped) > _MOST_SKIPPED:
                self.skipped.addItem("`nnsim inspect` lists the rest.")
        if tab.isChecked() and not skipped:
            self.choice.set_index(0)
            self.show_settings()

    def _preview(self) -> None:
        if self._shown and isinstance(self.page, Preview):
            self.page.show_picture(*self._shown)
