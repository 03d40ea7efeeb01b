"""An artist of polygons that hide one another. Importing it loads numba."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Affine2D

from mlpviz.base.arrays import Array
from mlpviz.geometry import raster
from mlpviz.style import color

_SLACK = 1.5  # A line counts as on the surface within this many pixels of depth.


class DepthImage(Artist):
    """Polygons in the pixels of its axes, painted with a depth buffer at twice the resolution."""

    def __init__(self, ax: Axes, table: Array, ratio: float, zorder: float) -> None:
        super().__init__()
        self._size, self._table, self._ratio = np.array(ax.bbox.size), table, ratio
        self.set(zorder=zorder, label="surface")
        ax.add_artist(self)

    def show(self, corners: Array, starts: Array) -> None:
        self._corners, self._starts = corners, starts
        self._paint(2 * self._ratio)
        self.stale = True

    def seen_points(self, points: Array, radius: float) -> Array:
        return raster.seen_points(self._in_samples(points, radius), self._depths)

    def seen_parts(self, line: Array) -> Array:
        """The parts of a line that are in view, as one line with breaks."""
        room, places = len(line) + 64, self._in_samples(line, _SLACK)
        parts = np.full((room, 3, 2), np.nan)
        while (count := raster.seen_parts(places, self._depths, parts)) < 0:
            parts = np.full((4 * len(parts), 3, 2), np.nan)
        return np.asarray(parts[:count].reshape(-1, 2) / (self._scale, -self._scale) + self._origin)

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        box, is_vector = self.axes.bbox, renderer.option_scale_image()
        zoom = box.width / self._size[0]
        if not is_vector and abs(2 * zoom - self._scale) > 1e-6:
            self._paint(2 * zoom)
        pixels = self._samples if is_vector else raster.halved(self._samples)
        size = np.array(pixels.shape[::-1]) * (zoom / self._scale if is_vector else 1)
        left, bottom = box.min + zoom * self._origin - (0, size[1])
        image, style = color.unpacked(pixels[::-1]), renderer.new_gc()
        if is_vector:
            renderer.draw_image(style, left, bottom, image, Affine2D().scale(*size))
        else:
            renderer.draw_image(style, round(left), round(bottom), image)
        style.restore()
        self.stale = False

    def _paint(self, scale: float) -> None:
        """Only the part of the axes that the polygons reach."""
        x, y = np.nan_to_num(self._corners[:, :2]).T
        left, bottom = np.clip(np.floor([x.min(), y.min()]) - 2, 0, self._size - 1)
        right, top = np.clip(np.ceil([x.max(), y.max()]) + 2, (left + 1, bottom + 1), self._size)
        self._scale, self._origin = scale, np.array([left, top])
        shape = [2 * int(np.ceil(side * scale / 2)) for side in (top - bottom, right - left)]
        self._samples = np.zeros(shape, np.uint32)
        self._depths = np.full(shape, -np.inf, np.float32)
        corners = self._in_samples(self._corners)
        raster.paint(corners, self._starts, self._table, self._samples, self._depths)

    def _in_samples(self, points: Array, nearer: float = 0) -> Array:
        moved = np.array(points, order="C")
        moved[:, 0] = (moved[:, 0] - self._origin[0]) * self._scale
        moved[:, 1] = (self._origin[1] - moved[:, 1]) * self._scale
        moved[:, 2] += nearer
        return moved
