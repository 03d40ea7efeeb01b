"""Places on a plane at which to evaluate a model, and the shapes that its values trace there.

Both meshes give `outline(values)`, the line where values cross 0 (with NaN between its pieces, and
the positive side on its left), and `area(values)`, the region where they are positive.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from mlpviz.base.arrays import Array
from mlpviz.geometry.planes import Limits, stretched

NO_LINE = np.empty((0, 2))
_MOVE, _LINE, _CLOSE = 1, 2, 79  # Codes for the points of an outline, as contourpy gives them.
BREAK = np.full((1, 2), np.nan)
_ALL_ROWS = slice(None)
_LARGE_GRID = 4_000
_ON_THE_LINE = 1e-12
_REFINEMENT = 6  # Parts into which a grid edge is cut.


class Area(NamedTuple):
    """A region, as the points of its closed outlines and a code for each."""

    vertices: Array
    codes: Array


NO_AREA = Area(NO_LINE, np.empty(0, np.uint8))


class Grid:
    """Evenly spaced places across the unit square, bottom row first."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self._x, self._y = np.meshgrid(np.linspace(0, 1, shape[1]), np.linspace(0, 1, shape[0]))
        self.places = np.array([self._x.ravel(), self._y.ravel()], dtype=np.float32).T

    def outline(self, values: Array) -> Array:
        if not values.min() < 0 < values.max():
            return NO_LINE
        return np.asarray(self._contours(values, self._crossed_rows(values)).lines(0)[0][0])

    def area(self, values: Array) -> Area:
        if values.max() <= 0:
            return NO_AREA
        vertices, codes = self._contours(values).filled(0, np.inf)[:2]
        return Area(np.asarray(vertices[0]), np.asarray(codes[0]))

    def refined(self, points: Array, values_at: Callable[[Array, Array], Array]) -> Array:
        """Slide a contour's points along their grid edges to where the true values change sign.

        `values_at(places, which)` is told which of the points each place belongs to.
        """
        last = np.array(self.shape[::-1]) - 1
        starts, ends = np.floor(points * last + 1e-9) / last, np.ceil(points * last - 1e-9) / last
        movable = np.flatnonzero((ends > starts).any(axis=1))
        if not len(movable):
            return points
        starts, spans = starts[movable], (ends - starts)[movable]
        places = starts + np.linspace(0, 1, _REFINEMENT + 1)[:, None, None] * spans
        which = np.tile(movable, _REFINEMENT + 1)
        values = values_at(places.reshape(-1, 2).astype(np.float32), which).reshape(len(places), -1)
        changes = (values[1:] > 0) != (values[:-1] > 0)
        found = np.flatnonzero(changes.any(axis=0))
        step = changes.argmax(axis=0)[found]
        before, after = values[step, found], values[step + 1, found]
        along = (step + before / (before - after)) / _REFINEMENT
        moved = points.copy()
        moved[movable[found]] = starts[found] + along[:, None] * spans[found]
        return moved

    def _crossed_rows(self, values: Array) -> slice:
        """Contouring visits every cell, so in a large grid it is kept to where the line can be."""
        if len(values) < _LARGE_GRID:
            return _ALL_ROWS
        above = values.reshape(self.shape) > 0
        some, every = np.asarray(above.any(axis=1)), np.asarray(above.all(axis=1))
        crossed = np.flatnonzero((some[1:] | some[:-1]) & ~(every[1:] & every[:-1]))
        return slice(crossed[0], crossed[-1] + 2)

    def _contours(self, values: Array, rows: slice = _ALL_ROWS) -> SerialContourGenerator:
        # The usual factory looks for masked values, which takes longer than a small contour.
        return SerialContourGenerator(
            self._x[rows],
            self._y[rows],
            values.reshape(self.shape)[rows],
            None,  # type: ignore[arg-type]
            corner_mask=False,
            line_type=LineType.ChunkCombinedNan,
            fill_type=FillType.ChunkCombinedCode,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
        )


