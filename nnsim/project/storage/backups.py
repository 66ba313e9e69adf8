"""Saving a project without losing the one that is in its place."""

import hashlib
import os
import zipfile
from collections.abc import Hashable, Iterator, Mapping
from contextlib import nullcontext, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from nnsim.data.dataset import Dataset
from nnsim.data.images.edits import Edits
from nnsim.errors import NnsimError
from nnsim.files import backing_up, backup_names, is_there, locked, refuse_overwrite
from nnsim.progress import OnProgress, silent
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.tensors import Array

# A command's output says in the zip's comment what it was made from. A command of the same sort
# may replace its last run and its settings, which the first command would make again.
_FROM_DATA, _FROM_PROJECT, _EXPORTED = b"made from data", b"made from a project", b"exported"
_SEARCHED = b" by a search"


class FileVersion(NamedTuple):
    """A file as it once was. Take it before reading the file, so that no change goes unseen."""

    path: Path
    digest: str  # of a project's contents; empty where there is no project

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        return cls(path.absolute(), _digest(path) if project_file.is_project(path) else "")

    def is_at(self, path: Path) -> bool:
        return is_there(path) and is_there(self.path) and self.path.samefile(path)

    @property
    def outdated(self) -> bool:
        """Whether the file holds something else by now, which saving over it would lose."""
        return _digest(self.path) not in ("", self.digest)


class Saved(NamedTuple):
    version: FileVersion
    remark: str  # on the backup, if one was made


def save(
    project: Project,
    path: Path,
    source: FileVersion | None = None,
    on_progress: OnProgress = silent,
    *,
    repeatable: bool = True,
    searched: bool = False,
) -> Saved:
    """Save, keeping the file at `path` as a backup if it holds anything that would be lost.

    `source` is the data or the project that this one was read from. What was worked on in the
    window is not `repeatable`: no command would make it again. What a search made (`searched`)
    is not repeated by a plain training.
    """
    refuse_overwrite(path, *project.sources)
    project_file.require_suffix(path)
    with locked(path.resolve().parent):
        own = source is not None and source.is_at(path)
        origin = (
            b"" if not repeatable else _comment(path) if own else _origin(project, source, searched)
        )
        if source and own:
            loses, why = source.outdated, "was changed by another window or command meanwhile"
        else:
            loses, why = _would_lose(path, project, origin), "held other work"
        digest = _digest(path)
        keeping = backing_up(path, lambda old: _digest(old) == digest) if loses else nullcontext()
        with keeping as backup:
            project_file.save(project, path, on_progress, comment=origin)
        if backup and not own:
            backup = _over_earlier_output(path, backup)
        return Saved(FileVersion.of(path), f"{path.name} {why}, which is kept as {backup}." * loses)


def _over_earlier_output(path: Path, backup: Path) -> Path:
    """Move a new backup over one that the same command made, as a repeat would have replaced it.

    Two commands that take turns at one file thus leave two backups, however often they run.
    """
    origin = _comment(backup)
    earlier = takewhile(lambda name: name.name != backup.name, backup_names(path))
    for name in earlier if origin else ():
        if _comment(name) == origin and os.access(name, os.W_OK):
            with suppress(NnsimError, MemoryError, OSError):
                if not _would_lose(name, project_file.load(backup), origin):
                    return backup.replace(backup.with_name(name.name))
    return backup


def _origin(project: Project, source: FileVersion | None, searched: bool) -> bytes:
    if project.dataset is None:
        return _EXPORTED
    origin = _FROM_PROJECT if source and source.digest else _FROM_DATA
    return origin + _SEARCHED * (searched or bool(project.searched))


def _comment(path: Path) -> bytes:
    with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment
    return b""


def _digest(path: Path) -> str:
    """From the checksums that the zip lists, so it is quick, and a mere touch changes nothing."""
    try:
        if not (path.is_file() and path.stat().st_size):
            return ""
        with path.open("rb") as file:
            with suppress(ValueError, NotImplementedError, zipfile.BadZipFile):
                members = [(m.filename, m.CRC, m.file_size) for m in zipfile.ZipFile(file).filelist]
                return hashlib.sha256(ascii(members).encode()).hexdigest()
            file.seek(0)
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return f"unreadable {path}" if is_there(path) else ""


def _would_lose(path: Path, new: Project, origin: bytes) -> bool:
    if not _digest(path):
        return False
    try:
        old = project_file.load(path)
    except (NnsimError, MemoryError):  # damaged, or from a newer nnsim: it may hold anything
        return True
    repeated = bool(origin) and _comment(path) == origin and len(old.runs) <= len(new.runs)
    return not set(_contents(old, repeated)) <= set(_contents(new))


def _contents(project: Project, repeated: bool = False) -> Iterator[Hashable]:
    """What it holds, in values that are equal in any project that holds the same.

    Where the command that made it is `repeated`, what that command chose and learnt is left out.
    """
    if project.notes:
        yield project.notes
    if project.overrides:
        yield _hashed(project.overrides.initial), _hashed(project.overrides.pinned)
    datasets = [project.dataset, *(run.dataset for run in project.runs)]
    yield from (_examples(dataset) for dataset in datasets if dataset)
    yield from (
        ("labels", getattr(dataset, "label_column", None)) for dataset in datasets if dataset
    )
    for checkpoint in filter(None, [project.checkpoint, *(run.checkpoint for run in project.runs)]):
        yield "targets", frozenset(target.name for target in checkpoint.model.encoding.targets)
    if project.checkpoint:
        encoding = project.checkpoint.model.encoding
        columns = tuple(getattr(encoding, "names", ()))
        yield from (("column", name) for name in columns)  # a file's name may have been reused
        if not (project.dataset and project.dataset.path):  # known only by its columns and classes
            targets = tuple((each.name, getattr(each, "classes", ())) for each in encoding.targets)
            yield encoding.kind, columns, targets
    for run in project.runs[: -1 if repeated else None]:
        yield _hashed(run.checkpoint.model.weights)
    if project.checkpoint and (project.by_hand or not repeated):
        yield _hashed(project.weights)
    if not repeated:
        yield project.dataset and project.dataset.model_dump_json(exclude={"path"})
        yield project.graph.model_dump_json(), project.training.model_dump_json()
        yield from (("threshold", *each) for each in project.thresholds.items())


def _examples(dataset: Dataset) -> Hashable:
    """Where they come from, and those that are kept inside: typed, recorded or relabelled."""
    inside = {*dataset.source_fields, *Edits.model_fields} - {"name", "path", "reading"}
    kept = dataset.model_dump_json(include=inside, exclude_defaults=True)
    return dataset.path and dataset.path.resolve(), kept


def _hashed(layers: Mapping[str, Mapping[str, Array]]) -> Hashable:
    return frozenset(
        (id, name, hashlib.sha256(array.tobytes()).digest())
        for id, arrays in layers.items()
        for name, array in arrays.items()
    )
