"""The patches that a window sees as it slides over pictures of (batch, height, width, channels).

Patches are never copied out. Counting along the flat array, number t of patch p lies at
`corners[p] + taps[t]`, so two small tables stand for the whole matrix of patches.
"""

import numpy as np

from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call, as_flat, kernel
from nnsim.tensors import Array, Rows, TensorSpec


def picture_shape(title: str, spec: TensorSpec) -> tuple[int, ...]:
    if not spec.is_picture:
        gets = f"a list of {spec} numbers" if len(spec.shape) == 1 else str(spec)
        raise NnsimError(f"{title} works on pictures, but gets {gets}.")
    return spec.shape


def places(
    title: str, spec: TensorSpec, size: int, stride: int, padding: int = 0
) -> tuple[int, int]:
    """How many times a window fits down and across."""
    height, width = (side + 2 * padding for side in picture_shape(title, spec)[:2])
    if size > min(height, width):
        raise NnsimError(
            f"{title} looks at {size}×{size} pixels at a time, but the picture here is only "
            f"{height}×{width}. Use a smaller size, larger pictures or less pooling before it."
        )
    return (height - size) // stride + 1, (width - size) // stride + 1


def _grid(*axes: tuple[int, int], start: int = 0) -> Rows:
    """Every sum of one multiple from each axis, given as (count, spacing)."""
    offsets = np.array([start], np.int64)
    for count, spacing in axes:
        offsets = np.add.outer(offsets, np.arange(count) * spacing).flatten()
    return offsets


def corners(pictures: Array, out: Array, stride: int) -> Rows:
    """Where the patch of each pixel of `out` starts."""
    (batch, height, width, channels), (down, across) = pictures.shape, out.shape[1:3]
    line = width * channels
    return _grid((batch, height * line), (down, stride * line), (across, stride * channels))


def taps(pictures: Array, height: int, width: int, depth: int = 1) -> Rows:
    """From a patch's corner to the first `depth` channels of each of its pixels."""
    *_, across, channels = pictures.shape
    return _grid((height, across * channels), (width, channels), (depth, 1))


@kernel
def _copy_lines(source: Array, starts: Rows, out: Array, out_starts: Rows, length: int) -> None:
    for line in range(len(starts)):
        part, into = source[starts[line] :], out[out_starts[line] :]
        for j in range(length):
            into[j] = part[j]


def copy_middle(source: Array, out: Array) -> Call:
    """Copy pictures into the middle of larger ones, or out of it."""
    batch, height, width, channels = min(source.shape, out.shape)

    def starts(pictures: Array) -> Rows:
        line, margin = pictures.shape[2] * channels, (pictures.shape[1] - height) // 2
        return _grid((batch, pictures[0].size), (height, line), start=margin * (line + channels))

    length = width * channels
    return _copy_lines.bind(as_flat(source), starts(source), as_flat(out), starts(out), length)
