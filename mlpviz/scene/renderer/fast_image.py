"""Paste an opaque RGBA image onto the canvas, without matplotlib's general resampling."""

from functools import lru_cache

import numpy as np
from matplotlib.image import AxesImage

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.sprite import Canvas

_ALL_BUT_HIGH_BITS = np.uint32(0x7F7F7F7F)
_MIDDLE = 0.499999  # Of a pixel. On an edge, matplotlib takes the value to the left or above.
_ROWS_AT_ONCE = 64  # So few stay in the processor's cache.
_FINE_ENOUGH = 2.6  # Pixels between neighbouring values.


Sampling = tuple[slice, int, Array]


class FastImage:
    """A quick painter of one image. It remembers where that goes, for fixed axis limits."""

    def __init__(self, image: AxesImage) -> None:
        self._image = image
        self._samplings = lru_cache(maxsize=1)(self._place)

    def paint(self, canvas: Canvas) -> bool:
        """Paint it and say so, or say that it is not of the simple kind."""
        image = self._image
        data = np.asarray(image.get_array())
        if (
            data.dtype != np.uint8
            or data.shape[2:] != (4,)
            or image.get_alpha() is not None
            or image.get_clip_path() is not None
            or not (image.get_visible() and image.get_clip_on())
            or image.get_transform() is not image.axes.transData
        ):
            return False
        pixels: Array = np.ascontiguousarray(data).view(np.uint32)[..., 0]
        left, right, bottom, top = image.get_extent()
        ends = (left, bottom, right, top) if image.origin == "lower" else (left, top, right, bottom)
        samplings = self._samplings(
            ends, pixels.shape, image.get_interpolation(), *canvas.pixels.shape
        )
        if not samplings or pixels.min() < 0xFF000000:
            return False
        # Whole rows are cheap to average and to pick, so each direction takes a turn as the rows.
        (columns, across, column_picks), (rows, down, row_picks) = samplings
        pixels = _doubled(
            _doubled(pixels.T, across).take(column_picks, axis=0, mode="clip").T, down
        )
        target = canvas.pixels[rows, columns]
        for start in range(0, len(row_picks), _ROWS_AT_ONCE):
            band = slice(start, start + _ROWS_AT_ONCE)
            target[band] = pixels.take(row_picks[band], axis=0, mode="clip")
        return True

    def _place(
        self,
        ends: tuple[float, ...],
        shape: tuple[int, ...],
        interpolation: str,
        height: int,
        width: int,
    ) -> list[Sampling]:
        """For the columns and then the rows; nothing for an image that is bent or shrunk."""
        ax = self._image.axes
        if interpolation not in ("bilinear", "nearest") or not ax.transData.is_affine:
            return []
        (x0, y0), (x1, y1) = ax.transData.transform([ends[:2], ends[2:]]).tolist()
        if min(abs(x1 - x0) / shape[1], abs(y1 - y0) / shape[0]) < 1:
            return []
        smooth, clip = interpolation == "bilinear", ax.bbox
        low, high = max(height - clip.y1, 0), min(height - clip.y0, height)
        return [
            _sampling(x0, x1, max(clip.x0, 0), min(clip.x1, width), shape[1], smooth),
            _sampling(height - y0, height - y1, low, high, shape[0], smooth),
        ]


def _sampling(
    start: float, end: float, low: float, high: float, count: int, smooth: bool
) -> Sampling:
    """Along one axis: the pixels covered, how often to double, and which value each takes."""
    first, last = round(max(min(start, end), low)), round(min(max(start, end), high))
    spacing, doublings = (end - start) / count, 0
    while smooth and abs(spacing) / 2**doublings > _FINE_ENOUGH:
        doublings += 1
    places = ((np.arange(first, last) + _MIDDLE - start) / spacing - 0.5) * 2**doublings
    picks = np.clip(np.floor(places + 0.5), 0, (count - 1) * 2**doublings).astype(np.intp)
    return slice(first, max(last, first)), doublings, picks


def _doubled(pixels: Array, times: int) -> Array:
    """Put the mean of each two rows between them, all four channels at once."""
    pixels = np.ascontiguousarray(pixels)
    for _ in range(times):
        result = np.empty((2 * len(pixels) - 1, pixels.shape[1]), np.uint32)
        result[::2] = pixels
        halves: Array = pixels >> 1
        halves &= _ALL_BUT_HIGH_BITS
        np.add(halves[:-1], pixels[1:] - halves[1:], out=result[1::2])  # One rounded down, one up.
        pixels = result
    return pixels
