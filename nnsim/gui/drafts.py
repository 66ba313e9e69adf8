"""Autosaves on disk. Each has a lock, held by the window that writes it or offers it back."""

import secrets
import zipfile
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile

from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project import storage
from nnsim.project.project import Project
from nnsim.settings import Settings


class Origin(Settings):
    """Whose work an autosave holds. It is the zip's comment, so the two are written as one."""

    name: str = "Untitled"
    path: Path | None = None
    modified: int | None = None  # when that file last was, in nanoseconds

    @classmethod
    def of(cls, name: str, path: Path | None) -> "Origin":
        return cls(name=name[:200], path=path, modified=_modified(path))

    @property
    def overtaken(self) -> bool:
        """Whether the file was saved since, so that saving over it would lose that work."""
        return _modified(self.path) not in (None, self.modified)


def _modified(path: Path | None) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns if path else None
    return None


def folder() -> Path:
    return platformdirs.user_state_path("nnsim") / "autosave"


class Draft:
    def __init__(self, name: str) -> None:
        self.path = folder() / f"{name}{storage.SUFFIX}"
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # it lapses with its process, and never with time

    @classmethod
    def new(cls) -> "Draft":
        with suppress(OSError):  # the lock then fails
            folder().mkdir(0o700, parents=True, exist_ok=True)
        draft = cls(secrets.token_hex(8))
        if not draft._lock.tryLock(0):
            raise NnsimError(f"Cannot write in {folder()}.")
        return draft

    @classmethod
    def abandoned(cls) -> list["Draft"]:
        """Those that no running window holds, newest first. They are now this window's."""
        names = {path.stem for path in folder().glob("[!.]*") if path.stem.isalnum()}
        drafts = [draft for draft in map(cls, names) if draft._lock.tryLock(0)]
        for draft in drafts:
            if not draft.written:
                draft.release()
        return sorted((d for d in drafts if d.written), key=lambda draft: -draft.written)

    @property
    def written(self) -> float:
        """When, in seconds since 1970, or 0 if it never was."""
        return (_modified(self.path) or 0) / 1e9

    @property
    def origin(self) -> Origin:
        with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(self.path) as file:
            return Origin.model_validate_json(file.comment)
        return Origin()

    def write(self, project: Project, origin: Origin, on_progress: OnProgress = silent) -> None:
        comment = origin.model_dump_json().encode()
        storage.save(project, self.path, on_progress, private=True, comment=comment)

    def release(self) -> None:
        """Leave it for a later window to offer."""
        self._lock.unlock()

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()
