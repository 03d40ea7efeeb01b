"""A model's values across a plane, and the lines and regions that they trace."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_AREA, NO_LINE, Area, Cells, Grid, joined
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.network.backprop import Pass
from mlpviz.network.network import Network, dense, top_two, undecided
from mlpviz.network.regions import Regions, is_piecewise, linear_regions, up_to_step

_PIXELS_PER_CELL = 5
_MOST_CELLS = 60_000
_MOST_WORK = 30_000_000  # Places × the cost of each, for one field.
MOST_DRAWN_PIECES = 20_000
_MOST_EXACT_NEURONS = 200  # They make about that many pieces.
_CELLS_PER_BAND = 12
_RISING = ("sigmoid", "tanh", "softmax", "linear")
_RANKED = (*_RISING, "step", "clip")  # Their sums say which class wins.
_SMOOTH = {"sigmoid", "tanh", "sine", "linear"}

grid_of = lru_cache(maxsize=16)(Grid)


class FieldValues(NamedTuple):
    """A model's values, with one row for each place."""

    sums: list[Array]  # For each hidden layer, (places, units).
    outputs: Array  # (places, classes) probabilities, or (places, 1) values.
    scores: Array  # Ranks the answers as `outputs` does, but never flattens out.


class Field:
    """A model's values on a grid that covers the plotted plane. `Frame.field` returns one.

    Lines and areas are given in the plane's units, so they can be drawn with `view.places`.

    Parameters
    ----------
    plane
        The plane that the grid covers.
    mesh
        The places at which the model was evaluated.
    values
        The model's values at those places.
    probe
        A function that gives the values at any other places. It is used to correct the boundary
        between the places of the grid.
    on_cells
        A function that gives the same field on the network's exact linear pieces, or None if
        there are too many.

    Attributes
    ----------
    outputs : ndarray
        The (places, classes) probabilities, or (places, 1) values in a regression. The places go
        from edge to edge of the plane, row by row, with the bottom row first.
    mesh : Grid
        The grid. Its `shape` is its number of rows and columns.

    Examples
    --------
    >>> class Boundary:
    ...     def mount(self, slot, view):
    ...         ax = slot.axes("boundary")
    ...         ax.axis(view.plane.limits)
    ...         (line,) = ax.plot([], [], color=view.theme.ink)
    ...         return lambda frame: line.set_data(*frame.field((30, 30)).boundary().T)
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[Boundary()], size=(400, 400)).figure()
    """

    def __init__(
        self,
        plane: Plane,
        mesh: Grid | Cells,
        values: FieldValues,
        probe: Callable[[Array], FieldValues] | None = None,
        on_cells: "Callable[[], Field | None]" = lambda: None,
    ) -> None:
        self.plane, self.mesh, self._probe, self._on_cells = plane, mesh, probe, on_cells
        self.sums, self.outputs, self.scores = values

    @property
    def for_lines(self) -> "Field":
        """The field on exact cells where there is one, and otherwise this."""
        return self._on_cells() or self

    def outline(self, values: Array) -> Array:
        """Where the values cross 0, with NaN between the pieces."""
        return self._in_units(self.mesh.outline(values))

    def area(self, values: Array) -> Area:
        """Where the values are above 0."""
        vertices, codes = self.mesh.area(values)
        return Area(self._in_units(vertices), codes)

    def boundary(self) -> Array:
        """Trace the decision boundary between the classes.

        Returns
        -------
        ndarray
            The (points, 2) array of points along the boundary. A row of NaN separates its pieces,
            so one matplotlib line can draw them all. It is empty if no class leads anywhere.
        """
        if self.is_undecided:
            return NO_LINE
        field = self.for_lines
        # Every edge of the first class is also an edge of another class, so it can be skipped.
        lines = [field.mesh.outline(lead) for lead in field._leads[1:]]
        return self._in_units(joined(field._sharpened(lines, first_class=1)))

    def regions(self) -> list[Area]:
        """Where each class wins."""
        return self._regions

    @cached_property
    def _regions(self) -> list[Area]:
        if self.is_undecided:
            return [NO_AREA] * self.outputs.shape[1]
        field = self.for_lines
        areas = [field.mesh.area(lead) for lead in field._leads]
        edges = field._sharpened([area.vertices for area in areas], first_class=0)
        return [Area(self._in_units(edge), p.codes) for edge, p in zip(edges, areas, strict=True)]

    @cached_property
    def is_undecided(self) -> bool:
        """Where no class leads anywhere, a boundary would only trace rounding errors."""
        return bool(undecided(self.outputs[::97]).all() and undecided(self.outputs).all())

    @cached_property
    def _leads(self) -> Array:
        return leads_in(self.scores)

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
    """One pass serves the output and every neuron. Lines are `exact` where they can be."""
    grid = _grid_on(plane, shape)

    def true_sums(unit_places: Array) -> Array:
        return network.first_sums(plane.lift(stretched(unit_places, plane.limits)))

    first_sums: Callable[[Array], Array] = true_sums
    steepest = math.inf  # How far a first-layer sum changes across the plane.
    if is_flat(network, plane):
        # Three corners fix the first layer's sums, however many features there are.
        origin, *others = true_sums(np.array([(0, 0), (1, 0), (0, 1)]))
        slopes = np.array(others) - origin
        steepest = np.abs(slopes).max()

        def first_sums(unit_places: Array) -> Array:
            return dense(unit_places, slopes, origin)

    def probe(unit_places: Array) -> FieldValues:
        return _values(network, first_sums(unit_places))

    # Between grid places a smooth score is nearly straight. Hinges, rival classes and steep neurons
    # put kinks in.
    is_smooth = network.task.class_count == 2 and _SMOOTH.issuperset(network.activations[:-1])
    is_gentle = len(network.weights) <= 2 and steepest < min(shape)
    cutting = sum(network.hidden[: len(up_to_step(network.activations))])
    is_cut = exact and has_pieces(network, plane) and cutting <= _MOST_EXACT_NEURONS
    on_cells = partial(evaluate_on_cells, network, plane) if is_cut else lambda: None
    values = probe(grid.places)
    return Field(plane, grid, values, None if is_smooth and is_gentle else probe, on_cells)


