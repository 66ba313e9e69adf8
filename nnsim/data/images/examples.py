"""Encoded pictures. They stay 8-bit, and are scaled to 0..1 and varied one batch at a time."""

import math
from dataclasses import dataclass

import numpy as np

from nnsim.jit.kernels import Call, formula, kernel
from nnsim.tensors import MAIN_INPUT, Array, Batch, DataSpec, Rows, as_rows, copy_targets

SHIFT, ZOOM, TURN, LIGHT = 0.1, 0.15, math.radians(10), 0.2  # the most, either way, at strength 1


@kernel
def _scale(pixels: Array, rows: Rows, out: Array) -> None:
    for i in range(len(rows)):
        picture, into = pixels[rows[i]], out[i]
        for j in range(len(picture)):
            into[j] = np.float32(picture[j]) * np.float32(1 / 255)


@formula
def _draw(state: Array) -> float:
    """Evenly from -1 to 1, by Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(state[0] >> np.uint64(40)) / 2**23 - 1


@kernel
def _vary(
    pixels: Array, rows: Rows, strength: float, mirror: int, state: Array, out: Array
) -> None:
    """Each pixel is blended from the four around a shifted, zoomed and turned place."""
    size, channels = pixels.shape[1], pixels.shape[3]
    middle, last = (size - 1) / 2, np.float32(size - 1.001)
    for i in range(len(rows)):
        picture, into = pixels[rows[i]], out[i]
        turn, zoom = strength * TURN * _draw(state), math.exp(strength * ZOOM * _draw(state))
        cos, sin = zoom * math.cos(turn), zoom * math.sin(turn)
        centre_x = middle + strength * SHIFT * size * _draw(state)
        centre_y = middle + strength * SHIFT * size * _draw(state)
        light = np.float32(math.exp(strength * LIGHT * _draw(state)) / 255)
        way = -1.0 if mirror and _draw(state) < 0 else 1.0
        step_x, step_y = np.float32(way * cos), np.float32(way * sin)
        for y in range(size):
            start_x = np.float32(centre_x - middle * step_x - (y - middle) * sin)
            start_y = np.float32(centre_y - middle * step_y + (y - middle) * cos)
            for x in range(size):
                from_x = min(max(start_x + np.float32(x) * step_x, np.float32(0)), last)
                from_y = min(max(start_y + np.float32(x) * step_y, np.float32(0)), last)
                left, top = np.uint32(from_x), np.uint32(from_y)
                right, bottom = left + np.uint32(1), top + np.uint32(1)
                across, down = from_x - np.float32(left), from_y - np.float32(top)
                for c in range(channels):
                    a, b = np.float32(picture[top, left, c]), np.float32(picture[top, right, c])
                    upper = a + across * (b - a)
                    a = np.float32(picture[bottom, left, c])
                    lower = a + across * (np.float32(picture[bottom, right, c]) - a)
                    into[y, x, c] = min((upper + down * (lower - upper)) * light, np.float32(1))


@dataclass(frozen=True, eq=False)
class ImageExamples:
    specs: DataSpec
    pixels: Array  # (pictures, size, size, channels), 8-bit
    targets: Array | None
    strength: float = 0.0  # of the variation, where `specs.augmented`
    mirror: bool = False

    def __len__(self) -> int:
        return len(self.pixels)

    def fill(self, batch: Batch) -> list[Call]:
        calls, out = [], batch.inputs.get(MAIN_INPUT)
        if out is not None and batch.rng is not None and self.specs.augmented:
            state = batch.rng.integers(2**63, size=1, dtype=np.uint64)
            varying = float(self.strength), int(self.mirror), state
            calls.append(_vary.bind(self.pixels, batch.rows, *varying, out))
        elif out is not None:
            calls.append(_scale.bind(as_rows(self.pixels), batch.rows, as_rows(out)))
        return calls + copy_targets(self.targets, batch)


def variations(picture: Array, strength: float, mirror: bool, count: int, seed: int) -> Array:
    """What training would see of one fitted picture: (count, size, size, channels), 8-bit."""
    out = np.empty((count, *picture.shape), np.float32)
    state = np.random.default_rng(seed).integers(2**63, size=1, dtype=np.uint64)
    rows = np.zeros(count, np.int64)
    _vary(np.array(picture[None]), rows, float(strength), int(mirror), state, out)
    return (out * 255 + 0.5).astype(np.uint8)
