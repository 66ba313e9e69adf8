"""Labels given in a table, such as labels.csv, for examples that are files, such as pictures."""

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nnsim.data.columns.cells import label_key
from nnsim.data.folders import PARTS, Files, in_folder
from nnsim.data.listed_files import (
    FileIndex,
    IsExample,
    examples_near,
    examples_pointed_at,
    name_key,
    part_named,
)
from nnsim.data.readers import read_table, table_from_cells
from nnsim.data.split import PartName
from nnsim.data.table import Column, Reading, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.guesses.columns import guess_columns
from nnsim.data.tables.guesses.split import guess_column
from nnsim.data.targets import MAX_CLASSES
from nnsim.errors import NnsimError

ONE_HOT = "one-hot columns"  # the name of the column that they are turned into
_TEXTS, _WORKBOOKS = (".csv", ".tsv", ".txt"), (".xlsx", ".xls", ".ods")
_MOST_BYTES, _MOST_TABLES, _GLANCE = 200 * 10**6, 12, 50
_LABEL = re.compile(
    r"(?<![a-z])(labels?|class(es)?|target|category|diagnosis|dx|species|breed|^y$)(?![a-z])"
)
_ANSWERS = re.compile(r"submission|prediction|answers", re.IGNORECASE)
# Folders that only hold the files, as opposed to naming their class.
_STORE = re.compile(
    r"(?<![a-z])(images?|imgs?|pictures|photos|files|data|masks?|part|batch|fold|unlabell?ed"
    r"|train(ing)?|test(ing)?|val(id|idation)?)(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class LabelsFile:
    """What one or more tables say of some files, with a row for each file."""

    sources: tuple[str, ...]  # the tables' own files
    names: list[str]
    cells: dict[str, list[str]]  # by column, without those that name the file or the part
    given: list[PartName | None]
    skipped: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @cached_property
    def table(self) -> Table | None:
        rows = list(zip(*self.cells.values(), strict=True))
        return table_from_cells(list(self.cells), rows) if rows else None

    def of(self, names: Sequence[str]) -> "LabelsFile":
        """With a row for each of these files instead, which is empty if it is not listed."""
        places = {name: row for row, name in enumerate(self.names)}
        rows = [places.get(name) for name in names]
        cells = {c: ["" if r is None else own[r] for r in rows] for c, own in self.cells.items()}
        given = [None if row is None else self.given[row] for row in rows]
        return replace(self, names=list(names), cells=cells, given=given)

    def labels(self, name: str) -> list[str]:
        """Each file's class by that column, or "" where it has none."""
        assert self.table is not None
        settings = next(c for c in column_settings(self.table, name) if c.name == name)
        codes, classes = settings.categories(self.table.column(name))
        return list(map([*classes, ""].__getitem__, codes.tolist()))

    @cached_property
    def label_columns(self) -> list[str]:
        """Those that could hold classes, the likeliest first."""
        if (table := self.table) is None:
            return []
        aside = guess_column(table, column_settings(table, None))  # a patient, or a date
        ranks = {}
        for place, column in enumerate(table.columns):
            filled = [cell for cell in self.cells[column.name] if cell]
            kinds, name = len(set(filled)), _spaced(column.name)
            named = bool(_LABEL.search(name)) or column.name == ONE_HOT
            most = MAX_CLASSES if named else min(MAX_CLASSES, max(len(filled) // 2, 2))
            if 0 < kinds <= most and column.type != "date" and not _is_measured(column):
                exact, worded = bool(_LABEL.fullmatch(name)), column.type != "number"
                ranks[column.name] = (kinds > 1, named, exact, column.name != aside, worded, place)
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    def guessed_column(self, folders: Sequence[str]) -> str | None:
        """The column of labels, unless the classes are the `folders` that the files are in."""
        if not self.label_columns:
            return None
        column, classes = self.label_columns[0], set(map(label_key, set(folders))) - {""}
        if all(_STORE.search(name) for name in classes) or len(classes) < 2:
            return column
        # Folders of patients or days, say: the labels are called so, and say something else.
        labels = [label_key(cell) for cell in self.cells[column]]
        fewer = 1 < len(set(labels) - {""}) < len(classes) and classes.isdisjoint(labels)
        covers = labels.count("") < len(labels) / 2
        return column if fewer and covers and _LABEL.search(_spaced(column)) else None


def column_settings(table: Table, target: str | None) -> list[ColumnSettings]:
    """As they would be guessed for a table whose classes are in the column `target`."""
    guessed = guess_columns(table, "", (), "standard", False, needs_target=False)
    return [c.changed(role="target", type="category") if c.name == target else c for c in guessed]


def is_table(name: str) -> bool:
    return name.lower().endswith(_TEXTS + _WORKBOOKS)


def lists_examples(path: Path, is_example: IsExample) -> bool:
    """Whether a file is a table of labels for files that are there. Quick for other tables."""
    if not is_table(path.name) or not path.is_file() or path.stat().st_size > _MOST_BYTES:
        return False
    near = examples_near(path.parent, is_example, glance=True)
    if path.suffix.lower() in _WORKBOOKS:
        likely = path.stat().st_size < _MOST_BYTES / 100 and any(near)
    else:
        with path.open("rb") as file:
            head = file.read(10**6).replace(b"\0", b"").decode(errors="ignore")
        cells = re.compile(r"""[^\s,;|"']+""")
        likely = any(map(is_example, cells.findall(head, 0, 20_000)))
        # Row numbers match numbered files by chance, and finding that out means reading it all.
        small = path.stat().st_size < _MOST_BYTES / 10
        if small and not likely and (keys := {name_key(name, is_example) for name in near}):
            likely = any(name_key(cell, is_example) in keys for cell in set(cells.findall(head)))
    if not likely:
        return False
    labels = labels_at(path, is_example, alone=True)[1]
    if labels.table is None or not labels.label_columns:
        return False
    return sum(map(_is_measured, labels.table.columns)) < 5  # or else they are the files' features


def labels_at(path: Path, is_example: IsExample, alone: bool = False) -> tuple[Files, LabelsFile]:
    """A table and the files around it. A train.csv brings its test.csv, unless it is `alone`."""
    folder, own = path.parent, [path.name]
    if not alone and part_named(path.name) == "training":
        others = (re.sub(r"(?i)train(ing)?", word, path.name).lower() for word in PARTS)
        wanted = set(others) - {path.name.lower()}
        own += sorted(each.name for each in folder.iterdir() if each.name.lower() in wanted)
    reads = {name: partial(read_table, folder / name) for name in own}
    names = set(examples_near(folder, is_example))
    for column in (c for read in reads.values() for c in read().columns):
        if any(is_example(cell.strip()) for cell in _glance(column)):
            names.update(examples_pointed_at(folder, _cells(column), is_example))
    index = FileIndex(sorted(names), is_example)
    found = [_listed(name, read, index) for name, read in reads.items()]
    if found[0] is None:
        raise NnsimError("None of its columns names files that are in or below its folder.")
    labels = _joined([each for each in found if each])
    used = set(map(posixpath.dirname, labels.names))
    if unlisted := sorted(n for n in names - set(labels.names) if posixpath.dirname(n) in used):
        sentence = f"Left out, as {path.name} does not list them: {_some(unlisted)}."
        labels = replace(labels, skipped=(*labels.skipped, sentence))
    return in_folder(folder, labels.names), labels


def labels_among(files: Files, is_example: IsExample) -> LabelsFile | None:
    """From those tables in a folder or zip that list its example files, if any do."""
    tables = [name for name in files.names if is_table(name) and not _ANSWERS.search(name)]
    if len(tables) > _MOST_TABLES:  # such as a note for each picture
        tables = [name for name in tables if not name.lower().endswith(".txt")][:_MOST_TABLES]
    if not tables:
        return None
    index, found = FileIndex(files.names, is_example), []
    with TemporaryDirectory() as scratch:  # the readers take a path, and a zip's member has none
        for name in (name for name in tables if files.size(name) <= _MOST_BYTES):
            with suppress(NnsimError):
                (copy := Path(scratch, f"labels{Path(name).suffix}")).write_bytes(files.read(name))
                found.append(_listed(name, partial(read_table, copy), index))
    usable = [each for each in found if each and each.label_columns]
    return _joined(sorted(usable, key=_merit, reverse=True)) if usable else None


def _merit(labels: LabelsFile) -> tuple[bool, bool, int]:
    named = bool(_LABEL.search(_spaced(f"{labels.sources[0]} {labels.label_columns[0]}")))
    return named, any(labels.given), len(labels.names)


def _listed(source: str, read: Callable[..., Table], index: FileIndex) -> LabelsFile | None:
    """What one table says, if it has a column that names files."""
    table = read()
    if len(table.columns) == 1 and index.is_example(table.columns[0].cell(0).partition(" ")[0]):
        with suppress(NnsimError):  # "cat.png 3" may look like one column of phrases
            table = read(Reading(separator="spaces"))
    samples = map(_glance, table.columns)
    shares = [sum(bool(index.candidates(cell)) for cell in own) / len(own) for own in samples]
    naming = [p for p, share in enumerate(shares) if _names_files(table, p, share, index)]
    if not naming:
        return None
    place = max(naming, key=lambda p: (index.is_example(table.columns[p].cell(0)), shares[p]))
    # Where every cell is a word, only the files tell a header from a row.
    top = table.columns[place].name if table.has_header else table.columns[place].cell(0)
    is_file = bool(index.candidates(top)) or index.is_example(top)
    if table.has_header and is_file:
        table = read(table.understood.changed(header_row=0))
    elif not (table.has_header or is_file or any(map(str.isdigit, top))):
        table = read(table.understood.changed(header_row=table.line(0)))
    cells = {column.name: _cells(column) for column in table.columns}
    listed = cells.pop(table.columns[min(place, len(cells) - 1)].name)
    given = _take_parts(cells) or [part_named(source)] * len(listed)
    _take_one_hot(cells)
    names = index.find(listed, source[: source.rfind("/") + 1], given)

    first: dict[str, int] = {}
    for row, name in enumerate(names):
        if name is not None and (earlier := first.setdefault(name, row)) != row:
            for own in cells.values():  # of a file that is listed twice, what the rows agree on
                own[earlier] = (
                    own[earlier] if label_key(own[earlier]) == label_key(own[row]) else ""
                )
    skipped = list(table.skipped)
    lost = [cell for cell, name in zip(listed, names, strict=True) if cell and name is None]
    if missing := [cell for cell in lost if len(index.candidates(cell)) < 2]:
        skipped.append(f"Listed in {source}, but not found: {_some(missing)}.")
    if unclear := [cell for cell in lost if len(index.candidates(cell)) > 1]:
        skipped.append(f"Listed in {source}, but several files have that name: {_some(unclear)}.")
    return LabelsFile(
        (source,),
        list(first),
        {name: [own[row] for row in first.values()] for name, own in cells.items()},
        [given[row] or part_named(posixpath.dirname(name)) for name, row in first.items()],
        tuple(skipped),
        table.doubts,
    )


def _names_files(table: Table, place: int, share: float, index: FileIndex) -> bool:
    """`share` of the column's cells have a file. IDs may have one by chance."""
    cells = _glance(table.columns[place])
    if any(index.is_example(cell.strip()) for cell in cells):
        return share >= 0.2
    if share < 0.5 or len(set(cells)) < 0.8 * len(cells):
        return False
    if re.search(r"im(age|g)|file|photo|picture", table.columns[place].name, re.IGNORECASE):
        return True
    # Without a telling name, the other columns must look like labels rather than like inputs.
    others = [c for c in table.columns if c is not table.columns[place]]
    varied = [column for column in others if len(set(_glance(column))) > 2]
    sentences = any(" " in c.cell(0).strip() and c.type == "text" for c in varied)
    amounts = [c for c in varied if c.type == "number" and len(set(_glance(c))) > 10]
    inputs = [c for c in amounts if _is_measured(c) or not _LABEL.search(_spaced(c.name))]
    return len(varied) <= 3 and not (sentences or (inputs and len(others) > 1))


def _take_parts(cells: dict[str, list[str]]) -> list[PartName | None]:
    """Removes a column that holds only words such as train and test, and gives each row's."""
    for name, own in cells.items():
        if (words := {cell.lower() for cell in set(own) if cell}) and words <= PARTS.keys():
            return [PARTS.get(cell.lower()) for cell in cells.pop(name)]
    return []


def _take_one_hot(cells: dict[str, list[str]]) -> None:
    """Replaces neighbouring columns of 0 and 1, of which each row has one 1, by their names."""
    ones = {"1", "1.0", "1,0", "True", "TRUE"}
    marks = ones | {"0", "0.0", "0,0", "False", "FALSE", ""}
    flags = [name for name, own in cells.items() if set(own) <= marks]
    hot = np.array([[cell in ones for cell in cells[name]] for name in flags], bool)
    before = np.cumsum([np.zeros(hot.shape[1:]), *hot], axis=0)
    ends = range(len(flags) + 1)
    stretches = combinations(ends, 2) if len(flags) <= 50 else [(0, len(flags))]
    for start, stop in sorted(stretches, key=lambda pair: pair[0] - pair[1]):
        single = before[stop] - before[start] == 1
        if stop - start > 1 and single.mean() >= 0.98 and hot[start:stop].any(axis=1).sum() > 1:
            names = np.array(flags[start:stop])[hot[start:stop].argmax(axis=0)]
            for name in flags[start:stop]:
                del cells[name]
            cells[ONE_HOT] = np.where(single, names, "").tolist()
            return


def _joined(tables: Sequence[LabelsFile]) -> LabelsFile:
    """The first, with each later one that lists other files, as test.csv does after train.csv."""
    whole = tables[0]
    for other in tables[1:]:
        known = set(whole.names)
        new = other.of([name for name in other.names if name not in known])
        if len(new.names) > len(other.names) / 2 and whole.cells.keys() & new.cells.keys():
            blank = [""] * len(new.names)
            whole = LabelsFile(
                whole.sources + new.sources,
                whole.names + new.names,
                {name: own + new.cells.get(name, blank) for name, own in whole.cells.items()},
                whole.given + new.given,
                whole.skipped + new.skipped,
                whole.doubts + new.doubts,
            )
    return whole


def _is_measured(column: Column) -> bool:
    if column.type != "number" or column.problem:
        return False
    values = column.numbers()
    return bool((values % 1 > 0).any()) and len(np.unique(values)) > 10


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _cells(column: Column) -> list[str]:
    return [column.cell(row).strip() for row in range(len(column))]


def _glance(column: Column) -> list[str]:
    return [column.cell(row) for row in range(0, len(column), len(column) // _GLANCE + 1)] or [""]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
