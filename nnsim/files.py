"""Where nnsim's own files are, and how it writes the user's."""

import errno
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from nnsim.errors import NnsimError

PACKAGE = Path(__file__).parent
_DRAFT = ".nnsim-*.tmp"
_ABANDONED_SECONDS = 600  # without a write: no running save is that slow
_OPEN_FILES = Path("/proc/self/fd")
NEVER_EXAMPLES = (".nnsim", ".onnx", ".html")  # so they can be saved again in a folder of data


def shipped(folder: str) -> Path:
    """`resources` or `samples`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: after any failure, what was at `path` is still there.

    A `private` file is for its owner's eyes alone.
    """
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not become a file
            with path.open("wb") as file:
                yield file
            return
        real = path.resolve()
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o600 if private else None
        draft = real.with_name(_DRAFT.replace("*", secrets.token_hex(4)))
        try:
            with _drafting(draft, 0o666 if mode is None else 0o600) as file:
                yield file
            if mode is not None:
                with suppress(OSError):  # some drives have no permissions
                    draft.chmod(mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
        _settle(real.parent)
    except OSError as error:
        raise NnsimError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _drafting(draft: Path, mode: int) -> Iterator[BinaryIO]:
    """On Linux the file gets its name only once it is whole, so a kill leaves nothing behind."""
    nameless = None
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system can
            nameless = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, mode) if nameless is None else nameless

    with open(draft, "xb", opener=opener) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        if nameless is not None:
            # A folder's descriptor makes Python call linkat, which can follow the link. The
            # system ignores it for an absolute path, so any will do.
            os.link(_OPEN_FILES / str(nameless), draft, src_dir_fd=nameless)


def _settle(folder: Path) -> None:
    """Make the new name survive a power cut, and clear away drafts that a kill left."""
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    with suppress(OSError):
        for draft in folder.glob(_DRAFT):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Processes take turns in this block, where the system can lock a folder."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def numbered(path: Path) -> Iterator[Path]:
    """a.txt, a-2.txt, a-3.txt and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def backup_names(path: Path) -> Iterator[Path]:
    real = path.resolve()  # paths inside a project start from its real folder
    return numbered(real.with_name(f"{real.stem}.backup{path.suffix}"))


@contextmanager
def backing_up(path: Path, is_same: Callable[[Path], bool]) -> Iterator[Path]:
    """Keep a file under another name beside it, while the block replaces it.

    An earlier backup that `is_same` will do. If the block fails, no new one is left.
    """
    real, names = path.resolve(), backup_names(path)
    backup = next(name for name in names if not os.path.lexists(name) or is_same(name))
    is_new = not os.path.lexists(backup)
    if is_new:
        try:
            os.link(real, backup)
        except OSError:  # not every drive has links
            with replacing(backup) as copy, real.open("rb") as file:
                shutil.copyfileobj(file, copy)
            with suppress(OSError):
                shutil.copystat(real, backup)
    before = stamp(real)
    try:
        yield backup if path.is_symlink() else path.with_name(backup.name)
    except BaseException:
        if is_new and stamp(real) == before:
            backup.unlink()
        raise


def stamp(path: Path) -> tuple[int, ...]:
    """Differs once the file is written, replaced or gone."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return ()


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, it never raises, as on a name too long or a folder that is locked."""
    return os.access(path, os.F_OK)


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    """Stop before an output takes the place of a file that the user brought, or one in a folder."""
    if not is_there(output):
        return
    places = [output]
    if output.suffix.lower() not in NEVER_EXAMPLES:
        places += [*output.resolve().parents, *Path(os.path.normpath(output.absolute())).parents]
    for path in inputs:
        if path is not None and is_there(path) and any(map(path.samefile, places)):
            raise NnsimError(f"Writing to {output} would overwrite the input. Choose another name.")
