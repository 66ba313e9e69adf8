"""Finds the rows of delimited text and counts their cells, with NumPy and so without the GIL."""

import csv
import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from nnsim.data.readers.grid import Row
from nnsim.data.table import MAX_ROWS, Separator, check_size
from nnsim.progress import OnProgress

Places = NDArray[np.intp]
Bytes = NDArray[np.uint8]

# A file of one column is split at a control character that text does not hold.
CHARACTERS: dict[Separator, str] = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "bar": "|",
    "spaces": " ",
    "none": "\x1f",
}
_NEWLINE, _QUOTE = b'\n"'
_BLOCK = 1 << 18
_TAB_OUTSIDE_QUOTES = re.compile(r'("[^"]*")|\t')

# The default refuses a cell of more than 128 KB, which a document in a table may be.
csv.field_size_limit(2**31 - 1)


def split_rows(lines: Iterable[str], separator: Separator, quotes: bool) -> Iterator[Row]:
    if separator == "spaces":
        lines = (_without_tabs(line.strip(" \t\n"), quotes) for line in lines)
    return csv.reader(
        lines,
        delimiter=CHARACTERS[separator],
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
    )


def _without_tabs(line: str, quotes: bool) -> str:
    if quotes:
        return _TAB_OUTSIDE_QUOTES.sub(lambda match: match[1] or " ", line)
    return line.replace("\t", " ")


class Records:
    """The rows that are not empty: where each starts and ends, its line and its count of cells."""

    def __init__(self, text: bytes, separator: Separator, on_progress: OnProgress) -> None:
        self.separator = separator
        self.data = text if text.endswith(b"\n") else text + b"\n"
        self._marks = b" \t" if separator == "spaces" else CHARACTERS[separator].encode()
        self._last: tuple[int, Row] = (-1, [])
        data = np.frombuffer(self.data, np.uint8)
        breaks = _line_ends(data)
        on_progress("Reading", 0.05)

        spans = self._quoted_spans(data, breaks) if b'"' in self.data else None
        self.quotes = spans is not None
        edges = breaks[:0] if spans is None else spans.ravel()
        on_progress("Reading", 0.1)
        last_lines = np.flatnonzero(np.searchsorted(edges, breaks) % 2 == 0)  # outside quotes
        ends = breaks[last_lines]
        starts = np.append(0, ends[:-1] + 1)
        self.coded: set[int] = set()  # the places of columns with a cell such as 007
        widths = np.diff(self._cells_before(data, edges, ends, on_progress), prepend=0)
        check_size(0, int(widths.max()) + (separator != "spaces"))

        full = _skip(data, starts, b' \t"' + self._marks, 1) < ends
        self.starts, self.ends = starts[full], ends[full]
        self.lines = np.append(1, last_lines[:-1] + 2)[full]
        self.numbers = np.flatnonzero(full) + 1  # as in a spreadsheet, where a cell may span lines
        self.widths = widths[full] + (separator != "spaces")

    def row(self, index: int) -> Row:
        # Previews and writers ask for the cells of one row in turn.
        last = self._last
        if last[0] != index:
            text = self.data[self.starts[index] : self.ends[index]].decode()
            last = self._last = index, next(split_rows([text], self.separator, self.quotes))
        return last[1]

    def text_of(self, rows: range) -> bytes:
        starts, ends = self.starts[rows.start : rows.stop], self.ends[rows.start : rows.stop] + 1
        gaps = np.flatnonzero(starts[1:] != ends[:-1])
        pieces = zip(starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)], strict=True)
        return b"".join(self.data[start:end] for start, end in pieces)

    def _cells_before(
        self, data: Bytes, edges: Places, ends: Places, on_progress: OnProgress
    ) -> Places:
        """How many separators, or runs of characters between spaces, lie before each end."""
        counts, total = np.zeros(len(ends) + 1, np.intp), 0
        for start in range(0, len(data), _BLOCK):
            on_progress("Reading", 0.1 + 0.1 * start / len(data))
            bare = _blanked(data[start : start + _BLOCK + 1], start, edges)
            if self.separator == "spaces":
                gap = _among(bare, b" \t\n")
                found = ~gap[:-1] & gap[1:]
            else:
                found = bare[:_BLOCK] == self._marks[0]
            first, last = np.searchsorted(ends, [start, start + _BLOCK])
            counts[first + 1 : last + 1] = total + _count_before(found, ends[first:last] - start)
            if len(zeros := _leading_zeros(data, start, self._marks)):
                rows = np.searchsorted(ends, start + zeros)
                places = total + _count_before(found, zeros) - counts[rows]
                self.coded.update(np.unique(places).tolist())
            total += int(np.count_nonzero(found))
        return counts[1:]

    def _quoted_spans(self, data: Bytes, breaks: Places) -> Places | None:
        """Each quoted cell's first and last place, or None if quotes are just part of the text."""
        quotes = _find(data, _QUOTE)
        apart = np.diff(quotes) > 1
        firsts, lasts = quotes[np.append(True, apart)], quotes[np.append(apart, True)]
        # An even run of quotes is an empty cell or escapes, and changes nothing.
        odd = (lasts - firsts) % 2 == 0
        firsts, lasts = firsts[odd], lasts[odd]
        edges, padding = self._marks + b"\n", b"" if self.separator == "spaces" else b" "
        # The data ends in a newline, so place -1 is an edge too.
        leads = _among(data[_skip(data, firsts - 1, padding, -1)], edges)
        # A run at the start of a cell opens or closes. Any other closes, or is an inch mark.
        count = np.cumsum(leads)
        inside = np.remainder(count - np.maximum.accumulate(np.where(leads, 0, count)), 2)
        opening = np.flatnonzero(inside)
        if len(inside) and inside[-1]:
            return None
        spans = np.column_stack([firsts[opening], lasts[opening + 1]])

        stray = ~_among(data[_skip(data, spans[:, 1] + 1, padding, 1)], edges)
        long = np.diff(np.searchsorted(breaks, spans))[:, 0] > 0
        if (stray & long).any():
            return None
        if stray.any() or (self.separator == "tab" and long.any()):
            marks = _find(data, self._marks[0])
            # Quotes that guard no separator, or without which every line is whole, are text.
            guarding = np.diff(np.searchsorted(marks, spans)).any() or long.any()
            counts = np.diff(np.searchsorted(marks, breaks), prepend=0)
            if not guarding or counts.min() == counts.max():
                return None
        return spans


