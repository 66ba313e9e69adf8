"""Finding near-copies, such as a burst of photos, or one picture saved again smaller or brighter.

Pictures are compared as thumbnails. Their distance is 1 minus the correlation of their detail at
the best of 49 small shifts: about 0.02 within a burst, and 0.4 between two different photos.
"""

from functools import cache

import numpy as np
from PIL import Image

from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Rows

SIDE = 16  # of a thumbnail
_SAME, _NEAR, _APART = 0.04, 0.12, 0.2  # distances
_SAMPLE = 150  # pictures that the guess looks for copies of
_NEIGHBOURS = 12  # that each picture is compared with
_AT_ONCE = 256


def thumbnails(pixels: Array, count: int = 1) -> Array:
    """(count, 1 or 3, SIDE * SIDE), 8-bit, of that many pictures that lie one above another."""
    small = Image.fromarray(pixels).resize((SIDE, SIDE * count), Image.Resampling.BILINEAR)
    return np.asarray(small).reshape(count, SIDE * SIDE, -1).transpose(0, 2, 1)


def has_near_copies(thumbs: Array, classes: Rows) -> bool:
    """Whether enough of these pictures have near-copies to flatter a random split.

    Two photos that match are copies. Digits and simple drawings match by chance, so those count
    only if all the other pictures are far off. A whole class that looks alike is no burst.
    """
    if len(thumbs) < 4:
        return False
    sample = np.random.default_rng(0).permutation(len(thumbs))[:_SAMPLE]
    # Each of the nearest, and ever fewer of the others, so that a long burst's end is seen too.
    ranks = np.unique(np.geomspace(1, min(len(thumbs) - 1, 2000), 120).round().astype(int)) - 1
    outlines = _outlines(thumbs)
    unlike = -outlines[sample] @ outlines.T
    unlike[np.arange(len(sample)), sample] = np.inf
    nearest = np.argpartition(unlike, ranks[-1])[:, : ranks[-1] + 1]
    order = np.take_along_axis(unlike, nearest, 1).argsort(axis=1)[:, ranks]
    distances = _distances(thumbs, sample, np.take_along_axis(nearest, order, 1))
    copies = (distances < _NEAR) @ np.diff(ranks, prepend=-1)
    few = copies / np.bincount(classes)[classes[sample]]

    distances.sort(axis=1)
    inner, outer = distances[:, :-1], distances[:, 1:]
    isolated = ((inner < _NEAR) & (outer > np.maximum(3 * inner, _APART))).any(axis=1)
    photos = _is_detailed(thumbs[sample]) & (distances[:, 0] < _SAME)
    return bool(np.mean(photos & (few < 1 / 2)) >= 0.03 or np.mean(isolated & (few < 1 / 4)) >= 0.3)


