"""Compiled loops that paint on a canvas. Importing it loads numba.

A pixel is one uint32, with red in its low byte and alpha in its high one.
"""

import math

from numpy import uint32, uint64  # An unsigned index needs no check for a negative value.

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled

OPAQUE = 0xFF000000
WHOLE = 256  # The share that is all of a colour, and the steps from one pixel to the next.


@compiled
def blend_runs(pixels: Array, runs: Array, colors: Array) -> None:
    """Lay colours, each by its own alpha, over runs of the flat canvas: a start and an end each."""
    index = uint64(0)
    for run in range(len(runs)):
        start, count = runs[run, 0], runs[run, 1] - runs[run, 0]
        for step in range(count):
            place, color = start + uint64(step), colors[index + uint64(step)]
            pixels[place] = mixed(pixels[place], color | OPAQUE, share_of(color >> 24))
        index += count


@compiled
def stamp(pixels: Array, alpha: Array, left: int, top: int, color: int) -> None:
    """Lay one colour through a mask that lies wholly on the canvas."""
    for row in range(len(alpha)):
        target = pixels[top + row, left:]
        for column in range(alpha.shape[1]):
            target[column] = mixed(target[column], color, share_of(alpha[row, column]))


@compiled
def stamp_copies(pixels: Array, picture: Array, corners: Array, clip: Array) -> None:
    """Lay a small picture at each of these top left corners, rounded down to whole pixels.

    `clip` has the left, top, right and bottom of the part of the canvas that may be painted.
    """
    height, width = picture.shape
    for index in range(len(corners)):
        x, y = corners[index, 0], corners[index, 1]
        if clip[0] - width < x < clip[2] and clip[1] - height < y < clip[3]:  # So neither is NaN.
            left, top = math.floor(x), math.floor(y)
            first, last = max(clip[0] - left, 0), min(clip[2] - left, width)
            for row in range(max(clip[1] - top, 0), min(clip[3] - top, height)):
                source, target = picture[row, first:last], pixels[top + row, left + first :]
                for column in range(len(source)):
                    color = source[column]
                    target[column] = mixed(target[column], color | OPAQUE, share_of(color >> 24))


@compiled
def enlarge_rows(pixels: Array, image: Array, left: int, top: int, places: Array) -> None:
    """Write a row for each of the places down the image, which are in `WHOLE`s of a row."""
    for row, place in enumerate(places):
        upper, lower = image[place // WHOLE], image[(place + WHOLE - 1) // WHOLE]
        target = pixels[top + row, left:]
        for column in range(len(upper)):
            target[column] = mixed(upper[column], lower[column], place % WHOLE)


@compiled
def share_of(alpha: int) -> int:
    return alpha + (alpha >> 7)


@compiled
def mixed(under: int, over: int, share: int) -> uint32:
    """Two channels at a time, since each product fits in 16 bits."""
    kept = WHOLE - share
    even = uint32((under & 0xFF00FF) * kept + (over & 0xFF00FF) * share + 0x800080)
    odd = uint32((under >> 8 & 0xFF00FF) * kept + (over >> 8 & 0xFF00FF) * share + 0x800080)
    return uint32(even >> 8 & 0xFF00FF | odd & 0xFF00FF00)
