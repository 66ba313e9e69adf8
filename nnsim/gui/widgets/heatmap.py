"""Arrays of signed numbers as pictures, in the theme's negative and positive pair."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor, QImage

from nnsim.gui.shell.theme import Colours, colours, mix

_STEPS = 127  # shades each side of zero, so that a pixel is one byte


def heat_map(values: ArrayLike, limit: float | None = None, *, gaps: bool = False) -> QImage:
    """One pixel for each value of a 2-D array, at full colour from ±`limit` on.

    The limit is the largest size in the array unless given. What is not finite shows as zero,
    except that with `gaps`, NaN is left clear.
    """
    given = np.atleast_2d(np.asarray(values, np.float64))
    array = np.nan_to_num(given, posinf=0, neginf=0)
    limit = limit or float(np.abs(array).max(initial=0)) or 1.0
    shades = np.rint((np.clip(array / limit, -1, 1) + 1) * _STEPS).astype(np.uint8)
    if gaps:
        shades[np.isnan(given)] = 2 * _STEPS + 1
    height, width = shades.shape
    pixels = shades.tobytes()
    image = QImage(pixels, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([*_shades(colours()), 0])
    # Converting also copies the pixels, which the first image only borrows.
    return image.convertToFormat(QImage.Format.Format_ARGB32)


@cache
def _shades(c: Colours) -> list[int]:
    return [
        QColor(mix(c.window, c.negative if step < 0 else c.positive, abs(step) / _STEPS)).rgb()
        for step in range(-_STEPS, _STEPS + 1)
    ]
