"""The encoding of pictures: pixels in, once they have the network's size."""

import numpy as np

from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.images.pixels import REDUCED
from nnsim.project.export.onnx.builder import BATCH, Builder
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.targets import answer
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT

_FITS = {
    "crop": "Cut the largest square from its middle, and resize that",
    "stretch": "Squeeze it",
    "pad": "Put it in the middle of a square of its edge's median colour, and resize that",
}


def images(b: Builder, encoding: ImageEncoding, model: Model) -> None:
    size, channels = encoding.size, "red, green and blue" if encoding.colour else "grey"
    holds = f"Rows from the top, of pixels from the left, in {channels} from 0 to 255."
    pixels = b.input("pixels", np.uint8, (BATCH, *encoding.look.shape), holds)
    answer(b, model, {MAIN_INPUT: Flow(b("Mul", b.cast(pixels, np.float32), 1 / 255))})

    b.settings |= encoding.model_dump(include={"size", "colour", "fit", "ink", "box"})
    b.settings["reduced"] = reduced = max(REDUCED, size)
    if encoding.box != (0, 0, 1, 1):
        shares = ", ".join(f"{share:.1%}" for share in encoding.box)
        b.outside.append(f"Crop a camera's frame to the box {shares} (left, top, right, bottom).")
    b.outside.append(
        f"Decode each picture, upright and on white, and reduce it to {reduced} pixels on its "
        "short side if it is larger."
    )
    if encoding.levels:
        b.settings["levels"] = low, high = encoding.levels
        b.outside.append(
            f"Scale a 16-bit picture so that {low:g} becomes 0 and {high:g} becomes 255, and clip."
        )
    if encoding.ink:
        b.outside.append(
            "Turn handwriting into light strokes on black, filling 20/28 of a square, with "
            "their centre of mass in the middle. Leave a picture that is like that already."
        )
    b.outside.append(f"{_FITS[encoding.fit]} to {size}×{size} (bilinear), in {channels}.")
