"""Pictures as a dataset: from files, made in the app, or both."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np

from nnsim.data.cells import label_key
from nnsim.data.dataset import DataOptions, Dataset, Encoding, Prepared, known_rows
from nnsim.data.images.edits import Edits
from nnsim.data.images.encoding import ImageEncoding, Looking, with_labels
from nnsim.data.images.examples import ImageExamples, variations
from nnsim.data.images.pictures import Picture, Pictures
from nnsim.data.images.pixels import has_colour
from nnsim.data.images.sources import (
    holds_pictures,
    is_one_picture,
    pictures_from_memory,
    read_pictures,
)
from nnsim.data.split import TINY, Parts
from nnsim.data.targets import MAX_CLASSES, UNNAMED, ClassTarget, encode_targets
from nnsim.errors import NnsimError
from nnsim.examples import Array, Rows
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting

_USUAL_SIZE = 32
_SAMPLE = 200  # pictures that guesses look at


class ImageDataset(Dataset, Edits, Looking):
    """Pictures, sorted into classes by the folders that they are in."""

    kind: Literal["images"] = "images"
    title = "Images"
    options = ("no_target", "size", "grey", "fit", "ink", "augment", "mirror")

    augment: Annotated[
        bool,
        setting(
            "Augment",
            "Shift, zoom, turn and brighten each training picture a little, anew each time.",
        ),
    ] = True
    strength: Annotated[
        float,
        setting(
            "Augment by",
            "At 1, up to a tenth of the side, 15% of zoom, 10 degrees and 20% of brightness.",
            more=True,
            gt=0,
            le=3,
        ),
    ] = 1.0
    mirror: Annotated[
        bool,
        setting(
            "Mirror",
            "Also swap left and right. Good for most photos; wrong for digits, letters and arrows.",
        ),
    ] = False
    no_target: bool = False  # the classes are not learnt, and there need be none
    side: int | None = None  # the usual short side of the source's pictures, once they were seen

    @classmethod
    def recognises(cls, source: object) -> bool:
        if isinstance(source, list | tuple):
            return bool(source) and all(
                getattr(e, "ndim", 3) == 3 and is_one_picture(e) for e in source
            )
        if isinstance(source, np.ndarray):
            return source.ndim > 2
        return isinstance(source, Path) and holds_pictures(source)

    @classmethod
    def in_memory(cls, data: object, answers: object) -> tuple[Pictures, Sequence[str]]:
        if answers is None:
            return pictures_from_memory(data), ()
        return with_labels(pictures_from_memory(data), answers), ()

    def read(self, on_progress: OnProgress = silent) -> Pictures:
        """The source alone. `album` applies the edits."""
        return read_pictures(self.path, on_progress) if self.path else Pictures([], [])

    def reads_like(self, other: Dataset) -> bool:
        return isinstance(other, ImageDataset) and other.path == self.path

    def keeps_model_of(self, other: Dataset) -> bool:
        free = {*Edits.model_fields, "augment", "strength", "mirror", "box"}
        fields = type(self).model_fields.keys() - free
        return other.kind == self.kind and all(
            getattr(self, f) == getattr(other, f) for f in fields
        )

    def adjusted(self, encoding: Encoding) -> Encoding:
        assert isinstance(encoding, ImageEncoding)
        return encoding if encoding.box == self.box else encoding.changed(box=self.box)

    def guessed(self, raw: Pictures) -> Self:
        if self.side is not None or not len(raw):
            return self
        sample = [picture.reduced() for picture in raw.items[:: len(raw) // _SAMPLE + 1]]
        side = int(np.median([min(pixels.shape[:2]) for pixels in sample]))
        colour = any(map(has_colour, sample))
        return self.changed(side=side, size=max(min(side, _USUAL_SIZE), 2), colour=colour)

    def with_options(self, raw: Pictures, options: DataOptions) -> Self:
        changes = options.given("no_target", "size", "fit", "ink", "augment", "mirror")
        if options.grey is not None:
            changes["colour"] = not options.grey
        return self.guessed(raw).changed(**changes)

    def variations(self, picture: Picture, count: int, seed: int = 0) -> Array:
        """What training would see of a picture: (count, size, size, channels), 8-bit."""
        strength, mirror = self.strength * self.augment, self.mirror and self.augment
        return variations(picture.fitted(self.look), strength, mirror, count, seed)

    def prepare(self, raw: Pictures, on_progress: OnProgress = silent) -> Prepared:
        album = self.album(raw)
        if self.no_target:
            return self._without_target(raw, album, on_progress)
        classes = self._learnable(raw, album)
        target = ClassTarget(name=UNNAMED, classes=classes, commonest=0)
        encoding = ImageEncoding(targets=(target,), box=self.box, **self.look._asdict())
        truths = encoding.truths(album)
        encoded = encoding.encode(album, (), on_progress)

        on_progress("Splitting", None)
        rows = known_rows(truths)
        parts = self._parts(raw, album, rows)
        if not len(parts.training):
            raise NnsimError("No picture is left to train on. Add some, or hold fewer out.")
        softening = 0 if parts.tiny else self.softening
        target = ClassTarget.fit(UNNAMED, classes, truths[0][parts.training], softening)
        encoding = encoding.changed(targets=(target,))
        assert isinstance(encoded.examples, ImageExamples)
        examples = ImageExamples(
            replace(encoding.forms, augmented=self.augment),
            encoded.examples.pixels,
            encode_targets((target,), truths),
            self.strength,
            self.mirror,
        )
        remarks = self._remarks(raw, album, parts)
        encoded = replace(encoded, examples=examples)
        return Prepared(self, album, parts, encoding, encoded, truths, remarks)

    def _without_target(self, raw: Pictures, album: Pictures, on_progress: OnProgress) -> Prepared:
        parts = self._parts(raw, album, np.arange(len(album))) if len(album) else None
        if parts is None or len(parts.training) < 2:
            raise NnsimError("At least two pictures are needed to train on.")
        encoding = ImageEncoding(targets=(), box=self.box, **self.look._asdict())
        encoded = encoding.encode(album, (), on_progress)
        assert isinstance(encoded.examples, ImageExamples)
        forms = replace(encoding.forms, augmented=self.augment)
        examples = ImageExamples(forms, encoded.examples.pixels, None, self.strength, self.mirror)
        return Prepared(self, album, parts, encoding, replace(encoded, examples=examples), ())

    def _learnable(self, source: Pictures, album: Pictures) -> tuple[str, ...]:
        """The classes that have pictures. Spellings such as `Cat` and `cat` are one class."""
        spellings: dict[str, str] = {}
        for name in self.classes(source):
            if name in album.by_class:
                spellings.setdefault(label_key(name), name)
        if len(spellings) > MAX_CLASSES:
            raise NnsimError(f"There are {len(spellings):,} classes; the limit is {MAX_CLASSES:,}.")
        if len(spellings) < 2:
            how = "Record, draw or add some."
            if self.path:
                how = "Put each class in a subfolder; "
                how += "IDX pictures need their labels file beside them."
            elif len(source):  # only Python gives pictures that are in no file
                how = "Give their classes as y."
            raise NnsimError(f"At least two classes need pictures. {how}")
        return tuple(spellings.values())

    def _parts(self, source: Pictures, album: Pictures, rows: Rows) -> Parts:
        """Draws are made for the source as it is on disk, so no edit moves another picture."""
        names, codes = np.unique(np.array(source.labels, str), return_inverse=True)
        draws = self.split.draws(codes, names.tolist())
        if source.given:
            draws = self.split.keeping(draws, np.array(source.given, object))
        remaining = self._remaining(source)[0]
        draws = np.concatenate([draws[remaining], [each.draw for each in self.kept]])
        return self.split.cut(rows, album.digests[rows], draws[rows])

    def _remarks(self, source: Pictures, album: Pictures, parts: Parts) -> tuple[str, ...]:
        remarks = []
        if loose := album.labels.count(""):
            remarks.append(f"Not learnt from, as they are in no class: {loose:,} of the pictures.")
        if empty := [name for name in self.classes(source) if name not in album.by_class]:
            remarks.append(f"Left out until they have pictures: {', '.join(empty)}.")
        taught = {label_key(album.labels[row]) for row in parts.training.tolist()}
        if unseen := [name for name in album.by_class if label_key(name) not in taught]:
            remarks.append(
                f"With no training pictures, these cannot be learnt: {', '.join(unseen)}."
            )
        if source.given:
            remarks.append("The pictures came split into parts, and that split is kept.")
        if parts.tiny:
            remarks.append(
                f"With fewer than {TINY} different pictures, all are used for training and none is "
                "kept for testing."
            )
        return tuple(remarks)

    def describe(self, raw: Pictures) -> dict[str, Any]:
        album = self.album(raw)
        return {
            "kind": self.kind,
            "examples": len(album),
            "columns": [],
            "classes": {name: len(album.by_class.get(name, ())) for name in self.classes(raw)},
            "skipped": list(raw.skipped),
            "reading": self.look._asdict(),
        }
