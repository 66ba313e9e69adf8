"""Noticing that data has changed on disk, without reading it."""

from pathlib import Path

from nnsim.data.dataset import Raw
from nnsim.data.folders import files_in
from nnsim.errors import NnsimError
from nnsim.files import NEVER_EXAMPLES, stamp
from nnsim.progress import OnProgress

Stamps = tuple[int, ...]


def stamps_of(path: Path | None, on_progress: OnProgress) -> Stamps:
    """A hash of the names, sizes and times of a file, or of all the files in a folder."""
    if path is None:
        return ()
    try:
        names = files_in(path, on_progress).names if path.is_dir() else [""]
    except (OSError, NnsimError):  # reading will say why
        return ()
    total = 0
    for done, name in enumerate(names):
        on_progress("Looking for changes", done / len(names))
        if not name.lower().endswith(NEVER_EXAMPLES):
            total = hash((total, name, stamp(path / name)))
    return (total,)


def beside(raw: Raw | None) -> tuple[Path, ...]:
    """What was read besides the dataset's own path, such as a file of labels."""
    return tuple(getattr(raw, "beside", ()))


def stamps_beside(raw: Raw | None, on_progress: OnProgress) -> Stamps:
    return tuple(each for path in beside(raw) for each in stamps_of(path, on_progress))
