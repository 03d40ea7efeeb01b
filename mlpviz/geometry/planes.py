"""The flat sheet through input space that the panels show, fixed for a whole run."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.data.coding import Categories, code_of, typical
from mlpviz.data.columns import deviations, image_sides
from mlpviz.data.dataset import Dataset
from mlpviz.data.outliers import bulk, far_rows
from mlpviz.data.points import DrawnPoints

Limits = tuple[float, float, float, float]  # left, right, bottom, top
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], dtype=float)
_FITTED_ROWS = 5_000
# With more features, a whole decomposition is slow, and only the widest directions are found.
_WIDE, _KEPT_DIRECTIONS = 1_000, 100
_MARGIN = 0.06
_MOST_NAMED = 3
_MOST_WHOLE_BANDS = 8
_LONGEST_FORMULA = 44  # In letters.
BAND = 0.4  # How far a category's band reaches on each side of its place.
_DIGITS = 9  # In standardised units, anything finer is rounding error.


@dataclass(frozen=True, eq=False)
class Plane:
    """The two-dimensional part of input space that a figure shows. It is `view.plane`.

    With two features, the plane is the whole input space. With more, it is a flat slice through
    it. With one feature, the vertical axis is free, and points use it for their targets.

    The place (u, v) stands for the input `origin + u * basis[0] + v * basis[1]`, and a row x is
    drawn at `(x - origin) @ reader`.

    Parameters
    ----------
    origin
        The input at the place (0, 0), with one value for each feature.
    basis
        The (2, features) array of the directions of the two axes in input space.
    reader
        The (features, 2) matrix that takes a row to its place on the plane.
    limits
        The left, right, bottom and top ends of the axes.
    labels
        The labels of the horizontal and the vertical axis.
    description
        Words that say which slice this is. It is "" if the plane is the whole input space.
    categories
        For each axis, the names of its categories, or () if it shows numbers. Each category has a
        band on the axis, and every place in the band stands for that category.
    first_bands
        For each axis, the place of its first band. It is 0, except for a column of a few whole
        numbers, which has a band at each of them.

    Examples
    --------
    >>> class EmptyPlane:
    ...     def mount(self, slot, view):
    ...         ax = slot.axes("plane")
    ...         ax.axis(view.plane.limits)
    ...         ax.set(xlabel=view.plane.labels[0], ylabel=view.plane.labels[1])
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[EmptyPlane()], size=(400, 400)).figure()
    """

    origin: Array  # (features,)
    basis: Array  # (2, features)
    reader: Array  # (features, 2)
    limits: Limits
    labels: tuple[str, str]
    description: str = ""
    categories: tuple[Categories, Categories] = ((), ())
    first_bands: tuple[int, int] = (0, 0)

    @property
    def has_bands(self) -> bool:
        return any(self.categories)

    @property
    def bands(self) -> list[range]:
        """For each axis, the places of its bands."""
        pairs = zip(self.first_bands, self.categories, strict=True)
        return [range(first, first + len(names)) for first, names in pairs]

    def lift(self, places: Array) -> Array:
        """The (places, features) inputs that these (places, 2) positions stand for."""
        if self.has_bands:
            counts = np.array([len(found) for found in self.categories])
            nearest = np.clip(places.round(), self.first_bands, self.first_bands + counts - 1)
            places = np.where(counts, nearest, places)
        return np.asarray(self.origin + places @ self.basis)

    def project(self, X: Array) -> Array:
        """The (rows, 2) positions at which these (rows, features) inputs are drawn."""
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
        if self.has_bands:
            return self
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
            raise MlpvizError(f"One feature has no plane to choose. Remove {option('plane')}.")
        if len(numeric_columns(data)) < 2:
            raise MlpvizError(
                f"{option('plane', choice)} mixes features of numbers, and this data has fewer "
                "than two. Name two columns."
            )
        return pca_plane(data) if choice[0].lower() == "pca" else lda_plane(data)
    shown, held = _shown_and_held(data, choice)
    return column_plane(data, shown[0], shown[1], held)


def _shown_and_held(data: Dataset, choice: tuple[str, ...]) -> tuple[list[int], dict[int, float]]:
    shown, held = [], dict[int, float]()
    for part in choice:
        # A category may hold an equals sign too, as in income=<=50K.
        name, equals, value = part.partition("=")
        if name.strip().casefold() not in map(str.casefold, data.feature_names):
            name, equals, value = part.rpartition("=")
        if not equals or part in data.feature_names:
            shown.append(data.feature_index(part))
            continue
        column = data.feature_index(name)
        if categories := data.categories[column]:
            if (code := code_of(value, categories)) is None:
                raise unknown(f"category of {name}", value, categories)
            held[column] = code
            continue
        try:
            held[column] = float(np.asarray_chkfinite(float(value)))
        except ValueError:
            raise MlpvizError(f"In {option('plane')}, {part!r} needs a number after =.") from None
    if len(shown) != 2 or shown[0] == shown[1] or held.keys() & set(shown):
        raise MlpvizError(
            f"{option('plane')} takes pca, lda, or two different columns and then any others to "
            f"hold, as in a,b,c=1.5; got {','.join(choice)}."
        )
    return shown, held


def held_columns(data: Dataset, choice: tuple[str, ...]) -> list[int]:
    """The columns that a choice of plane holds at a value."""
    return list(_shown_and_held(data, choice)[1]) if len(choice) > 2 else []


def with_whole_bands(plane: Plane, data: Dataset) -> Plane:
    """The slice with a band for each value, on any axis that is a column of a few whole numbers."""
    categories, firsts, limits = (
        list(plane.categories),
        [0, 0],
        np.reshape(plane.limits, (2, 2)).copy(),
    )
    for axis, reader in enumerate(plane.reader.T):
        if categories[axis] or np.count_nonzero(reader) != 1 or plane.origin @ reader:
            continue
        values = np.concatenate([part.X[:, reader.argmax()] for part in data.parts])
        if (
            np.ptp(values) < _MOST_WHOLE_BANDS
            and (values.round() == values).all()
            and reader.max() == 1
        ):
            wholes = range(int(values.min()), int(values.max()) + 1)
            categories[axis] = tuple(map(data.formats[reader.argmax()].text, wholes))
            firsts[axis], limits[axis] = wholes[0], (wholes[0] - 0.5, wholes[-1] + 0.5)
    left, right, bottom, top = limits.ravel().tolist()
    return replace(
        plane,
        limits=(left, right, bottom, top),
        categories=(categories[0], categories[1]),
        first_bands=(firsts[0], firsts[1]),
    )


def input_plane(data: Dataset) -> Plane:
    """All of input space, for one or two features."""
    if data.X.shape[1] == 2:
        return column_plane(data, 0, 1)
    X, y = data.all_rows()
    across = _axis_limits(X[~data.far_rows(X, y), 0], data.categories[0])
    up = data.task.target_limits or padded(bulk(y))
    reader = np.array([[1.0, 0.0]])
    labels = (data.feature_names[0], data.label_name)
    return Plane(
        np.zeros(1), reader.T, reader, (*across, *up), labels, "", (data.categories[0], ())
    )


def data_plane(data: Dataset) -> Plane:
    """The plane that shows the classes best, where there is no model to agree with."""
    if data.X.shape[1] <= 2:
        return input_plane(data)
    numeric = numeric_columns(data)
    if len(numeric) >= 2:
        return lda_plane(data)
    first, second, *_ = dict.fromkeys([*numeric, 0, 1])
    return column_plane(data, first, second)


def numeric_columns(data: Dataset) -> list[int]:
    return [column for column, found in enumerate(data.categories) if not found]


def column_plane(
    data: Dataset, first: int, second: int, held: Mapping[int, float] | None = None
) -> Plane:
    names, held, shown = data.feature_names, held or {}, [first, second]
    others = [column for column in range(len(names)) if column not in shown]
    origin = np.zeros(len(names))
    origin[others] = _typical(data, others, held)
    origin[list(held)] = list(held.values())
    fixed = _held_phrases(data, origin, list(held), [c for c in others if c not in held])
    places = np.concatenate([part.X[:, shown] for part in data.parts])
    y = np.concatenate([part.y for part in data.parts])
    categories = data.categories[first], data.categories[second]
    if not data.image_shape:
        measured = places[:, [not found for found in categories]]
        places = places[~far_rows(measured, data.task.strata(y))]
    limits = (
        *_axis_limits(places[:, 0], categories[0]),
        *_axis_limits(places[:, 1], categories[1]),
    )
    basis, description = np.eye(len(names))[shown], fixed and f"a slice with {fixed}"
    labels = names[first], names[second]
    return Plane(origin, basis, basis.T, limits, labels, description, categories)


def axis_categories(data: Dataset, basis: Array) -> tuple[Categories, Categories]:
    """The categories along each of a plane's axes."""
    across, up = (data.categories[np.abs(row).argmax()] if row.any() else () for row in basis)
    return across, up


