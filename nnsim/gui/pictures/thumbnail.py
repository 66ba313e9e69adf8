"""Small copies of pictures, for lists."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from nnsim.data.images.pictures import Picture
from nnsim.errors import NnsimError
from nnsim.gui.pictures.convert import to_qimage

SIDE = 112  # sharp at 200%


@lru_cache(256)
def thumbnail(picture: Picture) -> QImage:
    """Null if the picture's file has gone since it was read."""
    try:
        image = to_qimage(picture.reduced())
    except (NnsimError, OSError):
        return QImage()
    return image.scaled(
        SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
