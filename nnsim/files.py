"""Where nnsim's own files are, and how it writes the user's."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nnsim.errors import NnsimError

PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """`resources` or `samples`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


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