def _typical(data: Dataset, columns: list[int], held: Mapping[int, float]) -> Array:
    """Among the rows of the held categories, so that the values go together."""
    X, matches = data.coded_rows().X, np.ones(len(data), dtype=bool)
    for column in filter(data.categories.__getitem__, held):
        matches &= data.X[:, column] == held[column]
    picked = (X[matches if matches.any() else slice(None), column] for column in columns)
    pairs = zip(picked, columns, strict=True)
    return np.array([typical(values[~np.isnan(values)], data.categories[c]) for values, c in pairs])


def _held_phrases(data: Dataset, origin: Array, chosen: list[int], others: list[int]) -> str:
    """As in "sex at female and the other features at their medians"."""

    def phrase(column: int) -> str:
        categories, value = data.categories[column], origin[column]
        where = categories[int(value)] if categories else data.formats[column].text(value)
        return f"{data.feature_names[column]} at {where}"

    coded = [column for column in others if data.categories[column]]
    named = coded if len(coded) <= _MOST_NAMED else []
    rest, phrases = [c for c in others if c not in named], list(map(phrase, chosen + named))
    if len(rest) == 1 and not chosen:
        phrases.append(f"{data.feature_names[rest[0]]} at its median")
    elif rest:
        kinds = {"commonest values" if data.categories[c] else "medians" for c in rest}
        phrases.append(f"the other features at their {' or '.join(sorted(kinds, reverse=True))}")
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _axis_limits(values: Array, categories: Categories) -> tuple[float, float]:
    return (-0.5, len(categories) - 0.5) if categories else padded(values)


