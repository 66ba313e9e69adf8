"""Texts as a table: from labelled lines, a folder or zip of files, plain lines, or memory."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from nnsim.data.columns.cell_storage import Texts
from nnsim.data.folders import files_in, names_in, places
from nnsim.data.readers import MAX_BYTES, decoded, reading_of, table_from_cells
from nnsim.data.readers.records import CHARACTERS
from nnsim.data.readers.workbook import is_workbook
from nnsim.data.split import PartName
from nnsim.data.table import Column, Reading, Table
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

FILE, TEXT, LABEL = "file", "text", "label"
_HEADINGS = {TEXT, "texts", "message", "messages", "sentence", "sentences", "review", "comment"}
_HEADINGS |= {"body", "content", "tweet", "sms"}
# Collections of mail and news name their files by numbers, with no suffix.
_TEXT_FILE = re.compile(r"[^.]*|.*\.(txt|text|md|rst|eml|\d+|[0-9a-f]{16,})", re.IGNORECASE)
_CLUTTER = re.compile(
    r"thumbs\.db|desktop\.ini|(licen[cs]e|readme|copying|credits)(\.\w+)?", re.IGNORECASE
)
_GLANCE = 5000  # files that tell what a folder holds


@dataclass(frozen=True, eq=False, repr=False)
class TextFiles(Table):
    """One row a file. `given` is each one's part, if the source came already split."""

    given: Sequence[PartName | None] = ()


def is_collection(path: Path) -> bool:
    """Whether it is a folder, or a zip that is not a workbook."""
    with reading_of(path):
        return path.is_dir() or any(names_in(path))


def holds_workbook(path: Path) -> bool:
    with reading_of(path):
        return is_workbook(path)


def holds_texts(path: Path) -> bool:
    """Whether text files clearly outnumber the others: pictures may have a note each."""
    try:
        names = [PurePosixPath(name) for name in islice(names_in(path), _GLANCE)]
    except (OSError, zipfile.BadZipFile, NnsimError):
        return False
    names = [name for name in names if not _CLUTTER.fullmatch(name.name)]
    kinds = Counter(_is_text(name.name) for name in names)
    return kinds[True] > 2 * kinds[False]


def _is_text(name: str) -> bool:
    return _TEXT_FILE.fullmatch(name) is not None and not name.endswith("-ubyte")


def read_files(
    path: Path, reading: Reading, on_progress: OnProgress, classes: Sequence[str] = ()
) -> TextFiles:
    """A text's class is its subfolder. `classes` are those that a model knows, if any."""
    names, texts, skipped = [], [], []
    with reading_of(path):
        files = files_in(path, on_progress)
        texts_named = (name for name in files.names if _is_text(PurePosixPath(name).name))
        if sum(map(files.size, texts_named)) > MAX_BYTES:
            raise NnsimError(f"Its texts are larger than the limit of {MAX_BYTES / 1e9:g} GB.")
        for done, name in enumerate(files.names):
            on_progress("Reading texts", done / len(files.names))
            if _CLUTTER.fullmatch(own := PurePosixPath(name).name):
                continue
            try:
                if not _is_text(own):
                    raise NnsimError("It is not named as a text file.")
                texts.append(decoded(files.read(name), reading.encoding).strip())
                names.append(name)
            except NnsimError as error:
                skipped.append(f"Skipped {_printable(name)}. {error}")
        if not names:
            raise NnsimError(" ".join(["It holds no text file that can be read.", *skipped[:3]]))
    labels, given = places([(path.stem, *name.split("/")[:-1]) for name in names], classes)
    lines = range(1, len(names) + 1)
    columns = (
        Column(TEXT, Texts.of(texts), lines, declared="text"),
        Column(LABEL, Texts.of(map(_printable, labels)), lines, declared="category"),
        Column(FILE, Texts.of(_printable(files.shown(n)) for n in names), lines, declared="text"),
    )
    return TextFiles(columns, lines, skipped=tuple(skipped), given=given if any(given) else ())


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def is_heading(cell: str, name: str) -> bool:
    """Whether it is the name of a model's column of text, or a usual name for one."""
    return cell.strip().casefold() in {name.casefold(), *_HEADINGS}


def one_a_line(content: str, name: str, headed: bool) -> Table:
    """Every line is a text, an empty one too, so that the answers line up with the file."""
    lines = content.rstrip().split("\n") if content.strip() else []
    if headed and len(lines) > 1:
        # Under a heading it is a CSV file of one column, unless its quotes say otherwise.
        try:
            rows = csv.reader(
                (f"{line}\n" for line in lines[1:]), delimiter=CHARACTERS["none"], strict=True
            )
            lines = ["".join(row) for row in rows]
        except csv.Error:
            lines = lines[1:]
    return table_from_cells([name], [[line] for line in lines])
