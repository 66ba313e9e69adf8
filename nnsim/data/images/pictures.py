"""Pictures as they were read. Each is decoded once, however the collection is edited."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from nnsim.data.images.pixels import REDUCED, Look, fitted, plain
from nnsim.data.split import PartName
from nnsim.errors import NnsimError
from nnsim.examples import Array, Rows
from nnsim.progress import OnProgress, silent

MAX_HELD = 4 * 10**9  # bytes of fitted pixels
Result = TypeVar("Result")


class Picture:
    """`load(side)` gives plain pixels, with at most that many on the short side."""

    __slots__ = ("_digest", "_fitted", "_load", "_reduced", "key", "name")

    def __init__(self, key: str, name: str, load: Callable[[int], Array]) -> None:
        self.key = key  # what edits know it by; it does not change when the folder is moved
        self.name = name  # for people: a path, or a number
        self._load = load
        self._reduced: Array | None = None
        self._digest = b""
        self._fitted: tuple[Look, Array] | None = None

    def reduced(self, hold: bool = False) -> Array:
        """Plain pixels at 224 or fewer on the short side: for thumbnails, and for fitting."""
        pixels = self._load(REDUCED) if self._reduced is None else self._reduced
        if hold:
            self._reduced = pixels
        if not self._digest:
            self._digest = hashlib.sha256(b"%d " % len(pixels) + pixels.tobytes()).digest()[:16]
        return pixels

    def original(self, side: int = 1024) -> Array:
        return self._load(side)

    @property
    def digest(self) -> bytes:
        """Equal for pictures with equal pixels."""
        if not self._digest:
            self.reduced()
        return self._digest

    def fitted(self, look: Look) -> Array:
        known = self._fitted
        if known is not None and known[0] == look:
            return known[1]
        try:
            return fitted(self.reduced() if look.size <= REDUCED else self._load(look.size), look)
        except NnsimError as error:
            raise NnsimError(f"Cannot read {self.name}. {error}") from None

    def fit_into(self, out: Array, look: Look) -> None:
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

    def as_they_are(self, look: Look) -> Array | None:
        """All the pixels, if they need no fitting."""
        stacks = [stack[..., None] for _, stack in self.stacks]
        if look.ink or any(stack.shape[1:] != look.shape for stack in stacks):
            return None
        return stacks[0] if len(stacks) == 1 else np.concatenate(stacks)


def _shown(pixels: Array, side: int) -> Array:
    return pixels if min(pixels.shape) <= REDUCED else plain(pixels, side)


@dataclass(frozen=True, eq=False, repr=False)
class Pictures:
    items: Sequence[Picture]
    labels: Sequence[str]  # each one's class, or "" where it has none
    given: Sequence[PartName | None] = ()  # each one's part, if the source came split
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    beside: tuple[Path, ...] = ()  # files that were read along with the one asked for

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def digests(self) -> Array:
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

    def fitted(self, look: Look, on_progress: OnProgress = silent) -> Array:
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
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        starts = range(0, count, step)
        pieces = pool.map(lambda i: [work(row) for row in range(i, min(i + step, count))], starts)
        for start, piece in zip(starts, pieces, strict=True):
            on_progress(doing, start / count)
            yield from piece
    finally:
        pool.shutdown(cancel_futures=True)