def _blocks(data: Bytes) -> Iterator[tuple[int, Bytes]]:
    """Pieces that fit the cache, so that comparing takes neither memory nor long."""
    return ((start, data[start : start + _BLOCK]) for start in range(0, len(data), _BLOCK))


def _find(data: Bytes, byte: int) -> Places:
    return np.concatenate([start + np.flatnonzero(block == byte) for start, block in _blocks(data)])


def _line_ends(data: Bytes) -> Places:
    """Past the limit they are only counted, so that they take no memory."""
    found, count = [], 0
    for start, block in _blocks(data):
        places = np.flatnonzero(block == _NEWLINE)
        if (count := count + len(places)) <= MAX_ROWS:
            found.append(start + places)
    check_size(count, 1)
    return np.concatenate(found)


def _leading_zeros(data: Bytes, start: int, marks: bytes) -> Places:
    """Where in the block at `start` a word begins with a zero and another digit."""
    first = max(start, 1)
    around = data[first - 1 : start + _BLOCK + 1]
    found = (around[1:-1] == ord("0")) & (around[2:] - np.uint8(ord("0")) < 10)
    # A space, a quote and a line's end all come before "#".
    found &= (around[:-2] < ord("#")) | (around[:-2] == marks[0])
    return np.flatnonzero(found) + (first - start)


def _count_before(found: NDArray[np.bool_], places: Places) -> Places:
    """`cumsum(found)` just before each place, several times sooner by counting 64 at a time."""
    bits = np.packbits(found, bitorder="little")
    words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
    word, bit = np.divmod(places, 64)
    through_word = np.cumsum(np.bitwise_count(words), dtype=np.intp)[word]
    from_place = np.bitwise_count(words[word] >> bit.astype(np.uint64))
    return np.asarray(through_word - from_place)


def _among(data: Bytes, wanted: bytes) -> NDArray[np.bool_]:
    found = np.zeros(len(data), bool)
    for byte in wanted:
        found |= data == byte
    return found


def _skip(data: Bytes, places: Places, over: bytes, step: int) -> Places:
    """Move each place on until it is at a byte that is not in `over`."""
    places = places.copy()
    moving = np.flatnonzero(_among(data[places], over))
    reach = 1
    while len(moving):
        ahead = places[moving, None] + step * np.arange(1, reach + 1)
        stops = ~_among(data.take(ahead.ravel(), mode="wrap"), over).reshape(ahead.shape)
        stopped = stops.any(axis=1)
        places[moving] += step * np.where(stopped, stops.argmax(axis=1) + 1, reach)
        moving = moving[~stopped]
        reach = min(2 * reach, _BLOCK // (len(moving) + 1) + 1)  # a long run in long strides
    return places


def _blanked(block: Bytes, start: int, edges: Places) -> Bytes:
    """The block at `start`, with only quotes in quoted cells. `edges` open and close them."""
    first, last = np.searchsorted(edges, [start, start + len(block)])
    if first == last and first % 2 == 0:
        return block
    lengths = np.diff(edges[first:last], prepend=start, append=start + len(block))
    bare = block.copy()
    bare[np.repeat(np.arange(first, last + 1) % 2 == 1, lengths)] = _QUOTE
    return bare
