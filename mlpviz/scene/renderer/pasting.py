"""Paste an opaque RGBA image onto the canvas, without matplotlib's general resampling."""

from functools import lru_cache

import numpy as np
from matplotlib.image import AxesImage

from mlpviz.base.arrays import Array

_ALL_BUT_LOW_BITS = np.uint32(0xFEFEFEFE)
_MIDDLE = 0.499999  # Of a pixel. On an edge, matplotlib takes the value to the left or above.
_FINE_ENOUGH = 2.6  # Pixels between neighbouring values.


class Paster:
    def __init__(self, canvas: Array) -> None:
        self._canvas = canvas

    def paint(self, image: AxesImage) -> bool:
        """Paint it and say so, or say that it is not of the simple kind."""
        data, ax, interpolation = image.get_array(), image.axes, image.get_interpolation()
        if (
            data is None
            or data.dtype != np.uint8
            or data.shape[2:] != (4,)
            or interpolation not in ("bilinear", "nearest")
            or image.get_alpha() is not None
            or image.get_clip_path() is not None
            or not (image.get_visible() and image.get_clip_on())
            or image.get_transform() is not ax.transData
            or not ax.transData.is_affine
        ):
            return False
        pixels: Array = np.ascontiguousarray(np.ma.getdata(data)).view(np.uint32)[..., 0]
        left, right, bottom, top = image.get_extent()
        first, last = (bottom, top) if image.origin == "lower" else (top, bottom)
        (x0, y0), (x1, y1) = ax.transData.transform([(left, first), (right, last)]).tolist()
        (clip_x0, clip_y0), (clip_x1, clip_y1) = ax.bbox.get_points().tolist()
        if (
            pixels.min() < 0xFF000000
            or min(abs(x1 - x0) / pixels.shape[1], abs(y1 - y0) / len(pixels)) < 1
        ):
            return False

        (height, width), smooth = self._canvas.shape, interpolation == "bilinear"
        columns = _sampling(x0, x1, max(clip_x0, 0), min(clip_x1, width), pixels.shape[1], smooth)
        low, high = max(height - clip_y1, 0), min(height - clip_y0, height)
        rows = _sampling(height - y0, height - y1, low, high, len(pixels), smooth)
        # Whole rows are cheap to average and to pick, so each direction takes a turn as the rows.
        for _, doublings, picks in (columns, rows):
            pixels = np.ascontiguousarray(pixels.T)
            for turn in range(doublings):
                pixels = _doubled(pixels, round_up=turn % 2 == 0)
            pixels = pixels.take(picks, axis=0)
        self._canvas[rows[0], columns[0]] = pixels
        return True


@lru_cache(maxsize=1024)
def _sampling(
    start: float, end: float, low: float, high: float, count: int, smooth: bool
) -> tuple[slice, int, Array]:
    """Along one axis: the pixels covered, how often to double, and which value each takes."""
    first, last = round(max(min(start, end), low)), round(min(max(start, end), high))
    spacing, doublings = (end - start) / count, 0
    while smooth and abs(spacing) / 2**doublings > _FINE_ENOUGH:
        doublings += 1
    places = ((np.arange(first, last) + _MIDDLE - start) / spacing - 0.5) * 2**doublings
    picks = np.clip(np.floor(places + 0.5), 0, (count - 1) * 2**doublings).astype(np.intp)
    return slice(first, max(last, first)), doublings, picks


def _doubled(pixels: Array, round_up: bool) -> Array:
    """Put the mean of each two rows between them, all four channels at once."""
    result = np.empty((2 * len(pixels) - 1, pixels.shape[1]), np.uint32)
    result[::2] = pixels
    half_gap: Array = pixels[1:] ^ pixels[:-1]
    half_gap &= _ALL_BUT_LOW_BITS
    half_gap >>= 1
    if round_up:
        np.subtract(pixels[1:] | pixels[:-1], half_gap, out=result[1::2])
    else:
        np.add(pixels[1:] & pixels[:-1], half_gap, out=result[1::2])
    return result
