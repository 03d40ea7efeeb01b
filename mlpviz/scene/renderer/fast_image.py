"""Paste RGBA images onto the canvas, without matplotlib's general resampling."""

from functools import lru_cache

import numpy as np
from matplotlib.image import AxesImage

from mlpviz.base.arrays import Array
from mlpviz.panels.parts.depth_image import DepthImage
from mlpviz.scene.renderer.blending import OPAQUE, WHOLE, enlarge_rows, stamp_copies
from mlpviz.scene.renderer.sprite import Canvas

_MIDDLE = 0.499999  # Of a pixel. On an edge, matplotlib takes the value to the left or above.

Sampling = tuple[int, Array]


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
        if not samplings or pixels.min() < OPAQUE:
            return False
        (first_column, across), (first_row, down) = samplings
        if not np.array_equal(across, WHOLE * np.arange(pixels.shape[1])):
            # Whole rows are cheap to mix, so the image is turned to enlarge its columns.
            columns = np.empty((len(across), len(pixels)), np.uint32)
            enlarge_rows(columns, pixels.T.copy(), 0, 0, across)
            pixels = columns.T.copy()
        enlarge_rows(canvas.pixels, pixels, first_column, first_row, down)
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


def paint_surface(surface: DepthImage, canvas: Canvas) -> bool:
    """Paint it and say so."""
    if surface.get_visible():
        (pixels, left, top), (height, width) = surface.pixels(), canvas.pixels.shape
        corner, whole = np.array([(left, height - top)], float), np.array((0, 0, width, height))
        stamp_copies(canvas.pixels, pixels, corner, whole)
    return True


def _sampling(
    start: float, end: float, low: float, high: float, count: int, smooth: bool
) -> Sampling:
    """Along one axis: the first pixel covered, and where in the image each one lies."""
    first, last = round(max(min(start, end), low)), round(min(max(start, end), high))
    places = (np.arange(first, last) + _MIDDLE - start) * count / (end - start) - 0.5
    places = np.clip(places if smooth else np.floor(places + 0.5), 0, count - 1)
    return first, np.round(places * WHOLE).astype(np.uint32)
