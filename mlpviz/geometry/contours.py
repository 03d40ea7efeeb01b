"""Places on a plane at which to evaluate a model, and the shapes that its values trace there.

Both meshes give `outline(values)`, the line where values cross 0 (with NaN between its pieces, and
the positive side on its left), and `area(values)`, the region where they are positive.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from mlpviz.base.arrays import Array
from mlpviz.geometry.planes import Limits, stretched
from mlpviz.network.regions import Regions

NO_LINE = np.empty((0, 2))
_MOVE, _LINE, _CLOSE = 1, 2, 79  # Codes for the points of an outline, as contourpy gives them.
BREAK = np.full((1, 2), np.nan)
_CORNERS = (0j, 1 + 0j, 1 + 1j, 1j)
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

    def straight_outline(self, values: Array) -> Array:
        """The outline of values that are linear in the place, from those at the corners alone."""
        heights = values[[0, self.shape[1] - 1, -1, -self.shape[1]]].tolist()
        ends = {}
        for here, after in ((0, 1), (1, 2), (2, 3), (3, 0)):
            if (heights[here] > 0) != (heights[after] > 0):
                along = heights[here] / (heights[here] - heights[after])
                ends[heights[here] > 0] = _CORNERS[here] + along * (
                    _CORNERS[after] - _CORNERS[here]
                )
        return np.array([ends[True], ends[False]]).view(float).reshape(2, 2) if ends else NO_LINE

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


class Cells:
    """Convex cells that tile the unit square, for values whose sign is the same all over each.

    A value of exactly 0 counts as positive, as it does for a step neuron.
    """

    def __init__(self, regions: Regions) -> None:
        self.regions = regions

    @property
    def places(self) -> Array:
        return self.regions.centres

    def outline(self, values: Array) -> Array:
        if not values.min() < 0 <= values.max():
            return NO_LINE
        edges, regions = self._loops(values), self.regions
        edges[regions.twins[edges] < 0] = -1  # The border is not a part of the line.
        return self._joined(edges)

    def area(self, values: Array) -> Area:
        edges = self._loops(values)
        firsts = np.roll(edges < 0, 1)
        codes = np.where(edges < 0, _CLOSE, np.where(firsts, _MOVE, _LINE)).astype(np.uint8)
        edges[edges < 0] = edges[firsts]
        return Area(self.regions.corners[edges, :2], codes)

    def edges_between(self, keys: Array) -> Array:
        """The edges whose two cells have different keys."""
        owners, twins = self.regions.owners, self.regions.twins
        edges = np.flatnonzero(twins > np.arange(len(twins)))
        return np.asarray(edges[keys[owners[edges]] != keys[owners[twins[edges]]]])

    def segments(self, edges: Array, places: Array) -> Array:
        """These edges as one line with breaks. `places` has a row for each corner."""
        ends = places[edges], places[self.regions.following[edges]]
        return np.stack([*ends, np.full_like(ends[0], np.nan)], axis=1).reshape(-1, places.shape[1])

    def areas(self, groups: Array) -> dict[int, Area]:
        """The cells of each group, every one with an outline of its own."""
        regions = self.regions
        rows = np.insert(np.arange(len(regions.corners)), regions.starts[1:], regions.starts[:-1])
        firsts = regions.starts + np.arange(len(regions) + 1)
        codes = np.full(len(rows), _LINE, np.uint8)
        codes[firsts[:-1]], codes[firsts[1:] - 1] = _MOVE, _CLOSE
        of_rows = groups[regions.owners[rows]]
        order = np.argsort(of_rows, kind="stable")
        present, splits = np.unique(of_rows[order], return_index=True)
        vertices, codes = regions.corners[rows[order], :2], codes[order]
        parts = zip(np.split(vertices, splits[1:]), np.split(codes, splits[1:]), strict=True)
        return {group: Area(*part) for group, part in zip(present.tolist(), parts, strict=True)}

    def _loops(self, values: Array) -> Array:
        from mlpviz.network.cutting import follow_loops

        regions = self.regions
        return follow_loops((values >= 0)[regions.owners], regions.following, regions.twins)

    def _joined(self, edges: Array) -> Array:
        """Each unbroken run of edges as a line: their starts, the last one's end, and a break."""
        is_kept = edges >= 0
        is_last = (is_kept & ~np.roll(is_kept, -1))[is_kept]
        edges = edges[is_kept]
        rows = np.column_stack([edges, self.regions.following[edges], np.full_like(edges, -1)])
        wanted = np.column_stack([np.ones_like(is_last), is_last, is_last])
        return np.asarray(np.vstack([self.regions.corners[:, :2], BREAK])[rows[wanted][:-1]])


def segments(x0: Array, y0: Array, x1: Array, y1: Array) -> Array:
    """Straight pieces from each start to its end, as one line with breaks."""
    breaks = np.full(len(x0), np.nan)
    return np.column_stack([x0, y0, x1, y1, breaks, breaks]).reshape(-1, 2)


def inside_of(corners: Array) -> Area:
    codes = np.full(len(corners) + 1, _LINE, np.uint8)
    codes[[0, -1]] = _MOVE, _CLOSE
    return Area(np.concatenate([corners, corners[:1]]), codes)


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


def grid_lines(limits: Limits) -> Array:
    """A square mesh over the plotted plane, as one line with breaks, fine enough to bend."""
    fine, coarse = np.linspace(0, 1, 72), np.linspace(0, 1, 13)
    rows = [np.column_stack([fine, np.full_like(fine, level)]) for level in coarse]
    return stretched(joined([*rows, *(row[:, ::-1] for row in rows)]), limits)
