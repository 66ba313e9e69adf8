"""Pictures as a dataset: from files, made in the app, or both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np

from nnsim.data.columns.cells import label_key
from nnsim.data.dataset import Dataset, Encoding, Prepared, known_rows
from nnsim.data.images.edits import Edits
from nnsim.data.images.encoding import ImageEncoding, ImagePreprocessing, with_labels
from nnsim.data.images.examples import ImageExamples, variations
from nnsim.data.images.pictures import Picture, Pictures, in_threads
from nnsim.data.images.pixels import has_colour, plain
from nnsim.data.images.sources import (
    holds_pictures,
    is_one_picture,
    pictures_from_memory,
    read_pictures,
)
from nnsim.data.images.splitting import guessed_split, split_columns, split_keys
from nnsim.data.labels_file import ONE_HOT, is_table
from nnsim.data.options import DataOptions, Option, shared
from nnsim.data.split import FEWEST, NEAR_COPIES, TINY, Parts
from nnsim.data.tables.columns import find_column
from nnsim.data.targets import MAX_CLASSES, UNNAMED, ClassTarget, encode_targets
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting
from nnsim.tensors import Array, Rows

_USUAL_SIZE = 32
_SAMPLE = 200  # pictures that guesses look at


class ImageDataset(Dataset, Edits, ImagePreprocessing):
    """Pictures, sorted into classes by the folders that they are in, or by a table of labels."""

    kind: Literal["images"] = "images"
    title = "Images"
    encodings = (ImageEncoding,)
    options = shared("target", "no_target") | {
        "grey": Option("Guessed if left out.", type=bool, flag="--grey/--colour")
    }

    augment: Annotated[
        bool,
        setting(
            "Augment",
            "Shift, zoom, turn and brighten each training picture a little, anew each time.",
        ),
        Option(),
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
        Option(),
    ] = False
    auto_contrast: Annotated[
        bool,
        setting(
            "Auto contrast",
            "Spread the range of values that the 16-bit pictures use from black to white, on one "
            "scale for all of them.",
        ),
    ] = False
    label_column: str | None = None  # of the source's labels file; None takes the folders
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

    def source(self, raw: Pictures) -> Pictures:
        """What `read` gave, with the classes and the contrast that these settings ask for."""
        pictures = raw.labelled_by(self.label_column)
        return pictures.with_levels(pictures.narrow_range) if self.auto_contrast else pictures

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
        file = raw.labels_file
        column = self.label_column or (file.guessed_column(raw.labels) if file else None)
        narrow = raw.labelled_by(column).narrow_range is not None
        dataset = self.changed(label_column=column, auto_contrast=narrow)
        source = dataset.source(raw)
        sample = [picture.reduced() for picture in source.items[:: len(raw) // _SAMPLE + 1]]
        side = int(np.median([min(pixels.shape[:2]) for pixels in sample]))
        colour = any(map(has_colour, sample))
        size, split = max(min(side, _USUAL_SIZE), 2), guessed_split(self.split, source, column)
        return dataset.changed(side=side, size=size, colour=colour, split=split)

    def with_label_column(self, raw: Pictures, column: str | None) -> Self:
        """Edits to the source's classes were made for other labels, and so are dropped."""
        if column == self.label_column:
            return self
        dataset = self.changed(label_column=column, renamed={}, moved={})
        if self.split.guessed or self.split.by not in (None, *dataset.split_choices(raw)):
            return dataset.changed(split=guessed_split(self.split, dataset.source(raw), column))
        return dataset

    def split_choices(self, raw: Pictures) -> dict[str, str]:
        columns = split_columns(self.source(raw), self.label_column)
        return {NEAR_COPIES: "Near-copies", **columns} if len(raw) else {}

    def guesses(self, options: DataOptions) -> list[str]:
        if self.label_column is None or options.target or self.no_target:
            return []
        return [f'Guessed the target "{self.label_column}". Choose another with --target.']

    def with_options(self, raw: Pictures, options: DataOptions) -> Self:
        dataset = super().with_options(raw, options).changed(**options.given("no_target"))
        if (grey := options.get("grey")) is not None:
            dataset = dataset.changed(colour=not grey)
        if not options.target:
            return dataset
        return dataset.with_label_column(raw, _label_column(raw, options.target))

    def as_options(self) -> dict[str, Any]:
        return super().as_options() | {"grey": not self.colour, "no_target": self.no_target or None}

    def without_test(self, raw: Pictures, prepared: Prepared, side: int) -> tuple[Self, Pictures]:
        """Those made in the app stay in the dataset, whose folds then keep a recording in order."""
        album, rows = prepared.raw, prepared.parts.learnable.tolist()
        assert isinstance(album, Pictures)
        from_source = len(album) - len(self.kept)
        kept = [self.kept[row - from_source] for row in rows if row >= from_source]
        rows = rows[: len(rows) - len(kept)]

        def held(place: int) -> Picture:
            pixels = album.items[rows[place]].reduced()
            pixels = plain(pixels, side) if min(pixels.shape[:2]) > side else pixels
            return Picture(str(place), str(place), partial(plain, pixels))

        items = list(in_threads(held, len(rows), "", silent))
        table = album.table and album.table.taking(np.array(rows, np.int64))
        pictures = Pictures(items, [album.labels[row] for row in rows], table=table)
        return self.changed(kept=kept, renamed={}, moved={}), pictures

    def variations(self, picture: Picture, count: int, seed: int = 0) -> Array:
        """What training would see of a picture: (count, size, size, channels), 8-bit."""
        strength, mirror = self.strength * self.augment, self.mirror and self.augment
        return variations(picture.fitted(self.look), strength, mirror, count, seed)

    def prepare(self, raw: Pictures, on_progress: OnProgress = silent) -> Prepared:
        raw = self.source(raw)
        album = self.album(raw)
        if self.label_column and raw.table is None and not self.no_target:
            raise NnsimError(f'The labels were in a column "{self.label_column}", which is gone.')
        if self.no_target:
            return self._without_target(raw, album, on_progress)
        classes = self._learnable(raw, album)
        target = ClassTarget(name=UNNAMED, classes=classes, commonest=0)
        encoding = self._encoding(raw).changed(targets=(target,))
        truths = encoding.truths(album)
        encoded = encoding.encode(album, (), on_progress)

        on_progress("Splitting", None)
        rows = known_rows(truths)
        parts = self._parts(raw, album, rows, on_progress)
        if not len(parts.training):
            raise NnsimError("No picture is left to train on. Add some, or hold fewer out.")
        softening = 0 if parts.tiny else self.softening
        target = ClassTarget.fit(UNNAMED, classes, truths[0][parts.training], softening)
        encoding = encoding.changed(targets=(target,))
        assert isinstance(encoded.examples, ImageExamples)
        examples = ImageExamples(
            replace(encoding.specs, augmented=self.augment),
            encoded.examples.pixels,
            encode_targets((target,), truths),
            self.strength,
            self.mirror,
        )
        remarks = self._remarks(raw, album, parts)
        encoded = replace(encoded, examples=examples)
        return Prepared(self, album, parts, encoding, encoded, truths, remarks)

    def _encoding(self, source: Pictures) -> ImageEncoding:
        fitted = {"levels": source.levels, "label_column": self.label_column}
        return ImageEncoding.checked(targets=(), box=self.box, **fitted, **self.look._asdict())

    def _without_target(self, raw: Pictures, album: Pictures, on_progress: OnProgress) -> Prepared:
        rows = np.arange(len(album))
        parts = self._parts(raw, album, rows, on_progress) if len(album) else None
        if parts is None or len(parts.training) < 2:
            raise NnsimError("At least two pictures are needed to train on.")
        encoding = self._encoding(raw)
        encoded = encoding.encode(album, (), on_progress)
        assert isinstance(encoded.examples, ImageExamples)
        specs = replace(encoding.specs, augmented=self.augment)
        examples = ImageExamples(specs, encoded.examples.pixels, None, self.strength, self.mirror)
        return Prepared(self, album, parts, encoding, replace(encoded, examples=examples), ())

    def _learnable(self, source: Pictures, album: Pictures) -> tuple[str, ...]:
        """The classes that have pictures. Spellings such as `Cat` and `cat` are one class."""
        spellings: dict[str, str] = {}
        for name in self.classes(source):
            if name in album.by_class:
                # A column's spellings were settled as it was read, and `a` may differ from `A`.
                spellings.setdefault(label_key(name, self.label_column is not None), name)
        if len(spellings) > MAX_CLASSES:
            raise NnsimError(f"There are {len(spellings):,} classes; the limit is {MAX_CLASSES:,}.")
        if len(spellings) < 2:
            how = "Record, draw or add some."
            if self.label_column:
                how = f'The column "{self.label_column}" does not give two. Choose another.'
            elif self.path and is_table(self.path.name):
                how = "None of the table's columns holds classes."
            elif self.path:
                how = "Put each class in a subfolder, or add a CSV of file names and labels; "
                how += "IDX pictures need their labels file beside them."
            elif len(source):  # only Python gives pictures that are in no file
                how = "Give their classes as y."
            raise NnsimError(f"At least two classes need pictures. {how}")
        return tuple(spellings.values())

    def _parts(
        self, source: Pictures, album: Pictures, rows: Rows, on_progress: OnProgress
    ) -> Parts:
        """Draws are made for the source as it is on disk, so no edit moves another picture."""
        split, remaining = self.split, self._remaining(source)[0]

        def edited(own: Array, kept: Sequence[float]) -> Array:
            return np.concatenate([own[remaining], kept])[rows]

        times, groups = split_keys(split, source, self.label_column, on_progress)
        if times is not None:
            parts = split.cut_in_time(rows, edited(times, [np.nan] * len(self.kept)))
            return replace(parts, refit=split.refit)
        names, codes = np.unique(np.array(source.labels, str), return_inverse=True)
        if groups is None:
            draws = split.draws(codes, names.tolist())
        else:
            draws = split.group_draws(groups, codes, names.tolist())
        if source.given and split.by in (None, NEAR_COPIES):
            draws = split.keeping(draws, np.array(source.given, object))
        draws = edited(draws, [each.draw for each in self.kept])
        if groups is None:
            return split.cut(rows, album.digests[rows], draws)
        kept = np.unique(album.digests[len(remaining) :], return_inverse=True)[1]
        groups = edited(groups, (-1 - kept).tolist())
        if len(np.unique(groups)) < FEWEST:
            raise NnsimError(f'"{split.by}" gives too few groups to split by. Split at random.')
        if (parts := split.cut(rows, groups, draws)).tiny:
            parts = split.cut_groups(rows, groups, draws)
        return replace(parts, by=split.by, refit=split.refit)

    def _remarks(self, source: Pictures, album: Pictures, parts: Parts) -> tuple[str, ...]:
        remarks = []
        if loose := album.labels.count(""):
            why = (
                "they are in no class"
                if source.table is None
                else "they are not listed with one label"
            )
            remarks.append(f"Not learnt from, as {why}: {loose:,} of the pictures.")
        if empty := [name for name in self.classes(source) if name not in album.by_class]:
            remarks.append(f"Left out until they have pictures: {', '.join(empty)}.")
        taught = {label_key(album.labels[row]) for row in parts.training.tolist()}
        if unseen := [name for name in album.by_class if label_key(name) not in taught]:
            remarks.append(
                f"With no training pictures, these cannot be learnt: {', '.join(unseen)}."
            )
        if source.levels:
            remarks.append(
                "The 16-bit pictures use a narrow range, so {:g} is shown as black and {:g} as "
                "white.".format(*source.levels)
            )
        if source.given and parts.by is None:
            remarks.append("The pictures came split into parts, and that split is kept.")
        if parts.tiny:
            remarks.append(
                f"With fewer than {TINY} different pictures, all are used for training and none is "
                "kept for testing."
            )
        return tuple(remarks)

    def describe(self, raw: Pictures) -> dict[str, Any]:
        raw = self.source(raw)
        album = self.album(raw)
        labels = {"target": self.label_column} if self.label_column else {}
        return super().describe(raw) | {
            "examples": len(album),
            "classes": {name: len(album.by_class.get(name, ())) for name in self.classes(raw)},
            "reading": self.look._asdict() | labels,
        }


def _label_column(raw: Pictures, wanted: Sequence[str | int]) -> str:
    if (file := raw.labels_file) is None or file.table is None:
        raise NnsimError(
            'The option "target" does not apply to these pictures, as no table lists their labels.'
        )
    if len(wanted) > 1 and ONE_HOT in file.cells:
        return ONE_HOT
    if len(wanted) > 1 or (str(wanted[0]).isdecimal() and wanted[0] not in file.cells):
        raise NnsimError(f"Name one column as the target: {', '.join(file.label_columns)}.")
    if (name := find_column(file.table, wanted[0]).name) not in file.label_columns:
        raise NnsimError(f'Pictures are sorted into classes, and "{name}" does not hold any.')
    return name
