"""The body of a large text table, parsed by pandas a block at a time."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns.cell_storage import Cells, Numbers, Texts
from nnsim.data.columns.cells import MISSING, PLAIN, DecimalMark, is_missing, would_spoil
from nnsim.data.readers.grid import Layout, Row, cell_at
from nnsim.data.readers.records import CHARACTERS, Records
from nnsim.progress import OnProgress

if TYPE_CHECKING:
    import pandas as pd

BLOCK_BYTES = 4_000_000
_THREADS = 2
_LONG = 200  # letters


def read_in_bulk(
    records: Records, layout: Layout, sample: list[Row], decimal: DecimalMark, report: OnProgress
) -> list[Cells]:
    """Columns of plain numbers never become Python strings."""
    texts = {
        place
        for place in range(layout.width)
        if place in records.coded
        or not all(_is_plain(cell, decimal) for cell in {cell_at(row, place) for row in sample})
    }
    columns = _read(records, layout, texts, decimal, report)
    if spoilt := {place for place, cells in enumerate(columns) if cells is None}:
        # The sample missed a word among the numbers, so those columns are read as text.
        del columns
        columns = _read(records, layout, texts | spoilt, decimal, report)
    return [cells for cells in columns if cells is not None]


def _is_plain(cell: str, decimal: DecimalMark) -> bool:
    """Whether pandas reads a cell as the typing step would."""
    cell = cell.strip()
    if would_spoil(cell):
        return False
    return PLAIN[decimal].fullmatch(cell) is not None or is_missing(cell)


def _read(
    records: Records, layout: Layout, texts: set[int], decimal: DecimalMark, report: OnProgress
) -> list[Cells | None]:
    """Columns not in `texts` are read as numbers, and are None if they hold anything else."""
    count = len(layout.body)
    numbers = {place: np.empty(count) for place in range(layout.width) if place not in texts}
    words = {place: np.empty(count, object) for place in texts}
    for rows, frame in _blocks(records, layout, texts, decimal):
        for place, (_, cells) in enumerate(frame.items()):
            if place in words:
                words[place][rows] = cells.to_numpy()
            elif place in numbers:
                values = cells.to_numpy()
                if _are_exact(values):
                    numbers[place][rows] = values
                else:
                    del numbers[place]
        report("Reading", 0.2 + 0.7 * min(rows.stop / count, 1))

    def spelling(place: int, row: int) -> str:
        return cell_at(records.row(layout.body[row]), place)

    columns: dict[int, Cells] = {}
    for place in texts:
        report("Reading", 0.9 + 0.1 * len(columns) / len(texts))
        columns[place] = _distinct(words.pop(place))
    columns |= {place: Numbers(numbers[place], partial(spelling, place)) for place in numbers}
    return [columns.get(place) for place in range(layout.width)]


def _distinct(cells: NDArray[np.object_]) -> Texts:
    import pandas as pd

    if sum(map(len, cells[:100])) > 100 * _LONG:
        return Texts.of(cells)  # pandas would keep a second copy of each, in UTF-8
    codes, distinct = pd.factorize(cells)
    return Texts(codes.astype(np.int32), distinct.tolist())


def _are_exact(values: NDArray[Any]) -> bool:
    """Whether they are finite numbers, and no identifiers too long for a float."""
    if values.dtype.kind == "f":
        return not np.isinf(values).any()
    return values.dtype.kind in "iu" and bool(values.max() < 10**15)


def _blocks(
    records: Records, layout: Layout, texts: set[int], decimal: DecimalMark
) -> Iterator[tuple[slice, "pd.DataFrame"]]:
    import pandas as pd

    body = layout.body
    missing: dict[Any, list[str]] = {
        place: list(MISSING) for place in range(layout.width) if place not in texts
    }
    # Each block costs pandas some time per column, so a wide table takes larger ones.
    step = max(len(body) * BLOCK_BYTES // len(records.data), min(layout.width * 8, 5000))

    def parsed(start: int) -> tuple[slice, "pd.DataFrame"]:
        rows = body[start : start + step]
        frame = pd.read_csv(
            io.BytesIO(records.text_of(rows)),
            sep=r"\s+" if records.separator == "spaces" else CHARACTERS[records.separator],
            header=None,
            names=range(max(layout.width, records.widths[rows.start : rows.stop].max())),
            index_col=False,
            # Not as categories, where pandas would turn `003` into 3.
            dtype=dict.fromkeys(texts, object),
            na_values=missing,
            keep_default_na=False,
            decimal="," if decimal == "comma" else ".",
            quoting=csv.QUOTE_MINIMAL if records.quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
        return slice(start, start + step), frame

    # pandas parses without the GIL. Only a few blocks are under way, so that cancelling is quick.
    with ThreadPoolExecutor(_THREADS) as pool:
        ahead: deque[Future[tuple[slice, pd.DataFrame]]] = deque()
        for start in range(0, len(body), step):
            ahead.append(pool.submit(parsed, start))
            if len(ahead) > _THREADS:
                yield ahead.popleft().result()
        yield from (block.result() for block in ahead)
