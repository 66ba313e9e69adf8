"""Tables from files, the clipboard and memory. One module reads each format."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from nnsim.data.readers.arff import is_arff, read_arff
from nnsim.data.readers.decoding import as_utf8, detect_encoding, tidied
from nnsim.data.readers.delimited import read_delimited
from nnsim.data.readers.memory import table_from_cells, table_from_memory
from nnsim.data.readers.workbook import is_workbook, read_workbook
from nnsim.data.table import AUTOMATIC, MAX_CELLS, MAX_ROWS, Reading, Table
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent

__all__ = [
    "decoded",
    "read_table",
    "read_text",
    "read_text_as",
    "reading_of",
    "table_from_cells",
    "table_from_memory",
    "table_from_text",
]

MAX_BYTES = 2_000_000_000

# What a file's name says that it is, once its content has turned out to be no table.
_NO_TABLES = {
    ".keras .h5 .onnx .pt .pth .ckpt .safetensors .tflite .pb .nnet .eg .net": (
        "It is a network saved by another program, not data to learn from."
    ),
    ".parquet .feather .npy .npz .pkl .mat .rds .rdata .sav .dta .sqlite .db .numbers .gz .7z": (
        "nnsim does not read this format. Save or unpack the table as CSV or as a workbook."
    ),
    ".pdf .doc .docx .odt .ppt .pptx": "It is a document. Save it as .txt, or its table as CSV.",
    ".wav .mp3 .flac .ogg .m4a": "It is sound, which nnsim does not read.",
}
_PIECE = 1 << 18  # bytes
_LINE_END = re.compile(rb"\r\n?|\n")
_MARKUP = re.compile(rb'\s*(?:(?:\[\s*)?\{\s*"|<\?xml|<!doctype|<html|<table)', re.IGNORECASE)


def read_table(
    path: Path,
    reading: Reading = AUTOMATIC,
    on_progress: OnProgress = silent,
    *,
    names: Sequence[str] = (),
) -> Table:
    """Read delimited text, a workbook or ARFF. The content tells which, not the file's name.

    `names` are the columns that a model expects. They help to find the header and the separator
    in a file that shows little, such as one with a single row.
    """
    on_progress("Reading", 0.0)
    with reading_of(path):
        if is_workbook(path):
            table = read_workbook(path, reading, on_progress, names)
        else:
            table = _from_text_file(
                path, reading.encoding, lambda text: _read_text(text, reading, on_progress, names)
            )
    # Typing is lazy. Done here, it has progress and stays off the window's thread.
    for done, column in enumerate(table.columns):
        on_progress("Looking at the columns", done / len(table.columns))
        _ = column.problem
    return table


def read_text_as(path: Path, encoding: str | None, parse: Callable[[str], Table]) -> Table:
    """The table that `parse` makes of a whole text file."""
    with reading_of(path):
        return _from_text_file(path, encoding, lambda text: parse(text.decode()))


def _from_text_file(path: Path, encoding: str | None, parse: Callable[[bytes], Table]) -> Table:
    """Notes the encoding and the line ends, so that answers can be saved alike."""
    data = _bytes_of(path)
    encoding, doubts = (encoding, ()) if encoding else detect_encoding(data)
    data = as_utf8(data, encoding)
    ending = _LINE_END.search(data)
    newline = ending[0].decode() if ending else "\n"
    data = tidied(data)
    table = parse(data)
    understood = table.understood.changed(encoding=encoding)
    return replace(table, understood=understood, newline=newline, doubts=(*table.doubts, *doubts))


def read_text(path: Path, encoding: str | None = None) -> str:
    """A whole text file, as `decoded` gives it."""
    with reading_of(path):
        return decoded(_bytes_of(path), encoding)


def decoded(data: bytes, encoding: str | None = None) -> str:
    """With plain line ends and no byte order mark. The encoding is guessed unless it is given."""
    return tidied(as_utf8(data, encoding or detect_encoding(data)[0])).decode()


@contextmanager
def reading_of(path: Path) -> Iterator[None]:
    """Puts the file's name to whatever goes wrong inside."""
    try:
        yield
    except OSError as error:
        raise NnsimError(f"Cannot read {path}: {error.strerror}.") from None
    except (NnsimError, BadZipFile) as error:
        named = (
            why for endings, why in _NO_TABLES.items() if path.suffix.lower() in endings.split()
        )
        raise NnsimError(f"Cannot read {path.name}. {next(named, error)}") from None


def _bytes_of(path: Path) -> bytes:
    if path.is_dir():
        raise NnsimError("It is a folder, not a table.")
    size = path.stat().st_size
    if size > MAX_BYTES:
        raise NnsimError(f"It is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
    if size > MAX_CELLS:  # a smaller file is soon read, and then counted exactly
        _refuse_too_many(path)
    return path.read_bytes()


def _refuse_too_many(path: Path) -> None:
    """Counts line ends and separators a block at a time, before the file takes memory."""
    with path.open("rb") as file:
        block = file.read(_PIECE)
        mark, rows, cells = max(b",;\t|", key=block.count), 0, 0
        while block:
            data = np.frombuffer(block, np.uint8)
            rows += int(np.count_nonzero(data == ord("\n")))
            cells += int(np.count_nonzero(data == mark))
            if rows > MAX_ROWS or rows + cells > MAX_CELLS:
                raise NnsimError(
                    f"It has more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
                )
            block = file.read(_PIECE)


def table_from_text(text: str, reading: Reading = AUTOMATIC) -> Table:
    """Read text that was pasted."""
    return _read_text(tidied(text.encode(errors="replace")), reading, silent, ())


def _read_text(
    text: bytes, reading: Reading, on_progress: OnProgress, names: Sequence[str]
) -> Table:
    """Text stays in UTF-8 from here on, which NumPy and pandas read without a copy."""
    if not text or text.isspace():
        raise NnsimError("It is empty. Choose a file that holds rows or words.")
    if _MARKUP.match(text):
        raise NnsimError("It holds JSON, XML or HTML. Save the table as CSV or as a workbook.")
    if is_arff(text):
        return read_arff(text, on_progress)
    return read_delimited(text, reading, on_progress, names)