class ConvexCells:
    """The convex pieces into which straight lines cut the unit square.

    Behind a layer of step neurons a network is constant on each piece, so its edges are exact.
    """

    def __init__(self, slopes: Array, offsets: Array) -> None:
        self.polygons = [np.array([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)])]
        for slope, offset in zip(slopes.T, offsets, strict=True):
            if size := np.linalg.norm(slope):
                halves = (
                    clipped(polygon, sign * (polygon @ slope + offset) / size)
                    for polygon in self.polygons
                    for sign in (1, -1)
                )
                self.polygons = [half for half in halves if len(half) > 2]
        self.places = np.array([polygon.mean(axis=0) for polygon in self.polygons])

    def outline(self, values: Array) -> Array:
        inside = values >= 0
        onward: dict[complex, list[complex]] = {}
        for (start, end), cell in self._edges.items():
            if inside[cell] and not inside[self._edges.get((end, start), cell)]:
                onward.setdefault(start, []).append(end)
        # Open lines are followed from their beginnings, so that dashes run on unbroken.
        ends = {end for following in onward.values() for end in following}
        corners: list[complex] = []
        for start in sorted(onward, key=lambda corner: corner in ends):
            while onward[start]:
                corners += [complex(np.nan, np.nan), start] if corners else [start]
                while onward.get(corners[-1]):
                    corners.append(onward[corners[-1]].pop())
        return np.array(corners, dtype=complex).view(float).reshape(-1, 2)

    def area(self, values: Array) -> Area:
        pieces = [p for p, value in zip(self.polygons, values, strict=True) if value >= 0]
        closed = [np.concatenate([piece, piece[:1]]) for piece in pieces]
        codes = [code for piece in pieces for code in (_MOVE, *[_LINE] * (len(piece) - 1), _CLOSE)]
        return Area(np.concatenate([NO_LINE, *closed]), np.array(codes, np.uint8))

    @cached_property
    def _edges(self) -> dict[tuple[complex, complex], int]:
        """The cell on the left of each directed edge. Corners are rounded so that they match."""
        edges: dict[tuple[complex, complex], int] = {}
        for cell, polygon in enumerate(self.polygons):
            corners = [complex(x, y) for x, y in polygon.round(9)]
            edges |= dict.fromkeys(zip(corners, corners[1:] + corners[:1], strict=True), cell)
        return edges


def inner_edges(area: Area, limits: Limits) -> Array:
    """An area's outline as one line with breaks, without the parts that run along the limits."""
    sides = np.abs(area.vertices[:, [0, 0, 1, 1]] - limits) <= 1e-7 * np.diff(limits)[[0, 0, 2, 2]]
    is_skipped = (sides[:-1] & sides[1:]).any(axis=1) | (area.codes[1:] == _MOVE)
    pieces = np.split(area.vertices, np.flatnonzero(is_skipped) + 1)
    return joined([piece for piece in pieces if len(piece) > 1])


def clipped(polygon: Array, heights: Array) -> Array:
    """The part of a convex polygon where a linear function, given at its corners, is positive."""
    heights = np.where(np.abs(heights) < _ON_THE_LINE, 0, heights)
    if not len(polygon) or heights.max() <= 0:
        return polygon[:0]
    if heights.min() >= 0:
        return polygon
    kept = []
    for here in range(len(polygon)):
        after = (here + 1) % len(polygon)
        if heights[here] >= 0:
            kept.append(polygon[here])
        if heights[here] * heights[after] < 0:
            along = heights[here] / (heights[here] - heights[after])
            kept.append(polygon[here] + along * (polygon[after] - polygon[here]))
    return np.array(kept)


def joined(lines: list[Array]) -> Array:
    """Several lines as one, with breaks between them."""
    return np.concatenate(
        [NO_LINE, *(part for line in lines if len(line) for part in (line, BREAK))]
    )


def grid_lines(limits: Limits, lines: int = 13) -> Array:
    """A square mesh over the plotted plane, as one line with breaks, fine enough to bend."""
    fine, coarse = np.linspace(0, 1, 72), np.linspace(0, 1, lines)
    rows = [np.column_stack([fine, np.full_like(fine, level)]) for level in coarse]
    return stretched(joined([*rows, *(row[:, ::-1] for row in rows)]), limits)
