"""Which files the cells of a table name.

A cell is matched against a list of the files that are there, and is never opened as it stands.
"""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nnsim.data.folders import PARTS, names_in
from nnsim.data.split import PartName
from nnsim.errors import NnsimError

IsExample = Callable[[str], bool]
"""Tells by its name whether a file is of the kind that is wanted, such as a picture."""

_REMOTE = re.compile(r"/(/|\?\?)|\w\w+:/")  # //host, //./device, /??/device and http://
_DERIVED = re.compile(r"mask|thumb|label|annot|segment|preview")  # folders that repeat the names
_MOST_FOLDERS, _GLANCE = 200, 200


def part_named(name: str) -> PartName | None:
    """The part that `test.csv`, `train_images` or `valid/labels.csv` speaks of, if just one."""
    parts = {PARTS[word] for word in re.findall(r"[a-z]+", name.lower()) if word in PARTS}
    return parts.pop() if len(parts) == 1 else None


def name_key(name: str, is_example: IsExample) -> str:
    """Equal for `images/007.JPG` and `7`, which is what a spreadsheet leaves of it."""
    own = _folded(name).rpartition("/")[2]
    stem = own.rpartition(".")[0] if is_example(own) else own
    return stem.lstrip("0") or "0" if stem.isdigit() else stem


def _slashed(cell: str) -> str:
    return cell.strip().replace("\\", "/")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", _slashed(name)).casefold()


class FileIndex:
    """The example files of a source, by `name_key`."""

    def __init__(self, names: Iterable[str], is_example: IsExample) -> None:
        self.is_example = is_example
        self._by_key: dict[str, list[str]] = {}
        self._folders: set[str] = set()
        for name in filter(is_example, names):
            self._by_key.setdefault(name_key(name, is_example), []).append(name)
            self._folders.add(_folded(name).rpartition("/")[0].rpartition("/")[2])

    def candidates(self, cell: str) -> list[str]:
        return self._by_key.get(name_key(cell, self.is_example), [])

    def find(
        self, cells: Sequence[str], folder: str, parts: Sequence[PartName | None]
    ) -> list[str | None]:
        """Each cell's file, if just one fits. The table is in `folder`; `parts` are its rows'."""
        found = [self._likeliest(_slashed(cell), folder) for cell in cells]
        # train/5.png and test/5.png: where a part has a folder, its rows mean that one alone.
        pairs = list(zip(found, parts, strict=True))
        housed = {part for names, part in pairs if part and part in map(_part_of, names)}
        found = [[n for n in own if p not in housed or _part_of(n) == p] for own, p in pairs]
        return [names[0] if len(names) == 1 else None for names in found]

    def _likeliest(self, cell: str, folder: str) -> list[str]:
        names, whole = self.candidates(cell), posixpath.normpath(posixpath.join(folder, cell))
        if whole in names:
            return [whole]
        *wanted, own = _folded(posixpath.normpath(cell)).split("/")
        if wanted and wanted[-1] in self._folders:  # or else the files have been moved since
            names = [n for n in names if _folded(n).split("/")[-2:-1] == wanted[-1:]]
        if len(names) < 2:
            return names

        def fit(name: str) -> tuple[int, ...]:
            *folders, last = _folded(name).split("/")
            shared = sum(map(str.__eq__, reversed(folders), reversed(wanted)))
            derived = _DERIVED.search("/".join(folders)) is not None
            spelt = own in (last, last.rpartition(".")[0])
            return shared, name.startswith(folder), not derived, spelt

        best = max(map(fit, names))
        return [name for name in names if fit(name) == best]


def _part_of(name: str) -> PartName | None:
    return part_named(name.rpartition("/")[0])


def examples_near(folder: Path, is_example: IsExample, glance: bool = False) -> Iterator[str]:
    """In a folder, and in those subfolders that start with some. A `glance` takes a few of each."""
    most = _GLANCE if glance else None
    yield from islice(_examples_in(folder, is_example), most)
    with os.scandir(folder) as entries:
        inner = sorted(e.name for e in entries if not e.name.startswith(".") and e.is_dir())
    for name in inner[: _MOST_FOLDERS if glance else None]:
        with suppress(OSError, NnsimError):
            names = names_in(folder / name)
            if first := list(filter(is_example, islice(names, _GLANCE))):
                rest = () if glance else filter(is_example, names)
                yield from (f"{name}/{each}" for each in (*first, *rest))


def examples_pointed_at(folder: Path, cells: Iterable[str], is_example: IsExample) -> Iterator[str]:
    """In the local folders that paths lead to, from `folder` or from the one above it."""
    paths = (_slashed(cell) for cell in cells if is_example(cell.strip()))
    for named in {posixpath.dirname(path) for path in paths if not _REMOTE.match(path)} - {""}:
        places = (os.path.normpath(start / named) for start in (folder, folder.parent))
        with suppress(OSError, ValueError, StopIteration):
            place = Path(next(filter(os.path.isdir, places)))
            inside = Path(os.path.relpath(place, folder))
            yield from ((inside / name).as_posix() for name in _examples_in(place, is_example))


def _examples_in(folder: Path, is_example: IsExample) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_example(entry.name) and not entry.name.startswith(".") and entry.is_file():
                yield entry.name
