"""A picture that is mostly clear, kept as just the pixels that are not.

A pixel is one uint32 with red in its low byte. Red and blue, and then green and alpha, are far
enough apart to be multiplied as a pair.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array

_PAIR = np.uint32(0x00FF00FF)
_HALVES = np.uint32(0x00800080)
_GREEN = np.uint32(0x0000FF00)
_OPAQUE = np.uint32(0xFF000000)


@dataclass(frozen=True, eq=False)
class Sprite:
    places: Array  # Positions in the flattened canvas.
    kept: Array  # How much of the background shows, out of 256.
    red_blue: Array  # The sprite's own share, times 256.
    green: Array

    @classmethod
    def lifted_from(cls, canvas: Array) -> "Sprite | None":
        places = np.flatnonzero(canvas.ravel() > 0x00FFFFFF)
        if not len(places):
            return None
        pixels = canvas.ravel()[places]
        cover = out_of_256(pixels >> 24)
        return cls(places, 256 - cover, *_shares(pixels, cover))

    def blend_onto(self, canvas: Array) -> None:
        flat = canvas.ravel()
        flat[self.places] = _blended(flat.take(self.places), self.kept, self.red_blue, self.green)


def stencil(region: Array, cover: Array, ink: np.uint32) -> Callable[[], None]:
    """A function that paints one colour through a mask whose values run to 256."""
    layer = (256 - cover, *_shares(ink, cover))
    return lambda: np.copyto(region, _blended(region, *layer))


def out_of_256(alpha: Array) -> Array:
    wide = alpha.astype(np.uint32)
    return np.asarray(wide + (wide >> 7))


def _shares(pixels: Array | np.uint32, cover: Array) -> tuple[Array, Array]:
    return (pixels & _PAIR) * cover + _HALVES, (pixels >> 8 & _PAIR) * cover + _HALVES


def _blended(under: Array, kept: Array, red_blue: Array, green: Array) -> Array:
    low: Array = under & _PAIR
    low *= kept
    low += red_blue
    low >>= 8
    low &= _PAIR
    high: Array = under >> 8
    high &= _PAIR
    high *= kept
    high += green
    high &= _GREEN
    low |= high
    low |= _OPAQUE
    return low
