"""Where nnsim's own files are, and how it writes the user's."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

import platformdirs

from nnsim.errors import NnsimError

PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """`resources` or `samples`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


@cache
def kernel_cache() -> Path | None:
    """The folder for compiled kernels, or None where the user's cache cannot be written.

    Numba does not notice when a formula or constant in another file changes, so the folder is
    named by a hash of every source file that takes part in kernels.
    """
    digest = hashlib.sha256(str(PACKAGE).encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if any(mark in source for mark in (b"@kernel", b"@formula", b"import numba")):
            digest.update(source)
    folder = platformdirs.user_cache_path("nnsim") / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: after any failure, what was at `path` is still there."""
    path = path.resolve()
    draft = path.with_name(f".nnsim-{secrets.token_hex(4)}.tmp")
    try:
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NnsimError(f"Cannot write {path}: {error.strerror}.") from None


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    """Stop before an output takes the place of a file that the user brought."""
    for path in inputs:
        if path is not None and path.exists() and output.exists() and output.samefile(path):
            raise NnsimError(f"Writing to {output} would overwrite the input. Choose another name.")
