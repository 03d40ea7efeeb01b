"""A model's values across a plane, and the lines and regions that they trace."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_AREA, NO_LINE, Area, ConvexCells, Grid, joined
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.network.backprop import Pass
from mlpviz.network.network import Network, dense, top_two, undecided

_PIXELS_PER_CELL = 5
_MOST_CELLS = 60_000
_MOST_WORK = 60_000_000  # Places × the cost of each, for one field.
_MOST_EXACT_LINES = 48
_CELLS_PER_BAND = 12
_RISING = ("sigmoid", "tanh", "softmax", "linear")
_SMOOTH = {"sigmoid", "tanh", "sine", "linear"}

grid_of = lru_cache(maxsize=16)(Grid)


class FieldValues(NamedTuple):
    """A model's values, with one row for each place."""

    sums: list[Array]  # For each hidden layer, (places, units).
    outputs: Array  # (places, classes) probabilities, or (places, 1) values.
    scores: Array  # Ranks the classes as `outputs` does, but never flattens out.


class Field:
    """A model's values at each of `mesh.places`. Lines and areas are in the plane's units.

    `probe` gives the values anywhere, where the grid alone would misplace the boundary.
    """

    def __init__(
        self,
        plane: Plane,
        mesh: Grid | ConvexCells,
        values: FieldValues,
        probe: Callable[[Array], FieldValues] | None = None,
    ) -> None:
        self.plane, self.mesh, self._probe = plane, mesh, probe
        self.sums, self.outputs, self._scores = values

    def outline(self, values: Array) -> Array:
        """Where the values cross 0, with NaN between the pieces."""
        return self._in_units(self.mesh.outline(values))

    def area(self, values: Array) -> Area:
        """Where the values are above 0."""
        vertices, codes = self.mesh.area(values)
        return Area(self._in_units(vertices), codes)

    def boundary(self) -> Array:
        """The line between the classes. The first class's edges are all some other's too."""
        if self._is_undecided:
            return NO_LINE
        lines = [self.mesh.outline(lead) for lead in self._leads[1:]]
        return self._in_units(joined(self._sharpened(lines, first_class=1)))

    def regions(self) -> list[Area]:
        """Where each class wins."""
        return self._regions

    @cached_property
    def _regions(self) -> list[Area]:
        if self._is_undecided:
            return [NO_AREA] * self.outputs.shape[1]
        areas = [self.mesh.area(lead) for lead in self._leads]
        edges = self._sharpened([area.vertices for area in areas], first_class=0)
        return [Area(self._in_units(edge), p.codes) for edge, p in zip(edges, areas, strict=True)]

    @cached_property
    def _is_undecided(self) -> bool:
        """Where no class leads anywhere, a boundary would only trace rounding errors."""
        return bool(undecided(self.outputs[::97]).all() and undecided(self.outputs).all())

    @cached_property
    def _leads(self) -> Array:
        return leads_in(self._scores)

    def _sharpened(self, lines: list[Array], first_class: int) -> list[Array]:
        """Each class's line, with its points moved to where the class truly takes the lead."""
        probe, lengths = self._probe, [len(line) for line in lines]
        if probe is None or not isinstance(self.mesh, Grid) or not sum(lengths):
            return lines
        owners = np.repeat(np.arange(len(lines)) + first_class, lengths)

        def lead_at(places: Array, which: Array) -> Array:
            return np.asarray(leads_in(probe(places).scores)[owners[which], np.arange(len(places))])

        return np.split(self.mesh.refined(np.concatenate(lines), lead_at), np.cumsum(lengths)[:-1])

    def _in_units(self, unit_places: Array) -> Array:
        return stretched(unit_places, self.plane.limits)


def leads_in(scores: Array) -> Array:
    """(classes, places): how far each class is ahead of its best rival."""
    rows = scores.T
    if len(rows) == 2:
        return np.asarray(rows - rows[::-1])
    best, second = top_two(rows)
    return np.asarray(rows - np.where(rows == best, second, best))


def grid_shape(network: Network | None, width: float, height: float) -> tuple[int, int]:
    """A grid for a panel of this many pixels, coarser where the network is costly."""
    cells = min(width * height / _PIXELS_PER_CELL**2, _MOST_CELLS)
    if network:
        later_weights = sum(matrix.size for matrix in network.weights[1:])
        cost = later_weights / 8 + 4 * sum(network.sizes[1:])
        cells = min(cells, max(_MOST_WORK / cost, 4_000))
        if "step" in network.activations:
            cells *= 4  # Where jumps cannot be drawn exactly, they need a finer grid.
    side = math.sqrt(width * height / cells)
    return max(math.ceil(height / side), 12) + 1, max(math.ceil(width / side), 12) + 1


