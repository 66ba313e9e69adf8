"""Pictures from a folder, a zip, IDX files, one picture file, or objects in memory."""

import os
import re
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from nnsim.data.folders import PARTS, Files, check_count, files_in, in_folder, names_in, places
from nnsim.data.images import idx
from nnsim.data.images.pictures import Picture, Pictures, Stacks, in_threads
from nnsim.data.images.pixels import VIDEO, decoded, plain
from nnsim.data.labels_file import is_table, labels_among, labels_at, lists_examples
from nnsim.data.split import PartName
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array

SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"),
    *(".ppm", ".pgm", ".pbm", ".avif", ".heic", ".heif"),
)
VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".ogv")
_HELD = 500 * 10**6  # bytes of reduced copies, which spare decoding again when the size changes
_CLUTTER = re.compile(
    r"thumbs\.db|desktop\.ini|(licen[cs]e|readme|copying|credits?)\b.*|.*\.(txt|md)", re.IGNORECASE
)


def holds_pictures(path: Path) -> bool:
    if _is_picture(path.name):
        return True
    try:
        if is_table(path.name) and path.is_file():
            return lists_examples(path, _is_picture)
        if path.is_dir() or zipfile.is_zipfile(path):
            return any(map(_is_wanted, names_in(path)))
        with path.open("rb") as file:
            return idx.holds_pictures(file.read(1000))
    except (OSError, zipfile.BadZipFile, NnsimError):
        return False


def read_pictures(
    path: Path, on_progress: OnProgress = silent, classes: Sequence[str] | None = None
) -> Pictures:
    """A picture's class is its subfolder, until `labelled_by` takes it from a labels file.

    `classes` are those of the model that the pictures are for, if they are not for training.
    """
    on_progress("Looking for pictures", None)
    try:
        if path.suffix.lower() in VIDEOS and path.is_file():
            raise NnsimError(VIDEO)
        if is_table(path.name) and path.is_file():
            return _from_table(path, classes is not None, on_progress)
        if not path.is_dir() and (_is_picture(path.name) or not zipfile.is_zipfile(path)):
            return _from_file(path)
        files = files_in(path, on_progress)
        if stacks := [name for name in files.names if idx.is_named_as_pictures(name)]:
            return _from_idx(files, stacks)
        if labels := labels_among(files, _is_picture):
            files = replace(files, names=[name for name in files.names if not is_table(name)])
        pictures = _from_files(files, path.stem, classes or (), on_progress)
        if labels is None:
            return pictures
        beside = tuple(path / name for name in labels.sources if path.is_dir())
        return replace(pictures, labels_file=labels.of(_keys(pictures)), beside=beside)
    except OSError as error:
        raise NnsimError(f"Cannot read {path}: {error.strerror}.") from None
    except (NnsimError, zipfile.BadZipFile) as error:
        why = str(error).removeprefix(f"Cannot read {path.name}. ")
        raise NnsimError(f"Cannot read {path.name}. {why}") from None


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


def _is_wanted(name: str) -> bool:
    return _is_picture(name) or idx.is_named_as_pictures(name)


def _picture(files: Files, name: str) -> Picture:
    # A name that is not valid text could be neither saved nor printed.
    key, shown = (text.encode(errors="replace").decode() for text in (name, files.shown(name)))
    return Picture(key, shown, lambda side, levels: decoded(files.read(name), side, levels))


def _keys(pictures: Pictures) -> list[str]:
    return [picture.key for picture in pictures.items]


def _from_table(path: Path, alone: bool, on_progress: OnProgress) -> Pictures:
    files, labels = labels_at(path, _is_picture, alone)
    pictures = _from_files(files, "", (), on_progress)
    return Pictures(
        pictures.items,
        [""] * len(pictures),
        skipped=(*labels.skipped, *pictures.skipped),
        beside=tuple(path.parent / name for name in (*labels.sources[1:], *labels.names)),
        labels_file=replace(labels.of(_keys(pictures)), skipped=()),
    )


def _from_file(path: Path) -> Pictures:
    with path.open("rb") as file:
        is_idx = idx.holds_pictures(file.read(1000))
    if is_idx:
        files = in_folder(path.parent, os.listdir(path.parent))  # noqa: PTH208
        labels = idx.labels_name(path.name, files.names.__contains__)
        beside = (path.with_name(labels),) if labels else ()
        return replace(_from_idx(files, [path.name]), beside=beside)
    picture = _picture(in_folder(path.parent, []), path.name)
    picture.reduced(hold=True)
    return Pictures([picture], [""])


def _from_files(
    files: Files, top: str, classes: Sequence[str], on_progress: OnProgress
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
    labels, given = places([(top, *picture.key.split("/")[:-1]) for picture in items], classes)
    return Pictures(items, labels, given if any(given) else (), skipped)


def _from_idx(files: Files, stacks: list[str]) -> Pictures:
    arrays: list[tuple[str, Array]] = []
    labels: list[str] = []
    given: list[PartName | None] = []
    for name in stacks:
        stack, own = idx.read_idx(files.read(name), idx.PICTURES, name), Path(name).name
        check_count(len(labels) + len(stack))
        if beside := idx.labels_name(name, files.names.__contains__):
            codes = idx.read_idx(files.read(beside), idx.LABELS, beside).tolist()
            if len(codes) != len(stack):
                raise NnsimError(f"{own} has {len(stack):,} pictures, but {len(codes):,} labels.")
            labels += map(sys.intern, map(str, codes))
        else:
            labels += [""] * len(stack)
        arrays.append((own, stack))
        words = re.split(r"[-_.]", own.lower())
        given += [next((PARTS[word] for word in words if word in PARTS), None)] * len(stack)
    return Pictures(Stacks(arrays), labels, given if len(set(given)) > 1 else ())
