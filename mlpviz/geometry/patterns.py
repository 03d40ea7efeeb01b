"""Which neurons fire at a place, as one number. A linear piece is where that stays the same."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import Cells
from mlpviz.geometry.fields import is_flat, pieces_on
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.network.network import Network
from mlpviz.network.regions import up_to_step

# One neuron's change always changes a key's remainder by these, so neighbours can differ in colour.
HUES, SHADES = 11, 7


def cutting_layers(network: Network, depth: int | None = None) -> list[int]:
    """The hidden layers, of the first `depth`, that can bend the plane."""
    names = up_to_step(network.activations[:-1][:depth])
    return [layer for layer, name in enumerate(names) if name != "linear"]


def pattern_keys(network: Network, sums: Sequence[Array], layers: Sequence[int]) -> Array:
    """(layers, places): a key for the neurons that fire, up to each layer.

    A neuron with no onward weight bends nothing, and is left out.
    """
    keys = [np.zeros(len(sums[0]) if sums else 0)]
    for layer in layers:
        fires = sums[layer] >= 0 if network.activations[layer] == "step" else sums[layer] > 0
        own = _neuron_keys(layer, fires.shape[1]) * network.weights[layer + 1].any(axis=1)
        keys.append(keys[-1] + fires @ own)
    return np.array(keys[1:], dtype=np.int64).reshape(len(layers), len(keys[0]))


def keyed_pieces(network: Network, plane: Plane, depth: int | None) -> tuple[Cells, Array] | None:
    """The pieces of the first `depth` layers and their keys; None if curved or too many."""
    names = network.activations[:-1][:depth]
    if not is_flat(network, plane) or not (regions := pieces_on(network, plane, names, False)):
        return None
    sums = network.forward(plane.lift(stretched(regions.centres, plane.limits))).sums
    return Cells(regions), pattern_keys(network, sums, cutting_layers(network, depth))


def piece_count(keys: Array) -> int:
    return len(np.unique(keys[-1])) if len(keys) else 1


@lru_cache(maxsize=64)
def _neuron_keys(layer: int, count: int) -> Array:
    """Whole numbers, small enough for their sums to be exact in floating point."""
    draws = np.random.default_rng(layer).random((count, 3)) * (2**30, HUES - 5, SHADES - 1)
    large, hue, shade = np.floor(draws).T + np.array([[0], [3], [1]])
    # 56 leaves 1 by HUES and 0 by SHADES, and 22 the other way round.
    return np.asarray(large * HUES * SHADES + 56 * hue + 22 * shade)