def pca_plane(data: Dataset) -> Plane:
    standard, scale, _ = _standardised(data)
    directions = principal_directions(standard, 2)
    return _through_mean(data, directions, scale, "PCA")


def lda_plane(data: Dataset) -> Plane:
    """Fisher's directions. Two classes give one, and the widest spread left completes it."""
    standard, scale, y = _standardised(data)
    y = data.task.levels(y)
    if standard.shape[1] > _WIDE:
        kept = principal_directions(standard, _KEPT_DIRECTIONS)
        directions = kept @ discriminant_directions(standard @ kept, y)
    else:
        directions = discriminant_directions(standard, y)
    if np.linalg.matrix_rank(directions, rtol=10**-_DIGITS) < 2:  # The rows lie on one line.
        directions = principal_directions(standard, 2)
    return _through_mean(data, directions, scale, "LDA")


def principal_directions(centred: Array, count: int) -> Array:
    """(features, count) unit directions of widest spread, with repeatable signs."""
    if centred.shape[1] > _WIDE and len(centred) > 1:
        from sklearn.utils.extmath import randomized_svd

        return _signed(randomized_svd(centred, count, n_iter=4, random_state=0)[2].T)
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
    """The numbers in a sample of the training rows, without far values, which would steer a fit."""
    points = DrawnPoints.sample(data, _FITTED_ROWS)
    kept = ~points.is_test & ~data.far_rows(points.X, points.y)
    return points.X[kept].take(numeric_columns(data), axis=1), points.y[kept]


def _standardised(data: Dataset) -> tuple[Array, Array, Array]:
    X, y = _fitted_rows(data)
    scale = deviations(X, together=bool(data.image_shape))
    return (X - X.mean(axis=0)) / scale, scale, y


def _through_mean(data: Dataset, directions: Array, scale: Array, method: str) -> Plane:
    """Each place stands for the typical row that is drawn there (a least-squares fit).

    No row lies between two categories, so those are held at the commonest.
    """
    X, _ = _fitted_rows(data)
    mean, own_reader = X.mean(axis=0), directions / scale[:, None]
    places = (X - mean) @ own_reader
    fit = np.linalg.pinv(places, rtol=10**-_DIGITS)
    # Along an axis on which the rows do not spread, no row is typical: go straight along it.
    unfitted = np.eye(2) - fit @ places
    own_basis = fit @ (X - mean) + unfitted @ np.linalg.pinv(directions) * scale

    numeric, count = numeric_columns(data), data.X.shape[1]
    coded = [column for column in range(count) if data.categories[column]]
    origin, basis, reader = np.zeros(count), np.zeros((2, count)), np.zeros((count, 2))
    origin[numeric], origin[coded] = mean, _typical(data, coded, {})
    basis[:, numeric], reader[numeric] = own_basis, own_reader
    description = f"a flat slice through {len(numeric):,} features ({method})"
    if coded:
        description += f", with {_held_phrases(data, origin, [], coded)}"
    X, y = data.all_rows()
    places = (X @ reader - origin @ reader)[~data.far_rows(X, y)].round(_DIGITS)
    across, up = (f"{method} {n + 1}: {_formula(directions[:, n], data)}" for n in range(2))
    limits = (*padded(places[:, 0]), *padded(places[:, 1]))
    return Plane(origin, basis, reader, limits, (across, up), description)


def _formula(direction: Array, data: Dataset) -> str:
    """An axis as a sum of standardised features, the heaviest first."""
    if data.image_shape:
        return f"a weighted sum of {math.prod(image_sides(data.image_shape)):,} pixels"
    weights = (direction / np.abs(direction).max()).round(1)
    order = [n for n in np.argsort(-np.abs(direction), kind="stable") if weights[n]]
    numeric, terms = numeric_columns(data), []
    for index in order[:_MOST_NAMED]:
        size = "" if abs(weights[index]) == 1 else f"{abs(weights[index]):g} "
        terms.append(
            f"{'+' if weights[index] > 0 else '−'} {size}{data.feature_names[numeric[index]]}"
        )
    while len(terms) > 1 and len(" ".join(terms)) > _LONGEST_FORMULA:
        terms.pop()
    more = f" + {len(order) - len(terms):,} more" if len(order) > len(terms) else ""
    return " ".join(terms).removeprefix("+ ") + more