def evaluate_on_plane(
    network: Network,
    plane: Plane,
    shape: tuple[int, int],
    exact: bool = True,
) -> Field:
    """One pass serves the output and every neuron. Step neurons get their `exact` cells."""
    mesh: Grid | ConvexCells = _grid_on(plane, shape)

    def true_sums(unit_places: Array) -> Array:
        return network.first_sums(plane.lift(stretched(unit_places, plane.limits)))

    first_sums: Callable[[Array], Array] = true_sums
    steepest = math.inf  # How far a first-layer sum changes across the plane.
    if network.input_map.is_affine and not plane.has_bands:
        # Three corners fix the first layer's sums, however many features there are.
        origin, *others = true_sums(np.array([(0, 0), (1, 0), (0, 1)]))
        slopes = np.array(others) - origin
        steepest = np.abs(slopes).max()
        if exact and network.activations[0] == "step" and len(origin) <= _MOST_EXACT_LINES:
            mesh = ConvexCells(slopes, origin)

        def first_sums(unit_places: Array) -> Array:
            return dense(unit_places, slopes, origin)

    def probe(unit_places: Array) -> FieldValues:
        return _values(network, first_sums(unit_places))

    # Between grid places a smooth score is nearly straight. Hinges, rival classes and steep neurons
    # put kinks in.
    is_smooth = network.class_count == 2 and _SMOOTH.issuperset(network.activations[:-1])
    is_gentle = len(network.weights) <= 2 and steepest < min(shape)
    return Field(plane, mesh, probe(mesh.places), None if is_smooth and is_gentle else probe)


def evaluate_function(
    outputs: Callable[[Array], Array], plane: Plane, shape: tuple[int, int]
) -> Field:
    """For a model that is known only by its outputs."""

    def probe(unit_places: Array) -> FieldValues:
        found = np.asfortranarray(outputs(plane.lift(stretched(unit_places, plane.limits))))
        # A tie goes where `decide` sends it, so that flat stretches of trees get a class.
        ties = 1e-9 * np.arange(found.shape[1]) * (1 if found.shape[1] == 2 else -1)
        return FieldValues([], found, np.log(np.maximum(found, 1e-6)) + ties)

    def probe_once(unit_places: Array) -> FieldValues:
        """Two classes share each edge, and ask about the same places."""
        _, firsts, copies = np.unique(unit_places @ (1, 1j), True, True)
        values = probe(unit_places[firsts])
        return FieldValues([], values.outputs[copies], values.scores[copies])

    grid = _grid_on(plane, shape)
    return Field(plane, grid, probe(grid.places), probe_once)


def _grid_on(plane: Plane, shape: tuple[int, int]) -> Grid:
    # Values jump between two bands. On a fine grid, the lines along the jumps stay in that gap.
    columns, rows = (_CELLS_PER_BAND * len(found) + 1 for found in plane.categories)
    return grid_of((max(shape[0], rows), max(shape[1], columns)))


def rough_values(network: Network, X: Array, layer: int) -> Array:
    """A hidden layer's values, exact enough to place them on a panel."""
    # Rounding would settle a step neuron's ties differently.
    precision = np.float64 if "step" in network.activations else np.float32
    return _forward(network, network.first_sums(X), precision).values[layer]


def _forward(network: Network, first_sums: Array, precision: DTypeLike) -> Pass:
    # Single precision is ample for a picture. A network on its way to diverging can overflow it.
    with np.errstate(over="ignore", invalid="ignore"):
        result = network.forward_from(0, first_sums.astype(precision, copy=False))
        if np.isfinite(result.sums[-1].sum()):
            return result
        return network.forward_from(0, np.nan_to_num(first_sums).astype(np.float64))


def _values(network: Network, first_sums: Array) -> FieldValues:
    result = _forward(network, first_sums, first_sums.dtype)
    outputs, z, last = network.read_out(result), result.sums[-1], network.activations[-1]
    if z.shape[1] == 1 and last in (*_RISING, "step"):
        scores = np.concatenate([np.zeros_like(z.T), z.T]).T
    elif z.shape[1] == 1 and last == "clip":
        scores = np.concatenate([np.full_like(z.T, 0.5), z.T]).T
    else:
        # A tie between outputs that have stepped goes to the first, as in `predict`.
        scores = z if last in _RISING else outputs - 1e-5 * np.arange(outputs.shape[1])
    return FieldValues(result.sums[:-1], outputs, scores)
