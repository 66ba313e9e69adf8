"""Between Qt's images and the arrays and Pillow images that the rest of nnsim works with."""

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from nnsim.tensors import Array


def to_qimage(pixels: Array | Image.Image) -> QImage:
    """From 8-bit (height, width), or (height, width, channels) with 1, 3 or 4 channels."""
    array = np.atleast_3d(np.asarray(pixels, np.uint8))
    height, width, channels = array.shape
    formats = QImage.Format
    format = {1: formats.Format_Grayscale8, 3: formats.Format_RGB888, 4: formats.Format_RGBA8888}
    borrowed = array.tobytes()
    return QImage(borrowed, width, height, width * channels, format[channels]).copy()


def to_picture(image: QImage) -> Image.Image:
    """Keeps transparency, which the model's encoding deals with as it does for a file."""
    clear = image.hasAlphaChannel()
    image = image.convertToFormat(
        QImage.Format.Format_RGBA8888 if clear else QImage.Format.Format_RGBX8888
    )
    mode, layout = ("RGBA", "RGBA") if clear else ("RGB", "RGBX")
    size = image.width(), image.height()
    return Image.frombytes(mode, size, image.constBits(), "raw", layout, image.bytesPerLine())
