"""One snapshot's values across a plane: a single sweep serves the output and every neuron."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from matplotlib.path import Path

from mlpviz.base.arrays import Array
from mlpviz.data.plane import Plane
from mlpviz.network.network import Network, Pass, dense
from mlpviz.panels.mesh import Cells, Grid, joined
from mlpviz.run.run import Snapshot
from mlpviz.run.sampled import NEURON_GRID, OUTPUT_GRID, Sampled

PIXELS_PER_CELL = 4
_MOST_CELLS = 150_000
_MOST_WORK = 60_000_000  # Places × the cost of each, for one sweep.
_MOST_EXACT_LINES = 48
_RISING = ("sigmoid", "tanh", "softmax", "linear")
_LARGEST = 1e30

grid_of = lru_cache(maxsize=16)(Grid)


@dataclass(frozen=True, eq=False)
class Field:
    """Arrays have one row for each of `mesh.places`. Lines and areas are in the plane's units."""

    plane: Plane
    mesh: Grid | Cells
    sums: list[Array]  # For each hidden layer, (places, units).
    outputs: Array  # (places, classes) probabilities, or (places, 1) values.
    scores: Array  # Ranks the classes as `outputs` does, but never flattens out.

    def outline(self, values: Array) -> Array:
        """Where the values cross 0, with NaN between the pieces."""
        return self._in_units(self.mesh.outline(values))

    def area(self, values: Array) -> Path:
        """Where the values are above 0."""
        path = self.mesh.area(values)
        return Path(self._in_units(np.asarray(path.vertices)), path.codes)

    @cached_property
    def leads(self) -> Array:
        """(classes, places): how far each class is ahead of its best rival."""
        scores = self.scores.T
        best, second = top_two(scores)
        return np.asarray(scores - np.where(scores == best, second, best))

    def boundary(self) -> Array:
        """The line between the classes. The first class's edges are all some other's too."""
        if len(self.leads) == 2:
            return self.outline(self.leads[1])
        return joined([self.outline(lead) for lead in self.leads[1:]])

    def _in_units(self, unit_places: Array) -> Array:
        left, right, bottom, top = self.plane.limits
        return np.asarray(unit_places * (right - left, top - bottom) + (left, bottom))


def top_two(rows: Array) -> tuple[Array, Array]:
    best, second = np.maximum(rows[0], rows[1]), np.minimum(rows[0], rows[1])
    for row in rows[2:]:
        second = np.maximum(second, np.minimum(best, row))
        best = np.maximum(best, row)
    return best, second


def has_steps(snapshot: Snapshot) -> bool:
    return "step" in snapshot.activations


def grid_shape(snapshot: Snapshot, width: float, height: float) -> tuple[int, int]:
    """A grid for a panel of this many pixels, coarser where the network is costly."""
    cells = min(width * height / PIXELS_PER_CELL**2, _MOST_CELLS)
    if isinstance(snapshot, Network):
        later_weights = sum(matrix.size for matrix in snapshot.weights[1:])
        cost = later_weights / 8 + 4 * sum(snapshot.sizes[1:])
        cells = min(cells, max(_MOST_WORK / cost, 4_000))
    if has_steps(snapshot):
        cells *= 4  # Where jumps cannot be drawn exactly, they need a finer grid.
    side = math.sqrt(width * height / cells)
    return max(math.ceil(height / side), 12) + 1, max(math.ceil(width / side), 12) + 1


def sweep(
    snapshot: Snapshot,
    plane: Plane,
    shape: tuple[int, int],
    neurons: bool = False,
    exact: bool = True,
) -> Field:
    if isinstance(snapshot, Sampled):
        return _recorded(snapshot, neurons)
    left, right, bottom, top = plane.limits
    mesh: Grid | Cells = grid_of(shape)
    if snapshot.input_map.is_affine:
        # Three corners fix the first layer's sums, however many features there are.
        corners = snapshot.input_map(
            plane.lift(np.array([(left, bottom), (right, bottom), (left, top)]))
        )
        origin, *others = dense(corners, snapshot.weights[0], snapshot.biases[0])
        slopes = np.array(others) - origin
        if exact and snapshot.activations[0] == "step" and len(origin) <= _MOST_EXACT_LINES:
            mesh = Cells(slopes, origin)
        first = dense(mesh.places, slopes, origin)
    else:
        places = mesh.places.astype(np.float64) * (right - left, top - bottom) + (left, bottom)
        first = dense(
            snapshot.input_map(plane.lift(places)), snapshot.weights[0], snapshot.biases[0]
        )
    # Single precision is ample for a picture. A network on its way to diverging can overflow it.
    with np.errstate(over="ignore", invalid="ignore"):
        result = snapshot.forward_from(0, first)
    if not np.isfinite(result.sums[-1].sum(dtype=np.float64)):
        result = snapshot.forward_from(0, np.clip(first.astype(np.float64), -_LARGEST, _LARGEST))
    outputs = snapshot.read_out(result)
    return Field(plane, mesh, result.sums[:-1], outputs, _scores(snapshot, result, outputs))


def _scores(network: Network, result: Pass, outputs: Array) -> Array:
    z, last = result.sums[-1], network.activations[-1]
    if z.shape[1] == 1 and last in (*_RISING, "step"):
        return np.concatenate([np.zeros_like(z.T), z.T]).T
    # A tie between outputs that have saturated or stepped goes to the first, as in `predict`.
    return z if last in _RISING else outputs - 1e-5 * np.arange(outputs.shape[1])


def _recorded(snapshot: Sampled, neurons: bool) -> Field:
    plane, nothing = snapshot.sites.plane, np.empty((0, 0))
    if neurons:
        sums = snapshot.grid_sums.reshape(NEURON_GRID[0] * NEURON_GRID[1], -1)
        return Field(plane, grid_of(NEURON_GRID), snapshot.by_layer(sums), nothing, nothing)
    outputs = np.asfortranarray(snapshot.grid_outputs.reshape(OUTPUT_GRID[0] * OUTPUT_GRID[1], -1))
    return Field(plane, grid_of(OUTPUT_GRID), [], outputs, np.log(np.maximum(outputs, 1e-30)))
