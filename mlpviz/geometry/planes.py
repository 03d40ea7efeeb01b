"""The flat sheet through input space that the panels show, fixed for a whole run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.data.outliers import bulk
from mlpviz.data.points import Points

Limits = tuple[float, float, float, float]  # left, right, bottom, top
_FITTED_ROWS = 5_000
_MARGIN = 0.06
_DIGITS = 9  # In standardised units, anything finer is rounding error.


@dataclass(frozen=True, eq=False)
class Plane:
    """A flat sheet through input space.

    The place (u, v) stands for the input `origin + u * basis[0] + v * basis[1]`, and a point x is
    drawn at `(x - origin) @ reader`. `description` is empty when the plane is the whole input
    space. With a single feature, v stands for nothing and points use it for targets.
    """

    origin: Array  # (features,)
    basis: Array  # (2, features)
    reader: Array  # (features, 2)
    limits: Limits
    labels: tuple[str, str]
    description: str = ""

    def lift(self, places: Array) -> Array:
        return np.asarray(self.origin + places @ self.basis)

    def project(self, X: Array) -> Array:
        return np.asarray((X - self.origin) @ self.reader)

    def axes(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        """The u and v of a (rows, columns) grid that reaches from edge to edge."""
        left, right, bottom, top = self.limits
        return np.linspace(left, right, shape[1]), np.linspace(bottom, top, shape[0])

    def grid(self, shape: tuple[int, int]) -> Array:
        """The grid's places as (rows × columns, 2), bottom row first."""
        return np.stack(np.meshgrid(*self.axes(shape)), axis=-1).reshape(-1, 2)

    def widened(self, aspect: float) -> Plane:
        """Show more on two sides, so that both axes have one scale in a panel of this shape."""
        left, right, bottom, top = self.limits
        half_width = max(right - left, (top - bottom) * aspect) / 2
        half_height = half_width / aspect
        u, v = (left + right) / 2, (bottom + top) / 2
        return replace(
            self, limits=(u - half_width, u + half_width, v - half_height, v + half_height)
        )


def plane_named(data: Dataset, choice: tuple[str, ...]) -> Plane:
    """`pca`, `lda`, or two columns followed by any `column=value` at which to hold the others."""
    if len(choice) == 1 and choice[0].lower() in ("pca", "lda"):
        if data.X.shape[1] < 2:
            raise MlpvizError(f"One feature has no plane to choose. Drop {option('plane')}.")
        return pca_plane(data) if choice[0].lower() == "pca" else lda_plane(data)
    shown, held = [], {}
    for part in choice:
        name, equals, value = part.rpartition("=")
        if not equals or part in data.feature_names:
            shown.append(data.feature_index(part))
            continue
        column = data.feature_index(name)
        try:
            held[column] = float(np.asarray_chkfinite(float(value)))
        except ValueError:
            raise MlpvizError(f"In {option('plane')}, {part!r} needs a number after =.") from None
    if len(shown) != 2 or shown[0] == shown[1] or held.keys() & set(shown):
        raise MlpvizError(
            f"{option('plane')} takes pca, lda, or two different columns and then any others to "
            f"hold, as in a,b,c=1.5; got {','.join(choice)}."
        )
    return column_plane(data, shown[0], shown[1], held)


def input_plane(data: Dataset) -> Plane:
    """All of input space, for one or two features."""
    if data.X.shape[1] == 2:
        return column_plane(data, 0, 1)
    X, y = data.all_rows()
    across = padded(X[~data.far_rows(X, y), 0])
    up = padded(bulk(y)) if data.is_regression else (-0.6, len(data.classes) - 0.4)
    reader = np.array([[1.0, 0.0]])
    labels = (data.feature_names[0], data.label_name)
    return Plane(np.zeros(1), reader.T, reader, (*across, *up), labels)


def column_plane(
    data: Dataset, first: int, second: int, held: Mapping[int, float] | None = None
) -> Plane:
    names, held = data.feature_names, held or {}
    others = [column for column in range(len(names)) if column not in (first, second)]
    origin = np.zeros(len(names))
    origin[others] = np.median(data.X[:, others], axis=0)
    origin[list(held)] = list(held.values())
    basis = np.eye(len(names))[[first, second]]
    fixed = [f"{names[column]} at {value:g}" for column, value in held.items()]
    if len(others) == 1 and not held:
        fixed = [f"{names[others[0]]} at its median"]
    elif len(others) > len(held):
        fixed.append("the other features at their medians")
    description = f"a slice with {' and '.join(fixed)}" if fixed else ""
    places = np.concatenate([part.X[:, [first, second]] for part in data.parts])
    y = np.concatenate([part.y for part in data.parts])
    limits = _limits(places[~data.far_rows(places, y)])
    return Plane(origin, basis, basis.T, limits, (names[first], names[second]), description)


