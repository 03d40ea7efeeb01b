"""Paint thin lines with flat ends, such as a mesh, in a compiled loop. Agg is much slower."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint8, uint64  # An unsigned index needs no check for a negative value.

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled
from mlpviz.scene.renderer.blending import mixed, share_of
from mlpviz.scene.renderer.sprite import Canvas
from mlpviz.style.color import opaque

_WIDEST = 3  # In pixels. On a wider line, a gap would show at each corner.


def can_stroke(gc: Any, width: float) -> bool:
    """Whether a line of this style is no more than a rectangle along each of its pieces."""
    is_flat = (gc.get_capstyle(), gc.get_joinstyle()) == ("butt", "bevel")
    return is_flat and width <= _WIDEST and gc.get_snap() is False and gc.get_dashes()[1] is None


def stroker(gc: Any, width: float, clip: Array) -> Callable[[Canvas, Array], None]:
    """A function that paints a line in this style, from its points in pixels."""
    *ink, opacity = gc.get_rgb()
    color, (left, top, right, bottom) = int(opaque(np.array(ink))), clip
    covers = np.zeros((max(bottom - top, 0), max(right - left, 0)), uint8)
    return lambda canvas, points: _stroke(
        canvas.pixels[top:, left:], covers, points - (left, top), width, color, opacity
    )


@compiled
def _stroke(
    pixels: Array, covers: Array, points: Array, width: float, color: int, opacity: float
) -> None:
    """The first pass adds up how much of each pixel is covered. The second paints and clears that.

    So a pixel that two pieces share is painted once.
    """
    reach = width / 2 + 0.5
    for is_painting in (False, True):
        for index in range(len(points) - 1):
            x, y = points[index, 0] - 0.5, points[index, 1] - 0.5
            dx, dy = points[index + 1, 0] - 0.5 - x, points[index + 1, 1] - 0.5 - y
            length = math.sqrt(dx * dx + dy * dy)
            if not 1e-9 < length < 1e15:  # So it is not NaN either.
                continue
            ux, uy = dx / length, dy / length
            slope, half = (ux / uy, reach / abs(uy)) if abs(uy) > 1e-9 else (0.0, 1e16)
            low, high = min(dx, 0) - reach, max(dx, 0) + reach
            top, bottom = math.ceil(y + min(dy, 0) - reach), math.ceil(y + max(dy, 0) + reach)
            for row in range(max(top, 0), min(bottom, len(covers))):
                down = row - y
                first = math.ceil(x + max(slope * down - half, low))
                last = math.ceil(x + min(slope * down + half, high))
                for column in range(max(first, 0), min(last, covers.shape[1])):
                    at = uint64(row), uint64(column)
                    if is_painting:
                        pixels[at] = mixed(pixels[at], color, share_of(int(covers[at] * opacity)))
                        covers[at] = 0
                        continue
                    along, aside = (column - x) * ux + down * uy, (column - x) * uy - down * ux
                    lengthwise = min(along + 0.5, length) - max(along - 0.5, 0)
                    across = min(reach - abs(aside), width, 1)
                    cover = max(lengthwise, 0) * max(across, 0)
                    covers[at] = uint8(min(covers[at] + 255 * cover + 0.5, 255))