def near_copy_groups(thumbs: Array, classes: Rows, on_progress: OnProgress = silent) -> Rows:
    """For each picture, the first row among its near-copies, theirs, and so on."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, rows = len(thumbs), np.arange(len(thumbs))
    if count < 2:
        return rows
    others, distances = _neighbours(thumbs, on_progress)
    own = np.broadcast_to(rows[:, None], others.shape)
    # Two pictures that each have far closer copies are from two bursts that look alike.
    closest = distances.min(axis=1)
    limits = np.clip(8 * np.maximum(closest[own], closest[others]), _SAME, _NEAR)
    # Look-alikes chain into a giant group. Its links are tightened until it falls apart.
    most = np.minimum(np.bincount(classes)[classes] // 2, max(count // 20, 200)).clip(2)
    while True:
        near = (distances < limits) & (limits > 1e-4)
        links = coo_array((np.ones(near.sum()), (own[near], others[near])), shape=(count, count))
        groups = connected_components(links, directed=False)[1]
        sizes = np.bincount(groups)
        giant = sizes > np.bincount(groups, most) / sizes
        if not giant.any():
            return np.unique(groups, return_index=True)[1][groups].astype(np.int64)
        limits[giant[groups]] /= 2


def _neighbours(thumbs: Array, on_progress: OnProgress) -> tuple[Rows, Array]:
    """The likeliest copies of each picture, and their distances: both (pictures, neighbours)."""
    from scipy.spatial import KDTree

    outlines = _outlines(thumbs)
    points = outlines @ np.linalg.eigh(outlines.T @ outlines)[1][:, -20:]  # principal components
    tree, others, distances = KDTree(points), [], []
    for start in range(0, len(thumbs), _AT_ONCE):
        on_progress("Looking for near-copies", start / len(thumbs))
        rows = np.arange(start, min(start + _AT_ONCE, len(thumbs)))
        nearest = tree.query(points[rows], min(_NEIGHBOURS + 1, len(thumbs)), eps=1.5)[1]
        others.append(np.asarray(nearest, np.int64))
        found = _distances(thumbs, rows, others[-1])
        distances.append(np.where(others[-1] == rows[:, None], np.inf, found))
    return np.concatenate(others), np.concatenate(distances)


def _distances(thumbs: Array, rows: Rows, others: Rows) -> Array:
    """From each of `rows` to each of its `others`, which are (rows, neighbours)."""
    shifts, places = np.arange(-1.5, 2, 0.5), np.arange(2.0, SIDE - 2)
    moved = tuple((shifts[:, None] + places).ravel())
    # The detail at every half pixel holds all the shifts: (rows, channels, y, 12, x, 12).
    own = _detail(thumbs[rows], moved).reshape(len(rows), -1, *(len(shifts), len(places)) * 2)
    own = own.transpose(0, 2, 4, 1, 3, 5).reshape(len(rows), len(shifts) ** 2, -1)
    theirs = _detail(thumbs[others], tuple(places)).reshape(*others.shape, -1)
    return np.asarray(1 - (_unit(own) @ _unit(theirs).transpose(0, 2, 1)).max(axis=1))


def _outlines(thumbs: Array) -> Array:
    """So coarse that a small shift hardly changes them: (pictures, channels * 25)."""
    places = tuple(np.linspace(2, SIDE - 3, 5))
    pieces = np.array_split(thumbs, len(thumbs) // 4096 + 1)
    return np.concatenate([_unit(_detail(p, places, 2.5).reshape(len(p), -1)) for p in pieces])


def _detail(thumbs: Array, places: tuple[float, ...], blur: float = 1) -> Array:
    """A difference of Gaussians at each pair of `places`. It leaves out brightness and shading."""
    flat = thumbs.reshape(-1, SIDE * SIDE).astype(np.float32)
    flat -= flat[:, :1].copy()  # so that a blank picture gives exact zeros
    return np.asarray(flat @ _filters(places, blur)).reshape(*thumbs.shape[:-1], -1)


@cache
def _filters(places: tuple[float, ...], blur: float) -> Array:
    def gaussian(sigma: float) -> Array:
        weights = np.exp(-0.5 * ((np.arange(SIDE)[:, None] - places) / sigma) ** 2)
        return np.kron(*[weights / weights.sum(axis=0)] * 2)

    return (gaussian(0.6 * blur) - gaussian(3 * blur)).astype(np.float32)


def _unit(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return np.asarray(vectors / (lengths[..., None] + np.float32(1e-3)))


def _is_detailed(thumbs: Array) -> Array:
    """Neither a mark on a plain ground, nor a pattern as simple as stripes or a gradient."""
    grey = thumbs.mean(axis=1)
    ground = np.abs(grey - np.median(grey, axis=1, keepdims=True)) < 0.2 * grey.std(1)[:, None]
    detail = _detail(thumbs, tuple(np.arange(SIDE))).reshape(len(thumbs), -1, SIDE)
    energy = np.linalg.svd(detail, compute_uv=False) ** 2
    return np.asarray((ground.mean(axis=1) < 0.4) & (energy[:, 2:].sum(1) > 0.08 * energy.sum(1)))
