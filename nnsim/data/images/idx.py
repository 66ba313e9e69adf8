"""IDX, the format of MNIST: one file of pictures, and one of labels beside it."""

import gzip
import re
import struct
import zlib
from collections.abc import Callable
from io import BytesIO
from math import prod

import numpy as np

from nnsim.data.folders import check_count
from nnsim.data.images.pictures import MAX_HELD
from nnsim.data.images.pixels import MAX_PIXELS
from nnsim.errors import NnsimError
from nnsim.tensors import Array

PICTURES, LABELS = b"\0\0\x08\x03", b"\0\0\x08\x01"  # 8-bit values, in three dimensions or in one
_GZIP = b"\x1f\x8b"


def holds_pictures(start: bytes) -> bool:
    """By a file's first thousand bytes."""
    try:
        head = zlib.decompressobj(31).decompress(start, 4) if start.startswith(_GZIP) else start
    except zlib.error:
        return False
    return head.startswith(PICTURES)


def is_named_as_pictures(name: str) -> bool:
    return bool(re.search(r"idx3[-.]ubyte(\.gz)?$", name, re.IGNORECASE))


def labels_name(name: str, exists: Callable[[str], bool]) -> str | None:
    """`train-labels-idx1-ubyte` for `train-images-idx3-ubyte`; either may be gzipped."""
    folder, slash, own = name.rpartition("/")
    stem = folder + slash + own.removesuffix(".gz").replace("images", "labels")
    stem = re.sub(r"idx3(?=[^/]*$)", "idx1", stem)
    return next((each for each in (stem, stem + ".gz") if each != name and exists(each)), None)


def read_idx(content: bytes, magic: bytes, name: str) -> Array:
    file = (
        gzip.GzipFile(fileobj=BytesIO(content)) if content.startswith(_GZIP) else BytesIO(content)
    )
    try:
        if file.read(4) != magic:
            raise NnsimError(f"{name} is not an IDX file of the kind that its name says.")
        shape = struct.unpack(f">{magic[3]}I", file.read(4 * magic[3]))
        check_count(shape[0])
        if prod(shape[1:]) > MAX_PIXELS:
            raise NnsimError(f"{name} has pictures past the limit of {MAX_PIXELS:,} pixels.")
        if prod(shape) > MAX_HELD:
            raise NnsimError(f"{name} holds more than the limit of {MAX_HELD / 1e9:g} GB.")
        if not prod(shape):
            raise NnsimError(f"{name} is empty.")
        return np.frombuffer(file.read(prod(shape)), np.uint8).reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error, struct.error):
        raise NnsimError(f"{name} is damaged or cut short.") from None
