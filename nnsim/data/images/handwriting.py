"""From ink on paper, or a drawing, to light strokes in the middle of a black square.

That is the look of MNIST and its relatives: the mark fits a box of 20 pixels in 28, and its centre
of mass is the square's centre.
"""

import numpy as np
from PIL import Image

from nnsim.tensors import Array

_BOX = 20 / 28
_STROKE = 0.11  # thinner strokes are widened to this share of the mark's longer side
_FAINTEST = 0.12  # less contrast than this is the paper's own grain


def as_light_strokes(pixels: Array, size: int) -> Array:
    """Grey pixels. A picture that has the look already is returned as it is."""
    grey = pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))
    if max(grey.shape) <= max(size, 32) and 2 * np.count_nonzero(grey < 32) > grey.size:
        return pixels
    darkest, ground, lightest = np.percentile(grey, (0.2, 50, 99.8))
    on_black = ground < 64 and lightest - ground > ground - darkest
    mark = _mark(_darkness(255 - grey if on_black else grey))
    if mark is None:
        return np.zeros((size, size), np.uint8)
    if on_black and _is_placed(mark):
        return pixels
    return _centred(_widened(_cropped(mark)), size)


def _darkness(grey: Array) -> Array:
    """How much darker than the paper around it each pixel is, from 0 to 1."""
    from scipy import ndimage

    side = min(grey.shape)
    smooth = ndimage.gaussian_filter(grey.astype(np.float32), side / 250)
    # Closing paints over whatever is narrower than its window, and keeps shadows and slopes.
    reach = max(side // 6, 2)
    framed = np.pad(smooth, reach, mode="edge")
    paper = ndimage.grey_closing(framed, (2 * reach + 1,) * 2)[reach:-reach, reach:-reach]
    return np.asarray((paper - smooth) / np.maximum(paper, 32))


def _mark(darkness: Array) -> Array | None:
    """The strokes at full strength, without specks and grain."""
    from scipy import ndimage

    usual = np.median(darkness)
    peak = np.percentile(darkness, 99.9) - usual
    if peak < _FAINTEST:
        return None
    strength = (((darkness - usual) / peak - 0.25) / 0.55).clip(0, 1)
    blots, _ = ndimage.label(strength > 0, np.ones((3, 3)))
    masses = np.bincount(blots.ravel(), strength.ravel())
    return np.asarray(strength * (masses >= 0.08 * masses.max())[blots], np.float32)


def _cropped(mark: Array) -> Array:
    rows, columns = np.nonzero(mark)
    return mark[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _centre(mark: Array) -> Array:
    """Of mass, as (row, column)."""
    return np.asarray((np.indices(mark.shape) * mark).sum(axis=(1, 2)) / mark.sum())


def _is_placed(mark: Array) -> bool:
    off_centre = np.abs(_centre(mark) / mark.shape - 0.5).max()
    box = max(_cropped(mark).shape) / max(mark.shape)
    return bool(mark.shape[0] == mark.shape[1] and off_centre < 0.05 and abs(box - _BOX) < 0.06)


def _widened(mark: Array) -> Array:
    from scipy import ndimage

    # A long stroke's area is its width times half its outline.
    outline = np.hypot(*np.gradient(np.pad(mark, 2))).sum()
    more = round((_STROKE * max(mark.shape) - 2 * mark.sum() / outline) / 2)
    if more < 1:
        return mark
    distances = ndimage.distance_transform_edt(np.pad(mark, more) < 0.4)
    return np.asarray(distances <= more, np.float32)


def _centred(mark: Array, size: int) -> Array:
    height, width = (max(1, round(side * _BOX * size / max(mark.shape))) for side in mark.shape)
    small = np.asarray(Image.fromarray(mark).resize((width, height), Image.Resampling.HAMMING))
    top, left = np.rint(size / 2 - _centre(small)).astype(int).tolist()
    square = Image.new("L", (size, size))
    square.paste(Image.fromarray((small.clip(0, 1) * 255).astype(np.uint8)), (left, top))
    return np.asarray(square)
