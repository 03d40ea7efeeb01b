"""The pixels that frames are drawn on, and pictures that are blended onto them."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from mlpviz.base.arrays import Array

_CLEAR = np.uint32(0x00FFFFFF)  # Alpha is the high byte, so this is the largest clear pixel.
_OPAQUE = np.uint32(0xFF000000)
_EVERY_CHANNEL = np.uint64(0x0001_0001_0001_0001)


class Canvas(NamedTuple):
    """An Agg renderer, and its memory as an array."""

    agg: RendererAgg
    pixels: Array  # Agg's own memory, as one uint32 for each pixel with red in its low byte.

    @classmethod
    def like(cls, figure: Figure) -> "Canvas":
        width, height = (int(side + 1e-6) for side in figure.bbox.size)
        agg = RendererAgg(width, height, figure.dpi)
        return cls(agg, np.asarray(agg.buffer_rgba()).view(np.uint32)[..., 0])


class Canvases:
    """A pool of canvases. One is used again once nothing refers to the frame drawn on it."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._free: list[Canvas] = []

    def frame(self, draw: Callable[[Canvas], None]) -> Array:
        """A (height, width, 4) array that the caller may keep."""
        canvas = self._free.pop() if self._free else Canvas.like(self._figure)
        draw(canvas)
        frame = np.asarray(canvas.agg.buffer_rgba())
        weakref.finalize(frame.base, self._free.append, canvas)  # Slices keep the base alive too.
        return frame


class Blend(NamedTuple):
    """Colour that partly covers some pixels. Each array has a uint16 for every channel."""

    kept: Array  # How much of the background shows, out of 256.
    own: Array  # The colour's share, times 256.

    @classmethod
    def of(cls, colors: Array, alpha: Array) -> "Blend":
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
    """A picture that is mostly clear, as its other pixels and their places in the flat canvas."""

    solid_places: Array
    solid: Array
    blended_places: Array
    blend: Blend

    @classmethod
    def taken_from(cls, pixels: Array) -> "Sprite | None":
        """Take what is drawn on a clear canvas, and leave it clear again."""
        flat = pixels.ravel()
        rows = np.flatnonzero(pixels.max(axis=1) > _CLEAR)
        if not len(rows):
            return None
        places = np.flatnonzero(pixels[rows[0] : rows[-1] + 1] > _CLEAR) + rows[0] * pixels.shape[1]
        colors = flat[places]
        flat[places] = 0
        is_solid = colors >= _OPAQUE
        blended = colors[~is_solid]
        return cls(
            places[is_solid], colors[is_solid], places[~is_solid], Blend.of(blended, blended >> 24)
        )

    def blend_onto(self, canvas: Canvas) -> None:
        flat = canvas.pixels.ravel()
        flat[self.blended_places] = self.blend.over(flat.take(self.blended_places))
        flat[self.solid_places] = self.solid
