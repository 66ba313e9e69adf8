"""What the network gets of a picture: its downsampling, and its variations in training."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.pictures import Picture
from nnsim.gui.jobs import Jobs
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.pictures.view import Captioned, PictureView
from nnsim.gui.shell import icons
from nnsim.gui.widgets.basic import IconLabel, Segmented, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, add, hbox, vbox
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.progress import OnProgress
from nnsim.tensors import Array

_FITS = ("crop", "pad", "stretch")
_ACROSS, _DOWN = 5, 2
_ORIGINAL_SIDE = 512
_AUGMENTATION = (
    "Data augmentation: training sees each picture a little differently every time, and so "
    "learns the thing and not the photo."
)


class Preview(QWidget):
    """A preview and its settings. `edited` has a name for the undo step, and the dataset."""

    edited = Signal(str, object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.dataset: ImageDataset | None = None
        self.picture: Picture | None = None
        self._latest = LatestJob(jobs, self.clear)

    def show_picture(self, dataset: ImageDataset, picture: Picture | None) -> None:
        if dataset is not self.dataset or picture is not self.picture:
            self.dataset, self.picture = dataset, picture
            self.show_settings(dataset)
            self.preview()

    def preview(self) -> None:
        if self.dataset is None or self.picture is None:
            self._latest.cancel()
            self.clear("No picture yet")
        else:
            self.start(self.dataset, self.picture)

    def show_settings(self, dataset: ImageDataset) -> None:
        raise NotImplementedError

    def start(self, dataset: ImageDataset, picture: Picture) -> None:
        raise NotImplementedError

    def clear(self, why: str) -> None:
        raise NotImplementedError


class Downsampling(Preview):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.original = PictureView("Original picture")
        self.pixels = PictureView("What the network gets", pixels=True)
        self._right = Captioned(self.pixels)
        self.inputs = self._right.caption
        self.side = SettingsForm(only=("size",))
        self.side.setFixedWidth(124)
        self.colour = Segmented(["Grey", "Colour"])
        self.fit = Segmented([fit.capitalize() for fit in _FITS])
        for name, control in (("colour", self.colour), ("fit", self.fit)):
            field = ImageDataset.model_fields[name]
            control.setAccessibleName(field.title or "")
            control.setToolTip(plain_tooltip(field.description or ""))
        self.ink = SettingsForm(only=("ink",))
        self.contrast = SettingsForm(only=("auto_contrast",))
        for form in (self.ink, self.contrast):
            form.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

        arrow, controls = IconLabel(icons.icon("arrow", "muted"), 18), hbox()
        pair = hbox((Captioned(self.original, "Original"), 1), arrow, (self._right, 1))
        for each in (self.side, self.colour, self.fit):
            controls.addWidget(each, 0, Qt.AlignmentFlag.AlignTop)
        vbox(
            (pair, 1),
            add(controls, STRETCH),
            hbox(self.ink, self.contrast, STRETCH),
            on=self,
            margins=0,
        )

        self.side.edited.connect(partial(self.edited.emit, "Change the size"))
        self.ink.edited.connect(partial(self.edited.emit, "Change handwriting"))
        self.contrast.edited.connect(partial(self.edited.emit, "Change the contrast"))
        self.colour.chosen.connect(lambda index: self._change("colour", bool(index)))
        self.fit.chosen.connect(lambda index: self._change("fit", _FITS[index]))

    def show_settings(self, dataset: ImageDataset) -> None:
        for form in (self.side, self.ink, self.contrast):
            form.show_settings(dataset)
        self.colour.set_index(int(dataset.colour))
        self.fit.set_index(_FITS.index(dataset.fit))
        size, _, channels = dataset.look.shape
        shape = f"{size} × {size}" + " × 3" * dataset.colour
        self.inputs.setText(f"{shape} = {size * size * channels:,} inputs")

    def start(self, dataset: ImageDataset, picture: Picture) -> None:
        def work(_: OnProgress) -> tuple[Array, Array]:
            return picture.original(_ORIGINAL_SIDE), picture.fitted(dataset.look)

        self._latest.start(work, self._show)

    def clear(self, why: str) -> None:
        self.original.show_image(None, why)
        self.pixels.show_image(None)

    def _show(self, both: tuple[Array, Array]) -> None:
        self.original.show_pixels(both[0])
        self.pixels.show_pixels(both[1])

    def _change(self, name: str, value: object) -> None:
        assert self.dataset is not None
        self.edited.emit(f"Change the {name}", self.dataset.changed(**{name: value}))


class Augmentation(Preview):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._seed = 0
        self.views = [
            PictureView(f"Variation {n + 1}", pixels=True) for n in range(_ACROSS * _DOWN)
        ]
        self.form = SettingsForm(only=("augment", "strength", "mirror"))
        self.again = button("Other variations", "shuffle")

        grid = QGridLayout()
        grid.setSpacing(4)
        for place, view in enumerate(self.views):
            grid.addWidget(view, *divmod(place, _ACROSS))
        beside = vbox(label(_AUGMENTATION, "muted", wrap=True), hbox(self.again, STRETCH), STRETCH)
        below = hbox((self.form, 2), (beside, 3), spacing=16)
        vbox((grid, 1), below, on=self, margins=0)
        self.form.edited.connect(partial(self.edited.emit, "Change the augmentation"))
        self.again.clicked.connect(self._vary_again)

    def show_settings(self, dataset: ImageDataset) -> None:
        self.form.show_settings(dataset)

    def start(self, dataset: ImageDataset, picture: Picture) -> None:
        count, seed = len(self.views), self._seed
        self._latest.start(lambda _: dataset.variations(picture, count, seed), self._show)

    def clear(self, why: str) -> None:
        for view in self.views:
            view.show_image(None)

    def _show(self, variations: Array) -> None:
        for view, pixels in zip(self.views, variations, strict=True):
            view.show_pixels(pixels)

    def _vary_again(self) -> None:
        self._seed += 1
        self.preview()
