"""Fixed views from a layer's many coordinates down to two, and of three as a box."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.contours import clipped
from mlpviz.geometry.planes import discriminant_directions, principal_directions
from mlpviz.network.activations import softmax

_FITTING_STEPS = 250
_FITTING_RATE = 0.03
_MOST_DIRECTIONS = 48
CUBE_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))


class Projection(NamedTuple):
    """An affine map from a layer's values to places on a panel."""

    origin: Array  # (units,)
    matrix: Array  # (units, 2)

    def __call__(self, values: Array) -> Array:
        return np.asarray((values - self.origin) @ self.matrix)


def along_direction(values: Array, direction: Array) -> Projection:
    """Across: one direction, such as a single output's weights. Up: the widest spread left."""
    origin = values.mean(axis=0)
    across = direction / (np.linalg.norm(direction) or 1)
    along = (values - origin) @ across[:, None]
    # What rises and falls with the first direction is taken out, or the points would form a slash.
    shared = np.linalg.lstsq(along, values - origin)[0]
    widest = principal_directions(values - origin - along @ shared, 1)[:, 0]
    return Projection(origin, np.column_stack([across, widest - across * (shared @ widest)]))


def keeping_answers(values: Array, probabilities: Array) -> Projection:
    """The flat view in which nearness to a class's centre best reproduces the model's answers.

    It is fitted to the model and never to the labels, so it shows no order the model lacks.
    """
    origin = values.mean(axis=0)
    if probabilities.shape[1] == 2:
        # Two centres fix only one direction.
        parting = discriminant_directions(values - origin, probabilities.argmax(axis=1))[:, 0]
        return along_direction(values, parting)
    basis = principal_directions(values - origin, min(_MOST_DIRECTIONS, values.shape[1]))
    reduced = (values - origin) @ basis
    spread = reduced.std(axis=0)
    spread += 0.05 * spread.max() + 1e-12
    reduced /= spread
    matrix = discriminant_directions(reduced, probabilities.argmax(axis=1))
    matrix /= (reduced @ matrix).std(axis=0) + 1e-12
    shares = probabilities / (probabilities.sum(axis=0) + 1e-12)
    mean, square = np.zeros_like(matrix), np.zeros_like(matrix)
    for _ in range(_FITTING_STEPS):
        places = reduced @ matrix
        centres = shares.T @ places  # (classes, 2)
        guesses = softmax((centres @ places.T).T - 0.5 * (centres**2).sum(axis=1))
        error = guesses - probabilities  # The gradient of cross-entropy in the scores.
        pull = error.T @ places - error.sum(axis=0)[:, None] * centres
        gradient = reduced.T @ (error @ centres + shares @ pull) / len(places) + 1e-3 * matrix
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        matrix -= _FITTING_RATE * mean / (np.sqrt(square) + 1e-9)
    return Projection(origin, basis @ (matrix / spread[:, None]))


def edge_on_camera(low: Array, high: Array, normal: Array | None) -> Camera:
    """A three-quarter view of a box, turned so that a plane with this normal is almost edge-on."""
    turns = [t + quarter for t in range(20, 71, 10) for quarter in (0, 90, 180, 270)]

    def awkwardness(camera: Camera) -> float:
        facing = np.zeros(3) if normal is None else normal * (high - low)
        edge_on = abs(abs(camera.matrix[:, 2] @ facing) / (np.linalg.norm(facing) or 1) - 0.12)
        return float(edge_on + 0.15 * abs(np.cos(np.radians(2 * camera.turn)) ** 2 - 0.25))

    return min((Camera(turn, tilt) for turn in turns for tilt in (20, 15, 28)), key=awkwardness)


def cube_view(low: Array, high: Array, camera: Camera) -> Projection:
    return Projection((low + high) / 2, camera.matrix[:, :2] / (high - low)[:, None])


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
