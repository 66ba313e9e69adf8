"""What the user changed about a collection of pictures. The files themselves are never touched."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Self
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image
from pydantic import Field

from nnsim.data.blob import Blob
from nnsim.data.columns.cells import label_key
from nnsim.data.images.pictures import Picture, Pictures
from nnsim.data.images.pixels import Levels, decoded, encoded, plain
from nnsim.data.images.sources import read_pictures
from nnsim.data.split import GOLDEN
from nnsim.data.tables.features import in_order
from nnsim.errors import NnsimError
from nnsim.settings import Settings
from nnsim.tensors import Array

REMOVED = ""  # in the place of a class
_decoded: WeakKeyDictionary[Blob, dict[int, Picture]] = WeakKeyDictionary()


def keep(
    source: Image.Image | Array | Path, exact: bool = True, levels: Levels | None = None
) -> Blob:
    """A picture as a project keeps it. Camera frames need not be `exact`, and take less room."""
    if not isinstance(source, Path):
        return Blob(encoded(plain(source), exact))
    return Blob(encoded(read_pictures(source).items[0].with_levels(levels).reduced(), exact))


class Kept(Settings):
    """A picture that was made in the app."""

    number: int
    content: Blob
    label: str
    draw: Annotated[float, Field(ge=0, le=1)]  # decides its part of the split, once and for all

    @property
    def key(self) -> str:
        return f"/{self.number}"  # no file's key starts with a slash

    @property
    def picture(self) -> Picture:
        known = _decoded.setdefault(self.content, {})
        if self.number not in known:
            load = partial(decoded, self.content.content)
            known[self.number] = Picture(self.key, f"Picture {self.number}", load)
        return known[self.number]


class Edits(Settings):
    """Each method returns a changed copy. `source` is what the dataset's `read` gave."""

    added: tuple[str, ...] = ()  # classes made in the app, which may still be empty
    renamed: dict[str, str] = Field(default_factory=dict)  # by the source's name for a class
    moved: dict[str, str] = Field(default_factory=dict)  # the class of a source's picture, by key
    kept: tuple[Kept, ...] = ()

    def classes(self, source: Pictures) -> tuple[str, ...]:
        """The source's classes in order, then those made in the app. Empty ones count."""
        own = [self.renamed.get(name, name) for name in in_order(list(source.by_class))]
        names = [*own, *self.added, *self.moved.values(), *(each.label for each in self.kept)]
        return tuple(name for name in dict.fromkeys(names) if name != REMOVED)

    def album(self, source: Pictures) -> Pictures:
        """The pictures as they stand after the edits: the source's, then the kept ones."""
        if not (self.moved or self.renamed or self.kept):
            return replace(source, given=())
        rows, labels = self._remaining(source)
        return Pictures(
            [source.items[row] for row in rows] + [each.picture for each in self.kept],
            labels + [each.label for each in self.kept],
            skipped=source.skipped,
            doubts=source.doubts,
            table=source.table and source.table.taking(np.array(rows, np.int64)),
            levels=source.levels,
        )

    def _remaining(self, source: Pictures) -> tuple[list[int], list[str]]:
        """The rows of the source that were not removed, and their classes."""
        rows, labels, moved, renamed = [], [], self.moved, self.renamed
        for row, label in enumerate(source.labels):
            edited = renamed.get(label)
            edited = moved.get(source.items[row].key, edited) if moved else edited
            if edited != REMOVED:
                rows.append(row)
                labels.append(edited or label)
        return rows, labels

    def with_class(self, source: Pictures, name: str) -> Self:
        return self.changed(added=(*self.added, self._free_name(source, name)))

    def with_class_renamed(self, source: Pictures, old: str, new: str) -> Self:
        return self._relabelled(source, old, self._free_name(source, new, old))

    def without_class(self, source: Pictures, name: str) -> Self:
        """Without its pictures, too."""
        return self._relabelled(source, name, REMOVED)

    def with_pictures(self, label: str, pictures: Sequence[Blob], to_learn: bool = False) -> Self:
        """Pictures `to_learn`, such as corrected answers, are never held out."""
        before = sum(each.label == label for each in self.kept)
        places = range(before, before + len(pictures))
        draws = [1.0 if to_learn else (0.99 + GOLDEN * place) % 1 for place in places]
        return self._with_kept(label, pictures, draws)

    def with_recording(self, label: str, frames: Sequence[Blob]) -> Self:
        """Neighbouring frames are near copies, so the recording is split by time.

        Its end is for the test, and the stretch before that for validation.
        """
        draws = [1 - (place + 0.5) / len(frames) for place in range(len(frames))]
        return self._with_kept(label, frames, draws)

    def with_moved(self, keys: Iterable[str], label: str) -> Self:
        """The pictures with these keys, in another class."""
        wanted = set(keys)
        kept = [each.changed(label=label) if each.key in wanted else each for each in self.kept]
        files = dict.fromkeys(sorted(wanted - {each.key for each in self.kept}), label)
        return self.changed(kept=[each for each in kept if each.label], moved=self.moved | files)

    def without_pictures(self, keys: Iterable[str]) -> Self:
        return self.with_moved(keys, REMOVED)

    def _with_kept(self, label: str, pictures: Sequence[Blob], draws: Sequence[float]) -> Self:
        first = max((each.number for each in self.kept), default=0) + 1
        new = [
            Kept(number=number, content=content, label=label, draw=draw)
            for number, (content, draw) in enumerate(zip(pictures, draws, strict=True), first)
        ]
        added = dict.fromkeys((*self.added, label))
        return self.changed(kept=(*self.kept, *new), added=tuple(added))

    def _free_name(self, source: Pictures, name: str, own: str | None = None) -> str:
        name = " ".join(name.split())
        if not name:
            raise NnsimError("A class needs a name.")
        if any(label_key(name) == label_key(old) for old in self.classes(source) if old != own):
            raise NnsimError(f'There is a class "{name}" already.')
        return name

    def _relabelled(self, source: Pictures, old: str, new: str) -> Self:
        folders = [name for name in source.by_class if self.renamed.get(name, name) == old]
        added = [new if name == old else name for name in self.added]
        return self.changed(
            added=[name for name in added if name != REMOVED],
            renamed=self.renamed | dict.fromkeys(folders, new),
            moved={key: new if name == old else name for key, name in self.moved.items()},
        ).with_moved([each.key for each in self.kept if each.label == old], new)
