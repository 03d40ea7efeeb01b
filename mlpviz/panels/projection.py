"""Fixed views from a layer's many coordinates down to two."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.plane import discriminant_directions, principal_directions
from mlpviz.network.activations import softmax

_FITTING_STEPS = 250
_FITTING_RATE = 0.03
_MOST_DIRECTIONS = 48


class Projection(NamedTuple):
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
