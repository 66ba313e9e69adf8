"""Pictures as they were read. Each is decoded once, however the collection is edited."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from nnsim.data.images.near_copies import SIDE, near_copy_groups, thumbnails
from nnsim.data.images.pixels import (
    REDUCED,
    ImageFormat,
    Levels,
    LevelsFor,
    fitted,
    plain,
    value_range,
)
from nnsim.data.labels_file import LabelsFile
from nnsim.data.split import PartName
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.jit.threads import cores
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Rows

MAX_HELD = 4 * 10**9  # bytes of fitted pixels
Result = TypeVar("Result")


class Picture:
    """`load` gives plain pixels, as `plain` does for its last two arguments."""

    __slots__ = (
        "_digest",
        "_fitted",
        "_holds",
        "_levels",
        "_load",
        "_range",
        "_reduced",
        "_thumb",
        "key",
        "name",
    )

    def __init__(
        self,
        key: str,
        name: str,
        load: Callable[[int, LevelsFor], Array],
        levels: Levels | None = None,
    ) -> None:
        self.key = key  # what edits know it by; it does not change when the folder is moved
        self.name = name  # for people: a path, or a number
        self._load, self._levels = load, levels
        self._range: Levels | None = None
        self._thumb, self._holds = b"", False
        self._reduced: Array | None = None
        self._digest = b""
        self._fitted: tuple[ImageFormat, Array] | None = None

    def reduced(self, hold: bool = False) -> Array:
        """Plain pixels at 224 or fewer on the short side: for thumbnails, and for fitting."""
        pixels = self.original(REDUCED) if self._reduced is None else self._reduced
        if hold or self._holds:
            self._reduced = pixels
        if not self._digest:
            self._thumb = thumbnails(pixels).tobytes()
            self._digest = _digest(pixels)
        return pixels

    def original(self, side: int = 1024) -> Array:
        return self._load(side, self._levels_for)

    def _levels_for(self, values: Array) -> Levels | None:
        self._range = self._range or value_range(values)
        return self._levels

    @property
    def value_range(self) -> Levels | None:
        """Only a picture of more than 8 bits has one."""
        return self._range if self._range or self.digest else None

    def with_levels(self, levels: Levels | None) -> "Picture":
        if levels == self._levels or self.value_range is None:
            return self
        other = Picture(self.key, self.name, self._load, levels)
        other._range, other._holds = self._range, self._reduced is not None
        return other

    @property
    def thumb(self) -> bytes:
        """What `near_copies` compares."""
        return self._thumb if self.digest else b""

    @property
    def digest(self) -> bytes:
        """Equal for pictures with equal pixels."""
        if not self._digest:
            self.reduced()
        return self._digest

    def fitted(self, look: ImageFormat) -> Array:
        known = self._fitted
        if known is not None and known[0] == look:
            return known[1]
        try:
            return fitted(
                self.reduced() if look.size <= REDUCED else self.original(look.size), look
            )
        except NnsimError as error:
            raise NnsimError(f"Cannot read {self.name}. {error}") from None

    def fit_into(self, out: Array, look: ImageFormat) -> None:
        out[...] = self.fitted(look)
        self._fitted = look, out


class Stacks(Sequence[Picture]):
    """Grey pictures that lie in arrays, by file. An object for each would outweigh its pixels."""

    def __init__(self, stacks: Sequence[tuple[str, Array]]) -> None:
        self.stacks = stacks

    def __len__(self) -> int:
        return sum(len(stack) for _, stack in self.stacks)

    def __getitem__(self, place: Any) -> Any:
        row = range(len(self))[place]
        if isinstance(row, range):
            return [self[each] for each in row]
        files = iter(self.stacks)
        name, stack = next(files)
        while row >= len(stack):
            row, (name, stack) = row - len(stack), next(files)
        return Picture(key := f"{name}#{row + 1}", key, partial(_shown, stack[row]))

    @cached_property
    def digests(self) -> Array:
        each = (_digest(_shown(pixels)) for _, stack in self.stacks for pixels in stack)
        return np.fromiter(each, "S16", len(self))

    def as_they_are(self, look: ImageFormat) -> Array | None:
        """All the pixels, if they need no fitting."""
        stacks = [stack[..., None] for _, stack in self.stacks]
        if look.ink or any(stack.shape[1:] != look.shape for stack in stacks):
            return None
        return stacks[0] if len(stacks) == 1 else np.concatenate(stacks)


def _digest(pixels: Array) -> bytes:
    return hashlib.sha256(b"%d " % len(pixels) + pixels.tobytes()).digest()[:16]


def _shown(pixels: Array, side: int = REDUCED, levels_for: LevelsFor | None = None) -> Array:
    return pixels if min(pixels.shape) <= REDUCED else plain(pixels, side)


@dataclass(frozen=True, eq=False, repr=False)
class Pictures:
    items: Sequence[Picture]
    labels: Sequence[str]  # each one's class, or "" where it has none
    given: Sequence[PartName | None] = ()  # each one's part, if the source came split
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    beside: tuple[Path, ...] = ()  # files that were read along with the one asked for
    labels_file: LabelsFile | None = None  # with a row for each picture. `labels` are not from it
    table: Table | None = None  # its columns, once `labels` are from it
    levels: Levels | None = None  # those that its 16-bit pictures are shown with
    _known: dict[object, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.items)

    def _once(self, key: object, make: Callable[[], Result]) -> Result:
        known: dict[object, Result] = self._known
        if key not in known:
            known[key] = make()
        return known[key]

    def labelled_by(self, column: str | None) -> "Pictures":
        """With the classes and parts that its labels file gives. None leaves the folders'."""
        if column is None or (file := self.labels_file) is None or column not in file.cells:
            return self

        def make() -> Pictures:
            labels = file.labels(column)
            given = [
                part if label else None for part, label in zip(file.given, labels, strict=True)
            ]
            return replace(
                self,
                labels=labels,
                given=given if set(given) - {None, "training"} and len(set(given)) > 1 else (),
                skipped=(*file.skipped, *self.skipped),
                doubts=file.doubts,
                labels_file=None,
                table=file.table,
            )

        return self._once(column, make)

    @cached_property
    def narrow_range(self) -> Levels | None:
        """What its 16-bit pictures use, if that is under half of their range.

        Pictures that came as held out have no say, nor has the most extreme one in a hundred.
        """
        if isinstance(self.items, Stacks):
            return None
        parts = self.given or [None] * len(self)
        own = (p for p, part in zip(self.items, parts, strict=True) if part in (None, "training"))
        if not (ranges := [picture.value_range for picture in own if picture.value_range]):
            return None
        lows, highs = np.sort(np.array(ranges), axis=0).T
        spared = (len(ranges) + 80) // 100
        low, high = float(lows[spared]), float(highs[-1 - spared])
        if 0 <= low < high - 2**15 < 2**15:
            return None
        return low, high if high > low else low + max(abs(low), 1)

    def with_levels(self, levels: Levels | None) -> "Pictures":
        if levels == self.levels or isinstance(self.items, Stacks):
            return self

        def make() -> Pictures:
            return replace(self, items=[p.with_levels(levels) for p in self.items], levels=levels)

        return self._once(levels, make)

    def different(self) -> tuple[Array, Rows, Rows]:
        """Thumbnails and class numbers without the exact copies, and each picture's place there."""
        _, first, place = np.unique(self.digests, return_index=True, return_inverse=True)
        if isinstance(self.items, Stacks):
            stacks = [stack for _, stack in self.items.stacks]
            pieces = (s[i : i + 1000] for s in stacks for i in range(0, len(s), 1000))
            thumbs = np.concatenate([thumbnails(np.concatenate(p), len(p)) for p in pieces])
        else:
            each = [picture.thumb for picture in self.items]
            longest = max(map(len, each))  # grey among colour is repeated for each channel
            content = b"".join(thumb * (longest // len(thumb)) for thumb in each)
            thumbs = np.frombuffer(content, np.uint8).reshape(len(self), -1, SIDE * SIDE)
        classes = np.unique(np.array(self.labels, str), return_inverse=True)[1]
        return thumbs[first], classes[first], place

    def near_copies(self, on_progress: OnProgress = silent) -> Rows:
        """A number below `len(self)` for each picture, which it shares with its near-copies."""

        def make() -> Rows:
            thumbs, classes, place = self.different()
            return near_copy_groups(thumbs, classes, on_progress)[place]

        return self._once(near_copy_groups, make) if len(self) else np.zeros(0, np.int64)

    @cached_property
    def digests(self) -> Array:
        if isinstance(self.items, Stacks):
            return self.items.digests
        return np.fromiter((picture.digest for picture in self.items), "S16", len(self))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.digests.tobytes())
        digest.update("\0".join(self.labels).encode(errors="replace"))
        return digest.hexdigest()[:32]

    @cached_property
    def by_class(self) -> dict[str, Rows]:
        rows: dict[str, list[int]] = {}
        for row, label in enumerate(self.labels):
            rows.setdefault(label, []).append(row)
        return {label: np.array(own, np.int64) for label, own in rows.items() if label}

    def fitted(self, look: ImageFormat, on_progress: OnProgress = silent) -> Array:
        """(pictures, size, size, channels), 8-bit."""
        if (needed := len(self) * int(np.prod(look.shape))) > MAX_HELD:
            raise NnsimError(
                f"{len(self):,} pictures at {look.size} pixels take {needed / 1e9:.1f} GB; the "
                f"limit is {MAX_HELD / 1e9:g} GB. Choose a smaller size."
            )
        if isinstance(self.items, Stacks) and (ready := self.items.as_they_are(look)) is not None:
            return ready
        stack = np.empty((len(self), *look.shape), np.uint8)
        for _ in in_threads(
            lambda row: self.items[row].fit_into(stack[row], look),
            len(self),
            "Resizing",
            on_progress,
        ):
            pass
        return stack


def in_threads(
    work: Callable[[int], Result], count: int, doing: str, on_progress: OnProgress
) -> Iterator[Result]:
    """`work(0)`, `work(1)` and so on, in order. Pillow lets go of Python's lock as it decodes."""
    if count < 2:
        yield from map(work, range(count))
        return
    step = min(count // 200 + 1, 32)
    pool = ThreadPoolExecutor(min(cores(), 8))
    try:
        starts = range(0, count, step)
        pieces = pool.map(lambda i: [work(row) for row in range(i, min(i + step, count))], starts)
        for start, piece in zip(starts, pieces, strict=True):
            on_progress(doing, start / count)
            yield from piece
    finally:
        pool.shutdown(cancel_futures=True)
