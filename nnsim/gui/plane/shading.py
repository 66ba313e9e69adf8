"""The colours of classes and numbers, for the points and for the regions under them."""

import numpy as np
from PySide6.QtGui import QColor, QImage

from nnsim.data.targets import Answer, ClassTarget
from nnsim.gui.pictures.convert import to_qimage
from nnsim.gui.plane.scene import Scene
from nnsim.gui.shell.theme import Colours
from nnsim.tensors import Array

_FAINTEST, _FULLEST = 0.06, 0.42  # how much of its colour a region has: unsure, and sure


def class_colour(index: int, c: Colours) -> QColor:
    """The first two are the colours of negative and positive, as a lone output neuron has them."""
    named = (c.negative, c.positive, *c.series[2:])
    if index < len(named):
        return QColor(named[index])
    return QColor.fromHslF(index * 0.618 % 1, 0.6, 0.4 + 0.12 * (index % 3))


def point_colours(scene: Scene, c: Colours) -> Array:
    """(rows, 3), from 0 to 255."""
    known = ~np.isnan(scene.truth)
    if scene.curve:
        colours = np.tile(_rgb(c.positive), (len(known), 1))
    elif scene.classes:
        colours = _palette(len(scene.classes), c)[np.nan_to_num(scene.truth).astype(np.int64)]
    else:
        colours = _shades(scene, np.nan_to_num(scene.truth), c, c.faint, 1.0)
    return np.where(known[:, None], colours, _rgb(c.muted))


def regions(scene: Scene, answer: Answer, shape: tuple[int, int], c: Colours) -> QImage:
    """One pixel for each cell, paler where the network is less sure."""
    target, probs = answer.target, answer.probs
    if not isinstance(target, ClassTarget) or probs is None:
        return to_qimage(_shades(scene, answer.values, c, c.panel, 0.6).reshape(*shape, 3))
    if probs.shape[1] == 2:
        lead = probs[:, 1] - target.threshold
        room = np.where(lead < 0, target.threshold, 1 - target.threshold)
        lead = np.abs(lead) / np.maximum(room, 1e-6)
    else:
        lead = np.diff(np.partition(probs, -2, axis=1)[:, -2:])[:, 0]
    places = {name: index for index, name in enumerate(scene.classes)}
    own = [places.get(name, len(places)) for name in target.classes]
    colours = _palette(len(places) + 1, c)[own][answer.values]
    pixels = _tinted(colours, _FAINTEST + (_FULLEST - _FAINTEST) * lead, c.panel)
    return to_qimage(pixels.reshape(*shape, 3))


def _shades(scene: Scene, values: Array, c: Colours, middle: str, strength: float) -> Array:
    """From the negative colour at the data's lowest to the positive one at its highest."""
    known = scene.truth[~np.isnan(scene.truth)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    signed = np.clip(2 * (values - low) / (high - low or 1) - 1, -1, 1)
    return _tinted(_palette(2, c)[(signed > 0).astype(np.int64)], strength * np.abs(signed), middle)


def _tinted(colours: Array, shares: Array, base: str) -> Array:
    return np.asarray(_rgb(base) + (colours - _rgb(base)) * shares[:, None])


def _palette(count: int, c: Colours) -> Array:
    return np.array([_rgb(class_colour(index, c).name()) for index in range(count)])


def _rgb(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)
