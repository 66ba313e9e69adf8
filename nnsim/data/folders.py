"""The files of a folder or a zip, and the classes that its subfolders stand for."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nnsim.data.split import PartName
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent

MAX_FILES = 1_000_000
MAX_FILE = 500 * 10**6
MAX_UNPACKED = 50 * 10**9
# Pictures and texts pack to a tenth or so. A zip may pack far better only while it is small.
MAX_RATIO, SMALL_UNPACKED = 200, 100 * 10**6
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}  # it is a zip too
PARTS: dict[str, PartName] = {
    **dict.fromkeys(("train", "training"), "training"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing", "t10k"), "test"),
}


@dataclass(frozen=True)
class Files:
    names: list[str]  # from the top of the source, with forward slashes
    read: Callable[[str], bytes]
    shown: Callable[[str], str]
    size: Callable[[str], int]


def files_in(path: Path, on_progress: OnProgress = silent) -> Files:
    """Of a folder or a zip, to any depth, in order and without hidden ones."""
    return in_folder(path, sorted(_walk(path, on_progress))) if path.is_dir() else _in_zip(path)


def names_in(path: Path) -> Iterator[str]:
    """As they are found, for a quick look. Anything but a folder or a zip has none."""
    if path.is_dir():
        yield from _walk(path)
    elif zipfile.is_zipfile(path):
        with _counted_zip(path) as archive:
            names = [name.replace("\\", "/") for name in archive.namelist()]
        if _WORKBOOK_MEMBERS.isdisjoint(names):
            yield from (name for name in names if not (_is_hidden(name) or name.endswith("/")))


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def _walk(top: Path, on_progress: OnProgress = silent) -> Iterator[str]:
    """Linked folders are followed, unless they lead back to one that is above them."""
    count = 0
    for folder, inner, names in os.walk(top, followlinks=True):
        on_progress("Looking for files", None)
        here = Path(folder)
        above = {each.resolve() for each in (here, *here.parents)}
        inner[:] = [n for n in inner if not _is_hidden(n) and (here / n).resolve() not in above]
        check_count(count := count + len(names))
        inside = here.relative_to(top)
        yield from ((inside / name).as_posix() for name in names if not _is_hidden(name))


def check_count(count: int) -> None:
    if count > MAX_FILES:
        raise NnsimError(f"It holds more than the limit of {MAX_FILES:,} examples.")


def _check_bytes(size: int) -> None:
    if size > MAX_FILE:
        raise NnsimError(f"It is larger than the limit of {MAX_FILE // 10**6} MB.")


def in_folder(folder: Path, names: list[str]) -> Files:
    def read(name: str) -> bytes:
        try:
            _check_bytes((folder / name).stat().st_size)
            if not (folder / name).is_file():  # a pipe or a device may never end
                raise NnsimError("It is not an ordinary file.")
            return (folder / name).read_bytes()
        except OSError as error:
            raise NnsimError(f"{error.strerror}.") from None

    def size(name: str) -> int:
        return (folder / name).stat().st_size if (folder / name).is_file() else 0

    return Files(names, read, lambda name: str(folder / name), size)


def _counted_zip(path: Path) -> zipfile.ZipFile:
    """A zip of many files states their number at its end. Listing them would take long."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 98, 0))
        end = file.read()
    if end.startswith(b"PK\x06\x06"):
        check_count(int.from_bytes(end[32:40], "little"))
    return zipfile.ZipFile(path)


def open_zip(path: Path, most_bytes: int) -> zipfile.ZipFile:
    """Refused by the sizes that it states, before anything is unpacked."""
    archive = _counted_zip(path)
    size = sum(member.file_size for member in archive.infolist())
    if size > most_bytes:
        limit = f"{most_bytes / 1e9:g} GB"
    elif size > max(SMALL_UNPACKED, MAX_RATIO * path.stat().st_size):
        limit = f"{MAX_RATIO} times its size"
    else:
        return archive
    archive.close()
    raise NnsimError(f"It unpacks to more than the limit of {limit}.")


def _in_zip(path: Path) -> Files:
    archive = open_zip(path, MAX_UNPACKED)  # open for as long as its files may be asked for
    members = {
        member.filename.replace("\\", "/"): member
        for member in archive.infolist()
        if not member.is_dir()
    }
    check_count(len(members))

    def read(name: str) -> bytes:
        _check_bytes(members[name].file_size)
        if members[name].flag_bits & 1:
            raise NnsimError("It is locked with a password.")
        try:
            return archive.read(members[name])
        except (zipfile.BadZipFile, zlib.error, OSError, EOFError, NotImplementedError) as error:
            raise NnsimError(f"It cannot be unpacked ({error}).") from None

    names = sorted(name for name in members if not _is_hidden(name))
    return Files(names, read, str, lambda name: members[name].file_size)


def places(
    folders: list[tuple[str, ...]], classes: Sequence[str]
) -> tuple[list[str], list[PartName | None]]:
    """Each file's class and given part, from the folders that lead to it.

    Classes are the first folders that branch, below any `train` and `test`. Where nothing does,
    there is one class: the last folder that the model knows, or else the last.
    """
    branches = sorted(set(folders))
    parts: dict[tuple[str, ...], PartName | None] = dict.fromkeys(branches)
    depth = 0
    while True:
        names = {branch[depth] for branch in branches if len(branch) > depth}
        below = {branch[depth] for branch in branches if len(branch) > depth + 1}
        # Locomotives in a folder `train`, beside `car`, are a class.
        split = depth and below and all(name.lower() in PARTS for name in below)
        if split and len({PARTS.get(name.lower()) for name in names} - {None}) > 1:
            parts = {b: PARTS.get(b[depth].lower()) if len(b) > depth else None for b in branches}
        elif len(names) > 1 or not below or (depth and names <= set(classes)):
            break
        depth += 1
    labels = {branch: branch[depth] if len(branch) > depth else "" for branch in branches}
    return [labels[folder] for folder in folders], [parts[folder] for folder in folders]
