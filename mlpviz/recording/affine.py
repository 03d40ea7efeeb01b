"""A scaler as numbers, found by asking it about a few points."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.arrays import Array

Transform = Callable[[Array], Array]


class Affine(NamedTuple):
    """x -> x * gain + shift, column by column; or x @ gain + shift, where gain is a matrix."""

    gain: Any = 1.0
    shift: Any = 0.0

    @property
    def mixes(self) -> bool:
        return np.ndim(self.gain) == 2

    def __call__(self, X: Array) -> Array:
        return np.asarray((X @ self.gain if self.mixes else X * self.gain) + self.shift)

    def then(self, gain: Any, shift: Any) -> Affine:
        """This map, followed by one that acts column by column."""
        return Affine(self.gain * gain, self.shift * gain + shift)

    def into(self, weights: Array, bias: Array) -> tuple[Array, Array]:
        """The one dense layer that does this map and then the given layer."""
        folded = self.gain @ weights if self.mixes else np.reshape(self.gain, (-1, 1)) * weights
        return folded, bias + np.broadcast_to(self.shift, len(weights)) @ weights


def affine_of(transform: Transform, places: Array) -> Affine | None:
    """The transform as an affine map, if it acts as one at all these places."""
    middle, steps = places.mean(axis=0), places.std(axis=0)
    steps[steps <= 1e-14 * np.abs(middle)] = 1
    try:
        images = transform(np.vstack([middle, middle + np.diag(steps), places]))
    except (ValueError, ArithmeticError):
        return None  # It is defined on a part of the space only, as a logarithm is.
    if not np.isfinite(images).all():
        return None
    base, moved, expected = np.split(images, [1, len(middle) + 1])
    gain = (moved - base) / steps[:, None]
    shift = base[0] - middle @ gain
    per_column = gain.shape[1] == len(gain) and np.array_equal(gain, np.diag(gain.diagonal()))
    found = Affine(gain.diagonal().copy() if per_column else gain, shift)
    # The margin admits a scaler that works in float32.
    close = np.abs(found(places) - expected) <= 1e-4 * np.abs(expected).max(axis=0) + 1e-12
    return found if close.all() else None
