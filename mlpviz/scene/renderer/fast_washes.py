"""Paint washes straight onto the canvas, without tracing their outlines."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy import uint64  # An unsigned index needs no check for a negative value.

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled
from mlpviz.geometry.planes import Limits
from mlpviz.panels.parts.wash_map import WashMap
from mlpviz.scene.renderer.sprite import Canvas
from mlpviz.style import color
from mlpviz.style.color import Color

# Along one axis: the first pixel of each cell of the grid, and each pixel's share of the way
# through its cell.
CellPixels = tuple[Array, Array]


class FastWashes:
    """A quick painter of one WashMap. It remembers where that goes, for fixed axis limits."""

    def __init__(self, artist: WashMap) -> None:
        self._artist = artist
        self._cells = lru_cache(maxsize=1)(self._place)

    def paint(self, canvas: Canvas) -> bool:
        """Paint it and say so."""
        artist = self._artist
        if artist.field and artist.get_visible():
            shape = artist.grid_shape
            across, down = self._cells(artist.field.plane.limits, shape, *canvas.pixels.shape)
            for values, steps, colors in artist.layers:
                top_first = np.ascontiguousarray(values.reshape(shape)[::-1], dtype=np.float32)
                table = _table(tuple(steps), tuple(colors))
                _paint(canvas.pixels, top_first, *table, *across, *down)
        return True

    def _place(
        self, limits: Limits, shape: tuple[int, int], height: int, width: int
    ) -> tuple[CellPixels, CellPixels]:
        ax = self._artist.axes
        assert ax is not None
        (left, bottom), (right, top) = ax.transData.transform(np.reshape(limits, (2, 2)).T)
        box = ax.bbox
        return (
            _cell_pixels(left, right, shape[1], (box.x0, box.x1), width),
            _cell_pixels(
                height - top, height - bottom, shape[0], (height - box.y1, height - box.y0), height
            ),
        )


def _cell_pixels(
    start: float, end: float, places: int, clip: tuple[float, float], size: int
) -> CellPixels:
    edges = np.ceil(np.linspace(start, end, places) - 0.5)
    firsts = np.clip(edges, *np.clip(np.round(clip), 0, size)).astype(np.uint64)
    shares = (np.arange(size) + 0.5 - start) / (end - start) * (places - 1) % 1
    return firsts, shares.astype(np.float32)


@lru_cache(maxsize=256)
def _table(steps: Sequence[float], colors: Sequence[Color]) -> tuple[Array, Array]:
    return np.array(steps, np.float32), color.opaque(np.array(colors))


@compiled
def _paint(
    pixels: Array,
    values: Array,
    steps: Array,
    colors: Array,
    columns: Array,
    across: Array,
    rows: Array,
    down: Array,
) -> None:
    """Most cells lie within one wash, and a run of such cells is filled at once."""
    passed = np.zeros(values.shape, np.int32)  # How many steps each value is above.
    for step in steps:
        for row in range(len(values)):
            for column in range(values.shape[1]):
                passed[row, column] += values[row, column] > step
    last = values.shape[1] - 1
    for row in range(len(values) - 1):
        upper, lower, cell = passed[row], passed[row + 1], 0
        while cell < last:
            first, own = cell, upper[cell]
            if lower[cell] == own:
                while cell < last and upper[cell + 1] == own and lower[cell + 1] == own:
                    cell += 1
            if cell > first:
                if own:
                    for y in range(rows[row], rows[row + 1]):
                        pixels[y, columns[first] : columns[cell]] = colors[own - 1]
                continue
            cell += 1
            least = min(upper[first], upper[cell], lower[first], lower[cell])
            most = max(upper[first], upper[cell], lower[first], lower[cell])
            for y in range(rows[row], rows[row + 1]):
                left = values[row, first] + down[y] * (values[row + 1, first] - values[row, first])
                right = values[row, cell] + down[y] * (values[row + 1, cell] - values[row, cell])
                for x in range(columns[first], columns[cell]):
                    value, count = left + across[x] * (right - left), least
                    for index in range(least, most):
                        count += value > steps[uint64(index)]
                    if count:
                        pixels[y, x] = colors[uint64(count - 1)]
