"""Where a point above the plane lands in a panel, for any turn of the camera."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.planes import UNIT_SQUARE
from mlpviz.geometry.relief import Relief, relief_of
from mlpviz.panels.view import View

_SAMPLED_SQUARES = 8
_OVERLAP = 0.07  # How far the surface may reach over the floor's far edges, in the floor's sides.
_DEEPEST_FLOOR = 1.5  # Under the lowest point, in the floor's sides.
_LONGEST_FLOOR = 3  # The greatest ratio of its two sides.
_TURNS = (30, -30, 60, -60, 120, -120, 150, -150)  # The cameras to choose from, in degrees.
_TRIAL_SQUARES, _TRIAL_RISE = 24, 0.6  # The surface on which they are tried.
_GLANCING = 0.3  # A face that is turned less than this towards the viewer is hard to see.
_TURN_COST = 1 / 3000  # For each degree away from the front.


class ScreenMap(NamedTuple):
    """The map from (u, v, height) to pixels across and up, and depth in pixels."""

    scales: Array  # To true proportions.
    camera: Camera
    zoom: float
    shift: Array

    def __call__(self, points: Array) -> Array:
        matrix = self.zoom * self.scales[:, None] * self.camera.matrix
        seen = matrix.T @ points.T  # With long rows, NumPy is many times faster.
        seen += (self.shift - (0.5, 0.5, 0) @ matrix)[:, None]
        return np.asarray(seen.T)

    def level(self, places: Array, height: float) -> Array:
        """Places in the unit square, all at one height."""
        return self(np.column_stack([places, np.full(len(places), height)]))


class Framing:
    """Room for some surfaces at one scale, above a floor or without one.

    `samples` are rows of (u, v, height) from all that is to be shown. `rise` is the length of their
    whole range of heights, in sides of the floor.
    """

    def __init__(self, view: View, samples: Array, rise: float, start: Camera) -> None:
        self._view, self._start = view, start
        self.low, self.high = float(samples[:, 2].min()), float(samples[:, 2].max())
        span = self.high - self.low or 1.0
        left, right, bottom, top = view.plane.limits
        aspect = (right - left) / (top - bottom) if view.is_equal else 1
        aspect = np.clip(aspect, 1 / _LONGEST_FLOOR, _LONGEST_FLOOR)
        self._scales = np.array([aspect**0.5, aspect**-0.5, rise / span])
        self._samples, self._zoom, self._shift = samples, 1.0, np.zeros(3)
        self._turns = [ScreenMap(self._scales, c, 1, np.zeros(3)) for c in view.cameras(start)]

    def floor_below(self, samples: Array) -> float:
        """The height of a floor that these points leave in view."""
        drops = [0.0]
        for screen in self._turns:
            corners = screen.level(UNIT_SQUARE, self.low)
            far = corners[np.argsort(corners[:, 1])[1:]]
            far = far[np.argsort(far[:, 0])]
            across, up, _ = screen(samples).T
            covered = (np.interp(across, far[:, 0], far[:, 1]) - up).max() - _OVERLAP
            drops.append(min(covered / max(screen.camera.matrix[2, 1], 1e-9), _DEEPEST_FLOOR))
        return float(self.low - max(drops) / self._scales[2])

    def aspect(self, levels: Sequence[float]) -> float:
        low, high = self._extent(levels)
        return float((high - low)[0] / (high - low)[1])

    def fit(self, left: float, bottom: float, size: Array, levels: Sequence[float]) -> None:
        """Fill a box of pixels with the samples, and with the whole square at each of `levels`."""
        low, high = self._extent(levels)
        self._zoom = float((size / (high - low)).min())
        middle = np.add((left, bottom), np.divide(size, 2))
        self._shift = np.append(middle - self._zoom * (low + high) / 2, 0)

    def at(self, position: int) -> ScreenMap:
        camera = self._view.camera_at(position, self._start)
        return ScreenMap(self._scales, camera, self._zoom, self._shift)

    def _extent(self, levels: Sequence[float]) -> tuple[Array, Array]:
        squares = [
            np.column_stack([UNIT_SQUARE, np.full(len(UNIT_SQUARE), level)]) for level in levels
        ]
        points = np.concatenate([self._samples, *squares])
        seen = np.concatenate([screen(points)[:, :2] for screen in self._turns])
        # An upright axis at the leftmost corner reaches the greatest height.
        tops = [screen.level(UNIT_SQUARE, self.high)[:, :2] for screen in self._turns]
        seen = np.vstack([seen, *(top[top[:, 0].argmin()] for top in tops)])
        return seen.min(axis=0), seen.max(axis=0)


def height_samples(relief: Relief) -> Array:
    """Rows of (u, v, height) that bound a relief, however many polygons it has."""
    points = np.nan_to_num(relief.cells.regions.corners[:, :3], posinf=0, neginf=0)
    squares = (points[:, :2] * _SAMPLED_SQUARES).round() @ (1, _SAMPLED_SQUARES + 1)
    order = np.lexsort((points[:, 2], squares))
    lowest = np.flatnonzero(np.diff(squares[order], prepend=-1))
    return np.asarray(points[order[np.append(lowest, lowest - 1)]])


def best_camera(view: View) -> Camera:
    """The side from which the trained surfaces face the viewer, by preference the front."""

    def choose() -> Camera:
        networks = [peer.final.network for peer in view.peers if peer.final.network]
        networks = [network for network in networks if network.features == view.final.features]
        if not networks or view.picture.camera:
            return Camera()
        reliefs = [
            relief_of(network, view.slice.plane, _TRIAL_SQUARES, exact=False)
            for network in networks
        ]
        span = np.ptp(np.concatenate([relief.heights for relief in reliefs])) or 1
        slopes = np.nan_to_num(
            np.concatenate([relief.slopes for relief in reliefs]) * _TRIAL_RISE / span
        )

        def awkwardness(camera: Camera) -> float:
            sight = camera.matrix[:, 2]
            facing = sight[2] - slopes @ sight[:2]
            return (
                float(np.clip(1 - facing / _GLANCING, 0, 1).mean()) + abs(camera.turn) * _TURN_COST
            )

        return min(map(Camera, _TURNS), key=awkwardness)

    return view.peers[0].cached("camera", choose)