def is_flat(network: Network, plane: Plane) -> bool:
    """Whether the first layer's sums are linear across the plane."""
    return network.input_map.is_affine and not plane.has_bands


def has_pieces(network: Network, plane: Plane) -> bool:
    """Whether straight lines cut the plane into pieces on which the scores are linear."""
    *hidden, last = network.activations
    is_cut = bool({*hidden} - {"linear"}) or last == "step"
    return is_cut and is_piecewise(hidden) and _is_ranked(network) and is_flat(network, plane)


def _is_ranked(network: Network) -> bool:
    last = network.activations[-1]
    return last in _RANKED and (last != "clip" or network.sizes[-1] == 1)


def pieces_on(
    network: Network, plane: Plane, layers: Sequence[str], with_sums: bool = True
) -> Regions | None:
    """The pieces that these first layers cut, with the next one's sums; None if too many."""
    corners = plane.lift(stretched(np.eye(3, 2, -1), plane.limits))
    on_square = network.layers_on(corners)[: len(layers) + with_sums]
    # Where the first layers alone cut too many, that is far quicker to find out.
    for depth in range(1, len(layers)) if sum(network.hidden) > _MOST_EXACT_NEURONS else ():
        if not linear_regions(on_square[:depth], layers[:depth], plane.limits, MOST_DRAWN_PIECES):
            return None
    return linear_regions(on_square, layers, plane.limits, MOST_DRAWN_PIECES)


@lru_cache(maxsize=4)  # The panels of one frame share it.
def evaluate_on_cells(network: Network, plane: Plane) -> Field | None:
    """On cells within which no neuron changes sign, and one class wins.

    Unless the network has steps, the cells' corners hold the sums of the output layer.
    """
    *hidden, last = network.activations
    has_steps_out = last == "step" and network.sizes[-1] > 1
    regions = pieces_on(network, plane, network.activations if has_steps_out else hidden)
    if regions is None:
        return None
    if network.task.class_count and regions.corners.shape[1] > 2:
        regions, *_ = regions.by_winner(scores_from(regions.corners[:, 2:], network))
    cells = Cells(regions)
    sums = network.first_sums(plane.lift(stretched(cells.places, plane.limits)))
    return Field(plane, cells, _values(network, sums))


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
    if last in (_RANKED if z.shape[1] == 1 else _RISING):
        scores = scores_from(z, network)
    else:
        # A tie between outputs that have stepped goes to the first, as in `predict`.
        scores = outputs - 1e-5 * np.arange(outputs.shape[1])
    return FieldValues(result.sums[:-1], outputs, scores)


def scores_from(z: Array, network: Network) -> Array:
    """A score for each output from the last sums. One sum for two classes scores the second."""
    if z.shape[1] == network.task.outputs:
        return z
    first = np.full_like(z.T, 0.5 if network.activations[-1] == "clip" else 0)
    return np.concatenate([first, z.T]).T
