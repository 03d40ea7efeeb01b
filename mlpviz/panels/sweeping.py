"""Evaluate a snapshot across a plane. A single sweep serves the output and every neuron."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.base.arrays import Array
from mlpviz.data.plane import Plane, stretched
from mlpviz.network.network import Network, Pass, dense
from mlpviz.panels.field import Field, Values
from mlpviz.panels.mesh import Cells, Grid
from mlpviz.run.run import Snapshot
from mlpviz.run.sampled import NEURON_GRID, OUTPUT_GRID, Sampled

_PIXELS_PER_CELL = 5
_MOST_CELLS = 60_000
_MOST_WORK = 60_000_000  # Places × the cost of each, for one sweep.
_MOST_EXACT_LINES = 48
_RISING = ("sigmoid", "tanh", "softmax", "linear")
_SMOOTH = {"sigmoid", "tanh", "sine", "linear"}

_grid = lru_cache(maxsize=16)(Grid)


def has_steps(snapshot: Snapshot) -> bool:
    return "step" in snapshot.activations


def grid_shape(snapshot: Snapshot, width: float, height: float) -> tuple[int, int]:
    """A grid for a panel of this many pixels, coarser where the network is costly."""
    cells = min(width * height / _PIXELS_PER_CELL**2, _MOST_CELLS)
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
    mesh: Grid | Cells = _grid(shape)

    def true_sums(unit_places: Array) -> Array:
        return snapshot.first_sums(plane.lift(stretched(unit_places, plane.limits)))

    first_sums: Callable[[Array], Array] = true_sums
    steepest = math.inf  # How far a first-layer sum changes across the plane.
    if snapshot.input_map.is_affine:
        # Three corners fix the first layer's sums, however many features there are.
        origin, *others = true_sums(np.array([(0, 0), (1, 0), (0, 1)]))
        slopes = np.array(others) - origin
        steepest = np.abs(slopes).max()
        if exact and snapshot.activations[0] == "step" and len(origin) <= _MOST_EXACT_LINES:
            mesh = Cells(slopes, origin)

        def first_sums(unit_places: Array) -> Array:
            return dense(unit_places, slopes, origin)

    def probe(unit_places: Array) -> Values:
        return _values(snapshot, first_sums(unit_places))

    # Between grid places a smooth score is nearly straight. Hinges, rival classes and steep neurons
    # put kinks in.
    is_smooth = snapshot.class_count == 2 and _SMOOTH.issuperset(snapshot.activations[:-1])
    is_gentle = len(snapshot.weights) <= 2 and steepest < min(shape)
    return Field(plane, mesh, probe(mesh.places), None if is_smooth and is_gentle else probe)


def rough_values(network: Network, X: Array, layer: int) -> Array:
    """A hidden layer's values, exact enough to place them on a panel."""
    # Rounding would settle a step neuron's ties differently.
    precision = np.float64 if has_steps(network) else np.float32
    return _forward(network, network.first_sums(X), precision).values[layer]


def _forward(network: Network, first_sums: Array, precision: DTypeLike) -> Pass:
    # Single precision is ample for a picture. A network on its way to diverging can overflow it.
    with np.errstate(over="ignore", invalid="ignore"):
        result = network.forward_from(0, first_sums.astype(precision, copy=False))
        if np.isfinite(result.sums[-1].sum()):
            return result
        return network.forward_from(0, np.nan_to_num(first_sums).astype(np.float64))


def _values(network: Network, first_sums: Array) -> Values:
    result = _forward(network, first_sums, first_sums.dtype)
    outputs, z, last = network.read_out(result), result.sums[-1], network.activations[-1]
    if z.shape[1] == 1 and last in (*_RISING, "step"):
        scores = np.concatenate([np.zeros_like(z.T), z.T]).T
    else:
        # A tie between outputs that have stepped goes to the first, as in `predict`.
        scores = z if last in _RISING else outputs - 1e-5 * np.arange(outputs.shape[1])
    return Values(result.sums[:-1], outputs, scores)


def _recorded(snapshot: Sampled, neurons: bool) -> Field:
    plane, nothing = snapshot.sites.plane, np.empty((0, 0))
    if neurons:
        sums = snapshot.by_layer(snapshot.grid_sums.reshape(math.prod(NEURON_GRID), -1))
        return Field(plane, _grid(NEURON_GRID), Values(sums, nothing, nothing))
    outputs = np.asfortranarray(snapshot.grid_outputs.reshape(math.prod(OUTPUT_GRID), -1))
    return Field(plane, _grid(OUTPUT_GRID), Values([], outputs, np.log(np.maximum(outputs, 1e-30))))
