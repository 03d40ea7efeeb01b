"""Recover a scaler, an encoder or an imputer as numbers, by watching what it does to a few rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.coding import Coding

Transform = Callable[[Array], Array]


class Affine(NamedTuple):
    """The map x -> x * gain + shift, column by column; or x @ gain + shift, for a matrix.

    With a `coding`, gaps are filled and categories become inputs of 0 or 1 first.
    """

    gain: Any = 1.0
    shift: Any = 0.0
    coding: Coding | None = None

    @property
    def mixes(self) -> bool:
        return np.ndim(self.gain) == 2

    def __call__(self, X: Array) -> Array:
        X = self.coding.expanded(self.coding.numbers(X)) if self.coding else X
        return np.asarray((X @ self.gain if self.mixes else X * self.gain) + self.shift)

    def then(self, gain: Any, shift: Any) -> Affine:
        """This map, followed by one that acts column by column."""
        return self._replace(gain=self.gain * gain, shift=self.shift * gain + shift)

    def into(self, weights: Array, bias: Array) -> tuple[Array, Array]:
        """The one dense layer that does this map and then the given layer."""
        folded = self.gain @ weights if self.mixes else np.reshape(self.gain, (-1, 1)) * weights
        return folded, bias + np.broadcast_to(self.shift, len(weights)) @ weights


def affine_of(transform: Transform, places: Array, coding: Coding | None = None) -> Affine | None:
    """The transform as an affine map, if it acts as one at all these places."""
    places = places[~np.isnan(places).any(axis=1)]
    base, moved, steps = _probes(places, coding)
    try:
        images = transform(np.vstack([base, moved, places]))
    except (ValueError, ArithmeticError):
        return None  # It is defined on a part of the space only, as a logarithm is.
    if not np.isfinite(images).all():
        return None
    start, ends, expected = np.split(images, [1, len(moved) + 1])
    gain = (ends - start) / steps[:, None]
    shift = start[0] - (coding.expanded(base) if coding else base)[0] @ gain
    per_column = gain.shape[1] == len(gain) and np.array_equal(gain, np.diag(gain.diagonal()))
    found = Affine(gain.diagonal().copy() if per_column else gain, shift, coding)
    # The margin admits a scaler that works in float32.
    if (np.abs(found(places) - expected) > 1e-4 * np.abs(expected).max(axis=0) + 1e-12).any():
        return None
    if coding is None:
        return found
    fills = (_fill(transform, found, coding, base, column) for column in range(base.shape[1]))
    return found._replace(coding=replace(coding, fills=tuple(fills)))


def _probes(places: Array, coding: Coding | None) -> tuple[Array, Array, Array]:
    """A row, a copy of it for each input with that input raised, and by how much."""
    base, spreads = places.mean(axis=0), places.std(axis=0)
    spreads[spreads <= 1e-14 * np.abs(base)] = 1
    changes: list[tuple[int, float, float]] = []
    for column, categories in enumerate(coding.categories if coding else [()] * len(base)):
        if categories:
            base[column], count = 0, len(categories)
            changes += [(column, code, 1) for code in (range(count) if count > 2 else [1])]
        else:
            changes.append((column, base[column] + spreads[column], spreads[column]))
    columns, values, steps = map(np.array, zip(*changes, strict=True))
    moved = np.tile(base, (len(changes), 1))
    moved[np.arange(len(changes)), columns] = values
    return base[None], moved, steps


def _fill(transform: Transform, found: Affine, coding: Coding, base: Array, column: int) -> float:
    """The value that comes nearest to what the transform does with a gap in this column."""
    count = len(coding.categories[column])
    values = np.arange(count) if count else base[0, column] + np.arange(2)
    rows = np.repeat(base, len(values) + 1, axis=0)
    rows[:, column] = np.nan, *values
    try:
        offsets = transform(rows[:1]) - found(rows[1:])
    except (ValueError, TypeError):  # It takes no gap there.
        return coding.fills[column]
    slope = offsets[0] - offsets[-1]
    if not (np.isfinite(offsets).all() and slope.any()):
        return coding.fills[column]
    if count:
        return float(np.abs(offsets).sum(axis=1).argmin())
    return float(values[0] + offsets[0] @ slope / (slope @ slope))
