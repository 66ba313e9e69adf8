"""From any picture to the inputs of one network."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from nnsim.data.columns.cells import label_key
from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.excerpt import Excerpt
from nnsim.data.images.examples import ImageExamples
from nnsim.data.images.pictures import Pictures
from nnsim.data.images.pixels import Fit, ImageFormat, Levels, encoded
from nnsim.data.images.sources import is_one_picture, pictures_from_memory, read_pictures
from nnsim.data.options import ANSWERING, Option
from nnsim.data.targets import ClassTarget, encode_targets, specs_for
from nnsim.data.writing import Sheet, listed
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings, setting
from nnsim.tensors import Array, DataSpec, Rows, TensorSpec

_THUMBNAIL = 96  # pixels
Share = Annotated[float, Field(ge=0, le=1)]


class ImagePreprocessing(Settings):
    """The settings that decide what a network gets of a picture."""

    size: Annotated[
        int,
        setting(
            "Size", "Pixels along each side. Larger shows more, and learns slower.", ge=2, le=512
        ),
        Option(),
    ] = 32
    colour: Annotated[
        bool, setting("Colour", "Three inputs a pixel (red, green, blue) instead of one grey.")
    ] = True
    fit: Annotated[
        Fit,
        setting("Fit", "How a picture becomes square: cut its ends off, add margins, or squeeze."),
        Option(),
    ] = "crop"
    ink: Annotated[
        bool,
        setting(
            "Handwriting",
            "Turn ink on paper, or a drawing, into light strokes centred on black. Pictures that "
            "look like that already are left alone.",
        ),
        Option(commands=ANSWERING),
    ] = False
    box: tuple[Share, Share, Share, Share] = (0, 0, 1, 1)  # of frames: left, top, right, bottom

    def framed(self, frame: Image.Image) -> Image.Image:
        """The part of a camera's or a video's frame that lies in the crop box."""
        sides = frame.size * 2
        left, top, right, bottom = (round(a * b) for a, b in zip(self.box, sides, strict=True))
        return frame.crop((left, top, max(right, left + 1), max(bottom, top + 1)))

    @property
    def look(self) -> ImageFormat:
        return ImageFormat(self.size, self.colour, self.fit, self.ink)


class ImageEncoding(Encoding, ImagePreprocessing):
    kind: Literal["images"] = "images"
    levels: Levels | None = None  # of 16-bit pictures; None is their full range
    label_column: str | None = None  # of the labels file that it learnt from
    fingerprinted = "size colour fit ink box kind targets"
    distinct_examples = True

    @property
    def specs(self) -> DataSpec:
        return specs_for(TensorSpec(self.look.shape), self.targets)

    @property
    def classes(self) -> tuple[str, ...]:
        return next((t.classes for t in self.targets if isinstance(t, ClassTarget)), ())

    def read(self, data: object, on_progress: OnProgress = silent) -> Pictures:
        if not isinstance(data, str | PathLike):
            return pictures_from_memory(data).with_levels(self.levels)
        pictures = read_pictures(Path(data), on_progress, self.classes)
        return pictures.labelled_by(self._column_of(pictures)).with_levels(self.levels)

    def _column_of(self, pictures: Pictures) -> str | None:
        """The column of a labels file that has the right answers, unless the folders have them."""
        known = set(map(label_key, self.classes))

        def share(labels: Iterable[str]) -> float:
            names = set(map(label_key, set(labels))) - {""}
            return len(names & known) / max(len(names), 1)

        if (file := pictures.labels_file) is None or not known or share(pictures.labels) == 1:
            return None
        named = [c for c in file.cells if c.casefold() == (self.label_column or "").casefold()]
        alike = sorted(file.label_columns, key=lambda c: -share(file.cells[c]))
        return next(iter(named + alike), None)

    def is_one(self, data: object) -> bool:
        return is_one_picture(data)

    def labelled(self, data: object, answers: Any) -> Pictures:
        return with_labels(self.read(data), answers)

    def encode(
        self, raw: Pictures, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        targets = encode_targets(self.targets, truths) if truths else None
        pixels = raw.with_levels(self.levels).fitted(self.look, on_progress)
        examples = ImageExamples(self.specs, pixels, targets)
        unfamiliar = np.full(len(raw), "", object)
        if self.ink:
            unfamiliar[~examples.pixels.any(axis=(1, 2, 3))] = "I cannot find any writing."
        return Encoded(examples, unfamiliar)

    def truths(self, raw: Pictures) -> tuple[Array, ...]:
        if not self.targets:
            return ()
        places = {label_key(name): place for place, name in enumerate(self.classes)}
        exact = {name: place for place, name in enumerate(self.classes)}  # `a` beside `A`
        truth = np.full(len(raw), np.nan)
        for label, rows in raw.by_class.items():
            if label_key(label) not in places:
                known = ", ".join(self.classes[:10]) + ", …" * (len(self.classes) > 10)
                what = "folder" if raw.table is None else "label"
                raise NnsimError(f'The {what} "{label}" is none of the model\'s classes ({known}).')
            truth[rows] = exact.get(label, places[label_key(label)])
        return (truth,)

    def files(self, raw: Pictures) -> list[str] | None:
        names = [picture.name for picture in raw.items]
        return names if all(map(is_one_picture, names)) else None

    def sheet(
        self, raw: Pictures, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        return Sheet(listed({"file": [item.name for item in raw.items]}), added, rows)

    def excerpt(self, raw: Pictures, added: Mapping[str, Sequence[str]], rows: Rows) -> Excerpt:
        files = (encoded(raw.items[row].original(_THUMBNAIL), exact=True) for row in rows)
        shown = zip(files, rows, next(iter(added.values())), strict=True)
        return Excerpt(pictures=[(b64encode(f).decode(), raw.labels[r], a) for f, r, a in shown])

    def example_keys(self, raw: Pictures) -> list[Array]:
        return [raw.digests.view(np.uint64)[::2]]


def with_labels(pictures: Pictures, labels: Any) -> Pictures:
    names = [str(label) for label in np.ravel(labels).tolist()]
    if len(names) != len(pictures):
        raise NnsimError(f"There are {len(pictures):,} pictures but {len(names):,} of y.")
    return Pictures(pictures.items, names, levels=pictures.levels)
