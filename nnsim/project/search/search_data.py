"""What the workers of a search are given: the examples outside the test part, and no paths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.pictures import Picture, Pictures, in_threads
from nnsim.data.images.pixels import plain
from nnsim.data.letters.sources import Prose, WordLetters, Words
from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.table import Table
from nnsim.engine.network import Weights
from nnsim.progress import silent
from nnsim.project.evaluation.cross_validation import goes_forward
from nnsim.tensors import Rows

FEWEST = 15  # examples outside the test part


@dataclass(frozen=True, eq=False)
class SearchData:
    dataset: Dataset
    raw: Raw
    given: Weights  # of frozen layers
    forward: bool = False  # its folds follow one another in time


def why_not(prepared: Prepared) -> str | None:
    """Why no network can be designed for this data, if none can."""
    if not prepared.encoding.targets or prepared.dataset.kind not in _KINDS:
        return "Auto-design needs a target to judge networks by, and this data has none."
    ordered = isinstance(prepared.encoding, SeriesEncoding | StreamEncoding)
    if len(learnable(prepared)) < FEWEST or (ordered and prepared.parts.tiny):
        return "There are too few examples to compare networks on. Add more, or just train."
    return None


def learnable(prepared: Prepared) -> Rows:
    parts = prepared.parts
    return np.sort(np.concatenate([parts.training, parts.validation, parts.known]))


def gather(prepared: Prepared, raw: Raw, given: Weights, side: int) -> SearchData:
    """`side` is the most pixels along a picture that any trial will want."""
    dataset, own = _KINDS[prepared.dataset.kind](prepared, raw, side)
    fields = type(dataset).model_fields
    sources = {name: None for name in dataset.source_fields if fields[name].default is None}
    split = dataset.split.changed(validation=0, by=prepared.parts.by)
    return SearchData(dataset.changed(**sources, split=split), own, given, goes_forward(prepared))


def _rows(prepared: Prepared, table: Table, side: int) -> tuple[Dataset, Raw]:
    return prepared.dataset, table.taking(learnable(prepared))


def _earlier_rows(prepared: Prepared, table: Table, side: int) -> tuple[Dataset, Raw]:
    encoding = prepared.encoding
    assert isinstance(encoding, SeriesEncoding)
    series = encoding.series(table)
    earlier = (series.points >= 0) & (series.points < encoding.learnt_points)
    return prepared.dataset, series.table.taking(np.flatnonzero(earlier))


def _pictures(prepared: Prepared, source: Pictures, side: int) -> tuple[Dataset, Raw]:
    """Those made in the app stay in the dataset, whose folds then keep a recording in order."""
    dataset, album, rows = prepared.dataset, prepared.raw, learnable(prepared).tolist()
    assert isinstance(dataset, ImageDataset) and isinstance(album, Pictures)
    from_source = len(album) - len(dataset.kept)
    kept = [dataset.kept[row - from_source] for row in rows if row >= from_source]
    rows = rows[: len(rows) - len(kept)]

    def held(place: int) -> Picture:
        pixels = album.items[rows[place]].reduced()
        pixels = plain(pixels, side) if min(pixels.shape[:2]) > side else pixels
        return Picture(str(place), str(place), partial(plain, pixels))

    items = list(in_threads(held, len(rows), "", silent))
    table = album.table and album.table.taking(np.array(rows, np.int64))
    pictures = Pictures(items, [album.labels[row] for row in rows], table=table)
    return dataset.changed(kept=kept, renamed={}, moved={}), pictures


def _letters(prepared: Prepared, raw: Prose | Words, side: int) -> tuple[Dataset, Raw]:
    rows = learnable(prepared)
    if isinstance(raw, Prose):
        assert isinstance(prepared.encoding, StreamEncoding)
        # Another window moves the start of the test part by up to one of its own lengths.
        return prepared.dataset, Prose(raw.text[: (len(rows) - 2) * prepared.encoding.window])
    assert isinstance(prepared.raw, WordLetters)
    kept = np.unique(raw.bounds.searchsorted(rows, "right") - 1).tolist()
    return prepared.dataset, Words([raw.words[i] for i in kept], [raw.symbols[i] for i in kept])


_KINDS: dict[str, Callable[[Prepared, Any, int], tuple[Dataset, Raw]]] = {
    "table": _rows,
    "text": _rows,
    "series": _earlier_rows,
    "images": _pictures,
    "letters": _letters,
}
