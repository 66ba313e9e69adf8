"""The one road from a file, a PIL image or an array to the pixels that a network gets.

Every picture is first made plain (upright, 8-bit, on white, at most `REDUCED` pixels on its short
side) and then fitted. Plain pixels are (height, width) for grey and (height, width, 3) for colour.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from io import BytesIO
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from nnsim.data.images.handwriting import as_light_strokes
from nnsim.errors import NnsimError
from nnsim.tensors import Array

REDUCED = 224
MAX_PIXELS = 80_000_000
# Pillow knows more, but some of those run other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF", "HEIF")
_TOO_LARGE = f"It has more than the limit of {MAX_PIXELS // 10**6} million pixels."

VIDEO = (
    "It is a video or a sound recording, not a picture. Save a video's frames as pictures, or "
    "play it to a trained model in the window, under Try it."
)
_HEIF_BRANDS = (b"hei", b"hev", b"mif", b"msf")  # after "ftyp", which videos start with too

Fit = Literal["crop", "pad", "stretch"]
Levels = tuple[float, float]
"""The values of a 16-bit picture that become black and white."""
LevelsFor = Callable[[Array], Levels | None]
"""Is shown the values of a picture that has more than 8 bits. None leaves the full range."""


class ImageFormat(NamedTuple):
    """What the network gets of a picture."""

    size: int
    colour: bool
    fit: Fit
    ink: bool

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.size, self.size, 3 if self.colour else 1


@cache
def _formats() -> list[str]:
    with suppress(ImportError):
        import_module("pillow_heif").register_heif_opener()
    Image.init()
    return [name for name in _FORMATS if name in Image.OPEN]


def decoded(content: bytes, side: int = REDUCED, levels_for: LevelsFor | None = None) -> Array:
    """The plain pixels of a picture file."""
    try:
        with Image.open(BytesIO(content), formats=_formats()) as image:
            if image.width * image.height > MAX_PIXELS:
                raise NnsimError(_TOO_LARGE)
            image.draft(None, (side, side))  # a JPEG is then decoded at down to an eighth
            return plain(image, side, levels_for)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise NnsimError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        brand = content[8:11] if content[4:8] == b"ftyp" else b""
        if brand and brand not in (*_HEIF_BRANDS, b"avi", b"crx"):  # AVIF, and Canon's raw photos
            raise NnsimError(VIDEO) from None
        if brand in _HEIF_BRANDS and "HEIF" not in _formats():
            raise NnsimError("HEIC needs one more package: pip install pillow-heif") from None
        raise NnsimError("It is not a picture that nnsim can read.") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise NnsimError(f"It is damaged ({error}).") from None


def plain(
    source: Image.Image | Array, side: int = REDUCED, levels_for: LevelsFor | None = None
) -> Array:
    """As a viewer would show it, and reduced to `side` pixels on its short side."""
    if isinstance(image := source, np.ndarray):
        deep = image.dtype.kind in "ui" and image.dtype.itemsize == 2
        image = _from_array(image, None, levels_for if deep else None)
    if not image.width or not image.height:
        raise NnsimError("The picture has no pixels.")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        image = _from_array(np.asarray(image), None if image.mode == "F" else 65535, levels_for)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    if (scale := side / min(image.size)) < 1:
        size = round(image.width * scale), round(image.height * scale)
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)
    return np.asarray(image)


def _from_array(array: Array, white: int | None, levels_for: LevelsFor | None) -> Image.Image:
    """Without levels, fractions run to 1, 16-bit values to 65535, and other numbers to 255."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise NnsimError(
            f"A picture is an array of numbers, (height, width) or (height, width, 3), unlike "
            f"this one of {array.dtype} with shape {array.shape}."
        )
    if levels_for and (levels := levels_for(array)):
        array, white = (array.astype(np.float64) - levels[0]) / (levels[1] - levels[0]), 1
    if array.dtype != np.uint8:
        fractions = array.dtype.kind in "bf" and not (array > 1).any()
        white = white or (1 if fractions else 65535 if array.dtype == np.uint16 else 255)
        array = (np.nan_to_num(array * (255 / white)).clip(0, 255) + 0.5).astype(np.uint8)
    return Image.fromarray(array)


def value_range(values: Array) -> Levels:
    """The lowest and highest that two neighbouring pixels reach. A lone one may be a hot pixel."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    pairs = [(v[1:], v[:-1]) for v in (values, values.swapaxes(0, 1)) if len(v) > 1]
    low = min(np.maximum(*pair).min() for pair in pairs or [(values, values)])
    high = max(np.minimum(*pair).max() for pair in pairs or [(values, values)])
    return float(min(low, high)), float(max(low, high))


def fitted(pixels: Array, look: ImageFormat) -> Array:
    """Plain pixels as (size, size, channels), still 8-bit."""
    size, filter = (look.size, look.size), Image.Resampling.BILINEAR
    if look.ink:
        pixels = as_light_strokes(pixels, look.size)
    if pixels.shape == (look.shape if look.colour else size):
        return pixels.reshape(look.shape)
    image = Image.fromarray(pixels)
    if look.fit == "crop":
        image = ImageOps.fit(image, size, filter)
    elif look.fit == "stretch":
        image = image.resize(size, filter)
    else:
        image = _padded(image, look.size)
    return np.asarray(image.convert("RGB" if look.colour else "L")).reshape(look.shape)


def _padded(image: Image.Image, size: int) -> Image.Image:
    """The margins take the colour of the picture's own edge, so that they add no false outline."""
    width, height = (max(1, round(side * size / max(image.size))) for side in image.size)
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    pixels = np.atleast_3d(np.asarray(image))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    square = Image.new(image.mode, (size, size), tuple(map(int, np.median(edge, axis=0))))
    square.paste(image, ((size - width) // 2, (size - height) // 2))
    return square


def has_colour(pixels: Array) -> bool:
    """More than the tint that JPEG leaves in a grey picture."""
    return pixels.ndim == 3 and bool(np.ptp(pixels[::2, ::2], axis=2).max() > 12)


def encoded(pixels: Array, exact: bool) -> bytes:
    """As a PNG file or, where it need not be exact, as a JPEG file a fifth the size."""
    file, image = BytesIO(), Image.fromarray(pixels)
    if exact:
        image.save(file, "PNG", compress_level=3)
    else:
        image.save(file, "JPEG", quality=95, subsampling=0)
    return file.getvalue()
