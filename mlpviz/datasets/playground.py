"""The six shapes that TensorFlow Playground offers, in its units. Its noise of 25 is 0.25 here."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset

_REACH = 5.0


def playground_circle(samples: int = 500, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's disc inside a ring."""
    rng = np.random.default_rng(seed)
    inner = np.arange(samples) % 2 == 0
    radius = _REACH * np.where(inner, rng.uniform(0, 0.5, samples), rng.uniform(0.7, 1, samples))
    X = _polar(radius, rng.uniform(0, 2 * np.pi, samples))
    return _two_classes(X, np.hypot(*_jittered(X, noise, rng).T) < _REACH / 2, [4])


def playground_xor(samples: int = 500, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's four quadrants."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-_REACH, _REACH, (samples, 2))
    X += 0.3 * np.sign(X)
    return _two_classes(X, _jittered(X, noise, rng).prod(axis=1) >= 0, [6])


def playground_gauss(samples: int = 500, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's two Gaussian clouds."""
    positive = np.arange(samples) % 2 == 0
    scatter = np.random.default_rng(seed).normal(0, np.sqrt(0.5 + 7 * noise), (samples, 2))
    return _two_classes(scatter + np.where(positive, 2, -2)[:, None], positive, [2])


def playground_spiral(samples: int = 500, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's two spirals."""
    positive, along = np.arange(samples) % 2 == 0, np.arange(samples) / samples
    X = _polar(_REACH * along, 3.5 * np.pi * along + np.pi * ~positive)
    X += noise * np.random.default_rng(seed).uniform(-1, 1, X.shape)
    return _two_classes(X, positive, [16, 8])


def playground_plane(samples: int = 1200, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's tilted plane: regression."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-6, 6, (samples, 2))
    return _surface(X, _jittered(X, noise, rng, 6).sum(axis=1) / 10, [2])


def playground_gaussians(samples: int = 1200, noise: float = 0.0, seed: int = 0) -> Dataset:
    """Playground's three hills and three hollows: regression."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-6, 6, (samples, 2))
    peaks = np.array([(-4, 2.5), (0, 2.5), (4, 2.5), (4, -2.5), (0, -2.5), (-4, -2.5)])
    distances = np.linalg.norm(_jittered(X, noise, rng, 6)[:, None] - peaks, axis=2)
    # The bumps do not overlap, and their signs alternate round the circuit.
    return _surface(X, np.maximum(1 - distances / 2, 0) @ [1, -1, 1, -1, 1, -1], [16, 8])


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])


def _jittered(X: Array, noise: float, rng: np.random.Generator, reach: float = _REACH) -> Array:
    """Noise gives a point the label of a place nearby."""
    return X + noise * rng.uniform(-reach, reach, X.shape)


def _two_classes(X: Array, positive: Array, hidden: list[int]) -> Dataset:
    return Dataset(X, np.where(positive, 1, -1), equal_scale=True, suggested={"hidden": hidden})


def _surface(X: Array, heights: Array, hidden: list[int]) -> Dataset:
    return Dataset(X, heights, task="regression", suggested={"hidden": hidden})
