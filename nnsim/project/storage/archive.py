"""The zip that a project is kept in: its members, its arrays and its limits."""

import zipfile
from io import BytesIO
from math import prod
from pathlib import Path
from typing import BinaryIO

import numpy as np

from nnsim.errors import NnsimError
from nnsim.progress import OnProgress
from nnsim.project.memory_limits import free_bytes, shortage
from nnsim.tensors import Array

MAIN = "project.json"
MAX_UNPACKED = 4 * 2**30
MAX_MAIN = 128 * 2**20  # as Python objects it takes many times more
MAX_MEMBERS = 200_000
_LONGEST_LIST = 100 * MAX_MEMBERS  # bytes in the zip's directory: 46 and a name for each member
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SMALL = 50_000_000  # bytes that are read without asking how much memory is free


def _excess(members: int, unpacked: int, main: int) -> str | None:
    if members > MAX_MEMBERS:
        return f"more than the limit of {MAX_MEMBERS:,} pictures and arrays"
    if unpacked > MAX_UNPACKED:
        return f"more than the limit of {MAX_UNPACKED >> 30} GB"
    if main > MAX_MAIN:
        return f"more than the limit of {MAX_MAIN >> 20} MB of settings"
    return None


class Packer:
    """Writes members, and refuses to make a file that could not be opened again."""

    def __init__(self, archive: zipfile.ZipFile, on_progress: OnProgress) -> None:
        self._archive, self._on_progress = archive, on_progress
        self._arrays: dict[int, str] = {}  # by identity: a run and the project share arrays
        self._size = 0

    def array(self, array: Array) -> str:
        """The name of the member that holds it."""
        if id(array) not in self._arrays:
            name = self._arrays[id(array)] = f"arrays/{len(self._arrays)}.npy"
            buffer = BytesIO()
            in_rows = np.asarray(array, order="C")
            np.lib.format.write_array(buffer, in_rows, version=(1, 0), allow_pickle=False)
            self.write(name, buffer.getvalue())
        return self._arrays[id(array)]

    def write(self, name: str, content: bytes) -> None:
        self._on_progress("Writing", None)
        self._size += len(content)
        members = len(self._archive.filelist) + 1
        if excess := _excess(members, self._size, len(content) * (name == MAIN)):
            raise NnsimError(f"The project holds {excess}. Delete some runs or pictures.")
        method = zipfile.ZIP_DEFLATED if name == MAIN else zipfile.ZIP_STORED
        # ZipInfo's fixed date makes equal projects equal files.
        self._archive.writestr(zipfile.ZipInfo(name), content, method)


class _Measured:
    """A file that refuses one long read: zipfile takes in a whole directory before it counts."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path, self.listing = file, path, True
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if self.listing and size > _LONGEST_LIST:
            raise NnsimError(f"{self._path.name} holds {_excess(MAX_MEMBERS + 1, 0, 0)}.")
        return self._file.read(size)


class Unpacker:
    """Reads members into memory. Nothing is ever extracted to disk."""

    def __init__(self, file: BinaryIO, path: Path, on_progress: OnProgress) -> None:
        measured = _Measured(file, path)
        self._archive, self._on_progress = zipfile.ZipFile(measured), on_progress
        measured.listing = False
        self._arrays: dict[str, Array] = {}
        self.names = self._archive.namelist()
        members = self._archive.infolist()
        self._size, self._done = sum(member.file_size for member in members), 0
        if excess := _excess(len(members), self._size, self._archive.getinfo(MAIN).file_size):
            raise NnsimError(f"{path.name} holds {excess}.")
        if self._size > _SMALL and self._size > (free := free_bytes()):
            raise NnsimError(f"{path.name} needs {shortage(self._size, free)}")

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        if member.compress_type not in _METHODS:
            raise ValueError("it is compressed in an unknown way")
        self._on_progress("Reading", self._done / max(self._size, 1))
        self._done += member.file_size
        with self._archive.open(member) as file:
            # Without a size, zipfile would inflate a member that understates its own in full.
            return file.read(member.file_size + 1)

    def array(self, name: str) -> Array:
        """A view of the member's own bytes, so a header cannot claim more memory than is there."""
        if name not in self._arrays:
            content = self.read(name)
            header = BytesIO(content)
            np.lib.format.read_magic(header)
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
            if dtype not in (np.float32, np.float64) or fortran:
                raise ValueError(f"{name} does not hold plain numbers")
            size = len(content) - header.tell()
            if min(shape, default=0) < 0 or prod(shape) * dtype.itemsize != size:
                raise ValueError(f"{name} is not as long as it says")
            self._arrays[name] = np.frombuffer(content, dtype, offset=header.tell()).reshape(shape)
        return self._arrays[name]