def pca_plane(data: Dataset) -> Plane:
    standard, scale, _ = _standardised(data)
    directions = principal_directions(standard, 2)
    return _through_mean(data, directions, scale, "PCA")


def lda_plane(data: Dataset) -> Plane:
    """Fisher's directions. Two classes give one, and the widest spread left completes it."""
    standard, scale, y = _standardised(data)
    if data.is_regression:
        y = np.digitize(y, np.quantile(y, np.linspace(0, 1, 7)[1:-1]))
    directions = discriminant_directions(standard, y)
    if np.linalg.matrix_rank(directions, rtol=10**-_DIGITS) < 2:  # The rows lie on one line.
        directions = principal_directions(standard, 2)
    return _through_mean(data, directions, scale, "LDA")


def principal_directions(centred: Array, count: int) -> Array:
    """(features, count) unit directions of widest spread, with repeatable signs."""
    directions = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    return _signed(directions)


def discriminant_directions(centred: Array, y: Array) -> Array:
    labels, y = np.unique(y, return_inverse=True)
    means = np.array([centred[y == index].mean(axis=0) for index in range(len(labels))])[y]
    within = (centred - means).T @ (centred - means) / len(y)
    # Shrinking keeps constant and duplicate columns from blowing up.
    ridge = (1e-3 + len(within) / len(y)) * (np.trace(within) / len(within) + 1e-6)
    spreads, rotation = np.linalg.eigh(within)
    whiten = rotation / np.sqrt(np.maximum(spreads, 0) + ridge)
    directions = _signed(whiten @ principal_directions(means @ whiten, 2))
    if len(labels) < 3:
        along = centred @ directions[:, :1]
        explained = np.linalg.lstsq(along, centred)[0]  # (1, features)
        widest = principal_directions(centred - along @ explained, 1)
        directions[:, 1:] = widest - directions[:, :1] @ (explained @ widest)
    return directions


def stretched(shares: Array, limits: Limits) -> Array:
    """Places in the unit square, as places within the limits."""
    left, right, bottom, top = limits
    return np.asarray(shares * (right - left, top - bottom) + (left, bottom))


def padded(values: Array) -> tuple[float, float]:
    """Limits with a margin, which is wide for points on a coarse lattice."""
    low, high = float(values.min()), float(values.max())
    span = high - low or abs(high) or 1.0
    steps = max(len(np.unique(values[:1000])) - 1, 1)
    if 0.5 / steps > _MARGIN:  # Sorted rows can open with a long stretch of one value.
        steps = max(len(np.unique(values)) - 1, 1)
    margin = span * max(_MARGIN, 0.5 / steps)
    return low - margin, high + margin


def _signed(directions: Array) -> Array:
    largest = directions[np.abs(directions).argmax(axis=0), range(directions.shape[1])]
    return np.asarray(directions * np.where(largest < 0, -1, 1))


def _fitted_rows(data: Dataset) -> tuple[Array, Array]:
    """A sample of the training rows, without those whose far values would steer the fit."""
    points = Points.sample(data, _FITTED_ROWS)
    kept = ~points.is_test & ~data.far_rows(points.X, points.y)
    return points.X[kept], points.y[kept]


def _standardised(data: Dataset) -> tuple[Array, Array, Array]:
    X, y = _fitted_rows(data)
    scale = deviations(X, together=bool(data.image_shape))
    return (X - X.mean(axis=0)) / scale, scale, y


def _through_mean(data: Dataset, directions: Array, scale: Array, method: str) -> Plane:
    """Each place stands for the typical row that is drawn there (a least-squares fit)."""
    X, _ = _fitted_rows(data)
    origin, reader = X.mean(axis=0), directions / scale[:, None]
    places = (X - origin) @ reader
    fit = np.linalg.pinv(places, rtol=10**-_DIGITS)
    # Along an axis on which the rows do not spread, no row is typical: go straight along it.
    unfitted = np.eye(2) - fit @ places
    basis = fit @ (X - origin) + unfitted @ np.linalg.pinv(directions) * scale
    description = f"a flat slice through {len(origin):,} features ({method})"
    X, y = data.all_rows()
    limits = _limits((X @ reader - origin @ reader)[~data.far_rows(X, y)].round(_DIGITS))
    return Plane(origin, basis, reader, limits, (f"{method} 1", f"{method} 2"), description)


def _limits(places: Array) -> Limits:
    return (*padded(places[:, 0]), *padded(places[:, 1]))
