"""Pictures from a folder, a zip, IDX files, one picture file, or objects in memory."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from nnsim.data.images import idx
from nnsim.data.images.pictures import Picture, Pictures, in_threads
from nnsim.data.images.pixels import REDUCED, decoded, plain
from nnsim.data.split import PartName
from nnsim.errors import NnsimError
from nnsim.examples import Array
from nnsim.progress import OnProgress, silent

MAX_PICTURES = 1_000_000
MAX_FILE = 500 * 10**6
MAX_UNPACKED = 50 * 10**9
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"),
    *(".ppm", ".pgm", ".pbm", ".avif", ".heic", ".heif"),
)
_HELD = 500 * 10**6  # bytes of reduced copies, which spare decoding again when the size changes
_CLUTTER = re.compile(
    r"thumbs\.db|desktop\.ini|(licen[cs]e|readme|copying|credits?)\b.*|.*\.(txt|md)", re.IGNORECASE
)
_PARTS: dict[str, PartName] = {
    **dict.fromkeys(("train", "training"), "training"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing", "t10k"), "test"),
}


@dataclass(frozen=True)
class _Files:
    names: list[str]  # from the top of the source, with forward slashes
    read: Callable[[str], bytes]
    shown: Callable[[str], str]


def holds_pictures(path: Path) -> bool:
    if _is_picture(path.name):
        return True
    try:
        if path.is_dir():
            return any(map(_is_wanted, _walk(path)))
        if zipfile.is_zipfile(path):  # a workbook is a zip too, and may hold a logo
            with zipfile.ZipFile(path) as archive:
                names = archive.namelist()
            document = {"[Content_Types].xml", "mimetype"} & set(names)
            return not document and any(map(_is_wanted, names))
        with path.open("rb") as file:
            return idx.holds_pictures(file.read(1000))
    except (OSError, zipfile.BadZipFile):
        return False


def read_pictures(
    path: Path, on_progress: OnProgress = silent, classes: Sequence[str] = ()
) -> Pictures:
    """A picture's class is its subfolder. `classes` are those that a model knows, if any."""
    on_progress("Looking for pictures", None)
    try:
        if path.is_dir():
            files = _in_folder(path, sorted(_walk(path, on_progress)))
        elif not _is_picture(path.name) and zipfile.is_zipfile(path):
            files = _in_zip(path)
        else:
            return _from_file(path)
        if stacks := [name for name in files.names if idx.is_named_as_pictures(name)]:
            return _from_idx(files, stacks)
        return _from_files(files, path.stem, classes, on_progress)
    except OSError as error:
        raise NnsimError(f"Cannot read {path}: {error.strerror}.") from None
    except (NnsimError, zipfile.BadZipFile) as error:
        raise NnsimError(f"Cannot read {path.name}. {error}") from None


def is_one_picture(data: object) -> bool:
    if isinstance(data, str | PathLike):
        return _is_picture(str(data))
    if isinstance(data, np.ndarray):
        return data.ndim == 2 or (data.ndim == 3 and data.shape[2] in (1, 3, 4))
    return isinstance(data, Image.Image)


def pictures_from_memory(data: object) -> Pictures:
    """A PIL image, an array or a picture's path, or several of those."""
    each = [data] if is_one_picture(data) else data
    if not isinstance(each, list | tuple | np.ndarray) or not all(map(is_one_picture, each)):
        raise NnsimError(
            "This model answers pictures: give a path, a PIL image, an array or a list."
        )
    items = [
        _from_file(Path(one)).items[0]
        if isinstance(one, str | PathLike)
        else Picture(str(number), str(number), partial(plain, one))
        for number, one in enumerate(each, 1)
    ]
    return Pictures(items, [""] * len(items))


def _is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def _is_wanted(name: str) -> bool:
    return (_is_picture(name) or idx.is_named_as_pictures(name)) and not _is_hidden(name)


def _walk(top: Path, on_progress: OnProgress = silent) -> Iterator[str]:
    """Linked folders are followed, unless they lead back to one that is above them."""
    count = 0
    for folder, inner, names in os.walk(top, followlinks=True):
        on_progress("Looking for pictures", None)
        here = Path(folder)
        above = {each.resolve() for each in (here, *here.parents)}
        inner[:] = [n for n in inner if not _is_hidden(n) and (here / n).resolve() not in above]
        _check_count(count := count + len(names))
        inside = here.relative_to(top)
        yield from ((inside / name).as_posix() for name in names if not _is_hidden(name))


def _check_count(count: int) -> None:
    if count > MAX_PICTURES:
        raise NnsimError(f"It holds more than the limit of {MAX_PICTURES:,} pictures.")


def _check_bytes(size: int) -> None:
    if size > MAX_FILE:
        raise NnsimError(f"It is larger than the limit of {MAX_FILE // 10**6} MB.")


