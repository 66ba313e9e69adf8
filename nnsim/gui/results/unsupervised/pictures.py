"""Pictures side by side, each pixel a sharp square."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.gui.pictures.convert import to_qimage
from nnsim.tensors import Array

_SIDE, _GAP, _BETWEEN = 48, 2, 10


def as_images(values: Array, shape: tuple[int, ...]) -> list[QImage]:
    """From rows of numbers in 0..1."""
    pixels = np.nan_to_num(values).clip(0, 1).reshape(-1, *shape) * 255 + 0.5
    return [to_qimage(picture) for picture in pixels]


class Pairs(QWidget):
    """As many as there is room for, each original above its copy."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Original pictures, each above its reconstruction")
        self.pairs: list[tuple[QImage, QImage]] = []

    def show_pairs(self, originals: list[QImage], copies: list[QImage]) -> None:
        self.pairs = list(zip(originals, copies, strict=True))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        wide, high = _SIDE + 2 * _GAP, 2 * _SIDE + _GAP + _BETWEEN
        across, down = max(self.width() // wide, 1), max((self.height() + _BETWEEN) // high, 1)
        with QPainter(self) as painter:
            for place, pair in enumerate(self.pairs[: across * down]):
                for level, image in enumerate(pair):
                    top = place // across * high + level * (_SIDE + _GAP)
                    painter.drawImage(QRectF(place % across * wide, top, _SIDE, _SIDE), image)
