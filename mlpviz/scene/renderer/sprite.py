"""Blend pictures that are mostly clear onto the canvas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.canvas import Canvas

_CLEAR = np.uint32(0x00FFFFFF)  # Alpha is the high byte, so this is the largest clear pixel.
_OPAQUE = np.uint32(0xFF000000)
_EVERY_CHANNEL = np.uint64(0x0001_0001_0001_0001)


class Glaze(NamedTuple):
    """Colour that partly covers some pixels. Each array has a uint16 for every channel."""

    kept: Array  # How much of the background shows, out of 256.
    own: Array  # The colour's share, times 256.

    @classmethod
    def of(cls, colors: Array, alpha: Array) -> "Glaze":
        """From packed pixels and their alphas, which run to 255."""
        wide = alpha.astype(np.uint64)
        cover = ((wide + (wide >> 7)) * _EVERY_CHANNEL).view(np.uint16)
        return cls(256 - cover, (colors | _OPAQUE).view(np.uint8) * cover + 128)

    def over(self, pixels: Array) -> Array:
        channels = pixels.view(np.uint8).astype(np.uint16)
        channels *= self.kept
        channels += self.own
        channels >>= 8
        return channels.astype(np.uint8).view(np.uint32)


@dataclass(frozen=True, eq=False)
class Sprite:
    """Only the pixels that are not clear, by their positions in the flattened canvas."""

    solid_places: Array
    solid: Array
    glazed_places: Array
    glaze: Glaze

    @classmethod
    def lifted_from(cls, pixels: Array) -> "Sprite | None":
        """Take what is drawn on a clear canvas, and leave it clear again."""
        flat = pixels.ravel()
        rows = np.flatnonzero(pixels.max(axis=1) > _CLEAR)
        if not len(rows):
            return None
        places = np.flatnonzero(pixels[rows[0] : rows[-1] + 1] > _CLEAR) + rows[0] * pixels.shape[1]
        colors = flat[places]
        flat[places] = 0
        is_solid = colors >= _OPAQUE
        glazed = colors[~is_solid]
        return cls(
            places[is_solid], colors[is_solid], places[~is_solid], Glaze.of(glazed, glazed >> 24)
        )

    @classmethod
    def joined(cls, sprites: Sequence["Sprite"]) -> "Sprite":
        """One for several that do not overlap."""
        parts = [(s.solid_places, s.solid, s.glazed_places, *s.glaze) for s in sprites]
        solid_places, solid, glazed_places, *glaze = map(np.concatenate, zip(*parts, strict=True))
        return cls(solid_places, solid, glazed_places, Glaze(*glaze))

    def blend_onto(self, canvas: Canvas) -> None:
        flat = canvas.pixels.ravel()
        flat[self.glazed_places] = self.glaze.over(flat.take(self.glazed_places))
        flat[self.solid_places] = self.solid
