"""Weka's ARFF, whose columns declare their types."""

import re
from collections.abc import Iterator

from nnsim.data.storage import Texts
from nnsim.data.table import Column, ColumnType, Table, check_size, unique_names
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

_START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\{.*|\w+)""", re.IGNORECASE)
_TYPES: dict[str, ColumnType] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "date": "date",
    "string": "text",
}


def is_arff(text: bytes) -> bool:
    return _START.match(text) is not None


def read_arff(text: bytes, on_progress: OnProgress) -> Table:
    import arff

    check_size(text.count(b"\n"), 1)
    source = [line.strip() for line in text.decode().split("\n")]
    types: list[ColumnType] = []
    lines: list[int] = []
    at = 0

    def feed() -> Iterator[str]:
        nonlocal at
        in_data = False
        for at, line in enumerate(source, 1):
            if at % 1000 == 0:
                on_progress("Reading", at / len(source))
            if in_data and line and not line.startswith("%"):
                lines.append(at)
            elif line.lower().startswith("@data"):
                in_data = True
                check_size(len(source) - at, len(types))
            elif line.lower().startswith("@relation"):
                line = "@relation table"
            elif match := _ATTRIBUTE.match(line):
                # The library knows no dates and rounds integers, so it is asked for the cells
                # as they were written, and they take the same typing step as any others.
                known = _TYPES.get(match[2].lower())
                types.append(known or "category")
                check_size(0, len(types))
                line = f"@attribute {match[1]} {'string' if known else match[2]}"
            yield line

    try:
        content = arff.load(feed())
    except (arff.ArffException, ValueError, IndexError):
        raise NnsimError(
            f"Line {at} is not valid ARFF, or does not fit the declared attributes."
        ) from None
    if not lines:
        raise NnsimError("It has column names but no rows.")
    names = unique_names(name for name, _ in content["attributes"])
    columns = []
    for place, (name, declared) in enumerate(zip(names, types, strict=True)):
        on_progress("Reading the columns", place / len(names))
        cells = Texts.of(row[place] or "" for row in content["data"])
        columns.append(Column(name, cells, lines, declared=declared))
    return Table(tuple(columns), lines)
