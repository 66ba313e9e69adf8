"""Autosaves on disk. Each has a lock, held by the window that writes it or offers it back."""

import secrets
import zipfile
from contextlib import suppress
from pathlib import Path

import platformdirs
from pydantic import ConfigDict
from PySide6.QtCore import QLockFile

from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.storage.backups import FileVersion
from nnsim.settings import Settings


class Origin(Settings):
    """Whose work an autosave holds. It is the zip's comment, so the two are written as one."""

    model_config = ConfigDict(extra="ignore")  # an older nnsim's autosave keeps its name

    name: str = "Untitled"
    path: Path | None = None
    digest: str = ""  # of that file, as the window opened it or last saved it

    @classmethod
    def of(cls, name: str, file: FileVersion | None) -> "Origin":
        return cls(name=name[:200], **file._asdict() if file else {})

    @property
    def file(self) -> FileVersion | None:
        return FileVersion(self.path, self.digest) if self.path else None


def folder() -> Path:
    return platformdirs.user_state_path("nnsim") / "autosave"


class Draft:
    def __init__(self, name: str) -> None:
        self.path = folder() / f"{name}{project_file.SUFFIX}"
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
        with suppress(OSError):
            return self.path.stat().st_mtime
        return 0

    @property
    def origin(self) -> Origin:
        with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(self.path) as file:
            return Origin.model_validate_json(file.comment)
        return Origin()

    def write(self, project: Project, origin: Origin, on_progress: OnProgress = silent) -> None:
        comment = origin.model_dump_json().encode()
        project_file.save(project, self.path, on_progress, private=True, comment=comment)

    def release(self) -> None:
        """Leave it for a later window to offer."""
        self._lock.unlock()

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()
