"""Turn a frame into the planes that video encoders take. Importing it loads numba.

Left to ffmpeg, this and the larger pipe to it cost as much as the encoding.
"""

import numpy as np
from numpy import int32

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled

# BT.709 in the limited range, for red, green and blue. The unit is 2**-16 of a level.
_LUMA = (11966, 40254, 4064)
_BLUE_DIFFERENCE = (-6596, -22188, 28784)
_RED_DIFFERENCE = (28784, -26145, -2639)


def yuv420(frame: Array, size: tuple[int, int]) -> Array:
    """The bytes of an RGBA frame as `yuv420p`: luma, then two chroma planes of half each side.

    `size` is the frame's own, or that with even sides. The last row or column fills the gap.
    """
    rows, columns = (side % 2 for side in frame.shape[:2])
    if rows or columns:
        frame = np.pad(frame, ((0, rows), (0, columns), (0, 0)), "edge")
    pixels = frame.view(np.uint32)[..., 0]
    planes = np.empty(pixels.size * 3 // 2, np.uint8)
    luma = planes[: pixels.size].reshape(pixels.shape)
    chroma = planes[pixels.size :].reshape(2, len(pixels) // 2, -1)
    _convert(pixels, luma, chroma)
    width, height = size
    is_whole = luma.size == height * width
    return planes if is_whole else np.concatenate([luma[:height, :width], chroma], axis=None)


@compiled
def _convert(pixels: Array, luma: Array, chroma: Array) -> None:
    for pair in range(len(pixels) // 2):
        for row in range(2 * pair, 2 * pair + 2):
            for x in range(pixels.shape[1]):
                pixel = pixels[row, x]
                total = _weighted(_LUMA, pixel & 0xFF, pixel >> 8 & 0xFF, pixel >> 16 & 0xFF)
                luma[row, x] = int32(total + (33 << 15)) >> 16  # Black is 16, and a half rounds.
        upper, lower = pixels[2 * pair], pixels[2 * pair + 1]
        for x in range(pixels.shape[1] // 2):
            a, b, c, d = upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]
            ends = (a & 0xFF00FF) + (b & 0xFF00FF) + (c & 0xFF00FF) + (d & 0xFF00FF)
            red, blue = ends & 0xFFFF, ends >> 16
            green = ((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00)) >> 8
            # These are sums of four pixels, and grey is 128.
            chroma[0, pair, x] = (
                int32(_weighted(_BLUE_DIFFERENCE, red, green, blue) + (257 << 17)) >> 18
            )
            chroma[1, pair, x] = (
                int32(_weighted(_RED_DIFFERENCE, red, green, blue) + (257 << 17)) >> 18
            )


@compiled
def _weighted(weights: tuple[int, int, int], red: int, green: int, blue: int) -> int32:
    """In 32 bits, so that the processor takes twice as many pixels at once."""
    return int32(weights[0] * red + weights[1] * green + weights[2] * blue)
