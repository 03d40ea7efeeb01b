"""An artist of polygons that hide one another. Importing it loads numba."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Affine2D

from mlpviz.base.arrays import Array
from mlpviz.geometry import raster
from mlpviz.style import color

_SLACK = 1.5  # A line counts as on the surface within this many pixels of depth.
_DEEPEST = 8  # In sides of the axes.

Painted = tuple[Array, Array]  # The samples, and the pixels that they make.


class DepthImage(Artist):
    """Polygons in the pixels of its axes, painted with a depth buffer at twice the resolution."""

    def __init__(self, ax: Axes, table: Array, ratio: float, zorder: float) -> None:
        super().__init__()
        self._size, self._ratio = np.array(ax.bbox.size), ratio
        self._table = np.pad(table, ((0, raster.SHADES - len(table)), (0, 0)), "edge").ravel()
        self.set(zorder=zorder, label="surface")
        ax.add_artist(self)

    def show(self, corners: Array, starts: Array) -> None:
        """The painting goes on in another thread, until something asks about its result."""
        self._corners, self._starts = corners, starts
        self._paint(2 * self._ratio)
        self.stale = True

    def seen_points(self, points: Array, radius: float) -> Array:
        return raster.seen_points(self._in_samples(points, radius), self._samples)

    def seen_parts(self, line: Array) -> Array:
        """The parts of a line that are in view, as one line with breaks."""
        places, parts = self._in_samples(line, _SLACK), np.empty((len(line) + 64, 2))
        while (count := raster.seen_parts(places, self._samples, parts)) < 0:
            parts = np.empty((4 * len(parts), 2))
        return np.asarray(parts[1:count] / (self._scale, -self._scale) + self._origin)

    def pixels(self) -> tuple[Array, int, int]:
        """Packed pixels at the figure's resolution, and the place of their left and their top."""
        assert self.axes is not None
        zoom = self.axes.bbox.width / self._size[0]
        if abs(2 * zoom - self._scale) > 1e-6:
            self._paint(2 * zoom)
        left, top = self.axes.bbox.min + zoom * self._origin
        return self._result()[1], round(left), round(top)

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        box, style = self.axes.bbox, renderer.new_gc()
        if renderer.option_scale_image():  # A vector file gets every sample.
            colors = self._table[self._samples & raster.ENTRIES] * (self._samples > 0)
            zoom, image = box.width / self._size[0], color.unpacked(colors[::-1])
            size = np.array(self._samples.shape[::-1]) * zoom / self._scale
            left, bottom = box.min + zoom * self._origin - (0, size[1])
            renderer.draw_image(style, left, bottom, image, Affine2D().scale(*size))
        else:
            pixels, left, top = self.pixels()
            renderer.draw_image(style, left, top - len(pixels), color.unpacked(pixels[::-1]))
        style.restore()
        self.stale = False

    def _paint(self, scale: float) -> None:
        """Only the part of the axes that the polygons reach."""
        places = self._corners.T[:3]
        low, high = np.nan_to_num([np.fmin.reduce(places, axis=1), np.fmax.reduce(places, axis=1)])
        left, bottom = np.clip(np.floor(low[:2]) - 2, 0, self._size - 1)
        right, top = np.clip(np.ceil(high[:2]) + 2, (left + 1, bottom + 1), self._size)
        # A spike that leaves the picture must not use up the levels of depth.
        reach = _DEEPEST * self._size.max()
        far, near = max(low[2] - 1, -reach), min(high[2] + 1, reach)
        self._scale, self._origin = scale, np.array([left, top])
        self._shift = np.array([[left], [top], [far]])
        self._scales = np.array([[scale], [-scale], [raster.NEAREST / max(near - far, 1)]])
        shape = [2 * int(np.ceil(side * scale / 2)) for side in (top - bottom, right - left)]
        polygons = self._in_samples(self._corners), self._starts
        painter = ThreadPoolExecutor(1, "mlpviz-surface")
        self._painted: Future[Painted] | Painted
        self._painted = painter.submit(raster.painted, *polygons, self._table, *shape)
        painter.shutdown(wait=False)

    def _result(self) -> Painted:
        if isinstance(self._painted, Future):
            self._painted = self._painted.result()
        return self._painted

    @property
    def _samples(self) -> Array:
        return self._result()[0]

    def _in_samples(self, points: Array, nearer: float = 0) -> Array:
        """Each column is kept in one piece, which NumPy works on many times faster."""
        moved = np.array(points.T, order="C")
        moved[2] += nearer
        moved[:3] -= self._shift
        moved[:3] *= self._scales
        return moved.T
