"""Map pixels to a palette's entries, in compiled loops. Importing it loads numba."""

from numpy import int32

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled


@compiled
def quantize(pixels: Array, before: Array, indices: Array, colors: Array, nearest: Array) -> None:
    """Set the index of each packed pixel that differs from the one `before`.

    `nearest` remembers the answer for each of the 2^24 colours. Past the palette, it is unknown.
    """
    for place in range(len(pixels)):
        if pixels[place] != before[place]:
            code = pixels[place] & 0xFFFFFF
            if nearest[code] >= len(colors):
                nearest[code] = _closest(colors, code & 0xFF, code >> 8 & 0xFF, code >> 16)
            indices[place] = nearest[code]


@compiled
def _closest(colors: Array, red: int, green: int, blue: int) -> int32:
    """The index is kept below the squared distance, so that one minimum finds both."""
    least = int32(2**31 - 1)
    for index in range(len(colors)):
        r, g, b = colors[index, 0] - red, colors[index, 1] - green, colors[index, 2] - blue
        least = min(least, int32((r * r + g * g + b * b) << 8 | index))
    return least & 0xFF
