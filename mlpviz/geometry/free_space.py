"""Where in a panel a label fits without covering anything. Measures are pixels from bottom left."""

import math

import numpy as np

from mlpviz.base.arrays import Array

Rectangle = tuple[float, float, float, float]  # Left, bottom, right and top.


class FreeSpace:
    """A panel as a grid of small square cells, each of which is free or taken.

    Arrays over the cells have the shape (rows, columns), with the bottom row first.
    """

    def __init__(self, width: float, height: float, cell: float) -> None:
        self.cell = cell
        self.taken = np.zeros((max(int(height / cell), 1), max(int(width / cell), 1)), bool)
        up, across = (np.indices(self.taken.shape) + 0.5) * cell
        self.centres = across + 1j * up

    def take(self, rectangle: Rectangle) -> None:
        left, bottom, right, top = (max(side / self.cell, 0) for side in rectangle)
        self.taken[int(bottom) : math.ceil(top), int(left) : math.ceil(right)] = True

    def under_discs(self, centres: Array, radii: Array | float) -> Array:
        """Which cells are touched by the squares around these discs."""
        size, reach = np.array(self.taken.shape[::-1]), np.reshape(radii, (-1, 1))
        left, bottom = np.clip((centres - reach) // self.cell, 0, size).astype(int).T
        right, top = np.clip((centres + reach) // self.cell + 1, 0, size).astype(int).T
        # Each square is marked at its corners, and the running sums fill it in.
        corners = np.zeros(size[::-1] + 1, int)
        for y, x, sign in (
            (bottom, left, 1),
            (bottom, right, -1),
            (top, left, -1),
            (top, right, 1),
        ):
            np.add.at(corners, (y, x), sign)
        return np.asarray(corners.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0)

    def under_line(self, line: Array) -> Array:
        """Which cells a line passes through. It may have breaks."""
        places = evenly_along(line, self.cell / 2)
        return self.under_discs(np.column_stack([places.real, places.imag]), 0)

    def share_under(self, cells: Array, width: float, height: float, beyond: float = 1) -> Array:
        """For a label that is centred on each cell, the mean of the cells that it covers.

        Beyond the panel's edge, every cell counts as `beyond`.
        """
        down, across = (math.ceil(side / 2 / self.cell - 0.5) for side in (height, width))
        padded = np.pad(
            cells.astype(float), ((down + 1, down), (across + 1, across)), constant_values=beyond
        )
        sums, rows, columns = padded.cumsum(axis=0).cumsum(axis=1), 2 * down + 1, 2 * across + 1
        tall = sums[rows:] - sums[:-rows]
        return np.asarray((tall[:, columns:] - tall[:, :-columns]) / (rows * columns))


def evenly_along(line: Array, gap: float) -> Array:
    """Places along a line with breaks, as x + iy, at most `gap` apart."""
    points = line @ (1, 1j)
    if len(points) == 2 and not np.isnan(move := complex(points[1] - points[0])):
        return np.asarray(points[0] + move * np.arange(0, 1, 1 / (abs(move) // gap + 1)))
    starts, moves = points[:-1], np.diff(points)
    starts, moves = starts[~np.isnan(moves)], moves[~np.isnan(moves)]
    counts = (np.abs(moves) / gap).astype(int) + 1
    steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.asarray(np.repeat(starts, counts) + np.repeat(moves / counts, counts) * steps)
