"""Weka's ARFF, whose columns declare their types."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from nnsim.data.columns.cell_storage import Texts
from nnsim.data.table import Column, ColumnType, Table, check_size, unique_names
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress

_START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*|\w+)\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_GAP = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")  # Weka takes commas, tabs and spaces alike
_WEIGHT = re.compile(r"(?<=.)[,\s]*\{\s*([\d.eE+-]+)\s*\}$")
_TYPES: dict[str, ColumnType] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "date": "date",
    "string": "text",
}
# The letters of Java's date patterns, in which ARFF declares them, as those of strptime.
_DATE_PARTS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "y": "%Y", "M": "%m", "d": "%d"}
_DATE_PARTS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a"}
_DATE_PARTS |= {"D": "%j", "Z": "%z", "X": "%z", "z": "%Z"}


def is_arff(text: bytes) -> bool:
    return _START.match(text) is not None


def read_arff(text: bytes, on_progress: OnProgress) -> Table:
    import arff

    check_size(text.count(b"\n"), 1)
    source = [line.strip() for line in text.decode().split("\n")]
    types: list[ColumnType] = []
    patterns: list[str] = []  # of dates
    lines: list[int] = []
    weights: set[str] = set()
    at = 0

    def feed() -> Iterator[str]:
        """Each line in the narrower ARFF that the library reads."""
        nonlocal at
        in_data = False
        for at, line in enumerate(source, 1):
            if at % 1000 == 0:
                on_progress("Reading", at / len(source))
            if "%" in line:
                line = _BEFORE_COMMENT.findall(line)[0].rstrip()
            if in_data and line:
                lines.append(at)
                weight = _WEIGHT.search(line) if line.endswith("}") else None
                weights.add(weight[1] if weight else "1")
                line = _with_commas(line[: weight.start()] if weight else line, len(types))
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
                patterns.append(match[3] if known == "date" else "")
                check_size(0, len(types))
                kind = "string" if known else match[2]
                if kind.startswith("{"):
                    kind = "{" + _with_commas(kind[1:-1].strip(), 2) + "}"
                line = f"@attribute {match[1]} {kind}"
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
    for place, (name, declared, pattern) in enumerate(zip(names, types, patterns, strict=True)):
        on_progress("Reading the columns", place / len(names))
        cells = [row[place] or "" for row in content["data"]]
        cells = _iso_dates(cells, pattern) if pattern else cells
        columns.append(Column(name, Texts.of(cells), lines, declared=declared))
    unused = ("The rows have weights, which were left out: every row counts the same.",)
    return Table(tuple(columns), lines, skipped=unused if len(weights) > 1 else ())


def _with_commas(values: str, count: int) -> str:
    """Unless they are sparse (`{0 2, 3 x}`), or have their commas already."""
    if values.startswith("{") or (values.count(",") >= count - 1 and "\t" not in values):
        return values
    return _GAP.sub(lambda gap: gap[1] or ",", values)


def _iso_dates(cells: list[str], pattern: str) -> list[str]:
    """By a declared pattern such as "dd/MM/yyyy". A cell that does not fit it is left as it is."""
    spelling = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda part: part[1] or _DATE_PARTS.get(part[0]) or _DATE_PARTS.get(part[2], part[0]),
        (pattern[1:-1] if pattern[0] in "\"'" else pattern).replace("\\", "").replace("%", "%%"),
    )
    dates = {}
    for cell in set(cells):
        with suppress(ValueError, re.error):
            dates[cell] = datetime.strptime(cell, spelling).isoformat(" ").removesuffix(" 00:00:00")
    return [dates.get(cell, cell) for cell in cells]
