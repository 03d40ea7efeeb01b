"""The ways in which some arrays might make up dense layers, from the likeliest."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice, pairwise, product
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.coding import in_order
from mlpviz.recording.params.arrays import NamedArrays

_BIAS_RULES = ("by name", "in order", "none", "first row", "last row")
_MOST_ORDERS = 48  # For each way of holding weights and biases.
_MOST_FLAT_LAYOUTS, _MOST_FLAT_LAYERS = 3_000, 4
_NORM_EPSILON = 1e-5


class MatrixLayer(NamedTuple):
    """A layer whose weights are one array. `bias` is another's path, a row's rule, or ""."""

    matrix: str
    is_transposed: bool
    bias: str

    def read(self, arrays: NamedArrays) -> tuple[Array, Array]:
        weights = _oriented(arrays[self.matrix], self.is_transposed)
        if self.bias == "first row":
            return weights[1:], weights[0]
        if self.bias == "last row":
            return weights[:-1], weights[-1]
        return weights, arrays[self.bias].reshape(-1) if self.bias else np.zeros(weights.shape[1])


class FlatLayer(NamedTuple):
    """A layer within one long list: each neuron's weights and then its bias, as in micrograd."""

    vector: str
    start: int
    inputs: int
    units: int

    def read(self, arrays: NamedArrays) -> tuple[Array, Array]:
        end = self.start + (self.inputs + 1) * self.units
        table = arrays[self.vector][self.start : end].reshape(self.units, -1).T
        return table[:-1], table[-1]


class BatchNorm(NamedTuple):
    """The paths of a batch normalisation's arrays, as Flax names them."""

    mean: str
    var: str
    scale: str = ""
    bias: str = ""

    def read(self, arrays: NamedArrays) -> tuple[Array, Array]:
        """Each unit's gain and shift."""
        gain = arrays.get(self.scale, 1.0) / np.sqrt(arrays[self.var] + _NORM_EPSILON)
        return gain, arrays.get(self.bias, 0.0) - gain * arrays[self.mean]


Layout = tuple[MatrixLayer | FlatLayer, ...]


def batch_norms(arrays: NamedArrays) -> list[BatchNorm]:
    """Flax may keep one layer's statistics and parameters under different first keys."""
    groups: dict[str, dict[str, str]] = {}
    for path in in_order(arrays):
        owner, _, name = path.removeprefix("/params").removeprefix("/batch_stats").rpartition("/")
        if name in BatchNorm._fields:
            groups.setdefault(owner, {})[name] = path
    return [BatchNorm(**paths) for paths in groups.values() if {"mean", "var"} <= paths.keys()]


def layouts(arrays: NamedArrays, inputs: int, outputs: Sequence[int]) -> list[Layout]:
    """Chains of layers that lead from this many inputs to one of these numbers of outputs."""
    spent = set(chain.from_iterable(batch_norms(arrays)))
    arrays = {path: array for path, array in arrays.items() if path not in spent}
    found: list[Layout] = []
    for paths, rule, transposed in product((arrays, in_order(arrays)), _BIAS_RULES, (False, True)):
        ordered = {path: arrays[path] for path in paths}
        found += islice(_continued(ordered, inputs, outputs, rule, transposed), _MOST_ORDERS)
    if len(arrays) == 1 and arrays[path := next(iter(arrays))].ndim == 1:
        depths = range(1, _MOST_FLAT_LAYERS + 1)
        shapes = (_widths(len(arrays[path]), inputs, n, out) for n in depths for out in outputs)
        flat = (_flat(path, sizes) for sizes in chain.from_iterable(shapes))
        found += islice(flat, _MOST_FLAT_LAYOUTS)
    return list(dict.fromkeys(found))


def _continued(
    arrays: NamedArrays, width: int, outputs: Sequence[int], rule: str, transposed: bool
) -> Iterator[Layout]:
    """Each way on from a layer of this width, with the longer chains first."""
    # Tables come before vectors, which are mostly biases.
    for path in sorted(arrays, key=lambda path: _is_vector(arrays[path])):
        rows, units = _oriented(arrays[path], transposed).shape
        has_row = rule.endswith("row") and rows == width + 1
        if not (has_row or rows == width) or not arrays[path].ndim:
            continue
        for bias in [rule] if has_row else _biases_for(path, units, arrays, rule):
            layer = MatrixLayer(path, transposed, bias)
            rest = {other: array for other, array in arrays.items() if other not in (path, bias)}
            if arrays[path].ndim == 2:
                onward = _continued(rest, units, outputs, rule, transposed)
                yield from ((layer, *later) for later in onward)
            if units in outputs:
                yield (layer,)


def _biases_for(matrix: str, units: int, arrays: NamedArrays, rule: str) -> list[str]:
    """A plain vector is a bias. A row, a column or a number may be a last layer, or a setting."""
    fitting = [p for p, a in arrays.items() if p != matrix and a.size == units and _is_vector(a)]
    if rule == "by name":
        fitting.sort(key=lambda path: -SequenceMatcher(None, matrix, path).ratio())
    if rule not in ("by name", "in order") or not fitting:
        return [""]
    return [path for path in fitting if arrays[path].ndim == 1][:1] or fitting[:3]


def _is_vector(array: Array) -> bool:
    return array.ndim < 2 or 1 in array.shape


def _oriented(array: Array, transposed: bool) -> Array:
    """(in, out). A plain vector feeds one neuron."""
    return array.reshape(-1, 1) if array.ndim < 2 else array.T if transposed else array


def _widths(count: int, inputs: int, layers: int, outputs: int) -> Iterator[tuple[int, ...]]:
    """The sizes of all networks of so many layers and parameters."""
    if layers == 1:
        yield from [(inputs, outputs)] if count == (inputs + 1) * outputs else []
        return
    for width in range(1, count // (inputs + 2) + 1):
        rest = _widths(count - (inputs + 1) * width, width, layers - 1, outputs)
        yield from ((inputs, *sizes) for sizes in rest)


def _flat(vector: str, sizes: Sequence[int]) -> Layout:
    starts = np.cumsum([0, *((inputs + 1) * units for inputs, units in pairwise(sizes))]).tolist()
    return tuple(
        FlatLayer(vector, s, *pair) for s, pair in zip(starts, pairwise(sizes), strict=False)
    )
