"""The space of three neurons as a box: the view of it, its edges, and the walls between classes."""

from itertools import combinations, product

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.mesh import clipped
from mlpviz.panels.projection import Projection

CUBE_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))


def cube_view(low: Array, high: Array, normal: Array | None) -> Projection:
    """A three-quarter view of a box, turned so that a plane with this normal is almost edge-on."""
    turns = [t + quarter for t in range(20, 71, 10) for quarter in (0, 90, 180, 270)]
    views = [(np.radians(turn), np.radians(tilt)) for turn in turns for tilt in (20, 15, 28)]

    def awkwardness(view: tuple[float, float]) -> float:
        turn, tilt = view
        sight = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        facing = np.zeros(3) if normal is None else normal * (high - low)
        edge_on = abs(abs(sight @ facing) / (np.linalg.norm(facing) or 1) - 0.12)
        return float(edge_on + 0.15 * abs(np.cos(2 * turn) ** 2 - 0.25))

    turn, tilt = min(views, key=awkwardness)
    across = (np.cos(turn), np.sin(turn), 0)
    up = (-np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), np.cos(tilt))
    return Projection((low + high) / 2, np.column_stack([across, up]) / (high - low)[:, None])


def cube_edges(low: Array, high: Array) -> Array:
    pairs = [np.array(p) for p in combinations(CUBE_CORNERS, 2) if np.abs(p[0] - p[1]).sum() == 1]
    ends = [np.vstack([low + pair * (high - low), np.full(3, np.nan)]) for pair in pairs]
    return np.concatenate(ends)


def dividing_walls(weights: Array, biases: Array, low: Array, high: Array) -> list[Array]:
    """The flat polygons, inside a box, along which one class's score gives way to another's."""
    if weights.shape[1] == 1:
        weights, biases = np.hstack([0 * weights, weights]), np.array([0, biases[0]])
    middle, reach, walls = (low + high) / 2, np.linalg.norm(high - low), []
    for first, second in combinations(range(len(biases)), 2):
        normal, offset = weights[:, first] - weights[:, second], biases[first] - biases[second]
        if not normal.any():
            continue
        foot = middle - normal * (middle @ normal + offset) / (normal @ normal)
        spans = np.linalg.svd(normal[None])[2][1:]
        wall = foot + reach * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) @ spans
        for axis in range(3):
            wall = clipped(wall, wall[:, axis] - low[axis])
            wall = clipped(wall, high[axis] - wall[:, axis])
        for rival in set(range(len(biases))) - {first, second}:
            scores = wall @ weights + biases
            wall = clipped(wall, scores[:, first] - scores[:, rival])
        if len(wall) > 2:
            walls.append(wall)
    return walls