def _in_folder(folder: Path, names: list[str]) -> _Files:
    def read(name: str) -> bytes:
        try:
            _check_bytes((folder / name).stat().st_size)
            return (folder / name).read_bytes()
        except OSError as error:
            raise NnsimError(f"{error.strerror}.") from None

    return _Files(names, read, lambda name: str(folder / name))


def _in_zip(path: Path) -> _Files:
    archive = zipfile.ZipFile(path)  # open for as long as its pictures may be asked for
    members = {
        member.filename.replace("\\", "/"): member
        for member in archive.infolist()
        if not member.is_dir()
    }
    _check_count(len(members))
    if sum(member.file_size for member in members.values()) > MAX_UNPACKED:
        raise NnsimError(f"It unpacks to more than the limit of {MAX_UNPACKED / 1e9:g} GB.")

    def read(name: str) -> bytes:
        _check_bytes(members[name].file_size)
        if members[name].flag_bits & 1:
            raise NnsimError("It is locked with a password.")
        try:
            return archive.read(members[name])
        except (zipfile.BadZipFile, zlib.error, OSError, EOFError, NotImplementedError) as error:
            raise NnsimError(f"It cannot be unpacked ({error}).") from None

    return _Files(sorted(name for name in members if not _is_hidden(name)), read, str)


def _picture(files: _Files, name: str) -> Picture:
    # A name that is not valid text could be neither saved nor printed.
    key, shown = (text.encode(errors="replace").decode() for text in (name, files.shown(name)))
    return Picture(key, shown, lambda side: decoded(files.read(name), side))


def _from_file(path: Path) -> Pictures:
    with path.open("rb") as file:
        is_idx = idx.holds_pictures(file.read(1000))
    if is_idx:
        return _from_idx(_in_folder(path.parent, os.listdir(path.parent)), [path.name])  # noqa: PTH208
    picture = _picture(_in_folder(path.parent, []), path.name)
    picture.reduced(hold=True)
    return Pictures([picture], [""])


def _from_files(
    files: _Files, top: str, classes: Sequence[str], on_progress: OnProgress
) -> Pictures:
    names = [n for n in files.names if _is_picture(n) or not _CLUTTER.fullmatch(Path(n).name)]
    held = 0

    def load(row: int) -> Picture | str:
        nonlocal held
        picture = _picture(files, names[row])
        try:
            if not _is_picture(names[row]):
                raise NnsimError("It is not named as a picture.")
            size = picture.reduced(hold=held < _HELD).nbytes
        except NnsimError as error:
            return f"Skipped {picture.key}. {error}"
        held += size
        return picture

    loaded = list(in_threads(load, len(names), "Reading pictures", on_progress))
    items = [each for each in loaded if isinstance(each, Picture)]
    skipped = tuple(each for each in loaded if isinstance(each, str))
    if not items:
        raise NnsimError(" ".join(["It holds no picture that can be read.", *skipped[:3]]))
    labels, given = _places([(top, *picture.key.split("/")[:-1]) for picture in items], classes)
    return Pictures(items, labels, given if any(given) else (), skipped)


def _places(
    folders: list[tuple[str, ...]], classes: Sequence[str]
) -> tuple[list[str], list[PartName | None]]:
    """Each picture's class and given part, from the folders that lead to it.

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
        split = depth and below and all(name.lower() in _PARTS for name in below)
        if split and len({_PARTS.get(name.lower()) for name in names} - {None}) > 1:
            parts = {b: _PARTS.get(b[depth].lower()) if len(b) > depth else None for b in branches}
        elif len(names) > 1 or not below or (depth and names <= set(classes)):
            break
        depth += 1
    labels = {branch: branch[depth] if len(branch) > depth else "" for branch in branches}
    return [labels[folder] for folder in folders], [parts[folder] for folder in folders]


def _from_idx(files: _Files, stacks: list[str]) -> Pictures:
    items: list[Picture] = []
    labels: list[str] = []
    given: list[PartName | None] = []
    for name in stacks:
        stack, own = idx.read_idx(files.read(name), idx.PICTURES, name), Path(name).name
        _check_count(len(items) + len(stack))
        if beside := idx.labels_name(name, files.names.__contains__):
            codes = idx.read_idx(files.read(beside), idx.LABELS, beside).tolist()
            if len(codes) != len(stack):
                raise NnsimError(f"{own} has {len(stack):,} pictures, but {len(codes):,} labels.")
            labels += map(str, codes)
        else:
            labels += [""] * len(stack)
        for row in range(len(stack)):
            key = f"{own}#{row + 1}"
            items.append(Picture(key, key, partial(_layer, stack, row)))
        words = re.split(r"[-_.]", own.lower())
        given += [next((_PARTS[word] for word in words if word in _PARTS), None)] * len(stack)
    return Pictures(items, labels, given if len(set(given)) > 1 else ())


def _layer(stack: Array, row: int, side: int) -> Array:
    pixels: Array = stack[row]
    return pixels if min(pixels.shape) <= REDUCED else plain(pixels, side)
