"""Each frame as the pixels that differ from the frame before."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.export.palette import CLEAR, Palette, packed
from mlpviz.export.take import Take


class Patch(NamedTuple):
    left: int
    top: int
    picture: Image.Image  # In the film's palette; clear where the screen is already right.


class Screen:
    """What a viewer has on show.

    After each patch, every pixel is the palette's nearest colour to the frame's own. Nothing is
    left over from earlier frames, so a moving line leaves no trail.
    """

    def __init__(self, take: Take) -> None:
        self._palette = Palette.of(take)
        self.color_table = self._palette.colors.tobytes().ljust(3 * 256, b"\0")
        self._shape = take.size[::-1]
        self._source = np.zeros(take.size[0] * take.size[1], "<u4")  # Unlike any opaque pixel.
        self._shown = np.full(len(self._source), CLEAR, np.uint8)

    def show(self, frame: Array, whole: bool = False) -> Patch:
        """The patch that leads to this frame. A whole one needs nothing under it."""
        pixels = packed(frame)
        moved = np.flatnonzero(pixels != self._source)
        before, self._source = self._shown.copy(), pixels
        self._shown[moved] = self._palette.indices(pixels[moved])
        shown = self._shown.reshape(self._shape)
        if whole:
            return Patch(0, 0, self._picture(shown.copy()))
        changed = shown != before.reshape(self._shape)
        rows, columns = _span(changed.any(axis=1)), _span(changed.any(axis=0))
        # CLEAR has every bit set, and so has False - 1.
        indices = shown[rows, columns] | (changed[rows, columns].view(np.uint8) - 1)
        return Patch(columns.start, rows.start, self._picture(indices))

    def _picture(self, indices: Array) -> Image.Image:
        picture = Image.fromarray(indices)
        picture.putpalette(self.color_table)
        picture.info["transparency"] = CLEAR
        return picture


def _span(changed: Array) -> slice:
    """From the first change to the last, starting on an even pixel as WebP demands."""
    places = np.flatnonzero(changed)
    return slice(int(places[0]) // 2 * 2, int(places[-1]) + 1) if len(places) else slice(0, 1)
