"""Pictures as they were read. Each is decoded once, however the collection is edited."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from nnsim.data.images.pixels import REDUCED, Look, fitted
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
    def fingerprint(self) -> str:
        digest = hashlib.sha256(b"".join(picture.digest for picture in self.items))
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
